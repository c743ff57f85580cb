//! The kernel's table of mounts.

use crate::error::{Context, Result};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// An overlay would hide such a mount, and the kernel refuses that to an ordinary user.
pub fn mount_beneath(root: &Path) -> Result<Option<PathBuf>> {
    let table = std::fs::read("/proc/self/mountinfo").during("/proc/self/mountinfo")?;
    let points = table
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(4));
    Ok(points.map(unescape).find(|point| point != root && point.starts_with(root)))
}

/// The kernel writes blanks and backslashes in a mount point as three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut path = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        path.push(digits.iter().fold(0u8, |value, digit| value << 3 | digit & 7));
        path.extend(rest);
    }
    std::ffi::OsStr::from_bytes(&path).into()
}
