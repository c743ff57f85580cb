//! What may stand in a sentence's slot, and its shell text. `phrases.txt` lists the kinds.

use super::command::{path, quote};
use super::examples::{has_phrase, phrase};
use super::excerpt::Excerpt;
use super::pattern::Filling;
use super::tree::{Entry, Tree};
use super::words::Word;
use crate::child::on_path;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;

const MARKS: &str = "+?$*.~\"'_%#@,=^!&:/";
const MOST_WORDS_IN_NAME: usize = 4;
/// What a setting's old value is called in a command.
const OLD_VALUE: &str = "always";

/// What a request is matched in.
pub struct Scene<'a> {
    tree: &'a Tree,
    /// The one file that the request may name, where slots are to be filled from what is in it.
    pub subject: Option<&'a str>,
    /// Until this has been read, any word may be in it.
    pub excerpt: Option<Excerpt<'a>>,
    found: RefCell<HashMap<String, Option<Entry>>>,
}

impl<'a> Scene<'a> {
    pub fn of(tree: &'a Tree) -> Scene<'a> {
        Scene { tree, subject: None, excerpt: None, found: RefCell::default() }
    }

    /// What the words name: exactly, or else loosely.
    fn entry(&self, words: &[Word]) -> Option<Entry> {
        let text = joined(words);
        let find = || match words {
            [word] if word.is_quoted || word.is_name() => self.tree.named(&text),
            _ if words.iter().any(|word| word.is_quoted) => None,
            _ => self.tree.named(&text).or_else(|| self.tree.described(&text)),
        };
        self.found.borrow_mut().entry(text.clone()).or_insert_with(find).clone()
    }

    /// The files that any of the words name, in their order.
    pub fn files_among(&self, words: &[Word]) -> Vec<Entry> {
        let spans = (0..words.len()).flat_map(|start| {
            (start + 1..=words.len().min(start + MOST_WORDS_IN_NAME)).map(move |end| start..end)
        });
        let mut files = Vec::from_iter(spans.filter_map(|span| self.entry(&words[span])));
        files.retain(|entry| !entry.is_folder);
        files.dedup_by(|one, other| one.path == other.path);
        files
    }

    /// Asks the subject's beginning.
    fn read(&self, ask: impl Fn(&Excerpt) -> Option<String>) -> Option<String> {
        self.subject?;
        self.excerpt.as_ref().map_or(Some(String::new()), ask)
    }
}

pub struct Slot {
    /// A space for a file or a folder, and `0` for a number.
    mark: char,
    /// As an example shows it.
    pub shown: &'static str,
    /// What stands for it in a command.
    pub sample: &'static str,
    /// If there are any, the words must have one of them.
    endings: Vec<&'static str>,
}

impl Slot {
    pub fn parse(text: &'static str) -> Slot {
        let (text, endings) = text.split_once(';').unwrap_or((text, ""));
        let first = text.chars().next().expect("an empty slot");
        let mark = match first {
            '0'..='9' => '0',
            _ if MARKS.contains(first) => first,
            _ => ' ',
        };
        let bare = text.strip_prefix(mark).filter(|_| mark != '0').unwrap_or(text);
        Slot {
            mark,
            shown: if ".\"'".contains(mark) { text } else { bare },
            sample: bare.trim_end_matches(['"', '\'', '/']),
            endings: endings.split_terminator(',').collect(),
        }
    }

    pub fn is_folder(&self) -> bool {
        self.shown.ends_with('/')
    }

    /// How many words it might take, out of so many.
    pub fn lengths(&self, available: usize) -> RangeInclusive<usize> {
        match self.mark {
            '&' => 0..=0,
            '*' => available.max(1)..=available,
            ' ' | '!' | '^' | ':' | '0' | '#' | '@' | ',' | '=' | '%' => {
                1..=available.min(MOST_WORDS_IN_NAME)
            }
            _ => 1..=available.min(1),
        }
    }

