//! A request as a row of words.

use rust_stemmers::{Algorithm, Stemmer};
use std::collections::BTreeSet;

const PUNCTUATION: &[char] = &[',', '.', '?', '!', ';', ':'];
/// They never change what is asked.
const IDLE: &[&str] = &["a", "an", "the", "please", "pls", "kindly", "actually"];

pub struct Word<'a> {
    /// Without its quotes, or the punctuation that follows it.
    pub text: &'a str,
    pub is_quoted: bool,
    /// Whether a comma, a colon or the like follows it.
    pub ends_clause: bool,
    /// The request from this word on.
    pub rest: &'a str,
}

/// Quoted text is one word. Articles are left out.
pub fn words(request: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut rest = request.trim();
    while !rest.is_empty() {
        let (text, after, is_quoted) = match quoted(rest) {
            Some((text, after)) => (text, after.trim_start_matches(PUNCTUATION), true),
            None => {
                let (text, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
                let mut trimmed = text.trim_end_matches(PUNCTUATION);
                if !trimmed.trim_start_matches('(').trim_end_matches(')').contains(['(', ')']) {
                    trimmed = trimmed.trim_start_matches('(').trim_end_matches(')');
                }
                let is_dots = trimmed.is_empty() || trimmed.ends_with('/') && text.ends_with("..");
                (if is_dots { text } else { trimmed }, after, false)
            }
        };
        if is_quoted || !is_idle(text) {
            let ends_clause = rest[..rest.len() - after.len()].trim_end().ends_with(PUNCTUATION);
            words.push(Word { text, is_quoted, ends_clause, rest });
        }
        rest = after.trim_start();
    }
    words
}

pub fn is_idle(word: &str) -> bool {
    IDLE.iter().any(|idle| idle.eq_ignore_ascii_case(word))
}

/// The text within the quotes that `rest` begins with, and what follows them.
fn quoted(rest: &str) -> Option<(&str, &str)> {
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];
    let (inside, close) =
        pairs.iter().find_map(|&(open, close)| Some((rest.strip_prefix(open)?, close)))?;
    let splits =
        inside.match_indices(close).map(|(at, mark)| (&inside[..at], &inside[at + mark.len()..]));
    splits.into_iter().find(|(_, after)| !after.starts_with(char::is_alphanumeric))
}

impl Word<'_> {
    /// Whether it is that word, with or without the ending.
    pub fn is(&self, word: &str, ending: &str) -> bool {
        let is_own = |(start, end): (&str, &str)| {
            start.eq_ignore_ascii_case(word) && (end.is_empty() || end.eq_ignore_ascii_case(ending))
        };
        !self.is_quoted && self.text.split_at_checked(word.len()).is_some_and(is_own)
    }

    /// Whether it is spelt like a path, a file's name or an extension.
    pub fn is_name(&self) -> bool {
        let has_extension = self.text.rsplit_once('.').is_some_and(|(title, extension)| {
            extension.starts_with(char::is_alphabetic) && title.len() + extension.len() > 2
        });
        has_extension || self.text.contains('/') && self.text.len() > 1 && self.text != "and/or"
    }
}

/// The stems of the words that say what a text is about.
pub fn topics(text: &str) -> BTreeSet<String> {
    aish_store::keywords(text).map(|word| stem(&word)).collect()
}

/// Where in the text a slice of it begins.
pub fn offset(slice: &str, text: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// Without the "i" into which the stemmer turns a "y", so that a search for it finds the word.
pub fn stem(word: &str) -> String {
    let stem = Stemmer::create(Algorithm::English).stem(word);
    stem.strip_suffix('i').filter(|rest| rest.len() > 3).unwrap_or(&stem).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_hold_words_together_and_paths_keep_their_dots() {
        let texts = |request| Vec::from_iter(words(request).iter().map(|word| word.text));
        assert_eq!(
            texts("Add 'it's a log', please, to the a.txt."),
            ["Add", "it's a log", "to", "a.txt"]
        );
        assert_eq!(texts("go to ../.. or .. \"é"), ["go", "to", "../..", "or", "..", "\"é"]);
    }
}
