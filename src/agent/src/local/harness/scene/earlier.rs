//! What "it", "them" and "there" stand for: things from the steps before, or else the turn before.

use super::{Entry, Mention, Tree};
use crate::local::harness::check::Command;
use crate::local::harness::english::{Sentence, Word};
use crate::local::harness::turn::{Run, Turn};

#[derive(Default)]
pub struct Earlier<'a> {
    /// The step just before.
    pub run: Option<&'a Run<'a>>,
    /// What that step found, made or changed.
    things: Vec<Entry>,
    /// The one file that was last dealt with.
    pub file: Option<Entry>,
    /// The folder that was last made or filled.
    folder: Option<Entry>,
    /// The folder that things were taken from.
    origin: Option<Entry>,
    /// What was copied or packed.
    original: Option<Entry>,
    /// The copy or archive.
    made: Option<Entry>,
}

impl<'a> Earlier<'a> {
    pub fn new(
        turn: &'a Turn,
        tree: &Tree,
        sentence: &Sentence,
        done: &[&'a Run<'a>],
    ) -> Earlier<'a> {
        let Some(run) = done.last() else {
            let previous = turn.previous.as_ref().filter(|_| sentence.has("pronoun"));
            let things = previous.map(|previous| {
                let answered = in_output(previous.answer, tree);
                if answered.is_empty() {
                    in_command(previous.command.as_deref().unwrap_or_default(), tree)
                } else {
                    answered
                }
            });
            return Earlier { things: things.unwrap_or_default(), ..Earlier::default() };
        };
        let touched = |run: &Run| in_command(&run.command, tree);
        let found = if run.changes_things() {
            made_by(run, tree)
        } else {
            in_output(&run.result.output, tree)
        };
        // After "back it up", "it" is still the original.
        let keeps_original = Sentence::new(&run.reason).has("back up|backup|orig|bak")
            || run.command.contains(".bak");
        let mut own = touched(run).into_iter();
        let (first, last) = (own.next(), own.next_back());
        let is_packing = run.command.contains("tar -c") || run.command.contains("zip -r");
        let (original, made) = if is_packing {
            (last.or(first.clone()), first)
        } else {
            (first.clone(), last.or(first))
        };
        let copied = run
            .result
            .output
            .split_once(" -> ")
            .and_then(|(source, _)| tree.get(source.trim_matches('\'')));
        let original = copied.or(original);
        let subject = if keeps_original { original.clone() } else { made.clone() };
        let is_search = ["find ", "grep "].iter().any(|start| run.command.starts_with(start))
            && !run.changes_things();
        let things = if found.is_empty() && !is_search || keeps_original {
            Vec::from_iter(subject.clone())
        } else {
            found
        };
        let folder = done
            .iter()
            .filter(|run| run.changes_things())
            .flat_map(|run| touched(run))
            .rfind(|entry| entry.is_folder);
        let file = Some(&things[..])
            .filter(|things| things.len() == 1)
            .map(|things| things[0].clone())
            .or(subject)
            .filter(|entry| !entry.is_folder);
        let first = run.result.output.split('\'').nth(1).or(run.result.output.lines().next());
        let origin = first
            .and_then(|path| tree.get(path.rsplit_once('/')?.0))
            .filter(|entry| entry.path != ".");
        Earlier { run: Some(run), things, file, folder, origin, original, made }
    }

    /// A mention for each thing that a pronoun of the sentence stands for.
    pub fn referents(&self, sentence: &Sentence) -> Vec<Mention> {
        let things_of = |word: &Word| {
            let is_place = word.is("there")
                && !sentence.follows(word.index, "is|are")
                && !sentence.is_at(word.index + 1, "is|are|was|were")
                || word.is("'it|'folder|'directory")
                    && sentence
                        .follows(word.index, "in|into|inside|to|under|into that|in that|to that")
                    && !sentence.is_at(word.index + 1, "called|named")
                    && sentence
                        .words
                        .get(word.index.wrapping_sub(1))
                        .is_some_and(|before| before.is("common|new") && !before.is("this|same"))
                || word.is("in|inside")
                    && sentence.words.get(word.index + 1).is_none_or(|next| next.is("too|as"));
            let is_subject = word.is("'it|them|those|these|both|'their")
                || word.is("'file|result|tarball|'archive|'copy|'script")
                    && word.index > 1
                    && sentence.words[word.index - 1].is("the|that")
                    && sentence.words.get(word.index + 1).is_none_or(|next| {
                        next.is("common|executable|read-only") || next.count().is_some()
                    })
                || word.is("that")
                    && (sentence.is_at(word.index + 1, "file|folder|one|to|into")
                        || word.index + 1 == sentence.words.len());
            match &self.folder {
                _ if word.is("left") => Vec::from_iter(self.origin.clone()),
                _ if sentence.has("left") => Vec::new(),
                Some(folder)
                    if is_place
                        && (self.file.is_none()
                            || !sentence.orders("append|set|replace")
                            || sentence.orders("put")) =>
                {
                    vec![folder.clone()]
                }
                _ if word.is("original")
                    || word.is("'folder|'directory")
                        && sentence.orders("delete")
                        && sentence.is_at(word.index.wrapping_sub(1), "its|the") =>
                {
                    Vec::from_iter(self.original.clone())
                }
                _ if is_subject && word.is("tarball|'archive|'copy") => {
                    Vec::from_iter(self.made.clone())
                }
                _ if is_place || is_subject => self.things.clone(),
                _ => Vec::new(),
            }
        };
        let mentions = |word: &Word| {
            things_of(word)
                .into_iter()
                .map(|entry| Mention::existing(word.index..word.index + 1, entry))
                .collect::<Vec<_>>()
        };
        sentence.words.iter().flat_map(mentions).collect()
    }
}

/// The new names in the report of `cp -v`, `mv -v` or `gzip -v`.
fn made_by(run: &Run, tree: &Tree) -> Vec<Entry> {
    let made = run.result.output.lines().filter_map(|line| {
        tree.get(
            [" -> ", " replaced with ", " created "]
                .iter()
                .find_map(|joint| line.split_once(joint))?
                .1
                .trim_matches('\''),
        )
    });
    made.filter(|_| !run.command.starts_with("ln ") && !run.command.starts_with("cp -av")).collect()
}

fn in_command(command: &str, tree: &Tree) -> Vec<Entry> {
    let arguments = Command::parse(command).map(|command| command.arguments()).unwrap_or_default();
    let mut entries: Vec<_> =
        arguments.iter().filter(|text| *text != ".").filter_map(|text| tree.get(text)).collect();
    entries.dedup_by(|later, earlier| later.path == earlier.path);
    entries
}

/// The paths in an output: each line is one, or has one before a colon, after a figure or as a word.
fn in_output(output: &str, tree: &Tree) -> Vec<Entry> {
    let in_line = |line: &str| {
        let line = line.trim();
        let pieces = [
            Some(line),
            line.split_once(':').map(|(before, _)| before),
            line.split_once(char::is_whitespace).map(|(_, after)| after.trim()),
        ];
        let words = line
            .split_whitespace()
            .map(|word| word.trim_matches(['`', ',']).trim_end_matches('.'))
            .filter(|word| word.contains(['.', '/']));
        pieces
            .into_iter()
            .flatten()
            .chain(words)
            .filter(|text| *text != ".")
            .find_map(|text| tree.get(text))
    };
    let mut entries: Vec<_> = output.lines().filter_map(in_line).collect();
    entries.dedup_by(|later, earlier| later.path == earlier.path);
    entries
}
