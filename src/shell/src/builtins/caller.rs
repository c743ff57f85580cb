//! `caller`.

use super::Args;
use super::options::{self, integer, misuse};
use crate::{Flow, Shell, Status};

pub fn caller(shell: &mut Shell, args: &Args) -> Flow<Status> {
    let depth = match options::parse(shell, args, "")?.operands.first() {
        Some(depth) => {
            Some(integer(depth).ok_or_else(|| misuse(shell, depth, "invalid number"))? as usize)
        }
        None => None,
    };
    let text = {
        let mut frames = shell.calls.backtrace().skip(depth.unwrap_or(0));
        let Some((_, _, line)) = frames.next() else { return Ok(1) };
        let line = line.to_string();
        match (depth, frames.next()) {
            (None, outer) => {
                [line.as_bytes(), outer.map_or(b"NULL", |(_, file, _)| file)].join(&b' ')
            }
            (Some(_), Some((function, file, _))) => [line.as_bytes(), function, file].join(&b' '),
            (Some(_), None) => return Ok(1),
        }
    };
    shell.print_line(text);
    Ok(0)
}