    /// The words as shell text, if they are of its kind. Paths and the rest of a request are quoted.
    /// Text is for single quotes, and all else has no character that means anything to the shell.
    pub fn fill(&self, words: &[Word], scene: &Scene) -> Option<Filling> {
        let Some(word) = words.first() else {
            return scene.tree.may_have(self.sample).then(Filling::new);
        };
        let text = &joined(words);
        let is_spelt = word.is_name() || word.is_quoted;
        let plain = |fits: bool| fits.then(|| text.clone());
        let value = match self.mark {
            '*' => Some(quote(&word.rest.replace(char::is_control, " "))),
            '?' => plain(is_of(text, "._-") && is_spelt),
            '/' => plain(is_of(text, "._-") && is_spelt && scene.tree.namesakes(text).count() > 0),
            '$' => plain(is_of(text, "._-+") && on_path(text).is_some()),
            '+' => {
                let is_name = is_spelt || self.is_folder() && is_literal(words);
                let is_new = is_name && scene.tree.get(text).is_none() && self.fits_ending(text);
                (is_new && is_of(text, "._-/ ")).then(|| path(text))
            }
            '~' => plain(is_of(text, "._-/") && aish_store::keywords(text).next().is_some()),
            '%' if words.len() > 1 && words.iter().any(|word| word.is_quoted) => None,
            '\'' | '"' | '_' | '%' if word.is_quoted => {
                let is_safe = !text.starts_with('-') && !text.contains(['\\', '\n', '\r', '\0']);
                plain(is_safe && !text.is_empty())
            }
            '"' | '_' | '%' if !is_literal(words) || !is_of(text, "._-:/@=* ") => None,
            '"' => {
                let text = text.strip_suffix('s').unwrap_or(text);
                let is_shouted =
                    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
                (is_shouted && text.len() > 3).then(|| text.to_owned())
            }
            '_' => plain(true),
            '%' if has_phrase("<not>", words) || has_phrase("<but>", words) => None,
            '%' => scene.read(|excerpt| excerpt.spelling(text)),
            '#' | '@' => scene.read(|excerpt| excerpt.column(text, self.mark == '#')),
            ',' => scene.read(|excerpt| excerpt.test_for_cell(text)),
            '=' => return self.setting(text, scene),
            '.' => self.extension(words, scene.tree),
            '0' => self.without_ending(text).and_then(number).map(|it| it.to_string()),
            ' ' | '!' | '^' | ':' => self.path(words, scene),
            _ => None,
        };
        Some(vec![(self.sample, value?)])
    }

    fn fits_ending(&self, text: &str) -> bool {
        self.endings.is_empty() || self.without_ending(text).is_some()
    }

    fn without_ending<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut rests = self.endings.iter().filter_map(|ending| {
            let (rest, own) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
            own.eq_ignore_ascii_case(ending).then_some(rest.trim_end())
        });
        if self.endings.is_empty() { Some(text) } else { rests.next() }
    }

    fn path(&self, words: &[Word], scene: &Scene) -> Option<String> {
        let entry = scene.entry(words).filter(|entry| entry.is_folder == self.is_folder())?;
        let fits = match self.mark {
            '!' => {
                words.iter().filter(|word| !word.is("file", "")).count() > 1
                    || scene.tree.named(&joined(words)).is_some()
            }
            '^' => !entry.path.contains('/'),
            ':' => is_of(&entry.path, "._-/") && !entry.path.split('/').any(|it| it.ends_with('.')),
            _ => true,
        };
        let is_subject = entry.is_folder || scene.subject.is_none_or(|own| own == entry.path);
        (fits && is_subject && self.fits_ending(&entry.path)).then(|| path(&entry.path))
    }

    /// Without a dot, only one that some file has.
    fn extension(&self, words: &[Word], tree: &Tree) -> Option<String> {
        let text = words[0].text;
        let bare = self.without_ending(text)?.trim_end_matches('\'');
        let extension = bare.trim_start_matches('*').strip_prefix('.');
        let is_own = |file: &&Entry| file.extension().eq_ignore_ascii_case(bare);
        let mut files = tree.files().filter(is_own).peekable();
        let is_known = files.peek().is_some() && is_literal(words);
        // "The logs" may be what is in the folder of that name, and nothing else.
        let is_clear = tree.get(text).is_none()
            || !self.endings.is_empty() && files.all(|it| it.path.starts_with(&format!("{text}/")));
        let extension = extension.or((is_known && is_clear).then_some(bare))?;
        let is_plain = is_of(extension, ".") && extension.contains(char::is_alphabetic);
        is_plain.then(|| extension.to_owned())
    }

    /// Its line up to the value, and the value.
    fn setting(&self, name: &str, scene: &Scene) -> Option<Filling> {
        scene.subject?;
        let Some(excerpt) = &scene.excerpt else { return Some(Filling::new()) };
        let (start, value) = excerpt.setting(name)?;
        let fits = self.without_ending(value).is_some_and(|rest| rest.is_empty() || rest == value);
        fits.then(|| vec![(self.sample, start.to_owned()), (OLD_VALUE, value.to_owned())])
    }
}

pub fn number(text: &str) -> Option<usize> {
    const NAMES: &str = "zero one two three four five six seven eight nine ten eleven twelve";
    let named = NAMES.split(' ').position(|name| name.eq_ignore_ascii_case(text));
    named.or(text.parse().ok().filter(|it: &u32| it.to_string() == text).map(|it| it as usize))
}

fn joined(words: &[Word]) -> String {
    Vec::from_iter(words.iter().map(|word| word.text)).join(" ")
}

fn is_of(text: &str, others: &str) -> bool {
    text.starts_with(|first: char| first.is_alphanumeric() || "._*".contains(first))
        && text.chars().all(|one| one.is_alphanumeric() || others.contains(one))
}

/// Whether bare words can be taken as they are spelt, which "it" and "tabs" cannot.
pub fn is_literal(words: &[Word]) -> bool {
    let is_telling = |word: &Word| aish_store::keywords(word.text).next().is_some();
    words.iter().all(is_telling) && phrase("<no literal>", words).is_none()
}
