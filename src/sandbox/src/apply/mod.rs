//! Applying a preview so that a crash cannot leave it half done, and undoing it later.

mod copy;
mod journal;
mod pinned;
mod swap;
#[cfg(test)]
mod tests;

pub(crate) use copy::{attributes, dress, permit, with_reading};
pub use journal::Record;

use crate::error::{Context, Error, Result};
use crate::preview::{Change, Changes};
use copy::Source;
use journal::{Ending, Journal, Phase, Purpose};
use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use swap::Swap;

/// The applied changes that can still be undone. The oldest go first when a limit is passed.
pub struct History {
    folder: PathBuf,
    pub most_bytes: u64,
    pub most_changes: usize,
    pub longest: Duration,
}

#[derive(Debug)]
pub enum Applied {
    Undoable,
    /// Too big to keep, or not kept for this reason.
    ForGood(Option<Error>),
}

impl History {
    pub fn in_home(aish_home: &Path) -> History {
        let longest = Duration::from_secs(30 * 24 * 3600);
        History { folder: aish_home.join("undo"), most_bytes: 1 << 30, most_changes: 200, longest }
    }

    pub fn can_keep(&self, changes: &Changes) -> bool {
        changes.old_bytes() <= self.most_bytes
    }

    /// Makes all of the changes or, with an error, none.
    pub fn apply(&self, changes: &Changes, command: &str, summary: &str) -> Result<Applied> {
        if let Some(path) = &changes.overtaken {
            return Err(Error::Conflict(path.clone()));
        }
        let _lock = self.lock()?;
        let record = Record {
            version: journal::VERSION,
            number: self.next_number(),
            time: now(),
            root: changes.root().to_owned(),
            command: command.to_owned(),
            summary: summary.to_owned(),
            bytes: changes.old_bytes(),
            purpose: if self.can_keep(changes) { Purpose::Apply } else { Purpose::ApplyForGood },
        };
        let applied =
            self.transact(&record, changes.list.clone(), Source::Stage(&changes.new_files()));
        self.prune();
        applied
    }

    /// Newest first.
    pub fn list(&self) -> Vec<Record> {
        let kept = self
            .journals()
            .into_iter()
            .rev()
            .filter(|journal| journal.phase() == Some(Phase::Kept));
        kept.filter_map(|journal| journal.record().ok()).collect()
    }

    /// Restores all that a change replaced or, with an error, nothing.
    pub fn undo(&self, record: &Record) -> Result<()> {
        let _lock = self.lock()?;
        let journal = self.journal(record.number);
        let reversed = journal.swap()?.changes.iter().map(Change::reversed).collect();
        let undoing = Record {
            number: self.next_number(),
            purpose: Purpose::Undo(record.number),
            ..record.clone()
        };
        self.transact(&undoing, reversed, Source::Originals(&journal.old_files())).map(drop)
    }

    /// Finishes or rolls back whatever a crash cut short, and gives a line about each.
    pub fn recover(&self) -> Vec<String> {
        // Whoever holds the lock is at work, not crashed.
        let Some(_lock) = File::open(&self.folder).ok().filter(|lock| lock.try_lock().is_ok())
        else {
            return Vec::new();
        };
        let recover =
            |journal: Journal| match journal.phase() {
                Some(Phase::Kept) => None,
                Some(_) => Some(resume(&journal).unwrap_or_else(|error| {
                    format!("cannot recover an interrupted change: {error}")
                })),
                None => {
                    journal.remove();
                    None
                }
            };
        let lines = self.journals().into_iter().filter_map(recover).collect();
        self.expire();
        lines
    }

    fn transact(&self, record: &Record, changes: Vec<Change>, source: Source) -> Result<Applied> {
        let swap = Swap::plan(&record.root, record.number, changes);
        swap.verify(true)?;
        let journal = Journal::begin(self.journal(record.number).folder, record, &swap)?;
        // Preparing may take long, so the project is checked once more after it.
        let prepared = swap.prepare(source).and_then(|()| swap.verify(false));
        let ready = prepared.and_then(|()| journal.advance(Phase::Exchanging));
        match journal.conclude(record.purpose, &swap)? {
            Ending::Kept => Ok(Applied::Undoable),
            Ending::Done(reason) => Ok(Applied::ForGood(reason)),
            Ending::RolledBack(reason) => {
                Err(reason.or(ready.err()).unwrap_or(Error::Failed("rolled back".into())))
            }
        }
    }

    fn prune(&self) {
        let mut bytes = 0;
        for (newer, record) in self.list().into_iter().enumerate() {
            bytes += record.bytes;
            if bytes > self.most_bytes || newer >= self.most_changes {
                self.journal(record.number).remove();
            }
        }
        self.expire();
    }

    /// Reads no further than the first record that is young enough, as every start comes here.
    fn expire(&self) {
        let is_old = |journal: &Journal| {
            journal
                .record()
                .is_ok_and(|record| now().saturating_sub(record.time) > self.longest.as_secs())
        };
        let kept =
            self.journals().into_iter().filter(|journal| journal.phase() == Some(Phase::Kept));
        kept.take_while(is_old).for_each(|journal| journal.remove());
    }

    fn lock(&self) -> Result<File> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder).at(&self.folder)?;
        let lock = File::open(&self.folder).at(&self.folder)?;
        lock.lock().at(&self.folder)?;
        Ok(lock)
    }

    fn journal(&self, number: u64) -> Journal {
        Journal { folder: self.folder.join(number.to_string()) }
    }

    fn numbers(&self) -> impl Iterator<Item = u64> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    fn next_number(&self) -> u64 {
        self.numbers().max().unwrap_or(0) + 1
    }

    /// Oldest first.
    fn journals(&self) -> Vec<Journal> {
        let mut numbers: Vec<_> = self.numbers().collect();
        numbers.sort_unstable();
        numbers.into_iter().map(|number| self.journal(number)).collect()
    }
}

fn resume(journal: &Journal) -> Result<String> {
    let record = journal.record()?;
    let ending = journal.conclude(record.purpose, &journal.swap()?)?;
    let verb = if matches!(ending, Ending::RolledBack(_)) { "rolled back" } else { "finished" };
    let noun = if matches!(record.purpose, Purpose::Undo(_)) { "undo" } else { "change" };
    Ok(format!("{verb} an interrupted {noun} in {}: {}", record.root.display(), record.command))
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}

/// Stores a path as text or, if it is not UTF-8, as its bytes.
pub(crate) mod any_path {
    use serde::{Deserialize, Deserializer, Serializer};
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_bytes(path.as_os_str().as_bytes()),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Bytes(Vec<u8>),
        }
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Bytes(bytes) => OsString::from_vec(bytes).into(),
        })
    }
}
