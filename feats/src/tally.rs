//! Counting how often each value occurs.

use std::hash::BuildHasher;
use std::io::{self, Write};
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Default)]
pub struct Tally {
    /// Every distinct value, end to end, which spares an allocation for each.
    values: Vec<u8>,
    rows: HashTable<Row>,
    hasher: RandomState,
}

struct Row {
    value: Range<usize>,
    /// Kept, so that growing the table need not read the values.
    hash: u64,
    count: u64,
}

impl Tally {
    pub fn add(&mut self, value: &[u8]) {
        let hash = self.hasher.hash_one(value);
        if let Some(row) = self.rows.find_mut(hash, |row| self.values[row.value.clone()] == *value)
        {
            row.count += 1;
            return;
        }
        let start = self.values.len();
        self.values.extend_from_slice(value);
        self.rows.insert_unique(
            hash,
            Row { value: start..self.values.len(), hash, count: 1 },
            |row| row.hash,
        );
    }

    /// Prints a count, a tab and a value on each line: most common first, and then in byte order.
    pub fn print(self, top: u64, output: &mut impl Write) -> io::Result<()> {
        let sortable = |row: Row| (std::cmp::Reverse(row.count), &self.values[row.value]);
        let mut rows: Vec<_> = self.rows.into_iter().map(sortable).collect();
        if top < rows.len() as u64 {
            rows.select_nth_unstable(top as usize);
            rows.truncate(top as usize);
        }
        rows.sort_unstable();
        for (count, value) in rows {
            for part in [itoa::Buffer::new().format(count.0).as_bytes(), b"\t", value, b"\n"] {
                output.write_all(part)?;
            }
        }
        output.flush()
    }
}
