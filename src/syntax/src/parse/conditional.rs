//! The grammar of `[[ ]]`.

use super::spans::SpanKind;
use super::token::is_delimiter;
use super::word::Quoting;
use super::{Parsed, Reader};
use crate::ast::*;
use crate::is_unary_test;
use crate::vocabulary::Keyword;

impl Reader<'_> {
    pub(super) fn conditional_command(&mut self) -> Parsed<CommandKind> {
        let condition = self.any()?;
        if !self.at_plain(b"]]") {
            return Err(self.missing("]]"));
        }
        self.take_keyword(Keyword::CloseTest);
        Ok(CommandKind::Conditional(Box::new(condition)))
    }

    fn any(&mut self) -> Parsed<Condition> {
        self.series(b"||", Condition::Any, |reader| {
            reader.series(b"&&", Condition::All, Self::term)
        })
    }

    fn series(
        &mut self,
        operator: &[u8],
        combine: fn(Vec<Condition>) -> Condition,
        member: fn(&mut Self) -> Parsed<Condition>,
    ) -> Parsed<Condition> {
        let mut members = Vec::new();
        loop {
            let last = member(self)?;
            self.skip_newlines();
            let goes_on = self.eat_operator(operator);
            if !goes_on && members.is_empty() {
                return Ok(last);
            }
            members.push(last);
            if !goes_on {
                return Ok(combine(members));
            }
        }
    }

    fn term(&mut self) -> Parsed<Condition> {
        self.skip_newlines();
        if self.eat_operator(b"(") {
            let inside = self.nested("(", |reader| {
                let inside = reader.any()?;
                if reader.eat_operator(b")") { Ok(inside) } else { Err(reader.missing(")")) }
            })?;
            return Ok(Condition::Parenthesised(Box::new(inside)));
        }
        if self.at_plain(b"!") {
            self.take_keyword(Keyword::Bang);
            return Ok(Condition::Not(Box::new(self.nested("[[", Self::term)?)));
        }
        let first = self.operand()?;
        match first.as_literal() {
            Some(&[b'-', letter]) if is_unary_test(letter) => {
                Ok(Condition::Unary(letter, self.operand()?))
            }
            _ => self.comparison(first),
        }
    }

    fn comparison(&mut self, left: Word) -> Parsed<Condition> {
        let length = match self.skip_space() {
            b'<' | b'>' => self.operator().len(),
            b'\n' => return Err(self.unexpected()),
            _ => self.plain_length(),
        };
        if self.ahead(length) == b"=~" {
            self.take(length, SpanKind::Argument);
            return Ok(Condition::Regex(left, self.regex()?));
        }
        let Some(comparison) = Comparison::from_operator(self.ahead(length)) else {
            return Ok(Condition::Unary(b'n', left));
        };
        self.take(length, SpanKind::Argument);
        let extglob = self.options.extglob;
        self.options.extglob |= matches!(comparison, Comparison::Same | Comparison::Different);
        let right = self.operand();
        self.options.extglob = extglob;
        Ok(Condition::Binary(left, comparison, right?))
    }

    fn operand(&mut self) -> Parsed<Word> {
        self.skip_space();
        if !self.at_word() || self.at_plain(b"]]") {
            return Err(self.unexpected());
        }
        self.word(SpanKind::Argument)
    }

    /// A word in which bars, and anything between parentheses, are plain text.
    fn regex(&mut self) -> Parsed<Word> {
        let ends = |byte| is_delimiter(byte) && byte != b'|';
        let first = self.skip_space();
        if ends(first) && first != b'(' || self.at_plain(b"]]") {
            return Err(self.unexpected());
        }
        let span = self.open_span(SpanKind::Pattern);
        let mut word = WordBuilder::default();
        loop {
            self.push_parts_until(&mut word, Quoting::None, ends)?;
            if self.peek() != b'(' {
                self.close_span(span);
                return Ok(word.finish());
            }
            self.push_pattern_group(&mut word)?;
        }
    }
}
