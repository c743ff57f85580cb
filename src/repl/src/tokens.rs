//! Words, as the shell's own lexer finds them.

use aish_syntax::{Options, Span, SpanKind};
use std::ops::Range;

/// Extended patterns are taken as words whether or not they are on: they are errors otherwise.
pub fn spans(text: &str) -> Vec<Span> {
    aish_syntax::spans(text.as_bytes(), Options { extglob: true, ..Options::default() })
}

/// The words and operators of `text` that are not inside another.
pub fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for Span { kind, range, .. } in spans(text) {
        let is_word =
            kind != SpanKind::Comment && text.get(range.clone()).is_some_and(|word| word != "\n");
        if is_word && words.last().is_none_or(|last| last.end <= range.start) {
            words.push(range);
        }
    }
    words
}

/// A word without its quotes and backslashes, and the quote that it leaves open.
pub fn unquote(word: &str) -> (String, Option<char>) {
    let (text, open) = aish_shell::completion::unquote(word.as_bytes());
    (String::from_utf8_lossy(&text).into_owned(), open.map(char::from))
}
