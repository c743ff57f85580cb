//! Running a child in a cell, under a keeper that gathers its output and outlives all that it starts.

mod keeper;
mod spool;

pub use spool::Output;

use crate::confine::Cell;
use crate::error::{Context, Error, Result};
use aish_sys::internal::InternalFd;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;

/// Called in the keeper with the output as it comes.
pub type Echo<'a> = &'a dyn Fn(&[u8]);

pub struct Launch<'a> {
    /// Without one, the child is not confined, keeps the terminal, and may leave processes behind.
    pub cell: Option<Cell>,
    /// The most output to keep, in bytes. Past it, the middle is left out.
    pub output_limit: usize,
    pub echo: Option<Echo<'a>>,
}

pub enum Forked {
    Parent(Running),
    /// The caller is now the confined child, with only descriptors 0-2. It must exit, not return.
    Child {
        temporary: Option<PathBuf>,
    },
}

pub struct Running {
    keeper: Pid,
    reports: PipeReader,
    output: File,
}

#[derive(Debug)]
pub struct Finished {
    /// As a shell would give it; `None` if the child was stopped.
    pub status: Option<i32>,
    pub output: Vec<u8>,
}

/// What the keeper, or the child before it runs anything, tells the parent.
#[derive(Serialize, Deserialize)]
enum Report {
    Ended(Option<i32>),
    NoPreview(String),
    Failed(String),
}

/// Forks the keeper with `fork`, which gives `None` in the child. The keeper forks the child.
pub fn start(
    mut launch: Launch,
    fork: impl FnOnce() -> nix::Result<Option<Pid>>,
) -> Result<Forked> {
    let output = spool::create().during("cannot keep the output")?;
    let (reports, reporter) = std::io::pipe().during("cannot make a pipe")?;
    let parent = Pid::this();
    match fork().during("cannot fork")? {
        Some(keeper) => {
            // The keeper removes it, as only the keeper knows when a background job ends.
            std::mem::forget(launch.cell.as_mut().and_then(|cell| cell.scratch.take()));
            Ok(Forked::Parent(Running { keeper, reports, output }))
        }
        None => {
            drop(reports);
            Ok(Forked::Child { temporary: keeper::fork_and_keep(parent, launch, output, reporter) })
        }
    }
}

impl Running {
    /// Ends the child and all that it started. [`Running::finish`] then returns promptly.
    pub fn stop(&self) {
        let _ = kill(self.keeper, Signal::SIGTERM);
    }

    /// Waits for the end.
    pub fn finish(mut self) -> Result<Finished> {
        let mut reports = Vec::new();
        self.reports.read_to_end(&mut reports).during("the command's keeper")?;
        while nix::sys::wait::waitpid(self.keeper, None) == Err(nix::Error::EINTR) {}
        let first = serde_json::Deserializer::from_slice(&reports).into_iter().next();
        match first.and_then(|report| report.ok()).unwrap_or(Report::Ended(None)) {
            Report::Ended(status) => Ok(Finished { status, output: spool::contents(&self.output) }),
            Report::NoPreview(reason) => Err(Error::NoPreview(reason)),
            Report::Failed(reason) => Err(Error::Failed(reason)),
        }
    }

    /// Leaves the child running. The keeper, which stands for it as a job, exits with its status.
    pub fn detach(self) -> (Pid, Option<Output>) {
        (self.keeper, InternalFd::adopt(self.output).ok().map(Output))
    }
}

/// Becomes readable at the end.
impl AsFd for Running {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reports.as_fd()
    }
}
