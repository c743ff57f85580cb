//! The few tools, other than commands, that a request can name plainly enough for no model to be asked.

use super::converse;
use super::english::{Sentence, parts};
use super::session::Session;
use super::turn::Turn;
use crate::Result;
use crate::conversation::{Call, Message, Prompt, Reply};
use aish_protocol::Outcome;
use serde_json::{Value, json};

const REMEMBER: &str = "remember";
const SEARCHING: &str = "search the web for|search online for|look up online|google";

/// The call that the request asks for, if its tool is on offer.
pub fn call(prompt: &Prompt, request: &Sentence, whole: &str) -> Option<Call> {
    let (name, arguments) = wanted(request, whole)?;
    let call = Call { name: name.into(), arguments: arguments.to_string(), ..Call::default() };
    prompt.tools.iter().any(|tool| tool.name == name).then_some(call)
}

/// `request` may be only the start of `whole`.
fn wanted(request: &Sentence, whole: &str) -> Option<(&'static str, Value)> {
    let after = |cues| {
        let verb = request.order(cues).filter(|verb| verb.start <= 2)?;
        Some(&whole.trim()[request.words.get(verb.end)?.place.start..])
    };
    if let Some(fact) = after("remember that|remember") {
        let topics = request.topics();
        let name: Vec<_> = topics.iter().flat_map(|word| parts(&word.text)).take(5).collect();
        return Some((REMEMBER, json!({"name": name.join("-").to_lowercase(), "fact": fact})));
    }
    if let Some(query) = after(SEARCHING) {
        return Some(("web_search", json!({"query": query})));
    }
    let mut texts = request.words.iter().map(|word| &word.text);
    let only_reads = request.has("explain|read|about|say") && !request.wants_change();
    let url =
        texts.clone().find(|text| text.starts_with("https://") || text.starts_with("http://"));
    let url = url
        .filter(|_| only_reads || request.is_question() && !request.has("file|count|where|link"));
    let pdf = texts.find(|text| text.ends_with(".pdf") && only_reads);
    url.map(|url| ("read_url", json!({"url": url})))
        .or_else(|| pdf.map(|path| ("read_pdf", json!({"path": path}))))
}

/// Makes the call, or reports what came of it.
pub async fn step(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    call: Call,
) -> Result<Reply> {
    let Some(Message::Tool { result, .. }) = prompt.messages.last() else {
        return Ok(Reply { calls: vec![call], ..Reply::default() });
    };
    let gave_up = result.outcome != Outcome::Succeeded;
    if !gave_up && call.name != REMEMBER {
        return converse::answer(session, prompt, turn, &turn.question.text, Some(&result.output))
            .await;
    }
    let text = if gave_up {
        format!("I could not do that. {}", result.remark)
    } else {
        "I will remember that.".into()
    };
    session.link.text(&text);
    Ok(Reply { text, gave_up, ..Reply::default() })
}
