//! Counting how often each value occurs.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::hint::black_box;
use std::io::{self, Write};
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

/// A table with more rows than this outgrows the processor's cache. Its memory is then touched for
/// a batch of values ahead of their use, so that the waits overlap.
const CACHED_ROWS: usize = 8192;
const BATCH: usize = 32;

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

impl Default for Tally {
    /// Room that is never touched is free, whereas growing touches each page twice.
    fn default() -> Self {
        let (values, rows) = (Vec::with_capacity(1 << 20), Vec::with_capacity(1 << 15));
        Self { values, rows, index: HashTable::new(), hasher: RandomState::default() }
    }
}

impl Tally {
    pub fn add(&mut self, value: &[u8]) {
        self.add_hashed(value, self.hasher.hash_one(value));
    }

    pub fn add_all<'a>(&mut self, mut values: impl Iterator<Item = &'a [u8]>) {
        if self.rows.len() < CACHED_ROWS {
            return values.for_each(|value| self.add(value));
        }
        let mut batch = Vec::with_capacity(BATCH);
        loop {
            let hashed = |value| (value, self.hasher.hash_one(value));
            batch.extend(values.by_ref().take(BATCH).map(hashed));
            if batch.is_empty() {
                return;
            }
            let likely = batch.iter().filter_map(|(_, hash)| self.index.find(*hash, |_| true));
            let likely: SmallVec<[&usize; BATCH]> = likely.collect();
            touch(likely.into_iter().map(|row| &self.rows[*row]), &self.values);
            batch.drain(..).for_each(|(value, hash)| self.add_hashed(value, hash));
        }
    }

    fn add_hashed(&mut self, value: &[u8], hash: u64) {
        if let Some(&row) =
            self.index.find(hash, |&row| self.values[self.rows[row].value.clone()] == *value)
        {
            self.rows[row].count += 1;
            return;
        }
        if self.index.len() == self.index.capacity() {
            self.grow_index();
        }
        self.index.insert_unique(hash, self.rows.len(), |&row| self.rows[row].key);
        self.rows.push(Row {
            value: self.values.len()..self.values.len() + value.len(),
            count: 1,
            key: hash,
        });
        self.values.extend_from_slice(value);
    }

    /// Going through the rows in their own order misses the cache less than the table's growing would.
    fn grow_index(&mut self) {
        self.index = HashTable::new();
        self.index.reserve((self.rows.len() * 2).max(200), |_| 0);
        for (number, row) in self.rows.iter().enumerate() {
            self.index.insert_unique(row.key, number, |&row| self.rows[row].key);
        }
    }

    /// Prints a count, a tab and a value on each line: most common first, and then in byte order.
    pub fn print(mut self, top: u64, output: &mut impl Write) -> io::Result<()> {
        self.rows.sort_unstable_by_key(|row| Reverse(row.count));
        let mut left = top as usize;
        for tie in self.rows.chunk_by_mut(|a, b| a.count == b.count) {
            if left == 0 {
                break;
            }
            sort_by_value(tie, &self.values, 0);
            let shown = &tie[..left.min(tie.len())];
            print_tie(shown, &self.values, output)?;
            left -= shown.len();
        }
        output.flush()
    }
}

fn print_tie(rows: &[Row], values: &[u8], output: &mut impl Write) -> io::Result<()> {
    let count = format!("{}\t", rows[0].count);
    for batch in rows.chunks(BATCH) {
        touch(batch.iter(), values);
        for row in batch {
            for part in [count.as_bytes(), &values[row.value.clone()], b"\n"] {
                output.write_all(part)?;
            }
        }
    }
    Ok(())
}

/// Brings the rows' values into the cache.
fn touch<'a>(rows: impl Iterator<Item = &'a Row>, values: &[u8]) {
    let byte = |at: usize| values.get(at).copied().unwrap_or(0);
    black_box(rows.fold(0, |sum, row| sum ^ byte(row.value.start) ^ byte(row.value.end)));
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
