//! What the agent is told of where the user is.

use super::Request;
use crate::Redactor;
use aish_protocol::{Context, RecentCommand};
use aish_shell::Shell;
use std::fs::{self, DirEntry};
use std::time::{SystemTime, UNIX_EPOCH};

const LISTED: usize = 60;

/// A huge directory is not read to its end.
const SCANNED: usize = 2000;

const RECENT: usize = 10;
const COMMAND_LENGTH: usize = 500;

/// Of the last output, this much of the start is kept, and three times as much of the end.
const OUTPUT_HEAD: usize = 4000;

pub fn gather(shell: &Shell, request: &Request, redactor: &Redactor) -> Context {
    let text = |bytes: &[u8]| redactor.redact(&String::from_utf8_lossy(bytes));
    let recent = request.recent[request.recent.len().saturating_sub(RECENT)..].iter();
    Context {
        directory: redactor.redact(&directory(shell)),
        listing: listing().iter().map(|name| redactor.redact(name)).collect(),
        system: system(),
        user: shell
            .var("USER")
            .map_or_else(|| format!("uid {}", nix::unistd::getuid()), |u| text(&u)),
        now: now(shell),
        // Cutting comes second, since half a secret would not be recognised.
        recent: Vec::from_iter(recent.map(|line| RecentCommand {
            command: redactor.redact(&line.command).chars().take(COMMAND_LENGTH).collect(),
            status: line.status,
        })),
        last_output: request.last_output.as_ref().map(|output| ends(redactor.redact(output))),
        notes: String::new(),
    }
}

pub fn directory(shell: &Shell) -> String {
    String::from_utf8_lossy(&shell.directory).into_owned()
}

/// Hidden names come last, so they are the first to be left out.
fn listing() -> Vec<String> {
    let name = |entry: DirEntry| {
        let slash = if entry.file_type().is_ok_and(|kind| kind.is_dir()) { "/" } else { "" };
        format!("{}{slash}", entry.file_name().to_string_lossy())
    };
    let entries = fs::read_dir(".").into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.take(SCANNED).map(name).collect();
    names.sort_by(|a, b| (a.starts_with('.'), a).cmp(&(b.starts_with('.'), b)));
    if names.len() > LISTED {
        names.truncate(LISTED);
        names.push("...".into());
    }
    names
}

fn system() -> String {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="));
    let name = name.map_or("Linux", |name| name.trim_matches(['"', '\'']));
    nix::sys::utsname::uname().map_or(name.into(), |kernel| {
        format!("{name}, kernel {}, {}", kernel.release().display(), kernel.machine().display())
    })
}

fn now(shell: &Shell) -> String {
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let (mut text, zone) = (Vec::new(), shell.var("TZ"));
    aish_sys::calendar::format(&mut text, b"%A %F %R %Z", seconds as i64, zone.as_deref());
    String::from_utf8_lossy(&text).into_owned()
}

fn ends(mut output: String) -> String {
    aish_protocol::leave_out_middle(&mut output, OUTPUT_HEAD, 3 * OUTPUT_HEAD);
    output
}
