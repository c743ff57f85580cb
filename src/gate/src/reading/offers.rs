//! The grants that a command plainly needs, for a model that does not think of asking.

use super::readers::is_stream;
use super::{Call, Script, is_known};
use crate::need::Need;
use std::path::PathBuf;

#[derive(Debug, PartialEq, Eq)]
pub enum Offer {
    Right(Need),
    /// A file that is read, if the sandbox turns out to hide it.
    Reading(PathBuf),
    /// A folder from which git looks upward for its repository.
    Repository(PathBuf),
    /// A path that is written, if that turns out to be outside the working root.
    Writing(PathBuf),
}

#[rustfmt::skip]
const INTERACTIVE: &[&str] = &[
    "vi", "vim", "nvim", "nano", "emacs", "micro", "hx", "htop", "btop", "tmux", "screen", "passwd",
    "sudoedit", "visudo",
];

/// They need the user's credentials, a daemon's socket, or power over other processes.
#[rustfmt::skip]
const UNCONFINED: &[&str] = &[
    "sudo", "doas", "su", "pkexec", "run0", "gh", "glab", "docker", "podman", "kubectl", "helm", "aws",
    "gcloud", "az", "systemctl", "loginctl", "service", "crontab", "pkill", "killall", "ssh", "scp",
    "sftp", "ping", "xdg-open", "brew", "snap", "flatpak",
];

const NETWORKED: &[&str] =
    &["curl", "wget", "http", "dig", "host", "nslookup", "whois", "nc", "npx", "uvx"];

/// They show a file's content, as `ls` and `du` do not.
#[rustfmt::skip]
const SHOW_CONTENT: &[&str] = &[
    "cat", "head", "tail", "less", "more", "grep", "rg", "wc", "diff", "cmp", "jq", "sed", "awk", "sort",
    "cut", "file", "strings", "sha256sum", "md5sum", "zcat", "cp", "tar", "unzip",
];

impl Script {
    pub fn offers(&self) -> Vec<Offer> {
        let mut offers = Vec::new();
        let (mut read, mut written) = (self.inputs.clone(), self.outputs.clone());
        for call in self.calls.iter().filter(|call| !call.has(&["--version", "--help"])) {
            offers.extend(right(call).map(Offer::Right));
            offers.extend(
                (call.name() == "git" && is_known(&call.directory))
                    .then(|| Offer::Repository(call.directory.clone())),
            );
            written.extend(targets(call));
            if SHOW_CONTENT.contains(&call.name()) {
                read.extend(call.operands().map(|word| call.path(word)));
            }
        }
        offers.extend(read.into_iter().filter(|path| is_known(path)).map(Offer::Reading));
        let is_file =
            |path: &PathBuf| is_known(path) && !is_stream(path) && !path.starts_with("/dev");
        offers.extend(written.into_iter().filter(is_file).map(Offer::Writing));
        offers
    }
}

fn right(call: &Call) -> Option<Need> {
    let name = call.name();
    let installs = || {
        call.has_subcommand(&[
            "install", "i", "ci", "add", "update", "upgrade", "remove", "purge", "fetch",
            "download", "get", "sync", "search",
        ])
    };
    Some(match name {
        _ if INTERACTIVE.contains(&name) => Need::Terminal,
        "ssh" if call.operands().count() == 1 => Need::Terminal,
        _ if UNCONFINED.contains(&name) => Need::Unconfined,
        // With `$!` or `%1` it ends what the command itself began.
        "kill" if call.operands().any(|word| word.parse::<u32>().is_ok_and(|pid| pid > 0)) => {
            Need::Unconfined
        }
        "apt" | "apt-get" | "dnf" | "yum" | "apk" | "zypper"
            if installs() && !call.has(&["search"]) =>
        {
            Need::Unconfined
        }
        "git" if call.has_subcommand(&["push"]) => Need::Unconfined,
        "git"
            if call.has_subcommand(&["clone", "fetch", "pull", "ls-remote"])
                && !call.operands().any(|word| word.starts_with(['.', '/'])) =>
        {
            Need::Network
        }
        _ if NETWORKED.contains(&name) => Need::Network,
        "pip" | "pip3" | "uv" | "npm" | "pnpm" | "yarn" | "cargo" | "go" | "gem" | "bundle"
            if installs() =>
        {
            Need::Network
        }
        "python" | "python3" if call.has(&["pip"]) && call.has(&["install"]) => Need::Network,
        _ => return None,
    })
}

/// What a call writes. To remove or replace a file is to write its folder.
fn targets(call: &Call) -> Vec<PathBuf> {
    let paths = call.operands().map(|word| call.path(word));
    let folder = |path: PathBuf| path.parent().map(PathBuf::from);
    let destination = || paths.clone().skip(1).last();
    match call.name() {
        "touch" | "tee" => paths.collect(),
        "mkdir" => paths.filter(|path| !path.exists()).collect(),
        "rm" | "rmdir" => paths.filter_map(folder).collect(),
        "cp" | "ln" => Vec::from_iter(destination()),
        "mv" => paths.clone().rev().skip(1).filter_map(folder).chain(destination()).collect(),
        "sed" if call.has_letter("i") => {
            paths.filter(|path| path.is_file()).filter_map(folder).collect()
        }
        _ => Vec::new(),
    }
}
