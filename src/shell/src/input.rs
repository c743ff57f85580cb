//! Lines from a descriptor that others may go on reading.

use aish_sys::{Errno, fd, read_ahead};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use std::os::fd::RawFd;

/// Given to `read` in place of redirecting its standard input, which would take system calls.
pub(crate) enum Substitute {
    /// `<<` or `<<<`
    Text(Vec<u8>),
    /// `<&3`
    Descriptor(RawFd),
}

/// As `read_ahead::read_until`, but also waits if another program left the descriptor non-blocking.
#[inline]
pub fn read_some(
    source: RawFd,
    delimiter: Option<u8>,
    limit: usize,
    out: &mut Vec<u8>,
) -> Result<usize, Errno> {
    loop {
        match read_ahead::read_until(source, delimiter, limit, out) {
            Err(Errno::EAGAIN) => {
                _ = poll(
                    &mut [PollFd::new(fd::borrow(source), PollFlags::POLLIN)],
                    PollTimeout::NONE,
                )?
            }
            result => return result,
        }
    }
}

/// Appends up to and including the next newline, and returns how many bytes: 0 at the end. After
/// `EINTR`, what was read stays in `line`, and another call goes on from there.
pub fn read_line(source: RawFd, line: &mut Vec<u8>) -> Result<usize, Errno> {
    let start = line.len();
    while read_some(source, Some(b'\n'), usize::MAX, line)? > 0 && !line.ends_with(b"\n") {}
    Ok(line.len() - start)
}
