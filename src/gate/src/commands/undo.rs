//! `:undo`, and finishing what a crash cut short.

use super::{print, status, usage};
use crate::reading::Surroundings;
use crate::{Redactor, audit, shell_state, show};
use aish_sandbox::{History, Record, Stage};
use aish_shell::Shell;
use std::time::SystemTime;

/// Finishes or rolls back any apply or undo that a crash interrupted, and says so.
pub fn recover(shell: &Shell) {
    if let Ok(home) = shell_state::home(shell) {
        History::in_home(home.root()).recover().into_iter().for_each(show::complain);
        Stage::sweep(home.root());
    }
}

/// `:undo` reverses the latest change made here, `:undo NUMBER` any; `:undo list` shows them.
pub fn undo(shell: &mut Shell, arguments: &str) -> i32 {
    recover(shell);
    status(shell_state::home(shell).and_then(|home| {
        let history = History::in_home(home.root());
        let records = history.list();
        let record = match arguments.trim() {
            "list" => {
                print(records.iter().flat_map(describe).chain(records.is_empty().then(|| "Nothing to undo.".into())));
                return Ok(0);
            }
            "" => latest_here(shell, &records)?,
            other => {
                let Ok(number) = other.parse::<u64>() else { return Ok(usage(":undo [list|NUMBER]")) };
                records.iter().find(|record| record.number == number).ok_or(format!(":undo list has no change {number}"))?
            }
        };
        history.undo(record).map_err(|error| format!("nothing was undone: {error}"))?;
        print([format!("undone: {}", record.summary)]);
        let entry = serde_json::json!({"cwd": record.root.to_string_lossy(), "tool": ":undo", "cmd": record.command, "decision": "undone"});
        audit::append(&home, &Redactor::new(shell), entry).unwrap_or_else(show::complain);
        Ok(0)
    }))
}

/// Another terminal may have changed another project since.
fn latest_here<'a>(shell: &Shell, records: &'a [Record]) -> Result<&'a Record, String> {
    let here = shell.directory();
    let latest = records
        .iter()
        .find(|record| here.starts_with(&record.root) || record.root.starts_with(&here));
    latest.ok_or_else(|| {
        if records.is_empty() { "nothing to undo" } else { "nothing to undo here; see :undo list" }
            .into()
    })
}

fn describe(record: &Record) -> [String; 2] {
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
    let age = match now.saturating_sub(record.time) / 60 {
        minutes @ ..60 => show::count(minutes as usize, "minute"),
        minutes @ ..1440 => show::count(minutes as usize / 60, "hour"),
        minutes => show::count(minutes as usize / 1440, "day"),
    };
    [
        format!("{:3}  {}", record.number, record.command),
        format!("     {age} ago in {}: {}", record.root.display(), record.summary),
    ]
}
