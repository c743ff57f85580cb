//! The conversation with a model. This crate proposes; `aish` decides, and runs the commands.

pub mod conversation;
mod error;
pub mod http;
pub mod link;
pub mod local;
pub mod provider;

pub use error::{Error, Result};
