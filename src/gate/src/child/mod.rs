//! The fork of the user's shell in which a task runs.

mod unattended;
mod waiting;

pub use waiting::{Waited, wait, wait_in_foreground};

use crate::{Redactor, shell_state};
use aish_protocol::front::Nobody;
use aish_sandbox::{Cell, Draft, Error, Finished, Forked, Launch, Running};
use aish_shell::Shell;
use aish_sys::fd;
use nix::unistd::Pid;
use std::io;
use std::time::Duration;

pub const OUTPUT_LIMIT: usize = 4 << 20;

/// Set for a confined command, which has no terminal, and whose caches would count as changes.
const QUIETING: &[(&str, &str)] = &[
    ("PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
];

#[derive(Clone, Copy)]
pub enum Work<'a> {
    Shell(&'a str),
    /// Code of aish's own. What it returns, or its error, is the output.
    Native(&'a dyn Fn() -> io::Result<Vec<u8>>),
}

/// Runs a command under look, and gives what it printed if it ended in time.
pub fn look(shell: &mut Shell, command: &str, limit: Duration) -> Option<Vec<u8>> {
    let hidden = shell_state::secret_variables(shell, &Redactor::default());
    // With no working root there is no search for secrets, which would be too slow for a keystroke.
    let mut sandbox = shell_state::sandbox_at(shell, "/dev/null".as_ref());
    let cell = sandbox.look(&Default::default(), &[]).ok()?;
    let finished = run_within(shell, cell, command, &hidden, limit)?;
    finished.status.map(|_| finished.output)
}

/// Runs one of aish's commands, and stops it at the limit. `hidden` names the variables that it must not see.
pub fn run_within(
    shell: &mut Shell,
    cell: Cell,
    command: &str,
    hidden: &[Vec<u8>],
    limit: Duration,
) -> Option<Finished> {
    let running = start(shell, confined(cell), Work::Shell(command), Some(hidden), &[]).ok()?;
    wait(&running, Some(limit), &mut Nobody, &mut |_| {});
    running.stop();
    running.finish().ok()
}

/// Enters a look or a draft here, and does nothing in it, to see whether that works.
pub fn rehearse(shell: &mut Shell, in_draft: bool) -> Result<(), Error> {
    let (mut sandbox, rights) = (shell_state::sandbox(shell), Default::default());
    let cell = if in_draft { sandbox.in_draft(&rights, &[]) } else { sandbox.look(&rights, &[]) };
    let running = cell
        .and_then(|cell| start(shell, confined(cell), Work::Native(&|| Ok(Vec::new())), None, &[]));
    let finished = running.and_then(Running::finish);
    sandbox.take_draft().into_iter().for_each(Draft::discard);
    finished.map(drop)
}

fn confined(cell: Cell) -> Launch {
    Launch { cell: Some(cell), keeps_terminal: false, output_limit: OUTPUT_LIMIT }
}

pub fn start(
    shell: &mut Shell,
    launch: Launch,
    work: Work,
    hidden: Option<&[Vec<u8>]>,
    exported: &[(&str, &str)],
) -> Result<Running, Error> {
    let environment = match aish_sandbox::start(launch, || fork(shell))? {
        Forked::Parent(running) => return Ok(running),
        Forked::Child { environment } => environment,
    };
    unattended::prepare(shell);
    if let Some(hidden) = hidden {
        shell_state::forget_secrets(shell, hidden);
        QUIETING.iter().for_each(|(name, value)| shell_state::force_export(shell, name, value));
        // What the sandbox refused is known only by the words of the error.
        if shell_state::has_translated_messages(shell) {
            shell_state::force_export(shell, "LANGUAGE", "en");
        }
    }
    exported.iter().for_each(|(name, value)| shell_state::force_export(shell, name, value));
    environment.iter().for_each(|(name, value)| shell_state::force_export(shell, name, value));
    run(shell, work)
}

/// If it fails, the shell has already printed why.
pub fn fork(shell: &mut Shell) -> nix::Result<Option<Pid>> {
    let child = shell.fork_apart().map_err(|_| nix::Error::EAGAIN)?;
    if child.is_none() {
        shell.clear_traps();
    }
    Ok(child.map(Pid::from_raw))
}

pub fn run(shell: &mut Shell, work: Work) -> ! {
    let (status, output) = match work {
        Work::Shell(command) => shell.run_and_exit(command.as_bytes()),
        Work::Native(act) => {
            act().map_or_else(|error| (1, error.to_string().into_bytes()), |output| (0, output))
        }
    };
    let _ = fd::write_all(1, &output);
    aish_sys::confine::exit_child(status)
}
