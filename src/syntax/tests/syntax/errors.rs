use crate::*;

#[test]
fn unfinished_commands_are_incomplete() {
    let unfinished = [
        "a |",
        "a &&\n",
        "if a; then",
        "{ a",
        "(a",
        "'a",
        "\"a",
        "$'a",
        "`a",
        "$(a",
        "${a",
        "$((1",
        "a=(1",
        "case a in",
        "case a in b)",
        "for a",
        "for a in b",
        "for ((;;",
        "f()",
        "[[ a &&",
    ];
    for script in unfinished {
        assert!(error(script).incomplete, "{script}");
    }
}

#[test]
fn wrong_commands_are_not() {
    let wrong = [
        ";",
        "a;;",
        "| a",
        "a && ;",
        "fi",
        "{ }",
        "()",
        "a (b)",
        "a >\n",
        "f() a",
        "a | ! b",
        "$(fi)",
        "a=(b;c)",
        "[[ ]]",
        "[[ a b ]]",
        "[[ -f ]]",
        "for ((a)); do b; done",
        "{ a; } b",
        "in",
        "coproc fi",
        "a > 2> b",
    ];
    for script in wrong {
        assert!(!error(script).incomplete, "{script}");
    }
}

#[test]
fn an_error_marks_its_place() {
    let error = error("a\nb; done; c\n");
    assert_eq!((error.line, error.column, text(&error.source_line)), (2, 3, "b; done; c".into()));
    assert_eq!(error.to_string(), "syntax error near unexpected token `done'");
}

#[test]
fn an_error_names_what_is_open() {
    let message = error("a\nwhile b; do\nif c; then d; fi\n").message;
    assert!(message.ends_with("the `while' on line 2 needs its `done'"), "{message}");
    let quote = error("a\nb \"c\nd\ne\n");
    assert_eq!((quote.line, quote.column), (2, 2));
}

#[test]
fn carriage_returns_are_named() {
    let message = error("for a in b; do\r\nc\r\ndone\r\n").message;
    assert!(message.contains(r"`do\r'") && message.contains("CRLF"), "{message}");
}
