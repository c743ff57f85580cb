//! readline's two ways of writing keys: `"\C-x\e[A"` and `Control-u`.

const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;

/// The bytes that a quoted sequence or macro stands for.
pub fn unescape(mut text: &[u8]) -> Vec<u8> {
    let (mut keys, mut control) = (Vec::new(), false);
    loop {
        let (key, rest) = match text {
            [] => return keys,
            [b'\\', b'C', b'-', rest @ ..] => {
                (control, text) = (true, rest);
                continue;
            }
            [b'\\', b'M', b'-', rest @ ..] => {
                keys.push(ESCAPE);
                text = rest;
                continue;
            }
            [b'\\', b'0'..=b'7', ..] => number(&text[1..], 8, 3),
            [b'\\', b'x', digit, ..] if digit.is_ascii_hexdigit() => number(&text[2..], 16, 2),
            [b'\\', letter, rest @ ..] => (escaped(*letter), rest),
            [key, rest @ ..] => (*key, rest),
        };
        keys.push(if std::mem::take(&mut control) { with_control(key) } else { key });
        text = rest;
    }
}

fn escaped(letter: u8) -> u8 {
    let place = b"abdefnrtv".iter().position(|known| *known == letter);
    place.map_or(letter, |at| b"\x07\x08\x7f\x1b\x0c\n\r\t\x0b"[at])
}

fn number(text: &[u8], radix: u32, most: usize) -> (u8, &[u8]) {
    let digits = text.iter().take(most).map_while(|digit| char::from(*digit).to_digit(radix));
    let (value, count) = digits.fold((0, 0), |(value, count), d| (value * radix + d, count + 1));
    (value as u8, &text[count..])
}

fn with_control(key: u8) -> u8 {
    if key == b'?' { DELETE } else { key & 0x1f }
}

/// The bytes of a key given by name, such as `TAB`, `Control-u` or `Meta-Rubout`.
pub fn named(name: &[u8]) -> Option<Vec<u8>> {
    let dash = name[..name.len().saturating_sub(1)].iter().rposition(|byte| *byte == b'-');
    let (modifiers, base) = name.split_at(dash.map_or(0, |at| at + 1));
    let mut keys = vec![match &*base.to_ascii_lowercase() {
        b"del" | b"rubout" => DELETE,
        b"esc" | b"escape" => ESCAPE,
        b"lfd" | b"newline" => b'\n',
        b"ret" | b"return" => b'\r',
        b"spc" | b"space" => b' ',
        b"tab" => b'\t',
        [_] => base[0],
        _ => return None,
    }];
    for modifier in modifiers.to_ascii_lowercase().split(|byte| *byte == b'-') {
        match modifier {
            b"c" | b"\\c" | b"ctrl" | b"control" => *keys.last_mut()? = with_control(*keys.last()?),
            b"m" | b"\\m" | b"meta" => keys.insert(0, ESCAPE),
            b"" => {}
            _ => return None,
        }
    }
    Some(keys)
}

/// Writes keys so that `unescape` reads them back.
pub fn escape(keys: &[u8]) -> String {
    let one = |key: &u8| match *key {
        ESCAPE => "\\e".into(),
        DELETE => "\\C-?".into(),
        0x1c => "\\C-\\\\".into(),
        0..0x20 => format!("\\C-{}", char::from(key | 0x40).to_ascii_lowercase()),
        b'\\' | b'"' => format!("\\{}", char::from(*key)),
        0x80.. => format!("\\{key:o}"),
        _ => char::from(*key).to_string(),
    };
    keys.iter().map(one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_and_names_become_bytes() {
        assert_eq!(unescape(br"\C-x\M-\C-h\e[A\101\x41\t\\\C-?"), b"\x18\x1b\x08\x1b[AAA\t\\\x7f");
        assert_eq!(named(b"Control-u").unwrap(), b"\x15");
        assert_eq!(named(b"Meta-Rubout").unwrap(), b"\x1b\x7f");
        assert_eq!(named(b"M--").unwrap(), b"\x1b-");
        assert_eq!(named(b"Hyper-x"), None);
    }

    #[test]
    fn every_byte_reads_back() {
        let all: Vec<u8> = (0..=255).collect();
        assert_eq!(unescape(escape(&all).as_bytes()), all);
    }
}
