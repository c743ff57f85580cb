//! Integer constants: `12`, `014`, `0xc` and `BASE#DIGITS`. Overflow wraps, as it does in bash.

pub fn is_number_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'#' | b'@' | b'_')
}

pub fn parse(text: &[u8]) -> Result<i64, &'static str> {
    match (text, memchr::memchr(b'#', text)) {
        ([b'0', ..], Some(_)) => Err("invalid number"),
        ([b'0', b'x' | b'X', digits @ ..], _) => in_base(digits, 16),
        ([b'0', digits @ ..], _) => in_base(digits, 8),
        (_, None) => in_base(text, 10),
        (_, Some(hash)) => match in_base(&text[..hash], 10)? {
            _ if hash + 1 == text.len() => Err("invalid integer constant"),
            base @ 2..=64 => in_base(&text[hash + 1..], base as u8),
            _ => Err("invalid arithmetic base"),
        },
    }
}

fn in_base(digits: &[u8], base: u8) -> Result<i64, &'static str> {
    digits.iter().try_fold(0i64, |number, &digit| {
        let value = match digit {
            b'0'..=b'9' => digit - b'0',
            b'a'..=b'z' => digit - b'a' + 10,
            b'A'..=b'Z' => digit - b'A' + if base <= 36 { 10 } else { 36 },
            b'@' => 62,
            b'_' => 63,
            _ => return Err("invalid number"),
        };
        if value >= base {
            return Err("value too great for base");
        }
        Ok(number.wrapping_mul(base.into()).wrapping_add(value.into()))
    })
}
