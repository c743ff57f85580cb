//! The steps that change the project.
//!
//! The new files are first assembled in a work folder inside it, where a full disk does no harm.
//! Then each outermost changed path is renamed into the work folder, and its successor renamed out.
//! Those steps need no space, can be repeated after a crash, and reversed are their own rollback.

use super::copy::{self, Source, set_mode};
use super::pinned::Pinned;
use crate::error::{Context, Error, Result};
use crate::preview::{Change, Node};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, lchown};
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
pub struct Swap {
    #[serde(with = "super::any_path")]
    root: PathBuf,
    pub changes: Vec<Change>,
    /// The folders whose modes change, or must be loosened for the while.
    folders: Vec<Change>,
    #[serde(with = "super::any_path")]
    work: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

impl Direction {
    /// What is there before a step in this direction, and what after.
    fn ends(self, change: &Change) -> (&Option<Node>, &Option<Node>) {
        match self {
            Direction::Forward => (&change.before, &change.after),
            Direction::Back => (&change.after, &change.before),
        }
    }
}

impl Swap {
    pub fn plan(root: &Path, number: u64, changes: Vec<Change>) -> Swap {
        let mut swap =
            Swap { root: root.to_owned(), changes, folders: Vec::new(), work: PathBuf::new() };
        let is_locked = |node: &Node| node.is_folder() && node.mode & 0o700 != 0o700;
        let mut folders = BTreeMap::new();
        for parent in swap.parents() {
            let node = Node::at(&root.join(parent)).ok().flatten().filter(is_locked);
            folders.extend(node.map(|node| {
                (
                    parent,
                    Change {
                        path: parent.to_owned(),
                        before: Some(node.clone()),
                        after: Some(node),
                    },
                )
            }));
        }
        let moved = swap
            .outermost()
            .filter(|change| change.before.iter().chain(&change.after).any(is_locked));
        let kept = swap.changes.iter().filter(|change| change.keeps_folder());
        folders.extend(moved.chain(kept).map(|change| (&*change.path, change.clone())));
        // A folder in which something changes is one that can be written, on the right file system.
        let beside = swap.parents().first().copied().unwrap_or(Path::new(""));
        let work = root.join(beside).join(format!(".aish-apply-{number}-{}", std::process::id()));
        (swap.folders, swap.work) = (folders.into_values().collect(), work);
        swap
    }

    /// The changes that lie within no other, and so are made by renaming.
    pub fn outermost(&self) -> impl Iterator<Item = &Change> {
        let mut last: Option<&Path> = None;
        self.changes.iter().filter(|change| !change.keeps_folder()).filter(move |change| {
            let is_outermost = !last.is_some_and(|outer| change.path.starts_with(outer));
            last = if is_outermost { Some(&change.path) } else { last };
            is_outermost
        })
    }

    fn parents(&self) -> BTreeSet<&Path> {
        self.outermost().filter_map(|change| change.path.parent()).collect()
    }

    /// Checks that the project is as the changes expect, so that nothing of the user's is lost.
    pub fn verify(&self, folders_too: bool) -> Result<()> {
        let listed: HashSet<&Path> = self.changes.iter().map(|change| &*change.path).collect();
        let holds = |change: &Change| -> io::Result<bool> {
            let path = Pinned::entry(&self.root.join(&change.path))?;
            let (Some(expected), Some(now)) = (&change.before, Node::at(&path)?) else {
                return Ok(change.before.is_none() && Node::at(&path)?.is_none());
            };
            if !expected.is_folder() || !now.is_folder() {
                return Ok(expected.is_still(&now, &path));
            }
            let is_listed =
                |entry: fs::DirEntry| listed.contains(&*change.path.join(entry.file_name()));
            let has_no_more =
                change.keeps_folder() || path.read_dir()?.all(|entry| entry.is_ok_and(is_listed));
            Ok(has_no_more && (!folders_too || expected.is_still(&now, &path)))
        };
        let existing = self.changes.iter().filter(|change| change.before.is_some());
        for change in existing.chain(self.outermost().filter(|change| change.before.is_none())) {
            match holds(change) {
                Ok(true) => {}
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    return Err(error).at(&change.path);
                }
                _ => return Err(Error::Conflict(change.path.clone())),
            }
        }
        Ok(())
    }

