//! `shopt -s cdspell`.

use super::join;
use bstr::ByteSlice;

/// The path with each name that is one slip away from a real one put right.
pub fn correct(path: &[u8]) -> Option<Vec<u8>> {
    let mut corrected = if path.starts_with(b"/") { b"/".to_vec() } else { Vec::new() };
    for name in path.split_str("/").filter(|name| !name.is_empty()) {
        let mut near = Vec::new();
        let visit = |entry: &[u8], kind| {
            if kind != libc::DT_REG
                && (name.starts_with(b".") || !entry.starts_with(b"."))
                && is_near(entry, name)
            {
                near.push(entry.to_vec());
            }
        };
        aish_sys::directory::list(&join(&corrected, b"."), visit).ok()?;
        corrected = join(&corrected, near.iter().min_by_key(|&entry| (entry != name, entry))?);
    }
    Some(corrected)
}

/// Whether the two differ by at most one byte too many, too few or wrong, or by two swapped.
fn is_near(a: &[u8], b: &[u8]) -> bool {
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[common..], &b[common..]) {
        ([a0, a1, a @ ..], [b0, b1, b @ ..]) if (a0, a1, a) == (b1, b0, b) => true,
        (a, b) => a.get(1..) == b.get(1..) || a.get(1..) == Some(b) || b.get(1..) == Some(a),
    }
}
