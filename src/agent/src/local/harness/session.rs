//! Requests to the model, within one step of the agent's.

use super::fallback::Encoder;
use crate::Result;
use crate::link::Link;
use crate::local::daemon::Daemon;
use aish_protocol::Usage;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Requests for a command and for a sentence begin alike, so that one kept prefix serves both.
pub const SYSTEM: &str = "You are an expert in the Linux shell. You reply with just one bash command, or, given its output, with one short sentence.";

#[derive(Default)]
pub struct Request {
    /// Roles and texts. A last one from the assistant is continued.
    pub messages: Vec<(&'static str, String)>,
    /// How many of them never change, so that the server need read them only once.
    pub fixed: usize,
    pub grammar: Option<String>,
    pub max_tokens: usize,
}

impl Request {
    pub fn to_json(&self, weights: &Path) -> Value {
        let messages =
            self.messages.iter().map(|(role, text)| json!({"role": role, "content": text}));
        json!({
            "model": weights.to_string_lossy(),
            "messages": messages.collect::<Vec<_>>(),
            "fixed_messages": self.fixed,
            "grammar": self.grammar,
            "max_tokens": self.max_tokens,
            "stream": true,
        })
    }
}

pub struct Session<'a> {
    daemon: &'a Daemon,
    weights: &'a Path,
    pub encoder: Encoder<'a>,
    pub link: &'a Link,
    pub usage: Usage,
}

impl<'a> Session<'a> {
    pub fn new(
        daemon: &'a Daemon,
        weights: &'a Path,
        encoder: Option<PathBuf>,
        link: &'a Link,
    ) -> Self {
        Session {
            daemon,
            weights,
            encoder: Encoder::new(daemon, encoder),
            link,
            usage: Usage::default(),
        }
    }

    /// The reply, unless it ran past its limit. The user sees none of it.
    pub async fn draft(&mut self, request: &Request) -> Result<Option<String>> {
        let (text, truncated) = self.stream(request, |_| {}).await?;
        Ok((!truncated).then(|| text.trim().to_owned()))
    }

    /// The reply, and whether it ran past its limit.
    pub async fn stream(
        &mut self,
        request: &Request,
        show: impl FnMut(&str),
    ) -> Result<(String, bool)> {
        let reply = self.daemon.complete(&request.to_json(self.weights), self.link, show).await?;
        self.usage.input += reply.usage.input;
        self.usage.cached += reply.usage.cached;
        self.usage.output += reply.usage.output;
        Ok((reply.text, reply.truncated))
    }
}
