//! Building and inspecting words.

use crate::ast::{Assigned, Assignment, Element, Part, Text, Word};
use crate::print;
use smallvec::SmallVec;

impl Word {
    /// Unquoted text.
    pub fn literal(text: &[u8]) -> Word {
        if text.is_empty() {
            Word::default()
        } else {
            Word::of(Part::Literal(Text::from_slice(text)))
        }
    }

    pub(crate) fn of(part: Part) -> Word {
        Word { parts: SmallVec::from_buf([part]) }
    }

    /// The text, if the word is a single unquoted literal.
    pub fn as_literal(&self) -> Option<&[u8]> {
        match self.parts.as_slice() {
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }

    pub(crate) fn push_literal(&mut self, text: &[u8]) {
        match self.parts.last_mut() {
            _ if text.is_empty() => {}
            Some(Part::Literal(last)) => last.extend_from_slice(text),
            _ => self.parts.push(Part::Literal(Text::from_slice(text))),
        }
    }

    pub(crate) fn append(&mut self, other: Word) {
        for part in other.parts {
            match part {
                Part::Literal(text) => self.push_literal(&text),
                part => self.parts.push(part),
            }
        }
    }

    pub(crate) fn push_subscript(&mut self, subscript: Word) {
        self.push_literal(b"[");
        self.append(subscript);
        self.push_literal(b"]");
    }

    /// `(a [1]=b)` as one word, in which the parentheses and blanks are plain text.
    pub(crate) fn of_elements(elements: Vec<Element>) -> Word {
        let mut word = Word::literal(b"(");
        for (index, element) in elements.into_iter().enumerate() {
            if index > 0 {
                word.push_literal(b" ");
            }
            if let Some(key) = element.key {
                word.push_subscript(key);
                word.push_literal(assignment_operator(element.append));
            }
            word.append(element.value);
        }
        word.push_literal(b")");
        word
    }
}

pub(crate) fn assignment_operator(append: bool) -> &'static [u8] {
    if append { b"+=" } else { b"=" }
}

impl Assignment {
    /// For a scalar, the word as it was written. For an array, one quoted word that holds its text.
    pub fn to_word(&self) -> Word {
        match self.value {
            Assigned::Scalar(_) => self.clone().into_unquoted_word(),
            Assigned::Array(_) => Word::of(Part::SingleQuoted(print::assignment(self).into())),
        }
    }

    pub(crate) fn into_unquoted_word(self) -> Word {
        let mut word = Word::literal(&self.name);
        if let Some(subscript) = self.subscript {
            word.push_subscript(subscript);
        }
        word.push_literal(assignment_operator(self.append));
        word.append(match self.value {
            Assigned::Scalar(value) => value,
            Assigned::Array(elements) => Word::of_elements(elements),
        });
        word
    }
}
