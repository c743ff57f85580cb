use crate::check;

#[test]
fn escapes_come_before_expansion() {
    check(
        r#"mkdir a; cd a; x='\w'; p='\w \W \101 \z $x $((1+1))\[\]'; echo "${p@P}""#,
        r"~/a a A \z \w 2",
    );
    check(r#"shopt -u promptvars; p='$x \W'; echo "${p@P}""#, "$x ~");
}

#[test]
fn a_directorys_name_is_never_run_and_cannot_drive_the_terminal() {
    let script = r#"for d in '$(echo run)`echo run`' '(echo run)' $'\e[2J'; do
        mkdir "$d"; cd "$d"; p='\W \\\W $\W'; echo "${p@P}"; cd
    done"#;
    check(
        script,
        "$(echo run)`echo run` \\$(echo run)`echo run` $$(echo run)`echo run`\n(echo run) \\(echo run) $(echo run)\n^[[2J \\^[[2J $^[[2J",
    );
}

#[test]
fn long_directories_are_trimmed() {
    check(
        r#"mkdir -p first/second/third; cd */*/*; PROMPT_DIRTRIM=2 p='\w'; echo "${p@P}""#,
        "~/.../second/third",
    );
}

#[test]
fn invisible_parts_are_marked_only_for_a_line_editor() {
    check(r#"p='\[x\]'; set -o emacs; echo "${p@P}""#, "\x01x\x02");
}
