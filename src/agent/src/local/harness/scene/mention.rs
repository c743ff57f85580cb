//! The paths that a sentence spells out, in whole or by their last part.

use super::tree::{Entry, Tree};
use crate::local::harness::english::{Sentence, Word, lexicon, parts, stem};
use std::ops::Range;

const MOST_WORDS_IN_A_NAME: usize = 5;

#[derive(Clone)]
pub struct Mention {
    pub words: Range<usize>,
    pub entry: Entry,
    pub exists: bool,
    /// Other folders have something of the same name.
    pub is_one_of_many: bool,
}

impl Mention {
    pub fn existing(words: Range<usize>, entry: Entry) -> Mention {
        Mention { words, entry, exists: true, is_one_of_many: false }
    }
}

pub fn all(sentence: &Sentence, tree: &Tree) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    for word in &sentence.words {
        if mentions.last().is_none_or(|last| last.words.end <= word.index) {
            let found =
                with_spaces(sentence, word.index, tree).or_else(|| existing(sentence, word, tree));
            mentions.extend(found.or_else(|| new(sentence, word)));
        }
    }
    mentions
}

fn with_spaces(sentence: &Sentence, start: usize, tree: &Tree) -> Option<Mention> {
    (start + 2..=start + MOST_WORDS_IN_A_NAME).rev().find_map(|end| {
        let text = sentence.span(start..end)?;
        let is_called = |entry: &&Entry| {
            [entry.name(), &entry.path].iter().any(|own| own.eq_ignore_ascii_case(text))
        };
        Some(Mention::existing(start..end, tree.entries.iter().find(is_called)?.clone()))
    })
}

fn existing(sentence: &Sentence, word: &Word, tree: &Tree) -> Option<Mention> {
    let (text, words) =
        (word.text.strip_suffix("'s").unwrap_or(&word.text), word.index..word.index + 1);
    let is_labelled = sentence.is_at(words.end, "folder|link");
    let is_verb = sentence.order("changing|looking").is_some_and(|found| found.start == word.index);
    // In "the station log", a folder called station is not meant.
    let next = sentence.words.get(words.end).filter(|_| !word.ends_phrase && !word.is_literal());
    let is_adjective = next.is_some_and(|next| {
        !next.is_plural()
            && next.is("log|config|script|branch|file|pid|error|\
        message|key|table|column|line|setting|value|section")
    });
    if is_adjective
        && !is_labelled
        && tree.get(text).is_none_or(|entry| entry.is_folder)
        && !tree.files().any(|file| file.name() == text)
    {
        return None;
    }
    if is_verb || word.is("common|file|folder") && !is_labelled || text == ".." {
        return None;
    }
    if let Some(entry) = tree.get(text) {
        let is_one_of_many = sentence.has("all|every|subfolders")
            && !text.contains('/')
            && tree.entries.iter().filter(|own| own.name() == text).count() > 1;
        return Some(Mention { is_one_of_many, ..Mention::existing(words, entry) });
    }
    if is_christened(sentence, word) {
        return None;
    }
    let ending = format!("/{}", text.trim_end_matches('/').to_lowercase());
    let is_called = |entry: &&Entry| {
        let is_spelt = format!("/{}", entry.path.to_lowercase()).ends_with(&ending);
        // "Version" is a word, though there be a file called VERSION.
        let may_be_word = !entry.is_folder && !word.is_literal() && entry.name() != text;
        // "The cafe shoot" is shoots/cafe-menu.
        let is_of_its_kind = || {
            sentence.follows(word.index, "every|each") && stem(entry.name()) == word.stem
                || next.is_some_and(|next| {
                    next.is("folder")
                        || !next.is_plural()
                            && parts(entry.parent())
                                .last()
                                .is_some_and(|own| stem(own) == next.stem)
                })
        };
        is_spelt && !may_be_word
            || entry.is_folder
                && !word.is("common|operation|empty")
                && !sentence.follows(word.index, "a|an")
                && parts(entry.name()).any(|part| {
                    part.len() > 2
                        && part
                            .get(..3)
                            .is_some_and(|start| word.stem.starts_with(&start.to_lowercase()))
                        && stem(part) == word.stem
                })
                && is_of_its_kind()
    };
    let mut namesakes: Vec<_> = tree.entries.iter().filter(is_called).collect();
    let said_of_place = |entry: &Entry| {
        let is_said = |folder: &&str| {
            sentence.words.iter().any(|own| {
                own.text
                    .trim_end_matches('/')
                    .rsplit('/')
                    .next()
                    .is_some_and(|last| stem(last) == stem(folder))
            })
        };
        entry.parent().split('/').filter(is_said).count()
    };
    let best = namesakes.iter().map(|entry| said_of_place(entry)).max()?;
    namesakes.retain(|entry| said_of_place(entry) == best);
    // Of content/posts and public/posts, "the posts" are the fuller.
    let fullest = namesakes
        .iter()
        .rev()
        .max_by_key(|folder| tree.files().filter(|file| file.is_under(&folder.path)).count())?;
    let is_one_of_many = namesakes.len() > 1
        && (word.is_literal()
            || !fullest.is_folder
            || sentence.is_at(words.end, "'folders|'directories|'dirs"));
    Some(Mention { is_one_of_many, ..Mention::existing(words, (*fullest).clone()) })
}

