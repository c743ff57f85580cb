//! The texts that a change adds or replaces.

use super::names;
use super::selection::Selection;
use crate::local::harness::english::{Sentence, Word};
use crate::local::harness::quoting::{self, pattern, replacement, word};
use crate::local::harness::scene::Scene;
use std::ops::Range;

const CHARACTERS: &[(&str, &str)] = &[
    ("semicolon", ";"),
    ("comma", ","),
    ("tab", "\t"),
    ("space", " "),
    ("dash|hyphen", "-"),
    ("underscore", "_"),
    ("pipe", "|"),
];
const BEFORE_TEXT: &str = "containing|contains|saying|says|reading|\
    reads|with the text|with the line|with the content|the text|the line|\
    a line|the words|prints|echoes|outputs|with";
const AFTER_VALUE: &str = "in|inside|for|everywhere|across|throughout|\
    please|pls|instead|and|but|so|because|wherever|on|under|now";

/// The text to be written: what is quoted, or else the words in the place for it.
pub fn text(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let is_target = |index: usize| {
        scene.mentions.iter().any(|own| {
            own.words.contains(&index)
                && (!own.entry.is_folder && own.exists
                    || sentence.follows(index, "to|into|called|named|create|file|in"))
        })
    };
    if let Some(quoted) =
        sentence.words.iter().find(|word| word.is_quoted && !is_target(word.index))
    {
        return Some(quoted.text.clone());
    }
    let found = scene
        .earlier
        .run
        .filter(|run| !run.changes_things() && run.result.output.lines().count() == 1);
    if let Some(run) = found.filter(|_| sentence.has("that|'it")) {
        // What the step before found, without its count.
        return run.result.output.split_whitespace().last().map(str::to_owned);
    }
    if sentence.has("shebang") {
        return Some(format!(
            "#!/usr/bin/env {}",
            if sentence.text.contains("py") { "python3" } else { "bash" }
        ));
    }
    if let Some((_, listed)) = sentence.text.split_once(": ") {
        return Some(listed.trim().into());
    }
    let start = sentence
        .all(BEFORE_TEXT)
        .iter()
        .map(|found| found.end)
        .min()
        .or(Some(sentence.order("append")?.end))?;
    let start = (start..sentence.words.len()).find(|&index| {
        !sentence.all(BEFORE_TEXT).iter().any(|found| found.contains(&index))
            && !sentence.is_at(index, "that|just")
    })?;
    let is_place = |found: &Range<usize>| {
        found.start > start
            && !sentence.words[found.end..].iter().any(|word| word.is("to|into|onto"))
    };
    let end = sentence
        .all(
            "to|into|onto|in it|in there|inside it|\
        at the end|at the top|at the bottom|as the|on my|on the",
        )
        .into_iter()
        .find(is_place);
    let end = end.map(|found| found.start).or_else(|| {
        scene
            .mentions
            .iter()
            .map(|own| own.words.start)
            .find(|&at| at > start && sentence.follows(at, "in"))
            .map(|at| at - 1)
    });
    let words = start..end.unwrap_or(sentence.words.len());
    let is_described = sentence.words[start].is("the|a|an|all|each|every|him|her|'it|them")
        && !sentence.follows(start, "text|line|saying")
        || sentence.words[words.clone()].iter().any(|word| {
            word.is("today's|date|contents|lines|list|header")
                || is_target(word.index) && !sentence.has("gitignore|.gitignore")
        });
    sentence.span(words).filter(|_| !is_described).map(str::to_owned)
}

/// The command that adds the text to the end of the file, in the manner of its last line.
pub fn addition(scene: &Scene) -> Option<String> {
    let (text, file) = (text(scene)?, names::extended(scene)?);
    let present = if file.bytes == 0 { "" } else { scene.text(&file).unwrap_or("\n") };
    let last = present.lines().last().unwrap_or_default();
    let bullet = [("- [", "- [ ] "), ("- ", "- "), ("* ", "* ")]
        .iter()
        .find(|(start, _)| last.starts_with(start) && !text.starts_with(['-', '*', '#']))
        .map_or("", |own| own.1);
    let text = if file.path.ends_with(".csv") && !present.contains(", ") {
        text.replace(", ", ",").trim_end_matches('.').into()
    } else {
        text
    };
    let format = if present.is_empty() || present.ends_with('\n') { r"%s\n" } else { r"\n%s\n" };
    Some(format!(
        "printf '{format}' {} >> {}",
        word(&format!("{bullet}{text}")),
        quoting::path(&file.path)
    ))
}

/// The sed command that puts the text before the file's first line.
pub fn insertion(scene: &Scene) -> Option<String> {
    let script = format!(r"1s/^/{}\n/", replacement(&text(scene)?));
    Some(format!("sed -i {} {}", word(&script), quoting::path(&names::extended(scene)?.path)))
}

