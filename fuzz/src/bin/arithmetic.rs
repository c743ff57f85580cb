//! Parsing and evaluating arithmetic.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut shell = aish_fuzz::inert_shell(false);
    if let Ok(value) = shell.evaluate_text(text) {
        assert_eq!(shell.evaluate_text(value.to_string().as_bytes()), Ok(value));
    }
});
