//! One step of a request, tied to the things in the user's directory that it is about.
//!
//! People name things loosely, and say much that no command needs. So a word counts only if it is a
//! cue, or turns up in a file's name or text.

mod earlier;
mod evidence;
mod guess;
mod mention;
mod needle;
mod tree;

pub use mention::{Mention, extensions};
pub use needle::Needle;
pub use tree::{BULK, Entry, Tree};

use super::english::{Sentence, Word};
use super::turn::{Finding, Run, Turn};
use earlier::Earlier;
use guess::Guess;
use std::cell::{OnceCell, RefCell};

pub struct Scene<'a> {
    pub turn: &'a Turn<'a>,
    pub sentence: &'a Sentence,
    pub tree: &'a Tree,
    pub mentions: Vec<Mention>,
    pub earlier: Earlier<'a>,
    guesses: OnceCell<Vec<Guess>>,
    wanted: RefCell<Option<Look>>,
}

/// A command to learn something that the step's own command depends on.
pub struct Look {
    pub command: String,
    pub reason: &'static str,
}

impl<'a> Scene<'a> {
    /// `done` has the runs that did the steps before this one.
    pub fn new(
        turn: &'a Turn,
        tree: &'a Tree,
        sentence: &'a Sentence,
        done: &[&'a Run<'a>],
    ) -> Scene<'a> {
        let earlier = Earlier::new(turn, tree, sentence, done);
        let mut mentions = mention::all(sentence, tree);
        mentions.extend(earlier.referents(sentence));
        mentions.sort_by_key(|mention| mention.words.start);
        let scene = Scene {
            turn,
            sentence,
            tree,
            mentions,
            earlier,
            guesses: OnceCell::new(),
            wanted: RefCell::default(),
        };
        let naming = scene
            .sure_guess()
            .into_iter()
            .flat_map(|guess| &guess.words)
            .map(|&index| &sentence.words[index]);
        naming
            .filter(|word| !word.is("file|folder|log|git"))
            .for_each(|word| word.is_name.set(true));
        scene
    }

    /// What the command printed. If it has yet to run, it becomes the [`wanted`](Self::wanted) look.
    pub fn look(&self, command: String, reason: &'static str) -> Option<&'a str> {
        // An earlier step may have changed what an older look saw.
        let mut fresh = self.turn.runs.iter().rev().take_while(|run| !run.changes_things());
        let Some(run) = fresh.find(|run| run.command == command) else {
            self.wanted.borrow_mut().get_or_insert(Look { command, reason });
            return None;
        };
        Some(if run.finding() == Finding::Success { &run.result.output } else { "" })
    }

    pub fn wanted(&self) -> Option<Look> {
        self.wanted.take()
    }

    /// Where something is to be put.
    pub fn destination(&self) -> Option<&Mention> {
        let is_placed = |mention: &&Mention| {
            let follows = |cues| self.sentence.follows(mention.words.start, cues);
            let is_made = !mention.exists
                || self.sentence.orders("put|stick|place|drop")
                || self.sentence.words[mention.words.start].is("'it") && mention.entry.is_folder;
            follows("to|into|onto|as|>|call it|name it|becomes")
                || self.sentence.is_at(mention.words.start, "there|in|inside")
                || is_made && follows("in|inside|under|called|named|at")
        };
        let is_sought = |mention: &&Mention| {
            self.sentence
                .follows(mention.words.start, "next to|according to|header as|same as|compared to")
        };
        self.mentions
            .iter()
            .filter(|own| !is_sought(own))
            .rfind(is_placed)
            .filter(|_| self.sentence.wants_change())
    }

    /// The things that exist and are not the destination.
    pub fn sources(&self) -> impl Iterator<Item = &Mention> {
        let destination = self.destination().map(|mention| mention.words.start);
        self.mentions
            .iter()
            .filter(move |mention| mention.exists && Some(mention.words.start) != destination)
    }

    /// The folders to look in. Of two that are nested, the inner one is meant.
    pub fn folders(&self) -> Vec<&str> {
        let named: Vec<_> = self
            .sources()
            .filter(|mention| mention.entry.is_folder && !mention.is_one_of_many)
            .collect();
        let is_placed = |mention: &&Mention| {
            self.is_placed(mention)
                || self.sentence.follows(mention.words.start, "of|and|or")
                || self.sentence.is_at(mention.words.end, "and|or")
        };
        let has_inner =
            |outer: &&Mention| named.iter().any(|inner| inner.entry.is_under(&outer.entry.path));
        let mut folders: Vec<_> = named.iter().copied().filter(|one| !has_inner(one)).collect();
        // In "the images in Downloads", a folder called images is beside the point.
        if folders.iter().any(is_placed) {
            folders.retain(is_placed);
        }
        let mut paths: Vec<_> = folders.iter().map(|mention| mention.entry.path.as_str()).collect();
        paths.dedup();
        paths
    }

    /// Whether a folder is given as the place to look, and is not just a word of the request.
    pub fn has_placed_folder(&self) -> bool {
        self.sources().any(|mention| mention.entry.is_folder && self.is_placed(mention))
    }

    fn is_placed(&self, mention: &Mention) -> bool {
        let sentence = self.sentence;
        sentence.follows(mention.words.start, "in|under|inside|from|within")
            || sentence.is_at(mention.words.end, "folder")
            || sentence.words[mention.words.start].is_literal()
    }

    /// A test of whether an entry is in the folders to look in, which are worked out only once.
    pub fn in_scope(&self) -> impl Fn(&Entry) -> bool {
        let folders = self.folders();
        move |entry| folders.is_empty() || folders.iter().any(|folder| entry.is_under(folder))
    }

    /// The files that the step spells out.
    pub fn named_files(&self) -> Vec<&Entry> {
        let is_pattern = |mention: &Mention| {
            mention.is_one_of_many && self.sentence.has("all|every|'files|subfolders|count")
        };
        self.sources()
            .filter(|mention| !mention.entry.is_folder && !is_pattern(mention))
            .map(|mention| &mention.entry)
            .collect()
    }

    /// The topics, less the words that only say which file is meant.
    pub fn topics(&self) -> Vec<&'a Word> {
        let names_file = |word: &Word| {
            let is_spelt = |mention: &Mention| {
                (!mention.entry.is_folder
                    || word.is_literal()
                    || self.sentence.follows(word.index, "in|under|inside"))
                    && mention.words.contains(&word.index)
                    && (mention.exists
                        || self.destination().is_some_and(|own| own.words == mention.words))
            };
            self.mentions.iter().any(is_spelt)
                || self.sure_guess().is_some_and(|guess| guess.words.contains(&word.index))
        };
        let is_amount = |word: &Word| {
            self.sentence
                .number_by("newest|oldest|most|largest|smallest|longest")
                .is_some_and(|own| own.index == word.index)
        };
        self.sentence
            .topics()
            .into_iter()
            .filter(|word| !names_file(word) && !is_amount(word))
            .collect()
    }

    /// Whether a command has every path that the step spells out, so that none was overlooked.
    pub fn is_all_in(&self, command: &str) -> bool {
        let is_spelt = |own: &&Mention| {
            let word = &self.sentence.words[own.words.start];
            let is_place =
                own.exists && own.entry.is_folder && self.sentence.follows(word.index, "from|into");
            // In a question, something like a path may be a branch, a unit or an aside.
            let is_file = own.entry.name().contains('.') && !own.entry.is_folder;
            word.is_literal() && !word.is_quoted && (is_file || self.sentence.wants_change())
                || is_place && self.sentence.wants_change()
        };
        let is_aside = |own: &&Mention| {
            self.sentence.follows(own.words.start, "except|same|header as|like|next to")
        };
        let unescaped = command.replace('\\', "").to_lowercase();
        self.mentions
            .iter()
            .filter(is_spelt)
            .filter(|own| !is_aside(own))
            .all(|own| unescaped.contains(&own.entry.name().to_lowercase()))
    }
}
