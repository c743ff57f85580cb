//! A repository's state, read from its files. Running git could take seconds, and could run whatever
//! the repository configures (`core.fsmonitor`, filters), just because the user entered a directory.

use super::index;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

pub struct State {
    /// The branch, or the start of a commit's id.
    pub head: String,
    pub operation: Option<&'static str>,
    /// Whether a tracked file has been found to differ from the index.
    pub modified: bool,
}

pub fn state(directory: &Path) -> Option<State> {
    let (root, git) = directory.ancestors().find_map(|root| Some((root, git_folder(root)?)))?;
    let operations = [
        ("rebase-merge", "rebasing"),
        ("rebase-apply", "rebasing"),
        ("MERGE_HEAD", "merging"),
        ("CHERRY_PICK_HEAD", "cherry-picking"),
        ("REVERT_HEAD", "reverting"),
        ("BISECT_LOG", "bisecting"),
    ];
    let operation = operations.into_iter().find(|(file, _)| git.join(file).exists());
    let rebased = operation.and_then(|(folder, _)| first_line(&git.join(folder).join("head-name")));
    let head = rebased.or_else(|| first_line(&git.join("HEAD")))?;
    let head = match head.split_once("refs/heads/") {
        Some((_, branch)) => branch.into(),
        None => head.chars().take(7).collect(),
    };
    let modified = open(&git.join("index")).is_some_and(|index| index::finds_change(index, root));
    Some(State { head, operation: operation.map(|(_, name)| name), modified })
}

/// `.git`, or the folder that it names in a worktree or a submodule.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    match git.metadata().ok()?.is_dir() {
        true => Some(git),
        false => Some(root.join(first_line(&git)?.strip_prefix("gitdir: ")?)),
    }
}

/// Opens a regular file. A FIFO in its place must not hang the prompt.
pub fn open(path: &Path) -> Option<File> {
    let flags = nix::libc::O_NONBLOCK | nix::libc::O_NOCTTY;
    let file = File::options().read(true).custom_flags(flags).open(path).ok()?;
    file.metadata().ok()?.is_file().then_some(file)
}

fn first_line(path: &Path) -> Option<String> {
    let mut start = Vec::new();
    open(path)?.take(4096).read_to_end(&mut start).ok()?;
    Some(String::from_utf8_lossy(&start).lines().next()?.into())
}
