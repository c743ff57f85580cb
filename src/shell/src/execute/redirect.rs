//! Making redirections, and undoing them.

use super::open;
use crate::builtins::options::integer;
use crate::compile::{Redirect, RedirectTarget, Shape, Word};
use crate::input::Substitute;
use crate::{Flow, Opt, Shell, Unwind};
use aish_syntax::ast::{self, Descriptor, RedirectOperator as Operator};
use aish_sys::internal::{self, InternalFd};
use aish_sys::{Errno, fd, read_ahead};
use bstr::ByteSlice;
use libc::{O_APPEND, O_CREAT, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY};
use smallvec::SmallVec;
use std::os::fd::{AsRawFd, RawFd};

enum Saved {
    /// What a descriptor was; `None` if it was closed.
    Descriptor(RawFd, Option<InternalFd>),
    /// The output that a substitution had captured before its standard output was redirected.
    Capture(Vec<u8>),
}

/// Dropping it makes the redirections permanent.
pub(crate) struct Undo {
    saved: SmallVec<[Saved; 2]>,
}

impl Undo {
    pub(super) fn covers(&self, descriptor: RawFd) -> bool {
        self.saved
            .iter()
            .any(|saved| matches!(saved, Saved::Descriptor(target, _) if *target == descriptor))
    }
}

/// What a descriptor is to become.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// One that was just opened, and is of no further use under its own number.
    Opened(RawFd),
    /// `&>`: as `Opened`, for standard error too.
    Both(RawFd),
    Copy(RawFd),
    /// `>&3-`
    Moved(RawFd),
    Closed,
}

pub(super) enum Failure {
    /// Only this command fails.
    Reported,
    Unwind(Unwind),
}

impl From<Unwind> for Failure {
    fn from(unwind: Unwind) -> Self {
        Failure::Unwind(unwind)
    }
}

/// The descriptor that is redirected, unless a variable is to name it.
pub(super) fn target_of(redirect: &Redirect) -> Option<RawFd> {
    match redirect.descriptor {
        Descriptor::Default => Some(default_descriptor(&redirect.target)),
        Descriptor::Number(number) => Some(number),
        Descriptor::Variable(_) => None,
    }
}

fn default_descriptor(target: &RedirectTarget) -> RawFd {
    match target {
        RedirectTarget::Word(
            Operator::Read | Operator::ReadWrite | Operator::DuplicateInput,
            ..,
        )
        | RedirectTarget::Text { .. } => 0,
        RedirectTarget::Word(..) => 1,
    }
}

impl Shell {
    /// `None` if one failed. That has been reported, and the others undone.
    pub(super) fn redirect(&mut self, redirects: &[Redirect]) -> Flow<Option<Undo>> {
        let mut undo = Undo { saved: SmallVec::new() };
        let Err(failure) =
            redirects.iter().try_for_each(|redirect| self.apply(redirect, &mut undo))
        else {
            return Ok(Some(undo));
        };
        self.restore(undo);
        match failure {
            Failure::Reported => Ok(None),
            Failure::Unwind(unwind) => Err(unwind),
        }
    }

    pub(super) fn redirect_input(&mut self, input: InternalFd) -> Flow<Undo> {
        let mut undo = Undo { saved: SmallVec::new() };
        self.install(Source::Copy(input.as_raw_fd()), 0, &mut undo)
            .map_err(|errno| self.system_error("pipe", errno))?;
        Ok(undo)
    }

    pub(super) fn restore(&mut self, mut undo: Undo) {
        while let Some(saved) = undo.saved.pop() {
            match saved {
                Saved::Capture(out) => (self.out, self.capturing) = (out, true),
                Saved::Descriptor(target, _) if internal::vacate(target).is_err() => {}
                Saved::Descriptor(target, None) => fd::close(target),
                Saved::Descriptor(target, Some(copy)) => {
                    _ = fd::duplicate_onto(copy.as_raw_fd(), target)
                }
            }
        }
    }

    fn failed(&mut self, subject: impl AsRef<[u8]>, errno: Errno) -> Failure {
        let _ = self.system_error(subject, errno);
        Failure::Reported
    }

    fn ambiguous(&mut self, text: &[u8]) -> Failure {
        self.warn(format_args!("{}: ambiguous redirect", text.as_bstr()));
        Failure::Reported
    }

