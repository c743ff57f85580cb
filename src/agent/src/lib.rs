//! The conversation with a model. This crate proposes; `aish` decides, and runs the commands.

mod chat;
pub mod conversation;
mod error;
pub mod http;
pub mod link;
pub mod local;
pub mod provider;
mod serve;
mod tools;
pub mod turn;

pub use error::{Error, Result};
pub use serve::serve;
