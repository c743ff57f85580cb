//! A backtracking matcher, many times faster than glibc's on the expressions that scripts use.
//!
//! It follows glibc's rule: the leftmost and longest match, with the groups of the first way to
//! reach it when every choice prefers repeating and the left alternative.

use super::Groups;
use super::parse::{Node, UNBOUNDED};
use crate::pattern::set::Bytes;

const MAX_STEPS: usize = 500;
const UNSET: usize = usize::MAX;

#[derive(Clone, Copy)]
enum Step {
    One(Bytes),
    /// `gives_back` is false where a shorter run could never do better.
    Run {
        set: Bytes,
        least: usize,
        most: usize,
        gives_back: bool,
    },
    /// Goes on, and later tries the other step.
    Fork(usize),
    Jump(usize),
    Mark(usize),
    Start,
    End,
    Accept,
}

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

#[derive(Default)]
pub struct Program {
    steps: Vec<Step>,
    /// What a match can begin with, other than at the start of the text.
    first: Bytes,
    /// An alternative has an anchor. Of two ways to one end, glibc may then take the later.
    avoids_ties: bool,
    /// Where each group starts and ends.
    marks: Vec<usize>,
    retries: Vec<Retry>,
}

impl Program {
    pub fn new(node: &Node, groups: usize) -> Option<Program> {
        let mut program = Program { marks: vec![UNSET; 2 * groups], ..Program::default() };
        program.emit(node)?;
        program.steps.push(Step::Accept);
        program.first = program.first_bytes(0, Bytes::default().complement());
        for index in 0..program.steps.len() {
            if let Step::Run { set, least, most, .. } = program.steps[index] {
                let gives_back = program.first_bytes(index + 1, Bytes::default()).overlaps(set);
                program.steps[index] = Step::Run { set, least, most, gives_back };
            }
        }
        Some(program)
    }

    fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn emit(&mut self, node: &Node) -> Option<()> {
        match *node {
            Node::Set(set) => self.steps.push(Step::One(set)),
            Node::Start => self.steps.push(Step::Start),
            Node::End => self.steps.push(Step::End),
            Node::Sequence(ref nodes) => nodes.iter().try_for_each(|node| self.emit(node))?,
            Node::Choice(ref nodes) => self.emit_choice(nodes)?,
            Node::Group(number, ref inside) => {
                self.push(Step::Mark(2 * number - 2));
                self.emit(inside)?;
                self.push(Step::Mark(2 * number - 1));
            }
            Node::Repeat { ref node, least, most } => match **node {
                Node::Set(set) => self.steps.push(Step::Run { set, least, most, gives_back: true }),
                _ => self.emit_repeat(node, least, most)?,
            },
        }
        (self.steps.len() < MAX_STEPS).then_some(())
    }

    fn emit_choice(&mut self, nodes: &[Node]) -> Option<()> {
        let (last, others) = nodes.split_last()?;
        let (mut jumps, start) = (Vec::new(), self.steps.len());
        for node in others {
            let fork = self.push(Step::Accept);
            self.emit(node)?;
            jumps.push(self.push(Step::Accept));
            self.steps[fork] = Step::Fork(self.steps.len());
        }
        self.emit(last)?;
        self.avoids_ties |= !self.marks.is_empty()
            && self.steps[start..].iter().any(|step| matches!(step, Step::Start | Step::End));
        let end = Step::Jump(self.steps.len());
        jumps.into_iter().for_each(|jump| self.steps[jump] = end);
        Some(())
    }

    /// Spells `x{1,3}` out as glibc does, as `x(x?x)?`, since that decides which way comes first.
    fn emit_repeat(&mut self, node: &Node, least: usize, most: usize) -> Option<()> {
        (0..least).try_for_each(|_| self.emit(node))?;
        let first_fork = self.steps.len();
        self.steps
            .resize(first_fork + if most == UNBOUNDED { 1 } else { most - least }, Step::Accept);
        for fork in (first_fork..self.steps.len()).rev() {
            self.emit(node)?;
            self.steps.extend((most == UNBOUNDED).then_some(Step::Jump(fork)));
            self.steps[fork] = Step::Fork(self.steps.len());
        }
        Some(())
    }

    /// The bytes that can be read first from `step` on, plus `accepted` if nothing need be.
    fn first_bytes(&self, step: usize, accepted: Bytes) -> Bytes {
        let (mut bytes, mut pending, mut seen) =
            (Bytes::default(), vec![step], [false; MAX_STEPS + 1]);
        while let Some(step) = pending.pop() {
            match self.steps[step] {
                _ if std::mem::replace(&mut seen[step], true) => {}
                Step::One(set) => bytes = bytes.union(set),
                Step::Run { set, least, .. } => {
                    bytes = bytes.union(set);
                    pending.extend((least == 0).then_some(step + 1));
                }
                Step::Fork(other) => pending.extend([step + 1, other]),
                Step::Jump(target) => pending.push(target),
                Step::Mark(_) => pending.push(step + 1),
                Step::Start | Step::End => {}
                Step::Accept => bytes = bytes.union(accepted),
            }
        }
        bytes
    }

    /// With `WIDE`, the text is valid UTF-8; without, each byte is a character.
    pub fn search<const WIDE: bool>(
        &mut self,
        text: &[u8],
        groups: &mut Groups,
    ) -> Result<bool, GaveUp> {
        let mut budget = 1000 + 50 * text.len();
        let last_start = if matches!(self.steps[0], Step::Start) { 0 } else { text.len() };
        self.marks.fill(UNSET);
        self.retries.clear();
        for start in 0..=last_start {
            let may_start = start == 0
                || text
                    .get(start)
                    .is_none_or(|&byte| self.first.contains(byte) && !(WIDE && continues(byte)));
            if may_start && self.run::<WIDE>(text, start, groups, &mut budget)? {
                return Ok(true);
            }
        }
        Ok(false)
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
            match self.steps[step - 1] {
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
                    if at == text.len() && !self.avoids_ties {
                        return Ok(true);
                    }
                }
                Step::Accept if best == Some(at) && self.avoids_ties => return Err(GaveUp),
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
