//! What lies between words: blanks, comments, newlines, operators and reserved words.

use super::input::END;
use super::spans::SpanKind;
use super::{Parsed, Reader};
use crate::vocabulary::Keyword;

const DELIMITER: u8 = 1;
const QUOTING: u8 = 2;

static CLASSES: [u8; 256] = {
    const fn mark(classes: &mut [u8; 256], mut bytes: &[u8], class: u8) {
        while let [byte, rest @ ..] = bytes {
            classes[*byte as usize] = class;
            bytes = rest;
        }
    }
    let mut classes = [0; 256];
    mark(&mut classes, b"\0 \t\n;&|()<>", DELIMITER);
    mark(&mut classes, b"\\'\"$`", QUOTING);
    classes
};

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Whether `byte` ends an unquoted word.
pub fn is_delimiter(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == DELIMITER
}

/// Whether `byte` may begin a quotation or an expansion.
pub fn is_quoting(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == QUOTING
}

pub fn is_plain(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == 0
}

pub fn is_pattern_operator(byte: u8) -> bool {
    matches!(byte, b'?' | b'*' | b'+' | b'@' | b'!')
}

impl Reader<'_> {
    /// Skips blanks and a comment, and returns the next byte.
    #[inline(always)]
    pub(super) fn skip_space(&mut self) -> u8 {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.advance(1),
                b'#' if !self.options.no_comments => self.skip_comment(),
                byte => return byte,
            }
        }
    }

    fn skip_comment(&mut self) {
        let start = self.input.position;
        self.advance_to(b'\n');
        self.record(SpanKind::Comment, start);
    }

    /// Takes a newline, and the here-documents that follow it.
    #[inline]
    pub(super) fn eat_newline(&mut self) -> bool {
        if self.peek() != b'\n' {
            return false;
        }
        self.take(1, SpanKind::Operator);
        self.read_here_documents();
        true
    }

    #[inline]
    pub(super) fn skip_newlines(&mut self) -> u8 {
        loop {
            let byte = self.skip_space();
            if byte != b'\n' {
                return byte;
            }
            self.eat_newline();
        }
    }

    /// Like `command_start`, where newlines may come first.
    #[inline]
    pub(super) fn command_start_after_newlines(&mut self) -> Option<Keyword> {
        loop {
            self.skip_newlines();
            let keyword = self.command_start();
            if keyword.is_some() || self.peek() != b'\n' {
                return keyword;
            }
        }
    }

    /// Like `next_token_or`, where newlines may come first.
    pub(super) fn token_after_newlines(&mut self, expected: &[Keyword]) -> Option<Keyword> {
        loop {
            let keyword = self.next_token_or(expected);
            if !self.eat_newline() {
                return keyword;
            }
        }
    }

    /// The length of the next word if it has no quotes or expansions, or else 0.
    #[inline]
    pub(super) fn plain_length(&mut self) -> usize {
        let length = self.run_from(0, is_plain);
        let goes_on = match self.peek_at(length) {
            b'(' => {
                self.options.extglob
                    && self.ahead(length).last().is_some_and(|&last| is_pattern_operator(last))
            }
            b'<' | b'>' => self.peek_at(length + 1) == b'(',
            byte => is_quoting(byte),
        };
        if goes_on { 0 } else { length }
    }

    pub(super) fn at_plain(&mut self, word: &[u8]) -> bool {
        self.peek() == word[0]
            && self.plain_length() == word.len()
            && self.ahead(word.len()) == word
    }

    #[inline(always)]
    pub(super) fn at_word(&mut self) -> bool {
        !is_delimiter(self.peek()) || self.at_process_substitution()
    }

    #[inline]
    pub(super) fn at_process_substitution(&mut self) -> bool {
        matches!(self.peek(), b'<' | b'>') && self.peek_at(1) == b'('
    }

    /// The operator that comes next, or nothing.
    pub(super) fn operator(&mut self) -> &'static [u8] {
        let first = self.peek();
        let second = if b";&|<>".contains(&first) { self.peek_at(1) } else { END };
        match (first, second) {
            (b';', b';') if self.peek_at(2) == b'&' => b";;&",
            (b';', b';') => b";;",
            (b';', b'&') => b";&",
            (b';', _) => b";",
            (b'&', b'&') => b"&&",
            (b'&', b'>') if self.peek_at(2) == b'>' => b"&>>",
            (b'&', b'>') => b"&>",
            (b'&', _) => b"&",
            (b'|', b'|') => b"||",
            (b'|', b'&') => b"|&",
            (b'|', _) => b"|",
            (b'<' | b'>', b'(') => b"",
            (b'<', b'<') if self.peek_at(2) == b'<' => b"<<<",
            (b'<', b'<') if self.peek_at(2) == b'-' => b"<<-",
            (b'<', b'<') => b"<<",
            (b'<', b'&') => b"<&",
            (b'<', b'>') => b"<>",
            (b'<', _) => b"<",
            (b'>', b'>') => b">>",
            (b'>', b'&') => b">&",
            (b'>', b'|') => b">|",
            (b'>', _) => b">",
            (b'(', _) => b"(",
            (b')', _) => b")",
            _ => b"",
        }
    }

    #[inline(always)]
    pub(super) fn eat_operator(&mut self, operator: &[u8]) -> bool {
        let found = self.peek() == operator[0] && self.operator() == operator;
        if found {
            self.take(operator.len(), SpanKind::Operator);
        }
        found
    }

    pub(super) fn expect_operator(&mut self, operator: &[u8]) -> Parsed<()> {
        self.next_token();
        if self.eat_operator(operator) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn take_keyword(&mut self, keyword: Keyword) {
        self.take(keyword.text().len(), SpanKind::Keyword);
    }

    pub(super) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.command_start() == Some(keyword);
        if found {
            self.take_keyword(keyword);
        }
        found
    }

    pub(super) fn expect_keyword(&mut self, keyword: Keyword) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.missing(keyword.text())) }
    }
}
