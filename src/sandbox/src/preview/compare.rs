//! Reading an overlay's upper layer as a list of changes, one for each file.

use super::{Change, FileKind, Node};
use crate::apply::{attributes, permit};
use crate::error::{Context, Error, Result};
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

struct Comparison<'a> {
    lower: &'a Path,
    upper: &'a Path,
    changes: Vec<Change>,
    pending: Vec<Folder>,
}

/// A path that is a folder before the change, after it, or both.
struct Folder {
    path: PathBuf,
    in_lower: bool,
    in_upper: bool,
    /// Whether the entries that the upper layer lacks are gone.
    replaced: bool,
}

/// `top` is the upper layer's own folder as it was made.
pub fn changes(lower: &Path, upper: &Path, top: &Node) -> Result<Vec<Change>> {
    let mut comparison = Comparison { lower, upper, changes: Vec::new(), pending: Vec::new() };
    let now = Node::of(&upper.metadata().at(upper)?);
    if now.mode != top.mode {
        comparison.changes.push(Change {
            path: PathBuf::new(),
            before: Some(top.clone()),
            after: Some(now.clone()),
        });
    }
    permit(upper, &now, 0o700).at(upper)?;
    comparison.pending.push(Folder {
        path: PathBuf::new(),
        in_lower: true,
        in_upper: true,
        replaced: false,
    });
    while let Some(folder) = comparison.pending.pop() {
        comparison.folder(&folder)?;
    }
    comparison.changes.sort_by(|a, b| a.path.cmp(&b.path));
    refuse_split_links(&comparison.changes)?;
    Ok(comparison.changes)
}

impl Comparison<'_> {
    fn folder(&mut self, folder: &Folder) -> Result<()> {
        let mut names = BTreeSet::new();
        if folder.in_upper {
            names.extend(names_in(&self.upper.join(&folder.path))?);
        }
        if folder.in_lower && folder.replaced {
            names.extend(names_in(&self.lower.join(&folder.path))?);
        }
        names.into_iter().try_for_each(|name| self.entry(folder, folder.path.join(name)))
    }

    fn entry(&mut self, parent: &Folder, path: PathBuf) -> Result<()> {
        let (old, new) = (self.lower.join(&path), self.upper.join(&path));
        let before = if parent.in_lower { Node::at(&old).at(&old)? } else { None };
        let after = if parent.in_upper { upper_node(&new).at(&path)? } else { None };
        let [in_lower, in_upper] =
            [&before, &after].map(|node| node.as_ref().is_some_and(Node::is_folder));
        if in_lower || in_upper {
            let replaced = parent.replaced || !in_upper || is_opaque(&new);
            self.pending.push(Folder { path: path.clone(), in_lower, in_upper, replaced });
        }
        let unchanged = match (&before, &after) {
            (Some(before), Some(after)) => is_same(before, &old, after, &new),
            (before, after) => before.is_none() && after.is_none(),
        };
        if !unchanged {
            self.changes.push(Change { path, before, after });
        }
        Ok(())
    }
}

fn names_in(folder: &Path) -> Result<Vec<OsString>> {
    let entries = folder.read_dir().at(folder)?;
    entries.map(|entry| Ok(entry.at(folder)?.file_name())).collect()
}

/// A device there is a whiteout, which marks a deletion. A socket's server is gone.
fn upper_node(path: &Path) -> std::io::Result<Option<Node>> {
    let Some(mut node) = Node::at(path)? else { return Ok(None) };
    match node.kind {
        FileKind::Special => return Ok(None),
        FileKind::Folder => permit(path, &node, 0o700)?,
        _ => node.digest = crate::apply::with_reading(path, &node, || node.digest_at(path))?,
    }
    Ok(Some(node))
}

/// Whether the folder was removed and made again.
fn is_opaque(folder: &Path) -> bool {
    xattr::get(folder, "user.overlay.opaque").is_ok_and(|value| value.as_deref() == Some(b"y"))
}

/// Opening a file for writing copies it up, whether or not anything is written.
fn is_same(before: &Node, old: &Path, after: &Node, new: &Path) -> bool {
    if (before.kind, before.mode, before.owner) != (after.kind, after.mode, after.owner) {
        return false;
    }
    before.is_folder()
        || (before.size, before.modified, after.links) == (after.size, after.modified, 1)
            && before.digest_at(old).is_ok_and(|digest| digest == after.digest)
            && attributes(old) == attributes(new)
}

/// An overlay gives a changed file a new inode, so its other names would miss the change.
fn refuse_split_links(changes: &[Change]) -> Result<()> {
    let linked = changes.iter().filter_map(|change| {
        Some((change, change.before.as_ref().filter(|node| !node.is_folder() && node.links > 1)?))
    });
    let mut names_changed: HashMap<u64, u64> = HashMap::new();
    linked.clone().for_each(|(_, node)| *names_changed.entry(node.inode).or_default() += 1);
    match linked
        .into_iter()
        .find(|(change, node)| change.after.is_some() && names_changed[&node.inode] < node.links)
    {
        Some((change, _)) => Err(Error::NoPreview(format!(
            "{} has other hard links, which an overlay would split from it",
            change.path.display()
        ))),
        None => Ok(()),
    }
}
