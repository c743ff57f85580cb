//! One applied change on disk: a folder whose files say what was meant and how far it got.

use super::copy::flush;
use super::swap::{Direction, Swap};
use crate::error::{Context, Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

pub const VERSION: u32 = 1;

/// What `:undo list` shows of a change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub(super) version: u32,
    pub number: u64,
    /// Seconds since 1970.
    pub time: u64,
    #[serde(with = "super::any_path")]
    pub root: PathBuf,
    pub command: String,
    pub summary: String,
    /// The size of the replaced files.
    pub bytes: u64,
    pub(super) purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Apply,
    ApplyForGood,
    /// Reverses the record with this number.
    Undo(u64),
}

/// Held as the name of an empty file, since renaming that needs no space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Preparing,
    Exchanging,
    Reverting,
    Keeping,
    Kept,
}

const PHASES: [Phase; 5] =
    [Phase::Kept, Phase::Preparing, Phase::Exchanging, Phase::Reverting, Phase::Keeping];

pub struct Journal {
    pub folder: PathBuf,
}

/// How a change that had begun to exchange files ended.
pub enum Ending {
    Kept,
    /// Done, with nothing kept: as intended, or for this reason.
    Done(Option<Error>),
    RolledBack(Option<Error>),
}

impl Journal {
    pub fn begin(folder: PathBuf, record: &Record, swap: &Swap) -> Result<Journal> {
        let journal = Journal { folder };
        let written = fs::create_dir(&journal.folder).and_then(|()| {
            write(&journal.folder.join("record.json"), record)?;
            write(&journal.folder.join("changes.json"), swap)?;
            File::create(journal.marker(Phase::Preparing))?;
            flush(&journal.folder, false)
        });
        written.inspect_err(|_| journal.remove()).at(&journal.folder)?;
        Ok(journal)
    }

    pub fn phase(&self) -> Option<Phase> {
        PHASES.into_iter().find(|&phase| self.marker(phase).exists())
    }

    pub fn advance(&self, to: Phase) -> Result<()> {
        let from = self.marker(self.phase().unwrap_or(Phase::Preparing));
        fs::rename(from, self.marker(to)).and_then(|()| flush(&self.folder, false)).at(&self.folder)
    }

    pub fn record(&self) -> Result<Record> {
        let record: Record = read(&self.folder.join("record.json"))?;
        if record.version > VERSION {
            return Err(Error::Failed(format!(
                "{} was written by a newer aish",
                self.folder.display()
            )));
        }
        Ok(record)
    }

    pub fn swap(&self) -> Result<Swap> {
        read(&self.folder.join("changes.json"))
    }

    pub fn old_files(&self) -> PathBuf {
        self.folder.join("old")
    }

    pub fn remove(&self) {
        // The marker goes first, so that a folder that is half removed is taken for nothing.
        let _ = self.phase().map(|phase| fs::remove_file(self.marker(phase)));
        let _ = crate::scratch::remove_tree(&self.folder);
    }

    /// Carries on from whatever phase was reached. An error leaves the rest for a later try.
    pub fn conclude(&self, purpose: Purpose, swap: &Swap) -> Result<Ending> {
        let mut failure = None;
        if self.phase() == Some(Phase::Exchanging) {
            failure = swap.exchange_all(Direction::Forward).err();
            self.advance(if failure.is_none() { Phase::Keeping } else { Phase::Reverting })?;
        }
        if self.phase() == Some(Phase::Keeping) {
            return self.keep(purpose, swap);
        }
        if self.phase() == Some(Phase::Reverting) {
            swap.exchange_all(Direction::Back)?;
            self.advance(Phase::Preparing)?;
        }
        swap.settle(Direction::Back);
        self.remove();
        Ok(Ending::RolledBack(failure))
    }

    fn keep(&self, purpose: Purpose, swap: &Swap) -> Result<Ending> {
        let kept = match purpose {
            Purpose::Apply if self.old_files().exists() => Some(Ok(())),
            Purpose::Apply => Some(swap.keep_old_files(&self.old_files())),
            Purpose::ApplyForGood => None,
            Purpose::Undo(number) => {
                Journal { folder: self.folder.with_file_name(number.to_string()) }.remove();
                None
            }
        };
        swap.settle(Direction::Forward);
        if matches!(kept, Some(Ok(()))) {
            return self.advance(Phase::Kept).map(|()| Ending::Kept);
        }
        self.remove();
        Ok(Ending::Done(kept.and_then(Result::err)))
    }

    fn marker(&self, phase: Phase) -> PathBuf {
        self.folder.join(format!("{phase:?}").to_lowercase())
    }
}

fn write(path: &Path, value: &impl Serialize) -> std::io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    serde_json::to_writer(&mut file, value)?;
    file.into_inner()?.sync_all()
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&fs::read(path).at(path)?).at(path)
}
