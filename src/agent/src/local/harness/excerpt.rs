//! The beginning of a file, which shows whether a request's words are a text, a column or a setting.

use super::command::path;
use super::condense::{bytes_in, cut};
use super::words::topics;
use std::collections::BTreeSet;

const BYTES: usize = 8000;
const LONGEST_LINE: usize = 120;
/// For all the lines that the model is shown.
const MOST_TOKENS: usize = 80;

pub struct Excerpt<'a> {
    pub text: &'a str,
    pub is_whole: bool,
}

impl<'a> Excerpt<'a> {
    /// The command that prints it.
    pub fn command(file: &str) -> String {
        format!("head -c {BYTES} {}", path(file))
    }

    /// `output` is that command's, for a file of that size. Only text has an excerpt.
    pub fn of(output: &'a str, bytes: u64) -> Option<Excerpt<'a>> {
        let is_whole = bytes <= output.len() as u64 + 1;
        let lines = output.rsplit_once('\n').filter(|_| !is_whole).map_or(output, |(all, _)| all);
        let text = lines.trim_start_matches('\u{feff}');
        (!text.contains(['\0', '\u{fffd}'])).then_some(Excerpt { text, is_whole })
    }

    /// A few lines, in their order: each is the one that adds most of the topics, or else other words.
    pub fn varied_lines(&self, asked: &BTreeSet<String>, is_table: bool) -> Vec<String> {
        let lines = self.text.lines().filter(|line| !line.trim().is_empty());
        let lines =
            Vec::from_iter(lines.map(|it| cut(it, LONGEST_LINE)).map(|it| (it, topics(it))));
        let (mut chosen, mut seen, mut size) = (BTreeSet::new(), BTreeSet::new(), 0);
        while chosen.len() < if is_table { 3 } else { 8 } {
            let merit = |at: usize| {
                let (own, is_header) = (&lines[at].1, is_table && at == 0);
                let new = own.difference(&seen);
                let others = new.clone().filter(|it| it.starts_with(char::is_alphabetic)).count();
                let gain = 3 * new.filter(|it| asked.contains(*it)).count() + others.min(2);
                (is_header, gain, own.intersection(asked).count())
            };
            let left = (0..lines.len()).rev().filter(|at| !chosen.contains(at));
            let Some(best) = left.max_by_key(|&at| merit(at)) else { break };
            size += lines[best].0.len();
            if !chosen.is_empty() && (merit(best).1 == 0 || size > bytes_in(MOST_TOKENS, self.text))
            {
                break;
            }
            chosen.insert(best);
            seen.extend(lines[best].1.iter().cloned());
        }
        chosen.into_iter().map(|at| lines[at].0.to_owned()).collect()
    }

    /// How it spells the word, if it has it, and in only one letter case.
    pub fn spelling(&self, word: &str) -> Option<String> {
        let (lower, word) = (self.text.to_ascii_lowercase(), word.to_ascii_lowercase());
        let found = lower.match_indices(&word).map(|(at, _)| at).filter(|at| {
            !self.text[..*at].ends_with(char::is_alphanumeric)
                && !self.text[at + word.len()..].starts_with(char::is_alphanumeric)
        });
        only(found.map(|at| &self.text[at..at + word.len()]).collect()).map(String::from)
    }

    /// Its cells, if `awk -F,` would split them rightly.
    fn table(&self) -> Option<Vec<Vec<&str>>> {
        let rows = Vec::from_iter(self.text.lines().map(|line| Vec::from_iter(line.split(','))));
        let is_even = rows.len() > 1 && rows.iter().all(|row| row.len() == rows[0].len());
        (is_even && rows[0].len() > 1 && !self.text.contains(['"', '\r'])).then_some(rows)
    }

    /// The number of the column of that name.
    pub fn column(&self, name: &str, must_be_numbers: bool) -> Option<String> {
        let rows = self.table()?;
        let is_named = |at: &usize| {
            is_same(rows[0][*at], name) || is_same(&format!("{}s", rows[0][*at]), name)
        };
        let at = only((0..rows[0].len()).filter(is_named).collect())?;
        let numbers = Vec::from_iter(rows[1..].iter().map(|row| row[at].parse::<f64>().ok()));
        // "The biggest invoice" is not the one with the highest number.
        let is_serial = at == 0 && numbers.is_sorted() && !name.to_lowercase().ends_with("id");
        let are_numbers = !numbers.contains(&None) && !is_serial;
        (are_numbers || !must_be_numbers).then(|| (at + 1).to_string())
    }

    /// awk's test for the rows that have this cell, which must be in one column only.
    pub fn test_for_cell(&self, text: &str) -> Option<String> {
        let rows = self.table()?;
        let cells = rows[1..].iter().flat_map(|row| row.iter().zip(1..));
        let is_own = |(cell, _): &(&&str, i32)| cell.eq_ignore_ascii_case(text);
        let (cell, column) = only(cells.filter(is_own).collect())?;
        let is_name = cell.contains(char::is_alphabetic) && !cell.contains('\\');
        is_name.then(|| format!("${column}==\"{cell}\""))
    }

    /// The one line that sets this name, as what comes before its value, and the value: one word.
    pub fn setting(&self, name: &str) -> Option<(&'a str, &'a str)> {
        let is_of_word = |one: char| one.is_alphanumeric() || "_.-/@+".contains(one);
        let settings = self.text.lines().filter_map(|line| {
            let rest = line.trim_start().trim_start_matches("export ").trim_start_matches('"');
            let (key, rest) = rest.split_at(rest.find(|one| !is_of_word(one))?);
            let rest = rest.trim_start_matches([' ', '\t', '=', ':', '"']);
            is_same(key, name).then(|| line.split_at(line.len() - rest.len()))
        });
        let [(start, rest)] = Vec::from_iter(settings)[..] else { return None };
        let (value, after) = rest.split_at(rest.find(|one| !is_of_word(one)).unwrap_or(rest.len()));
        let after = after.split('#').next()?.trim_end_matches([' ', '"', ',', ';']);
        (self.is_whole && !value.is_empty() && after.is_empty()).then_some((start, value))
    }
}

/// "unit price" is `Unit_Price`.
fn is_same(one: &str, other: &str) -> bool {
    String::from_iter(aish_store::words(one)) == String::from_iter(aish_store::words(other))
}

/// What all of them are, if they are alike.
fn only<T: PartialEq>(mut all: Vec<T>) -> Option<T> {
    all.dedup();
    all.pop().filter(|_| all.is_empty())
}
