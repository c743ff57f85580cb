//! An expression as steps for the matcher.

use super::parse::{Node, UNBOUNDED};
use crate::pattern::set::Bytes;

const MAX_STEPS: usize = 500;

#[derive(Clone, Copy)]
pub enum Step {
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

#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    /// What a match can begin with, other than at the start of the text.
    pub first: Bytes,
    /// An alternative has an anchor. Of two ways to one end, glibc may then take the later.
    pub avoids_ties: bool,
}

impl Program {
    pub fn new(node: &Node) -> Option<Program> {
        let mut program = Program::default();
        program.emit(node)?;
        program.steps.push(Step::Accept);
        program.avoids_ties &= program.steps.iter().any(|step| matches!(step, Step::Mark(_)));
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
        self.avoids_ties |=
            self.steps[start..].iter().any(|step| matches!(step, Step::Start | Step::End));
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
}
