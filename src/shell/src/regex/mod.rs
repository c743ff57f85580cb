//! Extended regular expressions for `=~`, with the C library's results, as in bash.

mod scan;

pub use scan::quote;

use crate::locale::Locale;
use aish_sys::locale::Locale as System;
use aish_sys::regex::Regex;
use std::ops::Range;

pub type Groups = [Option<Range<usize>>];

const CAPACITY: usize = 64;

/// Compiled expressions, kept because scripts use the same few in loops.
#[derive(Default)]
pub struct Cache {
    entries: Vec<Entry>,
}

struct Entry {
    source: Box<[u8]>,
    ignore_case: bool,
    /// The expression's tables belong to this locale, which must therefore be dropped later.
    compiled: Regex,
    locale: Locale,
    groups: Box<Groups>,
}

impl Cache {
    /// The whole match and then each group, or why the expression is invalid.
    pub fn search(
        &mut self,
        regex: &[u8],
        text: &[u8],
        ignore_case: bool,
        locale: &Locale,
    ) -> Result<Option<&Groups>, String> {
        let c_locale = Locale::default();
        let locale = if regex.is_ascii() && text.is_ascii() && locale.collation().is_none() {
            &c_locale
        } else {
            locale
        };
        let is_wanted = |entry: &Entry| {
            *entry.source == *regex && entry.ignore_case == ignore_case && entry.locale == *locale
        };
        let index = match self.entries.iter().position(is_wanted) {
            Some(index) => index,
            None => {
                let compiled = System::apply(locale.system(), || Regex::new(regex, ignore_case))?;
                let groups = vec![None; scan::group_count(regex) + 1].into();
                self.entries.truncate(CAPACITY - 1);
                self.entries.insert(
                    0,
                    Entry {
                        source: regex.into(),
                        ignore_case,
                        compiled,
                        locale: locale.clone(),
                        groups,
                    },
                );
                0
            }
        };
        let Entry { compiled, locale, groups, .. } = &mut self.entries[index];
        Ok(System::apply(locale.system(), || compiled.search(text, groups)).then_some(groups))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_and_errors() {
        let (mut cache, utf8) = (Cache::default(), Locale::named(b"C.UTF-8", b""));
        let groups = cache.search(br"([(]|\()(x)?(.)", "a(é".as_bytes(), false, &utf8).unwrap();
        assert_eq!(groups.unwrap(), [Some(1..4), Some(1..2), None, Some(2..4)]);
        assert_eq!(cache.search(b"a", b"A", false, &utf8), Ok(None));
        assert!(cache.search(b"a", b"A", true, &utf8).unwrap().is_some());
        assert!(cache.search(b"(", b"", false, &utf8).is_err());
    }

    #[test]
    fn quoting_adds_no_backslash_inside_brackets() {
        for (before, after) in [
            ("", r"\."),
            ("[", "[."),
            ("[]", "[]."),
            ("[[:alpha:]]", r"[[:alpha:]]\."),
            (r"\[", r"\[\."),
        ] {
            let mut out = before.as_bytes().to_vec();
            quote(&mut out, b".");
            assert_eq!(out, after.as_bytes());
        }
    }
}
