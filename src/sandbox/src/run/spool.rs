//! A command's output, in a file in memory that the keeper writes and the parent reads.

use nix::sys::memfd::{MFdFlags, memfd_create};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

pub(super) fn create() -> io::Result<File> {
    Ok(memfd_create("aish-output", MFdFlags::MFD_CLOEXEC)?.into())
}

pub(super) fn contents(file: &File) -> Vec<u8> {
    let mut bytes = vec![0; file.metadata().map_or(0, |file| file.len() as usize)];
    let length = file.read_at(&mut bytes, 0).unwrap_or(0);
    bytes.truncate(length);
    bytes
}

/// Keeps the beginning and the latest part, within a limit.
pub(super) struct Spool {
    file: File,
    limit: u64,
    length: u64,
    pub received: u64,
}

impl Spool {
    pub fn new(file: File, limit: usize) -> Spool {
        Spool { file, limit: limit as u64, length: 0, received: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all_at(bytes, self.length)?;
        self.length += bytes.len() as u64;
        self.received += bytes.len() as u64;
        if self.length > self.limit { self.drop_middle() } else { Ok(()) }
    }

    fn drop_middle(&mut self) -> io::Result<()> {
        let (head, tail) = (self.limit / 2, self.limit / 4);
        let mut rest = format!("\n[{} bytes left out]\n", self.received - head - tail).into_bytes();
        let start = rest.len();
        rest.resize(start + tail as usize, 0);
        self.file.read_exact_at(&mut rest[start..], self.length - tail)?;
        self.file.write_all_at(&rest, head)?;
        self.length = head + rest.len() as u64;
        self.file.set_len(self.length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_is_left_out_and_counted() {
        let mut spool = Spool::new(create().unwrap(), 200);
        let sent: Vec<u8> = (0..1000).flat_map(|line| format!("{line}\n").into_bytes()).collect();
        sent.chunks(7).for_each(|chunk| spool.push(chunk).unwrap());
        let kept = String::from_utf8(contents(&spool.file)).unwrap();
        let (head, rest) = kept.split_once("\n[").unwrap();
        let (count, tail) = rest.split_once(" bytes left out]\n").unwrap();
        assert!(
            kept.len() <= 200
                && sent.starts_with(head.as_bytes())
                && sent.ends_with(tail.as_bytes())
        );
        assert_eq!(head.len() + count.parse::<usize>().unwrap() + tail.len(), sent.len());
    }
}
