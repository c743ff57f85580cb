//! The history that all terminals share. The database is opened for each use, so that none of its
//! descriptors is open while a command runs, and no fault of it is more than one warning.

mod import;

use crate::text;
use aish_shell::Shell;
use aish_store::{Database, HistoryEntry, Home};
use aish_sys::signal::{self, Disposition};
use nix::libc::SIGXFSZ;
use std::cell::Cell;
use std::time::{Duration, Instant, SystemTime};

/// How long a write waits for another's lock. Entries that could not be written are kept, and go
/// with the next.
const PATIENCE: Duration = Duration::from_secs(2);
const IMPATIENCE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Saved {
    home: Option<Home>,
    /// The running command's entry, and those that could not be saved yet.
    unsaved: Vec<HistoryEntry>,
    running: Option<Instant>,
    /// Whether the last write failed, so that the next is not worth waiting for.
    failing: bool,
    warned: Cell<bool>,
    /// The last prefix for which a suggestion was sought, and the answer.
    suggested: Option<(String, Option<String>)>,
}

impl Saved {
    /// Imports other shells' history the first time, and gives the newest `count` entries.
    pub fn open(shell: &Shell, count: usize) -> (Saved, Vec<HistoryEntry>) {
        let mut saved = Saved::default();
        let entries = locate(shell).and_then(|home| {
            saved.home = Some(home);
            saved.with(PATIENCE / 4, |database| {
                if !database.history_was_imported()? {
                    database.import_history(import::entries(shell))?;
                    database.fold_log()?;
                }
                database.latest_history("", count)
            })
        });
        saved.failing = entries.is_err();
        let entries = entries.inspect_err(|error| saved.warn(error)).unwrap_or_default();
        (saved, entries)
    }

    /// Prints the first warning of this shell's life, and no other.
    pub fn warn_once(&self, problem: impl std::fmt::Display) {
        if !self.warned.replace(true) {
            crate::say(problem);
        }
    }

    fn warn(&self, error: &aish_store::Error) {
        self.warn_once(format_args!("history is not being saved: {error}"));
    }

    /// Saves a command before it runs: it may be one that never returns.
    pub fn begin(&mut self, command: &str, directory: &[u8]) {
        self.push(command, directory, false);
        self.running = Some(Instant::now());
        self.flush(IMPATIENCE);
    }

    pub fn add_from_agent(&mut self, command: &str, directory: &[u8]) {
        self.push(command, directory, true);
    }

    pub fn finish(&mut self, status: i32) {
        let entry = self.unsaved.iter_mut().rfind(|entry| !entry.by_agent);
        if let Some((started, entry)) = self.running.take().zip(entry) {
            entry.status = Some(status);
            entry.milliseconds = started.elapsed().as_millis().try_into().ok();
        }
        match self.flush(if self.failing { IMPATIENCE } else { PATIENCE }) {
            Some(error) => self.warn(&error),
            None => self.unsaved.clear(),
        }
        self.failing = !self.unsaved.is_empty();
    }

    fn push(&mut self, command: &str, directory: &[u8], by_agent: bool) {
        let started = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64);
        let (command, directory) = (command.into(), text::decode(directory));
        self.unsaved.push(HistoryEntry {
            command,
            directory,
            started,
            by_agent,
            ..Default::default()
        });
    }

    fn flush(&mut self, patience: Duration) -> Option<aish_store::Error> {
        self.suggested = None;
        let mut entries = std::mem::take(&mut self.unsaved);
        let saved =
            (!entries.is_empty()).then(|| self.with(patience, |db| db.save_history(&mut entries)));
        self.unsaved = entries;
        saved?.err()
    }

    pub fn suggest(&mut self, prefix: &str, directory: &[u8]) -> Option<String> {
        // Typing on cannot bring a better answer than one that still fits, nor one where none was.
        let still_stands = self.suggested.as_ref().is_some_and(|(asked, answer)| {
            prefix.starts_with(asked)
                && answer.as_ref().is_none_or(|a| a.starts_with(prefix) && a != prefix)
        });
        if !still_stands {
            let answer = self.read(|database| database.suggest(prefix, &text::decode(directory)));
            self.suggested = Some((prefix.into(), answer?));
        }
        self.suggested.as_ref()?.1.clone()
    }

    /// For what the prompt can do without. `None` if the database cannot be used just now.
    pub fn read<T>(&self, query: impl FnOnce(&Database) -> aish_store::Result<T>) -> Option<T> {
        self.with(IMPATIENCE, query).ok()
    }

    fn with<T>(
        &self,
        patience: Duration,
        query: impl FnOnce(&Database) -> aish_store::Result<T>,
    ) -> aish_store::Result<T> {
        let homeless = || aish_store::Error::Invalid("there is no home".into());
        let home = self.home.as_ref().ok_or_else(homeless)?;
        // Under `ulimit -f`, a write must fail rather than kill the shell.
        let disposition = signal::set(SIGXFSZ, Disposition::Ignore);
        let result = Database::open_within(home, patience).and_then(|database| {
            let result = query(&database);
            database.close_quickly();
            result
        });
        let _ = disposition.and_then(|before| signal::set(SIGXFSZ, before));
        result
    }
}

/// The ways in which people ask bash to keep no history on disk.
pub fn is_off(shell: &Shell) -> bool {
    matches!(shell.var("HISTFILE").as_deref(), Some(b"" | b"/dev/null"))
}

/// A user's home that is missing may just not be mounted yet, so it is not made.
fn locate(shell: &Shell) -> aish_store::Result<Home> {
    let home = crate::home(shell)?;
    if let Some(parent) = home.root().parent().filter(|_| shell.var("AISH_HOME").is_none()) {
        parent.metadata().map_err(aish_store::Error::at(parent))?;
    }
    Ok(home)
}
