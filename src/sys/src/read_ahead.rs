//! Input for `read`: taken in blocks, yet never consumed past what was asked for, as far as anyone
//! can see.
//!
//! A file is read and then wound back; a pipe or socket is peeked at and then drained. That settles
//! the descriptor. In a steady loop settling is put off, so that a line costs no system call, until
//! something could notice: another process starts, the shell waits, signals or ends, anything else
//! is read, a file is opened for overwriting, or the descriptor is closed or replaced.

use crate::internal::InternalFd;
use crate::{Errno, Result, fd};
use nix::fcntl::{SpliceFFlags, tee};
use nix::sys::socket::{MsgFlags, recv};
use nix::unistd::{Whence, lseek};
use std::cell::{Cell, RefCell};
use std::os::fd::{AsRawFd, RawFd};

/// How many reads in a row make a steady loop.
const STEADY: usize = 16;
const SMALL_BLOCK: usize = 1024;
const LARGE_BLOCK: usize = 32 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Pipe,
    Socket,
    /// A terminal or another device: read a byte at a time.
    Other,
}

struct Reader {
    kind: Kind,
    block: Vec<u8>,
    /// How much of the block has been handed out.
    used: usize,
    streak: usize,
    /// The pipe that `tee` copies into, which is how one peeks at a pipe.
    window: Option<[InternalFd; 2]>,
}

thread_local! {
    /// The descriptor that `READER` is about, or -1.
    static CURRENT: Cell<RawFd> = const { Cell::new(-1) };
    static READER: RefCell<Reader> =
        const { RefCell::new(Reader { kind: Kind::Other, block: Vec::new(), used: 0, streak: 0, window: None }) };
}

/// Appends what is at hand, up to `limit` bytes and no further than the first `delimiter`, waiting
/// only if nothing is. Returns how many bytes that was: 0 at the end. A caught signal gives `EINTR`.
#[inline]
pub fn read_until(
    fd: RawFd,
    delimiter: Option<u8>,
    limit: usize,
    out: &mut Vec<u8>,
) -> Result<usize> {
    if CURRENT.get() != fd {
        switch_to(fd)?;
    }
    READER.with_borrow_mut(|reader| {
        // Processes that share a pipe of tokens must each get their own, so there is no peeking
        // when all that a read can give is wanted.
        if reader.streak < STEADY
            && reader.kind == Kind::Pipe
            && (delimiter.is_none() || limit == 1)
        {
            reader.streak += 1;
            return fd::read_now(fd, out, limit.min(LARGE_BLOCK));
        }
        if reader.used == reader.block.len() {
            reader.refill(fd, if delimiter.is_none() { limit } else { 1 })?;
        }
        let ahead = &reader.block[reader.used..];
        let ahead = &ahead[..ahead.len().min(limit)];
        let count = delimiter
            .and_then(|delimiter| memchr::memchr(delimiter, ahead))
            .map_or(ahead.len(), |at| at + 1);
        out.extend_from_slice(&ahead[..count]);
        reader.used += count;
        if reader.streak < STEADY {
            reader.streak += 1;
            reader.settle(fd);
        }
        Ok(count)
    })
}

/// Whether `fd` was read last, and is therefore known to be open.
pub fn is_current(fd: RawFd) -> bool {
    CURRENT.get() == fd
}

/// Whether `read_until` has bytes at hand. If not, polling the descriptor tells the truth.
pub fn has_input(fd: RawFd) -> bool {
    let at_hand =
        CURRENT.get() == fd && READER.with_borrow(|reader| reader.used < reader.block.len());
    if !at_hand && CURRENT.get() >= 0 {
        READER.with_borrow_mut(|reader| reader.settle(CURRENT.get()));
    }
    at_hand
}

/// Leaves the descriptor that was read last just past what has been handed out.
#[inline]
pub fn settle() {
    let fd = CURRENT.replace(-1);
    if fd >= 0 {
        READER.with_borrow_mut(|reader| reader.settle(fd));
    }
}

/// To be called before `fd` is closed or replaced.
#[inline]
pub(crate) fn forget(fd: RawFd) {
    if CURRENT.get() == fd {
        settle();
    }
}

/// To be called before a fork, as two processes must not share the window.
pub fn prepare_to_fork() {
    settle();
    drop(READER.with_borrow_mut(|reader| reader.window.take()));
}

fn switch_to(fd: RawFd) -> Result<()> {
    settle();
    let kind = match nix::sys::stat::fstat(fd::borrow(fd))?.st_mode & libc::S_IFMT {
        libc::S_IFREG => Kind::File,
        libc::S_IFIFO => Kind::Pipe,
        libc::S_IFSOCK if is_stream(fd) => Kind::Socket,
        _ => Kind::Other,
    };
    READER.with_borrow_mut(|reader| (reader.kind, reader.streak) = (kind, 0));
    CURRENT.set(fd);
    Ok(())
}

fn is_stream(socket: RawFd) -> bool {
    use nix::sys::socket::{SockType, getsockopt, sockopt};
    getsockopt(&fd::borrow(socket), sockopt::SockType) == Ok(SockType::Stream)
}

impl Reader {
    /// Fetches the next block. Taking `wanted` bytes is known to be safe.
    fn refill(&mut self, fd: RawFd, wanted: usize) -> Result<()> {
        self.settle(fd);
        let size = if self.streak < STEADY { SMALL_BLOCK } else { LARGE_BLOCK };
        let fetched = match self.kind {
            Kind::File => fd::read_now(fd, &mut self.block, size),
            Kind::Other => fd::read_now(fd, &mut self.block, wanted.min(size)),
            Kind::Pipe => self.peek_at_pipe(fd, size),
            Kind::Socket => {
                self.block.resize(size, 0);
                let count = recv(fd, &mut self.block, MsgFlags::MSG_PEEK);
                self.block.truncate(count.unwrap_or(0));
                count
            }
        };
        match fetched {
            Err(error)
                if self.kind == Kind::Pipe && !matches!(error, Errno::EINTR | Errno::EAGAIN) =>
            {
                (self.kind, self.window) = (Kind::Other, None);
                self.refill(fd, wanted)
            }
            _ => fetched.map(drop),
        }
    }

    fn peek_at_pipe(&mut self, fd: RawFd, size: usize) -> Result<usize> {
        let [output, input] = match &mut self.window {
            Some(window) => window,
            none => {
                let (output, input) = fd::pipe()?;
                let (output, input) = (InternalFd::adopt(output), InternalFd::adopt(input));
                none.insert([output?, input?])
            }
        };
        match tee(fd::borrow(fd), &*input, size, SpliceFFlags::empty())? {
            0 => Ok(0),
            count => fd::read_now(output.as_raw_fd(), &mut self.block, count),
        }
    }

    fn settle(&mut self, fd: RawFd) {
        let (used, unused) = (self.used, self.block.len() - self.used);
        self.block.clear();
        // Neither call can fail on a descriptor that has just been read.
        match self.kind {
            Kind::File if unused > 0 => {
                _ = lseek(fd::borrow(fd), -(unused as libc::off_t), Whence::SeekCur)
            }
            Kind::Pipe | Kind::Socket if used > 0 => _ = fd::read_now(fd, &mut self.block, used),
            _ => {}
        }
        self.block.clear();
        self.used = 0;
    }
}
