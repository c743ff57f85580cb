//! A file of rows, read as a table whose names need no quotes in SQL.

use std::collections::HashSet;
use std::path::Path;

use aish_protocol::escape;
use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use rusqlite::{Connection, params_from_iter};
use serde_json::Value;

use super::number;
use crate::text::Text;

/// A description lists all of a column's values if there are no more than this.
const FEW_VALUES: usize = 6;
const LONGEST_SAMPLE: usize = 40;
/// SQLite allows no more.
const MOST_COLUMNS: usize = 2000;

pub struct Table {
    name: String,
    columns: Vec<Column>,
}

/// Its cells are kept end to end, as a string for each would take several times the file's size.
#[derive(Default)]
struct Column {
    name: String,
    text: String,
    ends: Vec<usize>,
    is_numeric: bool,
}

impl Table {
    pub fn read(mut text: Text, database: &Connection) -> Result<Table> {
        let mut bytes = Vec::new();
        while let Some(block) = text.block()? {
            bytes.extend_from_slice(block);
        }
        let (columns, decimal_marks) = match (bytes.trim_ascii_start(), separator(&bytes)) {
            ([b'[' | b'{', ..], _) => (from_json(&bytes.to_str_lossy()), "."),
            (_, b',') => (from_csv(&bytes, b','), "."),
            (_, b';') => (from_csv(&bytes, b';'), ",."),
            (_, tab) => (from_csv(&bytes, tab), ".,"),
        };
        let mut columns = columns.context(text.name.clone())?;
        ensure!(!columns.is_empty(), "{}: it has no columns", text.name);
        let mut taken = HashSet::new();
        for (column, place) in columns.iter_mut().zip(1..) {
            column.find_numbers(decimal_marks);
            column.name = plain_name(&column.name, database);
            while !taken.insert(column.name.clone()) {
                column.name += &format!("_{place}");
            }
        }
        let title = Path::new(&text.name).file_stem().unwrap_or_default().to_string_lossy();
        Ok(Table { name: plain_name(&title, database), columns })
    }

    pub fn store(&self, database: &Connection) -> rusqlite::Result<()> {
        let (name, columns) = (&self.name, &self.columns);
        let declare = |it: &Column| format!("{} {} COLLATE NOCASE", it.name, it.kind());
        let declared = Vec::from_iter(columns.iter().map(declare)).join(", ");
        database.execute(&format!("CREATE TABLE {name} ({declared})"), [])?;
        let marks = vec!["?"; columns.len()].join(", ");
        let mut insert = database.prepare(&format!("INSERT INTO {name} VALUES ({marks})"))?;
        for row in 0..columns[0].ends.len() {
            insert.execute(params_from_iter(columns.iter().map(|column| column.cell(row))))?;
        }
        Ok(())
    }

    pub fn description(&self) -> String {
        let lines = self.columns.iter().map(|column| {
            format!("  {} {}, -- {}\n", column.name, column.kind(), column.samples())
        });
        format!("CREATE TABLE {} (\n{});", self.name, String::from_iter(lines))
    }
}

impl Column {
    fn named(name: &str) -> Column {
        Column { name: name.into(), ..Column::default() }
    }

    fn push(&mut self, cell: &str) {
        self.text += cell.trim();
        self.ends.push(self.text.len());
    }

    fn cell(&self, row: usize) -> Option<&str> {
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Some(&self.text[start..self.ends[row]]).filter(|cell| !cell.is_empty())
    }

