//! Running a task in a fork of the user's shell, and waiting for it.

use super::{Done, Errand, Halt, Rung, TIME_LIMIT, Task};
use crate::need::Need;
use crate::{Redactor, escape, shell_state, show};
use aish_protocol::{Outcome, ToolResult};
use aish_sandbox::{Cell, Echo, Error, Finished, Forked, Launch, Running, Stage};
use aish_shell::Shell;
use aish_sys::signal::{self, Signals};
use aish_sys::{fd, terminal};
use nix::poll::{PollFd, PollFlags};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use std::os::fd::{AsFd, RawFd};
use std::time::{Duration, Instant};

/// Set for a confined command, which has no terminal, and whose caches would count as changes.
const QUIETING: &[(&str, &str)] = &[
    ("PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
];

const DENIALS: &[&str] = &["Permission denied", "Operation not permitted", "Read-only file system"];

#[derive(Clone, Copy)]
pub enum Work<'a> {
    Shell(&'a str),
    /// Gives its output, or the reason why it failed.
    Native(&'a dyn Fn() -> Result<Vec<u8>, String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    Continue,
    Stop,
    /// Send the command to the background.
    Detach,
}

/// Whoever reads the user's keys during a turn.
pub trait Watcher {
    /// Polled while a command runs.
    fn descriptor(&self) -> Option<RawFd> {
        None
    }

    /// Called when the descriptor is readable or a signal has arrived.
    fn check(&mut self) -> Watch {
        Watch::Continue
    }

    /// The gate, or a command, is about to use the terminal.
    fn release_terminal(&mut self) {}

    fn reclaim_terminal(&mut self) {}
}

impl Watcher for () {}

#[derive(PartialEq, Eq)]
enum Waited {
    Ended,
    TimedOut(Duration),
    Stopped,
    Detached,
}

impl Errand<'_, '_> {
    pub(super) fn execute(&mut self, rung: Rung, task: &Task) -> Result<Done, Halt> {
        if rung == Rung::Terminal {
            return self.with_terminal(|errand, _| errand.hand_over(task));
        }
        let (running, stage) = self.launch(rung, task)?;
        let waited = match rung {
            _ if self.needs.contains(&Need::Background) => Waited::Detached,
            Rung::Unconfined => wait(&running, task.time_limit, &mut ()),
            _ if self.is_users_own => wait(&running, None, &mut ()),
            _ => wait(&running, task.time_limit.or(Some(TIME_LIMIT)), self.watcher),
        };
        if rung == Rung::Unconfined {
            self.watcher.reclaim_terminal();
        }
        if !matches!(rung, Rung::Look | Rung::Preview) {
            self.turn.sandbox.files_changed();
        }
        if waited == Waited::Detached {
            return Ok(self.detach(running, stage));
        }
        running.stop();
        let mut done = self.conclude(running.finish()?, stage, task)?;
        match waited {
            Waited::Stopped => done.outcome = Outcome::Interrupted,
            Waited::TimedOut(limit) => {
                show::note(&format!("stopped after {} s", limit.as_secs()));
                done.remarks.push(format!(
                    "It timed out after {} s. Give a longer timeout, or needs [\"background\"].",
                    limit.as_secs()
                ));
            }
            _ => {}
        }
        Ok(done)
    }

    fn launch(&mut self, rung: Rung, task: &Task) -> Result<(Running, Option<Stage>), Error> {
        let (rights, sandbox) = (self.rights(), &mut self.turn.sandbox);
        let (cell, stage) = match rung {
            Rung::Look => (Some(sandbox.look(&rights)?), None),
            Rung::Preview => {
                sandbox.preview(&rights).map(|(cell, stage)| (Some(cell), Some(stage)))?
            }
            Rung::Direct => (Some(sandbox.direct(&rights)?), None),
            _ => (None, None),
        };
        let keeps_terminal = rung == Rung::Unconfined && !self.needs.contains(&Need::Background);
        if rung == Rung::Unconfined {
            self.watcher.release_terminal();
        }
        let echo: Echo = &|output| fd::write_all(1, escape::text(output).as_bytes()).unwrap_or(());
        let launch = Launch {
            cell,
            keeps_terminal,
            output_limit: task.output_limit,
            echo: self.is_users_own.then_some(echo),
        };
        let hidden = (rung != Rung::Unconfined).then_some(&self.turn.hidden[..]);
        Ok((start(self.shell, launch, task.work, hidden)?, stage))
    }

    /// Tells the model how a command ended, and has the user review what it changed.
    pub fn conclude(
        &mut self,
        finished: Finished,
        stage: Option<Stage>,
        task: &Task,
    ) -> Result<Done, Halt> {
        self.exit = Some(finished.status.unwrap_or(128 + libc::SIGKILL));
        let outcome = if finished.status == Some(0) { Outcome::Succeeded } else { Outcome::Failed };
        let mut done = Done { outcome, output: finished.output, remarks: Vec::new() };
        done.remarks.extend(match finished.status {
            Some(status) => task.description.is_editable.then(|| format!("Exit status {status}.")),
            None if stage.is_some() => {
                Some("It was stopped, and its file changes were discarded.".into())
            }
            None => Some("It was stopped.".into()),
        });
        if matches!(self.rung, Some(Rung::Look | Rung::Preview | Rung::Direct)) {
            done.remarks.extend(
                sandbox_hint(&done.output, self.needs.contains(&Need::Network)).map(String::from),
            );
        }
        if let Some(stage) = stage.filter(|_| finished.status.is_some()) {
            self.settle(stage, &task.description, &mut done)?;
        }
        Ok(done)
    }

    fn detach(&mut self, running: Running, stage: Option<Stage>) -> Done {
        self.shell.adopt_job(running.keeper().as_raw(), self.title.as_bytes());
        show::note("running in the background");
        let later = if stage.is_some() {
            " Its file changes are applied only when read_output finds it finished."
        } else {
            ""
        };
        let number = self.turn.gate.outputs.add_job(&self.title, running, stage);
        let remark = format!(
            "It is running in the background. Use read_output or stop_job with id {number}.{later}"
        );
        Done { outcome: Outcome::Succeeded, output: Vec::new(), remarks: vec![remark] }
    }

    /// The caller holds the terminal, and so puts its modes back afterwards.
    fn hand_over(&mut self, task: &Task) -> Result<Done, Halt> {
        let Some(child) = fork(self.shell).map_err(|_| ToolResult::failed("Cannot fork."))? else {
            if let Ok(terminal) = fd::open(b"/dev/tty", libc::O_RDWR) {
                (0..3).for_each(|stream| fd::duplicate_onto(terminal, stream).unwrap_or(()));
                fd::close(terminal);
            }
            run(self.shell, task.work)
        };
        let status = wait_in_foreground(child);
        // A Ctrl-C that the program dealt with was not meant for the turn.
        if status != 128 + libc::SIGINT {
            signal::take(libc::SIGINT);
        }
        self.turn.sandbox.files_changed();
        let mut done =
            self.conclude(Finished { status: Some(status), output: Vec::new() }, None, task)?;
        done.remarks.push("Its output went to the user's terminal.".into());
        Ok(done)
    }
}

/// Runs a command under look, and gives what it printed if it ended in time.
pub fn look(shell: &mut Shell, command: &str, limit: Duration) -> Option<Vec<u8>> {
    let hidden = shell_state::secret_variables(shell, &Redactor::default());
    // With nothing to open there is nothing to search, which could take too long at a key.
    let cell =
        shell_state::sandbox_at(shell, "/dev/null".as_ref()).look(&Default::default()).ok()?;
    let running = start(shell, confined(cell), Work::Shell(command), Some(&hidden)).ok()?;
    wait(&running, Some(limit), &mut ());
    running.stop();
    running
        .finish()
        .ok()
        .filter(|finished| finished.status.is_some())
        .map(|finished| finished.output)
}

/// Enters a look or a preview here, and does nothing in it, to see whether that works.
pub fn rehearse(shell: &mut Shell, previewed: bool) -> Result<(), Error> {
    let (mut sandbox, rights) = (shell_state::sandbox(shell), Default::default());
    let (cell, _stage) = if previewed {
        sandbox.preview(&rights).map(|(cell, stage)| (cell, Some(stage)))?
    } else {
        (sandbox.look(&rights)?, None)
    };
    start(shell, confined(cell), Work::Native(&|| Ok(Vec::new())), None)?.finish().map(drop)
}

fn confined(cell: Cell) -> Launch<'static> {
    Launch {
        cell: Some(cell),
        keeps_terminal: false,
        output_limit: super::OUTPUT_LIMIT,
        echo: None,
    }
}

fn start(
    shell: &mut Shell,
    launch: Launch,
    work: Work,
    hidden: Option<&[Vec<u8>]>,
) -> Result<Running, Error> {
    let temporary = match aish_sandbox::start(launch, || fork(shell))? {
        Forked::Parent(running) => return Ok(running),
        Forked::Child { temporary } => temporary,
    };
    if let Some(hidden) = hidden {
        shell_state::forget_secrets(shell, hidden);
        QUIETING.iter().for_each(|(name, value)| shell_state::force_export(shell, name, value));
    }
    temporary.inspect(|folder| shell_state::force_export(shell, "TMPDIR", folder));
    run(shell, work)
}

/// The shell has itself reported the cause of a failure.
fn fork(shell: &mut Shell) -> nix::Result<Option<Pid>> {
    let child = shell.fork_apart().map_err(|_| nix::Error::EAGAIN)?;
    if child.is_none() {
        shell.clear_traps();
    }
    Ok(child.map(Pid::from_raw))
}

fn run(shell: &mut Shell, work: Work) -> ! {
    let (status, output) = match work {
        Work::Shell(command) => shell.run_and_exit(command.as_bytes()),
        Work::Native(act) => {
            act().map_or_else(|reason| (1, reason.into_bytes()), |output| (0, output))
        }
    };
    let _ = fd::write_all(1, &output);
    aish_sys::confine::exit_child(status)
}

fn wait(running: &Running, limit: Option<Duration>, watcher: &mut dyn Watcher) -> Waited {
    let (began, stopping) = (Instant::now(), Signals::of(&[libc::SIGINT, libc::SIGHUP]));
    loop {
        let left = limit.map(|limit| limit.saturating_sub(began.elapsed()));
        let sources = [running.as_fd()].into_iter().chain(watcher.descriptor().map(fd::borrow));
        let mut sources: Vec<_> =
            sources.map(|source| PollFd::new(source, PollFlags::POLLIN)).collect();
        let ready = terminal::poll(&mut sources, left, stopping);
        if signal::pending().any(|signal| stopping.contains(signal)) {
            return Waited::Stopped;
        }
        match (running.has_ended(), limit) {
            (true, _) => return Waited::Ended,
            (_, Some(limit)) if ready == Ok(0) => return Waited::TimedOut(limit),
            _ => {}
        }
        match watcher.check() {
            Watch::Continue => {}
            Watch::Stop => return Waited::Stopped,
            Watch::Detach => return Waited::Detached,
        }
    }
}

/// The child shares the shell's process group and is no job, so Ctrl-Z cannot leave it stopped.
fn wait_in_foreground(child: Pid) -> i32 {
    loop {
        match waitpid(child, Some(WaitPidFlag::WUNTRACED)) {
            Ok(WaitStatus::Exited(_, status)) => return status,
            Ok(WaitStatus::Signaled(_, signal, _)) => return 128 + signal as i32,
            Ok(_) => signal::send(0, libc::SIGCONT).unwrap_or(()),
            Err(nix::Error::EINTR) => {}
            Err(_) => return 1,
        }
    }
}

/// Whether a look seems to have tried to write. Many meet a file that they may not read.
pub fn reports_denied_write(output: &[u8]) -> bool {
    let writing = [
        "creat",
        "writ",
        "remov",
        "delet",
        "renam",
        "redirect",
        "output",
        "lock",
        "open failed",
        "couldn't open",
        "not permitted",
    ];
    let output = String::from_utf8_lossy(output);
    let mut denials = output.lines().filter(|line| {
        DENIALS.iter().any(|denial| line.ends_with(denial) || line.ends_with(&format!("{denial})")))
    });
    denials.any(|line| writing.iter().any(|word| line.contains(word)))
}

fn sandbox_hint(output: &[u8], has_network: bool) -> Option<&'static str> {
    let output = String::from_utf8_lossy(output);
    let mentions = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let offline = [
        "ould not resolve",
        "name resolution",
        "EAI_AGAIN",
        "Couldn't connect",
        "socket: Operation not permitted",
    ];
    Some(match () {
        _ if !has_network && mentions(&offline) => {
            "The sandbox has no network. If it is needed, call again with needs [\"network\"]."
        }
        _ if mentions(&["Invalid cross-device link", "Value too large for defined"]) => {
            "The sandbox's preview may be the cause: it cannot rename a folder in place, or change another user's file. Call again with needs [\"write:.\"]."
        }
        _ if mentions(DENIALS)
            || mentions(&["Device or resource busy", "EACCES", "EPERM", "EROFS"]) =>
        {
            "The sandbox may be the cause: it hides secrets and most of the home, writes only under the working root and $TMPDIR, and has no network. If more is needed, call again with needs: read:PATH, write:PATH, network or unconfined."
        }
        _ => return None,
    })
}
