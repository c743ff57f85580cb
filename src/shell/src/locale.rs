//! What characters are and how they sort. Text is either UTF-8 or one byte a character.

use aish_syntax::ast::LetterCase;
use aish_sys::locale::Locale as System;
use std::cell::{OnceCell, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;

/// The default is the C locale.
#[derive(Clone, Default)]
pub struct Locale {
    utf8: OnceCell<bool>,
    /// `None` in the C locale.
    named: Option<Rc<Named>>,
}

struct Named {
    ctype: Box<[u8]>,
    /// Empty when text sorts by its bytes.
    collate: Box<[u8]>,
    system: OnceCell<Option<System>>,
}

impl PartialEq for Locale {
    fn eq(&self, other: &Locale) -> bool {
        self.named.as_ref().map(|named| (&named.ctype, &named.collate))
            == other.named.as_ref().map(|named| (&named.ctype, &named.collate))
    }
}

fn is_c(name: &[u8]) -> bool {
    matches!(name, b"" | b"C" | b"POSIX")
}

fn is_c_utf8(name: &[u8]) -> bool {
    name.strip_prefix(b"C.")
        .is_some_and(|set| set.eq_ignore_ascii_case(b"UTF-8") || set.eq_ignore_ascii_case(b"utf8"))
}

impl Locale {
    /// Takes the effective values of `LC_CTYPE` and `LC_COLLATE`. Nothing is loaded until it is
    /// needed, and a locale that is not installed acts as C.
    pub fn named(ctype: &[u8], collate: &[u8]) -> Locale {
        let collate = if is_c(collate) || is_c_utf8(collate) { b"" } else { collate };
        if is_c(ctype) && collate.is_empty() {
            return Locale::default();
        }
        let named = Named { ctype: ctype.into(), collate: collate.into(), system: OnceCell::new() };
        Locale { utf8: OnceCell::new(), named: Some(Rc::new(named)) }
    }

    pub fn is_installed(name: &[u8]) -> bool {
        is_c(name) || is_c_utf8(name) || Locale::named(name, b"").system().is_some()
    }

    #[inline]
    pub fn is_utf8(&self) -> bool {
        *self.utf8.get_or_init(|| match &self.named {
            Some(named) if is_c_utf8(&named.ctype) => true,
            Some(named) if !is_c(&named.ctype) => self.system().is_some_and(System::is_utf8),
            _ => false,
        })
    }

    /// The C library's form of this locale; `None` for C.
    pub(crate) fn system(&self) -> Option<&System> {
        let Named { ctype, collate, system } = self.named.as_deref()?;
        system
            .get_or_init(|| {
                System::load(&[(libc::LC_CTYPE_MASK, ctype), (libc::LC_COLLATE_MASK, collate)])
            })
            .as_ref()
    }

    /// The locale that sorts text, unless bytes do.
    pub(crate) fn collation(&self) -> Option<&System> {
        self.named.as_ref().filter(|named| !named.collate.is_empty()).and_then(|_| self.system())
    }

    /// A total order: only the same text is equal.
    #[inline]
    pub fn compare(&self, a: &[u8], b: &[u8]) -> Ordering {
        match self.collation() {
            None => a.cmp(b),
            Some(system) => system.collate(a, b).then_with(|| a.cmp(b)),
        }
    }

    #[inline]
    pub fn char_count(&self, text: &[u8]) -> usize {
        if self.named.is_none() || text.is_ascii() || !self.is_utf8() {
            return text.len();
        }
        text.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
    }

    /// How many bytes the first character has. An invalid byte is one character.
    #[inline]
    pub fn char_width(&self, text: &[u8]) -> usize {
        match text.first() {
            None => 0,
            Some(0x80..) if self.is_utf8() => first_char(text).map_or(1, char::len_utf8),
            Some(_) => 1,
        }
    }

    /// Where the character after the first `chars` starts, or else the length.
    #[inline]
    pub fn byte_offset(&self, text: &[u8], chars: usize) -> usize {
        let least = chars.min(text.len());
        if self.named.is_none() || text[..least].is_ascii() || !self.is_utf8() {
            return least;
        }
        utf8_offset(text, chars)
    }

    /// Appends `text` in another case. One character always becomes one, so `ß` stays.
    pub fn change_case(&self, out: &mut Vec<u8>, text: &[u8], to: LetterCase) {
        if text.is_ascii() || !self.is_utf8() {
            return match to {
                LetterCase::Upper => out.extend(text.iter().map(u8::to_ascii_uppercase)),
                LetterCase::Lower => out.extend(text.iter().map(u8::to_ascii_lowercase)),
                LetterCase::Opposite => out.extend(
                    text.iter().map(|&b| if b.is_ascii_alphabetic() { b ^ 0x20 } else { b }),
                ),
            };
        }
        for chunk in text.utf8_chunks() {
            for letter in chunk.valid().chars() {
                out.extend_from_slice(in_case(letter, to).encode_utf8(&mut [0; 4]).as_bytes());
            }
            out.extend_from_slice(chunk.invalid());
        }
    }
}

impl crate::Shell {
    /// The locale in which numbers and dates are written; `None` for C.
    pub(crate) fn formatting_locale(&self) -> Option<Rc<System>> {
        type Loaded = ([Vec<u8>; 2], Option<Rc<System>>);
        thread_local!(static LAST: RefCell<Loaded> = RefCell::default());
        let [numbers, dates] = ["LC_NUMERIC", "LC_TIME"].map(|category| {
            let name = ["LC_ALL", category, "LANG"]
                .into_iter()
                .find_map(|variable| self.var(variable).filter(|name| !name.is_empty()));
            name.filter(|name| !is_c(name) && !is_c_utf8(name)).unwrap_or_default()
        });
        LAST.with_borrow_mut(|(names, loaded)| {
            if *names != [&*numbers, &*dates] {
                *loaded = System::load(&[
                    (libc::LC_NUMERIC_MASK, &numbers),
                    (libc::LC_TIME_MASK, &dates),
                ])
                .map(Rc::new);
                *names = [numbers.into_owned(), dates.into_owned()];
            }
            loaded.clone()
        })
    }
}

fn utf8_offset(text: &[u8], mut chars: usize) -> usize {
    const BLOCK: usize = 16;
    let mut offset = 0;
    while chars > 0 && offset < text.len() {
        let rest = &text[offset..];
        let (bytes, count) = match rest.first_chunk::<BLOCK>() {
            Some(block) if chars >= BLOCK && block.is_ascii() => (BLOCK, BLOCK),
            _ => (first_char(rest).map_or(1, char::len_utf8), 1),
        };
        offset += bytes;
        chars -= count;
    }
    offset
}

pub(crate) fn in_case(letter: char, to: LetterCase) -> char {
    match to {
        LetterCase::Opposite if letter.is_uppercase() => in_case(letter, LetterCase::Lower),
        LetterCase::Lower => letter.to_lowercase().next().unwrap_or(letter),
        _ => Some(letter.to_uppercase())
            .filter(|upper| upper.len() == 1)
            .and_then(|mut upper| upper.next())
            .unwrap_or(letter),
    }
}

/// The UTF-8 character that `text` starts with, if it is valid.
#[inline]
pub(crate) fn first_char(text: &[u8]) -> Option<char> {
    bstr::decode_utf8(text).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_follow_the_encoding() {
        let text = b"a\xc3\xa9\xe2\x82z";
        let (utf8, missing) =
            (Locale::named(b"C.UTF-8", b""), Locale::named(b"xx_XX.UTF-8", b"xx_XX.UTF-8"));
        assert_eq!((utf8.char_count(text), missing.char_count(text)), (5, 6));
        assert_eq!([1, 2, 3, 9].map(|chars| utf8.byte_offset(text, chars)), [1, 3, 4, 6]);
        assert_eq!(missing.compare(b"B", b"a"), Ordering::Less);
    }

    #[test]
    fn changing_case_keeps_the_number_of_characters() {
        let mut out = Vec::new();
        Locale::named(b"C.utf8", b"").change_case(
            &mut out,
            "éßaÖ".as_bytes(),
            LetterCase::Opposite,
        );
        assert_eq!(out, "ÉßAö".as_bytes());
    }
}
