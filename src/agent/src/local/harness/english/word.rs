//! One word of a request.

use super::lexicon;
use rust_stemmers::{Algorithm, Stemmer};
use std::cell::Cell;
use std::ops::Range;

const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];
const CARDINALS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth";
/// A shorter word is the start of too many others.
const SHORTEST_ABBREVIATION: usize = 4;

pub struct Word {
    /// Without its quotes, or the punctuation around it.
    pub text: String,
    pub stem: String,
    pub is_quoted: bool,
    /// Punctuation follows it.
    pub ends_phrase: bool,
    pub index: usize,
    /// It has turned out to be a file's name, and so is no cue: "the latest log" for `latest.log`.
    pub is_name: Cell<bool>,
    /// Its bytes in the sentence, with its quotes.
    pub place: Range<usize>,
}

/// A quotation is one word.
pub fn split(sentence: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut rest = sentence;
    while !rest.is_empty() {
        let start = sentence.len() - rest.len();
        let quoted = quotation(rest);
        let length = quoted
            .map(|(_, length)| length)
            .or(rest.find(char::is_whitespace))
            .unwrap_or(rest.len());
        let token = &rest[..length];
        let opened = token.trim_start_matches('(');
        let bare = opened.trim_end_matches([',', '.', '?', '!', ';', ':', ')']);
        let text = quoted.map_or(bare, |(text, _)| text);
        let is_mark = text.is_empty() || quoted.is_none() && ["-", "--", "—", "–"].contains(&text);
        if let Some(last) = words.last_mut() {
            last.ends_phrase |= is_mark || opened != token;
        }
        if !is_mark {
            let start = start + token.len() - opened.len();
            words.push(Word {
                text: text.into(),
                stem: stem(lexicon::corrected(text)),
                is_quoted: quoted.is_some(),
                ends_phrase: bare != opened,
                index: words.len(),
                is_name: Cell::default(),
                place: start..start + bare.len(),
            });
        }
        rest = rest[length..].trim_start();
    }
    words
}

/// The text between the quotes with which `text` begins, and its length with them.
fn quotation(text: &str) -> Option<(&str, usize)> {
    let (rest, closing) = QUOTES
        .iter()
        .find_map(|&(opening, closing)| Some((text.strip_prefix(opening)?, closing)))?;
    // An apostrophe inside a word closes nothing.
    let closes = |at: &usize| !rest[at + closing.len_utf8()..].starts_with(char::is_alphanumeric);
    let end = rest.match_indices(closing).map(|(at, _)| at).find(closes)?;
    Some((&rest[..end], text.len() - rest.len() + end + closing.len_utf8()))
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&word.to_lowercase().replace('’', "'")).into_owned()
}

/// The words in a name or a line: `max`, `Retry` and `3` in `maxRetry_3`.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|one: char| !one.is_alphanumeric());
        let breaks = |(one, (_, next)): &(char, (usize, char))| {
            !next.is_alphanumeric()
                || one.is_lowercase() && next.is_uppercase()
                || one.is_numeric() != next.is_numeric()
        };
        let end = rest
            .chars()
            .zip(rest.char_indices().skip(1))
            .find(breaks)
            .map_or(rest.len(), |(_, (at, _))| at);
        let part;
        (part, rest) = rest.split_at(end);
        (!part.is_empty()).then_some(part)
    })
}

/// 1 for two stems of one word, less where one abbreviates the other, and otherwise 0.
pub fn kinship(left: &str, right: &str) -> f32 {
    let abbreviates = |short: &str, long: &str| {
        short.len() >= SHORTEST_ABBREVIATION
            && long.starts_with(short)
            && !short.starts_with(char::is_numeric)
    };
    if left == right {
        1.0
    } else if abbreviates(left, right) || abbreviates(right, left) {
        0.6
    } else {
        0.0
    }
}