    fn apply(&mut self, redirect: &Redirect, undo: &mut Undo) -> Result<(), Failure> {
        let source = self.source_of(redirect)?;
        let target = match &redirect.descriptor {
            Descriptor::Default => default_descriptor(&redirect.target),
            Descriptor::Number(number) => *number,
            Descriptor::Variable(name) => return self.apply_named(name, source, undo),
        };
        let result = self.install(source, target, undo);
        result.map_err(|errno| self.failed(target.to_string(), errno))
    }

    fn install(&mut self, source: Source, target: RawFd, undo: &mut Undo) -> Result<(), Errno> {
        match source {
            Source::Opened(opened) if opened == target => {
                undo.saved.push(Saved::Descriptor(target, None));
                fd::set_close_on_exec(target, false)
            }
            Source::Opened(opened) => {
                let result = self.install(Source::Copy(opened), target, undo);
                fd::close(opened);
                result
            }
            Source::Both(opened) => {
                self.install(Source::Opened(opened), 1, undo)?;
                self.install(Source::Copy(1), 2, undo)
            }
            Source::Copy(original) | Source::Moved(original) if original == target => {
                if !internal::is_internal(target) {
                    let _ = fd::set_close_on_exec(target, false);
                }
                Ok(())
            }
            Source::Copy(original) => {
                self.save(target, undo).and_then(|()| fd::duplicate_onto(original, target))
            }
            Source::Moved(original) => {
                self.install(Source::Copy(original), target, undo).map(|()| fd::close(original))
            }
            Source::Closed => self.save(target, undo).map(|()| fd::close(target)),
        }
    }

    fn save(&mut self, target: RawFd, undo: &mut Undo) -> Result<(), Errno> {
        internal::vacate(target)?;
        if target == 1 && std::mem::take(&mut self.capturing) {
            undo.saved.push(Saved::Capture(std::mem::take(&mut self.out)));
        }
        let copy = match InternalFd::copy_of(target) {
            Err(Errno::EBADF) => None,
            other => Some(other?),
        };
        undo.saved.push(Saved::Descriptor(target, copy));
        Ok(())
    }

    /// `{name}>file` picks a free number, and outlasts its command. `{name}>&-` closes it.
    fn apply_named(&mut self, name: &[u8], source: Source, undo: &mut Undo) -> Result<(), Failure> {
        let place = self.reference(name)?;
        let (Source::Opened(original)
        | Source::Both(original)
        | Source::Copy(original)
        | Source::Moved(original)) = source
        else {
            let number = self
                .scalar_at(&place)
                .and_then(|value| RawFd::try_from(integer(&value.text())?).ok());
            let number = number.ok_or_else(|| self.ambiguous(name))?;
            return self.install(source, number, undo).map_err(|errno| self.failed(name, errno));
        };
        let copy = fd::duplicate_from(original, fd::FIRST_PRIVATE);
        if !matches!(source, Source::Copy(_)) {
            fd::close(original);
        }
        let copy = copy.and_then(|copy| fd::set_close_on_exec(copy, false).map(|()| copy));
        let copy = copy.map_err(|errno| self.failed(name, errno))?;
        if self.option(Opt::VarRedirClose) {
            undo.saved.push(Saved::Descriptor(copy, None));
        }
        self.assign(&place, i64::from(copy).into(), false).map_err(|_| {
            fd::close(copy);
            Failure::Reported
        })
    }

    fn expand_here_text(&mut self, body: &Word, add_newline: bool) -> Flow<Vec<u8>> {
        let mut text = self.expand_text(body)?;
        text.extend(add_newline.then_some(b'\n'));
        Ok(text)
    }

    /// What standard input would become, if that is all that the redirections do and nothing need be opened.
    pub(super) fn lone_input(&mut self, redirects: &[Redirect]) -> Flow<Option<Substitute>> {
        let [Redirect { descriptor: Descriptor::Default, target }] = redirects else {
            return Ok(None);
        };
        Ok(match target {
            RedirectTarget::Text { body, add_newline } => {
                Some(Substitute::Text(self.expand_here_text(body, *add_newline)?))
            }
            RedirectTarget::Word(Operator::DuplicateInput, _, written)
                if let Some(&[digit @ b'3'..=b'9']) = written.as_literal() =>
            {
                let source = RawFd::from(digit - b'0');
                let usable = read_ahead::is_current(source)
                    || self.check_usable(Source::Copy(source), Operator::DuplicateInput).is_ok();
                usable.then_some(Substitute::Descriptor(source))
            }
            _ => None,
        })
    }

