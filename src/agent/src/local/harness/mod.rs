//! What stands between the agent's loop and a small model.
//!
//! A request that a sentence of `examples.txt` wholly accounts for gets its command at once. For any
//! other the model drafts commands, which are tried and compared, or else it runs the loop with
//! tools. Each step is worked out afresh from the chat.

mod check;
mod command;
mod commands;
mod condense;
mod converse;
mod draft;
mod examples;
mod excerpt;
mod facts;
mod instant;
mod offer;
mod pattern;
mod query;
mod report;
mod retrieve;
mod slips;
mod slot;
mod tool_lines;
mod tools;
mod tree;
mod trials;
mod turn;
mod words;

pub use command::Command;
pub use draft::warming_request;
pub use offer::offer;

use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::local::session::Session;
use aish_protocol::ToolCall;
use instant::Instant;
use serde_json::json;
use tree::Tree;
use turn::{RUN_COMMAND, Turn, calling};

/// A longer request is a text to discuss, not an order that a command could carry out.
const LONGEST_ORDER: usize = 1000;

/// How a model meets a request that has no instant answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Course {
    /// With tools only where the request is for a skill or an added tool.
    Commands,
    /// With tools, if its template provides for them.
    Tools,
}

/// The next call to make, or the answer.
pub async fn step(mut session: Session<'_>, prompt: &Prompt<'_>, course: Course) -> Result<Reply> {
    let turn = Turn::of(prompt).ok_or("there is no question to answer")?;
    if !turn.question.images.is_empty() {
        return Err(
            "the local model cannot see images; choose another backend with :backend".into()
        );
    }
    let reply = next(&mut session, prompt, &turn, course).await?;
    Ok(Reply { usage: session.usage, ..reply })
}

async fn next(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    course: Course,
) -> Result<Reply> {
    let (text, material) = (&turn.question.text, turn.question.material.as_deref());
    let can_act = material.is_none() && prompt.tools.iter().any(|tool| tool.name == RUN_COMMAND);
    let Some(context) = turn.context.filter(|_| can_act) else {
        return converse::answer(session, prompt, turn, material).await;
    };
    let tree = Tree::survey(context.directory.as_ref());
    let (request, is_open) = (words::words(text), instant::is_open(turn));
    let sampled = |file: &_| instant::sampled(turn, file);
    match is_open.then(|| instant::find(&request, &tree, sampled)).flatten() {
        Some(Instant::Command(command)) => {
            let begun = tool_lines::begin(session, prompt, turn, &command).await?;
            let arguments = json!({
                "command": command, "reason": "it is just what was asked", (ToolCall::REVIEW_AT_ONCE): true,
            });
            return Ok(begun.unwrap_or_else(|| calling(RUN_COMMAND, arguments)));
        }
        Some(Instant::DependsOn(file)) => return Ok(instant::sampling(&file)),
        None => {}
    }
    let wants_tools = course == Course::Tools || tools::are_wanted(prompt, turn);
    if tools::have_begun(turn) || is_open && wants_tools && tools::can_be_called(session).await? {
        return tools::step(session, prompt, turn).await;
    }
    if text.len() > LONGEST_ORDER && is_open {
        return converse::answer(session, prompt, turn, None).await;
    }
    match turn.calls.last() {
        Some(last) if last.tool != RUN_COMMAND => {
            tool_lines::finish(session, prompt, turn, last).await
        }
        Some(last) if !last.awaits_more() => Ok(report::outcome(session, &request, last)),
        _ if prompt.must_answer => Ok(report::unsure(session, None)),
        _ => commands::step(session, prompt, turn, &request, &tree).await,
    }
}
