use crate::place::{Place, feat};

pub fn with_greeting_installed() -> Place {
    let place = Place::new();
    place.write(
        "source/feat.toml",
        "\u{feff}name = 'greet'\r\nsummary = 'say hello'\r\nusage = 'NAME'\r\nrun = 'bin/go'\r\n",
    );
    place.write_script("source/bin/go", "echo \"hello $1\"; exit ${2:-0}");
    assert_eq!(place.feat(&["feat", "install", "source"], "").success(), "installed greet\n");
    place
}

#[test]
fn every_listed_feat_explains_itself() {
    let place = Place::new();
    let list = place.feat(&["feat", "list"], "").success();
    let names: Vec<_> = list.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(
        names,
        ["agent", "calc", "cnt", "feat", "frq", "jls", "para", "pk", "qry", "snf", "team"]
    );
    for name in names {
        let help = place.feat(&["feat", "help", name], "").success();
        assert!(help.contains(&format!("Usage: {name} ")) && help.lines().count() > 5, "{help}");
        assert_eq!(place.feat(&[name, "--help"], "").success(), help);
    }
    assert!(!place.path("home").exists());
}

#[test]
fn a_users_feat_is_installed_run_replaced_and_removed() {
    let place = with_greeting_installed();
    assert!(place.feat(&["feat", "list"], "").success().ends_with("greet   say hello\n"));
    assert_eq!(
        place.feat(&["feat", "help", "greet"], "").success(),
        "greet: say hello\n\nUsage: greet NAME\n"
    );
    let ran = place.feat(&["feat", "run", "greet", "--help", "7"], "");
    assert_eq!((ran.status, ran.out.as_str()), (7, "hello --help\n"));

    place.write_script("source/bin/go", "echo newer");
    assert_eq!(place.feat(&["greet", "you"], "").success(), "hello you\n");
    place.feat(&["feat", "install", "source/feat.toml"], "").success();
    assert_eq!(place.feat(&["greet"], "").success(), "newer\n");

    place.feat(&["feat", "uninstall", "greet"], "").success();
    place.feat(&["feat", "run", "greet"], "").fails_with(1, "no feat is named \"greet\"");
    assert_eq!(place.path("home/.aish/feats").read_dir().unwrap().count(), 0);
}

#[test]
fn a_script_that_the_kernel_could_not_start_is_refused() {
    let place = with_greeting_installed();
    for script in ["#!/bin/sh\r\necho hi\r\n", "\u{feff}#!/bin/sh\necho hi\n"] {
        place.write_executable("source/bin/go", script);
        place
            .feat(&["feat", "install", "source"], "")
            .fails_with(1, "CRLF line endings or a byte-order");
    }
}

#[test]
fn a_bad_feat_is_refused_and_the_old_one_kept() {
    let place = with_greeting_installed();
    for (manifest, complaint) in [
        ("name = 'greet'\nsummary = 's'\nrun = 'feat.toml'", "not an executable file"),
        ("name = 'greet'\nsummary = 's'\nrun = '../source/bin/go'", "inside the feat's folder"),
        ("name = '../greet'\nsummary = 's'\nrun = 'bin/go'", "a name is made of"),
        ("name = 'cnt'\nsummary = 's'\nrun = 'bin/go'", "name of a built-in feat"),
        ("name = 'greet'\nrun = 'bin/go'", "a summary is needed"),
        ("name = 'greet'\nsumary = 's'", "line 2: unknown field `sumary`"),
    ] {
        place.write("source/feat.toml", manifest);
        place.feat(&["feat", "install", "source"], "").fails_with(1, complaint);
    }
    place.feat(&["feat", "install", "source/bin"], "").fails_with(1, "has no feat.toml");
    assert_eq!(place.feat(&["greet", "again"], "").success(), "hello again\n");
}

#[test]
fn only_a_users_feat_can_be_uninstalled() {
    let place = with_greeting_installed();
    place.feat(&["feat", "uninstall", "cnt"], "").fails_with(1, "built in");
    for name in ["..", "", ".", "greet/bin"] {
        place.feat(&["feat", "uninstall", name], "").fails_with(1, "no feat is named");
    }
    place.feat(&["greet"], "").success();
}

#[test]
fn a_damaged_feat_does_not_hide_the_others() {
    let place = with_greeting_installed();
    place.write("home/.aish/feats/broken/feat.toml", "summary =");
    let ran = place.feat(&["feat", "list"], "");
    ran.fails_with(1, "broken/feat.toml: line 1");
    assert!(ran.out.contains("say hello"));
    feat(&["feat", "frobnicate"], "").fails_with(2, "unknown action");
}
