use crate::place::{Place, feat};

const AWKWARD: [&str; 7] =
    ["two  words", "$(touch marker)", "'; touch marker; '", "\"`touch marker`", "*", "{#}{}", "-n"];

#[test]
fn items_come_from_arguments_or_lines() {
    assert_eq!(
        feat(&["para", "echo", "{#}:{}.bak", ":::", "a", "b"], "no").success(),
        "1:a.bak\n2:b.bak\n"
    );
    assert_eq!(feat(&["para", "-j1", "echo", "-n"], "a\nb\n").success(), "ab");
    assert_eq!(feat(&["para", "echo", ":::"], "no").success(), "");
}

#[test]
fn output_is_whole_and_in_order_though_the_first_job_ends_last() {
    let place = Place::new();
    // The first job can finish only if the last runs beside it.
    let job = "echo $1-begins; echo $1 >&2; [ $1 != a ] || cat gate; seq 30000; [ $1 != c ] || : >gate; echo $1-ends";
    place.write_script("job", job);
    let ran = place.pipeline("mkfifo gate && \"$FEATS\" para -j2 ./job ::: a b c");
    let numbers: String = (1..=30000).map(|number| format!("{number}\n")).collect();
    assert!(
        ran.out
            == ["a", "b", "c"]
                .map(|item| format!("{item}-begins\n{numbers}{item}-ends\n"))
                .concat()
    );
    assert_eq!((ran.status, ran.err.as_str()), (0, "a\nb\nc\n"));
}

#[test]
fn no_more_jobs_run_than_were_asked_for() {
    let place = Place::new();
    place.write_script(
        "job",
        "touch busy.$1; ls busy.* 2>/dev/null | wc -l; sleep 0.02; rm busy.$1",
    );
    let output = place.pipeline("seq 12 | \"$FEATS\" para -j3 ./job").success();
    assert!(
        output.lines().count() == 12 && output.lines().all(|busy| ["1", "2", "3"].contains(&busy)),
        "{output}"
    );
}

#[test]
fn an_item_is_one_argument_and_never_shell_text() {
    let place = Place::new();
    let expected = AWKWARD.map(|item| format!("<{item}>")).concat();
    let commands: [&[&str]; 7] = [
        &["printf", "<%s>"],
        &["printf '<%s>'"],
        &["printf '<%s>' {} | cat"],
        &["printf %s \"$(printf '<%s>' {})\""],
        &["sh", "-c", "printf %s \"<{}>\""],
        &["sh", "-ec", "printf %s '<{}>'"],
        &["env", "bash", "-o", "pipefail", "-c", "printf '<%s>' {}"],
    ];
    for command in commands {
        let words = [&["para"], command, &[":::"], &AWKWARD].concat();
        assert_eq!(place.feat(&words, "").success(), expected, "{command:?}");
        assert!(!place.path("marker").exists(), "{command:?}");
    }
    assert_eq!(
        feat(&["para", "sh", "-c", "echo $(({} * {#}))", ":::", "5", "7"], "").success(),
        "5\n14\n"
    );
}

#[test]
fn the_status_counts_the_failures() {
    assert_eq!(feat(&["para", "test", "{}", "-gt", "2", ":::", "1", "2", "3"], "").status, 2);
    assert_eq!(feat(&["para", "false"], "x\n".repeat(256)).status, 101);
    feat(&["para", "no-such-program", ":::", "a"], "")
        .fails_with(1, "no-such-program: command not found");
    feat(&["para", "echo"], "a\0b\nfine\n").fails_with(1, "para: item 1: ");
    feat(&["para", "-j0", "echo"], "").fails_with(255, "-j takes 1 to 256");
    feat(&["para"], "").fails_with(255, "a command is needed");
}

#[test]
fn jobs_do_not_eat_the_items() {
    assert_eq!(feat(&["para", "-j1", "sh", "-c", "cat; echo {}"], "a\nb\n").success(), "a\nb\n");
}

#[test]
fn a_job_may_be_a_feat() {
    assert_eq!(feat(&["para", "calc", "{}*2", ":::", "1.5", "4"], "").success(), "3\n8\n");
}
