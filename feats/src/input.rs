//! The files that a feat reads, and its standard input.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result};
use nix::fcntl::{FcntlArg, fcntl};

use crate::text::Text;

/// Through a pipe of the usual size, a quick reader and its writer take turns to sleep. A user may
/// have only so many large ones, so it is widened once this much has come.
const LONG_STREAM: usize = 4 << 20;
const WIDE_PIPE: i32 = 1 << 20;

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
        let metadata = self
            .file
            .metadata()
            .ok()
            .filter(|metadata| metadata.is_file() && metadata.blocks() > 0)?;
        Some(self.file.stream_position().ok()?.min(metadata.len())..metadata.len())
    }

    pub fn raw(self) -> Text {
        Text::raw(self.name, Widening { file: self.file, until_wide: LONG_STREAM })
    }

    pub fn text(self) -> Result<Text> {
        self.raw().decoded()
    }
}

struct Widening {
    file: File,
    until_wide: usize,
}

impl Read for Widening {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        if (1..=count).contains(&self.until_wide) {
            // This fails, harmlessly, on anything but a pipe.
            let _ = fcntl(&self.file, FcntlArg::F_SETPIPE_SZ(WIDE_PIPE));
        }
        self.until_wide = self.until_wide.saturating_sub(count);
        Ok(count)
    }
}
