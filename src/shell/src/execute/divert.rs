//! Redirections of builtins that only print. Nothing else can look at the
//! descriptors meanwhile, so the builtin is pointed elsewhere and they are left as they are, which
//! saves four system calls for each.

use super::redirect::{Failure, Source, target_of};
use crate::builtins::{Args, Builtin};
use crate::compile::{Redirect, RedirectTarget};
use crate::output::{DISCARD, Streams};
use crate::{Flow, Opt, Shell, Status};
use aish_syntax::ast::RedirectOperator as Operator;
use aish_sys::fd;
use std::os::fd::RawFd;

/// `/dev/null`, or `&1`: where output can go without anything being opened or expanded.
fn plain_destination(redirect: &Redirect, streams: Streams) -> Option<RawFd> {
    let RedirectTarget::Word(operator, word, _) = &redirect.target else { return None };
    match (operator, word.constant()?) {
        (Operator::Write | Operator::Append, b"/dev/null") => Some(DISCARD),
        (Operator::DuplicateOutput, b"1") => Some(streams.output),
        (Operator::DuplicateOutput, b"2") => Some(streams.errors),
        _ => None,
    }
}

fn only_prints(builtin: &Builtin, args: &Args) -> bool {
    match builtin.name {
        "echo" | "printf" | "pwd" | "type" | "true" | ":" => true,
        "command" => args.first().is_some_and(|option| option == b"-v"),
        _ => false,
    }
}

impl Shell {
    /// `None`, with nothing done, unless the command is one that can be diverted.
    pub(super) fn run_diverted(
        &mut self,
        builtin: &'static Builtin,
        args: &Args,
        redirects: &[Redirect],
    ) -> Option<Flow<Status>> {
        let (first, rest) = redirects.split_first()?;
        let is_plain = |redirect| {
            matches!(target_of(redirect), Some(1 | 2))
                && plain_destination(redirect, self.streams).is_some()
        };
        let writes_file = matches!(
            first.target,
            RedirectTarget::Word(Operator::Write | Operator::Append | Operator::Clobber, ..)
        );
        let fits = only_prints(builtin, args)
            && (is_plain(first) || writes_file)
            && target_of(first) == Some(1)
            && rest.iter().all(is_plain)
            && !self.option(Opt::XTrace);
        fits.then(|| self.print_elsewhere(builtin, args, redirects))
    }

    fn print_elsewhere(
        &mut self,
        builtin: &'static Builtin,
        args: &Args,
        redirects: &[Redirect],
    ) -> Flow<Status> {
        let (mut streams, mut opened) = (self.streams, None);
        for redirect in redirects {
            let destination = match plain_destination(redirect, streams) {
                Some(destination) => destination,
                None => match self.source_of(redirect) {
                    Ok(Source::Opened(file)) => *opened.insert(file),
                    Err(Failure::Unwind(unwind)) => return Err(unwind),
                    _ => return Ok(1),
                },
            };
            *if target_of(redirect) == Some(1) {
                &mut streams.output
            } else {
                &mut streams.errors
            } = destination;
        }
        let captured = std::mem::take(&mut self.capturing).then(|| std::mem::take(&mut self.out));
        let outer = std::mem::replace(&mut self.streams, streams);
        let result = self.run_builtin(builtin, args);
        self.streams = outer;
        if let Some(out) = captured {
            (self.out, self.capturing) = (out, true);
        }
        opened.into_iter().for_each(fd::close);
        crate::flow::error_to_status(result)
    }
}
