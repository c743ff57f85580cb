//! The parts of a word, and how a word is put together.

use crate::ast::{Part, Text, Word};
use std::ops::{Deref, DerefMut};
use std::{fmt, slice};

/// A slice that needs no allocation for its usual length of one.
#[derive(Clone)]
pub struct Parts(Storage);

#[derive(Clone)]
enum Storage {
    One(Part),
    Any(Box<[Part]>),
}

impl Parts {
    pub fn into_boxed(self) -> Box<[Part]> {
        match self.0 {
            Storage::One(part) => Box::new([part]),
            Storage::Any(parts) => parts,
        }
    }
}

impl Default for Parts {
    fn default() -> Parts {
        Parts(Storage::Any(Box::default()))
    }
}

impl From<Part> for Word {
    #[inline]
    fn from(part: Part) -> Word {
        Word { parts: Parts(Storage::One(part)) }
    }
}

impl Deref for Parts {
    type Target = [Part];

    #[inline]
    fn deref(&self) -> &[Part] {
        match &self.0 {
            Storage::One(part) => slice::from_ref(part),
            Storage::Any(parts) => parts,
        }
    }
}

impl DerefMut for Parts {
    fn deref_mut(&mut self) -> &mut [Part] {
        match &mut self.0 {
            Storage::One(part) => slice::from_mut(part),
            Storage::Any(parts) => parts,
        }
    }
}

impl<'a> IntoIterator for &'a Parts {
    type Item = &'a Part;
    type IntoIter = slice::Iter<'a, Part>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Parts {
    fn eq(&self, other: &Parts) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Parts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

/// Collects parts, joining neighbouring literals.
#[derive(Clone, Default)]
pub struct WordBuilder {
    earlier: Vec<Part>,
    last: Option<Part>,
}

impl WordBuilder {
    pub fn starting(text: &[u8]) -> WordBuilder {
        let mut word = WordBuilder::default();
        word.push_literal(text);
        word
    }

    /// Adds a part that is no literal.
    #[inline]
    pub fn push(&mut self, part: Part) {
        if let Some(previous) = self.last.replace(part) {
            self.earlier.push(previous);
        }
    }

    pub fn push_literal(&mut self, text: &[u8]) {
        self.push_prefix(text, text.len());
    }

    /// Adds the first `length` of `bytes` as a literal.
    #[inline]
    pub(crate) fn push_prefix(&mut self, bytes: &[u8], length: usize) {
        match &mut self.last {
            _ if length == 0 => {}
            Some(Part::Literal(last)) => last.extend_from_slice(&bytes[..length]),
            _ => self.push(Part::Literal(Text::prefix_of(bytes, length))),
        }
    }

    pub fn append(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Literal(text) => self.push_literal(text),
                part => self.push(part.clone()),
            }
        }
    }

    pub(crate) fn last_mut(&mut self) -> Option<&mut Part> {
        self.last.as_mut()
    }

    #[inline]
    pub fn finish(self) -> Word {
        let WordBuilder { mut earlier, last } = self;
        match last {
            Some(only) if earlier.is_empty() => only.into(),
            last => {
                earlier.extend(last);
                Word { parts: Parts(Storage::Any(earlier.into_boxed_slice())) }
            }
        }
    }
}
