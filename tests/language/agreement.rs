//! Generated scripts give the same output and status as in bash. They use only builtins, open no
//! file but /dev/null, and every loop is bounded.

use crate::{AISH, run_with};
use aish_testkit::grammar::generate;

const PRELUDE: &str = r#"p() { printf '[%s]' "$@"; echo; }
x='a b' y= n=3 v=(c 'd e' '' f); declare -A m=([k]=g); set -- 1 '2 3'
"#;

fn rules(symbol: char) -> &'static [&'static str] {
    match symbol {
        // Only at the top: bash 5.2.15 garbles here-documents inside `$(...)`.
        'H' => &["L", "L", "while read i; do p $i; done <<e && {\nQ\ne\nS; }"],
        'L' => &["S", "C; L", "C\nL", "C && C || C", "! C"],
        'C' => &[
            "S",
            "S",
            "S",
            "{ L; }",
            "( L )",
            "if C; then L; else L; fi",
            "for i in W W; do p $i; C; done",
            "for ((j = 0; j < 2; j++)); do S; done",
            "case W in G) L;; G|G) S;& *) S; esac",
            "f() { local x=W; S; return 2; }; f W W",
            "p W | { read -r x y; p \"$x\" \"$y\"; }",
            "{ L; } >/dev/null",
        ],
        'S' => &[
            "p W",
            "p W W",
            "p W $?",
            "x=W",
            "y+=W",
            "v=(W W)",
            "v+=(W)",
            "v[2]=W",
            "m[k]=W",
            "((N))",
            "n=$((N))",
            "[[ T ]]",
            "[ \"Q\" = \"Q\" ]",
            "set -- W W",
            "unset y",
            "read x y <<<\"Q\"",
            "eval 'p $x' \"\\$y\"",
            "printf '%q %5s\\n' W W",
            "declare -p x v",
        ],
        'T' => &[
            "-n W",
            "W == G",
            "W != G",
            "! ( T )",
            "T && T",
            "T || T",
            "\"Q\" =~ ^(a|[b-d]+)",
            "$((N)) -lt 2",
        ],
        'N' => &[
            "2",
            "n",
            "$n",
            "${#v[@]}",
            "N + N",
            "N * N",
            "(N) - (N)",
            "(N) % 7",
            "(N) / 2",
            "(N) < (N)",
            "N ? N : N",
            "!(N)",
            "(N) & 6",
            "(N) << 1",
            "(n += 1)",
            "(n++)",
            "0x1f",
        ],
        'G' => &["a*", "*", "?", "[a-c]", "[!a]*", "*' '*", "\"$x\"", "GG", "\\*"],
        'Q' => &["q r", "QQ", "P", "P", " \\$ ", "$( S )", "$((N))"],
        'W' => &["a", "U", "U", "U", "{b,U}", "{1..3}U"],
        'U' => &[
            "b", "UU", "'c  d'", "''", "\"Q\"", "\"Q\"", "P", "P", "\\ ", "$'e\\tf'", "$( L )",
            "$((N))", "`p $x`",
        ],
        'P' => &[
            "${x}",
            "${y}",
            "$1",
            "$#",
            "${v[1]}",
            "${m[k]}",
            "${#x}",
            "${y:-b c}",
            "${y+$x}",
            "${x:+\"Q\"}",
            "${x#G}",
            "${x%%G}",
            "${x/G/-}",
            "${x//G/\"Q\"}",
            "${x:1:2}",
            "${x^^}",
            "${x@u}",
            "${v[*]}",
            "$*",
        ],
        _ => &[],
    }
}

#[test]
fn generated_scripts_agree_with_bash() {
    for seed in 0..150 {
        let ending = "p \"$x\" \"${v[@]}\" $n $@ ${v[@]} \"${v[@]:1}\" \"${v[@]/a}\"";
        let script = format!("{PRELUDE}{}\n{ending}", generate(rules, "H\nH\nH", 6, seed));
        let [ours, theirs] =
            [AISH, "/bin/bash"].map(|shell| run_with(shell, &["-fc", &script], ""));
        assert_eq!((ours.out, ours.status), (theirs.out, theirs.status), "seed {seed}:\n{script}");
    }
}
