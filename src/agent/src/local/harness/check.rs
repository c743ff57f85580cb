//! Holding a command, and what it did when tried, against the request. A check can only refuse.
//!
//! Each fault is worded for the model, which gets a chance to mend it.

use super::command::Command;
use super::examples::{Example, has_phrase, phrase};
use super::slot::{Scene, is_literal, number};
use super::tool_lines::ANSWER;
use super::tree::{Entry, Tree, ends_in};
use super::turn::{Called, Finding};
use super::words::{Word, topics};
use aish_protocol::ToolResult;
use aish_protocol::trial::{Changes, mentions};
use std::path::Path;
use std::slice;

/// They wait for the keyboard, or step out of the sandbox.
const ONLY_IF_NAMED: &str = "sudo su nano vi vim emacs less more htop watch remember web_search";
/// They are not tried, so their effect cannot be held against a question.
const MOVE_SHELL: &[&str] = &["cd", "export"];
const SET_SHELL: &[&str] = &["alias ", "set ", "shopt ", "ulimit ", "umask ", "unset "];

/// Whether the line is the model's way to answer from memory.
pub fn is_from_memory(line: &str, request: &str) -> bool {
    let is_plain = |text: &&str| !text.contains(['$', '>', '|', '`', '*', '{', ';', '&']);
    let echoed = line.strip_prefix("echo ").filter(is_plain);
    let recites = echoed.is_some_and(|text| !topics(text).is_subset(&topics(request)));
    recites || line.split(' ').next() == Some(ANSWER)
}

/// Whether the request is plainly about this machine or its files.
pub fn is_local(request: &[Word], tree: &Tree) -> bool {
    let is_general = has_phrase("<in general>", request);
    let names_file = request.iter().any(|word| word.is_name() && tree.named(word.text).is_some())
        || !Scene::of(tree).files_among(request).is_empty();
    !is_general && (names_file || has_phrase("<this machine>", request) || asks_for_change(request))
}

pub fn is_negated(request: &[Word]) -> bool {
    has_phrase("<except>", request) || has_phrase("<not>", request)
}

/// Whether it has a negation, a count or a comparison, which a small model is apt to pass over.
pub fn has_condition(request: &[Word]) -> bool {
    is_negated(request) || has_phrase("<comparison>", request)
}

/// The words after "could you" and the like.
fn past_lead_in<'a, 'b>(words: &'a [Word<'b>]) -> &'a [Word<'b>] {
    &words[phrase("<lead-in>", words).unwrap_or(0)..]
}

pub fn asks_for_change(request: &[Word]) -> bool {
    let orders = |words: &[Word]| phrase("<change>", past_lead_in(words)).is_some();
    // As in "the disk is full, so delete the logs".
    let orders_later =
        (1..request.len()).any(|at| request[at - 1].ends_clause && orders(&request[at..]));
    let is_implied = (orders_later || has_phrase("<in place>", request)) && !only_asks(request);
    (orders(request) || is_implied) && !has_phrase("<and show>", request)
}

/// The "fix" of "rename this and fix that".
fn second_change<'a>(request: &'a [Word]) -> Option<&'a str> {
    let is_order = |words: &[Word]| phrase("<change>", words).is_some();
    let after_and = |at: usize| Some(&request[at + phrase("<and>", &request[at..])?..]);
    let rest = (1..request.len()).filter_map(after_and).find(|rest| is_order(rest))?;
    // One command can "create this and create that".
    (asks_for_change(request) && !request[0].is(rest[0].text, "")).then_some(rest[0].text)
}

pub fn only_asks(request: &[Word]) -> bool {
    let request = past_lead_in(request);
    phrase("<question>", request).is_some()
        || phrase("<looking>", request).is_some() && !has_phrase("<any change>", request)
}

