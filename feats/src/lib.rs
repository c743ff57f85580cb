//! Small commands that answer one question each. `aish_store::feats` lists them.

mod agent;
mod calc;
mod cnt;
mod frq;
mod input;
mod invocation;
mod jls;
mod manage;
mod para;
mod pk;
mod qry;
mod snf;
mod tally;
mod team;
mod text;

use std::os::unix::process::CommandExt;

use aish_store::feats;
use aish_sys::signal::{self, Disposition};
use anyhow::{Context, Result};

use invocation::{HelpWanted, Invocation};
pub use jls::Number as JsonNumber;
pub use team::parts_of_plan;

type Status = u8;

const FAILURE: Status = 1;
const MISUSE: Status = 2;

struct BuiltIn {
    run: fn(&mut Invocation) -> Result<Status>,
    /// What `--help` prints after the usage and the summary.
    help: &'static str,
}

fn built_in(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "agent" => agent::FEAT,
        "calc" => calc::FEAT,
        "cnt" => cnt::FEAT,
        "feat" => manage::FEAT,
        "frq" => frq::FEAT,
        "jls" => jls::FEAT,
        "para" => para::FEAT,
        "pk" => pk::FEAT,
        "qry" => qry::FEAT,
        "snf" => snf::FEAT,
        "team" => team::FEAT,
        _ => return None,
    })
}

/// Runs `[NAME=VALUE]... FEAT [ARG]...`. Through the assignments, aish passes on the settings
/// that it holds but does not export.
pub fn main(arguments: &[&[u8]]) -> u8 {
    // A closed pipe then ends a feat quietly, as it does any other filter.
    let _ = signal::set(libc::SIGPIPE, Disposition::Default);
    let mut invocation = Invocation::new(arguments);
    dispatch(&mut invocation).unwrap_or_else(|error| {
        invocation.report(&error);
        if error.is::<lexopt::Error>() { MISUSE } else { FAILURE }
    })
}

/// Runs the feat that `invocation` names.
fn dispatch(invocation: &mut Invocation) -> Result<Status> {
    let name = invocation.feat.clone();
    let result = match built_in(&name) {
        Some(feat) => (feat.run)(invocation),
        None => {
            let program = feats::find(&invocation.settings.home()?, &name)?
                .run
                .context("not in this aish-feats")?;
            Err(invocation.settings.command(&program).args(invocation.rest()?).exec())
                .context(program.display().to_string())
        }
    };
    match result {
        Err(error) if error.is::<HelpWanted>() => manage::help(invocation, &name),
        result => result,
    }
}
