//! Characters, and the sets of them that bracket expressions stand for.

use crate::locale::{first_char, in_case};
use aish_syntax::ast::LetterCase;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// One character of the text being matched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    /// ASCII, or a byte that is no part of a UTF-8 character.
    Byte(u8),
    Wide(char),
}

impl Unit {
    #[inline]
    pub fn first(text: &[u8], utf8: bool) -> Option<Unit> {
        Some(match *text.first()? {
            byte @ 0x80.. if utf8 => first_char(text).map_or(Unit::Byte(byte), Unit::Wide),
            byte => Unit::Byte(byte),
        })
    }

    #[inline]
    pub fn last(text: &[u8], utf8: bool) -> Option<Unit> {
        Some(match *text.last()? {
            byte @ 0x80.. if utf8 => {
                bstr::decode_last_utf8(text).0.map_or(Unit::Byte(byte), Unit::Wide)
            }
            byte => Unit::Byte(byte),
        })
    }

    #[inline]
    pub fn width(self) -> usize {
        match self {
            Unit::Byte(_) => 1,
            Unit::Wide(wide) => wide.len_utf8(),
        }
    }
}

/// A set of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bytes([u64; 4]);

impl Bytes {
    pub const fn of(members: &[u8]) -> Bytes {
        let (mut bytes, mut index) = (Bytes([0; 4]), 0);
        while index < members.len() {
            bytes.insert(members[index]);
            index += 1;
        }
        bytes
    }

    /// From pairs of first and last members.
    const fn of_ranges(bounds: &[u8]) -> Bytes {
        let [first, last, rest @ ..] = bounds else { return Bytes([0; 4]) };
        let mut bytes = Bytes::of_ranges(rest);
        bytes.insert_range(*first, *last);
        bytes
    }

    pub const fn insert(&mut self, byte: u8) {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
    }

    pub const fn insert_range(&mut self, first: u8, last: u8) {
        let mut byte = first as usize;
        while byte <= last as usize {
            self.insert(byte as u8);
            byte += 1;
        }
    }

    #[inline]
    pub const fn contains(&self, byte: u8) -> bool {
        self.0[byte as usize / 64] & 1 << (byte % 64) != 0
    }

    pub fn union(self, other: Bytes) -> Bytes {
        Bytes(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn overlaps(self, other: Bytes) -> bool {
        (0..4).any(|word| self.0[word] & other.0[word] != 0)
    }

    pub fn complement(self) -> Bytes {
        Bytes(self.0.map(|word| !word))
    }

    pub fn with_both_cases(mut self) -> Bytes {
        const CAPITALS: u64 = ((1 << 26) - 1) << 1;
        let letters = (self.0[1] | self.0[1] >> 32) & CAPITALS;
        self.0[1] |= letters | letters << 32;
        self
    }
}

/// Whether a character beyond ASCII is in a class.
type WideTest = fn(char) -> bool;

/// The members of `[:name:]`.
pub fn class(name: &[u8]) -> Option<(Bytes, WideTest)> {
    fn is_space(wide: char) -> bool {
        wide.is_whitespace() && !matches!(wide, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
    }
    fn is_graphic(wide: char) -> bool {
        !wide.is_control() && !is_space(wide)
    }
    Some(match name {
        b"alnum" => (const { Bytes::of_ranges(b"09AZaz") }, char::is_alphanumeric),
        b"alpha" => (const { Bytes::of_ranges(b"AZaz") }, char::is_alphabetic),
        b"ascii" => (const { Bytes::of_ranges(b"\0\x7f") }, |_| false),
        b"blank" => (const { Bytes::of(b" \t") }, |wide| {
            is_space(wide) && !matches!(wide, '\u{2028}' | '\u{2029}')
        }),
        b"cntrl" => (const { Bytes::of_ranges(b"\0\x1f\x7f\x7f") }, char::is_control),
        b"digit" => (const { Bytes::of_ranges(b"09") }, |_| false),
        b"graph" => (const { Bytes::of_ranges(b"!~") }, is_graphic),
        b"lower" => (const { Bytes::of_ranges(b"az") }, char::is_lowercase),
        b"print" => (const { Bytes::of_ranges(b" ~") }, |wide| !wide.is_control()),
        b"punct" => (const { Bytes::of_ranges(b"!/:@[`{~") }, |wide| {
            is_graphic(wide) && !wide.is_alphanumeric()
        }),
        b"space" => (const { Bytes::of_ranges(b"\t\r  ") }, is_space),
        b"upper" => (const { Bytes::of_ranges(b"AZ") }, char::is_uppercase),
        b"word" => (const { Bytes::of_ranges(b"09AZaz__") }, char::is_alphanumeric),
        b"xdigit" => (const { Bytes::of_ranges(b"09AFaf") }, |_| false),
        _ => return None,
    })
}

/// One item between brackets.
pub enum Member {
    /// By code point, as under bash's `globasciiranges`.
    Range(RangeInclusive<Unit>),
    Class(Bytes, WideTest),
}

#[derive(Clone)]
pub struct Set {
    /// The whole answer for single bytes.
    pub bytes: Bytes,
    /// The members that reach beyond ASCII.
    wide: Option<Rc<[Member]>>,
    negated: bool,
    ignore_case: bool,
}

impl Set {
    pub const ANY: Set =
        Set { bytes: Bytes([!0; 4]), wide: None, negated: true, ignore_case: false };

    pub fn new(
        members: impl IntoIterator<Item = Member>,
        negated: bool,
        flags: super::Flags,
    ) -> Set {
        let (mut listed, mut classes, mut wide) = (Bytes::default(), Bytes::default(), Vec::new());
        for member in members {
            match &member {
                Member::Class(bytes, _) => classes = classes.union(*bytes),
                Member::Range(range) => match (*range.start(), *range.end()) {
                    (Unit::Byte(first), Unit::Byte(last)) => {
                        listed.insert_range(first, last);
                        continue;
                    }
                    (Unit::Byte(first), Unit::Wide(_)) => listed.insert_range(first, 0x7f),
                    _ => {}
                },
            }
            if flags.utf8 {
                wide.push(member);
            }
        }
        let bytes =
            classes.union(if flags.ignore_case { listed.with_both_cases() } else { listed });
        Set {
            bytes: if negated { bytes.complement() } else { bytes },
            wide: (!wide.is_empty()).then(|| wide.into()),
            negated,
            ignore_case: flags.ignore_case,
        }
    }

    #[inline]
    pub fn contains(&self, unit: Unit) -> bool {
        match unit {
            Unit::Byte(byte) => self.bytes.contains(byte),
            Unit::Wide(wide) => self.lists(wide) != self.negated,
        }
    }

    fn lists(&self, wide: char) -> bool {
        let other = if self.ignore_case { in_case(wide, LetterCase::Opposite) } else { wide };
        self.wide.iter().flat_map(|members| members.iter()).any(|member| match member {
            Member::Range(range) => {
                range.contains(&Unit::Wide(wide)) || range.contains(&Unit::Wide(other))
            }
            Member::Class(_, test) => test(wide),
        })
    }
}

/// What matches exactly one character.
#[derive(Clone)]
pub enum Atom {
    Literal(Unit),
    Set(Set),
}

impl Atom {
    #[inline]
    pub fn matches(&self, unit: Unit) -> bool {
        match self {
            Atom::Literal(literal) => *literal == unit,
            Atom::Set(set) => set.contains(unit),
        }
    }

    pub fn is_dot(&self) -> bool {
        matches!(self, Atom::Literal(Unit::Byte(b'.')))
    }
}
