//! A command for the user's own line. The user judges it, so it is not tried.

use super::draft::{self, Form};
use super::facts::Facts;
use super::instant::{self, Instant};
use super::tree::Tree;
use super::turn::Turn;
use super::{condense, retrieve, slips, tool_lines, words};
use crate::Result;
use crate::conversation::Prompt;
use crate::local::session::Session;
use aish_protocol::Drafting;

const ERROR_BYTES: usize = 400;

pub async fn offer(
    mut session: Session<'_>,
    prompt: &Prompt<'_>,
    drafting: Drafting,
) -> Result<Option<String>> {
    let turn = Turn::of(prompt).ok_or("there is no question to answer")?;
    let Some(context) = turn.context else { return Ok(None) };
    let (text, tree) = (&turn.question.text, Tree::survey(context.directory.as_ref()));
    let request = words::words(text);
    let failed = context.recent.last().filter(|_| drafting == Drafting::Correction);
    let command = if let Some(failed) = failed {
        let error = context.last_output.as_deref().unwrap_or("It failed.");
        let fault = format!(
            "{}\nNames here: {}",
            condense::one_line(error, ERROR_BYTES),
            context.listing.join(" ")
        );
        let text = format!("do what `{}` was meant to do", failed.command);
        let turn =
            Turn { question: &aish_protocol::UserMessage { text, ..Default::default() }, ..turn };
        let mend = Some((failed.command.clone(), fault));
        let form = (Form::Labelled, &[][..]);
        let written = draft::write(&mut session, &turn, &Facts::default(), form, mend).await?;
        written.map(|(command, _)| command).filter(|command| *command != failed.command)
    } else if let Some(Instant::Command(command)) = instant::find(&request, &tree, |_| Some(None)) {
        Some(command)
    } else {
        let facts = Facts::of(&request, &tree);
        let likest = retrieve::likest(session.link, &request, &facts, &tree).await;
        let form = (Form::Labelled, &likest[..likest.len().min(retrieve::EXAMPLES)]);
        let written = draft::write(&mut session, &turn, &facts, form, None).await?;
        written.map(|(command, _)| slips::mend(&command, &facts, text, &tree))
    };
    // The model also writes lines that stand for a tool, or for an answer in words.
    let is_shell =
        |name: &str| ["cd", "export", "man"].contains(&name) || !tool_lines::is_named(name);
    Ok(command.filter(|command| command.split_whitespace().next().is_some_and(is_shell)))
}
