//! The rule for `-c` and for the top-level lines of aish scripts.

use crate::view::View;

/// Where a line of a script goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strict<'a> {
    /// Parse on from this text, which is the line without a `!` prefix.
    Shell(&'a [u8]),
    /// Send `request` to the agent. It is `guessed` unless the line starts with `?`.
    Agent { request: &'a [u8], guessed: bool },
}

/// Routes one `line` on which a top-level command would start.
pub fn in_script<'a>(line: &'a [u8], _view: &dyn View) -> Strict<'a> {
    match line.strip_prefix(b"?") {
        Some(request) => Strict::Agent { request: request.trim_ascii(), guessed: false },
        None => Strict::Shell(line),
    }
}
