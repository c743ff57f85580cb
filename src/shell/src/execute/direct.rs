//! Members of pipelines and substitutions that need no copy of the shell.

use super::redirect::target_of;
use crate::commands::CommandId;
use crate::compile::{Code, Node, Redirect, RedirectTarget, Simple, Subshell};
use crate::jobs::Job;
use crate::{Flow, Opt, Shell};
use aish_syntax::ast::RedirectOperator as Operator;
use aish_sys::fd;
use aish_sys::internal::InternalFd;
use aish_sys::process::{self, Pid};
use smallvec::SmallVec;
use std::os::fd::{AsRawFd, RawFd};

/// Descriptors to copy in a child, as `(from, to)`.
pub(super) type Copies = SmallVec<[(RawFd, RawFd); 4]>;

impl Shell {
    /// Whether traces or traps could tell that a subshell was left out.
    pub(super) fn is_observed(&self) -> bool {
        self.option(Opt::XTrace) || self.traps.watch_commands() || self.substitutions.always_fork
    }

    /// The command, if its words can be expanded here as well as in a subshell.
    fn pure_command<'a>(&mut self, node: &'a Node) -> Option<&'a Simple> {
        let Code::Simple(simple) = node.code(self) else { return None };
        (simple.pure && simple.assignments.is_empty() && !self.is_observed()).then_some(simple)
    }

    fn means_program(&self, id: CommandId) -> bool {
        self.commands[id].function.is_none() && self.commands[id].builtin.is_none()
    }

    /// Starts a program with no fork, if all that a subshell would do first can be done here.
    pub(super) fn spawn_directly(&mut self, node: &Node, mut copies: Copies) -> Option<Pid> {
        let simple = self.pure_command(node)?;
        if simple.name.is_some_and(|id| !self.means_program(id)) {
            return None;
        }
        // Whatever goes wrong is for the subshell to report, when it tries again.
        let fields = self.silently(|shell| shell.expand_arguments(&simple.arguments)).ok()?;
        let id = self.commands.intern(fields.first()?);
        if !self.means_program(id) {
            return None;
        }
        let mut null = None;
        for redirect in &simple.redirects {
            copies.push(as_copy(redirect, &mut null)?);
        }
        let path = self.locate_for_subshell(id)?;
        self.spawn(&path, &fields, &copies).ok()
    }

    /// Runs an `echo` or `printf` that feeds a new pipe, and says whether it was one.
    pub(super) fn print_directly(
        &mut self,
        node: &Node,
        job: &mut Job,
        pipe: &InternalFd,
    ) -> Flow<bool> {
        let Some(entry) =
            self.pure_command(node).and_then(|simple| simple.name).map(|id| &self.commands[id])
        else {
            return Ok(false);
        };
        if entry.function.is_some()
            || !matches!(&*entry.name, b"echo" | b"printf")
            || !node.source.redirects.is_empty()
        {
            return Ok(false);
        }
        let Some((text, status)) = self.capture_in_place(&Subshell::new(&node.source))? else {
            return Ok(false);
        };
        // Only this much is sure to fit before the reader has started.
        if text.len() <= libc::PIPE_BUF {
            job.add_finished(fd::write_all(pipe.as_raw_fd(), &text).map_or(1, |()| status));
        } else if self.fork_with(job, true, &[(pipe.as_raw_fd(), 1)])?.is_none() {
            process::exit(fd::write_all(1, &text).map_or(1, |()| status));
        }
        Ok(true)
    }
}

/// A redirection as a copy of a descriptor, if it is one or opens only `/dev/null`.
fn as_copy(redirect: &Redirect, null: &mut Option<InternalFd>) -> Option<(RawFd, RawFd)> {
    let RedirectTarget::Word(operator, word, _) = &redirect.target else { return None };
    let to = target_of(redirect).filter(|to| (0..fd::FIRST_PRIVATE).contains(to))?;
    let from = match (operator, word.constant()?) {
        (Operator::DuplicateOutput, [digit @ b'1'..=b'9']) => RawFd::from(digit - b'0'),
        (Operator::Read | Operator::Write | Operator::Append, path @ b"/dev/null") => {
            if null.is_none() {
                *null = fd::open(path, libc::O_RDWR).and_then(InternalFd::adopt).ok();
            }
            null.as_ref()?.as_raw_fd()
        }
        _ => return None,
    };
    Some((from, to))
}
