//! Whether descriptor 3 was opened for the trace, when nobody has said so.

use super::Request;
use aish_sys::fd;
use nix::sys::stat::{FileStat, fstat};
use std::fs;
use std::io::Read;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;

pub const IMPLICIT: RawFd = 3;

/// How every record, and so every trace, begins.
const OPENING: &[u8; 6] = b"{\"ts\":";

/// Whether descriptor 3 is open for writing only.
pub fn is_candidate() -> bool {
    fd::status_flags(IMPLICIT).is_ok_and(|flags| flags & libc::O_ACCMODE == libc::O_WRONLY)
}

/// bats, debconf and many scripts pass a descriptor 3 for purposes of their own.
pub fn is_meant_for_us(request: &Request) -> bool {
    let Some(status) = is_candidate().then(|| fstat(fd::borrow(IMPLICIT)).ok()).flatten() else {
        return false;
    };
    let is_same = |other: FileStat| (other.st_dev, other.st_ino) == (status.st_dev, status.st_ino);
    let is_suitable = match status.st_mode & libc::S_IFMT {
        libc::S_IFREG => status.st_size == 0 || holds_a_trace(),
        libc::S_IFIFO => request.pipe_allowed,
        _ => false,
    };
    is_suitable
        && ![1, 2].iter().any(|&stream| fstat(fd::borrow(stream)).is_ok_and(is_same))
        && !names_three(request.text)
        && !is_report_of_time()
}

/// GNU `time -o FILE` leaves its file open on descriptor 3, for all that it starts. That an ancestor
/// holds the file is no sign in itself: so do `timeout` and dash after `3>trace.jsonl`.
fn is_report_of_time() -> bool {
    let held_by = |process: &str| fs::read_link(format!("/proc/{process}/fd/{IMPLICIT}")).ok();
    let Some(file) = held_by("self") else { return false };
    let name = file.file_name().unwrap_or_default().as_bytes();
    let ancestors = std::iter::successors(parent("self"), |process| parent(process));
    let mut holders = ancestors.take_while(|process| held_by(process).as_ref() == Some(&file));
    holders.any(|process| {
        let line = fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default();
        is_time_writing(&Vec::from_iter(line.split(|&byte| byte == 0)), name)
    })
}

fn parent(process: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().to_owned())
}

fn is_time_writing(words: &[&[u8]], file: &[u8]) -> bool {
    let is_option = |word: &[u8]| word.starts_with(b"-");
    let takes_file = |word: &[u8]| is_option(word) && word.ends_with(b"o") || word == b"--output";
    let names_file =
        |pair: &[&[u8]]| pair[1].ends_with(file) && (takes_file(pair[0]) || is_option(pair[1]));
    words[0].rsplit(|&byte| byte == b'/').next() == Some(b"time")
        && words.windows(2).any(names_file)
}

fn holds_a_trace() -> bool {
    let mut opening = [0; OPENING.len()];
    let read = fs::File::open(format!("/proc/self/fd/{IMPLICIT}"))
        .and_then(|mut file| file.read_exact(&mut opening));
    read.is_ok() && opening == *OPENING
}

/// Looks at text and not at a tree, since the use may be in a string for `eval` or `trap`.
fn names_three(text: &[u8]) -> bool {
    let threes = text.iter().enumerate().filter(|(_, byte)| **byte == b'3');
    threes.map(|(at, _)| (&text[..at], &text[at + 1..])).any(|(before, after)| {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let lead = before.strip_suffix(b"\"").or(before.strip_suffix(b"'")).unwrap_or(before);
        let lead = lead.trim_ascii_end();
        let is_target = [">&", "<&", "/fd/", "-u", "FD=", "fd=", "-fd"]
            .iter()
            .any(|text| lead.ends_with(text.as_bytes()));
        let is_source =
            matches!(after.first(), Some(b'>' | b'<')) && !before.last().is_some_and(is_in_word);
        is_source || is_target && !after.first().is_some_and(is_in_word)
    })
}

#[cfg(test)]
mod tests {
    use super::names_three;

    #[test]
    fn uses_of_descriptor_three_are_told_from_other_threes() {
        for text in [
            "echo a >&3",
            "echo >& \"3\"",
            "exec 3>&-",
            "a 3<f",
            "tee /dev/fd/3",
            "read -u3 x",
            "BASH_XTRACEFD=3",
        ] {
            assert!(names_three(text.as_bytes()), "{text}");
        }
        for text in
            ["exit 3", "echo 3 > f", "python3<f", "echo >&30", "exec 13>f", "head -3", "x=3"]
        {
            assert!(!names_three(text.as_bytes()), "{text}");
        }
    }
}
