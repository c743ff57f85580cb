//! `set -x`

use crate::compile::{Arithmetic, Assignment, Node};
use crate::variables::{ArrayItem, Scalar, VarId};
use crate::{Flow, Opt, Shell};
use aish_syntax::ast::{CommandKind, Word};
use aish_syntax::{print, quote};
use aish_sys::{fd, internal};

impl Shell {
    /// Writes a line of the trace, if there is one.
    #[inline(always)]
    fn trace(&mut self, write: impl FnOnce(&Shell, &mut Vec<u8>)) {
        if self.option(Opt::XTrace) {
            let mut line = self.trace_prefix();
            write(self, &mut line);
            self.write_trace(line);
        }
    }

    #[cold]
    fn trace_prefix(&mut self) -> Vec<u8> {
        let format = self.text_of(VarId::PS4).unwrap_or_default().into_owned();
        let statuses = (self.status, self.substitutions.status);
        self.options.set(Opt::XTrace, false);
        let prefix = self.expand_prompt(&format).unwrap_or(format);
        self.options.set(Opt::XTrace, true);
        (self.status, self.substitutions.status) = statuses;
        let first =
            if prefix.is_empty() { &[] } else { &prefix[..self.locale.char_width(&prefix)] };
        [first.repeat(if self.posix() { 0 } else { self.trace_depth }), prefix].concat()
    }

    #[cold]
    fn write_trace(&mut self, mut line: Vec<u8>) {
        line.push(b'\n');
        let chosen =
            self.plain_integer(VarId::BASH_XTRACEFD).and_then(|number| i32::try_from(number).ok());
        if chosen
            .filter(|&number| !internal::is_internal(number))
            .is_none_or(|number| fd::write_all(number, &line).is_err())
        {
            self.write_error(&line);
        }
    }

    fn push_traced(&self, out: &mut Vec<u8>, text: &[u8]) {
        quote::traced(out, text, self.locale.is_utf8());
    }

    #[inline]
    pub(super) fn trace_fields(&mut self, fields: &[Vec<u8>]) {
        self.trace(|shell, line| {
            for (index, field) in fields.iter().enumerate() {
                match shell
                    .array_arguments
                    .iter()
                    .find(|array| array.from_end == fields.len() - 1 - index)
                {
                    Some(array) => shell.push_items(line, field, &array.items),
                    None => shell.push_traced(line, field),
                }
                line.push(b' ');
            }
            line.pop();
        });
    }

    #[inline]
    pub(super) fn trace_assignment(&mut self, assignment: &Assignment, value: &Scalar) {
        self.trace(|shell, line| {
            line.extend_from_slice(shell.variables.name(assignment.id));
            if let Some(index) = &assignment.index {
                line.extend([b"[", &print::word(&index.source)[..], b"]"].concat());
            }
            line.extend(if assignment.append { "+=" } else { "=" }.bytes());
            if !value.text().is_empty() {
                shell.push_traced(line, &value.text());
            }
        });
    }

    #[inline]
    pub(super) fn trace_array(&mut self, id: VarId, append: bool, items: &[ArrayItem]) {
        self.trace(|shell, line| {
            shell.push_items(
                line,
                &[&shell.variables.name(id)[..], if append { b"+=" } else { b"=" }].concat(),
                items,
            );
        });
    }

    fn push_items(&self, line: &mut Vec<u8>, start: &[u8], items: &[ArrayItem]) {
        line.extend([start, b"("].concat());
        for item in items {
            if let Some(key) = &item.key {
                line.extend([b"[", &key[..], b"]="].concat());
            }
            self.push_traced(line, &item.value.text());
            line.push(b' ');
        }
        line.pop_if(|_| !items.is_empty());
        line.push(b')');
    }

    #[inline]
    pub(super) fn trace_condition(&mut self, words: &[&[u8]]) {
        self.trace(|_, line| {
            let shown = words.iter().map(|word| if word.is_empty() { &b"''"[..] } else { word });
            line.extend([b"[[ ", &bstr::join(" ", shown)[..], b" ]]"].concat());
        });
    }

    /// The first line of a `for`, `select` or `case`, as it was written.
    #[inline]
    pub(super) fn trace_heading(&mut self, node: &Node) {
        self.trace(|_, line| {
            let list = |words: &Option<Vec<Word>>| {
                words.as_ref().map_or(b"\"$@\"".to_vec(), |words| {
                    bstr::join(" ", words.iter().map(print::word))
                })
            };
            line.extend(match &node.source.kind {
                CommandKind::For(each) => {
                    [b"for ", &each.variable[..], b" in ", &list(&each.words)].concat()
                }
                CommandKind::Select(each) => {
                    [b"select ", &each.variable[..], b" in ", &list(&each.words)].concat()
                }
                CommandKind::Case { subject, .. } => {
                    [b"case ", &print::word(subject)[..], b" in"].concat()
                }
                _ => Vec::new(),
            });
        });
    }

    /// Evaluates the expression of `(( ))`.
    #[inline]
    pub(super) fn evaluate_traced(&mut self, arithmetic: &Arithmetic) -> Flow<i64> {
        if self.option(Opt::XTrace) {
            self.trace_and_evaluate(arithmetic)
        } else {
            self.evaluate(arithmetic)
        }
    }

    #[cold]
    fn trace_and_evaluate(&mut self, arithmetic: &Arithmetic) -> Flow<i64> {
        let text = self.arithmetic_text(arithmetic)?;
        self.trace(|_, line| line.extend([b"(( ", &text[..], b" ))"].concat()));
        self.evaluate_text(&text)
    }
}
