//! What was entered at the prompt, in every terminal. The queries that a keystroke makes read a
//! bounded number of rows, however many there are.

use crate::{Database, Result};
use rusqlite::config::DbConfig;
use rusqlite::{OptionalExtension, Row, params};

const COLUMNS: &str = "id, command, directory, started, status, duration, by_agent";

/// Sorts after any text that can follow a prefix.
const PAST_ALL: char = char::MAX;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HistoryEntry {
    /// `None` until it is saved.
    pub id: Option<i64>,
    pub command: String,
    pub directory: String,
    /// In seconds since 1970, or 0 if unknown.
    pub started: i64,
    pub status: Option<i32>,
    pub milliseconds: Option<i64>,
    pub by_agent: bool,
}

impl HistoryEntry {
    fn from_row(row: &Row) -> rusqlite::Result<HistoryEntry> {
        let (id, command, directory, started, status, milliseconds, by_agent) = row.try_into()?;
        Ok(HistoryEntry { id, command, directory, started, status, milliseconds, by_agent })
    }

    /// Stopping a server with Ctrl-C, or an editor with Ctrl-Z, is no failure.
    fn succeeded(&self) -> bool {
        matches!(self.status, None | Some(0 | 130 | 148))
    }
}

impl Database {
    /// Adds the entries that are new, giving each its id, and updates how the others ended.
    pub fn save_history(&self, entries: &mut [HistoryEntry]) -> Result<()> {
        let transaction = self.write()?;
        let ids: Vec<i64> = entries.iter().map(|entry| self.save(entry)).collect::<Result<_>>()?;
        transaction.commit()?;
        entries.iter_mut().zip(ids).for_each(|(entry, id)| entry.id = Some(id));
        Ok(())
    }

    fn save(&self, entry: &HistoryEntry) -> Result<i64> {
        const INSERT: &str = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        const UPDATE: &str = "UPDATE history SET status = ?, duration = ? WHERE id = ?";
        let HistoryEntry { id, command, directory, started, status, milliseconds, by_agent } =
            entry;
        let Some(id) = id else {
            let values = params![command, directory, started, status, milliseconds, by_agent];
            return Ok(self.connection.prepare_cached(INSERT)?.insert(values)?);
        };
        self.connection.execute(UPDATE, params![status, milliseconds, id])?;
        Ok(*id)
    }

    pub fn history_was_imported(&self) -> Result<bool> {
        Ok(self.connection.prepare("SELECT 1 FROM history_import")?.exists([])?)
    }

    /// Adds other shells' history, unless another terminal has just done so.
    pub fn import_history(&self, entries: impl Iterator<Item = HistoryEntry>) -> Result<()> {
        let transaction = self.write()?;
        if transaction.execute("INSERT OR IGNORE INTO history_import VALUES (1)", [])? > 0 {
            // Sorting once is many times faster than keeping the index in order.
            transaction.execute("DROP INDEX history_by_command", [])?;
            for entry in entries {
                self.save(&entry)?;
            }
            transaction.execute("CREATE INDEX history_by_command ON history (command)", [])?;
        }
        Ok(transaction.commit()?)
    }

    /// The newest `count` entries that contain `needle`, oldest first.
    pub fn latest_history(&self, needle: &str, count: usize) -> Result<Vec<HistoryEntry>> {
        let query = format!(
            "SELECT {COLUMNS} FROM history WHERE instr(command, ?) ORDER BY id DESC LIMIT ?"
        );
        let mut entries =
            self.rows(&query, params![needle, count as i64], HistoryEntry::from_row)?;
        entries.reverse();
        Ok(entries)
    }

    /// The commands that contain `needle`, newest first, in the slice that ends at `place` (at
    /// first `None`), which moves on to the next. `None` when no slice is left.
    pub fn search_history(
        &self,
        needle: &str,
        place: &mut Option<i64>,
    ) -> Result<Option<Vec<String>>> {
        const SLICE: i64 = 4000;
        const QUERY: &str = "SELECT id, command FROM history WHERE id > ? AND id <= ?
                             AND instr(command, ?) ORDER BY id DESC LIMIT 100";
        let last = place.map_or_else(|| self.newest_id(), Ok)?;
        if last <= 0 {
            return Ok(None);
        }
        let found: Vec<(i64, String)> =
            self.rows(QUERY, params![last - SLICE, last, needle], |row| row.try_into())?;
        *place = Some(found.last().map_or(last - SLICE, |(id, _)| id - 1));
        Ok(Some(found.into_iter().map(|(_, command)| command).collect()))
    }

    fn newest_id(&self) -> Result<i64> {
        Ok(self
            .connection
            .query_one("SELECT ifnull(max(id), 0) FROM history", [], |row| row.get(0))?)
    }

    /// The best one-line command that continues `prefix`: one that succeeded, then one from
    /// `directory`, then the newest.
    pub fn suggest(&self, prefix: &str, directory: &str) -> Result<Option<String>> {
        const RECENT: i64 = 2000;
        let end = format!("{prefix}{PAST_ALL}");
        let rank =
            |entry: &HistoryEntry| (entry.succeeded(), entry.directory == directory, entry.id);
        let usable = |entry: &HistoryEntry| {
            !entry.by_agent && entry.status != Some(127) && !entry.command.contains('\n')
        };
        let query = format!(
            "SELECT {COLUMNS} FROM history NOT INDEXED WHERE id > ? AND command > ? AND command < ?
             ORDER BY directory = ? DESC, id DESC LIMIT 100"
        );
        let values = params![self.newest_id()? - RECENT, prefix, end, directory];
        let mut found = self.rows(&query, values, HistoryEntry::from_row)?;
        if !found.iter().any(|entry| usable(entry) && matches!(rank(entry), (true, true, _))) {
            found.extend(self.sample(
                prefix,
                &end,
                "directory = ?3 AND directory <> ''",
                directory,
            )?);
            found.extend(self.sample(prefix, &end, "?3 NOT NULL", directory)?);
        }
        Ok(found.into_iter().filter(usable).max_by_key(rank).map(|entry| entry.command))
    }