    /// Assembles the new files. Apart from loosened modes, the user's files stay as they are.
    pub fn prepare(&self, source: Source) -> Result<()> {
        for change in &self.folders {
            let Some(node) = change.before.as_ref().filter(|node| node.is_folder()) else {
                continue;
            };
            let loosened = Pinned::folder(&self.root.join(&change.path))
                .and_then(|folder| set_mode(&folder, node.mode | 0o700));
            // Somebody else's folder cannot be loosened, and may not need to be.
            if change.after.as_ref().is_some_and(|after| after.mode != node.mode) {
                loosened.at(&change.path)?;
            }
        }
        let work = Pinned::entry(&self.work).at(&self.work)?;
        DirBuilder::new()
            .mode(0o700)
            .create(&*work)
            .at(self.work.parent().unwrap_or(&self.root))?;
        for side in ["old", "new"] {
            for parent in self.parents().into_iter().chain([Path::new("")]) {
                fs::create_dir_all(work.join(side).join(parent)).at(&self.work)?;
            }
        }
        copy::assemble(&self.changes, source, &work.join("new"))
    }

    pub fn exchange_all(&self, direction: Direction) -> Result<()> {
        let work = Pinned::folder(&self.work).at(&self.work)?;
        for change in self.outermost() {
            self.exchange(&work, change, direction).at(&change.path)?;
        }
        for parent in self.parents() {
            let _ = copy::flush(&self.root.join(parent), false);
        }
        Ok(())
    }

    pub fn exchange(&self, work: &Path, change: &Change, direction: Direction) -> io::Result<()> {
        let (leaving, coming) = direction.ends(change);
        let sides = if direction == Direction::Forward { ["old", "new"] } else { ["new", "old"] };
        let [out, waiting] = sides.map(|side| work.join(side).join(&change.path));
        let must_leave = leaving.is_some() && Node::at(&out)?.is_none();
        let must_come = coming.is_some() && Node::at(&waiting)?.is_some();
        if !must_leave && !must_come {
            return Ok(());
        }
        let path = Pinned::entry(&self.root.join(&change.path))?;
        if must_leave {
            move_to_free_name(&path, &out)?;
        }
        if must_come {
            move_to_free_name(&waiting, &path)?;
        }
        Ok(())
    }

    /// Moves the replaced files to `store`, copying them if that is on another file system.
    pub fn keep_old_files(&self, store: &Path) -> Result<()> {
        let work = Pinned::folder(&self.work).at(&self.work)?;
        if fs::rename(work.join("old"), store).is_ok() {
            return Ok(());
        }
        let partial = store.with_extension("partial");
        crate::scratch::remove_tree(&partial)
            .and_then(|()| fs::create_dir(&partial))
            .at(&partial)?;
        let reversed: Vec<_> = self.changes.iter().map(Change::reversed).collect();
        copy::assemble(&reversed, Source::Originals(&work.join("old")), &partial)?;
        fs::rename(&partial, store).at(store)
    }

    /// Removes the work folder, and gives the folders the modes that they end with.
    pub fn settle(&self, direction: Direction) {
        let _ = Pinned::entry(&self.work).and_then(|work| crate::scratch::remove_tree(&work));
        for change in self.folders.iter().rev() {
            let Some(node) = direction.ends(change).1.as_ref().filter(|node| node.is_folder())
            else {
                continue;
            };
            let Ok(folder) = Pinned::folder(&self.root.join(&change.path)) else { continue };
            if !change.path.as_os_str().is_empty() {
                let _ = lchown(folder.join("."), Some(node.owner.0), Some(node.owner.1));
            }
            let _ = set_mode(&folder, node.mode);
        }
    }

    #[cfg(test)]
    pub fn work(&self) -> &Path {
        &self.work
    }
}

fn move_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    if Node::at(to)?.is_some() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    // Moving a folder rewrites its `..`, which needs the right to write it.
    if let Some(folder) = Node::at(from)?.filter(Node::is_folder) {
        let _ = copy::permit(from, &folder, 0o700);
    }
    fs::rename(from, to)
}
