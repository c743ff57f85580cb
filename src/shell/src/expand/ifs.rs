//! `IFS`, prepared for splitting.

use crate::locale::Locale;

const BLANK: u8 = 1;
const DELIMITER: u8 = 2;
/// The first byte of a separator that has several.
const LEAD: u8 = 3;
/// Not a separator: a byte that can make a field a pattern.
const WILDCARD: u8 = 4;

pub struct Ifs {
    classes: [u8; 256],
    text: Vec<u8>,
    /// The width of the first character.
    joiner: usize,
    /// Whether an unquoted number could be split.
    pub splits_numbers: bool,
}

/// A separator found in a text.
#[derive(Clone, Copy)]
pub struct Separator {
    pub start: usize,
    pub end: usize,
    /// White space separates only once however much of it there is.
    pub blank: bool,
}

impl Default for Ifs {
    fn default() -> Self {
        Ifs::new(Ifs::DEFAULT, &Locale::default())
    }
}

impl Ifs {
    pub const DEFAULT: &[u8] = b" \t\n";

    pub fn new(text: &[u8], locale: &Locale) -> Ifs {
        let mut classes = [0; 256];
        b"*?[(".iter().for_each(|&byte| classes[usize::from(byte)] = WILDCARD);
        let mut rest = text;
        while let Some(&first) = rest.first() {
            let width = locale.char_width(rest);
            classes[usize::from(first)] = match first {
                b' ' | b'\t'..=b'\r' => BLANK,
                _ if width > 1 => LEAD,
                _ => DELIMITER,
            };
            rest = &rest[width..];
        }
        let splits_numbers = text.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'-'));
        let joiner = if text.is_empty() { 0 } else { locale.char_width(text) };
        Ifs { classes, text: text.to_vec(), joiner, splits_numbers }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// What `"$*"` puts between the parameters.
    pub fn joiner(&self) -> &[u8] {
        &self.text[..self.joiner]
    }

    /// Whether unquoted text is sure to stay as it is: one field, and no pattern.
    #[inline]
    pub fn leaves_alone(&self, text: &[u8]) -> bool {
        !text.is_empty() && text.iter().all(|&byte| self.classes[usize::from(byte)] == 0)
    }

    /// The first separator. `wildcard` is set if the text before it could be a pattern.
    #[inline]
    pub fn find(&self, text: &[u8], wildcard: &mut bool) -> Option<Separator> {
        for (start, &byte) in text.iter().enumerate() {
            match self.classes[usize::from(byte)] {
                0 => {}
                WILDCARD => *wildcard = true,
                LEAD => {
                    let end = start + bstr::decode_utf8(&text[start..]).1;
                    if memchr::memmem::find(&self.text, &text[start..end]).is_some() {
                        return Some(Separator { start, end, blank: false });
                    }
                }
                class => return Some(Separator { start, end: start + 1, blank: class == BLANK }),
            }
        }
        None
    }
}
