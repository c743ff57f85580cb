//! Simple commands.

use super::assignment::Place;
use super::spans::SpanKind;
use super::{Parsed, Reader};
use crate::ast::*;

/// How a command's name makes its operands be read.
#[derive(Clone, Copy, PartialEq)]
enum Operands {
    /// The name is yet to come.
    Undecided,
    Words,
    Assignments,
    /// `name=(...)` is allowed, but is only a word.
    WordsWithArrays,
}

impl Reader<'_> {
    /// A simple command, or a function definition that begins like one.
    pub(super) fn simple_command(&mut self) -> Parsed<Command> {
        let mut assignments = Vec::new();
        let mut redirects = Vec::new();
        let mut first_line = None;
        let name = loop {
            if self.at_redirect() {
                redirects.push(self.redirect()?);
            } else if !self.at_word() {
                break None;
            } else {
                match self.assignment_or_word(Place::BeforeName)? {
                    Ok(assignment) => assignments.push(assignment),
                    Err(word) => break Some(word),
                }
            }
            first_line.get_or_insert(self.input.line);
            self.next_command_name();
        };
        let mut arguments = Vec::new();
        let line = match (name, first_line) {
            (None, None) => return Err(self.unexpected()),
            (None, Some(line)) => line,
            (Some(name), None) if self.next_token() == b'(' => {
                self.reclassify_command(SpanKind::Name);
                return self.function_definition(name, true);
            }
            (Some(name), _) => {
                let line = self.operands(name, &mut arguments, &mut redirects)?;
                first_line.unwrap_or(line)
            }
        };
        Ok(Command { kind: CommandKind::Simple { assignments, arguments }, redirects, line })
    }

    /// After an assignment or a redirection, aliases still apply but reserved words do not.
    fn next_command_name(&mut self) {
        loop {
            self.skip_space();
            let length = self.plain_length();
            if !self.substitute_alias(length) {
                return;
            }
        }
    }

    /// Returns the line on which the token after the name ends, which is bash's `LINENO`.
    fn operands(
        &mut self,
        name: Word,
        arguments: &mut Vec<Argument>,
        redirects: &mut Vec<Redirect>,
    ) -> Parsed<u32> {
        let mut operands = self.operands_of(&name);
        let mut line = None;
        arguments.push(Argument::Word(name));
        loop {
            self.next_token();
            if self.at_redirect() {
                redirects.push(self.redirect()?);
            } else if !self.at_word() {
                return Ok(line.unwrap_or(self.input.line));
            } else if matches!(operands, Operands::Words | Operands::Undecided) {
                let word = self.word(SpanKind::Argument)?;
                if operands == Operands::Undecided && word.as_literal() != Some(b"-p") {
                    operands = self.operands_of(&word);
                }
                arguments.push(Argument::Word(word));
            } else {
                arguments.push(match self.assignment_or_word(Place::Operand)? {
                    Ok(assignment) if operands == Operands::Assignments => {
                        Argument::Assignment(Box::new(assignment))
                    }
                    Ok(assignment) => Argument::Word(assignment.into_unquoted_word()),
                    Err(word) => Argument::Word(word),
                });
            }
            line.get_or_insert(self.input.line);
        }
    }

    fn operands_of(&self, name: &Word) -> Operands {
        match name.as_literal() {
            Some(b"declare" | b"typeset" | b"local" | b"export" | b"readonly" | b"alias") => {
                Operands::Assignments
            }
            Some(b"eval" | b"let") => Operands::WordsWithArrays,
            Some(b"command") if self.options.posix => Operands::Undecided,
            _ => Operands::Words,
        }
    }
}
