use crate::{check, command};
use aish_testkit::terminal::Terminal;

#[test]
fn the_last_variable_takes_the_rest() {
    let cases = [
        (" a  b  c ", "a|b  c"),
        ("a:b:", "a|b"),
        ("a:b::", "a|b::"),
        ("a : b", "a|b"),
        (":a", "|a"),
        (r"a\:b \ c\ ", "a:b| c "),
    ];
    for (line, expected) in cases {
        check(&format!("IFS=' :' read x y <<< '{line}'; echo \"$x|$y\""), expected);
    }
    check("IFS=é read -a a <<< 'xéèéé'; printf '<%s>' \"${a[@]}\"", "<x><è><>");
}

#[test]
fn delimiters_counts_and_backslashes() {
    check(r"printf 'a\\\nb\0c\n' | { read x; echo $x; }", "abc");
    check(r"printf 'a\nb\0c' | { read -rd '' x; read y; echo $? $x $y; }", "1 a b c");
    check(r#"printf 'é\\àü\nx y' | { read -n2 a; read -N4 b; echo "$a|$b|"; }"#, "éà|ü\nx |");
}

#[test]
fn nothing_is_consumed_past_the_line() {
    let forty = "for i in {1..40}; do read x; done";
    for (body, expected) in [
        ("read x; head -n 1".to_owned(), "2"),
        (format!("{forty}; head -n 1"), "41"),
        (format!("({forty}); read x; echo $x"), "41"),
        (format!("({forty}; exec true); read x; echo $x"), "41"),
        (format!("$AISH -c '{forty}'; read x; echo $x"), "41"),
        (format!("$AISH -c '{forty}; kill $$'; read x; echo $x"), "41"),
        (format!("exec 3<&0; {forty}; read -u 3 x; echo $x"), "41"),
        (format!("exec 3<&0; {forty}; exec <&-; read x <&3; echo $x"), "41"),
        ("exec 3<&0; for i in {1..40}; do read x <&3; done; read x; echo $x".to_owned(), "41"),
        ("mapfile -n 40; head -n 1".to_owned(), "41"),
    ] {
        check(&format!("seq 99 >f; {{ {body}; }} <f"), expected);
        check(&format!("seq 99 | {{ {body}; }}"), expected);
    }
}

#[test]
fn long_input_arrives_whole() {
    check("seq 30000 | { while read n; do ((sum += n)); done; echo $sum; }", "450015000");
    check("seq -s ' ' 30000 >f; read -a a <f; echo ${#a[@]} ${a[-1]}", "30000 30000");
}

#[test]
fn a_file_that_is_rewritten_is_read_afresh() {
    check(
        "seq 10 99 >f; exec <f; for i in {1..40}; do read x; done; printf '%122s\\n' new >f; read x; echo $x",
        "ew",
    );
}

#[test]
fn a_time_limit_keeps_what_came() {
    check(
        "mkfifo p; exec <>p; read -t 0; echo $?; printf ab >p; read -t 0; echo $?; read -t 0.2 x; echo $? $x",
        "1\n0\n142 ab",
    );
    check("read -t 0.05 </dev/zero; echo $?", "142");
}

#[test]
fn errors_differ_from_the_end_of_input_in_posix_mode() {
    check(
        "set -o posix; read x; echo $?; read x <.; echo $?; readonly x; read x <<<a; echo $?",
        "1\n2\n2",
    );
}

#[test]
fn a_terminal_gives_hidden_lines_and_single_keys() {
    let script = r#"read -sp 'word: ' w; echo "${#w} letters"; read -n1 -p 'key: ' k; echo "<$k>"; read -p 'line: '"#;
    let mut terminal = Terminal::spawn(command(&std::env::temp_dir(), script));
    terminal.wait_for("word:");
    terminal.enter("hidden");
    terminal.wait_for("key:");
    terminal.send(b"y");
    terminal.wait_for("line:");
    terminal.send(b"shown");
    terminal.wait_for("shown");
    let screen = terminal.screen();
    assert!(
        screen.contains("6 letters") && screen.contains("<y>") && !screen.contains("hidden"),
        "{screen}"
    );
}

#[test]
fn interrupting_a_hidden_read_restores_the_echo() {
    let script = r#"trap : INT; $AISH -c 'read -sp "word: "'; read -p "status $?: ""#;
    let mut terminal = Terminal::spawn(command(&std::env::temp_dir(), script));
    terminal.wait_for("word:");
    terminal.send(b"\x03");
    terminal.wait_for("status 130:");
    terminal.send(b"shown");
    terminal.wait_for("shown");
}

#[test]
fn mapfile_skips_counts_and_calls_back() {
    check("seq 9 >f; a=(x y z); mapfile -t -s 2 -n 2 -O 1 a <f; echo ${a[@]}", "x 3 4");
    check(
        r#"printf 'a,$(b),c' >f; mapfile -d , -c 2 -C echo <f; echo ${MAPFILE[@]}"#,
        "1 $(b),\na, $(b), c",
    );
}

#[test]
fn getopts_walks_groups_and_arguments() {
    check(
        "while getopts :ab: o -abx -z -b; do echo $o ${OPTARG-none} $OPTIND; done",
        "a none 1\nb x 2\n? z 3\n: b 4",
    );
    check(
        "set -- -a -- -a; while getopts a o; do :; done; echo $o $OPTIND; OPTIND=1; getopts a o; echo $o",
        "? 3\na",
    );
}

#[test]
fn getopts_keeps_its_place_across_a_local_optind() {
    check(
        "f() { local OPTIND o; getopts xy o -xy; }; for i in 1 2; do getopts ab o -ab; f; echo $o; done",
        "a\nb",
    );
}

#[test]
fn a_here_string_is_only_its_own_reads_input() {
    check(
        "seq 3 >f; { read -d , a b <<<'x y,z'; read -u 3 c <<<no; read d; echo $a $b $c $d; } <f 3<<<three",
        "x y three 1",
    );
    check(
        "read -n 2 a <<<abc; read -t 0 <<<x; echo $? $a; read -d , a <<<abc; echo $? $a",
        "0 ab\n1 abc",
    );
}
