//! The interpreter: it compiles the syntax tree, expands words and runs commands. It knows no AI.

mod arithmetic;
pub mod builtins;
mod cache;
pub mod call_stack;
pub mod commands;
mod compile;
mod execute;
mod expand;
mod flow;
pub mod glob;
mod host;
pub mod input;
mod interactive;
mod invocation;
mod jobs;
pub mod keys;
pub mod locale;
pub mod options;
mod output;
pub mod pattern;
mod prompt;
mod reader;
pub mod regex;
mod session;
mod shell;
pub mod signal_names;
mod startup;
mod traps;
pub mod variables;

pub use commands::CommandKind;
pub use flow::{Flow, Status, Unwind};
pub use host::{Host, Routed};
pub use invocation::{Input, Invocation};
pub use options::Opt;
pub use shell::{Persona, Shell};
