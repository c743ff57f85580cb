//! `{1..10}`, `{01..10..2}` and `{a..z}`.

use crate::ast::Word;
use std::io::Write;

/// The numbers of a sequence expression, which a loop can run through without making words.
#[derive(Clone, Debug)]
pub struct Sequence {
    next: i64,
    step: i64,
    left: u64,
}

impl Sequence {
    /// For a word that is wholly one sequence of unpadded numbers.
    pub fn of(word: &Word) -> Option<Sequence> {
        let inside = word.as_literal()?.strip_prefix(b"{")?.strip_suffix(b"}")?;
        parse(inside).filter(|(_, format)| *format == Format::Number(0)).map(|(values, _)| values)
    }

    fn new(first: i64, last: i64, step: i64) -> Option<Sequence> {
        let stride = step.checked_abs()?.max(1);
        let left = (first.abs_diff(last) / stride.unsigned_abs()).checked_add(1)?;
        Some(Sequence { next: first, step: if first <= last { stride } else { -stride }, left })
    }

    pub(super) fn remaining(&self) -> u64 {
        self.left
    }
}

impl Iterator for Sequence {
    type Item = i64;

    fn next(&mut self) -> Option<i64> {
        self.left = self.left.checked_sub(1)?;
        let value = self.next;
        self.next = value.wrapping_add(self.step);
        Some(value)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Padded with zeros to this width.
    Number(usize),
    Letter,
}

impl Format {
    pub fn write(self, out: &mut Vec<u8>, value: i64) {
        match self {
            Format::Number(width) => _ = write!(out, "{value:0width$}"),
            Format::Letter => out.push(value as u8),
        }
    }
}

/// Parses what stands between the braces.
pub fn parse(inside: &[u8]) -> Option<(Sequence, Format)> {
    let mut fields = str::from_utf8(inside).ok()?.splitn(3, "..");
    let (first, last) = (fields.next()?, fields.next()?);
    let step = fields.next().map_or(Ok(1), str::parse).ok()?;
    if let (&[first], &[last]) = (first.as_bytes(), last.as_bytes())
        && first.is_ascii_alphabetic()
        && last.is_ascii_alphabetic()
    {
        return Some((Sequence::new(first.into(), last.into(), step)?, Format::Letter));
    }
    let values = Sequence::new(first.parse().ok()?, last.parse().ok()?, step)?;
    let padded = [first, last]
        .iter()
        .any(|end| matches!(end.trim_start_matches('-').as_bytes(), [b'0', _, ..]));
    let width = if padded { u16::try_from(first.len().max(last.len())).ok()? } else { 0 };
    Some((values, Format::Number(width.into())))
}
