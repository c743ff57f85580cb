//! `jls`: count, select and tally the fields of JSON Lines.

mod number;
mod record;

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use bstr::ByteSlice;
use lexopt::prelude::*;
use smallvec::{SmallVec, smallvec};

use crate::input::Input;
use crate::invocation::{Invocation, Output, misuse, output, unexpected};
use crate::tally::Tally;
use crate::text::push_cell;
use crate::{BuiltIn, FAILURE, Status};
pub use number::Number;

pub const FEAT: BuiltIn = BuiltIn {
    run,
    help: "  -c               count the records (the default)
  -k               tally the names of their fields
  -s FIELD,...     print those fields, with tabs between; . is the whole record
  -t FIELD,...     tally their values, most common first
  -n TOP           only the most common
  -w FIELD=VALUE   only records with that value; != for the others
A field is a path such as user.name or tags.0. A missing one is null.
Numbers are compared by value, so 2 finds 2.0; strings are compared as text.
A bad line is reported with its position and left out, and the status is 1.",
};

const MOST_COMPLAINTS: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Count,
    Keys,
    Select,
    Tally,
}

struct Condition {
    path: String,
    value: String,
    /// The value, if it is one.
    number: Option<Number>,
    equal: bool,
}

impl Condition {
    fn holds(&self, json: &str) -> bool {
        let is_same_number = || self.number.is_some() && Number::parse(json) == self.number;
        (record::unquote(json) == self.value || is_same_number()) == self.equal
    }
}

struct Options {
    action: Action,
    fields: Vec<String>,
    conditions: Vec<Condition>,
    top: u64,
    files: Vec<OsString>,
}

fn parse(invocation: &mut Invocation) -> Result<Options> {
    let (mut actions, mut fields, mut conditions, mut files) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut top = None;
    while let Some(argument) = invocation.arguments.next()? {
        match argument {
            Short('c') | Long("count") => actions.push(Action::Count),
            Short('k') | Long("keys") => actions.push(Action::Keys),
            Short('s' | 't') | Long("select" | "tally") => {
                actions.push(if matches!(argument, Short('s') | Long("select")) {
                    Action::Select
                } else {
                    Action::Tally
                });
                fields.extend(invocation.arguments.value()?.string()?.split(',').map(parse_path));
            }
            Short('n') | Long("top") => top = Some(invocation.number()?),
            Short('w') | Long("where") => {
                conditions.push(parse_condition(&invocation.arguments.value()?.string()?)?)
            }
            Value(path) => files.push(path),
            _ => return Err(unexpected(argument)),
        }
    }
    actions.dedup();
    let action = actions.pop().unwrap_or(Action::Count);
    if !actions.is_empty() {
        return Err(misuse("give only one of -c, -k, -s and -t"));
    }
    if top.is_some() && matches!(action, Action::Count | Action::Select) {
        return Err(misuse("-n goes with -t or -k"));
    }
    Ok(Options { action, fields, conditions, top: top.unwrap_or(u64::MAX), files })
}

/// jq's leading dot is allowed, and `.` alone becomes the empty path.
fn parse_path(text: &str) -> String {
    text.trim().strip_prefix('.').unwrap_or(text.trim()).to_owned()
}

fn parse_condition(text: &str) -> Result<Condition> {
    let (path, value) =
        text.split_once('=').ok_or_else(|| misuse(format!("{text:?} is not FIELD=VALUE")))?;
    let equal = !path.ends_with('!');
    let path = parse_path(path.trim_end_matches('!'));
    Ok(Condition { path, value: value.to_owned(), number: Number::parse(value), equal })
}

fn run(invocation: &mut Invocation) -> Result<Status> {
    let options = parse(invocation)?;
    let paths = options.conditions.iter().map(|condition| &condition.path).chain(&options.fields);
    let paths = paths.map(String::as_str).collect();
    let mut query =
        Query { options: &options, paths, count: 0, tally: Tally::default(), rows: Vec::new() };
    let (mut output, mut bad_lines) = (output(), 0);
    for input in Input::each(&options.files) {
        let mut text = input?.text()?;
        let (name, mut number) = (text.name.clone(), 0_u64);
        while let Some(lines) = text.lines()? {
            for line in lines {
                number += 1;
                if let Err(error) = query.take(line) {
                    bad_lines += 1;
                    if bad_lines <= MOST_COMPLAINTS {
                        invocation
                            .complain(format_args!("{name}: line {number}, {}", describe(&error)));
                    }
                }
            }
            query.flush(&mut output)?;
        }
    }
    query.finish(&mut output)?;
    if bad_lines > MOST_COMPLAINTS {
        invocation.complain(format_args!("{bad_lines} bad lines in all"));
    }
    Ok(if bad_lines > 0 { FAILURE } else { 0 })
}

/// The parser saw one line alone, so its own line number is dropped.
fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    format!(
        "column {}: {}",
        error.column(),
        message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0)
    )
}

struct Query<'a> {
    options: &'a Options,
    /// Those of the conditions, and then those of the fields.
    paths: Vec<&'a str>,
    count: u64,
    tally: Tally,
    /// Selected fields that are yet to be written.
    rows: Vec<u8>,
}

impl Query<'_> {
    fn take(&mut self, line: &[u8]) -> serde_json::Result<()> {
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        let json = line.to_str_lossy();
        let mut found: SmallVec<[&str; 8]> = smallvec![""; self.paths.len()];
        record::find(&json, &self.paths, &mut found)?;
        let (tested, selected) = found.split_at(self.options.conditions.len());
        if !self.options.conditions.iter().zip(tested).all(|(it, value)| it.holds(value)) {
            return Ok(());
        }
        match self.options.action {
            Action::Count => self.count += 1,
            Action::Keys => record::members(&json, |name, _| {
                push_cell(&name, &mut self.rows);
                self.tally.add(&self.rows);
                self.rows.clear();
            })?,
            Action::Select => {
                push_row(selected, &mut self.rows);
                self.rows.push(b'\n');
            }
            Action::Tally => {
                push_row(selected, &mut self.rows);
                self.tally.add(&self.rows);
                self.rows.clear();
            }
        }
        Ok(())
    }

    fn flush(&mut self, output: &mut Output) -> std::io::Result<()> {
        output.write_all(&self.rows)?;
        self.rows.clear();
        output.flush()
    }

    fn finish(self, output: &mut Output) -> std::io::Result<()> {
        if self.options.action == Action::Count {
            writeln!(output, "{}", self.count)?;
        }
        self.tally.print(self.options.top, output)
    }
}

fn push_row(values: &[&str], row: &mut Vec<u8>) {
    for (index, value) in values.iter().enumerate() {
        if index > 0 {
            row.push(b'\t');
        }
        push_cell(&record::unquote(value), row);
    }
}
