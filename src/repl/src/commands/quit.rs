use super::{Command, Context, Outcome};

pub const QUIT: Command =
    Command { name: "quit", usage: "", summary: "leave the shell", choices: &[], run };

/// It returns only to warn of stopped jobs.
fn run(context: &mut Context, _: &str) -> Outcome {
    Ok(crate::aside::or_exit(context.shell, |shell| shell.run_interactive(b"\\exit 0"))
        .unwrap_or(1))
}
