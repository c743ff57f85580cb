use crate::check;

#[test]
fn dot_dot_is_logical_unless_asked() {
    check(
        "mkdir -p a/b; ln -s a/b l; cd l; pwd; pwd -P; cd ..; pwd; cd -P l/..; echo $PWD $OLDPWD",
        "@/l\n@/a/b\n@\n@/a @",
    );
    check("touch f; cd f/..; echo $?; cd none/..; echo $?", "1\n1");
}

#[test]
fn cd_says_where_it_went_when_that_is_not_plain() {
    check("mkdir -p a/b c; CDPATH=:~/a; cd c; cd b; cd -; cd ./b || cd; pwd", "@/a/b\n@/c\n@");
    check("shopt -s cdable_vars; place=/usr; cd place", "/usr");
}

#[test]
fn cd_leaves_a_directory_that_was_removed() {
    check("mkdir a; cd a; rmdir ../a; pwd; pwd -P || cd ..; pwd", "@/a\n@");
}

#[test]
fn the_stack_rotates_and_pops() {
    check(
        "mkdir a b; pushd a; pushd ../b; pushd +2; pushd; popd -0; dirs -l -v; popd; popd; echo $?",
        "~/a ~\n~/b ~/a ~\n~ ~/b ~/a\n~/b ~ ~/a\n~/b ~\n 0  @/b\n 1  @\n~\n1",
    );
    check(
        "pushd -n /usr; pushd none; echo ${DIRSTACK[@]} ~1; DIRSTACK[1]=/; popd",
        "~ /usr\n@ /usr /usr\n/",
    );
}

#[test]
fn a_subshell_that_changes_directory_leaves_the_shell_where_it_was() {
    let script = r#"mkdir -p a/b; touch here; into() { cd "$1" && pwd; }
        echo $(into a; echo $(into b) *; ls -d "$PWD"; exit); (cd a; echo *); echo $(into a) *; pwd; echo ${OLDPWD-unset}"#;
    check(script, "@/a @/a/b b @/a\nb\n@/a a here\n@\nunset");
}

#[test]
fn cdspell_mends_one_slip_in_each_name_but_only_interactively() {
    let script = "mkdir -p source/main; try='shopt -s cdspell; cd suorce/mai || echo no; cd ~/sorc || echo no'
        $AISH --norc -ic \"$try\"; eval \"$try\"";
    check(script, "@/source/main\nno\nno\nno");
}
