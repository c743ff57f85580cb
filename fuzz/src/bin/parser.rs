//! The parser with aliases, the printer, spans and brace expansion.

#![no_main]

use aish_syntax::*;
use std::rc::Rc;

struct Aliases(Options);

impl Source for Aliases {
    fn alias(&self, name: &[u8]) -> Option<Rc<[u8]>> {
        let value = match name {
            b"a" => "b a ",
            b"b" => "a; c\n",
            b"c" => "",
            b"d" => "cat <<e \\",
            b"e" => "$((d '",
            _ => return None,
        };
        Some(value.as_bytes().into())
    }

    fn options(&self) -> Options {
        self.0
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let ([posix, extglob, no_comments, ..], text) = aish_fuzz::with_flags(data);
    let options = Options { posix, extglob, no_comments };
    let mut parser = Parser::new(text.to_vec(), 1);
    let mut consumed = Vec::new();
    while let Some(result) = parser.next_command(&mut Aliases(options)).transpose() {
        consumed.extend_from_slice(parser.consumed());
        match result {
            Ok(command) => _ = print::function(b"f", &command),
            Err(error) => assert!(error.column <= error.source_line.len()),
        }
    }
    consumed.extend_from_slice(parser.consumed());
    assert_eq!(consumed, text);
    flatten(&spans(text, options), text.len());
    let _ = (parse_quoted_text(text, options), parse_array_literal(text, options));
    // Longer words, and longer numbers, may rightly expand to millions.
    let short = &text[..text.len().min(24)];
    if let Ok(word) = parse_word_text(short, options)
        && short.iter().filter(|byte| byte.is_ascii_digit()).count() < 5
    {
        let words = brace::expand(&word).unwrap();
        assert_eq!(words != std::slice::from_ref(&word), brace::has_braces(&word));
    }
});
