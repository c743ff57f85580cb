//! Redirections.

use super::spans::SpanKind;
use super::token::is_plain;
use super::{Parsed, Reader, push_sparingly};
use crate::ast::*;
use crate::is_name;

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn at_redirect(&mut self) -> bool {
        match self.peek() {
            b'<' | b'>' => self.peek_at(1) != b'(',
            b'&' => self.peek_at(1) == b'>',
            b'0'..=b'9' | b'{' => self.descriptor().is_some(),
            _ => false,
        }
    }

    /// The `2` of `2>` or the `{name}` of `{name}>`, and its length.
    fn descriptor(&mut self) -> Option<(Descriptor, usize)> {
        let length = self.run_from(0, |byte| is_plain(byte) || byte == b'$');
        if !matches!(self.peek_at(length), b'<' | b'>')
            || self.peek_at(length + 1) == b'('
            || self.input.aliases.one_ends_at(self.input.position + length)
        {
            return None;
        }
        let descriptor = match self.ahead(length) {
            [b'{', name @ .., b'}'] if is_variable(name) => Descriptor::Variable(name.into()),
            digits => Descriptor::Number(str::from_utf8(digits).ok()?.parse().ok()?),
        };
        Some((descriptor, length))
    }

    pub(super) fn push_redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<()> {
        push_sparingly(redirects, self.redirect()?);
        Ok(())
    }

    fn redirect(&mut self) -> Parsed<Redirect> {
        use RedirectOperator::*;
        let start = self.input.position;
        let (descriptor, length) = self.descriptor().unwrap_or((Descriptor::Default, 0));
        self.advance(length);
        let text = self.operator();
        self.advance(text.len());
        self.record(SpanKind::Redirect, start);
        self.next_token();
        // In `>2>file` the number belongs to the second operator; in `>&2>file` it does not.
        if !text.ends_with(b"&") && self.at_redirect() {
            return Err(self.unexpected());
        }
        let target = self.expect_word(SpanKind::Target)?;
        let operator = match text {
            b"<" => Read,
            b">" => Write,
            b">|" => Clobber,
            b">>" => Append,
            b"<>" => ReadWrite,
            b"<&" => DuplicateInput,
            b">&" => DuplicateOutput,
            b"&>" => WriteBoth,
            b"&>>" => AppendBoth,
            b"<<<" => HereString,
            _ => {
                let document = self.announce_here_document(&target, text == b"<<-");
                return Ok(Redirect { descriptor, action: RedirectAction::HereDocument(document) });
            }
        };
        Ok(Redirect { descriptor, action: RedirectAction::Operator(operator, target) })
    }
}

/// `name` or `name[subscript]`.
fn is_variable(text: &[u8]) -> bool {
    match memchr::memchr(b'[', text) {
        Some(bracket) => is_name(&text[..bracket]) && text.ends_with(b"]"),
        None => is_name(text),
    }
}
