//! The shell's entry point.

#![no_main]

use aish_shell::{Invocation, Shell};

aish_sys::entry!(start);

fn start(arguments: Vec<&[u8]>, environment: Vec<&[u8]>) -> i32 {
    let invocation = match Invocation::parse(&arguments) {
        Ok(invocation) => invocation,
        Err(message) => {
            eprintln!("aish: {message}");
            return 2;
        }
    };
    let mut shell = Shell::new(&invocation, &environment);
    let status = match shell.load_startup_files(&invocation) {
        Ok(()) => shell.run_input(&invocation.input),
        Err(exit) => exit.status(),
    };
    shell.exit(status)
}
