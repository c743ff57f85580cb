//! `ulimit`.

use super::options::misuse;
use super::{Args, show_help};
use crate::{Flow, Shell, Status};
use aish_sys::Errno;
use bstr::ByteSlice;
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};

/// In the order that `-a` lists them.
const LETTERS: &[u8] = b"Rcdefilmnpqrstuvx";

struct Limit {
    letter: u8,
    /// `None` for the size of an atomic write to a pipe, which is fixed.
    resource: Option<Resource>,
    name: &'static str,
    unit: &'static str,
    scale: u64,
}

impl Limit {
    fn find(letter: u8, posix: bool) -> Option<Limit> {
        use Resource::*;
        let (resource, name, unit) = match letter {
            b'R' => (Some(RLIMIT_RTTIME), "real-time non-blocking time", "microseconds"),
            b'c' => (Some(RLIMIT_CORE), "core file size", "blocks"),
            b'd' => (Some(RLIMIT_DATA), "data seg size", "kbytes"),
            b'e' => (Some(RLIMIT_NICE), "scheduling priority", ""),
            b'f' => (Some(RLIMIT_FSIZE), "file size", "blocks"),
            b'i' => (Some(RLIMIT_SIGPENDING), "pending signals", ""),
            b'l' => (Some(RLIMIT_MEMLOCK), "max locked memory", "kbytes"),
            b'm' => (Some(RLIMIT_RSS), "max memory size", "kbytes"),
            b'n' => (Some(RLIMIT_NOFILE), "open files", ""),
            b'p' => (None, "pipe size", "512 bytes"),
            b'q' => (Some(RLIMIT_MSGQUEUE), "POSIX message queues", "bytes"),
            b'r' => (Some(RLIMIT_RTPRIO), "real-time priority", ""),
            b's' => (Some(RLIMIT_STACK), "stack size", "kbytes"),
            b't' => (Some(RLIMIT_CPU), "cpu time", "seconds"),
            b'u' => (Some(RLIMIT_NPROC), "max user processes", ""),
            b'v' => (Some(RLIMIT_AS), "virtual memory", "kbytes"),
            b'x' => (Some(RLIMIT_LOCKS), "file locks", ""),
            _ => return None,
        };
        let scale = match unit {
            "blocks" if posix => 512,
            "512 bytes" => 512,
            "blocks" | "kbytes" => 1024,
            _ => 1,
        };
        Some(Limit { letter, resource, name, unit, scale })
    }

    /// The soft and the hard limit.
    fn get(&self, shell: &mut Shell) -> Flow<(u64, u64)> {
        const PIPE_BUF: u64 = libc::PIPE_BUF as u64;
        self.resource
            .map_or(Ok((PIPE_BUF, PIPE_BUF)), getrlimit)
            .map_err(|errno| shell.system_error(self.name, errno))
    }

    fn show(&self, shell: &mut Shell, which: Which, labelled: bool) -> Flow<()> {
        let (soft, hard) = self.get(shell)?;
        if labelled {
            let comma = if self.unit.is_empty() { "" } else { ", " };
            let unit = format!("({}{comma}-{}) ", self.unit, char::from(self.letter));
            shell.print(format!("{:<20} {unit:>20}", self.name));
        }
        match if which.hard && !which.soft { hard } else { soft } {
            RLIM_INFINITY => shell.print_line("unlimited"),
            value => shell.print_line((value / self.scale).to_string()),
        }
        Ok(())
    }

    fn set(&self, shell: &mut Shell, which: Which, text: &[u8]) -> Flow<()> {
        let (soft, hard) = self.get(shell)?;
        let value = match text {
            b"unlimited" => RLIM_INFINITY,
            b"soft" => soft,
            b"hard" => hard,
            [_, ..] if text.iter().all(u8::is_ascii_digit) => {
                let value = text
                    .to_str_lossy()
                    .parse::<u64>()
                    .ok()
                    .and_then(|number| number.checked_mul(self.scale));
                value.ok_or_else(|| {
                    shell.error(format_args!("{}: limit out of range", text.as_bstr()))
                })?
            }
            _ => return Err(shell.error(format_args!("{}: invalid number", text.as_bstr()))),
        };
        let soft = if which.soft || !which.hard { value } else { soft };
        let hard = if which.hard || !which.soft { value } else { hard };
        let result =
            self.resource.map_or(Err(Errno::EINVAL), |resource| setrlimit(resource, soft, hard));
        result.map_err(|errno| {
            shell.system_error(format!("{}: cannot modify limit", self.name), errno)
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Which {
    soft: bool,
    hard: bool,
}

/// Each option may be followed by a value, attached or not, which the shared parser has no form for.
pub fn ulimit(shell: &mut Shell, mut args: &Args) -> Flow<Status> {
    let (mut which, mut all, posix) = (Which::default(), false, shell.posix());
    let mut requests: Vec<(Limit, Option<&[u8]>)> = Vec::new();
    while let Some([b'-', letters @ ..]) =
        args.first().map(Vec::as_slice).filter(|word| word.len() > 1)
    {
        args = &args[1..];
        match letters {
            b"-" => break,
            b"-help" => return Err(show_help(shell)),
            _ => {}
        }
        let mut letters = letters;
        while let Some(&letter) = letters.split_off_first() {
            match letter {
                b'S' => which.soft = true,
                b'H' => which.hard = true,
                b'a' => all = true,
                _ => {
                    let limit = Limit::find(letter, posix)
                        .ok_or_else(|| misuse(shell, &[b'-', letter], "invalid option"))?;
                    let value = match (letters.first(), args.first()) {
                        (Some(b'S' | b'H'), _) => None,
                        (Some(_), _) => Some(std::mem::take(&mut letters)),
                        (None, Some(next)) if !next.starts_with(b"-") => {
                            args.split_off_first().map(Vec::as_slice)
                        }
                        _ => None,
                    };
                    requests.push((limit, value));
                }
            }
        }
    }
    if all || requests.is_empty() {
        let letters = if all { LETTERS } else { b"f" };
        requests = letters
            .iter()
            .filter_map(|&letter| Some((Limit::find(letter, posix)?, None)))
            .collect();
    }
    if let Some((_, value @ None)) = requests.last_mut().filter(|_| !all) {
        *value = args.first().map(Vec::as_slice);
    }
    for (limit, value) in &requests {
        match value {
            Some(value) => limit.set(shell, which, value)?,
            None => limit.show(shell, which, requests.len() > 1)?,
        }
    }
    Ok(0)
}
