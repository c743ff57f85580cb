//! What a completion function is told when Tab is pressed.

use crate::AISH;
use aish_testkit::terminal::Terminal;
use std::os::unix::process::CommandExt;
use std::process::Command;

const RC: &str = r#"PS1='$ '
show() { local IFS='|'; printf '\n<%s> %s <%s> %s/%s\n' "$*" $COMP_CWORD "${COMP_WORDS[*]}" $COMP_POINT ${#COMP_LINE}; }
load() { complete -W loaded "$1"; return 124; }
files() { compopt -o filenames; mapfile -t COMPREPLY < <(compgen -f -- "$(printf %q "$2")"); }
complete -F show c; complete -F files f; complete -C 'echo "$COMP_POINT" #' p; complete -DF load
: >'a b'
"#;

/// Types each text and Tab on a fresh line, and waits for what should follow.
fn expect(cases: &[(&str, &str)]) {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join(".bashrc"), RC).unwrap();
    let mut command = Command::new(AISH);
    command
        .arg0("bash")
        .current_dir(&home)
        .env_clear()
        .env("HOME", home.path())
        .env("TERM", "xterm");
    let mut terminal = Terminal::spawn(command);
    terminal.wait_for("$");
    for (typed, shown) in cases {
        terminal.send(format!("\x05\x15{typed}\t"));
        terminal.wait_for(shown);
    }
}

#[test]
fn the_line_is_split_as_readline_splits_it() {
    expect(&[
        ("c a ", "<c||a> 2 <c|a|> 4/4"),
        ("c --b=d", "<c|d|=> 3 <c|--b|=|d> 7/7"),
        ("c e::", "<c||e> 2 <c|e|::> 5/5"),
        ("x=1 /bin/c 'f g", "</bin/c|f g|/bin/c> 1 </bin/c|'f g> 11/11"),
        (r"c h\ i\:j", r"<c|h\ i\:j|c> 1 <c|h\ i\:j> 9/9"),
        ("c kl m\x02\x02\x02", "<c|k|c> 1 <c|kl|m> 3/6"),
        ("c n@o", "<c|@o|@> 3 <c|n|@|o> 5/5"),
    ]);
}

#[test]
fn specifications_load_run_programs_and_change_their_options() {
    expect(&[("new lo", "new loaded"), ("p ", "p 2"), (r"f a\ ", r"f a\ b")]);
}
