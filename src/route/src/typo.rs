//! Guesses which command a misspelt name was meant to be.

use crate::lexicon::{Class, Lexicon, Tool};
use crate::model;
use crate::reading::{Head, Reading};
use crate::table::Key;
use crate::view::View;

/// How a name was mistyped, likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Slip {
    LetterCase,
    Swapped,
    Repeated,
    OneLetter,
}

/// Whether `line` reads as prose only until its first word is mended, as `ehco how are you` does.
pub fn hides_command(line: &[u8], reading: &Reading, view: &dyn View) -> bool {
    let first = &reading.first;
    let is_no_word = matches!(first.class, Class::Unknown | Class::Foreign);
    let suspect = is_no_word || first.tool == Some(Tool::TakesText);
    let foreign = reading.tokens[1..].iter().any(|token| token.class == Class::Foreign);
    if reading.head != Head::Missing || foreign || !suspect && reading.length > 3 {
        return false;
    }
    let Some(name) = well_known(first.text, view) else { return false };
    let mended = [name, &line[first.start + first.text.len()..]].concat();
    Reading::of(&mended, Lexicon::SHIPPED, view).is_some_and(|mended| {
        // A real word is taken for a slip only before a subcommand: `got status`.
        let wrong_key = name.len() == first.text.len() && reading.count(Class::is_grammar) == 0;
        (suspect || wrong_key && mended.first.tool == Some(Tool::Subcommands))
            && (mended.is_plainly_command() || -model::score(&mended) > model::score(reading))
    })
}

/// The well-known command that `typed` is one slip away from, if it is installed.
fn well_known(typed: &[u8], view: &dyn View) -> Option<&'static [u8]> {
    let mut near: Vec<_> = Tool::all()
        .filter_map(|(name, _, rank)| Some((slip(typed, name.as_bytes())?, rank, name.as_bytes())))
        .collect();
    near.sort_by_key(|&(slip, rank, name)| (slip, rank, name[0] != typed[0]));
    near.into_iter().map(|(.., name)| name).find(|name| view.meaning(name).is_some())
}

/// What should stand in the place of `typed`, which names no command.
pub fn correct(typed: &[u8], view: &dyn View) -> Option<Vec<u8>> {
    let rightly_spelt = Tool::all().any(|(name, ..)| name.as_bytes() == typed);
    if rightly_spelt || typed.contains(&b'/') && !typed[0].is_ascii_alphabetic() {
        return None;
    }
    let well_known = well_known(typed, view).map(<[u8]>::to_vec);
    well_known.or_else(|| with_lost_space(typed, view)).or_else(|| any_command(typed, view))
}

/// `cd..`, `ls-la`, `gitstatus`
fn with_lost_space(typed: &[u8], view: &dyn View) -> Option<Vec<u8>> {
    let lexicon = Lexicon::SHIPPED;
    let mut splits = (2..typed.len().min(16)).rev().map(|at| typed.split_at(at));
    let (name, rest) = splits.find(|(name, rest)| {
        let Some(tool) = lexicon.tool(Key::of(name)) else { return false };
        let is_operand = match rest {
            [b'.', b'.', ..] | [b'/' | b'~', ..] => true,
            [b'-', letters @ ..] => letters.len() <= 3 || letters[0] == b'-',
            _ => {
                tool == Tool::Subcommands && rest.len() > 2 && lexicon.word(Key::of(rest)).is_some()
            }
        };
        is_operand && view.meaning(name).is_some()
    })?;
    Some([name, b" ", rest].concat())
}

fn any_command(typed: &[u8], view: &dyn View) -> Option<Vec<u8>> {
    let mut best: Option<(Slip, Vec<u8>)> = None;
    view.each_command(&mut |name| {
        let found = slip(typed, name).map(|slip| (slip, name.to_vec()));
        best = best.take().into_iter().chain(found).min();
    });
    best.map(|(_, name)| name)
}

fn slip(typed: &[u8], name: &[u8]) -> Option<Slip> {
    if typed.len().abs_diff(name.len()) > 1 || typed.len().min(name.len()) < 2 || typed == name {
        return None;
    }
    let same = typed.iter().zip(name).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let equal = |a: &[u8], b: &[u8]| a.eq_ignore_ascii_case(b);
    match (&typed[same..], &name[same..]) {
        ([], []) => Some(Slip::LetterCase),
        ([a, b, rest @ ..], [c, d, other @ ..]) if (a, b) == (d, c) && equal(rest, other) => {
            Some(Slip::Swapped)
        }
        ([extra, rest @ ..], other) if equal(rest, other) => {
            Some(if typed[..same].last() == Some(extra) { Slip::Repeated } else { Slip::OneLetter })
        }
        (rest, [_, other @ ..]) if equal(rest, other) => Some(Slip::OneLetter),
        ([_, rest @ ..], [_, other @ ..]) if equal(rest, other) => Some(Slip::OneLetter),
        _ => None,
    }
}
