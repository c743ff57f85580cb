//! A connection to one MCP server.

use super::config::Entry;
use crate::http;
use aish_protocol::{Outcome, ToolResult};
use reqwest::Url;
use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use rmcp::service::{RoleClient, RunningService};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
};
use rmcp::{ServiceError, ServiceExt};
use serde_json::{Map, Value};
use std::error::Error;
use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;
use tokio::process::{Child, Command};
use tokio::time::timeout;

type Service = RunningService<RoleClient, ()>;

/// `npx` may first have to download the server.
const START_LIMIT: Duration = Duration::from_secs(120);
const CALL_LIMIT: Duration = Duration::from_secs(60);

pub struct Connection {
    service: Box<Service>,
    /// Killed when it is dropped.
    _child: Option<Child>,
}

impl Connection {
    pub async fn open(entry: Entry) -> Result<(Connection, Vec<Tool>), String> {
        let open = async {
            let connection =
                if entry.url.is_empty() { spawn(&entry).await } else { dial(&entry).await }?;
            let tools = connection.service.list_all_tools().await?;
            Ok::<_, Box<dyn Error + Send + Sync>>((connection, tools))
        };
        let limit = limit("MCP_TIMEOUT", START_LIMIT);
        let opened = timeout(limit, open).await.map_err(|_| silent_for(limit))?;
        opened.map_err(|error| http::cause(&*error))
    }

    pub fn is_closed(&self) -> bool {
        self.service.is_transport_closed()
    }

    /// An error means that the connection is of no further use.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
    ) -> Result<ToolResult, String> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let limit = limit("MCP_TOOL_TIMEOUT", CALL_LIMIT);
        match timeout(limit, self.service.call_tool(request))
            .await
            .map_err(|_| silent_for(limit))?
        {
            Ok(result) => Ok(convert(result)),
            Err(ServiceError::McpError(error)) => {
                Ok(ToolResult { output: error.message.into(), ..ToolResult::failed("It failed.") })
            }
            Err(error) => Err(http::cause(&error)),
        }
    }
}

/// Claude Code's variables, in milliseconds.
fn limit(variable: &str, default: Duration) -> Duration {
    std::env::var(variable)
        .ok()
        .and_then(|text| text.parse().ok())
        .map_or(default, Duration::from_millis)
}

fn silent_for(limit: Duration) -> String {
    format!("no answer in {} s", limit.as_secs_f64())
}

async fn spawn(entry: &Entry) -> Result<Connection, Box<dyn Error + Send + Sync>> {
    // A server that needs a secret is given it by name, in its `env`.
    let is_shared =
        |(name, _): &(OsString, OsString)| !aish_store::is_secret_variable(name.as_encoded_bytes());
    let mut child = Command::new(&entry.command)
        .args(&entry.args)
        .env_clear()
        .envs(std::env::vars_os().filter(is_shared))
        .envs(&entry.env)
        .current_dir(&entry.directory)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| format!("cannot run {}: {error}", entry.command))?;
    let pipes = child.stdout.take().zip(child.stdin.take()).ok_or("it has no pipes")?;
    Ok(Connection { service: Box::new(().serve(pipes).await?), _child: Some(child) })
}

async fn dial(entry: &Entry) -> Result<Connection, Box<dyn Error + Send + Sync>> {
    let builder =
        http::builder_for(&Url::parse(&entry.url)?).redirect(reqwest::redirect::Policy::none());
    let mut config = StreamableHttpClientTransportConfig::with_uri(entry.url.as_str());
    for (name, value) in &entry.headers {
        config.custom_headers.insert(name.parse()?, value.parse()?);
    }
    let transport = StreamableHttpClientTransport::with_client(builder.build()?, config);
    Ok(Connection { service: Box::new(().serve(transport).await?), _child: None })
}

fn convert(result: CallToolResult) -> ToolResult {
    let describe = |block| {
        let block = serde_json::to_value(block).unwrap_or_default();
        let text = [&block["text"], &block["resource"]["text"], &block["uri"]]
            .into_iter()
            .find_map(Value::as_str);
        text.map_or_else(|| format!("({} content is left out)", block["type"]), str::to_owned)
    };
    let mut parts: Vec<_> = result.content.iter().map(describe).collect();
    if parts.is_empty() {
        parts.extend(result.structured_content.map(|value| value.to_string()));
    }
    let outcome = if result.is_error == Some(true) { Outcome::Failed } else { Outcome::Succeeded };
    let remark = if outcome == Outcome::Failed { "It failed." } else { "" }.into();
    ToolResult { outcome, output: parts.join("\n"), remark }
}
