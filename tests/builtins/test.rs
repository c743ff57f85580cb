use crate::check;

fn status(arguments: &str, expected: u8) {
    check(&format!("[ {arguments} ]; echo $?"), &expected.to_string());
}

#[test]
fn the_number_of_arguments_decides_what_is_an_operator() {
    for arguments in
        ["!", "-z", "! ''", "! != =", "'(' -f ')'", "-a -a -a", "! a -a ''", "'(' ! '' ')'"]
    {
        status(arguments, 0);
    }
    status("", 1);
}

#[test]
fn and_binds_tighter_than_or() {
    status("a -o '' -a ''", 0);
    status("'(' a -o '' ')' -a ''", 1);
}

#[test]
fn faults_give_2() {
    for arguments in [
        "a b",
        "a b c",
        "a = a -a",
        "'(' a = a -o b",
        "1 -eq x",
        "'' -lt 1",
        "99999999999999999999 -gt 1",
    ] {
        status(arguments, 2);
    }
    status("$(printf '( %.0s' {1..50000}) a", 2);
    status("' 010 ' -eq +10", 0);
}

#[test]
fn files() {
    let script = "touch -d 2001-01-01 old; echo >new; ln -s new link; mkfifo pipe
        for t in '-s new' '-s old' '-L link' '-f link' '-p pipe' '-d new' 'new -nt old' 'old -nt none' 'link -ef new'; do
            test $t; printf $?
        done";
    check(script, "010001000");
}

#[test]
fn the_shells_state() {
    check(
        "a=(x); declare -n r=a; set -u; for t in '-v a' '-v a[1]' '-R r' '-R a' '-o nounset' '-t 0'; do test $t; printf $?; done",
        "010101",
    );
}
