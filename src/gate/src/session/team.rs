//! The side of the `team` feat's socket that a member holds. For any other aish, it does nothing.

use super::Request;
use crate::trace;
use aish_protocol::Step;
use aish_protocol::team::{Brief, FromMember};
use aish_sys::{Errno, fd};
use serde::de::DeserializeOwned;
use std::sync::OnceLock;

static BRIEF: OnceLock<Brief> = OnceLock::new();

/// Makes this process a member of the team that its trace goes to.
pub fn join_team(request: &mut Request) -> Result<(), String> {
    let mut brief: Brief = receive().ok_or("--team-member is for the team feat's own use")?;
    request.material = brief.material.take().map(String::into_bytes);
    BRIEF.get_or_init(|| brief);
    Ok(())
}

pub fn brief() -> Option<&'static Brief> {
    BRIEF.get()
}

/// Counts a step against the team's budget, and says whether the turn may go on.
pub fn report(step: &Step) -> bool {
    tell(&FromMember::Step(step.clone()))
}

/// Waits for the team's answer. If the team has gone, that is no.
pub fn tell(message: &FromMember) -> bool {
    brief().is_none() || {
        trace::write(&trace::encode(message));
        receive().unwrap_or(false)
    }
}

fn receive<T: DeserializeOwned>() -> Option<T> {
    let (socket, mut line) = (trace::descriptor()?, Vec::new());
    while !line.ends_with(b"\n") {
        match fd::read_into(socket, &mut line, 64 << 10) {
            Ok(1..) | Err(Errno::EINTR) => {}
            _ => return None,
        }
    }
    serde_json::from_slice(&line).ok()
}
