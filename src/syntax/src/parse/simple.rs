//! Simple commands.

use super::assignment::Place;
use super::spans::SpanKind;
use super::{Parsed, Reader, push_sparingly};
use crate::ast::*;
use std::rc::Rc;

/// How a command's name makes its operands be read.
#[derive(Clone, Copy, PartialEq)]
enum Operands {
    Words,
    Assignments,
    /// `name=(...)` is allowed, but is only a word.
    WordsWithArrays,
    /// After `command`, the name is yet to come.
    Undecided,
}

impl Reader<'_> {
    /// A simple command, or a function definition that begins like one.
    pub(super) fn simple_command(&mut self) -> Parsed<Rc<Command>> {
        let (mut assignments, mut arguments, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        let mut line = None;
        let name = loop {
            if self.at_redirect() {
                self.push_redirect(&mut redirects)?;
            } else if !self.at_word() {
                break None;
            } else if !self.may_be_assignment() {
                break Some(self.word(SpanKind::Command)?);
            } else {
                match self.assignment_or_word(Place::BeforeName)? {
                    Ok(assignment) => push_sparingly(&mut assignments, assignment),
                    Err(word) => break Some(word),
                }
            }
            line.get_or_insert(self.input.line);
            self.next_command_name();
        };
        let line = match (name, line) {
            (None, None) => return Err(self.unexpected()),
            (None, Some(line)) => line,
            (Some(name), None) if self.next_token() == b'(' => {
                self.reclassify_command(SpanKind::Name);
                return self.function_definition(name, true);
            }
            (Some(name), _) => {
                line.unwrap_or(self.operands(name, &mut arguments, &mut redirects)?)
            }
        };
        Ok(Rc::new(Command {
            kind: CommandKind::Simple { assignments, arguments },
            redirects,
            line,
        }))
    }

    /// After an assignment or a redirection, aliases still apply but reserved words do not.
    fn next_command_name(&mut self) {
        while !matches!(self.skip_space(), b'\n' | b';') {
            let length = self.plain_length();
            if !self.substitute_alias(length) {
                return;
            }
        }
    }

    /// Returns the line on which the token after the name ends, which is bash's `LINENO`.
    #[inline]
    fn operands(
        &mut self,
        name: Word,
        arguments: &mut Vec<Argument>,
        redirects: &mut Vec<Redirect>,
    ) -> Parsed<u32> {
        let mut operands = self.operands_of(&name);
        let mut line = None;
        *arguments = Vec::with_capacity(4);
        arguments.push(Argument::Word(name));
        while !matches!(self.next_token(), b'\n' | b';') {
            if operands == Operands::Words
                && let Some(word) = self.quick_word()
            {
                arguments.push(Argument::Word(word));
            } else if self.at_redirect() {
                self.push_redirect(redirects)?;
            } else if !self.at_word() {
                break;
            } else if operands == Operands::Words {
                arguments.push(Argument::Word(self.word(SpanKind::Argument)?));
            } else {
                arguments.push(self.special_operand(&mut operands)?);
            }
            line.get_or_insert(self.input.line);
        }
        Ok(line.unwrap_or(self.input.line))
    }

    fn special_operand(&mut self, operands: &mut Operands) -> Parsed<Argument> {
        if *operands == Operands::Undecided || !self.may_be_assignment() {
            let word = self.word(SpanKind::Argument)?;
            if *operands == Operands::Undecided && word.as_literal() != Some(b"-p") {
                *operands = self.operands_of(&word);
            }
            return Ok(Argument::Word(word));
        }
        Ok(match self.assignment_or_word(Place::Operand)? {
            Ok(assignment) if *operands == Operands::Assignments => {
                Argument::Assignment(Box::new(assignment))
            }
            Ok(assignment) => Argument::Word(assignment.to_unquoted_word()),
            Err(word) => Argument::Word(word),
        })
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
