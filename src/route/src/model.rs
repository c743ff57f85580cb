//! Weighs the evidence: a logistic regression over the words, classes and shape of a line.
//! `examples/train` makes the weights, and must be run again after any change to the features.

use crate::lexicon::Class;
use crate::reading::Reading;
use crate::table::{Key, Table};
use crate::token::Token;

/// A stored weight is a signed byte, in these units of log-odds.
pub const WEIGHT_UNIT: f32 = 1.0 / 32.0;

const WEIGHTS: Table = Table::new(include_bytes!("../data/weights.bin"));

/// The log-odds that the line is natural language.
pub fn score(reading: &Reading) -> f32 {
    let weights = features(reading).into_iter().filter_map(|key| WEIGHTS.get(key));
    weights.map(|weight| f32::from(weight.cast_signed())).sum::<f32>() * WEIGHT_UNIT
}

/// Each feature counts once, so that a long command quoted in a question cannot outvote it.
pub fn features(reading: &Reading) -> Vec<Key> {
    let mut keys = Vec::with_capacity(32 + 4 * reading.tokens.len());
    opening(reading, &mut keys);
    body(&reading.tokens, &mut keys);
    proportions(reading, &mut keys);
    keys.sort_unstable();
    keys.dedup();
    keys
}

macro_rules! feature {
    ($keys:ident, $name:literal $(, $part:expr)*) => {
        $keys.push(const { Key::of($name.as_bytes()) }$(.and($part as u64))*)
    };
}

/// Stands for the token after the last.
const END: u64 = 0xff;

fn class_at(tokens: &[Token], index: usize) -> u64 {
    tokens.get(index).map_or(END, |token| token.class as u64)
}

fn word_at(tokens: &[Token], index: usize) -> u64 {
    tokens.get(index).map_or(END, |token| match token.class {
        class if class.is_word() => token.key.bits(),
        class => class as u64,
    })
}

/// The kind of the first word: its kind of tool, or failing that its class.
fn head_kind(reading: &Reading) -> u64 {
    let head = &reading.tokens[0];
    let kind = head.tool.map_or(head.class as u64, |tool| END - tool as u64);
    kind << 8 | reading.head as u64
}

/// The first three tokens say most: `git push origin` against `git is slow`.
fn opening(reading: &Reading, keys: &mut Vec<Key>) {
    let tokens = &reading.tokens[..];
    let head = &tokens[0];
    let (kind, name) = (head_kind(reading), head.key.bits());
    let (second, third) = (class_at(tokens, 1), class_at(tokens, 2));
    let is_tool = |index: usize| tokens.get(index).is_some_and(|token| token.tool.is_some());
    let name_like = head.tool.is_some() || !head.common;

    feature!(keys, "bias");
    feature!(keys, "kind", kind);
    feature!(keys, "head", head.class, head.common, head.tool.is_some(), reading.head);
    feature!(keys, "capital", head.is_capitalised(), head.common, head.tool.is_some());
    feature!(keys, "name", name);
    feature!(keys, "second", second, name_like);
    feature!(keys, "second word", word_at(tokens, 1), name_like);
    feature!(keys, "second, third", second, third);
    feature!(keys, "second word, third", word_at(tokens, 1), third);
    feature!(keys, "kind, second", kind, second);
    feature!(keys, "kind, second word", kind, word_at(tokens, 1));
    feature!(keys, "kind, second, third", kind, second, third);
    feature!(keys, "kind, tools", kind, is_tool(1), is_tool(2));
    feature!(keys, "kind, last", kind, class_at(tokens, tokens.len() - 1));
    feature!(keys, "name, second", name, second);
    feature!(keys, "name, second, third", name, second, third);
    feature!(keys, "name, second word", name, word_at(tokens, 1));
    feature!(keys, "name, length", name, tokens.len().min(6));
}

fn body(tokens: &[Token], keys: &mut Vec<Key>) {
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let (next, after) = (class_at(tokens, index + 1), class_at(tokens, index + 2));
        feature!(keys, "class", token.class);
        feature!(keys, "pair", token.class, next);
        feature!(keys, "triple", token.class, next, after);
        if token.class.is_word() {
            feature!(keys, "word", token.key.bits());
            feature!(keys, "word, next", token.key.bits(), next);
        }
        if token.class.is_grammar() {
            feature!(keys, "before, word", class_at(tokens, index - 1), token.key.bits());
        }
        if tokens[index - 1].class.ends_command() {
            feature!(keys, "later head", tokens[index - 1].class, token.tool.is_some());
        }
    }
}

fn proportions(reading: &Reading, keys: &mut Vec<Key>) {
    let kind = head_kind(reading);
    let grammar = reading.count(Class::is_grammar).min(4);
    let syntax = reading.count(Class::is_syntax).min(3);
    let files = reading.count(|class| class == Class::ExistingFile).min(2);
    let only_tools =
        reading.tokens.iter().all(|token| token.tool.is_some() && !token.class.is_grammar());
    let runs =
        reading.tokens.split(|token| !token.class.is_word() && !token.class.is_punctuation());
    let longest_run = runs.map(<[Token]>::len).max().unwrap_or(0).min(7);
    let opening_run = reading.tokens.iter().take_while(|token| !token.class.is_syntax()).count();

    feature!(keys, "grammar, syntax", grammar, syntax);
    feature!(keys, "files, grammar", files, grammar, reading.tokens.len().min(5));
    feature!(keys, "kind, only tools", kind, only_tools);
    feature!(keys, "second word, grammar", word_at(&reading.tokens, 1), grammar.min(2), syntax > 0);
    feature!(keys, "name, grammar", reading.tokens[0].key.bits(), grammar.min(2));
    feature!(keys, "kind, grammar", kind, grammar, syntax > 0);
    feature!(keys, "run", longest_run, syntax > 0);
    feature!(keys, "kind, run", kind, longest_run);
    feature!(keys, "opening run", opening_run.min(6), syntax > 0, reading.head);
}
