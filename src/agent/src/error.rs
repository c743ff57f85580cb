//! What can go wrong in a job. Each error reads as one line that names its cause.

use std::time::Duration;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Failed(String),
    /// The same request may work later: after `wait`, if the server named a time.
    #[error("{message}")]
    Busy { message: String, wait: Option<Duration> },
    /// The prompt is over the model's window. A shorter one may work.
    #[error("{0}")]
    TooLong(String),
    /// The model takes no images.
    #[error("{0}")]
    Blind(String),
    #[error(transparent)]
    Store(#[from] aish_store::Error),
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::Failed(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        Error::Failed(message.into())
    }
}
