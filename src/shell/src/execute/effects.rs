//! Deciding, before it runs, whether all that a command does can be undone.

use crate::Shell;
use crate::builtins::Class;
use crate::commands::CommandId;
use aish_syntax::ast::{
    Argument, Command, CommandKind, Descriptor, Part, Redirect, RedirectAction,
    RedirectOperator as Operator, Word,
};
use bstr::ByteSlice;

/// Text by which a command could tell that it has no process or standard output of its own.
const TELLTALES: [&str; 5] = ["BASHPID", "BASH_ALIASES", ">(", "/dev/stdout", "/fd/"];

#[derive(Default)]
pub struct Effects {
    /// Whether it changes only variables, options and positional parameters, as long as the names
    /// in `calls` mean builtins or functions of which the same is true.
    pub undoable: bool,
    pub calls: Vec<CommandId>,
    /// Whether it uses `set` or `shift`.
    pub changes_positionals: bool,
}

struct Survey<'a> {
    shell: &'a mut Shell,
    in_function: bool,
    effects: Effects,
}

impl Effects {
    pub(super) fn of(command: &Command, in_function: bool, shell: &mut Shell) -> Effects {
        let mut survey = Survey { shell, in_function, effects: Effects::default() };
        let undoable = survey.command(command) && {
            let text = aish_syntax::print::command(command);
            !TELLTALES.iter().any(|telltale| text.contains_str(telltale))
        };
        Effects { undoable, ..survey.effects }
    }
}

/// Whether a redirection leaves captured output alone, and is over when its command is.
fn is_harmless(redirect: &Redirect) -> bool {
    let harmless = match &redirect.action {
        RedirectAction::HereDocument(_)
        | RedirectAction::Operator(Operator::Read | Operator::HereString, _) => true,
        RedirectAction::Operator(Operator::DuplicateInput | Operator::DuplicateOutput, word) => {
            matches!(word.as_literal(), Some([b'0' | b'2'..=b'9' | b'-']))
        }
        RedirectAction::Operator(_, word) => word.as_literal() == Some(b"/dev/null"),
    };
    harmless && !matches!(redirect.descriptor, Descriptor::Variable(_))
}

impl Survey<'_> {
    fn command(&mut self, command: &Command) -> bool {
        command.redirects.iter().all(is_harmless)
            && match &command.kind {
                CommandKind::Simple { arguments, .. } => self.simple(arguments),
                CommandKind::List(members) => members.iter().all(|member| self.command(member)),
                CommandKind::Chain { first, rest } => {
                    self.command(first) && rest.iter().all(|next| self.command(&next.1))
                }
                CommandKind::If { branches, otherwise } => {
                    let parts = branches.iter().flat_map(|branch| [&branch.0, &branch.1]);
                    parts.chain(otherwise).all(|part| self.command(part))
                }
                CommandKind::While { condition, body, .. } => {
                    self.command(condition) && self.command(body)
                }
                CommandKind::For(iteration) => self.command(&iteration.body),
                CommandKind::Case { arms, .. } => arms.iter().all(|arm| self.command(&arm.body)),
                CommandKind::Not(body)
                | CommandKind::Group(body)
                | CommandKind::ArithmeticFor { body, .. } => self.command(body),
                CommandKind::Arithmetic(_) | CommandKind::Conditional(_) => true,
                _ => false,
            }
    }

    fn simple(&mut self, arguments: &[Argument]) -> bool {
        let Some((name, operands)) = arguments.split_first() else { return true };
        let Some(name) = literal(name) else { return false };
        let id = self.shell.commands.intern(name);
        if !self.effects.calls.contains(&id) {
            self.effects.calls.push(id);
        }
        let entry = &self.shell.commands[id];
        let Some(builtin) = entry.builtin else { return entry.function.is_some() };
        let first = operands.first().and_then(literal).unwrap_or_default();
        self.effects.changes_positionals |= matches!(builtin.name, "set" | "shift");
        match builtin.name {
            ":" | "break" | "cd" | "continue" | "exit" | "return" | "shift" => true,
            "set" => {
                first == b"--"
                    || operands.len() == 1 && matches!(first, [b'-' | b'+', b'e' | b'f' | b'u'])
            }

            "command" => matches!(first, b"-v" | b"-V"),
            "export" | "readonly" => operands.iter().all(names_variable),
            "declare" | "local" | "typeset" => {
                self.in_function && operands.iter().all(names_variable)
            }
            _ => builtin.class == Class::Undoable,
        }
    }
}

fn literal(argument: &Argument) -> Option<&[u8]> {
    match argument {
        Argument::Word(word) => Word::as_literal(word),
        Argument::Assignment(_) => None,
    }
}

/// Whether an operand of `declare` cannot turn it to functions or to globals.
fn names_variable(argument: &Argument) -> bool {
    match argument {
        Argument::Assignment(_) => true,
        Argument::Word(word) => match &word.parts[..] {
            [Part::Literal(text)] => !text.starts_with(b"-") || text.find_byteset("fFg").is_none(),
            _ => false,
        },
    }
}
