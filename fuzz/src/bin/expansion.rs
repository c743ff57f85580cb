//! Expanding words and prompts.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let ([utf8, posix, extglob, nounset, ..], text) = aish_fuzz::with_flags(data);
    // `~name` would ask the user database.
    if text.contains(&b'~') {
        return;
    }
    let mut shell = aish_fuzz::inert_shell(utf8);
    use aish_shell::Opt::{BraceExpand, ExtGlob, NoUnset, Posix};
    for (option, on) in
        [(Posix, posix), (ExtGlob, extglob), (NoUnset, nounset), (BraceExpand, false)]
    {
        shell.set_option(option, on);
    }
    let _ = (shell.expand_word_text(text), shell.expand_prompt(text));
    // This splits fields too. No word has the prefix, so nothing is printed.
    let _ = shell.run_builtin_named(b"compgen", &[b"-W".into(), text.into(), b"\0".into()]);
});
