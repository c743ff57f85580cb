//! The shell's text is bytes, and the editor's is UTF-8. A byte that is not UTF-8 travels through
//! the editor as a private-use character, so that it comes out as it went in.

const STAND_INS: u32 = 0x10_ff00;

pub fn decode(bytes: &[u8]) -> String {
    let stand_in = |byte: &u8| char::from_u32(STAND_INS + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match raw_byte(character) {
                None => text.push(character),
                Some(_) => {
                    text.extend(character.to_string().as_bytes().iter().filter_map(stand_in))
                }
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

pub fn encode(text: &str) -> Vec<u8> {
    if text.is_ascii() {
        return text.into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match raw_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// The byte that a character stands in for.
fn raw_byte(character: char) -> Option<u8> {
    (u32::from(character) >= STAND_INS + 0x80).then_some(character as u8)
}

/// How to show a character that would otherwise drive the terminal, or hide or reorder its text.
pub fn visible_form(character: char) -> Option<String> {
    match character {
        '\0'..' ' | '\x7f' => Some(format!("^{}", char::from(character as u8 ^ 0x40))),
        '\u{80}'..'\u{a0}' | '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            Some(format!("<U+{:04X}>", u32::from(character)))
        }
        _ => raw_byte(character).map(|byte| format!("\\x{byte:02x}")),
    }
}

/// Any bytes, as one line that is safe to print.
pub fn printable(bytes: &[u8]) -> String {
    decode(bytes).chars().map(|c| visible_form(c).unwrap_or_else(|| c.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_unchanged() {
        let mut random = fastrand::Rng::with_seed(4);
        let pieces: [&[u8]; 6] =
            [b"a", "é".as_bytes(), b"\xe9", b"\xf4\x8f", b"\xbf", "\u{10ffe9}".as_bytes()];
        for _ in 0..2000 {
            let bytes: Vec<u8> = (0..6).flat_map(|_| pieces[random.usize(..6)]).copied().collect();
            assert_eq!(encode(&decode(&bytes)), bytes);
        }
    }

    #[test]
    fn nothing_printable_drives_the_terminal() {
        assert_eq!(printable(b"a\x1b[2J\xff\xc2\x9b"), "a^[[2J\\xff<U+009B>");
    }
}
