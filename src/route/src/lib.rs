//! Tells a command from a request in natural language.
//!
//! Nothing here runs or expands any part of a line: the rules are pure, given a [`View`].

mod prompt;
mod strict;
mod view;

pub use prompt::{Doubt, Route, at_prompt};
pub use strict::{Strict, in_script};
pub use view::{Choice, Meaning, Syntax, View};