    /// The last few uses of some of the commands between two bounds. It hops from one command to
    /// the next, so that one entered a million times does not hide the rest.
    fn sample(
        &self,
        after: &str,
        before: &str,
        filter: &str,
        directory: &str,
    ) -> Result<Vec<HistoryEntry>> {
        const HOPS: usize = 16;
        let query = format!(
            "SELECT {COLUMNS} FROM history WHERE command > ?1 AND command < ?2 AND {filter}
             ORDER BY command DESC, id DESC LIMIT 4"
        );
        let mut found: Vec<HistoryEntry> = Vec::new();
        for _ in 0..HOPS {
            let before = found.last().map_or(before, |entry| &entry.command);
            let more =
                self.rows(&query, params![after, before, directory], HistoryEntry::from_row)?;
            if more.is_empty() {
                break;
            }
            found.extend(more);
        }
        Ok(found)
    }

    /// Deletes the entries and routing choices that contain `needle`, and counts the entries.
    pub fn forget_history(&self, needle: &str) -> Result<usize> {
        self.connection.execute("DELETE FROM route_choices WHERE instr(line, ?)", [needle])?;
        let count =
            self.connection.execute("DELETE FROM history WHERE instr(command, ?)", [needle])?;
        self.empty_log().map(|()| count)
    }

    /// Moves the log into the database, and empties it.
    pub fn fold_log(&self) -> Result<()> {
        Ok(self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    pub fn forget_last_use(&self, command: &str) -> Result<()> {
        let query =
            "DELETE FROM history WHERE id = (SELECT max(id) FROM history WHERE command = ?)";
        Ok(self.connection.execute(query, [command]).map(drop)?)
    }

    /// Whether the user sent `line` to the agent, if they were ever asked.
    pub fn route_choice(&self, line: &str) -> Result<Option<bool>> {
        let query = "SELECT to_agent FROM route_choices WHERE line = ?";
        Ok(self.connection.query_one(query, [line], |row| row.get(0)).optional()?)
    }

    pub fn save_route_choice(&self, line: &str, to_agent: bool) -> Result<()> {
        self.connection
            .execute("REPLACE INTO route_choices VALUES (?, ?)", params![line, to_agent])?;
        Ok(())
    }

    /// Closing normally folds the log into the database, which waits for the disk twice. This
    /// leaves a short log for later, so that Enter does not wait.
    pub fn close_quickly(self) {
        const SHORT_LOG: u64 = 256 * 1024;
        let log =
            self.connection.path().and_then(|path| std::fs::metadata(format!("{path}-wal")).ok());
        let is_short = log.is_none_or(|log| log.len() < SHORT_LOG);
        let _ = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_short);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Home;

    fn entry(command: &str, directory: &str, status: i32) -> HistoryEntry {
        let (command, directory) = (command.into(), directory.into());
        HistoryEntry { command, directory, status: Some(status), ..HistoryEntry::default() }
    }

    /// Three uses of `make`, followed by `padding` other entries.
    fn database(folder: &tempfile::TempDir, padding: usize) -> Database {
        let database = Database::open(&Home::at(folder.path())).unwrap();
        let mut entries = vec![
            entry("make here", "/a", 0),
            entry("make there", "/b", 0),
            entry("make tset", "/a", 2),
        ];
        entries.extend(std::iter::repeat_n(entry("zzz", "/a", 0), padding));
        database.save_history(&mut entries).unwrap();
        database
    }

    #[test]
    fn suggestions_prefer_success_and_this_directory_however_old() {
        for padding in [0, 5000] {
            let folder = tempfile::tempdir().unwrap();
            let database = database(&folder, padding);
            let suggest = |prefix, directory| database.suggest(prefix, directory).unwrap();
            assert_eq!(suggest("ma", "/a").unwrap(), "make here");
            assert_eq!(suggest("ma", "/c").unwrap(), "make there");
            assert_eq!(suggest("make ts", "/c").unwrap(), "make tset");
            assert_eq!(suggest("make here", "/a"), None);
            assert_eq!(suggest("m%", "/a"), None);
        }
    }

    #[test]
    fn a_search_reaches_the_oldest_entry_a_slice_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let (database, mut place) = (database(&folder, 9000), None);
        let slices = std::iter::from_fn(|| database.search_history("here", &mut place).unwrap());
        assert_eq!(slices.flatten().collect::<Vec<_>>(), ["make there", "make here"]);
    }

    #[test]
    fn history_is_imported_only_once() {
        let folder = tempfile::tempdir().unwrap();
        let database = database(&folder, 0);
        for _ in 0..2 {
            database.import_history([entry("old", "", 0)].into_iter()).unwrap();
        }
        assert!(database.history_was_imported().unwrap());
        assert_eq!(database.latest_history("old", 9).unwrap().len(), 1);
    }
}
