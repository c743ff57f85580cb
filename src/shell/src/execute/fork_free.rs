//! Subshells that run in this process, and are undone afterwards.

use super::Effects;
use crate::commands::CommandId;
use crate::compile::Subshell;
use crate::variables::ScopeKind;
use crate::{Flow, Shell, Status};
use aish_sys::fd;
use aish_sys::internal::InternalFd;
use aish_sys::signal::{self, Disposition};

/// How a subshell can run.
#[derive(Clone, Copy)]
pub enum Verdict {
    Forked,
    InPlace,
    /// In place, if the working directory can be entered again afterwards.
    Roaming,
}

impl Shell {
    #[inline]
    pub(super) fn needs_no_fork(&mut self, subshell: &Subshell) -> bool {
        if self.substitutions.always_fork || self.traps.reach_subshells(self.options) {
            return false;
        }
        let generation = self.commands.generation;
        let verdict = match subshell.verdict.get() {
            Some((known, verdict)) if known == generation => verdict,
            _ => {
                let effects = subshell
                    .effects
                    .get_or_init(|| Effects::of(&subshell.body.source, false, self));
                let verdict = self.judge(effects);
                subshell.verdict.set(Some((generation, verdict)));
                verdict
            }
        };
        match verdict {
            Verdict::Forked => false,
            Verdict::InPlace => true,
            Verdict::Roaming => {
                let here = fd::open(b".", libc::O_PATH | libc::O_CLOEXEC);
                self.substitutions.way_back = here.and_then(InternalFd::adopt).ok();
                self.substitutions.way_back.is_some()
            }
        }
    }

    /// Follows the calls, through every function that they reach.
    fn judge(&mut self, effects: &Effects) -> Verdict {
        let (mut names, mut checked): (Vec<CommandId>, _) = (effects.calls.clone(), 0);
        while effects.undoable
            && let Some(&id) = names.get(checked)
        {
            checked += 1;
            match self.commands[id].function.clone() {
                None if self.commands[id].builtin.is_some() => {}
                None => return Verdict::Forked,
                Some(function) => {
                    let inner = function
                        .effects
                        .get_or_init(|| Effects::of(&function.body.source, true, self));
                    if !inner.undoable {
                        return Verdict::Forked;
                    }
                    let unseen: Vec<_> =
                        inner.calls.iter().filter(|id| !names.contains(id)).collect();
                    names.extend(unseen);
                }
            }
        }
        match effects.undoable {
            false => Verdict::Forked,
            true if names.iter().any(|&id| *self.commands[id].name == *b"cd") => Verdict::Roaming,
            true => Verdict::InPlace,
        }
    }

    /// To be called only after `needs_no_fork` has agreed.
    pub(super) fn run_isolated(&mut self, subshell: &Subshell) -> Flow<Status> {
        let Some(way_back) = self.substitutions.way_back.take() else {
            return self.run_in_place(subshell);
        };
        let directory = self.directory.clone();
        let result = self.run_in_place(subshell);
        if let Err(errno) = nix::unistd::fchdir(&way_back) {
            // The commands that follow must not run in the wrong directory.
            let _ = self.system_error(&directory, errno);
            return Err(self.fatal(1));
        }
        self.directory = directory;
        result
    }

    fn run_in_place(&mut self, subshell: &Subshell) -> Flow<Status> {
        let changes_positionals =
            subshell.effects.get().is_none_or(|effects| effects.changes_positionals);
        let positionals = changes_positionals.then(|| self.positionals.clone());
        let scalars = (self.status, self.options, self.interactive, self.jobs.last_background);
        let counters = (self.line, self.loop_depth, self.generators, self.substitutions.isolated);
        let (last_argument, pipe_statuses) =
            (self.last_argument.clone(), self.pipe_statuses.clone());
        let (current_command, error_trap) =
            (self.current_command.clone(), self.traps.hide(true, true, true));
        // A broken pipe must end the subshell, not this shell.
        let guards_pipe = !self.capturing && self.traps.is_default(libc::SIGPIPE);
        if guards_pipe {
            let _ = signal::set(libc::SIGPIPE, Disposition::Catch);
        }
        self.variables.push_scope(ScopeKind::Isolated);
        self.generators.reseed();
        self.subshell_depth += 1;
        self.loop_depth = if self.capturing { self.loop_depth } else { 0 };
        (self.interactive, self.substitutions.isolated) = (false, true);

        let result = self.run(&subshell.body, false);
        let status = result.map_or_else(|unwind| unwind.status(), |()| self.status);

        self.subshell_depth -= 1;
        self.pop_scope();
        if guards_pipe {
            let _ = signal::set(libc::SIGPIPE, Disposition::Default);
            signal::take(libc::SIGPIPE);
        }
        self.traps.reveal(error_trap);
        (self.last_argument, self.pipe_statuses, self.current_command) =
            (last_argument, pipe_statuses, current_command);
        (self.line, self.loop_depth, self.generators, self.substitutions.isolated) = counters;
        (self.status, self.options, self.interactive, self.jobs.last_background) = scalars;
        if let Some(positionals) = positionals {
            self.positionals = positionals;
        }
        self.check_interrupt().map(|()| status)
    }
}