/// Whether the word gives a name to something that is being made.
fn is_christened(sentence: &Sentence, word: &Word) -> bool {
    let follows = |cues| sentence.follows(word.index, cues);
    let is_made = follows("create|touch|mkdir")
        || follows("with a") && sentence.orders("create")
        || follows("make") && sentence.has("make a|make an");
    sentence.wants_change()
        && (is_made
            || follows("as|new")
            || follows("called|named") && !sentence.orders("delete")
            || follows("to") && sentence.orders("rename"))
}

fn new(sentence: &Sentence, word: &Word) -> Option<Mention> {
    let text = word.text.trim_start_matches("./");
    let extension = text
        .rsplit_once('.')
        .filter(|(title, _)| !title.is_empty() || is_christened(sentence, word) || text.len() > 5)
        .map(|(_, own)| own);
    let has_extension = extension.is_some_and(|own| {
        own.starts_with(char::is_alphabetic) && own.chars().all(char::is_alphanumeric)
    });
    let is_labelled = !word
        .is("common|operation|empty|new|same|own|separate|temporary|nested|parent|single")
        && (sentence.is_at(word.index + 1, "folder")
            || sentence.follows(word.index, "folder|mkdir") && word.index > 0)
        && !word.is("changing")
            | (word.index > 0
                && sentence.follows(word.index, "a|an|new|called|named|folder|into|to"));
    let is_target = (sentence.orders("move|copy|rename|extract|link")
        && !(sentence.orders("put") && sentence.follows(word.index, "to"))
        || sentence.orders("save") && word.is_literal())
        && !word.is("common|operation|filler|same")
        && sentence.follows(word.index, "to|into|as|called|named|call it")
        && (word.ends_phrase
            || sentence
                .words
                .get(word.index + 1)
                .is_none_or(|next| next.is("in|instead|please|pls|and|so|but|inside|here")));
    let is_listed = sentence.has("'folders|'directories|'subfolders|'subdirectories|'dirs")
        && sentence.orders("create")
        && word.index > 1
        && !word.is("common|file|folder|empty|new")
        && word.count().is_none()
        && (sentence.words[word.index - 1].ends_phrase
            || sentence.follows(word.index, "and|with|containing"));
    let is_folder = text.ends_with('/') || !has_extension && (is_labelled || is_listed);
    let is_path = has_extension
        || text.contains('/') && !word.is_quoted
        || sentence.wants_change()
            && (is_labelled
                || is_target
                || is_listed
                || sentence.follows(word.index, "called|named") && !word.is("filler"));
    let is_other = sentence.follows(word.index, "branch|tag")
        || text.contains(['*', '@', '='])
        || text.contains("://")
        || ["tar.gz", ".tar.gz", "e.g", "i.e", "/"].contains(&text)
        || word.is_quoted && text.matches(' ').count() > 2;
    let entry =
        Entry { path: text.trim_end_matches('/').into(), is_folder, is_link: false, bytes: 0 };
    (is_path && !is_other).then_some(Mention {
        words: word.index..word.index + 1,
        entry,
        exists: false,
        is_one_of_many: false,
    })
}

/// The extensions that a word could stand for: "pdfs", ".pdf", "*.pdf" or "images".
pub fn extensions(word: &Word) -> Vec<String> {
    let text = word.text.to_lowercase();
    if let Some(spelt) = text.trim_start_matches('*').strip_prefix('.') {
        return vec![spelt.into(), spelt.trim_end_matches('s').into()];
    }
    let single = text.strip_suffix("'s").or(text.strip_suffix('s')).unwrap_or(&text);
    let mut all = vec![text.clone(), single.to_owned()];
    all.extend(lexicon::expressions(&format!(".{single}")).into_iter().map(str::to_owned));
    all
}
