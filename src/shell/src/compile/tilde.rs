//! Finding tilde prefixes in a literal.

use super::word::push_text;
use super::{Context, Piece};
use aish_syntax::ast::Text;
use bstr::ByteSlice;

/// A tilde prefix must end within the literal, at one of `ends`, or with the word.
pub(super) fn literal_with_tildes(
    text: &[u8],
    context: Context,
    tilde_at: Option<usize>,
    (ends, ends_word): (&str, bool),
    pieces: &mut Vec<Piece>,
) {
    let mut done = 0;
    for tilde in text.find_iter("~") {
        let may_start =
            Some(tilde) == tilde_at || context.assignment && text[..tilde].ends_with(b":");

        let end = text[tilde..]
            .find_byteset(ends)
            .map(|length| tilde + length)
            .or(ends_word.then_some(text.len()));
        if let Some(end) = end.filter(|_| may_start && tilde >= done) {
            push_text(pieces, &text[done..tilde], context.literal);
            pieces.push(Piece::Tilde(Text::from_slice(&text[tilde + 1..end])));
            done = end;
        }
    }
    push_text(pieces, &text[done..], context.literal);
}
