//! The option parser that builtins share.

use super::Args;
use crate::{Flow, Shell};
use bstr::ByteSlice;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Flag<'a> {
    pub letter: u8,
    /// Whether it was written with `+`.
    pub plus: bool,
    /// Empty for an option that takes none.
    pub value: &'a [u8],
}

pub struct Parsed<'a> {
    /// In the order given.
    pub flags: SmallVec<[Flag<'a>; 4]>,
    pub operands: &'a Args,
}

impl<'a> Parsed<'a> {
    pub fn has(&self, letter: u8) -> bool {
        self.value(letter).is_some()
    }

    /// The value of its last use.
    pub fn value(&self, letter: u8) -> Option<&'a [u8]> {
        self.flags.iter().rfind(|flag| flag.letter == letter && !flag.plus).map(|flag| flag.value)
    }

    /// Which of several options that exclude each other came last.
    pub fn last_of(&self, letters: &[u8]) -> Option<u8> {
        self.flags.iter().map(|flag| flag.letter).rfind(|letter| letters.contains(letter))
    }
}

/// Parses by a `getopts` specification such as `"rd:n:"`. One that starts with `+` also accepts
/// options written with a plus sign. Errors are reported, with the builtin's usage.
pub fn parse<'a>(shell: &mut Shell, args: &'a Args, specification: &str) -> Flow<Parsed<'a>> {
    let letters = specification.trim_start_matches('+').as_bytes();
    let allows_plus = letters.len() < specification.len();
    let (mut flags, mut operands) = (SmallVec::new(), args);
    while let [word, rest @ ..] = operands
        && let [sign, group @ ..] = &word[..]
        && (*sign == b'-' || *sign == b'+' && allows_plus)
        && !group.is_empty()
    {
        operands = rest;
        match &word[..] {
            b"--" => break,
            b"--help" => return Err(super::show_help(shell)),
            _ => {}
        }
        let mut group = group;
        while let [letter, after @ ..] = group {
            let Some(at) = letters.iter().position(|known| known == letter && *known != b':')
            else {
                return Err(misuse(shell, &[*sign, *letter], "invalid option"));
            };
            let mut value: &[u8] = b"";
            group = after;
            if letters.get(at + 1) == Some(&b':') {
                value = std::mem::take(&mut group);
                if value.is_empty() {
                    let next = operands.split_off_first();
                    value = next.ok_or_else(|| {
                        misuse(shell, &[*sign, *letter], "option requires an argument")
                    })?;
                }
            }
            flags.push(Flag { letter: *letter, plus: *sign == b'+', value });
        }
    }
    Ok(Parsed { flags, operands })
}

/// Reports a wrong option, followed by the usage.
pub fn misuse(shell: &mut Shell, option: &[u8], problem: &str) -> crate::Unwind {
    shell.warn(format_args!("{}: {problem}", option.as_bstr()));
    super::show_usage(shell)
}

/// The operands of a builtin that has no options, but accepts `--`.
pub fn after_double_dash(args: &Args) -> &Args {
    match args {
        [first, rest @ ..] if first == b"--" => rest,
        _ => args,
    }
}

/// Reads a decimal operand, which may have a sign and blanks around it.
pub fn integer(text: &[u8]) -> Option<i64> {
    crate::variables::parse_decimal(text).or_else(|| text.trim_ascii().to_str().ok()?.parse().ok())
}
