//! `printf`'s floating-point conversions. bash uses `long double`, which decides how numbers round,
//! and Rust has no such type: on x86-64 it is carried as bytes, and elsewhere `double` stands in.

use std::ffi::{CString, c_char};

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::ffi::c_char;

    pub const MODIFIER: &str = "L";

    /// Too large for registers, so it is passed on the stack, just where a `long double` would be.
    #[derive(Clone, Copy)]
    #[repr(C, align(16))]
    pub struct Number([u64; 4]);

    pub unsafe fn parse(text: *const c_char, end: &mut *mut c_char) -> Number {
        unsafe extern "C" {
            fn strtold();
        }
        let mut number = Number([0; 4]);
        // SAFETY: an ordinary C call, whose result is then popped off the x87 stack.
        unsafe {
            std::arch::asm!("call rax", "fstp tbyte ptr [r12]",
                in("rax") strtold as unsafe extern "C" fn(), in("rdi") text, in("rsi") end, in("r12") &raw mut number, clobber_abi("C"));
        }
        number
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod wide {
    pub use libc::strtod as parse;
    pub const MODIFIER: &str = "";
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// `#`
    pub alternate: bool,
    /// `'`
    pub grouped: bool,
    pub precision: Option<usize>,
}

/// Formats the number that `text` starts with, with no padding, in the locale that is applied.
/// Returns how much of `text` it was.
///
/// # Panics
/// If `conversion` is not one of `aAeEfFgG`.
pub fn format(out: &mut Vec<u8>, text: &[u8], style: Style, conversion: u8) -> usize {
    assert!(b"aAeEfFgG".contains(&conversion));
    let text = CString::new(text).unwrap_or_default();
    let Style { alternate, grouped, precision } = style;
    let flags =
        [if alternate { "#" } else { "" }, if grouped { "'" } else { "" }].map(str::as_bytes);
    let format =
        [b"%", flags[0], flags[1], b".*", wide::MODIFIER.as_bytes(), &[conversion, 0]].concat();
    let precision =
        precision.map_or(-1, |digits| libc::c_int::try_from(digits).unwrap_or(libc::c_int::MAX));
    let mut end: *mut c_char = std::ptr::null_mut();
    let mut room = 64;
    // SAFETY: both strings are NUL-terminated, the arguments suit the format, and `snprintf`
    // writes at most `room` bytes, which are reserved.
    unsafe {
        let number = wide::parse(text.as_ptr(), &mut end);
        loop {
            out.reserve(room);
            let spare = out.spare_capacity_mut().as_mut_ptr().cast();
            let length = libc::snprintf(spare, room, format.as_ptr().cast(), precision, number)
                .max(0) as usize;
            if length < room {
                out.set_len(out.len() + length);
                return end.offset_from(text.as_ptr()) as usize;
            }
            room = length + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formats_the_leading_number() {
        let mut out = Vec::new();
        let style = super::Style { precision: Some(70), ..Default::default() };
        assert_eq!(super::format(&mut out, b" -1.25e2x", style, b'f'), 8);
        assert_eq!(out, format!("{:.70}", -125.0).as_bytes());
    }
}
