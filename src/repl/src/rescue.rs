//! A panic, or running out of memory, must not log the user out: the process becomes a fresh shell.

use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};
use std::cell::Cell;
use std::ffi::OsString;
use std::io::Write;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whether this shell has worked well enough to read a line. Until then, starting it again in the
/// same way could only fail again.
static PROVEN: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The process to keep alive, and the modes in which it found the terminal.
    static LOGIN: Cell<Option<(u32, Option<Termios>)>> = const { Cell::new(None) };
}

/// What Rust exits with after a panic.
const PANICKED: i32 = 101;

pub(crate) fn note_working() {
    PROVEN.store(true, Relaxed);
}

/// Call it before the start-up files are read, with standard input a terminal.
pub fn rescue_from_panics() {
    LOGIN.set(Some((std::process::id(), tcgetattr(aish_sys::fd::borrow(0)).ok())));
    aish_sys::allocator::when_exhausted(|| rescue(format_args!("out of memory")));
    std::panic::set_hook(Box::new(|panic| {
        rescue(format_args!("internal error: {panic}"));
        let _ = writeln!(std::io::stderr(), "aish: internal error: {panic}");
        std::process::exit(PANICKED);
    }));
}

/// Returns only in a subshell, whose end costs no login.
fn rescue(cause: std::fmt::Arguments) {
    let Some((_, modes)) = LOGIN.take().filter(|(pid, _)| *pid == std::process::id()) else {
        return;
    };
    reattach_terminal();
    if let Some(modes) = modes {
        let _ = tcsetattr(aish_sys::fd::borrow(0), SetArg::TCSANOW, &modes);
    }
    let _ = writeln!(std::io::stderr(), "\naish: {cause}\naish: starting a new shell");
    restart()
}

/// The panic may have come in the midst of a redirected command.
fn reattach_terminal() {
    if let Ok(terminal) = std::fs::File::options().read(true).write(true).open("/dev/tty") {
        let number: RawFd = terminal.as_raw_fd();
        let _ = (0..3).try_for_each(|standard| aish_sys::fd::duplicate_onto(number, standard));
    }
}

fn restart() -> ! {
    crate::allow_stops();
    let mut arguments = std::env::args_os();
    if let Some(name) = arguments.next().filter(|_| PROVEN.load(Relaxed)) {
        let _ = Command::new(aish_sys::process::installed_path())
            .arg0(name)
            .args(without_trace(arguments))
            .env_remove("AISH_TRACE_FD")
            .exec();
    }
    let _ = Command::new("/bin/sh").arg("-i").env_remove("ENV").exec();
    std::process::exit(PANICKED)
}

/// The trace's descriptor does not survive `exec`, and a shell that is told of it would not start.
fn without_trace(mut arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.as_encoded_bytes().strip_prefix(b"--trace-fd") {
            Some([]) => drop(arguments.next()),
            Some([b'=', ..]) => {}
            _ => kept.push(argument),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_new_shell_keeps_every_option_but_the_trace() {
        let arguments = "--trace-fd 4 --mode paranoid --trace-fd=5 -l".split(' ').map(Into::into);
        assert_eq!(super::without_trace(arguments), ["--mode", "paranoid", "-l"]);
    }
}
