//! Reading files and standard input as text, a block at a time.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::ops::Range;
use std::os::fd::AsFd;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytes;
use memchr::{memchr_iter, memrchr};

/// Large enough to make system calls cheap, and small enough to stay in the processor's cache.
pub const BLOCK: usize = 256 * 1024;
const FIRST_BLOCK: usize = 4096;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Input {
    pub name: String,
    pub file: File,
}

impl Input {
    pub fn open(path: &OsStr) -> Result<Self> {
        if path == "-" {
            return Ok(Self {
                name: "stdin".into(),
                file: io::stdin().as_fd().try_clone_to_owned()?.into(),
            });
        }
        let name = path.to_string_lossy().into_owned();
        Ok(Self { file: File::open(path).context(name.clone())?, name })
    }

    /// Opens each path in turn, or standard input if there is none.
    pub fn each(paths: &[OsString]) -> impl Iterator<Item = Result<Self>> {
        let stdin = paths.is_empty().then_some(OsStr::new("-"));
        paths.iter().map(OsString::as_os_str).chain(stdin).map(Self::open)
    }

    /// The offsets still to be read, for a file on disk. Those of /proc and /sys state false sizes,
    /// but take up no blocks.
    pub fn extent(&mut self) -> Option<Range<u64>> {
        use std::os::unix::fs::MetadataExt;
        let metadata = self
            .file
            .metadata()
            .ok()
            .filter(|metadata| metadata.is_file() && metadata.blocks() > 0)?;
        Some(self.file.stream_position().ok()?.min(metadata.len())..metadata.len())
    }

    /// Drops a byte-order mark, and decodes UTF-16.
    pub fn text(mut self) -> Result<Text> {
        let mut head = vec![0; FIRST_BLOCK];
        let mut length = 0;
        let mut ended = false;
        while !ended
            && length < BYTE_ORDER_MARK.len()
            && BYTE_ORDER_MARK.starts_with(&head[..length])
        {
            let count = self.file.read(&mut head[length..]).context(self.name.clone())?;
            (length, ended) = (length + count, count == 0);
        }
        head.truncate(length);
        // A terminal would be waited on again after its end of file.
        let rest = self.file.take(if ended { 0 } else { u64::MAX });
        Ok(if is_utf16(&head) {
            Text::new(self.name, DecodeReaderBytes::new(Cursor::new(head).chain(rest)))
        } else {
            let head = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head).to_vec();
            Text::new(self.name, Cursor::new(head).chain(rest))
        })
    }
}

/// Text in another encoding may begin with the same two bytes, but holds no zeroes.
pub fn is_utf16(head: &[u8]) -> bool {
    matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) && head.contains(&0)
}

pub struct Text {
    pub name: String,
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// The start of a line whose end has not been read.
    unfinished: Range<usize>,
    ended: bool,
}

impl Text {
    pub fn new(name: String, reader: impl Read + Send + 'static) -> Self {
        Self {
            name,
            reader: Box::new(reader),
            buffer: vec![0; BLOCK],
            unfinished: 0..0,
            ended: false,
        }
    }

    /// Whatever comes next, which is never empty.
    pub fn block(&mut self) -> Result<Option<&[u8]>> {
        let length = self.read_at(0)?;
        Ok((length > 0).then(|| &self.buffer[..length]))
    }

    /// The next whole lines, without their endings. Memory grows only to hold the longest.
    pub fn lines(&mut self) -> Result<Option<impl Iterator<Item = &[u8]>>> {
        let mut filled = self.unfinished.len();
        self.buffer.copy_within(self.unfinished.clone(), 0);
        let end = loop {
            if filled + BLOCK / 2 > self.buffer.len() {
                self.buffer.resize(filled + BLOCK, 0);
            }
            let start = filled;
            filled += self.read_at(start)?;
            match memrchr(b'\n', &self.buffer[start..filled]) {
                Some(newline) => break start + newline + 1,
                None if self.ended => break filled,
                None => {}
            }
        };
        self.unfinished = end..filled;
        Ok((end > 0).then(|| split_lines(&self.buffer[..end])))
    }

    pub fn count_lines(&mut self) -> Result<u64> {
        let (mut count, mut last) = (0, b'\n');
        while let Some(block) = self.block()? {
            (count, last) = (count + count_newlines(block), block[block.len() - 1]);
        }
        Ok(count + u64::from(last != b'\n'))
    }

    fn read_at(&mut self, start: usize) -> Result<usize> {
        if self.ended {
            return Ok(0);
        }
        let length =
            self.reader.read(&mut self.buffer[start..]).with_context(|| self.name.clone())?;
        self.ended = length == 0;
        Ok(length)
    }
}

pub fn count_newlines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let unterminated = (!text.ends_with(b"\n")).then_some(text.len());
    let mut start = 0;
    memchr_iter(b'\n', text).chain(unterminated).map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        line.strip_suffix(b"\r").unwrap_or(line)
    })
}
