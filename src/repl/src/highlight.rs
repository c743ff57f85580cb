//! Colours for a command line, from the shell's own lexer.

use crate::tokens;
use aish_syntax::SpanKind;
use nu_ansi_term::{Color, Style};
use std::ops::Range;

/// `exists` says whether a command of that name could be run.
pub fn styles(text: &str, exists: impl Fn(&str) -> bool) -> Vec<(Range<usize>, Style)> {
    let spans = tokens::spans(text);
    let name_of = |span: &aish_syntax::Span| text.get(span.range.clone()).unwrap_or_default();
    let is_missing = |name: &str| {
        // What an expansion will name cannot be known without running it.
        !name.contains(['$', '`', '~', '*', '?', '{'])
            && !spans.iter().any(|span| span.kind == SpanKind::Name && name_of(span) == name)
            && !exists(&tokens::unquote(name).0)
    };
    let commands = spans.iter().filter(|span| span.kind == SpanKind::Command);
    let missing: Vec<_> = commands.filter(|span| is_missing(name_of(span))).collect();
    let style = |(range, kind): (Range<usize>, Option<SpanKind>)| {
        let style = match kind? {
            SpanKind::Command if missing.iter().any(|span| span.range.contains(&range.start)) => {
                Color::Red.normal()
            }
            SpanKind::Command | SpanKind::Name => Color::Green.normal(),
            SpanKind::Argument | SpanKind::Pattern | SpanKind::Target => return None,
            SpanKind::Keyword => Color::Blue.bold(),
            SpanKind::Operator | SpanKind::Redirect | SpanKind::Substitution => Style::new().bold(),
            SpanKind::String | SpanKind::HereDocument => Color::Yellow.normal(),
            SpanKind::Variable | SpanKind::Arithmetic | SpanKind::Assignment => {
                Color::Cyan.normal()
            }
            SpanKind::Comment => Style::new().dimmed(),
            SpanKind::Error => Color::Red.underline(),
        };
        Some((range, style))
    };
    aish_syntax::flatten(&spans, text.len()).into_iter().filter_map(style).collect()
}