/// What is wrong with the command's text. `known` is all else that the model was told.
pub fn fault_in_text(
    line: &str,
    request: &[Word],
    tree: &Tree,
    examples: &[&Example],
    known: &str,
) -> Option<String> {
    let Some(command) = Command::parse(line) else { return Some("That is not valid bash.".into()) };
    if let Some(program) = command.missing_program() {
        return Some(format!("{program} is not installed."));
    }
    let is_asked = |name: &str| request.iter().any(|word| word.text.eq_ignore_ascii_case(name));
    if let Some(program) =
        ONLY_IF_NAMED.split(' ').find(|name| command.runs(name) && !is_asked(name))
    {
        return Some(format!("Do not use {program}."));
    }
    if only_asks(request) && matches!(&command.parts[..], [it] if MOVE_SHELL.contains(&it[0])) {
        return Some("That shows nothing.".into());
    }
    let links = command.parts.iter().filter(|part| matches!(part[..], ["ln", _, _, _]));
    let mut targets = links.map(|part| part[2]).filter(|_| !line.contains(['$', '\'', '"']));
    if let Some(target) = targets.find(|it| tree.get(it).is_none() && !known.contains(it)) {
        return Some(format!("There is no {target}."));
    }
    let is_one_step = command.parts.len() == 1 && !line.contains("; ") && !line.contains(" -e ");
    if let Some(verb) = second_change(request).filter(|_| is_one_step) {
        return Some(format!("That leaves out the second step, to {verb}."));
    }
    let (spelt, known) = (line.to_lowercase().replace('\\', ""), known.to_lowercase());
    if spelt.contains(aish_redact::MARK) {
        return Some(format!("{} stands for a secret, and cannot be used.", aish_redact::MARK));
    }
    let is_foreign = |sample: &&str| {
        sample.len() > 3
            && sample.contains(char::is_alphabetic)
            && line.contains(sample)
            && !known.contains(&sample.to_lowercase())
            && tree.namesakes(sample).next().is_none()
    };
    if let Some(sample) = examples.iter().flat_map(|example| example.samples()).find(is_foreign) {
        return Some(format!("{sample} is only from an example."));
    }
    let is_left_out = |(index, word): &(usize, &Word)| {
        let is_beside_folder = [index.wrapping_sub(1), index + 1]
            .iter()
            .any(|&at| request.get(at..).is_some_and(|words| phrase("<folder>", words).is_some()));
        let is_code = word.text.contains('_')
            || word.text.len() > 2 && word.text.parse::<u32>().is_ok() && asks_for_change(request);
        let is_folder = is_beside_folder && tree.get(word.text).is_some();
        let is_singled_out = request[..*index].last().is_some_and(|it| it.is("only", ""))
            && tree.described(word.text).is_some();
        let must_appear =
            word.is_quoted || word.is_name() || is_code || is_folder || is_singled_out;
        let name = word.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        must_appear && !aish_store::words(name).all(|piece| spelt.contains(&piece))
    };
    let left_out = request.iter().enumerate().find(is_left_out);
    left_out.map(|(_, word)| format!("That leaves out {}.", word.text))
}

/// What is wrong with what the command did when it was tried.
pub fn fault_in_effect(
    run: &Called,
    finding: &Finding,
    request: &[Word],
    tree: &Tree,
) -> Option<String> {
    let must_change = asks_for_change(request) && !is_of_text(request, run.command())
        || run.result.remark.contains(ToolResult::UNALTERED);
    match finding {
        Finding::Failed(why) => Some(format!("That failed: {why}")),
        Finding::Printed(_) if must_change => Some("That changed no file.".into()),
        Finding::Printed("") if SET_SHELL.iter().any(|it| run.command().starts_with(it)) => {
            Some("That changed only a copy of the shell.".into())
        }
        Finding::Printed(output) if wants_number(request) && !is_number(output) => {
            Some("That printed no count.".into())
        }
        Finding::Printed(output) if lacks_sum(request, output) => {
            Some("That printed the numbers, and not their total.".into())
        }
        Finding::Printed(output) => {
            let is_shown = |word: &&str| output.lines().any(|line| mentions(line, word));
            watched(request).find(is_shown).map(|word| format!("That did not leave out {word}."))
        }
        Finding::WouldChange(changes) if only_asks(request) => {
            Some(format!("That {}, but no file may change.", changes.summary))
        }
        Finding::WouldChange(changes) if let Some(name) = lost(request, &changes.removed) => {
            Some(format!("That {}, but {name} must still exist.", changes.summary))
        }
        Finding::WouldChange(changes) if miscounts(request, &changes.removed, tree) => {
            Some(format!("That {}, which is not the number asked for.", changes.summary))
        }
        Finding::WouldChange(changes) => {
            let folders = changes.touched.iter().flat_map(|path| Path::new(path).ancestors());
            let touched = Vec::from_iter(folders.filter_map(Path::to_str));
            let is_touched = |name: &&str| touched.iter().any(|path| ends_in(path, name));
            let path = spared(request).map(|word| word.text).find(is_touched).map(String::from);
            let name = path
                .or_else(|| spared_by_name(request, changes))
                .or(changes.disturbed.first().map(|it| format!("any line with {it}")))?;
            Some(format!("That {}, but {name} must stay as it is.", changes.summary))
        }
        _ => None,
    }
}

