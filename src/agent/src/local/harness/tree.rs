//! The names under the user's directory. What is in the files is seen only through the gate.

use std::collections::VecDeque;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use strsim::osa_distance;

const MOST_ENTRIES: usize = 5000;
const MOST_TIME: Duration = Duration::from_millis(200);
/// Nobody means what is inside these without saying so.
pub const BULK: &[&str] = &[".git", "node_modules", ".venv", "target", ".cache"];
/// What people call the files that have these extensions.
const KINDS: &[(&str, &str)] = &[
    ("script", "sh bash py pl rb"),
    ("config", "conf cfg ini yml yaml toml json"),
    ("list", "txt md csv"),
    ("archive", "tar tgz zip"),
];
/// A shorter word is too often another word that is spelt rightly.
const SHORTEST_TYPO: usize = 7;
const MOST_SEARCHED_BYTES: u64 = 20 << 20;

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub path: String,
    pub is_folder: bool,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Tree {
    root: PathBuf,
    /// The shallowest first.
    pub entries: Vec<Entry>,
    /// False where a limit was reached.
    is_whole: bool,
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

    /// What is at that path, or else the only thing anywhere below that has that name.
    pub fn named(&self, name: &str) -> Option<Entry> {
        self.get(name).or_else(|| match Vec::from_iter(self.namesakes(name))[..] {
            [only] if self.is_whole => Some(only.clone()),
            _ => None,
        })
    }

    /// The only file that the words describe, as "the backup script" does `bin/backup.sh`. Each must
    /// be part of its path or say what kind it is, and together they must have its whole title.
    pub fn described(&self, text: &str) -> Option<Entry> {
        let asked = Vec::from_iter(aish_store::words(text));
        let is_covered = |name: &str| aish_store::words(name).all(|piece| asked.contains(&piece));
        let fits = |file: &&Entry| {
            let title = file.name().strip_suffix(file.extension()).unwrap_or_default();
            let is_of_file = |word: &String| {
                let is_kind = |(kind, extensions): &(&str, &str)| {
                    kind == word && extensions.split(' ').any(|own| own == file.extension())
                };
                word == "file"
                    || KINDS.iter().any(is_kind)
                    || aish_store::words(&file.path).any(|piece| piece == *word)
            };
            title.contains(char::is_alphabetic) && is_covered(title) && asked.iter().all(is_of_file)
        };
        let mut files = Vec::from_iter(self.files().filter(fits));
        if files.len() > 1 {
            files.retain(|file| is_covered(file.name()));
        }
        let [only] = files[..] else { return None };
        self.is_whole.then(|| only.clone())
    }

    /// The word of a path that this one misses by one letter, as "shoping" does, or else itself.
    pub fn respelt(&self, word: &str) -> String {
        let (word, is_long) = (word.to_lowercase(), word.len() >= SHORTEST_TYPO);
        let names = self.entries.iter().filter(|_| is_long).map(Entry::name);
        let all = names.flat_map(aish_store::words).map(|it| (osa_distance(&it, &word), it));
        all.min().filter(|(distance, _)| *distance == 1).map_or(word, |(_, own)| own)
    }

    /// False only if nothing below has that name.
    pub fn may_have(&self, name: &str) -> bool {
        !self.is_whole || self.entries.iter().any(|entry| entry.name() == name)
    }

    /// All whose paths end in `name`, in any letter case.
    pub fn namesakes(&self, name: &str) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| ends_in(&entry.path, name))
    }

    pub fn files(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.is_folder)
    }

    /// Whether a search of every file would be quick.
    pub fn can_be_searched(&self) -> bool {
        self.is_whole
            && (1..MOST_SEARCHED_BYTES).contains(&self.files().map(|file| file.bytes).sum())
    }

    pub fn is_in_repository(&self) -> bool {
        self.root.ancestors().any(|folder| folder.join(".git").exists())
    }
}

/// Whether `name` is the last parts of `path`, in any letter case.
pub fn ends_in(path: &str, name: &str) -> bool {
    let name = name.trim_start_matches("./").to_lowercase();
    !name.is_empty() && Path::new(&path.to_lowercase()).ends_with(name)
}

impl Entry {
    fn new(path: String, metadata: &Metadata) -> Entry {
        Entry { path, is_folder: metadata.is_dir(), bytes: metadata.len() }
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn is_table(&self) -> bool {
        ["csv", "tsv", "jsonl", "ndjson"].contains(&&*self.extension().to_lowercase())
    }

    pub fn extension(&self) -> &str {
        let parts = self.name().rsplit_once('.').filter(|(title, _)| !title.is_empty());
        parts.map_or("", |(_, extension)| extension)
    }
}
