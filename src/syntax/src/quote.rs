//! Quoting, so that the shell reads text back unchanged. Each function appends to `out`; `utf8`
//! says whether characters beyond ASCII are printable.

/// Always `'...'`, as `alias` and `trap -p` print.
pub fn single(out: &mut Vec<u8>, text: &[u8], _utf8: bool) {
    if text == b"'" {
        return out.extend_from_slice(br"\'");
    }
    out.push(b'\'');
    for &byte in text {
        match byte {
            b'\'' => out.extend_from_slice(br"'\''"),
            _ => out.push(byte),
        }
    }
    out.push(b'\'');
}

/// Bare, `'...'` or `$'...'`, as `set` prints.
pub fn if_needed(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if is_printable(text, utf8) { traced(out, text, utf8) } else { dollar(out, text, utf8) }
}

/// As `set -x` prints a word: like [`if_needed`], but `'...'` wins over `$'...'`.
pub fn traced(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if text.is_empty() || (0..text.len()).any(|index| is_special(text, index)) {
        single(out, text, utf8);
    } else if is_printable(text, utf8) {
        out.extend_from_slice(text);
    } else {
        dollar(out, text, utf8);
    }
}

/// With backslashes, or `$'...'`, as `printf %q` prints.
pub fn backslashes(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if text.is_empty() || !is_printable(text, utf8) {
        return reusable(out, text, utf8);
    }
    for (index, &byte) in text.iter().enumerate() {
        if byte == b',' || is_special(text, index) {
            out.push(b'\\');
        }
        out.push(byte);
    }
}

/// `"..."` or `$'...'`, as `declare -p` prints.
pub fn double(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if !is_printable(text, utf8) {
        return dollar(out, text, utf8);
    }
    out.push(b'"');
    for &byte in text {
        if matches!(byte, b'"' | b'$' | b'`' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.push(b'"');
}

/// `'...'` or `$'...'`, as `${name@Q}` gives.
pub fn reusable(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if is_printable(text, utf8) { single(out, text, utf8) } else { dollar(out, text, utf8) }
}

fn dollar(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    out.extend_from_slice(b"$'");
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut buffer = [0; 4];
            let bytes = character.encode_utf8(&mut buffer).as_bytes();
            if is_printable_character(character, utf8) && !matches!(character, '\\' | '\'') {
                out.extend_from_slice(bytes);
            } else {
                bytes.iter().for_each(|&byte| push_escape(out, byte));
            }
        }
        chunk.invalid().iter().for_each(|&byte| push_escape(out, byte));
    }
    out.push(b'\'');
}

fn push_escape(out: &mut Vec<u8>, byte: u8) {
    out.push(b'\\');
    match byte {
        0x07..=0x0d => out.push(b"abtnvfr"[usize::from(byte - 0x07)]),
        0x1b => out.push(b'E'),
        b'\\' | b'\'' => out.push(byte),
        _ => out.extend([byte >> 6, byte >> 3 & 7, byte & 7].map(|digit| b'0' + digit)),
    }
}

fn is_printable(text: &[u8], utf8: bool) -> bool {
    str::from_utf8(text).is_ok_and(|text| text.chars().all(|c| is_printable_character(c, utf8)))
}

fn is_printable_character(character: char, utf8: bool) -> bool {
    (utf8 || character.is_ascii())
        && !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether the byte at `index` would mean something to the shell.
fn is_special(text: &[u8], index: usize) -> bool {
    match text[index] {
        b'#' => index == 0,
        b'~' => index == 0 || matches!(text[index - 1], b'=' | b':'),
        byte => b" \t\n'\"\\|&;()<>!{}*[?]^$`".contains(&byte),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted(style: fn(&mut Vec<u8>, &[u8], bool), text: &[u8]) -> String {
        let mut out = Vec::new();
        style(&mut out, text, true);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn styles_look_like_bash() {
        assert_eq!(quoted(single, b"it's\n"), "'it'\\''s\n'");
        assert_eq!(quoted(if_needed, b"a=b,c#~"), "a=b,c#~");
        assert_eq!(quoted(if_needed, b"a b\n"), r"$'a b\n'");
        assert_eq!(quoted(traced, b"a b\n"), "'a b\n'");
        assert_eq!(quoted(backslashes, "~é a,b".as_bytes()), r"\~é\ a\,b");
        assert_eq!(quoted(backslashes, b""), "''");
        assert_eq!(quoted(double, b"$a 'b'"), r#""\$a 'b'""#);
        assert_eq!(quoted(reusable, b"\x1b\xff'"), r"$'\E\377\''");
    }
}
