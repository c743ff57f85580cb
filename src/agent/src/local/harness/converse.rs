//! Answers in words: from what the model knows, or about a text that it is given.

use super::condense::{bytes_in, condense, cut};
use super::report::gave_up;
use super::turn::Turn;
use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::local::session::{Request, Session};

const SYSTEM: &str =
    "You are the assistant in aish, a Linux shell. Answer correctly, in a sentence or two.";
const BLIND: &str = "You cannot see this machine or its files: if asked about them, say so.";
/// Tokens. Each takes time to read.
const READABLE: usize = 380;
const MAX_TOKENS: usize = 250;
const TERSE_MAX_TOKENS: usize = 100;

/// Streams the answer to the turn's question, which is about `material` if there is any.
pub async fn answer(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    material: Option<&str>,
) -> Result<Reply> {
    let request = turn.question.text.as_str();
    let (caution, notes) =
        if material.is_none() { (BLIND, cut(turn.notes(), 500)) } else { ("", "") };
    let system = format!("{SYSTEM} {caution}\n{}\n{notes}", cut(prompt.standing_orders, 400));
    let mut messages = vec![("system", system.trim().to_owned())];
    if let Some(previous) = turn.previous.as_ref().filter(|_| material.is_none()) {
        messages.push(("user", cut(previous.question, 200).into()));
        messages.push(("assistant", cut(previous.answer, 400).into()));
    }
    if material.into_iter().chain([request]).any(|text| text.len() > bytes_in(READABLE, text)) {
        session.link.notice(
            "the text is long for the local model, which reads only the parts that seem to matter",
        );
    }
    let excerpt = material.map(|text| {
        // The model cannot count lines.
        let size = format!("({} lines in all)", text.lines().count());
        format!("```\n{}\n```\n{size}\n\n", condense(text, request, bytes_in(READABLE, text)))
    });
    messages.push((
        "user",
        excerpt.unwrap_or_default() + &condense(request, "", bytes_in(READABLE, request)),
    ));
    let max_tokens = if prompt.terse { TERSE_MAX_TOKENS } else { MAX_TOKENS };
    let (text, truncated) =
        session.say(&Request { messages, max_tokens, ..Request::default() }).await?;
    Ok(Reply { text, truncated, ..Reply::default() })
}

/// Answers about what the user last ran and saw.
pub async fn explain_last(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
) -> Result<Reply> {
    let Some((context, last)) =
        turn.context.and_then(|context| Some((context, context.recent.last()?)))
    else {
        return Ok(gave_up(session, "I know of no earlier command to explain.".into(), None));
    };
    let output = context.last_output.as_deref().unwrap_or_default();
    // In words: shown a transcript, a small model invents more of it.
    let outcome = if last.status == 0 { "succeeded" } else { "failed" };
    let material = format!("The command `{}` {outcome}. It printed:\n{output}", last.command);
    answer(session, prompt, turn, Some(&material)).await
}
