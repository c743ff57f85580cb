//! The one-command course: the model drafts commands, each is tried, and one is taken only when
//! another, written independently, does the same.

use super::command::Command;
use super::condense::{condense, one_line};
use super::draft::{self, Form};
use super::examples::has_phrase;
use super::facts::{Facts, TEXT_TOOLS};
use super::tree::Tree;
use super::trials::{self, FIRST, Place, Trial, trying};
use super::turn::{Finding, RUN_COMMAND, Turn, calling, looking};
use super::words::Word;
use super::{check, converse, instant, report, retrieve, slips, tool_lines};
use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::local::session::Session;
use aish_protocol::ToolCall;
use serde_json::json;

/// A draft that was less likely than this is seldom right even after a repair.
const WORTH_MENDING: f64 = 0.05;
const MANUAL_BYTES: usize = 350;
const SEARCHING: &str = "to find which file is meant";
const READ_DOCS: &str = "read_docs";

/// The next call, or the answer.
pub async fn step(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    request: &[Word<'_>],
    tree: &Tree,
) -> Result<Reply> {
    let trials = trials::of(turn, request, tree);
    if let Some(trial) = trials::settled(&trials) {
        return Ok(take(session, request, trial));
    }
    let mut facts = Facts::of(request, tree);
    match (facts.search(), turn.calls.iter().find(|call| call.arguments["reason"] == SEARCHING)) {
        (_, Some(search)) => facts.follow(&search.result.output, tree),
        (Some(command), None) => return Ok(looking(&command, SEARCHING)),
        (None, None) => {}
    }
    let text = &turn.question.text;
    let likest = retrieve::likest(session, request, &facts, tree).await;
    let has_missed_a_path = trials.iter().any(Trial::has_missed_a_path);
    let means_any = facts.entries().next().is_some();
    let is_of_file = likest.first().is_some_and(|example| example.file().is_some());
    if check::only_asks(request) && (is_of_file && !means_any || has_missed_a_path) {
        facts.suppose(retrieve::likest_paths(session, text, tree).await);
    }
    let reads_lines =
        likest.iter().any(|it| TEXT_TOOLS.iter().any(|tool| it.command.contains(tool)));
    match facts.subject().map(|file| (file, instant::sampled(turn, file))) {
        Some((file, None)) if reads_lines => return Ok(instant::sampling(file)),
        Some((_, Some(Some(beginning)))) => facts.read(&beginning, text),
        _ => {}
    }
    let (mut place, mut mend) = (FIRST, None);
    if let Some(last) = trials.last() {
        let is_unread = turn.calls.iter().all(|it| it.tool != READ_DOCS);
        if let Some(program) = misused_program(last).filter(|_| is_unread) {
            return Ok(calling(READ_DOCS, json!({"command": program, "repair": true})));
        }
        let is_mendable = last.sureness >= WORTH_MENDING && !last.has_missed_a_path();
        let fault = last.fault.as_ref().filter(|_| is_mendable);
        mend = fault.map(|fault| (last.run.command().to_owned(), with_manual(fault, turn)));
        place = after(last.place, &mut mend);
    }
    let (known, searches) = (draft::known(turn, &facts), searches(&facts, request));
    let is_any = |least| trials.iter().any(|it| it.fault.is_none() && it.sureness >= least);
    let (all, one) = (&likest[..], &likest[..likest.len().min(1)]);
    // How each draft is asked for, and with which examples. The last two are only to second another.
    let drafts = [
        Some((Form::Labelled, all)),
        searches.as_deref().map(|grammar| (Form::Following(grammar), all)),
        Some((Form::Labelled, one)),
        is_any(trials::CREDIBLE).then_some((Form::Script, all)),
        is_any(WORTH_MENDING).then_some((Form::Script, one)),
    ];
    while let Some(&draft) = drafts.get(place.draft) {
        let Some((form, examples)) = draft else {
            place = after(place, &mut mend);
            continue;
        };
        let label = match place {
            FIRST => "writing a command",
            Place { is_repair: true, .. } => "mending the command",
            _ => "getting a second opinion",
        };
        session.link.progress(label, None);
        let mending = mend.as_ref().map(|(command, fault)| (command.as_str(), fault.as_str()));
        let written = draft::write(session, turn, &facts, (form, examples), mending).await?;
        mend = None;
        if let Some((command, sureness)) = written {
            let mut command = slips::paths(&command, &facts, text, tree);
            if check::asks_for_change(request) || trials.iter().any(Trial::is_sound_change) {
                command = slips::in_place(command);
            }
            let mut fault = check::fault_in_text(&command, request, tree, examples, &known);
            if check::is_from_memory(&command, text) {
                let has_found = trials.iter().any(Trial::has_found);
                let seems_local = has_found || !trials.is_empty() && means_any;
                let is_local = seems_local || check::is_local(request, tree);
                fault = is_local
                    .then(|| "It is about this machine, so a real command must do it.".into());
                if !is_local {
                    command = tool_lines::ANSWER.into();
                }
            }
            match (fault, trials.iter().find(|trial| trial.run.command() == command)) {
                (Some(fault), _) => mend = (sureness >= WORTH_MENDING).then_some((command, fault)),
                (None, Some(same)) if same.is_settled_by_repeat(sureness, &trials) => {
                    return Ok(take(session, request, same));
                }
                (None, Some(_)) => {}
                (None, None) => {
                    let begun = tool_lines::begin(session, prompt, turn, &command).await?;
                    return Ok(begun.unwrap_or_else(|| trying(&command, request, place, sureness)));
                }
            }
        }
        place = after(place, &mut mend);
    }
    let knows_better = likest.first().is_some_and(|it| it.command == tool_lines::ANSWER)
        && trials.iter().all(|trial| trial.fault.is_some());
    if knows_better && !means_any && !check::is_local(request, tree) {
        return converse::answer(session, prompt, turn, None).await;
    }
    Ok(report::unsure(session, trials::best(&trials).map(|trial| trial.run)))
}

/// The grammar of the plain searches that might answer a question about a file's lines.
fn searches(facts: &Facts, request: &[Word]) -> Option<String> {
    let has = |name| has_phrase(name, request);
    if !check::only_asks(request) || check::is_negated(request) || has("<reckoning>") {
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

/// Whether the last call fetched a manual for a repair, and not for the user.
pub fn is_mending(turn: &Turn) -> bool {
    turn.calls.last().is_some_and(|last| last.tool == READ_DOCS && last.arguments["repair"] == true)
}

/// The first draft gets one repair. After that, starting afresh does better.
fn after(place: Place, mend: &mut Option<(String, String)>) -> Place {
    mend.take_if(|_| place != FIRST);
    Place { draft: place.draft + usize::from(mend.is_none()), is_repair: mend.is_some() }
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

/// The program that did not understand its options, where a repair is still to come.
fn misused_program<'a>(trial: &Trial<'a>) -> Option<&'a str> {
    let Finding::Failed(why) = trial.finding else { return None };
    let (program, said) = why.split_once(": ")?;
    let is_misuse = ["option", "predicate"].iter().any(|word| said.contains(word));
    let is_mended = trial.place == FIRST && trial.sureness >= WORTH_MENDING;
    (is_misuse && is_mended && Command::parse(trial.run.command())?.runs(program))
        .then_some(program)
}

/// Adds the lines of a manual that has just been read which bear on the request.
fn with_manual(fault: &str, turn: &Turn) -> String {
    let fault = one_line(fault, 200);
    let Some(manual) = turn.calls.last().filter(|call| call.tool == READ_DOCS) else {
        return fault;
    };
    let options =
        manual.result.output.split("\n\n").map(str::trim).filter(|it| it.starts_with('-'));
    let options =
        options.map(|option| Vec::from_iter(option.split_whitespace().take(18)).join(" "));
    let options = Vec::from_iter(options).join("\n");
    format!("{fault}\n{}", condense(&options, &turn.question.text, MANUAL_BYTES))
        .replace("...\n", "")
}
