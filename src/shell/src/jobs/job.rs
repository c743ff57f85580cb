//! One job: a pipeline's processes, and what became of them.

use super::JobId;
use crate::{Opt, Shell, Status};
use aish_syntax::ast::Command;
use aish_sys::process::{Pid, State};
use nix::sys::termios::Termios;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Default)]
pub struct Job {
    pub(crate) processes: SmallVec<[(Pid, State); 2]>,
    /// Its number, once it has had one.
    pub(super) id: Option<JobId>,
    pub(super) command: Option<Rc<Command>>,
    /// Whether it has a process group of its own, led by its first process.
    pub(super) grouped: bool,
    pub(crate) pipefail: bool,
    /// When it was last started, stopped or resumed.
    pub(super) touched: u64,
    /// Whether its state has changed since the user was last told of it.
    pub(crate) changed: bool,
    /// `disown -h`
    pub(crate) survives_hangup: bool,
    /// Whether it is a parent shell's, which a subshell can list but not wait for.
    pub(crate) inherited: bool,
    /// How it had set the terminal when it stopped.
    pub(super) modes: Option<Box<Termios>>,
}

pub(crate) fn status_of_state(state: State) -> Status {
    match state {
        State::Running => 0,
        State::Exited(status) => status.into(),
        State::Stopped(signal) | State::Killed { signal, .. } => 128 + signal,
    }
}

pub(crate) fn pipeline_status(statuses: &[Status], pipefail: bool) -> Status {
    let failure = statuses.iter().rfind(|&&status| status != 0).filter(|_| pipefail);
    failure.or(statuses.last()).copied().unwrap_or(0)
}

impl Job {
    pub(crate) fn new(command: Option<Rc<Command>>, shell: &Shell) -> Job {
        Job {
            command,
            grouped: shell.jobs.controlled(),
            pipefail: shell.option(Opt::PipeFail),
            ..Job::default()
        }
    }

    /// For a child that job control never sees, such as a substitution.
    pub(crate) fn unlisted(command: Option<Rc<Command>>, shell: &Shell) -> Job {
        Job { grouped: false, ..Job::new(command, shell) }
    }

    pub(crate) fn add(&mut self, pid: Pid) {
        self.processes.push((pid, State::Running));
    }

    /// For a member that needed no process.
    pub(crate) fn add_finished(&mut self, status: Status) {
        self.processes.push((0, State::Exited(status as u8)));
    }

    pub(crate) fn has_own_group(&self) -> bool {
        self.grouped
    }

    pub(crate) fn leader(&self) -> Pid {
        self.processes.first().map_or(0, |process| process.0)
    }

    pub(crate) fn last_pid(&self) -> Pid {
        self.processes.last().map_or(0, |process| process.0)
    }

    pub(super) fn living(&self) -> impl Iterator<Item = Pid> {
        let lives =
            |process: &&(Pid, State)| matches!(process.1, State::Running | State::Stopped(_));
        self.processes.iter().filter(lives).map(|process| process.0)
    }

    /// False if the process is not one of its own.
    pub(super) fn update(&mut self, pid: Pid, state: State) -> bool {
        let before = self.state();
        let Some(process) = self.processes.iter_mut().find(|process| process.0 == pid) else {
            return false;
        };
        process.1 = state;
        self.changed |= self.state() != before && self.state() != State::Running;
        true
    }

    /// Running if any process is, else stopped if any is, else as the one that decides its status.
    pub(crate) fn state(&self) -> State {
        let states = || self.processes.iter().rev().map(|process| process.1);
        states()
            .find(|state| *state == State::Running)
            .or_else(|| states().find(|state| matches!(state, State::Stopped(_))))
            .or_else(|| states().find(|state| !self.pipefail || *state != State::Exited(0)))
            .unwrap_or(State::Exited(0))
    }

    pub(crate) fn is_stopped(&self) -> bool {
        matches!(self.state(), State::Stopped(_))
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.living().next().is_none()
    }

    pub(crate) fn status(&self) -> Status {
        status_of_state(self.state())
    }

    pub(crate) fn text(&self) -> Vec<u8> {
        self.command.as_deref().map(aish_syntax::print::command).unwrap_or_default()
    }
}
