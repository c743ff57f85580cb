//! What the gate tells the user. Untrusted parts arrive escaped.

use crate::escape;
use aish_shell::Shell;
use nu_ansi_term::Style;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[derive(Clone, Copy)]
pub struct Paint {
    enabled: bool,
}

impl Paint {
    pub fn for_stderr(shell: &Shell) -> Paint {
        Paint { enabled: wants_colour(shell) && aish_sys::fd::is_terminal(2) }
    }

    pub fn with(self, style: impl Into<Style>, text: &str) -> String {
        if self.enabled { style.into().paint(text).to_string() } else { text.to_owned() }
    }

    pub fn dim(self, text: &str) -> String {
        self.with(Style::new().dimmed(), text)
    }
}

pub fn takes_sequences(shell: &Shell) -> bool {
    shell.var("TERM").is_some_and(|name| !matches!(&*name, b"" | b"dumb"))
}

pub fn wants_colour(shell: &Shell) -> bool {
    takes_sequences(shell) && shell.var("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes lines that are already escaped to stderr, where all of a turn goes but its answer.
pub fn say(lines: &str) {
    let _ = aish_sys::fd::write_all(2, format!("{lines}\n").as_bytes());
}

/// Writes one indented line of any text.
pub fn note(text: &str) {
    say(&format!("  {}", escape::line(text.as_bytes())));
}

/// Writes one line of any text to stdout, as a `:command`'s output.
pub fn print_line(text: &str) {
    let _ = aish_sys::fd::write_all(1, (escape::line(text.as_bytes()) + "\n").as_bytes());
}

pub fn complain(text: impl ToString) {
    say(&format!("aish: {}", escape::line(text.to_string().as_bytes())));
}

/// Text of several lines, with a bar before each but the first, so that none can pass for aish's.
pub fn block(text: &str) -> String {
    escape::text(text.trim_end_matches('\n').as_bytes()).replace('\n', "\n  │ ")
}

pub fn path(path: &Path) -> String {
    if path.as_os_str().is_empty() { ".".into() } else { escape::line(path.as_os_str().as_bytes()) }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    match bytes.max(1).ilog2() / 10 {
        0 => format!("{bytes} B"),
        power => format!(
            "{:.1} {}B",
            bytes as f64 / 1024f64.powi(power as i32),
            b"KMGTPE"[power as usize - 1] as char
        ),
    }
}
