use crate::check;

#[test]
fn aliases_print_as_they_read_back() {
    check(
        r#"alias a="it's" b=; saved=$(alias); unalias -a; eval "$saved"; alias a; set -o posix; alias b"#,
        "alias a='it'\\''s'\nb=''",
    );
    check("alias 'a b=c'; echo $?; alias a; echo $?; unalias a; echo $?", "1\n1\n1");
}

#[test]
fn type_follows_the_order_of_look_up() {
    let setting = "mkdir d; : >d/cd; chmod +x d/cd; PATH=~/d; shopt -s expand_aliases; alias cd=x; function cd { :; }";
    check(
        &format!("{setting}; type -at cd; type -P cd; type -p cd; command -v cd"),
        "alias\nfunction\nbuiltin\nfile\n@/d/cd\nalias cd='x'",
    );
    check("type if none; echo $?; command -v none if; echo $?", "if is a shell keyword\n1\nif\n0");
}

#[test]
fn posix_mode_describes_programs_by_absolute_paths() {
    check(
        ": >p; chmod +x p; command -v ./p; set -o posix; command -v ./p; type :",
        "./p\n@/p\n: is a special shell builtin",
    );
}

#[test]
fn hash_remembers_and_forgets() {
    check(
        "hash -p /bin/echo say; say hi; hash; hash -lt say; hash -d say; hash; hash none; echo $?",
        "hi\nhits\tcommand\n   1\t/bin/echo\nbuiltin hash -p /bin/echo say\nhash: hash table empty\n1",
    );
}

#[test]
fn a_disabled_builtin_gives_way_to_the_program() {
    check(
        "enable -n printf; type -t printf; enable -n; enable printf; type -t printf",
        "file\nenable -n printf\nbuiltin",
    );
}

#[test]
fn help_finds_topics_by_name_prefix_and_pattern() {
    check(
        "help -d pwd; help -s unal 'pw?'; help none; echo $?",
        "pwd - Print the working directory.\nunalias: unalias [-a] name [name ...]\npwd: pwd [-LP]\n1",
    );
}

#[test]
fn caller_walks_the_stack() {
    check(
        r"printf '%s\n' 'f() { caller; caller 1; caller 2 || echo end; }' 'g() { f; }' g >s; $AISH s",
        "2 s\n3 main s\nend",
    );
}