/// What something is to become, and the words that say so.
pub fn new_value(scene: &Scene) -> Option<(Range<usize>, String)> {
    let sentence = scene.sentence;
    let is_file = |index: usize| {
        scene.mentions.iter().any(|own| {
            own.words.contains(&index)
                && own.exists
                && !own.entry.is_folder
                && scene.named_files().is_empty()
        })
    };
    let only_number = || {
        Some(
            sentence
                .words
                .iter()
                .find(|word| word.count().is_some() && !sentence.has("from|line"))?,
        )
        .map(|word| (word.index..word.index + 1, word.text.clone()))
    };
    let leads = sentence
        .all("to|->|=>|→|with|as|into|by|at|=|should be|should say|to be|to say|to use|is now|for");
    let is_value = |found: &&Range<usize>| {
        found.end < sentence.words.len()
            && !is_file(found.end)
            && !sentence.words[found.end].is("the|my|me|it")
            && !sentence.follows(found.start, "need|want|like|link|point|refer")
            && scene
                .destination()
                .is_none_or(|own| own.words.start != found.end || !sentence.has("copy|save"))
    };
    let lead = leads.iter().filter(is_value).max_by_key(|found| {
        (
            sentence.words[found.end].is_literal(),
            !sentence.words[found.start].is("for|at|as|by"),
            found.end,
        )
    });
    let Some(lead) = lead else { return only_number() };
    let first = &sentence.words[lead.end];
    let ends = |word: &Word| {
        word.is(AFTER_VALUE)
            || sentence.words[word.index - 1].ends_phrase
            || sentence.words[word.index - 1].is_literal()
    };
    let end = sentence.words[first.index + 1..]
        .iter()
        .find(|word| ends(word))
        .map_or(sentence.words.len(), |word| word.index);
    Some((first.index..end, sentence.span(first.index..end)?.to_owned()))
}

/// The texts that could be the old one, the likeliest first, and the new one.
fn pair(scene: &Scene) -> Option<(Vec<String>, String)> {
    let sentence = scene.sentence;
    if let Some((old, new)) = characters(sentence) {
        return Some((
            vec![old.into()],
            if old == "\t" && new == " " { "    " } else { new }.into(),
        ));
    }
    if sentence.has("tab separated|tab-separated|tsv")
        || sentence.text.contains(".csv") && sentence.text.contains(".tsv")
    {
        return Some((vec![",".into()], "\t".into()));
    }
    // In "I misspelled receive as recieve" and "use X instead of Y", the new one comes first.
    if let Some(found) = sentence
        .find("instead of|rather than")
        .or(sentence
            .find("'not")
            .filter(|found| found.start > 0 && sentence.words[found.start - 1].is_literal()))
        .or(sentence
            .find("as")
            .filter(|_| sentence.has("misspelled|misspelt|spelled|spelt|typed|wrote")))
    {
        return Some((
            vec![sentence.words.get(found.end)?.text.clone()],
            sentence.words.get(found.start.checked_sub(1)?)?.text.clone(),
        ));
    }
    let (words, new) = new_value(scene)?;
    let lead = sentence.words[..words.start]
        .iter()
        .rposition(|word| !word.is("common|should|be|say|=|->|=>|→"))?;
    let start = sentence.words[..=lead]
        .iter()
        .rposition(|word| word.is("replace|from|every|all|word|typo|of|the|name"))
        .map_or(lead, |at| (at + 1).min(lead));
    let is_named = |word: &&Word| {
        scene.mentions.iter().any(|own| own.exists && own.words.contains(&word.index))
    };
    let mut topics: Vec<_> = sentence.words[..words.start]
        .iter()
        .filter(|word| {
            !is_named(word)
                && (word.is_literal() || !word.is("common|operation|changing"))
                && !word.is("->|=>|→|=")
        })
        .collect();
    topics.sort_by_key(|word| (!word.is_quoted, !word.is_literal(), std::cmp::Reverse(word.index)));
    let is_direct = |word: &&&Word| {
        word.is_literal()
            || sentence.follows(
                word.index,
                "replace|from|every|word|typo|occurrences of|\
            instances of|mentions of|says|spelled|name",
            ) && !sentence.follows(word.index, "the")
            || word.text.starts_with(char::is_uppercase)
            || sentence.is_at(word.index + 1, "->|=>|→")
    };
    let phrase = sentence.span(start..lead + 1).filter(|_| {
        lead > start
            && !sentence.words[start..=lead].iter().any(|word| word.is("common") || is_named(&word))
    });
    Some((
        phrase
            .into_iter()
            .chain(topics.iter().filter(is_direct).map(|word| word.text.as_str()))
            .map(str::to_owned)
            .collect(),
        new,
    ))
}

