//! The rule for lines typed at the prompt.

use crate::view::{Syntax, View};

/// Where a typed line goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route<'a> {
    /// Run this text, which is the line without a `!` prefix.
    Shell(&'a [u8]),
    /// The start of a command: read another line, and route the whole again.
    Unfinished,
    /// Send `request` to the agent. It is `guessed` unless the user wrote `?` or is replying.
    Agent { request: &'a [u8], guessed: bool },
    /// Let the user decide.
    Ask(Doubt),
}

/// Why the user is asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The command's name looks misspelt; `corrected` is the whole line, mended.
    Typo { corrected: Vec<u8> },
    /// It reads as a command, but there is none of this name.
    Missing { name: Vec<u8> },
    /// It reads as a command, but does not parse.
    Broken { error: String },
    /// It would run, but may be a request.
    Ambiguous,
}

impl Route<'_> {
    /// The word that `aish --route` prints.
    pub fn name(&self) -> &'static str {
        match self {
            Route::Shell(_) | Route::Unfinished => "shell",
            Route::Agent { .. } => "agent",
            Route::Ask(_) => "ask",
        }
    }
}

/// Routes `line`, which may hold newlines. `replying` says that the agent's last words were a
/// question and that nothing has been entered since.
pub fn at_prompt<'a>(line: &'a [u8], _replying: bool, view: &dyn View) -> Route<'a> {
    if let Some(request) = line.strip_prefix(b"?") {
        return Route::Agent { request: request.trim_ascii(), guessed: false };
    }
    match view.syntax(line) {
        Syntax::Complete => Route::Shell(line),
        Syntax::Unfinished => Route::Unfinished,
        Syntax::Invalid(error) => Route::Ask(Doubt::Broken { error }),
    }
}
