//! File names, quoted to suit what has been typed so far.

use crate::editor::{Candidate, Completions};
use crate::{text, tokens};
use aish_shell::Shell;
use aish_shell::completion::{self, Action};
use bstr::{ByteSlice, ByteVec};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Any,
    Directories,
    /// And the directories that may lead to one.
    Programs,
}

/// Completes `before[start..]`, or failing that its part after `=` or `:`.
pub fn complete(shell: &mut Shell, before: &str, start: usize, wanted: Wanted) -> Completions {
    let whole = complete_path(shell, before, start, wanted);
    match before[start..].rfind(['=', ':']) {
        Some(at)
            if whole.candidates.is_empty()
                && tokens::unquote(&before[start..][..at]).1.is_none() =>
        {
            complete_path(shell, before, start + at + 1, wanted)
        }
        _ => whole,
    }
}

fn complete_path(shell: &mut Shell, before: &str, start: usize, wanted: Wanted) -> Completions {
    let word = &before[start..];
    if let Some(user) = word.strip_prefix('~').filter(|user| !user.contains('/')) {
        let users = completion::generate(shell, Action::User, user.as_bytes());
        let home = |user: &Vec<u8>| candidate(&format!("{}/", text::decode(user)), None, "");
        return Completions { start: start + 1, candidates: users.iter().map(home).collect() };
    }
    let folder = &word[..word.rfind('/').map_or(0, |at| at + 1)];
    let ((path, quote), (folder_path, folder_quote)) =
        (tokens::unquote(word), tokens::unquote(folder));
    let prefix = path.get(folder_path.len()..).unwrap_or_default();
    let requote: String =
        [folder_quote, quote].into_iter().flatten().filter(|_| quote != folder_quote).collect();
    let directory = resolve(shell, &folder_path, folder);
    let candidates = matching_names(shell, &directory, prefix).into_iter().filter_map(|name| {
        let file = directory.join(text::encode(&name).to_os_str_lossy());
        let is_wanted = match wanted {
            Wanted::Any => true,
            Wanted::Directories => file.is_dir(),
            Wanted::Programs => nix::unistd::access(&file, nix::unistd::AccessFlags::X_OK).is_ok(),
        };
        let mut found = file_candidate(&name, file.is_dir(), quote);
        found.text.insert_str(0, &requote);
        is_wanted.then_some(found)
    });
    Completions { start: start + folder.len(), candidates: candidates.collect() }
}

/// The names that begin with `prefix`; in any letter case, if none does exactly.
fn matching_names(shell: &mut Shell, directory: &Path, prefix: &str) -> Vec<String> {
    let (keys, lower) = (shell.keys(), prefix.to_lowercase());
    let hidden_too = !prefix.is_empty() || keys.is_on("match-hidden-files");
    let entries = Path::new(".").join(directory).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| text::decode(entry.file_name().as_bytes())).collect();
    names.extend((prefix == "..").then(|| prefix.into()));
    names.retain(|name| {
        name.to_lowercase().starts_with(&lower) && (hidden_too || !name.starts_with('.'))
    });
    if !keys.is_on("completion-ignore-case") && names.iter().any(|name| name.starts_with(prefix)) {
        names.retain(|name| name.starts_with(prefix));
    }
    names
}

/// Where a path leads, with a `~` or a variable at its start expanded if it was not quoted as
/// `typed`. Nothing is run.
pub fn resolve(shell: &Shell, path: &str, typed: &str) -> PathBuf {
    let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    let variable = |name: &str| shell.var(name).map(Vec::from);
    let expanded = match first.split_at_checked(1) {
        Some(("~", "")) if typed.starts_with('~') => variable("HOME"),
        Some(("~", user)) if typed.starts_with('~') => {
            aish_sys::users::named(user.as_bytes()).map(|user| user.home)
        }
        Some(("$", name)) if typed.trim_start_matches('"').starts_with('$') => {
            variable(name.trim_matches(['{', '}']))
        }
        _ => None,
    };
    let path = [expanded.unwrap_or_else(|| text::encode(first)), text::encode(rest)].concat();
    path.into_path_buf_lossy()
}

pub fn file_candidate(name: &str, is_directory: bool, quote: Option<char>) -> Candidate {
    match is_directory {
        true => candidate(&format!("{}/", name.trim_end_matches('/')), quote, ""),
        false => candidate(name, quote, &quote.into_iter().chain([' ']).collect::<String>()),
    }
}

fn candidate(name: &str, quote: Option<char>, ending: &str) -> Candidate {
    Candidate {
        text: quoted(name, quote),
        ending: ending.into(),
        label: name.into(),
        ..Candidate::default()
    }
}

/// `name` as it must be written inside the `quote` that is open.
fn quoted(name: &str, quote: Option<char>) -> String {
    match quote {
        Some('\'') => name.replace('\'', r"'\''"),
        Some(_) => {
            let escaped = ['\\', '"', '$', '`'].iter().fold(name.to_owned(), |name, special| {
                name.replace(*special, &format!("\\{special}"))
            });
            // Within double quotes, a backslash before `!` would stay.
            escaped.replace('!', r#""\!""#)
        }
        None => {
            let mut quoted = Vec::new();
            aish_syntax::quote::backslashes(&mut quoted, &text::encode(name), true);
            text::decode(&quoted)
        }
    }
}
