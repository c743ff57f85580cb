//! The TOML files in the home.

use crate::{Error, Result, read_text, write_private};
use serde::de::DeserializeOwned;
use std::ops::Range;
use std::path::Path;
use toml_edit::DocumentMut;

/// A missing file reads as an empty one.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path)?.unwrap_or_default();
    toml_edit::de::from_str(&text).map_err(|e| syntax_error(path, &text, e.span(), e.message()))
}

/// Sets or removes top-level keys, and keeps the rest of the file, comments too.
pub fn update(path: &Path, changes: &[(&str, Option<&str>)]) -> Result<()> {
    let text = read_text(path)?.unwrap_or_default();
    let mut document = text
        .parse::<DocumentMut>()
        .map_err(|error| syntax_error(path, &text, error.span(), error.message()))?;
    for &(key, value) in changes {
        match value {
            Some(value) => document[key] = toml_edit::value(value),
            None => drop(document.remove(key)),
        }
    }
    write_private(path, document.to_string().as_bytes())
}

fn syntax_error(path: &Path, text: &str, span: Option<Range<usize>>, reason: &str) -> Error {
    let before = text.bytes().take(span.map_or(0, |span| span.start));
    Error::Syntax {
        path: path.to_owned(),
        line: before.filter(|&byte| byte == b'\n').count() + 1,
        reason: reason.trim().replace('\n', "; "),
    }
}
