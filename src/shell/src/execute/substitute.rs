//! Command substitution and process substitution.

use crate::compile::{Code, Node, RedirectTarget, Subshell};
use crate::jobs::Job;
use crate::{Flow, Opt, Shell, Status};
use aish_syntax::ast::{Descriptor, RedirectOperator};
use aish_sys::fd;
use aish_sys::internal::InternalFd;
use std::os::fd::{AsRawFd, RawFd};

/// Where bash puts the descriptors of process substitutions, counting down.
const FIRST_EXPOSED: RawFd = 63;

#[derive(Default)]
pub struct Substitutions {
    /// That of the current command's last command substitution, or 0.
    pub(super) status: Status,
    /// The descriptors of the running commands' process substitutions.
    open: Vec<RawFd>,
    /// Whether a subshell is running without a fork.
    pub(crate) isolated: bool,
    /// The working directory to come back to, for such a subshell that is about to run and may `cd`.
    pub(super) way_back: Option<aish_sys::internal::InternalFd>,
    /// Makes every subshell fork.
    pub(crate) always_fork: bool,
}

impl Shell {
    pub(crate) fn note_substitution_status(&mut self, status: Status) {
        self.substitutions.status = status;
        // POSIX has `$?` stay the same until the whole command has run.
        if !self.posix() {
            self.status = status;
        }
    }

    /// The output of `$(...)`.
    pub(crate) fn substitute(&mut self, subshell: &Subshell) -> Flow<Vec<u8>> {
        let (options, line) = (self.options, self.line);
        if !self.option(Opt::InheritErrExit) {
            self.options.set(Opt::ErrExit, false);
        }
        self.trace_depth += 1;
        let result = self.outside_builtin(|shell| shell.collect_output(subshell));
        (self.options, self.line) = (options, line);
        self.trace_depth -= 1;

        let (mut output, status) = result?;
        self.note_substitution_status(status);
        if memchr::memchr(0, &output).is_some() {
            self.warn("warning: command substitution: ignored null byte in input");
            output.retain(|&byte| byte != 0);
        }
        while output.pop_if(|byte| *byte == b'\n').is_some() {}
        Ok(output)
    }

    /// Runs text as `$(text)` would.
    pub fn capture(&mut self, text: &[u8]) -> Flow<Vec<u8>> {
        let command = self.parse(text).map_err(|error| self.error(error))?;
        self.substitute(&Subshell::new(&command))
    }

    fn collect_output(&mut self, subshell: &Subshell) -> Flow<(Vec<u8>, Status)> {
        let mut output = Vec::new();
        // `$(<file)`
        if let Code::Simple(simple) = subshell.body.code(self)
            && simple.arguments.is_empty()
            && simple.assignments.is_empty()
            && let [redirect] = &simple.redirects[..]
            && matches!(redirect.descriptor, Descriptor::Default | Descriptor::Number(0))
            && matches!(redirect.target, RedirectTarget::Word(RedirectOperator::Read, ..))
        {
            let Some(undo) = self.redirect(&simple.redirects)? else { return Ok((output, 1)) };
            let read = fd::read_to_end(0, &mut output);
            self.restore(undo);
            return Ok((output, read.is_err().into()));
        }
        if let Some(captured) = self.capture_in_place(subshell)? {
            return Ok(captured);
        }
        let mut job = Job::unlisted();
        let reader = self.start_writer(&subshell.body, &mut job);
        if let Ok(Some(reader)) = &reader {
            let _ = fd::read_to_end(reader.as_raw_fd(), &mut output);
        }
        self.jobs.foreground.push(job);
        let statuses = self.wait_for_foreground()?;
        reader.and_then(|_| self.check_interrupt())?;
        Ok((output, self.pipeline_status(&statuses)))
    }

    /// The output and status, if the subshell needs no fork.
    pub(super) fn capture_in_place(
        &mut self,
        subshell: &Subshell,
    ) -> Flow<Option<(Vec<u8>, Status)>> {
        if !self.needs_no_fork(subshell) {
            return Ok(None);
        }
        let outer = (std::mem::take(&mut self.out), std::mem::replace(&mut self.capturing, true));
        let status = self.run_isolated(subshell);
        let output = std::mem::replace(&mut self.out, outer.0);
        self.capturing = outer.1;
        Ok(Some((output, status?)))
    }

    /// Starts a command, and gives the pipe that it writes to.
    fn start_writer(&mut self, body: &Node, job: &mut Job) -> Flow<Option<InternalFd>> {
        // A pipeline's members are subshells already, and need no other around them.
        if let Code::Pipeline(members) = body.code(self)
            && !self.is_observed()
        {
            return self.preserving_status(|shell| shell.start_members(members, job, true, true));
        }
        let (reader, writer) = self.pipe()?;
        self.start(body, job, true, [None, Some(&writer)]).map(|_| Some(reader))
    }

    /// Starts `<(...)` or `>(...)`, and gives the name by which to reach it.
    pub(crate) fn substitute_process(&mut self, body: &Node, writable: bool) -> Flow<Vec<u8>> {
        let (reader, writer) = self.pipe()?;
        let (ours, ends) = if writable {
            (&writer, [Some(&reader), None])
        } else {
            (&reader, [None, Some(&writer)])
        };
        self.watch_children();
        let pid = self.start(body, &mut Job::unlisted(), true, ends)?;
        self.add_unlisted(pid);
        let descriptor = self.expose(ours)?;
        let _ = fd::set_close_on_exec(descriptor, false);
        self.substitutions.open.push(descriptor);
        Ok(format!("/dev/fd/{descriptor}").into_bytes())
    }

    /// A close-on-exec copy that scripts may use, at a number that they are unlikely to want.
    pub(super) fn expose(&mut self, internal: &InternalFd) -> Flow<RawFd> {
        let free = (fd::FIRST_PRIVATE..=FIRST_EXPOSED).rev().find(|&number| !fd::is_open(number));
        let copy = |lowest| fd::duplicate_from(internal.as_raw_fd(), lowest);
        copy(free.unwrap_or(FIRST_EXPOSED))
            .or_else(|_| copy(fd::FIRST_PRIVATE))
            .map_err(|errno| self.system_error("pipe", errno))
    }

    pub(super) fn closing_substitutions(
        &mut self,
        run: impl FnOnce(&mut Shell) -> Flow<()>,
    ) -> Flow<()> {
        let outer = self.substitutions.open.len();
        let result = run(self);
        self.substitutions.open.drain(outer..).for_each(fd::close);
        result
    }
}
