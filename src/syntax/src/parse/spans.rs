//! Classified stretches of text that may be unfinished or wrong, for highlighting and completion.

use super::Reader;
use super::input::{END, Input};
use crate::Options;
use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpanKind {
    /// The word that names a simple command.
    Command,
    /// Another word of a command, of a loop's list, of `[[ ]]` or of an array.
    Argument,
    /// All of `name=value`.
    Assignment,
    /// The name of a loop's variable, or of a function or coprocess being defined.
    Name,
    /// A pattern of `case`, or a regular expression.
    Pattern,
    Keyword,
    /// A control operator, a parenthesis or a newline.
    Operator,
    /// A redirection's operator, with its descriptor.
    Redirect,
    /// The word after it.
    Target,
    /// A quotation, with its quotes.
    String,
    /// `$name` or `${...}`
    Variable,
    /// `$(...)`, `<(...)` or backquotes. The spans of its commands follow.
    Substitution,
    Arithmetic,
    Comment,
    /// The body and the delimiter.
    HereDocument,
    /// A token that cannot stand where it does.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub kind: SpanKind,
    pub range: Range<usize>,
    /// False if the text ends, or goes wrong, inside it.
    pub closed: bool,
}

/// The spans of `text` in the order of their starts, each before those that it holds. Aliases are
/// not substituted.
pub fn spans(text: &[u8], options: Options) -> Vec<Span> {
    spans_at_depth(text, options, 0)
}

fn spans_at_depth(text: &[u8], mut options: Options, depth: u32) -> Vec<Span> {
    // Dropping a NUL would shift the positions.
    let text = text.iter().map(|&byte| byte.max(1)).collect();
    let mut input = Input::closed(text, 1);
    input.recording = Some(Box::default());
    loop {
        let mut reader = Reader::new(&mut input, &mut options);
        reader.depth = depth;
        match reader.complete_command() {
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(_) => reader.recover(),
        }
    }
    input.recording.map(|recording| recording.finish()).unwrap_or_default()
}

/// The innermost span's kind for each stretch of a text of `length` bytes, with no gaps or overlaps.
pub fn flatten(spans: &[Span], length: usize) -> Vec<(Range<usize>, Option<SpanKind>)> {
    let mut kinds = vec![None; length];
    for span in spans {
        kinds[span.range.clone()].fill(Some(span.kind));
    }
    let mut end = 0;
    let stretch = |run: &[Option<SpanKind>]| {
        end += run.len();
        (end - run.len()..end, run[0])
    };
    kinds.chunk_by(PartialEq::eq).map(stretch).collect()
}

#[derive(Default)]
pub struct Recording {
    spans: Vec<Span>,
    /// How many spans an earlier error has already ended.
    settled: usize,
    /// Where in the window line continuations were removed.
    pub joins: Vec<usize>,
}

impl Recording {
    fn finish(mut self) -> Vec<Span> {
        self.joins.sort_unstable();
        for Span { range, .. } in &mut self.spans {
            range.start += 2 * self.joins.partition_point(|&join| join <= range.start);
            range.end += 2 * self.joins.partition_point(|&join| join < range.end);
        }
        self.spans.retain(|span| !span.range.is_empty());
        self.spans.sort_by_key(|span| (span.range.start, Reverse(span.range.end)));
        self.spans
    }
}

/// The index of a span in the recording, if there is one.
#[derive(Clone, Copy)]
pub struct SpanId(usize);

impl Reader<'_> {
    /// Ends the spans that an error left open, and steps over the token that caused it.
    fn recover(&mut self) {
        let position = self.input.position;
        if let Some(recording) = &mut self.input.recording {
            let unsettled = recording.spans[recording.settled..].iter_mut();
            unsettled.filter(|span| !span.closed).for_each(|span| span.range.end = position);
            recording.settled = recording.spans.len();
        }
        if self.peek() != END {
            let length = self.token_length();
            self.take(length, SpanKind::Error);
        }
    }

    /// Moves past a token of `length` bytes.
    #[inline(always)]
    pub(super) fn take(&mut self, length: usize, kind: SpanKind) {
        self.advance(length);
        self.record(kind, self.input.position - length);
    }

    #[inline(always)]
    pub(super) fn record(&mut self, kind: SpanKind, start: usize) {
        if let Some(recording) = &mut self.input.recording {
            recording.spans.push(Span { kind, range: start..self.input.position, closed: true });
        }
    }

    #[inline]
    pub(super) fn open_span(&mut self, kind: SpanKind) -> SpanId {
        let Some(recording) = &mut self.input.recording else { return SpanId(0) };
        let start = self.input.position;
        recording.spans.push(Span { kind, range: start..start, closed: false });
        SpanId(recording.spans.len() - 1)
    }

    #[inline]
    pub(super) fn close_span(&mut self, SpanId(index): SpanId) {
        if let Some(recording) = &mut self.input.recording {
            recording.spans[index].range.end = self.input.position;
            recording.spans[index].closed = true;
        }
    }

    pub(super) fn reclassify(&mut self, SpanId(index): SpanId, kind: SpanKind) {
        if let Some(recording) = &mut self.input.recording {
            recording.spans[index].kind = kind;
        }
    }

    pub(super) fn reclassify_command(&mut self, kind: SpanKind) {
        let Some(recording) = &mut self.input.recording else { return };
        if let Some(span) = recording.spans.iter_mut().rfind(|span| span.kind == SpanKind::Command)
        {
            span.kind = kind;
        }
    }

    pub(super) fn forget_spans_from(&mut self, SpanId(index): SpanId) {
        if let Some(recording) = &mut self.input.recording {
            recording.spans.truncate(index);
        }
    }

    /// Adds the spans of the text between backquotes, which is parsed apart from the window.
    pub(super) fn record_backquoted(&mut self, source: &[u8], start: usize) {
        let Some(recording) = &mut self.input.recording else { return };
        for mut span in spans_at_depth(source, self.options, self.depth) {
            span.range = span.range.start + start..span.range.end + start;
            recording.spans.push(span);
        }
    }
}
