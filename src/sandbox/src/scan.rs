//! The search for secrets beneath a folder that the agent may read.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs::DirEntry;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const MOST_ENTRIES: usize = 500_000;
const LONGEST_SEARCH: Duration = Duration::from_secs(10);

/// Searched last, so that these are what stays closed in a tree too big to finish.
const BULKY: &[&str] = &["node_modules", "target", "vendor", "build", "venv", ".venv", ".git"];

/// Not searched: their `*.pem` files are public, and nothing would run if they were closed.
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib64", "/proc", "/sys", "/dev", "/etc/ssl/certs",
    "/etc/pki/ca-trust", "/etc/ca-certificates",
];

#[derive(Debug, Default)]
pub struct Findings {
    pub secrets: Vec<PathBuf>,
    /// Folders that were not searched, and so may hold anything.
    pub unreached: Vec<PathBuf>,
}

/// Whether a file of this name holds keys or settings such as passwords.
pub fn is_secret_name(name: &OsStr) -> bool {
    let name = name.as_bytes().to_ascii_lowercase();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|text| name.starts_with(text.as_bytes()));
    let ends = |suffixes: &[&str]| suffixes.iter().any(|text| name.ends_with(text.as_bytes()));
    ends(&[".pem", ".key", ".p12", ".pfx"])
        || starts(&["id_rsa", "id_ed25519", "id_ecdsa"])
        || matches!(&name[..], b".env" | b".envrc")
        || starts(&[".env."]) && !ends(&[".example", ".sample", ".template"])
}

/// Searches `folder`, but not the folders beneath it that `skip` picks.
pub fn search(folder: &Path, skip: &dyn Fn(&Path) -> bool) -> Findings {
    search_within(MOST_ENTRIES, folder, skip)
}

fn search_within(mut budget: usize, folder: &Path, skip: &dyn Fn(&Path) -> bool) -> Findings {
    let deadline = Instant::now() + LONGEST_SEARCH;
    let mut findings = Findings::default();
    let mut pending = VecDeque::from([folder.to_owned()]);
    while budget > 0 && Instant::now() < deadline {
        let Some(folder) = pending.pop_back() else { break };
        let Ok(entries) = folder.read_dir() else {
            findings.unreached.push(folder);
            continue;
        };
        for entry in entries.flatten() {
            budget = budget.saturating_sub(1);
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                findings.secrets.extend(secret_behind(&entry));
                continue;
            }
            match entry.path() {
                path if skip(&path) || SYSTEM.iter().any(|system| path == Path::new(system)) => {}
                path if BULKY.iter().any(|name| path.ends_with(name)) => pending.push_front(path),
                path => pending.push_back(path),
            }
        }
    }
    findings.unreached.extend(pending);
    findings
}

fn secret_behind(entry: &DirEntry) -> Option<PathBuf> {
    if !is_secret_name(&entry.file_name()) {
        return None;
    }
    let path = entry.path();
    if !path.is_symlink() {
        // Python's list of certificate authorities, without which pip can verify nothing.
        return Some(path).filter(|path| !path.ends_with("certifi/cacert.pem"));
    }
    let target = path.canonicalize().ok().filter(|target| target.is_file())?;
    Some(target).filter(|target| !SYSTEM.iter().any(|system| target.starts_with(system)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_their_samples() {
        for name in ["a.pem", "TLS.KEY", "id_rsa.bak", ".env", ".env.local", ".envrc", "a.p12"] {
            assert!(is_secret_name(name.as_ref()), "{name}");
        }
        for name in [".env.example", ".env.sample", ".env.template", "key", "env", "monkey"] {
            assert!(!is_secret_name(name.as_ref()), "{name}");
        }
    }

    #[test]
    fn what_a_bounded_search_misses_is_reported_and_is_the_bulky_part() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["node_modules/a.pem", "src/b.pem"] {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        let findings = search_within(3, folder.path(), &|_| false);
        assert_eq!(findings.secrets, [folder.path().join("src/b.pem")]);
        assert_eq!(findings.unreached, [folder.path().join("node_modules")]);
    }
}
