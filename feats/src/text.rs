//! Text that is read a block at a time, however it was saved.

use std::io::{Cursor, Read};
use std::ops::Range;

use aish_protocol::escape;
use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytes;

/// Large enough to make system calls cheap, and small enough to stay in the processor's cache.
pub const BLOCK: usize = 256 * 1024;
/// A fresh page costs more than a read, so blocks start small, and grow to this share of the input.
const FIRST_BLOCK: usize = 8 * 1024;
const SHARE: usize = 32;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Text {
    pub name: String,
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// What the buffer holds that has not been handed out.
    unread: Range<usize>,
    total: usize,
    /// A terminal would be waited on again after its end of file.
    ended: bool,
}

impl Text {
    /// The bytes as they are.
    pub fn raw(name: String, reader: impl Read + Send + 'static) -> Self {
        let buffer = vec![0; FIRST_BLOCK];
        Self { name, reader: Box::new(reader), buffer, unread: 0..0, total: 0, ended: false }
    }

    /// Drops a byte-order mark, and decodes UTF-16.
    pub fn decoded(mut self) -> Result<Self> {
        while self.unread.len() < BYTE_ORDER_MARK.len()
            && BYTE_ORDER_MARK.starts_with(self.unread())
            && self.read_more()?
        {}
        if is_utf16(self.unread()) {
            let whole = Cursor::new(self.unread().to_vec()).chain(self.reader);
            return Ok(Self::raw(self.name, DecodeReaderBytes::new(whole)));
        }
        if self.unread().starts_with(BYTE_ORDER_MARK) {
            self.take(BYTE_ORDER_MARK.len());
        }
        Ok(self)
    }

    /// Whatever comes next, which is never empty.
    pub fn block(&mut self) -> Result<Option<&[u8]>> {
        let has_more = !self.unread.is_empty() || self.read_more()?;
        Ok(has_more.then(|| self.take(self.unread.len())))
    }

    /// The next whole lines, without their endings. Memory grows only to hold the longest.
    pub fn lines(&mut self) -> Result<Option<impl Iterator<Item = &[u8]>>> {
        let mut searched = 0;
        let length = loop {
            if let Some(newline) = newlines(&self.unread()[searched..]).next_back() {
                break searched + newline + 1;
            }
            searched = self.unread.len();
            if !self.read_more()? {
                break searched;
            }
        };
        Ok((length > 0).then(|| split_lines(self.take(length))))
    }

    pub fn count_lines(&mut self) -> Result<u64> {
        let (mut count, mut last) = (0, b'\n');
        while let Some(block) = self.block()? {
            (count, last) = (count + count_newlines(block), block[block.len() - 1]);
        }
        Ok(count + u64::from(last != b'\n'))
    }

    fn unread(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    fn take(&mut self, length: usize) -> &[u8] {
        self.unread.start += length;
        &self.buffer[self.unread.start - length..self.unread.start]
    }

    /// Adds to what is unread. False at the end.
    fn read_more(&mut self) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let kept = self.unread.len();
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
        }
        let block = (self.total / SHARE).next_power_of_two().clamp(FIRST_BLOCK, BLOCK);
        if self.buffer.len() < kept + block / 2 + 1 {
            self.buffer.resize(kept + block, 0);
        }
        let count =
            self.reader.read(&mut self.buffer[kept..]).with_context(|| self.name.clone())?;
        (self.unread, self.ended) = (0..kept + count, count == 0);
        self.total = self.total.saturating_add(count);
        Ok(!self.ended)
    }
}

/// Text in another encoding may begin with the same two bytes, but holds no zeroes.
pub fn is_utf16(head: &[u8]) -> bool {
    matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) && head.contains(&0)
}

pub fn count_newlines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Wider vectors gain nothing on a line, and asking the processor whether it has them is slow in a
/// virtual machine.
#[cfg(target_arch = "x86_64")]
fn newlines(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    use memchr::arch::x86_64::sse2::memchr::One;
    static NEWLINE: std::sync::LazyLock<One> =
        std::sync::LazyLock::new(|| One::new(b'\n').expect("every x86-64 has SSE2"));
    NEWLINE.iter(text)
}

#[cfg(not(target_arch = "x86_64"))]
fn newlines(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    memchr::memchr_iter(b'\n', text)
}

fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let unterminated = (!text.ends_with(b"\n")).then_some(text.len());
    let mut start = 0;
    newlines(text).chain(unterminated).map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        line.strip_suffix(b"\r").unwrap_or(line)
    })
}

/// A value stays in its cell, and cannot command a terminal.
pub fn push_cell(text: &str, row: &mut Vec<u8>) {
    if text.contains(char::is_control) {
        row.extend_from_slice(escape::line(text.as_bytes()).as_bytes());
    } else {
        row.extend_from_slice(text.as_bytes());
    }
}
