use crate::*;
use aish_syntax::MAX_NESTING;

const NESTS: [(&str, &str); 9] = [
    ("{ ", "; }"),
    ("( ", " )"),
    ("if a; then ", "; fi"),
    ("f() { ", "; }"),
    ("! ", ""),
    ("a=(x \"$(", ")\")"),
    ("${a:-", "}"),
    ("$((1+", "))"),
    ("a <(", ")"),
];

fn nest((opener, closer): (&str, &str), depth: u32) -> String {
    format!("{}a{}", opener.repeat(depth as usize), closer.repeat(depth as usize))
}

#[test]
fn nesting_is_bounded() {
    on_main_sized_stack(|| {
        for pair in NESTS {
            assert!(shown(&nest(pair, MAX_NESTING)).len() > MAX_NESTING as usize);
            assert!(error(&nest(pair, 100_000)).message.contains("levels deep"), "{pair:?}");
        }
        let condition = format!("[[ {} ]]", nest(("( ", " )"), 100_000));
        assert!(error(&condition).message.contains("levels deep"));
    });
}

/// Each level is tried as arithmetic first: without a memory, that is 2^100 attempts.
#[test]
fn retries_do_not_multiply() {
    on_main_sized_stack(|| assert!(shown(&nest(("$((", ") )"), 100)).starts_with("$( ( $( (")));
    on_main_sized_stack(|| {
        let wrap = |inside, level| format!("$(($(a <<e{level}\n{inside}\ne{level}\n)) )");
        let script = (0..60).fold("a".to_owned(), wrap);
        assert_eq!(shown(&script).matches("<<e").count(), 60);
    });
}

#[test]
fn long_series_need_no_depth() {
    for (first, each, last) in
        [("a", " && a", ""), ("a", " | a", ""), ("[[ -n a", " || -n a", " ]]")]
    {
        let script = format!("{first}{}{last}", each.repeat(100_000));
        assert_eq!(shown(&script), script);
    }
    let branches = format!("if a; then b; {}fi", "elif a; then b; ".repeat(5_000));
    assert_eq!(shown(&branches), branches);
}
