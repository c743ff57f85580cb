//! From a tree back to text, in bash's layout. The text parses to a tree that means the same.

mod command;
mod printer;
mod word;

use crate::ast::{Assignment, Command, Word};
use printer::{Layout, Printer};
pub(crate) use word::push_part;

/// A function as `declare -f` shows it, with no final newline.
pub fn function(name: &[u8], body: &Command) -> Vec<u8> {
    let mut out = Vec::new();
    Printer::print(&mut out, Layout::Function, |printer| printer.function(name, body));
    out
}

/// A function as the value of its variable in the environment: `() { ...`.
pub fn exported_function(body: &Command) -> Vec<u8> {
    let mut out = b"() ".to_vec();
    Printer::print(&mut out, Layout::Exported, |printer| printer.function_body(body));
    out
}

/// A command as `jobs` and `BASH_COMMAND` show it.
pub fn command(command: &Command) -> Vec<u8> {
    let mut out = Vec::new();
    Printer::print(&mut out, Layout::Inline, |printer| printer.command(command));
    out
}

pub fn word(word: &Word) -> Vec<u8> {
    let mut out = Vec::new();
    word::push_word(&mut out, word);
    out
}

pub fn assignment(assignment: &Assignment) -> Vec<u8> {
    let mut out = Vec::new();
    word::push_assignment(&mut out, assignment);
    out
}
