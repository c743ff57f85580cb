//! The part of each line that a step asks about: its address, its status, its `temp=`.

use super::lines::Lines;
use super::selection::Selection;
use crate::local::harness::english::{Word, parts};
use crate::local::harness::quoting::{self, word};
use crate::local::harness::scene::{Needle, Scene};
use regex::Regex;

/// The words for a field, and the patterns that find it, the most particular first. It is the first group, if there is one.
const FIELDS: &[(&str, &[&str])] = &[
    ("email|address|recipient|mail|sender", &[r"[[:alnum:]._+-]+@[[:alnum:].-]+[[:alpha:]]"]),
    (
        "ip|ips|address|client|visitor|host|attacker|source|who",
        &[r"\b[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+"],
    ),
    (
        "url|urls|page|path|endpoint|route|resource|article|link",
        &[r"(?:GET|POST|PUT|PATCH|DELETE|HEAD) ([^ ?]+)", r#"https?://[^ )>"]+"#, r#" (/[^ ?"]*)"#],
    ),
    ("status|code|response", &[r#"" ([1-5][0-9][0-9])\b"#, r" ([1-5][0-9][0-9])(?: |$)"]),
    ("method|verb", &[r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b"]),
    ("level|severity", &[r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b"]),
    (
        "user|username|account|who|player|people",
        &[r"\buser[ =]([\w.-]+)", r"\bfor ([\w.-]+) from", r"<(\w+)>"],
    ),
    ("agent|browser", &[r#""([^"]*)"$"#]),
    ("hour", &[r"\b[0-9]{4}:([0-9]{2}):", r"(?:^|[ T\[])([0-9]{2}):[0-9]{2}"]),
    (
        "day|date",
        &[
            r"[0-9]{4}-[0-9]{2}-[0-9]{2}",
            r"[0-9]{2}/[A-Z][a-z]{2}/[0-9]{4}",
            r"^[A-Z][a-z]{2} +[0-9]+",
        ],
    ),
    ("domain", &[r"@([[:alnum:].-]+)"]),
    ("word", &[r"\w+"]),
];
/// What follows a line's time stamp, and the host and process of a system log.
const MESSAGE: &str = r"^.*?[0-9]:[0-9]{2}(?::[0-9]{2})?\S* (?:\S+ \S+\[[0-9]+\]: )?(.*)";
const NUMBER: &str = r"-?[0-9]+(?:\.[0-9]+)?";
/// A field is asked about in these places. Elsewhere its name may be what to search for.
const ASKING: &str =
    "which|what|unique|most|common|each|top|by|list|all|extract|largest|smallest|average|total";

pub fn is_name(word: &Word) -> bool {
    FIELDS.iter().any(|(cues, _)| word.is(cues))
}

/// Whether the word only says which field is wanted, and so is nothing to search for.
pub fn is_only_named(scene: &Scene, word: &Word) -> bool {
    is_name(word) && is_asked(scene, word)
}

fn is_asked(scene: &Scene, word: &Word) -> bool {
    let sentence = scene.sentence;
    let is_near = |found: &std::ops::Range<usize>| {
        (found.end..found.end + 3).contains(&word.index)
            && !sentence.words[found.end..word.index]
                .iter()
                .any(|own| own.is("in|from|of|to|with|by|for|on|at"))
    };
    word.is("who") && sentence.has("most|unique|each")
        || sentence.all(ASKING).iter().any(is_near)
        || sentence.follows(word.index, "count") && word.is("ip|ips|visitor|user|player|people")
}

/// The command that prints the field from each line that the step is about.
pub fn extraction(scene: &Scene) -> Option<String> {
    let lines = Lines::new(scene)?;
    let is_found = |pattern: &String| {
        Regex::new(pattern).is_ok_and(|own| lines.sample.iter().any(|line| own.is_match(line)))
    };
    let mut asked: Vec<_> =
        scene.sentence.words.iter().filter(|word| is_asked(scene, word)).collect();
    asked.sort_by_key(|word| word.is("who"));
    let patterns = |word: &&Word| {
        let keyed = key(&Needle::all(scene.sentence, &[word])[0], &lines.sample, "=")
            .map(|key| format!(r#"\b{key}[<"]?([^ ,;>"]+)"#));
        let known = FIELDS
            .iter()
            .filter(|(cues, _)| word.is(cues))
            .flat_map(|(_, patterns)| patterns.iter().map(|own| (*own).to_owned()));
        keyed.into_iter().chain(known).collect::<Vec<_>>()
    };
    let message = scene.sentence.has("most|each|unique").then(|| MESSAGE.to_owned());
    let pattern = asked.iter().flat_map(patterns).chain(message).find(is_found)?;
    Some(format!("{} | {}", lines.command(), only(&pattern)))
}

/// The grep that prints the pattern's first group, or all that it matches.
fn only(pattern: &str) -> String {
    let group = pattern
        .match_indices('(')
        .map(|(at, _)| at)
        .find(|at| !pattern[at + 1..].starts_with('?') && !pattern[..*at].ends_with('\\'));
    let Some(start) = group else { return format!("grep -oP {}", word(pattern)) };
    let mut depth = 0;
    let closes = |one: char| {
        depth += i32::from(one == '(') - i32::from(one == ')');
        depth == 0
    };
    let end = start + pattern[start..].find(closes).unwrap_or(0);
    let ahead = Some(&pattern[end + 1..])
        .filter(|rest| !rest.is_empty())
        .map(|rest| format!("(?={rest})"))
        .unwrap_or_default();
    format!(
        "grep -oP {}",
        word(&format!(r"{}\K{}{ahead}", &pattern[..start], &pattern[start + 1..end]))
    )
}

/// A pattern for `name=`, where the name has the needle in it and one of the `joints` follows.
fn key(needle: &Needle, lines: &[&str], joints: &str) -> Option<String> {
    let keys = Regex::new(&format!(r#"([A-Za-z_]\w*)"?[{joints}] ?"#)).ok()?;
    let found = lines
        .iter()
        .flat_map(|line| keys.captures_iter(line))
        .find(|found| needle.is_in(&found[1]))?;
    Some(quoting::pattern(&found[0]))
}

/// A pattern whose group is the number that the step asks about, in lines like these.
fn figure(scene: &Scene, lines: &[&str]) -> Option<String> {
    let needles = scene.needles();
    let keyed = needles
        .iter()
        .filter_map(|needle| key(needle, lines, "=: "))
        .map(|key| format!("{key}({NUMBER})"));
    let units = needles
        .iter()
        .filter_map(|needle| lines.iter().find_map(|line| needle.find(line)))
        .filter(|unit| parts(unit).count() == 1);
    let counted = units.map(|unit| format!("({NUMBER}) ?{unit}"));
    let usual = [
        format!(r"({NUMBER}) ?ms\b"),
        format!(r"({NUMBER})s\b"),
        format!(r"=({NUMBER})\D*$"),
        format!(r"(?:^|[ ,])({NUMBER})\D*$"),
    ];
    let bytes = scene
        .sentence
        .has("bytes|size|traffic|bandwidth")
        .then(|| r#"" [0-9]{3} ([0-9]+)"#.to_owned());
    let is_found = |pattern: &String| {
        Regex::new(pattern).is_ok_and(|own| lines.iter().any(|line| own.is_match(line)))
    };
    keyed.chain(counted).chain(bytes).chain(usual).find(is_found)
}

/// The command that prints that number from each line.
pub fn figures(scene: &Scene) -> Option<String> {
    let lines = Lines::new(scene)?;
    Some(format!("{} | {}", lines.command(), only(&figure(scene, &lines.sample)?)))
}

/// The command that prints each line after its number and a tab.
pub fn by_figure(scene: &Scene) -> Option<String> {
    let lines = Lines::new(scene)?;
    Some(format!("{} | {}", lines.command(), prefixed(&figure(scene, &lines.sample)?)))
}

/// The command for the lines whose number is more or less than the step's.
pub fn beyond_figure(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let limit = sentence.words.iter().find(|word| {
        word.quantity().is_some()
            && sentence.follows(word.index, "more|less|at least")
            && !sentence.follows(word.index, "after|before")
    })?;
    let comparison = if sentence.follows(limit.index, "less") {
        "<"
    } else if sentence.follows(limit.index, "at least") {
        ">="
    } else {
        ">"
    };
    let command = by_figure(scene)?;
    let is_seconds =
        matches!(limit.quantity()?.1, "s" | "sec") || sentence.is_at(limit.index + 1, "second|sec");
    let number =
        limit.quantity()?.0 * if is_seconds && command.contains("ms") { 1000.0 } else { 1.0 };
    Some(format!("{command} | awk '$1 {comparison} {number}' | cut -f2-"))
}

/// The same as [`by_figure`], over many files and with their names.
pub fn figure_by_file(scene: &Scene) -> Option<String> {
    let (files, hits) = (Selection::by_name(scene)?, scene.search()?);
    let lines: Vec<_> =
        hits.iter().filter(|hit| files.may_have(hit.path)).map(|hit| hit.line).collect();
    let key = files.unspent().iter().find_map(|needle| key(needle, &lines, "=: "))?;
    Some(format!(
        "{} | {}",
        files.grep(&quoting::grep("HI", &key)),
        prefixed(&format!("{key}({NUMBER})"))
    ))
}

fn prefixed(pattern: &str) -> String {
    let pattern =
        pattern.replace(NUMBER, "-?[0-9.]+").replace(r"\D", "[^0-9]").replace("(?:^|[ ,])", r"\b");
    // Of the ways to match, sed takes the one with the longest start.
    let start = if pattern.starts_with(['(', '\\']) { "^(.*[^-0-9.])?" } else { "^(.*)" };
    format!("sed -nE {}", word(&format!(r"s/{start}{pattern}.*/\2\t&/p")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_is_all_that_grep_prints() {
        assert_eq!(only(r"(?:a|b) ([0-9](?:x)?)ms"), r"grep -oP '(?:a|b) \K[0-9](?:x)?(?=ms)'");
        assert!(
            FIELDS
                .iter()
                .flat_map(|(_, patterns)| *patterns)
                .all(|pattern| Regex::new(pattern).is_ok())
        );
    }
}
