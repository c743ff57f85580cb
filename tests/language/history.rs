use crate::{AISH, run, run_with};

/// The output of lines typed into an interactive shell.
fn typed(lines: &str) -> String {
    run_with(AISH, &["--norc", "-i"], lines).out
}

#[test]
fn settings_decide_what_is_remembered() {
    let lines = "HISTCONTROL=ignoreboth HISTIGNORE='true*:x\\:y'\n: a\n: a\n : b\ntrue c\n\
                 set +o history\n: d\nset -o history\nhistory 3\n";
    assert_eq!(typed(lines), "    2  : a\n    3  set +o history\n    4  history 3\n");
    let lines = "HISTCONTROL=erasedups\n: a\n: b\n: a\nhistory 3\n";
    assert_eq!(typed(lines), "    2  : b\n    3  : a\n    4  history 3\n");
    assert_eq!(
        typed("HISTSIZE=1\n: a\nhistory\n").trim_start_matches([' ', '2', '3']),
        "history\n"
    );
}

#[test]
fn events_words_and_modifiers_expand() {
    let expansions = [
        ("!!", "cp 'a b' /c/d.e.f 2>&1 | g"),
        ("!1:1-2 !-1:0 !ls$ !?one?%", "one two cp three one"),
        ("!^ !:3 !:4* !1* !1:1-", "'a b' 2>&1 | g one two three one two"),
        ("!:2:h !:2:t:r !:2:e", "/c d.e .f"),
        ("!1:s/e/<&>/ !1:g&", "ls on<e> two three ls on<e> two thr<e><e>"),
        ("^cp^mv^:q", r"'mv '\''a b'\'' /c/d.e.f 2>&1 | g'"),
        ("a b !#:1", "a b b"),
    ];
    let entries = r#"history -s ls one two three; history -s "cp 'a b' /c/d.e.f 2>&1 | g""#;
    for (line, expanded) in expansions {
        assert_eq!(run(&format!("{entries}; history -p '{line}'")).out.trim_end(), expanded);
    }
}

#[test]
fn other_exclamation_marks_stay() {
    let lines =
        "a=b b=c\necho '!!' \\!! \"hi!\" ${!a} [!x] x != y $! # !z\n! false && echo \"'!!:0'\"\n";
    assert_eq!(typed(lines), "!! !! hi! c [!x] x != y\n'echo'\n");
    assert_eq!(run("echo a\necho !!").out, "a\n!!\n");
}

#[test]
fn a_failed_or_printed_expansion_runs_nothing() {
    let ran = run_with(AISH, &["--norc", "-i"], "echo a\necho b; !nothing\n!echo:s/a/c/:p\n!!\n");
    assert_eq!(ran.out, "a\nc\n");
    assert!(ran.errors.contains("!nothing: event not found"), "{}", ran.errors);
}

#[test]
fn entries_are_deleted_by_number_or_range() {
    let script = "for x in a b c d e f; do history -s $x; done
        history -d 2-3; history -d -1; history -d 9 || history";
    assert_eq!(run(script).out, "    1  a\n    2  d\n    3  e\n");
}

#[test]
fn shells_share_a_private_file() {
    let script = r#"shell() { (exec -a bash "$AISH" --norc -i 2>/dev/null); }
        shell <<<$': first\nfor x in a\ndo\n:\ndone'
        HISTFILESIZE=2 shell <<<'fc -ln 1 1'
        cat .bash_history; stat -c %a .bash_history"#;
    assert_eq!(run(script).out, "\t : first\nfor x in a; do :; done\nfc -ln 1 1\n600\n");
}

#[test]
fn only_new_lines_are_appended_and_read() {
    let script = "HISTFILE=h; history -s a; history -a; echo b >>h; history -n; history -n
        history -s c; history -a; history -a; cat h; history | wc -l";
    assert_eq!(run(script).out, "a\nb\nc\n3\n");
}

#[test]
fn times_and_crlf_are_read() {
    let script = r"printf '#86400\r\na\r\nb\r\n\r\n#172800\nc\n' >h
        export TZ=UTC; HISTTIMEFORMAT='%d '; history -r h; history";
    assert_eq!(run(script).out, "    1  02 a\nb\n    2  03 c\n");
}

#[test]
fn fc_lists_repeats_and_edits() {
    assert_eq!(typed(": a\n: b\nfc -lr\nfc -ln -3 ': b'\n"), "2\t : b\n1\t : a\n\t : a\n\t : b\n");
    assert_eq!(typed("echo aa\nfc -s a=b ec\nfc -ln\n"), "aa\nbb\n\t echo aa\n\t echo bb\n");
    assert_eq!(typed("echo a\nFCEDIT='sed -i s/a/c/'\nfc 1\nfc -e false 1\n"), "a\nc\n");
}
