//! Answers in words: from what the model knows, or about a text that it is given.

use super::condense::{bytes_in, condense, cut};
use super::english::Sentence;
use super::reference;
use super::session::{Request, Session};
use super::turn::Turn;
use crate::Result;
use crate::conversation::{Prompt, Reply};

const SYSTEM: &str =
    "You are the assistant in aish, a Linux shell. Answer correctly, in a sentence or two.";
/// Tokens. A prompt of more than 512 doubles the memory that the server needs for it.
const READABLE: usize = 380;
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
    let sentence = Sentence::new(cut(request, 1000));
    let notes = if material.is_none() { cut(turn.notes(), 500) } else { "" };
    let system = format!("{SYSTEM}\n{}\n{notes}", cut(prompt.standing_orders, 400));
    let mut messages = vec![("system", system.trim().to_owned())];
    if let Some(previous) =
        turn.previous.as_ref().filter(|_| material.is_none() && sentence.refers_back())
    {
        messages.push(("user", cut(previous.question, 200).into()));
        messages.push(("assistant", cut(previous.answer, 400).into()));
    }
    let last_command = last_command(turn, &sentence);
    let material = material.or(last_command.as_deref());
    if material.into_iter().chain([request]).any(|text| text.len() > bytes_in(READABLE, text)) {
        session.link.notice(
            "the text is long for the local model, which reads only the parts that seem to matter",
        );
    }
    let asked = condense(request, "", bytes_in(READABLE, request));
    messages.push((
        "user",
        match material {
            Some(text) => {
                let excerpt = condense(text, request, bytes_in(READABLE, text));
                // The model cannot count lines, but a count that nobody asked for distracts it.
                let counts = sentence.has("count") && sentence.has("line");
                let size = if counts {
                    format!("({} lines in all)\n", text.lines().count())
                } else {
                    String::new()
                };
                format!("```\n{excerpt}\n```\n{size}\n{asked}")
            }
            None => reference::fact(&sentence)
                .map_or(asked.clone(), |fact| format!("{fact}\n\nGiven that, {asked}")),
        },
    ));
    let max_tokens = if prompt.terse { TERSE_MAX_TOKENS } else { MAX_TOKENS };
    let link = session.link;
    let request = Request { messages, max_tokens, ..Request::default() };
    let (text, truncated) = session.stream(&request, |piece| link.text(piece)).await?;
    Ok(Reply { text, truncated, ..Reply::default() })
}

/// What the user last ran and saw, if that is what the request is about.
fn last_command(turn: &Turn, request: &Sentence) -> Option<String> {
    let context = turn.context?;
    let last = context.recent.last()?;
    let is_about_it = request.has("that|this|fail|error|wrong|output|last");
    let output = context.last_output.as_deref().unwrap_or_default();
    // In words: shown a transcript, a small model invents more of it.
    let outcome = if last.status == 0 { "succeeded" } else { "failed" };
    is_about_it.then(|| format!("The command `{}` {outcome}. It printed:\n{output}", last.command))
}
