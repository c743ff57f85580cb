//! System calls. This is the only crate that may use `unsafe`.
//!
//! `aish` never starts a thread, which is what makes forking and the process-wide tables here sound.

#![allow(unsafe_code)]

pub mod calendar;
pub mod confine;
pub mod daemon;
pub mod directory;
pub mod fd;
pub mod float;
pub mod internal;
pub mod locale;
pub mod read_ahead;
pub mod regex;
pub mod signal;
pub mod terminal;

pub use nix::errno::Errno;

pub type Result<T> = std::result::Result<T, Errno>;
