//! A backtracking matcher, many times faster than glibc's on the expressions that scripts use.
//!
//! It follows glibc's rule: the leftmost and longest match, with the groups of the first way to
//! reach it when every choice prefers repeating and the left alternative.

use super::Groups;
use super::parse::UNBOUNDED;
use super::program::{Program, Step};
use crate::pattern::set::Bytes;

const UNSET: usize = usize::MAX;

enum Retry {
    At {
        step: usize,
        at: usize,
    },
    /// Goes on after a run that is one character shorter, down to `least`.
    Shorter {
        step: usize,
        at: usize,
        least: usize,
    },
    Unmark {
        mark: usize,
        old: usize,
    },
}

/// The search is better left to the C library: it took too many steps, or met a tie.
pub struct GaveUp;

pub struct Matcher {
    program: Program,
    /// Where each group starts and ends.
    marks: Vec<usize>,
    retries: Vec<Retry>,
}

impl Matcher {
    pub fn new(program: Program) -> Matcher {
        Matcher { program, marks: Vec::new(), retries: Vec::new() }
    }

    /// With `WIDE`, the text is valid UTF-8; without, each byte is a character.
    pub fn search<const WIDE: bool>(
        &mut self,
        text: &[u8],
        groups: &mut Groups,
    ) -> Result<bool, GaveUp> {
        let mut budget = 1000 + 50 * text.len();
        let last_start = if matches!(self.program.steps[0], Step::Start) { 0 } else { text.len() };
        self.marks.clear();
        self.marks.resize(2 * (groups.len() - 1), UNSET);
        self.retries.clear();
        let mut start = 0;
        while start <= last_start {
            let may_start = start == 0
                || text.get(start).is_none_or(|&byte| {
                    self.program.first.contains(byte) && !(WIDE && continues(byte))
                });
            if may_start && self.run::<WIDE>(text, start, groups, &mut budget)? {
                return Ok(true);
            }
            start = if may_start { self.after_leading_run(text, start) } else { start } + 1;
        }
        Ok(false)
    }

    /// If `x*y` fails at the first of some `x`s, it fails at the others.
    fn after_leading_run(&self, text: &[u8], start: usize) -> usize {
        match self.program.steps.iter().find(|step| !matches!(step, Step::Mark(_))) {
            Some(Step::Run { set, most: UNBOUNDED, .. }) => {
                advance::<false>(set, text, start, UNBOUNDED).0
            }
            _ => start,
        }
    }

    #[inline]
    fn run<const WIDE: bool>(
        &mut self,
        text: &[u8],
        start: usize,
        groups: &mut Groups,
        budget: &mut usize,
    ) -> Result<bool, GaveUp> {
        let (mut step, mut at, mut best) = (0, start, None);
        loop {
            step += 1;
            match self.program.steps[step - 1] {
                Step::One(ref set) if text.get(at).is_some_and(|&byte| set.contains(byte)) => {
                    at = advance::<WIDE>(set, text, at, 1).0;
                    continue;
                }
                Step::Run { ref set, least, most, gives_back } => {
                    let (shortest, count) = advance::<WIDE>(set, text, at, least);
                    if count == least {
                        at = advance::<WIDE>(set, text, shortest, most - least).0;
                        *budget = budget.saturating_sub(at - shortest);
                        self.retries.extend(
                            (gives_back && at > shortest).then_some(Retry::Shorter {
                                step,
                                at,
                                least: shortest,
                            }),
                        );
                        continue;
                    }
                }
                Step::Fork(other) => {
                    self.retries.push(Retry::At { step: other, at });
                    continue;
                }
                Step::Jump(target) => {
                    step = target;
                    continue;
                }
                Step::Mark(mark) => {
                    self.retries.push(Retry::Unmark {
                        mark,
                        old: std::mem::replace(&mut self.marks[mark], at),
                    });
                    continue;
                }
                Step::Start if at == 0 => continue,
                Step::End if at == text.len() => continue,
                Step::Accept if best < Some(at) => {
                    best = Some(at);
                    groups[0] = Some(start..at);
                    for (group, [start, end]) in
                        groups[1..].iter_mut().zip(self.marks.as_chunks().0)
                    {
                        *group = (*end != UNSET).then_some(*start..*end);
                    }
                    if at == text.len() && !self.program.avoids_ties {
                        return Ok(true);
                    }
                }
                Step::Accept if best == Some(at) && self.program.avoids_ties => return Err(GaveUp),
                _ => {}
            }
            *budget = budget.checked_sub(1).ok_or(GaveUp)?;
            let Some(retry) = self.retry::<WIDE>(text) else { return Ok(best.is_some()) };
            (step, at) = retry;
        }
    }

    #[inline]
    fn retry<const WIDE: bool>(&mut self, text: &[u8]) -> Option<(usize, usize)> {
        loop {
            match self.retries.pop()? {
                Retry::Unmark { mark, old } => self.marks[mark] = old,
                Retry::At { step, at } => return Some((step, at)),
                Retry::Shorter { step, at, least } => {
                    let at = least
                        + text[least..at]
                            .iter()
                            .rposition(|&byte| !(WIDE && continues(byte)))
                            .unwrap_or(0);
                    self.retries.extend((at > least).then_some(Retry::Shorter { step, at, least }));
                    return Some((step, at));
                }
            }
        }
    }
}

fn continues(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// Passes up to `most` characters of `set`; gives the new position and how many they were.
#[inline]
fn advance<const WIDE: bool>(
    set: &Bytes,
    text: &[u8],
    mut at: usize,
    most: usize,
) -> (usize, usize) {
    let mut count = 0;
    while count < most && text.get(at).is_some_and(|&byte| set.contains(byte)) {
        at += 1;
        count += 1;
        // One byte of a literal is not followed through: the next steps check the others.
        while WIDE && set.contains(0xff) && text.get(at).is_some_and(|&byte| continues(byte)) {
            at += 1;
        }
    }
    (at, count)
}
