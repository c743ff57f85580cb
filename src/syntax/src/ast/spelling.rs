//! Words as text, and assignments as words.

use crate::ast::{Assigned, Assignment, Element, Part, Text, Word};
use crate::{WordBuilder, print};

impl Word {
    /// Unquoted text.
    pub fn literal(text: &[u8]) -> Word {
        if text.is_empty() { Word::default() } else { Part::Literal(Text::from_slice(text)).into() }
    }

    /// The text, if the word is a single unquoted literal.
    #[inline]
    pub fn as_literal(&self) -> Option<&[u8]> {
        match &*self.parts {
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }
}

impl WordBuilder {
    pub(crate) fn push_subscript(&mut self, subscript: &Word) {
        self.push_literal(b"[");
        self.append(&subscript.parts);
        self.push_literal(b"]");
    }

    /// Adds `(a [1]=b)`, with the parentheses and blanks as plain text.
    pub(crate) fn push_elements(&mut self, elements: &[Element]) {
        self.push_literal(b"(");
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                self.push_literal(b" ");
            }
            if let Some(key) = &element.key {
                self.push_subscript(key);
                self.push_literal(assignment_operator(element.append));
            }
            self.append(&element.value.parts);
        }
        self.push_literal(b")");
    }
}

fn assignment_operator(append: bool) -> &'static [u8] {
    if append { b"+=" } else { b"=" }
}

impl Assignment {
    /// For a scalar, the word as it was written. For an array, one quoted word that holds its text.
    pub fn to_word(&self) -> Word {
        match self.value {
            Assigned::Scalar(_) => self.to_unquoted_word(),
            Assigned::Array(_) => Part::SingleQuoted(print::assignment(self).into()).into(),
        }
    }

    pub(crate) fn to_unquoted_word(&self) -> Word {
        let mut word = WordBuilder::starting(&self.name);
        if let Some(subscript) = &self.subscript {
            word.push_subscript(subscript);
        }
        word.push_literal(assignment_operator(self.append));
        match &self.value {
            Assigned::Scalar(value) => word.append(&value.parts),
            Assigned::Array(elements) => word.push_elements(elements),
        }
        word.finish()
    }
}