    pub(super) fn source_of(&mut self, redirect: &Redirect) -> Result<Source, Failure> {
        let (operator, name) = match &redirect.target {
            RedirectTarget::Word(operator, word, written) => {
                (*operator, self.expand_target(word, written)?)
            }
            RedirectTarget::Text { body, add_newline } => {
                let text = self.expand_here_text(body, *add_newline)?;
                return open::text(&text)
                    .map(Source::Opened)
                    .map_err(|errno| self.failed("here-document", errno));
            }
        };
        match operator {
            Operator::DuplicateInput | Operator::DuplicateOutput
                if let Some(source) = duplicate(&name) =>
            {
                if matches!((source, &redirect.descriptor), (Source::Copy(from), Descriptor::Number(to)) if from == *to)
                    && !self.posix()
                {
                    return Ok(source);
                }
                self.check_usable(source, operator).map_err(|errno| self.failed(&name, errno))
            }
            Operator::DuplicateOutput
                if matches!(redirect.descriptor, Descriptor::Default | Descriptor::Number(1))
                    && !self.posix() =>
            {
                self.open_target(&name, operator).map(Source::Both)
            }
            Operator::DuplicateInput | Operator::DuplicateOutput => Err(self.ambiguous(&name)),
            Operator::WriteBoth | Operator::AppendBoth => {
                self.open_target(&name, operator).map(Source::Both)
            }
            _ => self.open_target(&name, operator).map(Source::Opened),
        }
    }

    fn check_usable(&self, source: Source, operator: Operator) -> Result<Source, Errno> {
        let (Source::Copy(original) | Source::Moved(original)) = source else { return Ok(source) };
        let wrong_mode = if operator == Operator::DuplicateInput { O_WRONLY } else { O_RDONLY };
        let mode = fd::status_flags(original)? & libc::O_ACCMODE;
        if internal::is_internal(original) || self.posix() && mode == wrong_mode {
            Err(Errno::EBADF)
        } else {
            Ok(source)
        }
    }

    fn expand_target(&mut self, word: &Word, written: &ast::Word) -> Result<Vec<u8>, Failure> {
        if matches!(word.shape, Shape::Single) || self.posix() {
            return Ok(self.expand_text(word)?);
        }
        let mut fields = Vec::new();
        self.expand_fields(word, &mut fields)?;
        fields
            .pop()
            .filter(|_| fields.is_empty())
            .ok_or_else(|| self.ambiguous(&aish_syntax::print::word(written)))
    }

    fn open_target(&mut self, path: &[u8], operator: Operator) -> Result<RawFd, Failure> {
        loop {
            let opened = match operator {
                Operator::Read => open::file(path, O_RDONLY),
                Operator::ReadWrite => open::file(path, O_RDWR | O_CREAT),
                Operator::Append | Operator::AppendBoth => {
                    open::file(path, O_WRONLY | O_CREAT | O_APPEND)
                }
                _ if operator != Operator::Clobber && self.option(Opt::NoClobber) => {
                    open::file_without_clobbering(path)
                }
                _ => open::file(path, O_WRONLY | O_CREAT | O_TRUNC),
            };
            match opened {
                Ok(opened) => return Ok(opened),
                Err(Errno::EINTR) => self.run_pending_traps()?,
                Err(Errno::EEXIST) => {
                    self.warn(format_args!("{}: cannot overwrite existing file", path.as_bstr()));
                    return Err(Failure::Reported);
                }
                Err(errno) => return Err(self.failed(path, errno)),
            }
        }
    }
}

/// What follows `>&` or `<&`, unless it is a file's name.
fn duplicate(text: &[u8]) -> Option<Source> {
    let number = |digits: &[u8]| {
        let valid = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
        valid.then(|| {
            integer(digits).and_then(|number| number.try_into().ok()).unwrap_or(RawFd::MAX)
        })
    };
    match text {
        b"-" => Some(Source::Closed),
        [digits @ .., b'-'] => number(digits).map(Source::Moved),
        _ => number(text).map(Source::Copy),
    }
}
