//! Which memories and skills are duplicates, stale, or of no use.

use super::usage::{Count, DAYS, Usage};
use super::{Item, Kind};
use crate::local::cosine;
use aish_store::Topic;
use std::cmp::Reverse;
use std::fmt;
use std::mem::discriminant;

/// The cosines, of words and of embeddings, from which two items say the same.
const SAME_WORDS: f64 = 0.7;
const SAME_MEANING: f64 = 0.8;

/// With fewer turns, that an item was not loaded shows nothing.
const ENOUGH_TURNS: usize = 20;
const OFTEN: usize = 5;

pub enum Reason {
    /// Of this other item, which is kept.
    Duplicate(String),
    PathIsGone(String),
    NotLoaded {
        turns: usize,
    },
    NeverUsed {
        loaded: usize,
    },
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Duplicate(other) => write!(formatter, "it says much the same as the {other}"),
            Reason::PathIsGone(path) => write!(formatter, "it names {path}, which is not there"),
            Reason::NotLoaded { turns } => {
                write!(formatter, "none of the {turns} turns of the last {DAYS} days loaded it")
            }
            Reason::NeverUsed { loaded } => {
                write!(formatter, "it was loaded {loaded} times, and no reply drew on it")
            }
        }
    }
}

/// Each with the index of its item. `vectors` is empty, or has one for each item.
pub fn find(items: &[Item], usage: &Usage, vectors: &[Vec<f32>]) -> Vec<(usize, Reason)> {
    let topics = Vec::from_iter(items.iter().map(|item| Topic::of(&item.summary)));
    let are_alike = |one: usize, other: usize| {
        discriminant(&items[one].kind) == discriminant(&items[other].kind)
            && (topics[one].likeness(&topics[other]) >= SAME_WORDS
                || !vectors.is_empty() && cosine(&vectors[one], &vectors[other]) >= SAME_MEANING)
    };
    // Of two that are alike, the first in this order is kept.
    let mut order = Vec::from_iter(0..items.len());
    order.sort_by_key(|&index| {
        let item = &items[index];
        (!item.is_pinned(), Reverse(usage.counts[index].used), item.age_in_days)
    });
    let (mut kept, mut findings) = (Vec::new(), Vec::new());
    for index in order {
        let twin = || kept.iter().find(|&&other| are_alike(index, other));
        let reason = disuse(&items[index], usage.counts[index], usage.turns)
            .or_else(|| twin().map(|&other: &usize| Reason::Duplicate(items[other].to_string())));
        match reason.filter(|_| !items[index].is_pinned()) {
            Some(reason) => findings.push((index, reason)),
            None => kept.push(index),
        }
    }
    findings
}

fn disuse(item: &Item, Count { loaded, used }: Count, turns: usize) -> Option<Reason> {
    // A skill may name a file that it is to make.
    if let (Kind::Memory(_), Some(path)) = (&item.kind, missing_path(&item.text)) {
        return Some(Reason::PathIsGone(path.into()));
    }
    match (loaded, used) {
        (0, _) if turns >= ENOUGH_TURNS && item.age_in_days >= DAYS.into() => {
            Some(Reason::NotLoaded { turns })
        }
        (OFTEN.., 0) => Some(Reason::NeverUsed { loaded }),
        _ => None,
    }
}

/// Only a path in the home counts, since any other may be another machine's.
fn missing_path(text: &str) -> Option<&str> {
    let home = std::env::home_dir()?;
    let words = text.split(|c: char| c.is_whitespace() || "`'\"(),;".contains(c));
    words.map(|word| word.trim_end_matches(['.', ':', '!', '?'])).find(|word| {
        let path = word.strip_prefix("~/").map_or_else(|| word.into(), |rest| home.join(rest));
        let is_literal = !word.contains(['*', '?', '$', '<', '{', '[']);
        is_literal && path.starts_with(&home) && path.try_exists().is_ok_and(|exists| !exists)
    })
}
