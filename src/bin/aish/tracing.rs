//! Which descriptor, if any, the trace goes to.

use crate::options::Options;
use crate::task::Task;
use aish_gate::trace;
use aish_shell::{Input, Invocation};
use aish_sys::fd;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// Takes `AISH_TRACE_FD` out of the environment: the descriptor is not passed on either. An empty
/// one stays, since descriptor 3 then reaches the shells that this one starts.
pub fn open(
    options: &Options,
    invocation: &Invocation,
    environment: &mut Vec<&[u8]>,
) -> Result<(), String> {
    const ENTRY: &[u8] = b"AISH_TRACE_FD=";
    let inherited = environment.iter().copied().rfind(|entry| entry.starts_with(ENTRY));
    environment.retain(|entry| !entry.starts_with(ENTRY) || *entry == ENTRY);
    let explicit = options.trace_fd.as_deref().or(inherited.map(|entry| &entry[ENTRY.len()..]));
    let is_task = options.ask.is_some()
        || matches!(&invocation.input, Input::Script(operand) if Task::may_be(operand));
    let is_plain = crate::has_additions(invocation) && !invocation.login && !options.route;
    // Commands that cannot be read beforehand might use descriptor 3 themselves.
    let text = match &invocation.input {
        _ if explicit.is_some() || !is_plain || !trace::is_candidate() => None,
        _ if is_task => Some(Vec::new()),
        Input::Text(text) => Some(text.clone()),
        Input::Script(path) => regular_file(OsStr::from_bytes(path)),
        Input::Standard if fd::is_terminal(0) => Some(Vec::new()),
        Input::Standard => regular_file("/proc/self/fd/0".as_ref()),
    };
    trace::open(trace::Request {
        explicit,
        implicit: text.is_some(),
        pipe_allowed: is_task || matches!(invocation.input, Input::Text(_)),
        text: text.as_deref().unwrap_or_default(),
    })
}

fn regular_file(path: &OsStr) -> Option<Vec<u8>> {
    std::fs::metadata(path).ok()?.is_file().then(|| std::fs::read(path).ok())?
}
