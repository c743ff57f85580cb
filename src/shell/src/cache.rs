//! Remembers what text compiled to, for text that arrives at run time.

use rustc_hash::FxHashMap;

const MAX_ENTRIES: usize = 512;
const MAX_TEXT: usize = 1024;

/// Bounded: it starts afresh when full, so text that never repeats cannot make it grow.
pub struct TextCache<T>(FxHashMap<Box<[u8]>, T>);

impl<T> Default for TextCache<T> {
    fn default() -> Self {
        TextCache(FxHashMap::default())
    }
}

impl<T: Clone> TextCache<T> {
    pub fn get(&self, text: &[u8]) -> Option<T> {
        self.0.get(text).cloned()
    }

    pub fn keep(&mut self, text: &[u8], value: T) -> T {
        if self.0.len() == MAX_ENTRIES {
            self.0.clear();
        }
        if text.len() <= MAX_TEXT {
            self.0.insert(text.into(), value.clone());
        }
        value
    }
}
