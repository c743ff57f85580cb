//! Compares git's index (versions 2 to 4; see gitformat-index(5)) with the files, for a bounded time.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

/// After this long, and `ALWAYS_CHECKED` files, the rest are taken to be unchanged.
const TIME_ALLOWED: Duration = Duration::from_millis(8);
const ALWAYS_CHECKED: u32 = 32;

/// A larger file that has the recorded size and another time is taken to have changed.
const LARGEST_HASHED: u64 = 256 * 1024;

/// The length of an entry up to its name, or its extended flags.
const FIXED: usize = 62;

struct Entry {
    modified: (u32, u32),
    mode: u32,
    size: u32,
    id: [u8; 20],
    conflicted: bool,
    /// Marked `assume-unchanged`, or outside a sparse checkout.
    ignored: bool,
}

pub fn finds_change(index: File, root: &Path) -> bool {
    scan(&mut BufReader::new(index), root) == Some(true)
}

fn scan(index: &mut impl BufRead, root: &Path) -> Option<bool> {
    let started = Instant::now();
    let [signature, version, count] = [(); 3].map(|()| bytes(index).map(u32::from_be_bytes));
    let version = version.filter(|_| signature == Some(u32::from_be_bytes(*b"DIRC")))?;
    let mut name = Vec::new();
    for _ in
        (0..count?).take_while(|done| *done < ALWAYS_CHECKED || started.elapsed() < TIME_ALLOWED)
    {
        if read_entry(index, version, &mut name)?.differs_from(&root.join(OsStr::from_bytes(&name)))
        {
            return Some(true);
        }
    }
    Some(false)
}

/// `name` holds the previous entry's, from which version 4 builds the next.
fn read_entry(index: &mut impl BufRead, version: u32, name: &mut Vec<u8>) -> Option<Entry> {
    let fixed: [u8; FIXED] = bytes(index)?;
    let flags = u16::from_be_bytes([fixed[60], fixed[61]]);
    let extended = if flags & 0x4000 != 0 { Some(u16::from_be_bytes(bytes(index)?)) } else { None };
    name.truncate(if version == 4 { name.len().checked_sub(varint(index)?)? } else { 0 });
    index.take(4096).read_until(0, name).ok()?;
    name.pop();
    // An index of SHA-256 ids, or the stubs of a split one, fail this.
    if name.is_empty() || name.len() != usize::from(flags & 0xfff) {
        return None;
    }
    if version < 4 {
        let length = FIXED + extended.map_or(0, |_| 2) + name.len() + 1;
        index.read_exact(&mut [0; 8][..length.next_multiple_of(8) - length]).ok()?;
    }
    let word = |number: usize| u32::from_be_bytes(fixed.as_chunks().0[number]);
    Some(Entry {
        modified: (word(2), word(3)),
        mode: word(6),
        size: word(9),
        id: fixed[40..60].try_into().ok()?,
        conflicted: flags & 0x3000 != 0,
        ignored: flags & 0x8000 != 0 || extended.is_some_and(|flags| flags & 0x4000 != 0),
    })
}

impl Entry {
    fn differs_from(&self, path: &Path) -> bool {
        if self.conflicted || self.ignored || self.mode & 0o170000 != 0o100000 {
            return self.conflicted;
        }
        let Ok(file) = path.symlink_metadata() else { return true };
        // git records a size of 0 where it wants the contents compared.
        if self.size != 0 && self.size != file.len() as u32 {
            return true;
        }
        let untouched = self.modified == (file.mtime() as u32, file.mtime_nsec() as u32);
        !(untouched && self.size == file.len() as u32) && blob_id(path, file.len()) != Some(self.id)
    }
}

fn blob_id(path: &Path, length: u64) -> Option<[u8; 20]> {
    let mut blob = format!("blob {length}\0").into_bytes();
    let file = super::git::open(path).filter(|_| length <= LARGEST_HASHED)?;
    file.take(length).read_to_end(&mut blob).ok()?;
    Some(sha1_smol::Sha1::from(blob).digest().bytes())
}

fn bytes<const N: usize>(index: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    index.read_exact(&mut bytes).ok().map(|()| bytes)
}

fn varint(index: &mut impl Read) -> Option<usize> {
    let mut value: usize = 0;
    loop {
        let [byte] = bytes(index)?;
        value = value.checked_add(usize::from(byte & 0x7f))?;
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
