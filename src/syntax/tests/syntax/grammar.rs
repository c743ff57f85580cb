use crate::*;
use aish_syntax::ast::*;
use aish_syntax::{parse_array_literal, parse_quoted_text, parse_word_text};

fn only_part(word: &str, options: Options) -> Part {
    let word = parse_word_text(word.as_bytes(), options).unwrap();
    assert_eq!(word.parts.len(), 1);
    word.parts[0].clone()
}

fn parameter(word: &str) -> Parameter {
    match only_part(word, BASH) {
        Part::Parameter(parameter) => *parameter,
        other => panic!("{word}: {other:?}"),
    }
}

fn arguments(script: &str, mut options: Options) -> Vec<Argument> {
    match &parse_program(script.as_bytes(), &mut options).unwrap().kind {
        CommandKind::Simple { arguments, .. } => arguments.clone(),
        other => panic!("{script}: {other:?}"),
    }
}

#[test]
fn reserved_words_count_only_where_a_command_starts() {
    assert_eq!(shown("echo if then }"), "echo if then }");
    assert_eq!(shown("a=1 if"), "a=1 if");
    assert_eq!(shown(">x done"), "> x done");
    assert_eq!(shown("if (a) then { b; } fi"), "if ( a ); then { b; }; fi");
    assert_eq!(shown("for in in in; do :; done"), "for in in in; do :; done");
    assert_eq!(
        shown("case in in (esac) ;; a|esac) esac"),
        "case in in (esac) ;; a | esac) ;; esac"
    );
    assert_eq!(shown("a | time b"), "a | time b");
}

#[test]
fn lines_continue_anywhere_but_in_single_quotes_and_comments() {
    let script = "if a=1 b 2>>x && ${c:-d} $((1)); then :; fi";
    let broken: String = script.chars().flat_map(|c| [c, '\\', '\n']).collect();
    assert_eq!(shown(&broken), shown(script));
    assert_eq!(shown("a 'b\\\nc' # d\\\ne"), "a 'b\\ c'; e");
}

#[test]
fn two_parentheses_are_arithmetic_only_if_they_close_together() {
    assert!(matches!(only_part("$(( (1) + (2) ))", BASH), Part::Arithmetic(_)));
    assert!(matches!(only_part("$(( $(case a in a) b;; esac) ))", BASH), Part::Arithmetic(_)));
    assert_eq!(shown("$((a) | (b))"), "$( ( a ) | ( b ))");
    assert_eq!(shown("((a); (b))"), "( ( a ); ( b ) )");
}

#[test]
fn hash_and_bang_are_prefixes_or_parameters() {
    let length = Some(Box::new(Operation::Length));
    assert_eq!(parameter("${#}").operation, None);
    assert_eq!(parameter("${##}").operation, length);
    assert_eq!(parameter("${#-}").name, ParameterName::Special(b'-'));
    assert_eq!(parameter("${#-x}").name, ParameterName::Special(b'#'));
    assert!(parameter("${!#}").indirect && parameter("${!a[@]:1}").indirect);
    assert!(!parameter("${!-x}").indirect);
    assert_eq!(parameter("${!a[@]}").operation, Some(Box::new(Operation::Keys)));
}

#[test]
fn a_meaningless_expansion_parses() {
    for bad in ["${}", "${a b}", "${#a-b}", "${a[]}", "${a:}", "${a@Z}", "${1[0]}", "${${a}}"] {
        assert_eq!(only_part(bad, BASH), Part::BadSubstitution(bad.as_bytes().into()));
    }
    assert!(matches!(only_part("`fi`", BASH), Part::Backquoted(quoted) if quoted.body.is_err()));
}

#[test]
fn single_quotes_in_a_quoted_operand_pair_only_for_bash() {
    assert_eq!(shown(r#""${a-'}'}""#), r#""${a-'}'}""#);
    assert!(error(r#""${a-it's}""#).incomplete);
    assert_eq!(shown_with(r#""${a-it's}""#, &mut { POSIX }), r#""${a-it's}""#);
}

#[test]
fn declarations_take_assignments() {
    let is_assignment = |script, options| {
        matches!(arguments(script, options).last(), Some(Argument::Assignment(_)))
    };
    assert!(is_assignment("local -a x=(1 2)", BASH) && is_assignment("export x[$i]+=2", BASH));
    assert!(is_assignment("command command export x=1", POSIX));
    assert!(!is_assignment("echo x=1", BASH) && !is_assignment("eval x=(1 $y)", BASH));
    assert_eq!(arguments("declare a[1 + 2]=3", BASH).len(), 4);
    assert_eq!(arguments("a[1 + 2]=3", BASH).len(), 0);
}

#[test]
fn array_literals_have_keys_and_comments() {
    let elements = parse_array_literal(b"(a # b\n [c d]+=e [f])", BASH).unwrap();
    let keys: Vec<_> = elements.iter().map(|e| e.key.as_ref().and_then(Word::as_literal)).collect();
    assert_eq!(keys, [None, Some(b"c d".as_slice()), None]);
    assert!(parse_array_literal(b"(a); b", BASH).is_err());
}

#[test]
fn pattern_groups_need_extglob_outside_conditions() {
    assert_eq!(arguments("a @(b c|$d)e", EXTGLOB).len(), 2);
    assert!(!error("a @(b)").incomplete);
    assert_eq!(shown("!(a)"), "! ( a )");
    assert_eq!(shown("[[ a == !(b|c) && d =~ ^(e f)|g ]]"), "[[ a == !(b|c) && d =~ ^(e f)|g ]]");
}

#[test]
fn here_documents_wait_for_their_own_newline() {
    let script = "a <<X $(b <<Y\ninner\nY\n) <<-'Z'\nouter \\\nX\nX\n\t$z\n\tZ\n";
    assert_eq!(shown(script), "a $(b <<Y inner Y ) <<X <<-'Z' outer X X $z Z");
    assert_eq!(shown("$(a <<X\nb\nX)"), "$(a <<X b X )");
    assert_eq!(parse_quoted_text(br#"'a' \" "b""#, BASH).unwrap(), Word::literal(br#"'a' \" "b""#));
}

#[test]
fn functions_print_as_in_bash() {
    let script = b"{ a >x 2>&1 & b; if c; then d; elif e; then cat <<E\n$f\nE\nfi; } 2>y";
    let body = parse_program(script, &mut { BASH }).unwrap();
    let expected = "name () \n{ \n    a > x 2>&1 & b;\n    if c; then\n        d;\n    else\n        \
        if e; then\n            cat <<E\n$f\nE\n\n        fi;\n    fi\n} 2> y";
    assert_eq!(text(&print::function(b"name", &body)), expected);
    let body = parse_program(b"{ a; (b); }", &mut { BASH }).unwrap();
    assert_eq!(text(&print::exported_function(&body)), "() {  a;\n ( b )\n}");
}

#[test]
fn a_word_is_the_same_whatever_follows_it() {
    for word in [
        "a",
        "fifteen-letters",
        "''",
        "'a b'",
        "'a$b'",
        "\"\"",
        "\"a'\"",
        "$a1",
        "$12",
        "\"$@\"",
        "\"$\"",
        "$",
    ] {
        let alone = arguments(&format!("c {word}"), BASH);
        for ending in [" ", "\n", ";", "\t", "          # comment\n"] {
            assert_eq!(arguments(&format!("c {word}{ending}"), BASH), alone);
        }
    }
}
