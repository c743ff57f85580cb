//! Dates and times as text.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

unsafe extern "C" {
    fn tzset();
}

/// Appends `strftime`'s text for a time since the epoch, in the zone that `TZ=zone` would give.
pub fn format(out: &mut Vec<u8>, format: &[u8], seconds: i64, zone: Option<&[u8]>) {
    const MOST_PER_BYTE: usize = 128;
    let zone = zone.filter(|zone| !zone.contains(&0)).map(OsStr::from_bytes);
    let format = [format, b"\0"].concat();
    let room = format.len() * MOST_PER_BYTE;
    out.reserve(room);
    // SAFETY: there is no other thread to read the environment. All zeroes is a valid `tm`, the
    // format is NUL-terminated, and `strftime` writes at most `room` bytes, which are reserved.
    unsafe {
        if std::env::var_os("TZ").as_deref() != zone {
            match zone {
                Some(zone) => std::env::set_var("TZ", zone),
                None => std::env::remove_var("TZ"),
            }
            tzset();
        }
        let mut time = std::mem::zeroed();
        if libc::localtime_r(&seconds, &mut time).is_null() {
            libc::localtime_r(&0, &mut time);
        }
        let length = libc::strftime(
            out.spare_capacity_mut().as_mut_ptr().cast(),
            room,
            format.as_ptr().cast(),
            &time,
        );
        out.set_len(out.len() + length);
    }
}
