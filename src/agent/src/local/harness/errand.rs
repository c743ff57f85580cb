//! The few tools, other than commands, that a request can name plainly enough for no model to be asked.

use super::session::Session;
use super::turn::Turn;
use super::wording::{self, after_opening, mentions};
use super::{converse, terms};
use crate::Result;
use crate::conversation::{Call, Message, Prompt, Reply};
use aish_protocol::Outcome;
use serde_json::{Value, json};

const REMEMBER: &str = "remember";
const SEARCHING: &[&str] =
    &["search the web for ", "search online for ", "look up online ", "google "];

/// The call that the request asks for, if its tool is on offer.
pub fn call(prompt: &Prompt, turn: &Turn) -> Option<Call> {
    let (name, arguments) = wanted(wording::without_courtesy(&turn.question.text))?;
    let call = Call { name: name.into(), arguments: arguments.to_string(), ..Call::default() };
    prompt.tools.iter().any(|tool| tool.name == name).then_some(call)
}

fn wanted(request: &str) -> Option<(&'static str, Value)> {
    if let Some(fact) = after_opening(request, &["remember that ", "remember: ", "remember "]) {
        let name: Vec<_> = terms::plain(fact).into_iter().take(5).collect();
        return Some((REMEMBER, json!({"name": name.join("-"), "fact": fact})));
    }
    if let Some(query) = after_opening(request, SEARCHING) {
        return Some(("web_search", json!({"query": query})));
    }
    let only_reads =
        wording::is_question(request) || mentions(request, "summarise summarize read explain");
    let words = wording::words(request);
    let url = words.iter().find(|word| word.starts_with("https://") || word.starts_with("http://"));
    let pdf = words.iter().find(|word| {
        word.ends_with(".pdf") && mentions(request, "summarise summarize read about say")
    });
    let url = url.filter(|_| only_reads).map(|url| ("read_url", json!({"url": url})));
    url.or_else(|| pdf.map(|path| ("read_pdf", json!({"path": path}))))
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
