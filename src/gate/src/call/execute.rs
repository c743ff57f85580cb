//! Running a task on its rung, and telling the model how it went.

use super::denials::sandbox_hint;
use super::{GatedCall, Halt, Rung, TIME_LIMIT, Task, TaskResult};
use crate::child::{Waited, fork, run, start, wait_in_foreground};
use crate::need::Need;
use crate::turn::Job;
use aish_protocol::{Outcome, ToolResult};
use aish_sandbox::{Error, Finished, Launch, Running};
use aish_sys::{fd, signal};
use std::os::fd::RawFd;

/// Two trials that make the same commit must leave the same files, and a commit holds its time.
const STOPPED_CLOCK: &[(&str, &str)] =
    &[("GIT_AUTHOR_DATE", "@0 +0000"), ("GIT_COMMITTER_DATE", "@0 +0000")];

impl GatedCall<'_, '_> {
    pub(super) fn execute(&mut self, rung: Rung, task: &Task) -> Result<TaskResult, Halt> {
        let is_read = rung == Rung::Unprotected && task.only_reads;
        if !matches!(rung, Rung::Look | Rung::Preview) && !is_read {
            self.record_direct_write();
        }
        if rung == Rung::Terminal {
            let done = match self.front.lend_terminal() {
                Some(terminal) => self.hand_over(terminal, task),
                None => Err(ToolResult::failed("There is no terminal to give it.").into()),
            };
            self.front.reclaim_terminal();
            return done;
        }
        if rung == Rung::Unconfined {
            // It may ask for a password.
            self.front.lend_terminal();
        }
        let is_first = self.turn.is_draft_blank();
        if is_first {
            self.turn.drafted_calls.clear();
        }
        let launched =
            self.launch(rung, task).map(|running| (self.wait_on(rung, &running, task), running));
        if rung == Rung::Unconfined {
            self.front.reclaim_terminal();
        }
        let (waited, running) = launched?;
        if rung == Rung::Preview {
            self.count_in_draft(task);
        }
        if !matches!(rung, Rung::Look | Rung::Preview) {
            self.turn.sandbox.files_changed();
        }
        if waited == Waited::Detached {
            return Ok(self.detach(running));
        }
        running.stop();
        let mut finished = running.finish()?;
        let server = finished.left_running.take().map(|running| self.add_job(running, false));
        let mut done = self.conclude(finished, task);
        done.remarks.extend(server.map(|id| {
            format!("What it left running goes on until the turn ends; use read_output or stop_job with id {id}.")
        }));
        match waited {
            Waited::Stopped => done.outcome = Outcome::Interrupted,
            Waited::TimedOut(limit) => {
                self.note(format!("stopped after {} s", limit.as_secs()));
                done.remarks.push(format!(
                    "It timed out after {} s. Give a longer timeout, or start it with `&`.",
                    limit.as_secs()
                ));
            }
            _ => {}
        }
        if rung == Rung::Preview {
            self.follow_up_in_draft(task, is_first, &mut done)?;
        }
        Ok(done)
    }

    fn wait_on(&mut self, rung: Rung, running: &Running, task: &Task) -> Waited {
        let limit = match rung {
            _ if self.needs.contains(&Need::Background) => return Waited::Detached,
            Rung::Unconfined => task.time_limit,
            _ if self.is_typed_by_user => None,
            _ => task.time_limit.or(Some(TIME_LIMIT)),
        };
        self.wait_relaying(running, limit, task)
    }

    pub(super) fn launch(&mut self, rung: Rung, task: &Task) -> Result<Running, Error> {
        if let Some(running) = (!self.is_ahead).then(|| self.take_over()).flatten() {
            return Ok(running);
        }
        let (rights, servers) = (self.rights(), self.turn.servers());
        let cell = match rung {
            Rung::Look if self.is_tentative => Some(self.turn.sandbox.tentative_look(&rights)?),
            Rung::Look => Some(self.turn.sandbox.look(&rights, &servers)?),
            Rung::Preview => Some(self.turn.sandbox.in_draft(&rights, &servers)?),
            Rung::Direct => Some(self.turn.sandbox.direct(&rights)?),
            _ => None,
        };
        // The command may change a secret before its output is redacted.
        self.turn.learn_secrets();
        let keeps_terminal = rung == Rung::Unconfined && !self.needs.contains(&Need::Background);
        let launch = Launch { cell, keeps_terminal, output_limit: task.output_limit };
        let hidden = (rung != Rung::Unconfined).then_some(&self.turn.hidden_variables[..]);
        let exported = if self.is_trial && rung == Rung::Preview { STOPPED_CLOCK } else { &[] };
        start(self.shell, launch, task.work, hidden, exported)
    }

    /// Tells the model how a command ended.
    pub fn conclude(&mut self, finished: Finished, task: &Task) -> TaskResult {
        self.finish_relaying();
        self.exit = Some(finished.status.unwrap_or(128 + libc::SIGKILL));
        let outcome = if finished.status == Some(0) { Outcome::Succeeded } else { Outcome::Failed };
        let was_stopped = finished.status.is_none();
        let mut done =
            TaskResult { outcome, output: finished.output, remarks: Vec::new(), was_stopped };
        done.remarks.extend(match finished.status {
            Some(status) => task.description.is_command.then(|| format!("Exit status {status}.")),
            None => Some("It was stopped.".into()),
        });
        if finished.filled_disk {
            self.turn.sandbox.clear_temporary_files();
            done.remarks.push("The turn's temporary files were removed.".into());
        }
        if matches!(self.rung, Some(Rung::Look | Rung::Preview | Rung::Direct)) {
            done.remarks.extend(
                sandbox_hint(&done.output, self.needs.contains(&Need::Network)).map(String::from),
            );
        }
        done
    }

    fn detach(&mut self, running: Running) -> TaskResult {
        running.wait_until_confined();
        self.shell.adopt_job(running.keeper().as_raw(), self.title.as_bytes());
        self.note("running in the background");
        let id = self.add_job(running, true);
        TaskResult::running(
            format!("It is running in the background. Use read_output or stop_job with id {id}."),
            Vec::new(),
        )
    }

    fn add_job(&mut self, running: Running, is_detached: bool) -> usize {
        let draft = self.turn.sandbox.draft().filter(|_| self.rung == Some(Rung::Preview));
        let (draft, is_offline) =
            (draft.map(|draft| draft.number), !self.needs.contains(&Need::Network));
        self.turn.add_job(Job {
            command: self.title.clone(),
            running,
            draft,
            is_offline,
            is_detached,
        })
    }

    fn hand_over(&mut self, terminal: RawFd, task: &Task) -> Result<TaskResult, Halt> {
        let Some(child) = fork(self.shell).map_err(|_| ToolResult::failed("Cannot fork."))? else {
            (0..3).for_each(|stream| fd::duplicate_onto(terminal, stream).unwrap_or(()));
            run(self.shell, task.work)
        };
        let status = wait_in_foreground(child);
        // A Ctrl-C that the program dealt with was not meant for the turn.
        if status != 128 + libc::SIGINT {
            signal::take(libc::SIGINT);
        }
        self.turn.sandbox.files_changed();
        let mut done =
            self.conclude(Finished { status: Some(status), ..Finished::default() }, task);
        done.remarks.push("Its output went to the user's terminal.".into());
        Ok(done)
    }
}
