//! Every error here reads as one line that names its cause.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("{}: line {line}: {reason}", path.display())]
    Syntax { path: PathBuf, line: usize, reason: String },
    #[error("{}: made by a newer aish (schema {found}, and this one knows {known})", path.display())]
    NewerSchema { path: PathBuf, found: u32, known: u32 },
    #[error("aish.db: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// For `map_err`: names the file in an I/O error.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::File { path: path.to_owned(), source }
    }
}
