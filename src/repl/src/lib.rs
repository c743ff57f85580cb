//! The interactive prompt: the line editor, history, completion, and where each line goes.

mod additions;
mod answer;
mod aside;
pub mod commands;
mod complete;
mod editor;
mod highlight;
mod history;
mod hosting;
mod prompt;
mod recorder;
mod repl;
mod rescue;
mod screen;
mod submit;
mod text;
mod tokens;

pub use answer::edit_line;
pub use recorder::Recorder;
pub use repl::{Options, run};
pub use rescue::rescue_from_panics;

use aish_shell::Shell;
use aish_store::Home;
use std::os::unix::ffi::OsStringExt;

/// Tells the user of a problem, in one line.
fn say(message: impl std::fmt::Display) {
    let line = format!("aish: {}\n", text::printable(&text::encode(&message.to_string())));
    let _ = aish_sys::fd::write_all(2, line.as_bytes());
}

fn home(shell: &Shell) -> aish_store::Result<Home> {
    Home::locate(&|name| shell.var(name).map(|value| OsStringExt::from_vec(value.into_owned())))
}
