//! `times`.

use super::{Args, options};
use crate::{Flow, Shell, Status};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeVal;

pub fn times(shell: &mut Shell, args: &Args) -> Flow<Status> {
    options::parse(shell, args, "")?;
    let show = |time: TimeVal| {
        format!("{}m{}.{:03}s", time.tv_sec() / 60, time.tv_sec() % 60, time.tv_usec() / 1000)
    };
    for who in [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN] {
        let usage = getrusage(who).map_err(|errno| shell.system_error("getrusage", errno))?;
        shell.print_line(format!("{} {}", show(usage.user_time()), show(usage.system_time())));
    }
    Ok(0)
}
