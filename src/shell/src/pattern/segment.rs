//! The part of a pattern between two stars, which matches a fixed number of characters.

use super::parse::Node;
use super::set::{Atom, Set, Unit};
use memchr::memmem;
use smallvec::SmallVec;
use std::ops::Range;

type Text = SmallVec<[u8; 16]>;

/// Up to this length, a plain loop beats setting up a vector search.
const SHORT: usize = 24;

#[derive(Clone)]
pub enum Segment {
    Literal(Text),
    One { set: Set, utf8: bool },
    Atoms { atoms: Box<[Atom]>, utf8: bool },
}

impl Segment {
    #[inline]
    pub fn literal(text: &[u8]) -> Segment {
        Segment::Literal(Text::from_slice(text))
    }

    pub fn new(nodes: &[Node], utf8: bool) -> Segment {
        let atoms = nodes
            .iter()
            .filter_map(|node| if let Node::Atom(atom) = node { Some(atom) } else { None });
        let mut text = Text::new();
        for atom in atoms.clone() {
            match atom {
                Atom::Literal(Unit::Byte(byte)) => text.push(*byte),
                Atom::Literal(Unit::Wide(wide)) => {
                    text.extend_from_slice(wide.encode_utf8(&mut [0; 4]).as_bytes())
                }
                Atom::Set(set) if nodes.len() == 1 => {
                    return Segment::One { set: set.clone(), utf8 };
                }
                Atom::Set(_) => return Segment::Atoms { atoms: atoms.cloned().collect(), utf8 },
            }
        }
        Segment::Literal(text)
    }

    pub fn starts_with_dot(&self) -> bool {
        match self {
            Segment::Literal(literal) => literal.starts_with(b"."),
            Segment::One { .. } => false,
            Segment::Atoms { atoms, .. } => atoms[0].is_dot(),
        }
    }

    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        match self {
            Segment::Literal(literal) => same(literal, text),
            _ => self.starts(text) == Some(text.len()),
        }
    }

    /// Where a match at the start of `text` ends.
    #[inline]
    pub fn starts(&self, text: &[u8]) -> Option<usize> {
        match self {
            Segment::Literal(literal) => {
                same(literal, text.get(..literal.len())?).then_some(literal.len())
            }
            Segment::One { set, utf8 } => {
                Unit::first(text, *utf8).filter(|unit| set.contains(*unit)).map(Unit::width)
            }
            Segment::Atoms { atoms, utf8 } => atoms.iter().try_fold(0, |at, atom| {
                Unit::first(&text[at..], *utf8)
                    .filter(|unit| atom.matches(*unit))
                    .map(|unit| at + unit.width())
            }),
        }
    }

    /// Where a match at the end of `text` starts.
    #[inline]
    pub fn ends(&self, text: &[u8]) -> Option<usize> {
        match self {
            Segment::Literal(literal) => {
                text.len().checked_sub(literal.len()).filter(|&at| same(literal, &text[at..]))
            }
            Segment::One { set, utf8 } => Unit::last(text, *utf8)
                .filter(|unit| set.contains(*unit))
                .map(|unit| text.len() - unit.width()),
            Segment::Atoms { atoms, utf8 } => atoms.iter().try_rfold(text.len(), |at, atom| {
                Unit::last(&text[..at], *utf8)
                    .filter(|unit| atom.matches(*unit))
                    .map(|unit| at - unit.width())
            }),
        }
    }

    /// The leftmost match.
    #[inline]
    pub fn first(&self, text: &[u8]) -> Option<Range<usize>> {
        let mut at = 0;
        match self {
            Segment::Literal(literal) => {
                first_literal(literal, text).map(|at| at..at + literal.len())
            }
            Segment::One { set, utf8 } => loop {
                let unit = Unit::first(&text[at..], *utf8)?;
                if set.contains(unit) {
                    return Some(at..at + unit.width());
                }
                at += unit.width();
            },
            Segment::Atoms { utf8, .. } => loop {
                match self.starts(&text[at..]) {
                    Some(length) => return Some(at..at + length),
                    None => at += Unit::first(&text[at..], *utf8)?.width(),
                }
            },
        }
    }

    /// The rightmost match.
    #[inline]
    pub fn last(&self, mut text: &[u8]) -> Option<Range<usize>> {
        match self {
            Segment::Literal(literal) => {
                last_literal(literal, text).map(|at| at..at + literal.len())
            }
            Segment::One { utf8, .. } | Segment::Atoms { utf8, .. } => loop {
                match self.ends(text) {
                    Some(start) => return Some(start..text.len()),
                    None => text = &text[..text.len() - Unit::last(text, *utf8)?.width()],
                }
            },
        }
    }
}

/// Equality that saves the call to `memcmp` for the shortest texts and for most mismatches.
#[inline]
fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.first() == b.first() && (a.len() < 2 || a == b)
}

#[inline]
fn first_literal(literal: &[u8], text: &[u8]) -> Option<usize> {
    match literal {
        [] => Some(0),
        [byte] if text.len() <= SHORT => text.iter().position(|other| other == byte),
        [byte] => memchr::memchr(*byte, text),
        // Replacing every match searches often, and usually finds one nearby.
        _ => {
            let nearby = text
                .windows(literal.len())
                .take(4 * SHORT)
                .position(|window| same(literal, window));
            nearby.or_else(|| (text.len() > 4 * SHORT).then(|| memmem::find(text, literal))?)
        }
    }
}

#[inline]
fn last_literal(literal: &[u8], text: &[u8]) -> Option<usize> {
    match literal {
        [] => Some(text.len()),
        [byte] if text.len() <= SHORT => text.iter().rposition(|other| other == byte),
        [byte] => memchr::memrchr(*byte, text),
        _ if text.len() <= 4 * SHORT => {
            text.windows(literal.len()).rposition(|window| same(literal, window))
        }
        _ => memmem::rfind(text, literal),
    }
}
