//! Requests to the model, within one step of the agent's.

use super::daemon::Daemon;
use crate::Result;
use crate::link::Link;
use aish_protocol::{ToolSpec, Usage};
use serde_json::{Value, json};
use std::path::Path;

#[derive(Default)]
pub struct Request {
    /// Roles and texts. A last one from the assistant is continued.
    pub messages: Vec<(&'static str, String)>,
    pub tools: Vec<ToolSpec>,
    /// Whether the next request is likely to begin as this one does.
    pub keep: bool,
    pub grammar: Option<String>,
    pub max_tokens: usize,
}

impl Request {
    pub fn to_json(&self, weights: &Path, stream: bool) -> Value {
        let messages =
            self.messages.iter().map(|(role, text)| json!({"role": role, "content": text}));
        let tools = self.tools.iter().map(|spec| json!({"type": "function", "function": spec}));
        json!({
            "model": weights.to_string_lossy(),
            "messages": Vec::from_iter(messages),
            "tools": Vec::from_iter(tools),
            "keep": self.keep,
            "grammar": self.grammar,
            "max_tokens": self.max_tokens,
            "stream": stream,
        })
    }
}

/// A reply that the user has not seen.
pub struct Written {
    pub text: String,
    pub is_truncated: bool,
    /// The probability that the model gave to the whole of it.
    pub sureness: f64,
    /// Whether the model's template provides for tools.
    pub calls_tools: bool,
}

pub struct Session<'a> {
    pub daemon: &'a Daemon,
    pub weights: &'a Path,
    pub link: &'a Link,
    pub usage: Usage,
}

impl Session<'_> {
    pub async fn write(&mut self, request: &Request) -> Result<Written> {
        let reply = self.daemon.complete(&request.to_json(self.weights, false), self.link).await?;
        let (choice, count) = (&reply["choices"][0], |value: &Value| value.as_u64().unwrap_or(0));
        let usage = &reply["usage"];
        self.count(Usage {
            input: count(&usage["prompt_tokens"]),
            cached: count(&usage["prompt_tokens_details"]["cached_tokens"]),
            output: count(&usage["completion_tokens"]),
        });
        let tokens = choice["logprobs"]["content"].as_array().into_iter().flatten();
        Ok(Written {
            text: choice["message"]["content"].as_str().unwrap_or_default().into(),
            is_truncated: choice["finish_reason"] == "length",
            sureness: tokens.filter_map(|token| token["logprob"].as_f64()).sum::<f64>().exp(),
            calls_tools: reply["calls_tools"] == true,
        })
    }

    /// Shows the reply as it comes. Gives it, and whether it ran past its limit.
    pub async fn say(&mut self, request: &Request) -> Result<(String, bool)> {
        let reply = self.daemon.stream(&request.to_json(self.weights, true), self.link).await?;
        self.count(reply.usage);
        Ok((reply.text, reply.truncated))
    }

    fn count(&mut self, usage: Usage) {
        self.usage.input += usage.input;
        self.usage.cached += usage.cached;
        self.usage.output += usage.output;
    }
}
