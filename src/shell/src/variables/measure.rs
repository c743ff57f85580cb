//! Remembers where the characters of long UTF-8 strings are, so that a loop over `${text:i:1}` up
//! to `${#text}` takes linear time.

use super::{Attributes, Place, Scalar, Selector, Value, VarId};
use crate::Shell;
use std::ops::Range;

/// Shorter strings are quicker to count again.
const WORTH_REMEMBERING: usize = 64;

#[derive(Clone, Copy)]
pub struct Measure {
    characters: usize,
    /// The last position asked for, in characters and in bytes.
    cursor: (usize, usize),
}

impl Shell {
    fn long_text(&self, place: &Place) -> Option<&[u8]> {
        match (&place.selector, &self.variables[place.id].value) {
            (Selector::Whole, Value::Scalar(Scalar::Text(text)))
                if text.len() >= WORTH_REMEMBERING =>
            {
                Some(text)
            }
            _ => None,
        }
    }

    fn known_measure(&self, id: VarId) -> Option<Measure> {
        let valid = self.variables[id].attributes.has(Attributes::MEASURED);
        valid.then(|| self.variables.measures.get(&id).copied())?
    }

    fn measure(&mut self, place: &Place) -> Option<Measure> {
        let text = self.long_text(place).filter(|_| self.locale.is_utf8())?;
        self.known_measure(place.id)
            .or_else(|| Some(Measure { characters: self.locale.char_count(text), cursor: (0, 0) }))
    }

    pub(super) fn keep_measure(&mut self, id: VarId, measure: Option<Measure>) {
        if let Some(measure) = measure {
            self.variables.measures.insert(id, measure);
            self.variables.edit_cache(id).attributes.add(Attributes::MEASURED);
        }
    }

    /// The measure that will hold once `more` has been stored, if it is cheap to know.
    pub(super) fn measure_after_append(
        &self,
        place: &Place,
        more: &Scalar,
        append: bool,
    ) -> Option<Measure> {
        let measure = self.known_measure(place.id).filter(|_| append && self.locale.is_utf8())?;
        self.long_text(place)?;
        let more = more.text();
        let whole_characters = std::str::from_utf8(&more).is_ok();
        whole_characters.then(|| Measure {
            characters: measure.characters + self.locale.char_count(&more),
            ..measure
        })
    }

    /// The length in characters of a long string; `None` where plain counting will do.
    pub(crate) fn remembered_length(&mut self, place: &Place) -> Option<usize> {
        let measure = self.measure(place)?;
        self.keep_measure(place.id, Some(measure));
        Some(measure.characters)
    }

    /// The bytes that hold a range of a long string's characters.
    pub(crate) fn remembered_range(
        &mut self,
        place: &Place,
        range: Range<usize>,
    ) -> Option<Range<usize>> {
        let measure = self.measure(place)?;
        let text = self.long_text(place)?;
        if measure.characters == text.len() {
            return Some(range);
        }
        let (at, byte) = measure.cursor;
        let start = match range.start.checked_sub(at) {
            Some(ahead) => byte + self.locale.byte_offset(&text[byte..], ahead),
            None => (range.start..at).fold(byte, |byte, _| byte - last_width(&text[..byte])),
        };
        let end = start + self.locale.byte_offset(&text[start..], range.len());
        self.keep_measure(place.id, Some(Measure { cursor: (range.start, start), ..measure }));
        Some(start..end)
    }
}

/// The bytes in the last character. An invalid byte is a character of its own.
fn last_width(text: &[u8]) -> usize {
    match bstr::decode_last_utf8(text) {
        (Some(_), width) => width,
        (None, width) => width.min(1),
    }
}
