//! Making files as a list of changes describes them.

use crate::error::{Context, Result};
use crate::preview::{Change, FileKind, Node};
use nix::fcntl::AT_FDCWD;
use nix::sys::stat::{Mode, UtimensatFlags, utimensat};
use nix::sys::time::TimeSpec;
use nix::unistd::{Whence, lseek};
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

/// Up to this many files are flushed one by one; for more, flushing the whole disk is quicker.
const FEW: usize = 64;

/// A private folder that holds the new versions at their paths.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// Its files are copied.
    Stage(&'a Path),
    /// Its files are the originals. They are linked where possible, which keeps all about them.
    Originals(&'a Path),
}

/// Makes under `target` what each change leaves behind, and flushes it to the disk.
pub fn assemble(changes: &[Change], source: Source, target: &Path) -> Result<()> {
    let (Source::Stage(base) | Source::Originals(base)) = source;
    let wanted = changes.iter().filter(|change| !change.keeps_folder());
    let wanted: Vec<_> =
        wanted.filter_map(|change| Some((&change.path, change.after.as_ref()?))).collect();
    let mut first_names: HashMap<u64, PathBuf> = HashMap::new();
    for &(path, node) in &wanted {
        let (from, to) = (base.join(path), target.join(path));
        fs::create_dir_all(if node.is_folder() { &to } else { to.parent().unwrap_or(target) })
            .at(path)?;
        if node.is_folder()
            || matches!(source, Source::Originals(_)) && fs::hard_link(&from, &to).is_ok()
        {
            continue;
        }
        match first_names.get(&node.inode) {
            Some(first) => fs::hard_link(first, &to).at(path)?,
            None => copy(&from, node, &to, wanted.len() <= FEW).at(path)?,
        }
        if node.links > 1 && node.kind != FileKind::Special {
            first_names.insert(node.inode, to);
        }
    }
    // Last, and innermost first, since a folder's mode may forbid filling it.
    for &(path, node) in wanted.iter().rev().filter(|(_, node)| node.is_folder()) {
        dress(&target.join(path), node, &base.join(path)).at(path)?;
    }
    flush(target, wanted.len() > FEW).at(target)
}

fn copy(from: &Path, node: &Node, to: &Path, flush: bool) -> io::Result<()> {
    match node.kind {
        FileKind::File => {
            let mut original = with_reading(from, node, || File::open(from))?;
            let mut copy = File::options().write(true).create_new(true).mode(0o600).open(to)?;
            copy_data(&mut original, &mut copy)?;
            if flush {
                copy.sync_all()?;
            }
        }
        FileKind::Link => symlink(fs::read_link(from)?, to)?,
        FileKind::Pipe => nix::unistd::mkfifo(to, Mode::S_IRWXU)?,
        FileKind::Folder | FileKind::Special => return Ok(()),
    }
    dress(to, node, from)
}

/// Leaves holes as holes: a new disk image could otherwise fill the disk.
fn copy_data(original: &mut File, copy: &mut File) -> io::Result<()> {
    let mut end = 0;
    loop {
        let start = match lseek(&*original, end, Whence::SeekData) {
            Err(nix::Error::ENXIO) => return copy.set_len(original.metadata()?.len()),
            found => found?,
        };
        end = lseek(&*original, start, Whence::SeekHole)?;
        lseek(&*original, start, Whence::SeekSet)?;
        lseek(&*copy, start, Whence::SeekSet)?;
        io::copy(&mut original.take((end - start) as u64), copy)?;
    }
}

/// Flushes a folder's entries, or with `everything` its whole file system.
pub fn flush(folder: &Path, everything: bool) -> io::Result<()> {
    let folder = File::open(folder)?;
    if everything { Ok(nix::unistd::syncfs(folder)?) } else { folder.sync_all() }
}

/// Gives `path` the owner, mode and time of `node`, and the extended attributes of `original`.
pub fn dress(path: &Path, node: &Node, original: &Path) -> io::Result<()> {
    // Only root can give a file away, and not every file system has attributes.
    let _ = lchown(path, Some(node.owner.0), Some(node.owner.1));
    for (name, value) in attributes(original) {
        let _ = xattr::set(path, name, &value);
    }
    if node.kind != FileKind::Link {
        set_mode(path, node.mode)?;
    }
    let modified = TimeSpec::new(node.modified.0, node.modified.1);
    Ok(utimensat(
        AT_FDCWD,
        path,
        &TimeSpec::UTIME_OMIT,
        &modified,
        UtimensatFlags::NoFollowSymlink,
    )?)
}

/// The extended attributes, less those in which an overlay keeps its own notes.
pub fn attributes(path: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let names = xattr::list(path).into_iter().flatten();
    let own = names.filter(|name| !name.as_bytes().starts_with(b"user.overlay."));
    own.filter_map(|name| Some((xattr::get(path, &name).ok()??, name)))
        .map(|(value, name)| (name, value))
        .collect()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Adds the permission `bits` to a file that lacks them.
pub fn permit(path: &Path, node: &Node, bits: u32) -> io::Result<()> {
    if node.mode & bits == bits { Ok(()) } else { set_mode(path, node.mode | bits) }
}

/// Reads a private file whose mode may forbid even its owner to.
pub fn with_reading<T>(
    path: &Path,
    node: &Node,
    read: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    read().or_else(|error| {
        if error.kind() != io::ErrorKind::PermissionDenied {
            return Err(error);
        }
        permit(path, node, 0o400)?;
        let result = read();
        set_mode(path, node.mode).and(result)
    })
}
