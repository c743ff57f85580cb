//! Cuts a line into words and operators. Unlike the shell's lexer it accepts anything, and takes
//! the apostrophe of `don't` for a letter.

use std::ops::Range;

/// The places of the words and operators of `line`, up to a comment.
pub fn pieces(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + line[next..].iter().position(|byte| !byte.is_ascii_whitespace())?;
        let rest = &line[start..];
        next = start
            + match rest {
                [b'#', b'0'..=b'9', ..] if start > 0 => word_length(rest),
                [b'#', ..] => return None,
                _ => operator_length(rest).unwrap_or_else(|| word_length(rest)),
            };
        Some(start..next)
    })
}

fn operator_length(text: &[u8]) -> Option<usize> {
    let run = |from: usize| text[from..].iter().take_while(|byte| b"<>&|;".contains(byte)).count();
    match text {
        [b'<' | b'>', b'(', ..] => None,
        [b'(' | b')', ..] => Some(1),
        [b'0'..=b'9', b'<' | b'>', ..] => Some(1 + run(1)),
        _ => Some(run(0)).filter(|&length| length > 0),
    }
}

fn word_length(text: &[u8]) -> usize {
    let mut at = 0;
    let mut only_letters = true;
    while let Some(&byte) = text.get(at) {
        at += match &text[at..] {
            [b'\'', ..] if only_letters && at > 0 => 1,
            [b'\'' | b'"' | b'`', ..] => quoted_length(&text[at..]),
            [b'\\', _, ..] => 2,
            [b'$' | b'<' | b'>', b'(', ..] => 1 + bracketed_length(&text[at + 1..]),
            [b'<' | b'>' | b'&' | b'|' | b';' | b'(' | b')', ..] => break,
            _ if byte.is_ascii_whitespace() => break,
            _ => 1,
        };
        only_letters &= byte.is_ascii_alphabetic() || !byte.is_ascii();
    }
    at
}

/// An open quote runs to the end of the line, but for the old style of `` `word' ``.
fn quoted_length(text: &[u8]) -> usize {
    let quote = text[0];
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        if byte == quote {
            return at + 1;
        }
        at += if byte == b'\\' && quote != b'\'' { 2 } else { 1 };
    }
    let old_style = text.iter().position(|&byte| quote == b'`' && byte == b'\'');
    old_style.map_or(text.len(), |end| end + 1)
}

fn bracketed_length(text: &[u8]) -> usize {
    let mut depth = 0_usize;
    let end = text.iter().position(|&byte| {
        depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}

#[cfg(test)]
mod tests {
    fn split(line: &str) -> Vec<&str> {
        super::pieces(line.as_bytes()).map(|piece| &line[piece]).collect()
    }

    #[test]
    fn operators_stand_alone() {
        assert_eq!(split("a|b&&(c) 2>&1"), ["a", "|", "b", "&&", "(", "c", ")", "2>&", "1"]);
    }

    #[test]
    fn quotes_and_substitutions_hold_a_word_together() {
        let words = ["x=\"a \\\" b\"", "$(c (d) e)", "<(f g)", "-d' '", "h\\ i", "'j k"];
        assert_eq!(split(&words.join(" ")), words);
    }

    #[test]
    fn an_apostrophe_after_letters_quotes_nothing() {
        assert_eq!(split("don't take the users' files").len(), 5);
    }

    #[test]
    fn a_comment_ends_the_line_but_a_ticket_number_does_not() {
        assert_eq!(split("close #12 # later"), ["close", "#12"]);
    }
}
