//! Signals by name.

use crate::builtins::options::integer;
use aish_sys::signal::{LAST, Signal};

/// By number.
const NAMES: &str = "EXIT HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT \
    CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";

/// Without `SIG`. 0 is `EXIT`.
pub fn name(signal: Signal) -> Option<String> {
    let (first, last) = (libc::SIGRTMIN(), libc::SIGRTMAX());
    match (signal - first, last - signal) {
        (..0, _) => NAMES.split(' ').nth(usize::try_from(signal).ok()?).map(str::to_owned),
        (_, ..0) => None,
        (0, _) => Some("RTMIN".into()),
        (_, 0) => Some("RTMAX".into()),
        (above, below) if above <= below => Some(format!("RTMIN+{above}")),
        (_, below) => Some(format!("RTMAX-{below}")),
    }
}

/// From a number, or from a name in any letter case, with or without `SIG`.
pub fn number(text: &[u8]) -> Option<Signal> {
    if let Some(number) = integer(text) {
        return Signal::try_from(number).ok().filter(|number| (0..=LAST).contains(number));
    }
    let text = text.to_ascii_uppercase();
    let (first, last) = (libc::SIGRTMIN(), libc::SIGRTMAX());
    let (base, offset) = match text.strip_prefix(b"SIG").unwrap_or(&text) {
        name if let Some(offset) = name.strip_prefix(b"RTMIN") => (first, offset),
        name if let Some(offset) = name.strip_prefix(b"RTMAX") => (last, offset),
        name => {
            return (0..)
                .zip(NAMES.split(' '))
                .find(|known| known.1.as_bytes() == name)
                .map(|known| known.0);
        }
    };
    let offset = match offset {
        [] => 0,
        [b'+' | b'-', ..] => Signal::try_from(integer(offset)?).ok()?,
        _ => return None,
    };
    base.checked_add(offset).filter(|signal| (first..=last).contains(signal))
}