impl Word {
    /// Whether this word alone is one of the cues.
    pub fn is(&self, cues: &str) -> bool {
        lexicon::phrases(cues)
            .iter()
            .any(|phrase| matches!(&phrase.words[..], [only] if self.is_form_of(only)))
    }

    pub(super) fn is_form_of(&self, stem: &str) -> bool {
        !self.is_quoted
            && !self.is_name.get()
            && stem
                .strip_prefix('\'')
                .map_or(self.stem == stem, |form| self.text.eq_ignore_ascii_case(form))
    }

    pub(super) fn is_base_form(&self) -> bool {
        let is_inflected = ["ed", "ing"]
            .iter()
            .any(|ending| self.text.ends_with(ending) && !self.stem.ends_with(ending));
        !is_inflected && !self.is_plural()
    }

    pub fn is_plural(&self) -> bool {
        self.text.ends_with('s')
            && !["ss", "'s", "us"].iter().any(|ending| self.text.ends_with(ending))
    }

    /// In capitals, like TODO or 404s.
    pub fn is_shouted(&self) -> bool {
        let text = self.text.trim_end_matches('s');
        text.len() > 1 && text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
    }

    /// Whether it is a piece of text to be taken as it is, and no ordinary word.
    pub fn is_literal(&self) -> bool {
        let inner_capital = self.text.chars().skip(1).any(char::is_uppercase) && !self.is_shouted();
        self.is_quoted
            || inner_capital
            || self.text.contains(|one: char| !one.is_alphabetic() && !"-'’".contains(one))
    }

    /// "Ada" for "Ada's", "TODO" for "TODOs" and "404" for "404s".
    pub fn bare(&self) -> &str {
        let is_code = |rest: &&str| rest.len() > 1 && !rest.contains(char::is_lowercase);
        let bare = self.text.strip_suffix("'s").or(self.text.strip_suffix('s').filter(is_code));
        bare.filter(|_| !self.is_quoted).unwrap_or(&self.text)
    }

    /// A quantity, and what is attached to it: 10 and "MB" for "10MB".
    pub fn quantity(&self) -> Option<(f64, &str)> {
        let text = self.text.trim_start_matches(['$', '€', '£']);
        let digits = text.trim_end_matches(|one: char| one.is_alphabetic() || one == '%');
        let number =
            digits.replace(',', "").parse().ok().filter(|_| digits.starts_with(char::is_numeric));
        let spelt = || Some((self.place_in(CARDINALS)? as f64, ""));
        number
            .map(|number| (number, &text[digits.len()..]))
            .or_else(spelt)
            .filter(|_| !self.is_quoted)
    }

    /// How many of something: "3" or "three", but not the "one" of "the last one".
    pub fn count(&self) -> Option<usize> {
        let (number, unit) = self.quantity().filter(|_| self.text != "one")?;
        (unit.is_empty() && number.fract() == 0.0).then_some(number as usize)
    }

    /// 3 for "third" or "3rd".
    pub fn ordinal(&self) -> Option<usize> {
        let written = self.quantity().filter(|(_, unit)| ["st", "nd", "rd", "th"].contains(unit));
        written.map(|(number, _)| number as usize).or(self.place_in(ORDINALS))
    }

    fn place_in(&self, list: &str) -> Option<usize> {
        list.split(' ').position(|own| own.eq_ignore_ascii_case(&self.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_is_one_word_and_punctuation_is_none() {
        let words = split("add 'it's late, go' to “my list” (a.txt), ok?");
        let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        assert_eq!(texts, ["add", "it's late, go", "to", "my list", "a.txt", "ok"]);
        assert!(words[3].ends_phrase && words[4].ends_phrase && !words[2].ends_phrase);
    }

    #[test]
    fn a_name_comes_apart_into_words() {
        assert_eq!(
            parts("maxRetry_3x né.MD").collect::<Vec<_>>(),
            ["max", "Retry", "3", "x", "né", "MD"]
        );
    }
}
