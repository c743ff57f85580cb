//! What a server's error means, and what the user can do about it.

use super::server::Server;
use crate::Error;
use reqwest::Response;
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::{Duration, SystemTime};

/// OpenAI's code, Anthropic's type and message, and the name of Gemini's daily quotas.
const SPENT: &[&str] = &["insufficient_quota", "billing_error", "credit balance", "perday"];

/// Gemini answers a bad key with a 400.
const BAD_KEY: &[&str] = &["api_key_invalid", "api key not valid", "pass a valid api key"];

/// OpenAI, vLLM, llama.cpp, Anthropic and Gemini, in that order.
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "maximum context length",
    "exceed_context_size",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];

/// OpenAI, llama.cpp, vLLM and Ollama, of a model that takes no images.
const BLIND: &[&str] =
    &["image_url is only supported", "image input", "multimodal", "support vision"];

const MESSAGE_LIMIT: usize = 300;

pub struct Refusal {
    status: u16,
    message: String,
    /// The whole error in lower case, since each vendor keeps its code in a place of its own.
    details: String,
    wait: Option<Duration>,
}

impl Refusal {
    pub fn of_response(response: &Response, body: &[u8]) -> Refusal {
        let status = response.status();
        let body = serde_json::from_slice(body).unwrap_or_else(|_| {
            let text = String::from_utf8_lossy(body);
            let is_page = text.trim().is_empty() || text.trim_start().starts_with('<');
            if is_page { status.canonical_reason().unwrap_or_default().into() } else { text.into() }
        });
        let mut refusal = Refusal::new(status.as_u16(), &body);
        refusal.wait = retry_after(response.headers()).or(refusal.wait);
        refusal
    }

    /// An error that follows a 200, and so has no status of its own.
    pub fn in_stream(event: &Value) -> Refusal {
        let status = match event["error"]["type"].as_str() {
            Some("overloaded_error") => 529,
            Some("api_error" | "server_error") => 500,
            Some("rate_limit_error") => 429,
            _ => event["error"]["code"].as_u64().and_then(|n| n.try_into().ok()).unwrap_or(400),
        };
        Refusal::new(status, event)
    }

    fn new(status: u16, body: &Value) -> Refusal {
        // Gemini wraps its error in an array; Ollama's may be a bare string.
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let message = error.get("message").unwrap_or(error);
        let message = message.as_str().map_or_else(|| message.to_string(), str::to_owned);
        let words: Vec<_> = message.split_whitespace().collect();
        let mut details = error["details"].as_array().into_iter().flatten();
        Refusal {
            status,
            message: words.join(" ").chars().take(MESSAGE_LIMIT).collect(),
            details: body.to_string().to_lowercase(),
            wait: details.find_map(|d| seconds(d["retryDelay"].as_str()?.trim_end_matches('s'))),
        }
    }

    pub fn into_error(self, server: &Server) -> Error {
        let mentions = |signs: &[&str]| signs.iter().any(|sign| self.details.contains(sign));
        let describe =
            |what: &str| format!("{} {what} (HTTP {}): {}", server.name, self.status, self.message);
        match (self.status, server.key_name) {
            (status, _) if status == 402 || mentions(SPENT) => {
                describe("says that your quota is spent").into()
            }
            (status, Some(key)) if status == 401 || mentions(BAD_KEY) => {
                describe(&format!("rejected the API key; run :setup, or correct {key}")).into()
            }
            (status, _) if status == 413 || mentions(TOO_LONG) => {
                Error::TooLong(describe("finds the chat too long"))
            }
            _ if mentions(BLIND) => Error::Blind(describe("takes no images")),
            (429, _) => Error::Busy { message: describe("is limiting the rate"), wait: self.wait },
            (408 | 500 | 502.., _) => Error::Busy { message: describe("failed"), wait: self.wait },
            (404, _) => describe("has no such model or path; :model lists the models").into(),
            _ => describe("refused the request").into(),
        }
    }
}

/// `Retry-After` is a number of seconds or a date. OpenAI adds a finer header of its own.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let finer = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    finer.or_else(|| seconds(header("retry-after")?)).or_else(|| {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