/// Whether it is like "remove the vowels from 'hello'", whose result is printed.
fn is_of_text(request: &[Word], command: &str) -> bool {
    let is_text = |word: &Word| word.is_quoted && !word.is_name();
    ["echo ", "printf "].iter().any(|start| command.starts_with(start))
        && request.windows(2).any(|pair| phrase("<of text>", pair).is_some() && is_text(&pair[1]))
}

pub fn wants_number(request: &[Word]) -> bool {
    let request = past_lead_in(request);
    phrase("<count>", request).is_some() && !has_phrase("<for each>", request)
}

fn lacks_sum(request: &[Word], output: &str) -> bool {
    let is_column =
        output.lines().count() > 1 && output.lines().all(|it| it.trim().parse::<f64>().is_ok());
    is_column && has_phrase("<amount>", request) && !has_phrase("<for each>", request)
}

fn is_number(output: &str) -> bool {
    output.lines().count() == 1 && aish_store::words(output).any(|it| it.parse::<u64>().is_ok())
}

/// Whether "the 3 oldest" are not three files, or "all but the 3 newest" leaves other than three.
fn miscounts(request: &[Word], removed: &[String], tree: &Tree) -> bool {
    let counted = (0..request.len()).find(|&at| phrase("<so many>", &request[at..]).is_some());
    let wanted = counted.and_then(|at| number(request[at].text));
    let Some((wanted, first)) = wanted.zip(removed.first().map(Path::new)) else { return false };
    let is_alike = |file: &&Entry| Path::new(&file.path).extension() == first.extension();
    let beside = tree.files().filter(|it| Path::new(&it.path).parent() == first.parent());
    let left = Vec::from_iter(beside.filter(|file| !removed.contains(&file.path)));
    match has_phrase("<except>", request) {
        true => left.len() != wanted && left.into_iter().filter(is_alike).count() != wanted,
        false => removed.len() != wanted,
    }
}

/// A path that is gone, though the request says "keep the file" or the like, or only compares with it.
fn lost<'a>(request: &'a [Word], removed: &[String]) -> Option<&'a str> {
    let is_gone = |word: &Word| removed.iter().any(|path| ends_in(path, word.text));
    let is_kept =
        |at: usize| has_phrase("<keep it>", request) || at > 0 && request[at - 1].is("than", "");
    (0..request.len()).find(|&at| is_gone(&request[at]) && is_kept(at)).map(|at| request[at].text)
}

/// One of several changed files that is set apart by a spared word, as `1-pilot.mp3` by "but the pilot".
fn spared_by_name(request: &[Word], changes: &Changes) -> Option<String> {
    let paths = changes.touched.iter().chain(&changes.created);
    let names = Vec::from_iter(paths.filter_map(|path| path.rsplit('/').next()));
    watched(request).map(topics).find_map(|word| {
        let has_it = |name: &&&str| word.is_subset(&topics(name));
        let name = names.iter().find(has_it).filter(|_| !names.iter().all(|it| has_it(&it)))?;
        Some(name.to_string())
    })
}

/// The words that are listed straight after "except", "without" or their like.
pub fn spared<'a>(request: &'a [Word<'a>]) -> impl Iterator<Item = &'a Word<'a>> {
    // "Keep the lines without X" and "all except those without X" do not spare X.
    let opener = if has_phrase("<except>", request) { "<excepted>" } else { "<denied>" };
    let starts =
        (0..request.len()).filter_map(move |at| Some(at + phrase(opener, &request[at..])?));
    starts.flat_map(|start| {
        let is_listed = |(index, word): &(usize, &Word)| {
            *index == 0 || word.is_name() || ["and", "or", "nor"].contains(&word.text)
        };
        request[start..].iter().enumerate().take_while(is_listed).map(|(_, word)| word)
    })
}

/// The spared words that a command must not print, and whose lines it must not change.
pub fn watched<'a>(request: &'a [Word<'a>]) -> impl Iterator<Item = &'a str> {
    let is_text = |word: &&Word| word.is_quoted || is_literal(slice::from_ref(word));
    spared(request).filter(is_text).map(|word| word.text)
}

/// Whether two commands came to the same thing, however they laid out what they printed.
pub fn agree(one: &Finding, other: &Finding) -> bool {
    match (one, other) {
        (Finding::WouldChange(one), Finding::WouldChange(other)) => one.digest == other.digest,
        (Finding::Printed(one), Finding::Printed(other)) => {
            let pieces =
                |text: &str| std::collections::BTreeSet::from_iter(aish_store::words(text));
            let height = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
            let (own, others) = (pieces(one), pieces(other));
            height(one) == height(other) && (own.is_subset(&others) || others.is_subset(&own))
        }
        _ => false,
    }
}
