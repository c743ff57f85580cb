//! The interpreter.

pub mod glob;
pub mod input;
pub mod locale;
pub mod pattern;
pub mod regex;
