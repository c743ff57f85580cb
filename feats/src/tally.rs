//! Counting how often each value occurs.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Default)]
pub struct Tally {
    /// Every distinct value, end to end, which spares an allocation for each.
    values: Vec<u8>,
    /// In the order of `values`.
    rows: Vec<Row>,
    /// Numbers of rows.
    index: HashTable<usize>,
    hasher: RandomState,
}

struct Row {
    value: Range<usize>,
    count: u64,
    /// The value's hash while counting, and eight of its bytes while sorting.
    key: u64,
}

impl Tally {
    pub fn add(&mut self, value: &[u8]) {
        let hash = self.hasher.hash_one(value);
        if let Some(&row) =
            self.index.find(hash, |&row| self.values[self.rows[row].value.clone()] == *value)
        {
            self.rows[row].count += 1;
            return;
        }
        self.index.insert_unique(hash, self.rows.len(), |&row| self.rows[row].key);
        self.rows.push(Row {
            value: self.values.len()..self.values.len() + value.len(),
            count: 1,
            key: hash,
        });
        self.values.extend_from_slice(value);
    }

    /// Prints a count, a tab and a value on each line: most common first, and then in byte order.
    pub fn print(mut self, top: u64, output: &mut impl Write) -> io::Result<()> {
        self.rows.sort_unstable_by_key(|row| Reverse(row.count));
        let ties = self.rows.chunk_by_mut(|a, b| a.count == b.count);
        let rows = ties.flat_map(|tie| {
            sort_by_value(tie, &self.values, 0);
            &*tie
        });
        for row in rows.take(top as usize) {
            let value = &self.values[row.value.clone()];
            for part in [itoa::Buffer::new().format(row.count).as_bytes(), b"\t", value, b"\n"] {
                output.write_all(part)?;
            }
        }
        output.flush()
    }
}

/// Sorts rows whose values share their first `depth` bytes, eight bytes at a time: comparing the values
/// themselves would miss the processor's cache at every step.
fn sort_by_value(rows: &mut [Row], values: &[u8], depth: usize) {
    if rows.len() < 8 || depth > 256 {
        return rows.sort_unstable_by_key(|row| &values[row.value.clone()]);
    }
    for row in &mut *rows {
        let rest = values[row.value.clone()].get(depth..).unwrap_or_default();
        let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        row.key = u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(padded));
    }
    rows.sort_unstable_by_key(|row| row.key);
    for tie in rows.chunk_by_mut(|a, b| a.key == b.key) {
        sort_by_value(tie, values, depth + 8);
    }
}
