use crate::place::{AISH, Place};
use aish_testkit::run::run;
use std::os::unix::process::CommandExt;

#[test]
fn help_and_version_print_and_touch_nothing() {
    let place = Place::new();
    place.aish(&["--version"]).succeeds_with(concat!("aish ", env!("CARGO_PKG_VERSION"), "\n"));
    let help = place.aish(&["--help"]);
    assert!(help.status == 0 && help.out.contains("--ask") && help.out.contains("--norc"));
    place.assert_agent_unused();
}

#[test]
fn own_options_mix_with_the_shells_and_end_at_the_first_operand() {
    let place = Place::new();
    let words = [
        "-eo",
        "pipefail",
        "--mode=careful",
        "-c",
        "--model",
        "x",
        r#"echo "$0 $* $SHELLOPTS""#,
        "--route",
        "--mode",
    ];
    let out = place.aish(&words).out;
    assert!(
        out.starts_with("--route --mode ") && out.contains("errexit") && out.contains("pipefail"),
        "{out}"
    );
    place.write("--route", "echo a script");
    place.aish(&["--", "--route"]).succeeds_with("a script\n");
}

#[test]
fn a_wrong_option_is_named_and_nothing_runs() {
    let place = Place::new();
    for (words, message) in [
        (&["--mode", "bold"][..], "unknown mode \"bold\""),
        (&["--backend=nobody"], "unknown backend"),
        (&["--profile", "loose"], "unknown profile"),
        (&["--rout"], "--rout: invalid option"),
        (&["--route=yes"], "invalid option"),
        (&["--trace-fd", "nine"], "not a number"),
        (&["--trace-fd", "9"], "not open"),
        (&["--image", "a.png"], "--image needs a task"),
        (&["--route"], "choose one"),
    ] {
        place.aish(&[words, &["-c", "touch ran"]].concat()).fails_with(2, message);
    }
    place.aish(&["--model"]).fails_with(2, "--model: option requires an argument");
    assert!(!place.path("ran").exists());
}

#[test]
fn under_the_names_sh_and_bash_there_are_no_additions() {
    let place = Place::new();
    for name in ["sh", "bash", "/bin/sh"] {
        let started = |words: &[&str]| run(place.command(AISH).arg0(name).args(words), b"");
        started(&["--ask", "hello"]).fails_with(2, "invalid option");
        started(&["-c", "explain the files in this folder"]).fails_with(127, "explain");
        started(&["-c", "calc 1+1"]).fails_with(127, "calc");
        started(&["what is in this folder"]).fails_with(127, "No such file");
        assert!(!started(&["--help"]).out.contains("--ask"));
    }
    place.aish(&["--posix", "-c", "explain the files in this folder"]).fails_with(127, "explain");
    place.aish(&["--posix", "-c", "calc 1+1"]).fails_with(127, "calc");
    place.assert_agent_unused();
}

#[test]
fn as_bash_the_version_is_where_scripts_look_for_it() {
    let out = run(Place::new().command(AISH).arg0("bash").arg("--version"), b"").out;
    assert!(out.split(' ').nth(3).unwrap().starts_with("5.2."), "{out}");
}

#[test]
fn a_login_exports_the_shells_own_path() {
    let place = Place::new();
    place.aish(&["--noprofile", "-lc", "printenv SHELL"]).succeeds_with(&format!("{AISH}\n"));
    run(place.command(AISH).env("SHELL", "/bin/other").args(["-c", "printenv SHELL"]), b"")
        .succeeds_with("/bin/other\n");
}

#[test]
fn a_feat_is_the_last_resort() {
    let place = Place::new();
    place.aish(&["-c", "calc 3/2; echo 1+1 | calc"]).succeeds_with("1.5\n2\n");
    place.aish(&["-c", "calc() { echo mine; }; calc 1"]).succeeds_with("mine\n");
    place.write("calc", "#!/bin/sh\necho on PATH");
    place.aish(&["-c", "PATH=$PWD:$PATH; calc 1"]).succeeds_with("on PATH\n");
    assert_eq!(place.aish(&["-c", "command -v calc"]).status, 1);
    place.assert_agent_unused();
}

#[test]
fn a_feat_sees_flags_and_unexported_settings() {
    let place = Place::new();
    std::fs::create_dir_all(place.path("own/feats/tell")).unwrap();
    place.write("own/feats/tell/feat.toml", "summary = 'says the mode'");
    place.write("own/feats/tell/tell", "#!/bin/sh\necho $AISH_MODE");
    place
        .aish(&["--mode", "paranoid", "-c", "AISH_HOME=$PWD/own; tell"])
        .succeeds_with("paranoid\n");
}
