//! `kill` and `suspend`.

use super::options::{self, integer};
use super::{Args, for_each_operand, show_help, show_usage};
use crate::{Flow, Opt, Shell, Status, Unwind, signal_names};
use aish_sys::signal::{self, Signal};
use bstr::ByteSlice;

pub fn kill(shell: &mut Shell, mut args: &Args) -> Flow<Status> {
    let (mut wanted, mut listing) = (None, false);
    while let [word, rest @ ..] = args {
        match &word[..] {
            b"--" => {
                args = rest;
                break;
            }
            b"--help" => return Err(show_help(shell)),
            b"-l" | b"-L" => listing = true,
            b"-s" | b"-n" => {
                let missing = |shell: &mut Shell| {
                    shell.error(format_args!("{}: option requires an argument", word.as_bstr()))
                };
                wanted = Some(&rest.first().ok_or_else(|| missing(shell))?[..]);
                args = rest;
            }
            // Once the signal is known, a negative number is a process group.
            [b'-', name @ ..] if wanted.is_none() && !name.is_empty() => {
                let is_attached =
                    matches!(name, [b's' | b'n', ..]) && signal_names::number(name).is_none();
                wanted = Some(&name[usize::from(is_attached)..]);
            }
            _ => break,
        }
        args = &args[1..];
    }
    if listing {
        return list(shell, args);
    }
    let signal = wanted.map_or(Ok(libc::SIGTERM), |name| {
        signal_names::number(name).ok_or_else(|| invalid(shell, name))
    })?;
    if args.is_empty() {
        return Err(show_usage(shell));
    }
    let mut any_sent = false;
    let outcome = for_each_operand(shell, args, |shell, target| {
        send(shell, target, signal).map(|()| any_sent = true)
    });
    if any_sent && !shell.posix() { Ok(0) } else { outcome }
}

fn invalid(shell: &mut Shell, name: &[u8]) -> Unwind {
    shell.error(format_args!("{}: invalid signal specification", name.as_bstr()))
}

fn send(shell: &mut Shell, target: &[u8], signal: Signal) -> Flow<()> {
    let sent = if target.starts_with(b"%") {
        let job = shell.find_job(target)?;
        shell.signal_job(job, signal)
    } else {
        let Some(pid) = integer(target).and_then(|pid| pid.try_into().ok()) else {
            return Err(shell.error(format_args!(
                "{}: arguments must be process or job IDs",
                target.as_bstr()
            )));
        };
        signal::send(pid, signal)
    };
    sent.map_err(|errno| {
        shell.error(format_args!("({}) - {}", target.as_bstr(), aish_sys::describe(errno)))
    })
}

/// Turns names into numbers, and numbers or exit statuses into names.
fn list(shell: &mut Shell, operands: &Args) -> Flow<Status> {
    if operands.is_empty() {
        print_signals(shell);
    }
    for_each_operand(shell, operands, |shell, operand| {
        let translation = match integer(operand) {
            Some(number) => Signal::try_from(if number > 128 { number - 128 } else { number })
                .ok()
                .and_then(signal_names::name),
            None => signal_names::number(operand).map(|number| number.to_string()),
        };
        let translation = translation.ok_or_else(|| invalid(shell, operand))?;
        shell.print_line(translation);
        Ok(())
    })
}

pub fn print_signals(shell: &mut Shell) {
    let signals: Vec<_> = (1..=signal::LAST)
        .filter_map(|number| Some((number, signal_names::name(number)?)))
        .collect();
    if shell.posix() {
        return shell.print_line(bstr::join(" ", signals.iter().map(|(_, name)| name)));
    }
    for row in signals.chunks(5) {
        let cells =
            bstr::join("\t", row.iter().map(|(number, name)| format!("{number:2}) SIG{name}")));
        shell.print(cells);
        shell.print_line(if row.len() < 5 { "\t" } else { "" });
    }
}

pub fn suspend(shell: &mut Shell, args: &Args) -> Flow<Status> {
    let parsed = options::parse(shell, args, "f")?;
    match parsed.has(b'f') {
        _ if !parsed.operands.is_empty() => Err(shell.error("too many arguments")),
        false if !shell.option(Opt::Monitor) => Err(shell.error("cannot suspend: no job control")),
        false if shell.option(Opt::LoginShell) => Err(shell.error("cannot suspend a login shell")),
        _ => signal::send(0, libc::SIGSTOP)
            .map(|()| 0)
            .map_err(|errno| shell.system_error("cannot suspend", errno)),
    }
}
