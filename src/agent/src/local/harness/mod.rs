//! What stands between the agent's loop and a small model.
//!
//! Such a model cannot be left to run a conversation with tools. Here the turn follows a fixed
//! course, and the model is asked for one small thing at a time: a command, or a sentence.

mod adapt;
mod check;
mod condense;
mod converse;
mod draft;
mod errand;
mod examples;
mod hints;
mod intent;
mod items;
mod meaning;
mod plan;
mod quoting;
mod referent;
mod refine;
mod report;
mod retrieve;
mod session;
mod terms;
mod turn;
mod wording;

pub use check::Command;
pub use report::warming_request;
pub use session::Session;

use crate::Result;
use crate::conversation::{Prompt, Reply};
use plan::Step;
use turn::{Finding, Run, Turn};

/// The first command for a step, and one repair.
const RUNS_PER_STEP: usize = 2;

/// The next command to run, or the answer.
pub async fn step(mut session: Session<'_>, prompt: &Prompt<'_>) -> Result<Reply> {
    let turn = Turn::of(prompt).ok_or("there is no question to answer")?;
    if !turn.question.images.is_empty() {
        return Err(
            "the local model cannot see images; choose another backend with :backend".into()
        );
    }
    let reply = if let Some(call) = errand::call(prompt, &turn) {
        errand::step(&mut session, prompt, &turn, call).await?
    } else if turn.runs.is_empty()
        && (!turn::can_run_commands(prompt)
            || intent::wants_words(&turn, &mut session.encoder).await)
    {
        let material = turn.question.material.as_deref();
        converse::answer(&mut session, prompt, &turn, &turn.question.text, material).await?
    } else {
        act(&mut session, prompt, &turn).await?
    };
    Ok(Reply { usage: session.usage, ..reply })
}

async fn act(session: &mut Session<'_>, prompt: &Prompt<'_>, turn: &Turn<'_>) -> Result<Reply> {
    let mut done: Vec<&Run> = Vec::new();
    for clause in wording::clauses(&turn.question.text) {
        let runs = turn.runs_for(clause);
        if runs.len() < RUNS_PER_STEP
            && runs.last().is_none_or(|run| can_be_repaired(run))
            && !prompt.must_answer
        {
            let step = Step::new(turn, clause, &done, &mut session.encoder).await;
            let call = match step.preliminary() {
                Some((command, reason)) => Some(turn::call(&command, reason)),
                None => step.command(session).await?.map(|command| turn::call(&command, clause)),
            };
            if let Some(call) = call {
                return Ok(Reply { calls: vec![call], ..Reply::default() });
            }
        }
        // A repair that came to nothing says less than the attempt before it.
        let Some(run) = runs
            .iter()
            .rfind(|run| matches!(run.finding(), Finding::Success | Finding::Declined))
            .or(runs.first())
        else {
            return conclude(session, prompt, &done, Some(clause)).await;
        };
        done.push(run);
        if has_failed(run) {
            break;
        }
    }
    match done[..] {
        [run] if report::needs_reading(run) => {
            converse::answer(session, prompt, turn, &run.reason, Some(&run.result.output)).await
        }
        _ => conclude(session, prompt, &done, None).await,
    }
}

fn can_be_repaired(run: &Run) -> bool {
    match run.finding() {
        Finding::Success | Finding::Declined => false,
        Finding::Nothing => true,
        // What was appended before the error would be appended twice.
        Finding::Error => !run.command.contains(">>"),
    }
}

fn has_failed(run: &Run) -> bool {
    matches!(run.finding(), Finding::Error | Finding::Declined)
}

/// Reports each step that ran, and the one for which there was no command.
async fn conclude(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    done: &[&Run<'_>],
    stuck: Option<&str>,
) -> Result<Reply> {
    let mut parts = Vec::new();
    for run in done {
        parts.push(report::of(session, run, prompt.terse).await?);
    }
    parts.extend(stuck.map(|clause| format!("I could not work out a command for \"{clause}\".")));
    let text = parts.join("\n");
    session.link.text(&text);
    Ok(Reply {
        text,
        gave_up: stuck.is_some() || done.iter().any(|run| has_failed(run)),
        ..Reply::default()
    })
}