/// "Spaces" and "dashes", as characters.
fn characters(sentence: &Sentence) -> Option<(&'static str, &'static str)> {
    let named = |word: &Word| CHARACTERS.iter().find(|(name, _)| word.is(name)).map(|own| own.1);
    match sentence.words.iter().filter_map(named).collect::<Vec<_>>()[..] {
        [new, old] if sentence.has("instead of") => Some((old, new)),
        [old, .., new] if old != new => Some((old, new)),
        _ => None,
    }
}

/// The first of the old texts that these lines have, as they spell it, and sed's script for it.
fn script<'a>(
    scene: &Scene,
    lines: impl Iterator<Item = &'a str> + Clone,
) -> Option<(String, String)> {
    let (olds, new) = pair(scene)?;
    let exact =
        olds.iter().find(|old| lines.clone().any(|line| line.contains(*old))).map(|old| (old, ""));
    let (old, flag) = exact.or_else(|| {
        Some((
            olds.iter().find(|old| {
                lines.clone().any(|line| line.to_lowercase().contains(&old.to_lowercase()))
            })?,
            "I",
        ))
    })?;
    // 10.0.0.1 is not the start of 10.0.0.14.
    let bound = |edge: Option<char>| if edge.is_some_and(char::is_numeric) { r"\b" } else { "" };
    let old = format!("{}{}{}", bound(old.chars().next()), pattern(old), bound(old.chars().last()))
        .replace('\t', r"\t");
    Some((format!("s/{old}/{}/g{flag}", replacement(&new).replace('\t', r"\t")), old))
}

/// The sed command for one file.
pub fn substitution(scene: &Scene) -> Option<String> {
    pair(scene)?;
    // "Rename" is said of a file, unless the file is where it is to be done.
    (!scene.sentence.orders("rename") || scene.sentence.has("in|inside|throughout|everywhere"))
        .then_some(())?;
    let file = names::edited(scene)?;
    let (script, _) = script(scene, scene.sample(file)?.into_iter())?;
    let files = scene.named_files();
    let files = if files.len() > 1 { files } else { vec![file] };
    Some(format!(
        "sed -Ei {} {}",
        word(&script),
        quoting::paths(files.iter().map(|own| own.path.as_str()))
    ))
}

/// The command for every file that has the old text. It prints their names.
pub fn substitution_everywhere(scene: &Scene) -> Option<String> {
    pair(scene)?;
    let (files, hits) = (Selection::by_kind(scene)?.of_files(), scene.search()?);
    let (script, old) =
        script(scene, hits.iter().filter(|hit| files.may_have(hit.path)).map(|hit| hit.line))?;
    let test = quoting::grep(if script.ends_with('I') { "qIi" } else { "qI" }, &old);
    Some(format!(
        r"{} -exec grep {test} {{}} \; -print -exec sed -Ei {} {{}} +",
        files.find(),
        word(&script)
    ))
}

/// The loop that renames many files.
pub fn renaming(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let is_ending = |word: &&Word| {
        word.text.trim_start_matches('*').starts_with('.') && word.text.len() < 8
            || sentence.follows(word.index, "to|ends")
                && word.text.len() <= 4
                && !word.is("common|filler")
    };
    let new_ending = sentence.words.iter().rfind(|word| {
        is_ending(word)
            && (sentence.follows(word.index, "to|ends|into|a|lowercase")
                || sentence.is_at(word.index + 1, "extension|instead"))
    });
    let affix = |cues| {
        sentence.words.iter().find(|word| {
            word.is_literal()
                && (sentence.follows(word.index, cues)
                    || sentence.follows(word.index, "with|add") && sentence.has(cues))
                && !word.text.contains('/')
                && !word.text.starts_with(['.', '*'])
        })
    };
    let is_safe = |text: &str| text.chars().all(|one| one.is_alphanumeric() || "._-".contains(one));
    let (name, only) = if let Some((old, new)) = characters(sentence) {
        (format!("${{n//{old}/{new}}}"), word(old))
    } else if sentence.has("lowercase|uppercase")
        && new_ending.is_none_or(|word| !word.is_literal())
    {
        (if sentence.has("lowercase") { "${n,,}" } else { "${n^^}" }.into(), String::new())
    } else if let Some(prefix) = affix("starts|prepend|in front").filter(|word| is_safe(&word.text))
    {
        (format!("{}$n", prefix.text), String::new())
    } else {
        let ending = new_ending
            .map(|word| word.text.trim_start_matches(['*', '.']))
            .filter(|text| is_safe(text))?;
        (format!("${{n%.*}}.{ending}"), String::new())
    };
    let named = Some(quoting::paths(scene.named_files().iter().map(|own| own.path.as_str())))
        .filter(|named| !named.is_empty());
    let files = named.or_else(|| Selection::by_kind(scene)?.names_glob(&only))?;
    Some(format!(
        r#"for f in {files}; do n=${{f##*/}}; [ "$n" = "{name}" ] || mv -nv "$f" "${{f%"$n"}}{name}"; done"#
    ))
}
