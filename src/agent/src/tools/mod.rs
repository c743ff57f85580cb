//! The agent's own tools. Each call goes to the gate first, and its result passes redaction.

mod pdf;
mod web;

use crate::link::Link;
use crate::{Error, Result};
use aish_protocol::{Outcome, ToolCall, ToolResult, ToolSpec};
use aish_store::Home;
use serde::de::DeserializeOwned;
use serde_json::json;

/// The most text that one result holds. The rest is a call away.
const PAGE: usize = 16_000;

/// Why a tool has no output.
enum Stop {
    /// The gate's word.
    Refused(ToolResult),
    Failed(Error),
}

impl<T: Into<Error>> From<T> for Stop {
    fn from(error: T) -> Stop {
        Stop::Failed(error.into())
    }
}

type Attempt<T = ToolResult> = std::result::Result<T, Stop>;

pub struct Toolbox {
    link: Link,
    home: Home,
    web: web::Web,
}

impl Toolbox {
    pub fn new(link: Link, home: Home) -> Toolbox {
        Toolbox { link, home, web: web::Web::default() }
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        web::specs().into_iter().chain([pdf::spec()]).collect()
    }

    /// Runs any call: one of these tools, or else one of the shell's.
    pub async fn run(&mut self, call: ToolCall) -> Result<ToolResult> {
        let attempt = match call.name.as_str() {
            "web_search" => web::search(&self.link, &self.home, &call).await,
            "read_url" => self.web.read(&self.link, &call).await,
            "read_pdf" => pdf::read(&self.link, &call).await,
            _ => return self.link.call(call).await,
        };
        match attempt {
            Ok(result) => self.link.redact(result).await,
            Err(Stop::Refused(result)) => Ok(result),
            Err(Stop::Failed(error)) => {
                self.link.notice(format!("{}: {error}", call.name));
                // The message may quote a server, so it counts as output.
                let failed =
                    ToolResult { output: error.to_string(), ..ToolResult::failed("It failed.") };
                self.link.redact(failed).await
            }
        }
    }
}

/// Has the gate decide on a call.
async fn permit(link: &Link, call: ToolCall) -> Attempt {
    let result = link.call(call).await?;
    if result.outcome == Outcome::Succeeded { Ok(result) } else { Err(Stop::Refused(result)) }
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T> {
    T::deserialize(&call.arguments).map_err(|error| format!("bad arguments: {error}").into())
}

/// Each parameter is a name, a type and a description. A name that ends in `?` is optional.
fn spec(name: &str, description: &str, parameters: &[(&str, &str, &str)]) -> ToolSpec {
    let properties = parameters.iter().map(|(name, kind, description)| {
        (name.trim_end_matches('?').into(), json!({"type": kind, "description": description}))
    });
    let properties: serde_json::Map<_, _> = properties.collect();
    let required: Vec<_> = parameters.iter().map(|p| p.0).filter(|n| !n.ends_with('?')).collect();
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name: name.into(), description: description.into(), parameters }
}

/// Runs a parser of untrusted input apart, so that it can neither stop the heartbeat nor, by
/// panicking, end the agent.
async fn parse_apart<T: Send + 'static>(
    parse: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(parse)
        .await
        .unwrap_or_else(|_| Err("it is too malformed to read".into()))
}
