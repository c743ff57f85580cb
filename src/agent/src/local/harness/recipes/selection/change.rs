//! Choosing the files for a change, which must leave nothing in the request unexplained.

use super::{RANKS, Selection};
use crate::local::harness::english::Word;
use crate::local::harness::recipes::{operand, traits};
use crate::local::harness::scene::{Entry, Mention, Scene};
use std::ops::Range;

impl<'a> Selection<'a> {
    /// For a change, which must account for all that could narrow the choice.
    pub fn to_change(scene: &'a Scene<'a>) -> Option<Selection<'a>> {
        let sentence = scene.sentence;
        let mut selection = Selection::new(scene)?;
        let is_bulk = selection.is_filtered()
            || sentence.has("everything|newest|oldest|largest|smallest")
                && !sentence.has("and everything|and all|and its|with everything|with all")
                && !scene.folders().is_empty()
            || sentence.orders("clear") && !scene.folders().is_empty();
        let named: Vec<_> =
            scene.sources().filter(|own| !selection.spent.contains(&own.words.start)).collect();
        if named.iter().any(|own| !own.entry.is_folder) || !is_bulk && !named.is_empty() {
            let has_file = named.iter().any(|own| !own.entry.is_folder);
            let is_place = |start| {
                sentence.follows(start, "in|from|under|inside|out of")
                    && (has_file || named.len() > 1)
            };
            selection.named = named
                .iter()
                .filter(|own| !(own.entry.is_folder && is_place(own.words.start)))
                .map(|own| own.entry.clone())
                .collect();
            let is_ambiguous = named.iter().any(|own| own.is_one_of_many)
                || sentence.has("line|column") && sentence.orders("delete");
            let is_narrowed = named.iter().any(|own| {
                own.entry.is_folder
                    && selection.named.iter().any(|entry| entry.path == own.entry.path)
                    && is_qualified(scene, own)
            });
            return (!is_ambiguous && !is_narrowed && !selection.named.is_empty())
                .then_some(selection);
        }
        if sentence.has(RANKS) && traits::period(sentence).is_none() {
            return selection.ranked();
        }
        let only = selection
            .candidates
            .first()
            .copied()
            .filter(|_| selection.candidates.len() == 1 && selection.is_filtered());
        if let Some(file) = scene.evident_file().or(only).filter(|_| {
            !Selection::is_about_many(scene)
                && !sentence.has("every|each")
                && (!sentence.has("except") || !sentence.orders("delete|move"))
        }) {
            return Some(Selection { named: vec![file.clone()], ..selection });
        }
        let reason = sentence
            .find("so|because|since")
            .filter(|found| found.start > 2)
            .map_or(usize::MAX, |found| found.start);
        let is_unexplained = |word: &&Word| {
            word.index < reason
                && !word.is("except|executable|read-only|private|permission")
                && !selection.spent.contains(&word.index)
                && scene.mentions.iter().all(|own| !own.words.contains(&word.index))
        };
        let is_weighty = |word: &Word| {
            !selection.is_filtered()
                && !sentence.orders("combine")
                && !word.is("intact|itself|empty")
                || word.is_literal() && word.count().is_none()
                || word.index > 0 && word.text.starts_with(char::is_uppercase) && word.text != "I"
        };
        if !is_bulk || scene.topics().into_iter().filter(is_unexplained).any(is_weighty) {
            return None;
        }
        let is_on_top =
            |entry: &&Entry| entry.parent().is_empty() || scene.folders().contains(&entry.parent());
        let wants_all = sentence.has("subfolders")
            || sentence.has("all|every|any") && sentence.orders("delete|make|chmod")
            || selection.kind == Some('d');
        selection.is_shallow |= selection.candidates.iter().all(is_on_top) && scene.tree.is_whole
            || !wants_all && selection.candidates.iter().any(is_on_top);
        if !selection.is_filtered() && sentence.orders("delete|clear|move|copy") {
            (selection.kind, selection.is_shallow) = (None, true);
        }
        Some(selection)
    }

    /// "The largest", or all but "the 3 newest". They are looked up, so that the change names them.
    fn ranked(self) -> Option<Self> {
        let sentence = self.scene.sentence;
        // A name with a line break in it could pass for two.
        self.candidates.iter().all(|entry| !entry.path.contains('\n')).then_some(())?;
        let rank = sentence.find(RANKS)?.start;
        let key = if sentence.is_at(rank, "newest|oldest") { "%T@" } else { "%s" };
        let order = if sentence.is_at(rank, "newest|largest") { "-rn" } else { "-n" };
        let command = format!(r"{} -printf '{key} %p\n' | sort {order}", self.find());
        let top = operand::top(self.scene);
        let is_kept = sentence.find("except|all but").is_some_and(|found| found.start < rank);
        let command = if is_kept {
            format!("{command} | tail -n +{}", top + 1)
        } else {
            format!("{command} | head -n {top}")
        };
        let lines = self.scene.look(command, "see which files those are")?.lines();
        let named: Option<Vec<_>> =
            lines.map(|line| self.scene.tree.get(line.split_once(' ')?.1)).collect();
        Some(Selection { named: named.filter(|named| !named.is_empty())?, ..self })
    }
}

/// Whether only some of what is in the folder is meant: "the overdue invoices", "from logs".
fn is_qualified(scene: &Scene, folder: &Mention) -> bool {
    let (sentence, Range { start, end }) = (scene.sentence, folder.words.clone());
    let word = &sentence.words[start];
    let is_labelled =
        word.is_literal() || sentence.is_at(end, "folder") || sentence.follows(start, "folder");
    let has_adjective =
        start > 0 && scene.topics().iter().any(|own| own.index == start - 1 && !own.is("changing"));
    let has_clause = !word.ends_phrase
        && sentence.is_at(end, "that|which|whose|where|of|from|older|more|less|listed|without")
        && !sentence.is_at(end, "from here");
    word.text.ends_with("'s")
        || sentence.follows(start, "in|from|under|inside")
        || sentence.has("except") && sentence.orders("delete")
        || !is_labelled && (has_adjective || has_clause)
}
