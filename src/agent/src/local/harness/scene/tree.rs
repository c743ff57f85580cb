//! The names under the user's directory. What is in the files is seen only through the gate.

use std::collections::VecDeque;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const MOST_ENTRIES: usize = 5000;
const MOST_TIME: Duration = Duration::from_millis(200);
/// Nobody means what is inside these without saying so.
pub const BULK: &[&str] =
    &[".git", "node_modules", ".venv", "venv", "target", ".cache", ".cargo", ".rustup", ".npm"];

#[derive(Clone)]
pub struct Entry {
    pub path: String,
    pub is_folder: bool,
    pub is_link: bool,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Tree {
    root: PathBuf,
    /// The shallowest first.
    pub entries: Vec<Entry>,
    /// False where a limit was reached.
    pub is_whole: bool,
}

impl Tree {
    pub fn survey(root: &Path) -> Tree {
        let mut tree = Tree { root: root.to_owned(), ..Tree::default() };
        let (mut folders, deadline) = (VecDeque::from([String::new()]), Instant::now() + MOST_TIME);
        while let Some(folder) = folders.pop_front() {
            let first = tree.entries.len();
            for found in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
                if tree.entries.len() == MOST_ENTRIES || Instant::now() > deadline {
                    return tree;
                }
                if let (Some(name), Ok(metadata)) = (found.file_name().to_str(), found.metadata()) {
                    tree.entries.push(Entry::new(format!("{folder}{name}"), &metadata));
                }
            }
            tree.entries[first..].sort_by(|left, right| left.path.cmp(&right.path));
            let deeper = tree.entries[first..]
                .iter()
                .filter(|entry| entry.is_folder && !BULK.contains(&entry.name()));
            folders.extend(deeper.map(|entry| format!("{}/", entry.path)));
        }
        Tree { is_whole: true, ..tree }
    }

    /// What is at a path that the user typed, here or anywhere else.
    pub fn get(&self, path: &str) -> Option<Entry> {
        let path = path.strip_prefix("./").unwrap_or(path);
        let path = Some(path.trim_end_matches('/')).filter(|path| !path.is_empty())?;
        let place = match path.strip_prefix("~/") {
            Some(rest) => std::env::home_dir()?.join(rest),
            None => self.root.join(path),
        };
        Some(Entry::new(path.into(), &place.symlink_metadata().ok()?))
    }

    pub fn files(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.is_folder && !entry.is_link)
    }

    pub fn is_in_repository(&self) -> bool {
        self.root.ancestors().any(|folder| folder.join(".git").exists())
    }
}

impl Entry {
    fn new(path: String, metadata: &Metadata) -> Entry {
        Entry {
            path,
            is_folder: metadata.is_dir(),
            is_link: metadata.is_symlink(),
            bytes: metadata.len(),
        }
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The folder that it is in, which is empty for the user's own.
    pub fn parent(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(parent, _)| parent)
    }

    /// The name before its extension, and the extension.
    pub fn name_parts(&self) -> (&str, &str) {
        self.name()
            .rsplit_once('.')
            .filter(|(title, _)| !title.is_empty())
            .unwrap_or((self.name(), ""))
    }

    pub fn is_under(&self, folder: &str) -> bool {
        folder == "." || self.path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    /// Judged by its name: whether its lines could be read.
    pub fn is_text(&self) -> bool {
        let opaque = "\
            jpg jpeg png gif webp heic ico mp3 mp4 mkv mov wav flac pdf zip tar tgz iso bin o pyc xlsx docx";
        !self.is_folder
            && !self.path.ends_with(".tar.gz")
            && !opaque.split(' ').any(|own| own.eq_ignore_ascii_case(self.name_parts().1))
    }
}
