//! Answers in words: from what the model knows, or about a text that it is given.

use super::condense::{condense, cut};
use super::session::{Request, Session};
use super::turn::Turn;
use super::wording;
use crate::Result;
use crate::conversation::{Prompt, Reply};

const SYSTEM: &str =
    "You are the assistant in aish, a Linux shell. Answer correctly, in a sentence or two.";
/// Bytes. Even at a token each, they fit the server's context with the rest.
const READABLE: usize = 1400;
const MAX_TOKENS: usize = 250;
const TERSE_MAX_TOKENS: usize = 100;

/// Streams the answer to `request`, which is about `material` if there is any.
pub async fn answer(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    request: &str,
    material: Option<&str>,
) -> Result<Reply> {
    let notes = if material.is_none() { cut(turn.notes(), 500) } else { "" };
    let system = format!("{SYSTEM}\n{}\n{notes}", cut(prompt.standing_orders, 400));
    let mut messages = vec![("system", system.trim().to_owned())];
    if let Some(previous) =
        turn.previous.as_ref().filter(|_| material.is_none() && wording::refers_back(request))
    {
        messages.push(("user", cut(previous.question, 200).into()));
        messages.push(("assistant", cut(previous.answer, 400).into()));
    }
    let last_command = last_command(turn, request);
    let material = material.or(last_command.as_deref());
    if material.is_some_and(|text| text.len() > READABLE) || request.len() > READABLE {
        session.link.notice(
            "the text is long for the local model, which reads only the parts that seem to matter",
        );
    }
    let asked = condense(request, "", READABLE);
    messages.push((
        "user",
        match material {
            Some(text) => format!("```\n{}\n```\n\n{asked}", condense(text, request, READABLE)),
            None => asked,
        },
    ));
    let max_tokens = if prompt.terse { TERSE_MAX_TOKENS } else { MAX_TOKENS };
    let link = session.link;
    let request = Request { messages, max_tokens, ..Request::default() };
    let (text, truncated) = session.stream(&request, |piece| link.text(piece)).await?;
    Ok(Reply { text, truncated, ..Reply::default() })
}

/// What the user last ran and saw, if that is what the request is about.
fn last_command(turn: &Turn, request: &str) -> Option<String> {
    let context = turn.context?;
    let last = context.recent.last()?;
    let is_about_it = wording::mentions(request, "that this fail error wrong output last");
    let output = context.last_output.as_deref().unwrap_or_default();
    is_about_it.then(|| format!("$ {}\n{output}\n(exit status {})", last.command, last.status))
}
