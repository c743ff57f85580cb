//! The lines of text that a step is about: "the failed logins in auth.log".

use super::field;
use super::filter::{Filter, Stage};
use super::selection::Selection;
use crate::local::harness::english::Word;
use crate::local::harness::quoting;
use crate::local::harness::scene::{Entry, Needle, Scene};

pub struct Lines<'a> {
    file: &'a Entry,
    filter: Filter,
    /// Those of the file's sample that pass.
    pub sample: Vec<&'a str>,
}

impl<'a> Lines<'a> {
    pub fn new(scene: &'a Scene) -> Option<Lines<'a>> {
        let (sentence, file) = (scene.sentence, scene.file().filter(|file| file.is_text())?);
        let mut needles = scene.needles();
        needles.retain(|needle| !field::is_only_named(scene, &sentence.words[needle.words.start]));
        let mut sample = scene.sample(file)?;
        // The words that told which file it is say nothing more, if there are others.
        if needles.iter().any(|needle| {
            !needle.is_in(file.name()) && sample.iter().any(|line| needle.is_in(line))
        }) && scene.named_files().is_empty()
        {
            needles.retain(|needle| !needle.is_in(file.name()));
        }
        let mut filter = Filter::new(sentence, &needles, &sample);
        filter.stages.retain(|stage| !sample.iter().all(|line| stage.passes(line)));
        if filter.stages.is_empty() {
            // That the file lacks what was asked for is an answer too.
            let is_sought = |needle: &Needle| {
                if needle.is_in(&file.path) {
                    return false;
                }
                let word = &sentence.words[needle.words.start];
                (word.is_quoted
                    || word.is_shouted()
                    || word.is("error|warning")
                    || word.count().is_some_and(|code| code >= 100)
                    || sentence.follows(word.index, "mention|contain|word"))
                    && !sample.iter().any(|line| needle.is_in(line))
                    && !field::is_name(word)
            };
            filter.stages.extend(needles.into_iter().find(is_sought).map(|needle| {
                let pattern = quoting::pattern(
                    needle.probes().find(|probe| !probe.starts_with('"')).unwrap_or_default(),
                );
                Stage {
                    pattern,
                    ignores_case: true,
                    is_negated: needle.is_negated,
                    needles: vec![needle],
                }
            }));
        }
        sample.retain(|line| filter.passes(line));
        Some(Lines { file, filter, sample })
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.stages.is_empty()
    }

    pub fn command(&self) -> String {
        self.piped("", "")
    }

    pub fn numbered(&self) -> String {
        self.piped("n", "")
    }

    /// With the line after each, or before it.
    pub fn with_neighbour(&self, option: &str) -> Option<String> {
        (self.filter.stages.len() == 1)
            .then(|| self.command().replacen("grep ", &format!("grep {option} "), 1))
    }

    pub fn in_context(&self) -> String {
        self.piped(
            "",
            if self.filter.stages.len() == 1 && self.sample.len() <= 3 { "3" } else { "" },
        )
    }

    pub fn count(&self) -> String {
        match self.command().strip_prefix("cat ") {
            Some(path) => format!("grep -c '' {path}"),
            None if self.is_filtered() => self.piped("", "c"),
            None => self.command() + " | wc -l",
        }
    }

    /// The command that counts a word, though a line have it twice.
    pub fn occurrences(&self) -> Option<String> {
        (self.filter.stages.len() == 1).then(|| self.piped("", "o") + " | wc -l")
    }

    /// sed's address for the lines.
    pub fn address(mut self) -> Option<String> {
        let line = *self.sample.first()?;
        self.filter.stages.sort_by_key(|stage| stage.needles[0].find(line).map(str::as_ptr));
        let has = |test: fn(&Stage) -> bool| self.filter.stages.iter().any(test);
        (self.is_filtered() && !has(|stage| stage.is_negated)).then(|| {
            format!(
                "/{}/{}",
                self.filter.pattern(),
                if has(|stage| stage.ignores_case) { "I" } else { "" }
            )
        })
    }

    /// With options for the first grep, and for the last.
    fn piped(&self, first: &str, last: &str) -> String {
        let (path, zipped) = (
            quoting::path(&self.file.path),
            if self.file.name_parts().1 == "gz" { "z" } else { "" },
        );
        let stages = &self.filter.stages;
        let arguments = |index: usize| {
            let options = [
                first.repeat(usize::from(index == 0)),
                last.repeat(usize::from(index + 1 == stages.len())),
            ];
            stages[index].arguments(&options.concat())
        };
        let start = if stages.is_empty() {
            format!("{zipped}cat {path}")
        } else {
            format!("{zipped}grep {} {path}", arguments(0))
        };
        (1..stages.len())
            .fold(start, |command, index| format!("{command} | grep {}", arguments(index)))
    }
}

/// sed's address for "line 14", "the third line" or "lines 20 to 25".
pub fn range(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    sentence.all("line").into_iter().find_map(|found| {
        let number = |index: usize| sentence.words.get(index).and_then(Word::count);
        let before = sentence.words.get(found.start.wrapping_sub(1));
        let next = sentence.words.get(found.end).map(|word| word.text.as_str()).unwrap_or_default();
        match (number(found.end), number(found.end + 2), next.split_once('-')) {
            (Some(first), Some(last), _) if sentence.is_at(found.end + 1, "to|through") => {
                Some(format!("{first},{last}"))
            }
            (Some(only), ..) => Some(only.to_string()),
            (_, _, Some((first, last))) => {
                Some(format!("{},{}", first.parse::<u32>().ok()?, last.parse::<u32>().ok()?))
            }
            _ => Some(before?.ordinal().filter(|place| *place > 1)?.to_string()),
        }
    })
}

/// The command for the matching lines of all the files that the step is about.
pub fn matches_in_files(scene: &Scene) -> Option<String> {
    in_files(scene, if scene.sentence.has("save") { "h" } else { "Hn" })
}

pub fn counts_by_file(scene: &Scene) -> Option<String> {
    in_files(scene, "Hc")
}

/// The command that deletes the matching lines from many files, and prints their names.
pub fn deletion_everywhere(scene: &Scene) -> Option<String> {
    let (files, hits) = (Selection::by_kind(scene)?, scene.search()?);
    let lines: Vec<_> =
        hits.iter().filter(|hit| files.may_have(hit.path)).map(|hit| hit.line).collect();
    let filter = Filter::for_files(scene.sentence, &files.unspent(), &lines)?;
    let (is_negated, test) = filter.as_one("qI");
    let script = quoting::word(&format!("/{}/Id", filter.pattern()));
    (!is_negated).then(|| {
        format!(r"{} -exec grep {test} {{}} \; -print -exec sed -Ei {script} {{}} +", files.find())
    })
}

/// The command that finds where a function or class is defined.
pub fn definition(scene: &Scene) -> Option<String> {
    let topics = scene.topics();
    let name = topics
        .iter()
        .filter(|word| !word.is("define|function|class|code|source"))
        .max_by_key(|word| (word.is_literal(), word.text.starts_with(char::is_uppercase)))?;
    let name = quoting::pattern(name.text.trim_end_matches('('));
    let pattern = format!(
        r"(def|fn|func|function|class|struct|type|const|let|var|define|\)) {name}\b|^(\w+ \*?)*{name} ?(\(.*\{{|=)"
    );
    Some(Selection::by_kind(scene)?.grep(&quoting::grep("IHn", &pattern)))
}

fn in_files(scene: &Scene, options: &str) -> Option<String> {
    let files = Selection::by_name(scene)?;
    let hits = scene.search()?;
    let lines: Vec<_> =
        hits.iter().filter(|hit| files.may_have(hit.path)).map(|hit| hit.line).collect();
    let (is_negated, arguments) =
        Filter::for_files(scene.sentence, &files.unspent(), &lines)?.as_one(&format!("I{options}"));
    (!is_negated).then(|| files.grep(&arguments))
}
