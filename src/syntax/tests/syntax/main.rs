//! The parser through its public interface.

mod aliases;
mod braces;
mod errors;
mod grammar;
mod input;
mod limits;
mod properties;
mod spans;

use aish_syntax::{Options, Source, SyntaxError, parse_program, print};

const BASH: Options = Options { posix: false, extglob: false, no_comments: false };
const POSIX: Options = Options { posix: true, ..BASH };
const EXTGLOB: Options = Options { extglob: true, ..BASH };

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The printed tree, with each run of blanks and newlines as one space.
fn shown_with(script: &str, source: &mut dyn Source) -> String {
    let tree = parse_program(script.as_bytes(), source).unwrap_or_else(|e| panic!("{script}: {e}"));
    text(&print::command(&tree)).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn shown(script: &str) -> String {
    shown_with(script, &mut { BASH })
}

fn error(script: &str) -> SyntaxError {
    parse_program(script.as_bytes(), &mut { BASH }).expect_err(script)
}

/// Runs `test` with the stack that the shell has.
fn on_main_sized_stack(test: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}
