//! The one-command course: the model drafts commands, each is tried, and one is taken only when
//! another, written independently, does the same.

use super::condense::one_line;
use super::draft::{self, Form};
use super::examples::{Example, has_phrase};
use super::facts::{Facts, TEXT_TOOLS};
use super::retrieve::EXAMPLES;
use super::tree::Tree;
use super::trials::{self, CREDIBLE, Trial, trying};
use super::turn::{Finding, RUN_COMMAND, Turn, calling, looking};
use super::words::Word;
use super::{check, converse, instant, query, report, retrieve, slips, tool_lines};
use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::local::session::Session;
use aish_protocol::ToolCall;
use serde_json::json;
use std::ops::ControlFlow::{self, Break, Continue};

/// A draft that was less likely than this is seldom right even after a repair.
const WORTH_MENDING: f64 = 0.05;
/// The first drafts about a table are in SQL.
const QUERIES: usize = 2;
/// The number of the draft that mends the first command. After that, starting afresh does better.
const REPAIR: usize = QUERIES + 1;
const SEARCHING: &str = "to find which file is meant";

/// The next call, or the answer.
pub async fn step(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    request: &[Word<'_>],
    tree: &Tree,
) -> Result<Reply> {
    let mut trials = trials::of(turn, request, tree);
    if let Some(trial) = trials::settled(&trials, request) {
        return Ok(take(session, request, trial));
    }
    let missed = trials.iter().find_map(Trial::missed_path);
    let (facts, likest) = match study(session, turn, request, tree, missed).await {
        Continue(found) => found,
        Break(look) => return Ok(look),
    };
    // A table that was found only after a draft missed it has had no query.
    let has_missed = |it: &Trial| it.draft >= QUERIES && it.missed_path().is_some();
    let last = trials.last().filter(|_| facts.table().is_none() || !trials.iter().all(has_missed));
    let start = last.map_or(0, |last| last.draft + 1);
    let mut mend = last
        .filter(|it| start == REPAIR && it.weight() >= WORTH_MENDING && missed.is_none())
        .and_then(|it| Some((it.run.command().to_owned(), one_line(it.fault.as_ref()?, 200))));
    let (known, searches) = (draft::known(turn, &facts), searches(&facts, request));
    let can_be_seconded = trials.iter().any(|it| it.fault.is_none() && it.weight() >= CREDIBLE);
    let (first, next) = likest.split_at(likest.len().min(EXAMPLES));
    let query = |is_in_list| Some((Form::Query(facts.table()?, is_in_list), &[][..]));
    let drafts = [
        query(true),
        query(false),
        Some((Form::Labelled, first)),
        Some((Form::Labelled, first)), // the repair
        searches.as_deref().map(|grammar| (Form::Search(grammar), first)),
        Some((Form::Labelled, &first[..first.len().min(1)])),
        Some((Form::Labelled, next)),
        can_be_seconded.then_some((Form::Script, first)),
    ];
    let (text, is_local) = (&turn.question.text, check::is_local(request, tree));
    for (number, draft) in drafts.into_iter().enumerate().skip(start) {
        let mending = mend.take().filter(|_| number == REPAIR);
        let Some(draft) = draft.filter(|_| number != REPAIR || mending.is_some()) else { continue };
        let label =
            if trials.is_empty() { "writing a command" } else { "getting a second opinion" };
        session.link.progress(if number == REPAIR { "mending the command" } else { label }, None);
        let written = draft::write(session, turn, &facts, draft, mending).await?;
        let Some((command, sureness)) = written else { continue };
        let must_change =
            check::asks_for_change(request) || trials.iter().any(Trial::is_sound_change);
        let command = slips::in_place(slips::mend(&command, &facts, text, tree), must_change);
        let command = slips::mend_patterns(command, &facts, request, tree);
        let mut fault = check::fault_in_text(&command, request, tree, draft.1, &known);
        if check::is_from_memory(&command, text) {
            if !is_local && !trials.iter().any(|it| it.has_found() || facts.means_any()) {
                return converse::answer(session, prompt, turn, None).await;
            }
            fault = Some("It is about this machine, so a real command must do it.".into());
        }
        match (fault, trials.iter_mut().find(|trial| trial.run.command() == command)) {
            (Some(fault), _) => mend = (sureness >= WORTH_MENDING).then_some((command, fault)),
            (None, Some(same)) => same.votes.push(sureness),
            (None, None) => {
                let begun = tool_lines::begin(session, prompt, turn, &command).await?;
                let trial = || trying((&command, sureness), (number, draft.0), request, &trials);
                return Ok(begun.unwrap_or_else(trial));
            }
        }
        if let Some(trial) = trials::settled(&trials, request) {
            return Ok(take(session, request, trial));
        }
    }
    let is_general = seems_general(&likest) || has_phrase("<in general>", request);
    if is_general && !trials.iter().any(Trial::has_found) && !facts.means_any() && !is_local {
        return converse::answer(session, prompt, turn, None).await;
    }
    Ok(report::unsure(session, trials::best(&trials).map(|trial| trial.run)))
}

/// What the model is to be shown, or else a look that is needed to find that out. `missed` is a path
/// that a draft could not find.
async fn study(
    session: &Session<'_>,
    turn: &Turn<'_>,
    request: &[Word<'_>],
    tree: &Tree,
    missed: Option<&str>,
) -> ControlFlow<Reply, (Facts, Vec<&'static Example>)> {
    let (mut facts, text) = (Facts::of(request, tree), &turn.question.text);
    match (facts.search(), turn.calls.iter().find(|call| call.arguments["reason"] == SEARCHING)) {
        (_, Some(search)) => facts.follow(&search.result.output, tree),
        (Some(command), None) => return Break(looking(&command, SEARCHING)),
        (None, None) => {}
    }
    let is_open = !facts.means_any() && !has_phrase("<of no one file>", request);
    if check::only_asks(request) && (missed.is_some() || is_open) {
        let likest = retrieve::likest(session.link, request, &facts, tree).await;
        let is_of_file = likest.first().is_some_and(|example| example.file().is_some());
        if !is_of_file && (missed.is_none() || seems_general(&likest)) {
            return Continue((facts, likest));
        }
        facts.suppose(retrieve::likest_file(missed.unwrap_or(text), tree).await);
    }
    let beginning = facts.subject().and_then(|file| instant::sampled(turn, file));
    if let Some((file, excerpt)) = facts.subject().zip(beginning.as_ref().and_then(Option::as_ref))
    {
        if let Some(command) = query::describing(file, excerpt.text, request) {
            let Some(call) = turn.calls.iter().find(|call| call.command() == command) else {
                return Break(looking(&command, "to see its columns"));
            };
            facts.description = Some(call.result.output.clone());
        }
        facts.read(excerpt, text);
    }
    let likest = retrieve::likest(session.link, request, &facts, tree).await;
    let reads_lines = |it: &&Example| TEXT_TOOLS.iter().any(|tool| it.command.contains(tool));
    match facts.subject().filter(|_| beginning.is_none()) {
        Some(file) if likest.iter().take(EXAMPLES).any(reads_lines) => {
            Break(instant::sampling(file))
        }
        _ => Continue((facts, likest)),
    }
}

fn seems_general(likest: &[&Example]) -> bool {
    likest.first().is_some_and(|example| example.command == tool_lines::ANSWER)
}

/// The grammar of the plain searches that might answer a question about a file's lines.
fn searches(facts: &Facts, request: &[Word]) -> Option<String> {
    let has = |name| has_phrase(name, request);
    if !check::only_asks(request)
        || check::is_negated(request)
        || has("<reckoning>")
        || facts.table().is_some()
    {
        return None;
    }
    let ending = match (has("<earliest>"), has("<latest>")) {
        (true, _) => " | head -1",
        (_, true) => " | tail -1",
        _ => "",
    };
    let is_count = check::wants_number(request) && ending.is_empty();
    facts.searches(if is_count { "-ci" } else { "-i" }, ending)
}

/// A command that only looked has given its answer. Any other is now proposed in earnest.
fn take(session: &Session, request: &[Word], trial: &Trial) -> Reply {
    if let Finding::Printed(_) = trial.finding {
        return report::outcome(session, request, trial.run);
    }
    let arguments = json!({
        "command": trial.run.command(), "reason": "two drafts agree on it",
        "drafted": true, "untried": trial.finding == Finding::Untried, (ToolCall::REVIEW_AT_ONCE): true,
    });
    calling(RUN_COMMAND, arguments)
}
