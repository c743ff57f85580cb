//! `qry`: SQL on tables that are kept as text.

mod number;
mod table;

use std::io::Write;

use anyhow::{Result, anyhow, ensure};
use lexopt::prelude::*;
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::input::Input;
use crate::invocation::{Invocation, misuse, output, print, unexpected};
use crate::text::push_cell;
use crate::{BuiltIn, Status};
use table::Table;

pub const FEAT: BuiltIn = BuiltIn {
    run,
    help: "  -H  print the names of the result's columns first
  -c  take no query, and describe each table: its name, columns and some values
QUERY is one SELECT, in SQLite's dialect. A FILE is CSV or TSV with a header, a JSON array of
objects, or JSON Lines. Its table has its name, without the extension. Empty cells are NULL,
and text is compared in any letter case. Each line is a row, with tabs between its cells.",
};

fn run(invocation: &mut Invocation) -> Result<Status> {
    let (mut has_header, mut describes, mut operands) = (false, false, Vec::new());
    while let Some(argument) = invocation.arguments.next()? {
        match argument {
            Short('H') | Long("header") => has_header = true,
            Short('c') | Long("columns") => describes = true,
            Value(operand) => operands.push(operand),
            _ => return Err(unexpected(argument)),
        }
    }
    let (query, paths) = match operands.split_first() {
        _ if describes => (None, &operands[..]),
        Some((query, paths)) => (Some(query.to_string_lossy()), paths),
        None => return Err(misuse("a query is needed")),
    };
    let database = Connection::open_in_memory()?;
    database.execute_batch("PRAGMA temp_store = MEMORY; BEGIN")?;
    for input in Input::each(paths) {
        let table = Table::read(input?.text()?, &database)?;
        match query {
            Some(_) => table.store(&database).map_err(briefly)?,
            None => print(table.description())?,
        }
    }
    query.map(|query| answer(&database, &query, has_header)).transpose()?;
    Ok(0)
}

fn answer(database: &Connection, query: &str, has_header: bool) -> Result<()> {
    let mut statement = database.prepare(query).map_err(briefly)?;
    let width = statement.column_count();
    // SQLite counts ATTACH as reading, though it makes a file. It has no columns.
    ensure!(statement.readonly() && width > 0, "the query must be a SELECT");
    let mut output = output();
    let mut write = |cells: Vec<String>| {
        let mut line = Vec::new();
        for (index, cell) in cells.iter().enumerate() {
            line.extend((index > 0).then_some(b'\t'));
            push_cell(cell, &mut line);
        }
        line.push(b'\n');
        output.write_all(&line)
    };
    if has_header {
        write(statement.column_names().map(String::from).collect())?;
    }
    let mut rows = statement.query([]).map_err(briefly)?;
    while let Some(row) = rows.next().map_err(briefly)? {
        write((0..width).map(|index| shown(row.get_ref_unwrap(index))).collect())?;
    }
    Ok(output.flush()?)
}

fn shown(value: ValueRef) -> String {
    match value {
        ValueRef::Null => String::new(),
        ValueRef::Integer(number) => number.to_string(),
        // Digits past the fifteenth are only the error of binary fractions.
        ValueRef::Real(number) => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}

/// SQLite's own words, without the query and the codes.
fn briefly(error: rusqlite::Error) -> anyhow::Error {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => anyhow!(msg),
        error => anyhow!(error.to_string()),
    }
}