    fn values(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).filter_map(|row| self.cell(row))
    }

    /// `decimal_marks` are those that the file may use, the likeliest first.
    fn find_numbers(&mut self, decimal_marks: &str) {
        self.is_numeric = !self.text.is_empty() && self.values().all(number::is_plain);
        // With no comma, `192.168.100.200` is no number.
        let mut marks = decimal_marks.chars().filter(|&it| it == '.' || self.text.contains(it));
        if !self.is_numeric
            && let Some(numbers) = marks.find_map(|mark| self.as_numbers(mark))
        {
            *self = numbers;
        }
    }

    /// The column with plain numbers, if all of its values are numbers of one unit, or stand for none.
    fn as_numbers(&self, decimal_mark: char) -> Option<Column> {
        let unit = number::unit(self.values().find(|value| !number::is_missing(value))?);
        let mut numbers = Column { is_numeric: true, ..Column::named(&self.name) };
        for row in 0..self.ends.len() {
            match self.cell(row).filter(|cell| !number::is_missing(cell)) {
                None => numbers.push(""),
                Some(cell) if number::unit(cell) != unit => return None,
                Some(cell) => numbers.push(&number::made_plain(cell, decimal_mark)?),
            }
        }
        Some(numbers)
    }

    /// Whole numbers are REAL too, or a division would drop its remainder.
    fn kind(&self) -> &'static str {
        if self.is_numeric { "REAL" } else { "TEXT" }
    }

    fn samples(&self) -> String {
        let mut distinct = Vec::new();
        for value in self.values() {
            if distinct.len() <= FEW_VALUES && !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        let mark = if self.is_numeric { "" } else { "'" };
        let are_few = distinct.len() <= FEW_VALUES && !mark.is_empty();
        let shown = distinct.iter().take(if are_few { FEW_VALUES } else { 1 }).map(|value| {
            let value = &value[..value.floor_char_boundary(LONGEST_SAMPLE)];
            format!("{mark}{}{mark}", escape::line(value.as_bytes()))
        });
        let null = (self.values().count() < self.ends.len()).then(|| "NULL".into());
        let all = Vec::from_iter(shown.chain(null)).join(", ");
        if are_few { all } else { format!("like {all}") }
    }
}

/// "Unit Price" is `unit_price`, and "order", which SQL has taken, is `order_`.
fn plain_name(name: &str, database: &Connection) -> String {
    let words = name.split(|one: char| !one.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = Vec::from_iter(words).join("_").to_lowercase();
    if !name.starts_with(char::is_alphabetic) {
        return format!("_{name}");
    }
    let is_free = database.prepare(&format!("SELECT {name} FROM (SELECT 1 AS {name})")).is_ok();
    if is_free { name } else { name + "_" }
}

/// The one that the header has most of.
fn separator(bytes: &[u8]) -> u8 {
    let header = bytes.trim_ascii_start().lines().next().unwrap_or_default();
    let unquoted = || header.split_str("\"").step_by(2).flatten();
    let uses = |mark: &u8| unquoted().filter(|byte| *byte == mark).count();
    b"\t;,".iter().copied().max_by_key(uses).unwrap_or(b',')
}

fn from_csv(bytes: &[u8], mark: u8) -> Result<Vec<Column>> {
    // Between tabs, a quote is part of the cell, unless the header shows that cells are quoted.
    let has_quotes = mark != b'\t' || bytes.trim_ascii_start().starts_with(b"\"");
    let mut reader =
        csv::ReaderBuilder::new().delimiter(mark).quoting(has_quotes).from_reader(bytes);
    let names = reader.byte_headers()?.iter();
    let mut columns = Vec::from_iter(names.map(|name| Column::named(&name.to_str_lossy())));
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        columns.iter_mut().zip(&record).for_each(|(own, cell)| own.push(&cell.to_str_lossy()));
    }
    Ok(columns)
}

fn from_json(text: &str) -> Result<Vec<Column>> {
    let (mut columns, mut names, mut rows) = (Vec::new(), HashSet::new(), 0);
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        let records = match value? {
            Value::Array(records) => records,
            record => vec![record],
        };
        for record in records {
            let Value::Object(record) = record else { bail!("row {} is no object", rows + 1) };
            for name in record.keys() {
                if !names.contains(name) {
                    ensure!(names.len() < MOST_COLUMNS, "it has over {MOST_COLUMNS} columns");
                    names.insert(name.clone());
                    columns.push(Column { ends: vec![0; rows], ..Column::named(name) });
                }
            }
            for column in &mut columns {
                match record.get(&column.name) {
                    None | Some(Value::Null) => column.push(""),
                    Some(Value::String(text)) => column.push(text),
                    Some(other) => column.push(&other.to_string()),
                }
            }
            rows += 1;
        }
    }
    Ok(columns)
}
