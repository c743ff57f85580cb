//! For the programs that the agent starts: where they are, their environment, and what they said as they failed.

use nix::unistd::{AccessFlags, access};
use std::ffi::OsString;
use std::path::PathBuf;

/// Where the program is. An absolute path stands for itself.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut paths = std::env::split_paths(&folders).map(|folder| folder.join(name));
    paths.find(|path| {
        path.is_absolute() && path.is_file() && access(path, AccessFlags::X_OK).is_ok()
    })
}

/// The environment without its secrets. An MCP server that needs one names it in its `env`.
pub fn public_variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| !aish_store::is_secret_variable(name.as_encoded_bytes()))
}

/// The last three lines of a log that are not blank, as one.
pub fn log_tail(log: &[u8], separator: &str) -> String {
    let log = String::from_utf8_lossy(log);
    let lines = Vec::from_iter(log.lines().map(str::trim).filter(|line| !line.is_empty()));
    lines[lines.len().saturating_sub(3)..].join(separator)
}
