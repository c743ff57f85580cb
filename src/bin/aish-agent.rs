//! The conversation with a model. `aish` starts this at the first English line.

use std::process::ExitCode;

fn main() -> ExitCode {
    let Err(error) = aish_agent::serve() else { return ExitCode::SUCCESS };
    eprintln!("aish-agent: {error}; this program is for aish to start");
    ExitCode::FAILURE
}
