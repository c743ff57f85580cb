//! Job specifications: `%1`, `%+`, `%name` and `%?text`.

use super::JobId;
use crate::variables::parse_decimal;
use crate::{Flow, Shell};
use aish_sys::process::Pid;
use bstr::ByteSlice;

impl Shell {
    pub fn find_job(&mut self, spec: &[u8]) -> Flow<JobId> {
        self.reap();
        let [current, previous] = self.jobs.current_and_previous();
        let found = match spec.strip_prefix(b"%").unwrap_or(spec) {
            b"" | b"%" | b"+" => current,
            b"-" => previous.or(current),
            text if let Some(number) = parse_decimal(text) => {
                Some(number as JobId).filter(|id| self.jobs.table.contains_key(id))
            }
            text => {
                let matches = |command: Vec<u8>| {
                    text.strip_prefix(b"?")
                        .map_or(command.starts_with(text), |part| command.contains_str(part))
                };
                let ids: Vec<_> = self
                    .jobs
                    .table
                    .iter()
                    .filter(|entry| matches(entry.1.text()))
                    .map(|entry| *entry.0)
                    .collect();
                if ids.len() > 1 {
                    return Err(self.error(format_args!("{}: ambiguous job spec", text.as_bstr())));
                }
                ids.first().copied()
            }
        };
        found.ok_or_else(|| self.error(format_args!("{}: no such job", spec.as_bstr())))
    }

    pub(crate) fn job_of_process(&self, pid: Pid) -> Option<JobId> {
        let has_it = |entry: &(&JobId, &super::Job)| {
            entry.1.processes.iter().any(|process| process.0 == pid)
        };
        self.jobs.table.iter().rev().find(has_it).map(|entry| *entry.0)
    }
}
