//! A connection to one MCP server.

use super::config::Entry;
use crate::http;
use aish_protocol::{Outcome, ToolResult};
use reqwest::Url;
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResult, ProtocolVersion, Tool};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
};
use serde_json::{Map, Value};
use std::error::Error;
use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::timeout;

type Service = RunningService<RoleClient, ()>;
type Fault = Box<dyn Error + Send + Sync>;

/// `npx` may first have to download the server.
const START_LIMIT: Duration = Duration::from_secs(120);
const CALL_LIMIT: Duration = Duration::from_secs(60);

/// How much of a server's standard error is kept, and how long its end is waited for.
const LOG_BYTES: usize = 4096;
const LOG_WAIT: Duration = Duration::from_millis(500);

pub struct Connection {
    service: Box<Service>,
    /// Killed when it is dropped.
    _child: Option<Child>,
}

impl Connection {
    pub async fn open(entry: Entry) -> Result<(Connection, Vec<Tool>), String> {
        let open = async {
            // Probing for the newer start would stall on an old server that ignores the probe.
            let connection = match connect(&entry, ClientLifecycleMode::Initialize).await {
                Err(fault) if is_refusal(&fault) => {
                    let preferred_versions = vec![ProtocolVersion::LATEST];
                    let newer =
                        connect(&entry, ClientLifecycleMode::Discover { preferred_versions });
                    newer.await.map_err(|_| fault)?
                }
                other => other?,
            };
            let tools = connection.service.list_all_tools().await?;
            Ok::<_, Fault>((connection, tools))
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

/// A server that speaks only the 2026-07-28 protocol or a later one has no `initialize`.
fn is_refusal(fault: &Fault) -> bool {
    use ClientInitializeError::{JsonRpcError, TransportError};
    matches!(fault.downcast_ref(), Some(JsonRpcError(_) | TransportError { .. }))
}

async fn connect(entry: &Entry, start: ClientLifecycleMode) -> Result<Connection, Fault> {
    if entry.url.is_empty() { spawn(entry, start).await } else { dial(entry, start).await }
}

async fn spawn(entry: &Entry, start: ClientLifecycleMode) -> Result<Connection, Fault> {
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
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| format!("cannot run {}: {error}", entry.command))?;
    let pipes = child.stdout.take().zip(child.stdin.take()).ok_or("it has no pipes")?;
    let log = tokio::spawn(last_words(child.stderr.take().ok_or("it has no pipes")?));
    match ().serve_with_lifecycle(pipes, start).await {
        Ok(service) => Ok(Connection { service: Box::new(service), _child: Some(child) }),
        Err(refusal @ ClientInitializeError::JsonRpcError(_)) => Err(refusal.into()),
        Err(error) => Err(match timeout(LOG_WAIT, log).await {
            Ok(Ok(words)) if !words.is_empty() => format!("it exited, saying: {words}").into(),
            _ => http::cause(&error).into(),
        }),
    }
}

/// Reads a server's log for as long as it is written, and gives its last lines.
async fn last_words(mut log: ChildStderr) -> String {
    let mut kept = Vec::with_capacity(2 * LOG_BYTES);
    while let Ok(1..) = log.read_buf(&mut kept).await {
        kept.drain(..kept.len().saturating_sub(LOG_BYTES));
    }
    let kept = String::from_utf8_lossy(&kept);
    let lines = Vec::from_iter(kept.lines().map(str::trim).filter(|line| !line.is_empty()));
    lines[lines.len().saturating_sub(3)..].join(" / ")
}

async fn dial(entry: &Entry, start: ClientLifecycleMode) -> Result<Connection, Fault> {
    let builder =
        http::builder_for(&Url::parse(&entry.url)?).redirect(reqwest::redirect::Policy::none());
    let mut config = StreamableHttpClientTransportConfig::with_uri(entry.url.as_str());
    for (name, value) in &entry.headers {
        config.custom_headers.insert(name.parse()?, value.parse()?);
    }
    let transport = StreamableHttpClientTransport::with_client(builder.build()?, config);
    Ok(Connection {
        service: Box::new(().serve_with_lifecycle(transport, start).await?),
        _child: None,
    })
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
