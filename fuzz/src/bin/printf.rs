//! `printf`, with a format and arguments on separate lines.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let ([utf8, ..], text) = aish_fuzz::with_flags(data);
    // Fields of megabytes are slow, and show nothing new.
    let mut numbers = text.split(|byte| !byte.is_ascii_hexdigit());
    if numbers.any(|digits| (6..=11).contains(&digits.len())) {
        return;
    }
    let words =
        [b"-v".as_slice(), b"out", b"--"].into_iter().chain(text.split(|&byte| byte == b'\n'));
    let words: Vec<_> = words.map(<[u8]>::to_vec).collect();
    let _ = aish_fuzz::inert_shell(utf8).run_builtin_named(b"printf", &words);
});
