//! What stands between the agent's loop and a small model.
//!
//! Such a model cannot be left to run a conversation with tools. Here the turn follows a fixed
//! course, and the model is asked for one small thing at a time: a command, or a sentence.

mod check;
mod condense;
mod converse;
mod english;
mod errand;
mod fallback;
mod intent;
mod quoting;
mod recipes;
mod reference;
mod report;
mod scene;
mod session;
mod turn;

pub use check::Command;
pub use report::warming_request;
pub use session::Session;

use crate::Result;
use crate::conversation::{Prompt, Reply};
use english::Sentence;
use recipes::Plan;
use scene::{Look, Scene, Tree};
use turn::{Finding, Run, Turn};

/// The first command for a step, and one repair.
const RUNS_PER_STEP: usize = 2;
/// A longer request is a text to discuss, not an order that a few commands could carry out.
const LONGEST_ORDER: usize = 1000;

/// The next command to run, or the answer.
pub async fn step(mut session: Session<'_>, prompt: &Prompt<'_>) -> Result<Reply> {
    let turn = Turn::of(prompt).ok_or("there is no question to answer")?;
    if !turn.question.images.is_empty() {
        return Err(
            "the local model cannot see images; choose another backend with :backend".into()
        );
    }
    let reply = next(&mut session, prompt, &turn).await?;
    Ok(Reply { usage: session.usage, ..reply })
}

async fn next(session: &mut Session<'_>, prompt: &Prompt<'_>, turn: &Turn<'_>) -> Result<Reply> {
    let (text, material) = (&turn.question.text, turn.question.material.as_deref());
    let request = Sentence::new(condense::cut(text, LONGEST_ORDER));
    if let Some(call) = errand::call(prompt, &request, text) {
        return errand::step(session, prompt, turn, call).await;
    }
    let directory = turn.context.map(|context| context.directory.as_ref());
    if let Some(directory) = directory.filter(|_| {
        material.is_none() && text.len() <= LONGEST_ORDER && turn::can_run_commands(prompt)
    }) {
        let tree = Tree::survey(directory);
        let clauses = english::clauses(text);
        if clauses.iter().any(|clause| !turn.runs_for(&clause.text).is_empty()) {
            return act(session, prompt, turn, &tree, &clauses).await;
        }
        let scene = Scene::new(turn, &tree, &request, &[]);
        let is_talk = intent::is_talk(&scene) || intent::is_worldly(&scene) == Some(true);
        if let Some(look) = scene.wanted().filter(|_| !prompt.must_answer) {
            return Ok(looking(look));
        }
        if !is_talk {
            return act(session, prompt, turn, &tree, &clauses).await;
        }
    }
    converse::answer(session, prompt, turn, text, material).await
}

async fn act(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    tree: &Tree,
    clauses: &[Sentence],
) -> Result<Reply> {
    let mut done: Vec<&Run> = Vec::new();
    for clause in clauses {
        let runs = turn.runs_for(&clause.text);
        let scene = Scene::new(turn, tree, clause, &done);
        if runs.is_empty() && report::is_told_already(&scene) {
            continue;
        }
        let is_open =
            runs.len() < RUNS_PER_STEP && runs.last().is_none_or(|run| can_be_repaired(run));
        let is_refused = turn.runs.last().is_some_and(|run| run.finding() == Finding::Declined);
        if is_open && !is_refused && !prompt.must_answer {
            match plan(session, &scene, runs.last().copied()).await? {
                Some(Plan::Look(look)) => return Ok(looking(look)),
                Some(Plan::Command(command)) => return Ok(running(&command, &clause.text)),
                None => {}
            }
        }
        // A repair that came to nothing says less than the attempt before it.
        let settled = runs
            .iter()
            .copied()
            .rfind(|run| matches!(run.finding(), Finding::Success | Finding::Declined));
        let Some(run) =
            settled.or(runs.first().copied()).or(turn.runs.last().filter(|_| is_refused))
        else {
            return conclude(session, prompt, &done, Some(&clause.text)).await;
        };
        done.push(run);
        // With nothing found, "them" in the next step has nothing to stand for.
        if has_failed(run) || run.finding() == Finding::Nothing && !clause.is_question() {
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

/// A recipe's command, or else the model's own.
async fn plan(
    session: &mut Session<'_>,
    scene: &Scene<'_>,
    tried: Option<&Run<'_>>,
) -> Result<Option<Plan>> {
    match (recipes::plan(scene), tried) {
        (Some(Plan::Command(command)), Some(run)) if command == run.command => {
            // A recipe that found nothing is believed; a second guess would be the wrong one.
            if run.finding() == Finding::Nothing {
                return Ok(None);
            }
        }
        (Some(plan), _) => return Ok(Some(plan)),
        (None, _) => {}
    }
    fallback::plan(session, scene, tried).await
}

fn looking(look: Look) -> Reply {
    running(&look.command, look.reason)
}

fn running(command: &str, reason: &str) -> Reply {
    Reply { calls: vec![turn::call(command, reason)], ..Reply::default() }
}

fn can_be_repaired(run: &Run) -> bool {
    match run.finding() {
        Finding::Success | Finding::Declined => false,
        Finding::Nothing => true,
        Finding::Error => {
            // A refusal is not for the model to get around, nor a missing file to be hushed with `-f`.
            let is_final = run.complaint().contains("Permission denied")
                || run.changes_things() && run.complaint().contains("No such file");
            // What was appended before the error would be appended twice.
            !is_final && !run.command.contains(">>")
        }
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
