//! Job control's side of the terminal: who is in the foreground, and in which modes.

use super::{Job, Jobs};
use crate::Shell;
use aish_sys::fd;
use aish_sys::internal::InternalFd;
use aish_sys::process::{self, Pid, State};
use aish_sys::signal::{self, Blocked};
use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};
use nix::unistd::{self, getpgrp, setpgid, tcgetpgrp, tcsetpgrp};

/// How often a shell started in the background stops itself before it gives up on the terminal.
/// An orphaned one is never stopped, and would spin for ever.
const MAX_WAITS_FOR_TERMINAL: usize = 16;

pub(super) struct Control {
    terminal: Option<InternalFd>,
    /// The foreground group before the shell made one of its own.
    displaced: Option<unistd::Pid>,
    /// The terminal's modes from before the foreground job, while that job has it.
    lent: Option<Termios>,
}

fn set_foreground(terminal: &InternalFd, group: unistd::Pid) {
    // Asking from the background would otherwise stop the process that asks.
    let _blocked = Blocked::all();
    let _ = tcsetpgrp(terminal, group);
}

/// Waits to be in the foreground, then takes the terminal for a group of the shell's own.
fn claim(terminal: &InternalFd) -> Option<unistd::Pid> {
    for _ in 0..MAX_WAITS_FOR_TERMINAL {
        let group = getpgrp();
        if tcgetpgrp(terminal).ok()? == group {
            let own = unistd::Pid::from_raw(process::id());
            let _ = setpgid(own, own);
            set_foreground(terminal, getpgrp());
            return Some(group);
        }
        let _ = signal::send(0, libc::SIGTTIN);
    }
    None
}

impl Shell {
    pub(crate) fn set_job_control(&mut self, on: bool) {
        self.jobs.release_terminal();
        self.jobs.control = on.then(|| {
            let terminal = fd::open(b"/dev/tty", libc::O_RDWR | libc::O_CLOEXEC)
                .and_then(InternalFd::adopt)
                .ok();
            let displaced = terminal.as_ref().filter(|_| self.interactive).and_then(claim);
            Control { terminal, displaced, lent: None }
        });
        self.traps.stops_stay_ignored = on && self.interactive;
        self.update_dispositions();
    }
}

impl Jobs {
    pub(crate) fn has_terminal(&self) -> bool {
        self.control.as_ref().is_some_and(|control| control.terminal.is_some())
    }

    /// Only a shell that has the terminal may hand it on.
    pub(super) fn prepare_to_lend_terminal(&mut self) {
        if let Some(Control { terminal: Some(terminal), lent, .. }) = &mut self.control {
            *lent = (tcgetpgrp(&*terminal) == Ok(getpgrp()))
                .then(|| tcgetattr(&*terminal).ok())
                .flatten();
        }
    }

    pub(super) fn lend_terminal(&self, group: Pid) {
        if let Some(Control { terminal: Some(terminal), lent: Some(_), .. }) = &self.control {
            set_foreground(terminal, unistd::Pid::from_raw(group));
        }
    }

    /// Gives a resumed job the terminal as it left it.
    pub(super) fn return_terminal_to(&mut self, job: &mut Job) {
        self.prepare_to_lend_terminal();
        if let (Some(Control { terminal: Some(terminal), lent: Some(_), .. }), Some(modes)) =
            (&self.control, job.modes.take())
        {
            let _ = tcsetattr(terminal, SetArg::TCSADRAIN, &modes);
        }
        self.lend_terminal(job.leader());
    }

    /// The modes that a job leaves are kept only if it exited: `stty` means them, a crash does not.
    pub(super) fn reclaim_terminal(&mut self, job: &mut Job) {
        let Some(Control { terminal: Some(terminal), lent, .. }) = &mut self.control else {
            return;
        };
        let Some(modes) = lent.take() else { return };
        set_foreground(terminal, getpgrp());
        if job.is_stopped() {
            job.modes = tcgetattr(&*terminal).ok().map(Box::new);
        }
        let interrupted = |state| match state {
            State::Killed { signal, .. } => signal != libc::SIGPIPE,
            other => matches!(other, State::Stopped(_)),
        };
        if job.processes.iter().any(|process| interrupted(process.1)) {
            let _ = tcsetattr(&*terminal, SetArg::TCSADRAIN, &modes);
        }
    }

    /// Puts things back as they were before job control began.
    pub(crate) fn release_terminal(&mut self) {
        if let Some(Control { terminal: Some(terminal), displaced: Some(group), .. }) =
            self.control.take()
        {
            set_foreground(&terminal, group);
            let _ = setpgid(unistd::Pid::from_raw(0), group);
        }
    }
}
