//! The form in which the word model ships: sorted hashes, searched where they lie.

/// The hash of a word or a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    /// Ignores ASCII letter case.
    pub const fn of(text: &[u8]) -> Key {
        let mut key = Key(0xcbf2_9ce4_8422_2325);
        let mut index = 0;
        while index < text.len() {
            key = key.and(text[index].to_ascii_lowercase() as u64);
            index += 1;
        }
        key
    }

    /// The key of this and `part` together, in that order.
    pub const fn and(self, part: u64) -> Key {
        let mixed = (self.0 ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Key(mixed ^ (mixed >> 29))
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The part of the key that a table keeps.
    pub fn stored(self) -> [u8; 3] {
        let [a, b, c, ..] = self.and(0).0.to_be_bytes();
        [a, b, c]
    }
}

/// Maps keys to bytes. An entry is three bytes of key and its value, so a table of 50,000 takes one
/// stranger in 300 for a member: a small noise, in return for half the size.
#[derive(Clone, Copy)]
pub struct Table<'a>(&'a [[u8; 4]]);

impl<'a> Table<'a> {
    pub const fn new(bytes: &'a [u8]) -> Self {
        Table(bytes.as_chunks().0)
    }

    /// The bytes of a table of `entries`. Of two with one key, the first is kept.
    pub fn encode(entries: impl IntoIterator<Item = (Key, u8)>) -> Vec<u8> {
        let mut entries: Vec<_> = entries.into_iter().map(|(key, to)| (key.stored(), to)).collect();
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        entries.into_iter().flat_map(|([a, b, c], value)| [a, b, c, value]).collect()
    }

    pub fn get(self, key: Key) -> Option<u8> {
        let [a, b, c] = key.stored();
        let wanted = u32::from_be_bytes([0, a, b, c]);
        let found = self.0.binary_search_by_key(&wanted, |entry| u32::from_be_bytes(*entry) >> 8);
        found.ok().map(|index| self.0[index][3])
    }
}
