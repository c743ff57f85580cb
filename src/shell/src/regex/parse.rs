//! Parses the expressions whose meaning is beyond doubt. For all others, invalid ones included,
//! the answer is `None` and the C library decides.

use super::scan::after_bracket;
use crate::pattern::delimited;
use crate::pattern::set::{Bytes, class};

pub const UNBOUNDED: usize = usize::MAX;
const MAX_DEPTH: usize = 20;
const MAX_COUNT: usize = 255;

pub enum Node {
    /// One character. Either all bytes beyond ASCII are members, or none, or it is one such byte.
    Set(Bytes),
    Start,
    End,
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(usize, Box<Node>),
    Repeat {
        node: Box<Node>,
        least: usize,
        most: usize,
    },
}

impl Node {
    fn may_be_empty(&self) -> bool {
        match self {
            Node::Set(_) => false,
            Node::Start | Node::End => true,
            Node::Sequence(nodes) => nodes.iter().all(Node::may_be_empty),
            Node::Choice(nodes) => nodes.iter().any(Node::may_be_empty),
            Node::Group(_, node) => node.may_be_empty(),
            Node::Repeat { node, least, .. } => *least == 0 || node.may_be_empty(),
        }
    }

    /// Whether anchors stand only at the very ends. Elsewhere, glibc lets them match at newlines.
    fn anchors_are_plain(&self, first: bool, last: bool) -> bool {
        match self {
            Node::Set(_) => true,
            Node::Start => first,
            Node::End => last,
            Node::Sequence(nodes) => nodes.iter().enumerate().all(|(at, node)| {
                node.anchors_are_plain(first && at == 0, last && at + 1 == nodes.len())
            }),
            Node::Choice(nodes) => nodes.iter().all(|node| node.anchors_are_plain(first, last)),
            Node::Group(_, node) => node.anchors_are_plain(first, last),
            Node::Repeat { node, .. } => node.anchors_are_plain(false, false),
        }
    }
}

/// Gives the ASCII members of a bracket expression.
pub type Probe<'a> = &'a dyn Fn(&[u8]) -> Option<Bytes>;

pub struct Parser<'a> {
    pub rest: &'a [u8],
    pub ignore_case: bool,
    /// Present where brackets depend on the locale's tables.
    pub probe: Option<Probe<'a>>,
    pub groups: usize,
    /// Set once the expression turns out to need the locale's tables for text beyond ASCII.
    pub ascii_only: bool,
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Option<Node> {
        self.choice(0).filter(|node| self.rest.is_empty() && node.anchors_are_plain(true, true))
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.rest.split_off_first().is_some()
    }

    fn choice(&mut self, depth: usize) -> Option<Node> {
        let mut branches = vec![self.sequence(depth)?];
        while self.eat(b'|') {
            branches.push(self.sequence(depth)?);
        }
        if branches.len() == 1 { branches.pop() } else { Some(Node::Choice(branches)) }
    }

    fn sequence(&mut self, depth: usize) -> Option<Node> {
        let mut nodes = Vec::new();
        while !matches!(self.rest, [] | [b'|' | b')', ..]) {
            let is_wide = !self.rest[0].is_ascii();
            let node = self.atom(depth)?;
            nodes.push(match self.repetition()? {
                None => node,
                Some(_) if is_wide || node.may_be_empty() => return None,
                Some((least, most)) => Node::Repeat { node: Box::new(node), least, most },
            });
        }
        (!nodes.is_empty()).then_some(Node::Sequence(nodes))
    }

    fn repetition(&mut self) -> Option<Option<(usize, usize)>> {
        let bounds = match self.rest.first() {
            Some(b'*') => (0, UNBOUNDED),
            Some(b'+') => (1, UNBOUNDED),
            Some(b'?') => (0, 1),
            Some(b'{') => {
                self.eat(b'{');
                let least = self.count()?;
                let most = match self.eat(b',') {
                    true if self.rest.starts_with(b"}") => UNBOUNDED,
                    true => self.count()?,
                    false => least,
                };
                (self.rest.starts_with(b"}") && least.max(1) <= most).then_some((least, most))?
            }
            _ => return Some(None),
        };
        self.rest = &self.rest[1..];
        Some(Some(bounds))
    }

    fn count(&mut self) -> Option<usize> {
        let digits = self
            .rest
            .split_off(..self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
        str::from_utf8(digits).ok()?.parse().ok().filter(|&count| count <= MAX_COUNT)
    }

    fn atom(&mut self, depth: usize) -> Option<Node> {
        let start = self.rest;
        let literal = match *self.rest.split_off_first()? {
            b'*' | b'+' | b'?' | b'{' => return None,
            b'^' => return Some(Node::Start),
            b'$' => return Some(Node::End),
            b'.' => return Some(Node::Set(Bytes::default().complement())),
            b'(' => {
                self.groups += 1;
                let number = self.groups;
                let inside = (depth < MAX_DEPTH).then(|| self.choice(depth + 1))??;
                return self.eat(b')').then(|| Node::Group(number, Box::new(inside)));
            }
            b'[' => {
                self.rest = after_bracket(self.rest)?;
                return self.bracket(&start[..start.len() - self.rest.len()]).map(Node::Set);
            }
            b'\\' => match *self.rest.split_off_first()? {
                b'w' => return self.bracket(b"[[:alnum:]_]").map(Node::Set),
                b's' => return self.bracket(b"[[:space:]]").map(Node::Set),
                b'S' => return self.bracket(b"[^[:space:]]").map(Node::Set),
                b'<' | b'>' | b'`' | b'\'' => return None,
                byte => (byte.is_ascii() && !byte.is_ascii_alphanumeric()).then_some(byte)?,
            },
            byte => byte,
        };
        let set = Bytes::of(&[literal]);
        Some(Node::Set(if self.ignore_case { set.with_both_cases() } else { set }))
    }

    fn bracket(&mut self, whole: &[u8]) -> Option<Bytes> {
        let inside = Some(&whole[1..whole.len() - 1]).filter(|inside| inside.is_ascii())?;
        if let Some(probe) = self.probe {
            self.ascii_only = true;
            return probe(whole);
        }
        let negated = inside.starts_with(b"^");
        let (mut members, all) = (Bytes::default(), &inside[usize::from(negated)..]);
        let mut rest = all;
        while !rest.is_empty() {
            rest = match rest {
                [b'[', b':' | b'.' | b'=', ..] => {
                    let (name, rest) = delimited(rest, b':')
                        .filter(|(name, _)| !matches!(*name, b"word" | b"ascii"))?;
                    self.ascii_only |= name != b"digit";
                    members = members.union(class(name)?.0);
                    rest
                }
                [b'-', _, ..] if rest.len() < all.len() => return None,
                [first, b'-', last, rest @ ..] => {
                    (first <= last && *last != b'[')
                        .then(|| members.insert_range(*first, *last))?;
                    rest
                }
                _ => {
                    members.insert(rest[0]);
                    &rest[1..]
                }
            };
        }
        Some(if negated { members.complement() } else { members })
    }
}
