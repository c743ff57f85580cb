//! The files that a step is about, where there may be many: "the logs in old/ over 5 MB".

mod change;
mod command;
mod narrow;

use super::traits;
use crate::local::harness::english::{Word, parts, stem};
use crate::local::harness::scene::{Entry, Scene, extensions};

const RANKS: &str = "newest|oldest|largest|smallest";

#[derive(Clone)]
pub struct Selection<'a> {
    scene: &'a Scene<'a>,
    /// Spelt out one by one. Then nothing else applies.
    named: Vec<Entry>,
    /// `f`, `d` or `l`, as for `find -type`.
    kind: Option<char>,
    /// A name matches any one of these.
    globs: Vec<String>,
    tests: Vec<String>,
    is_shallow: bool,
    /// What is in scope and passes the tests on names.
    candidates: Vec<&'a Entry>,
    /// The words that are accounted for.
    spent: Vec<usize>,
}

impl<'a> Selection<'a> {
    /// For a question.
    pub fn new(scene: &'a Scene<'a>) -> Option<Selection<'a>> {
        let mut selection = Selection::by_name(scene)?;
        selection.narrow_by_text()?;
        Some(selection)
    }

    /// Without regard to what is in the files.
    pub fn by_name(scene: &'a Scene<'a>) -> Option<Selection<'a>> {
        let mut selection = Selection::by_kind(scene)?;
        selection.narrow_by_name();
        Some(selection)
    }

    /// By their place, extension and traits alone.
    pub fn by_kind(scene: &'a Scene<'a>) -> Option<Selection<'a>> {
        let sentence = scene.sentence;
        let is_counted = |found: &std::ops::Range<usize>| {
            sentence.words[found.start].is_plural()
                && !sentence.follows(found.start, "in|including|into|across|from|and|'counting")
                && !sentence.is_at(found.end, "too|included|as well")
        };
        let kind = if sentence.has("link") {
            'l'
        } else if sentence.all("folder").iter().any(is_counted)
            || sentence.head().last().is_some_and(|word| word.is("folder"))
                && sentence.has("empty")
                && !sentence.wants_change()
        {
            'd'
        } else {
            'f'
        };
        let is_in_scope = scene.in_scope();
        let candidates = scene
            .tree
            .entries
            .iter()
            .filter(|entry| is_in_scope(entry) && entry.is_folder == (kind == 'd'))
            .collect();
        let is_shallow = sentence.has("top level")
            || sentence.has("left") && scene.earlier.run.is_some() && !scene.folders().is_empty();
        let mut selection = Selection {
            scene,
            named: Vec::new(),
            kind: Some(kind),
            globs: Vec::new(),
            tests: Vec::new(),
            is_shallow,
            candidates,
            spent: Vec::new(),
        };
        for (test, number) in traits::tests(sentence) {
            selection.tests.push(test);
            selection.spent.extend(number);
        }
        selection.spare()?;
        selection.narrow_by_kind();
        Some(selection)
    }

    /// Whether the step speaks of files in the plural, or asks which of them.
    pub fn is_about_many(scene: &Scene) -> bool {
        let sentence = scene.sentence;
        let is_kind =
            |word: &Word| scene.tree.files().any(|file| has_extension(file, &extensions(word)));
        let is_place = |word: &Word| {
            scene.tree.entries.iter().any(|entry| {
                entry.is_folder
                    && entry
                        .name()
                        .trim_end_matches('s')
                        .eq_ignore_ascii_case(word.text.trim_end_matches('s'))
            })
        };
        let is_asked = |word: &Word| {
            (1..=2).any(|back| {
                word.index >= back
                    && sentence.words[word.index - back].is(
                        "there|which|what|each|any|every|largest|smallest|longest|newest|oldest",
                    )
            })
        };
        let names_many = |word: &Word| {
            word.text.contains('*')
                || word.is("'files|'everything") && !sentence.has("and everything|did")
                || is_kind(word)
                    && (sentence.is_at(word.index + 1, "code")
                        || word.is("language") && sentence.has("line"))
                || (word.is_plural() || is_asked(word))
                    && !word.is("common")
                    && (word.is("file|folder|link") || is_kind(word) || is_place(word))
        };
        scene.named_files().is_empty()
            && (sentence.has("every") && sentence.has("file")
                || sentence.words.iter().any(names_many)
                || !scene.folders().is_empty()
                    && scene.evident_file().is_none()
                    && sentence.has("which|everything"))
    }

    /// Whether it is files that are to be listed or counted, and not what is in them.
    pub fn are_counted(scene: &Scene) -> bool {
        let sentence = scene.sentence;
        let is_thing = |word: &Word| {
            let is_place = scene.tree.entries.iter().any(|entry| {
                entry.is_folder && parts(entry.name()).any(|part| stem(part) == word.stem)
            });
            word.is("file|folder|link|'ones|everything")
                || is_place
                || scene.tree.files().any(|file| {
                    has_extension(file, &extensions(word))
                        || word.is_plural()
                            && parts(file.name()).any(|part| stem(part) == word.stem)
                })
        };
        let head = sentence.head();
        head.iter().any(is_thing)
            && !head.iter().any(|word| word.is("line|times|occurrence|error|column"))
            || sentence.has("which one|which ones|which files|which file")
                && !sentence.has("count")
                && head.iter().all(|word| word.is("common|file"))
            || scene.topics().is_empty()
    }

    pub fn is_filtered(&self) -> bool {
        !self.globs.is_empty() || !self.tests.is_empty()
    }

    pub fn has_folders(&self) -> bool {
        if self.named.is_empty() {
            self.kind.is_none_or(|kind| kind == 'd')
        } else {
            self.named.iter().any(|entry| entry.is_folder)
        }
    }

    pub fn may_have(&self, path: &str) -> bool {
        !self.scene.tree.is_whole || self.candidates.iter().any(|entry| entry.path == path)
    }

    pub fn of_files(self) -> Self {
        Selection { kind: Some('f'), ..self }
    }
}

fn has_extension(entry: &Entry, extensions: &[String]) -> bool {
    let name = entry.name().to_lowercase();
    extensions.iter().any(|own| {
        name.strip_suffix(own.as_str()).is_some_and(|title| title.len() > 1 && title.ends_with('.'))
    })
}
