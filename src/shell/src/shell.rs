//! The interpreter's state.

use crate::arithmetic::ExpressionCache;
use crate::call_stack::{CallStack, Positionals};
use crate::commands::Commands;
use crate::compile::ArrayArgument;
use crate::completion::Completions;
use crate::eval::ProgramCache;
use crate::execute::Substitutions;
use crate::expand::Ifs;
use crate::history::History;
use crate::jobs::Jobs;
use crate::keys::KeyState;
use crate::locale::Locale;
use crate::options::Options;
use crate::traps::Traps;
use crate::variables::{Generators, Variables};
use crate::{Host, Status, regex};
use aish_syntax::ast::Command;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The name that the shell was started under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Persona {
    #[default]
    Aish,
    Bash,
    Sh,
}

#[derive(Default)]
pub struct Shell {
    pub persona: Persona,
    /// Whether this process talks to a user. False in its subshells.
    pub interactive: bool,
    /// Whether it or the shell that it is a subshell of does.
    pub(crate) has_user: bool,
    /// `$?`
    pub status: Status,
    pub options: Options,
    pub variables: Variables,
    pub commands: Commands,
    pub aliases: BTreeMap<Vec<u8>, Rc<[u8]>>,
    pub jobs: Jobs,
    pub history: History,
    pub locale: Locale,
    /// The name that the executable was started under.
    pub program: Vec<u8>,
    /// `$0`
    pub name: Vec<u8>,
    pub positionals: Positionals,
    /// The logical working directory, whatever has been done to `PWD`.
    pub directory: Vec<u8>,
    /// What `pushd` has saved, most recent first.
    pub(crate) directory_stack: Vec<Vec<u8>>,
    pub host: Option<Rc<dyn Host>>,

    /// What the running builtin has printed. It is written out when the builtin ends.
    pub(crate) out: Vec<u8>,
    /// Whether `out` is being kept as the result of a substitution that runs without a fork.
    pub(crate) capturing: bool,
    pub(crate) streams: crate::output::Streams,
    /// Whether diagnostics are being dropped.
    pub(crate) silent: bool,
    /// Set by `exec` without a command, for the executor that made its redirections.
    pub(crate) keep_redirects: bool,
    /// What stands for standard input in the `read` that is about to run.
    pub(crate) read_input: Option<crate::input::Substitute>,
    /// Whether an enclosing command or pipeline has supplied the standard input.
    pub(crate) input_redirected: bool,
    /// Whether the host has been told that a command started, and not yet that it finished.
    pub(crate) submitted: bool,
    /// How many complete commands have been run at the top level.
    pub(crate) command_number: u64,
    /// The running builtin's name, for its messages.
    pub(crate) builtin_name: &'static str,
    /// The running builtin's `name=(...)` operands.
    pub(crate) array_arguments: Vec<ArrayArgument>,

    pub(crate) key_state: KeyState,
    pub(crate) traps: Traps,
    pub(crate) completions: Completions,
    pub(crate) calls: CallStack,
    pub(crate) ifs: Rc<Ifs>,
    /// What `ifs` was before, as `IFS= read` goes back and forth.
    pub(crate) previous_ifs: Rc<Ifs>,
    pub(crate) substitutions: Substitutions,
    /// The innermost subshell, if it has no process of its own.
    pub(crate) isolation: Option<crate::execute::Isolation>,
    pub(crate) generators: Generators,
    /// `$$`
    pub(crate) pid: i32,
    /// `c` or `s`, for `$-`.
    pub(crate) input_letter: Option<u8>,
    /// `$LINENO`
    pub(crate) line: u32,
    /// `$BASH_COMMAND`
    pub(crate) current_command: Option<Rc<Command>>,
    /// Which clause is running, if that is an arithmetic `for`.
    pub(crate) current_clause: usize,
    /// `$_`
    pub(crate) last_argument: Vec<u8>,
    /// `$PIPESTATUS`
    pub(crate) pipe_statuses: Vec<Status>,
    /// `$BASH_SUBSHELL`
    pub(crate) subshell_depth: u32,
    /// How many substitutions, `eval`s and traps enclose the running command, for `set -x`.
    pub(crate) trace_depth: usize,
    pub(crate) loop_depth: u16,
    /// Whether the running command's status is being tested, which suspends `set -e`.
    pub(crate) tested: bool,

    pub(crate) expressions: ExpressionCache,
    pub(crate) arithmetic_depth: u32,
    pub(crate) programs: ProgramCache,
    pub(crate) regexes: regex::Cache,
}
