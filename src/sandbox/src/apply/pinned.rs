//! Paths that no symbolic link can divert.

use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};
use std::io;
use std::ops::Deref;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

/// A path through a folder that is held open, and that was reached without following any link.
pub struct Pinned {
    path: PathBuf,
    _folder: OwnedFd,
}

impl Pinned {
    pub fn folder(path: &Path) -> io::Result<Pinned> {
        let flags = OFlag::O_PATH | OFlag::O_DIRECTORY | OFlag::O_CLOEXEC;
        let how = OpenHow::new().flags(flags).resolve(ResolveFlag::RESOLVE_NO_SYMLINKS);
        let folder = openat2(AT_FDCWD, path, how)?;
        Ok(Pinned { path: format!("/proc/self/fd/{}", folder.as_raw_fd()).into(), _folder: folder })
    }

    /// An entry, which may be missing or a link, of a pinned folder.
    pub fn entry(path: &Path) -> io::Result<Pinned> {
        let mut pinned = Pinned::folder(path.parent().unwrap_or(path))?;
        pinned.path.push(path.file_name().unwrap_or(".".as_ref()));
        Ok(pinned)
    }
}

impl Deref for Pinned {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}
