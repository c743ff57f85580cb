//! `man/aish.1` against what the program says of itself.

use crate::place::Place;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const PAGE: &str = include_str!("../../man/aish.1");

type Names = BTreeSet<String>;

/// The tags of a section's entries, as plain text.
fn tags(section: &str) -> Vec<String> {
    let text = PAGE.split("\n.SH ").find(|text| text.starts_with(section)).expect(section);
    let plain = |entry: &str| {
        let tag = entry.lines().next().unwrap();
        let tag = tag.strip_prefix('.').map_or(tag, |request| request.split_once(' ').unwrap().1);
        ["\\fB", "\\fI", "\\fR", "\\", "\""]
            .iter()
            .fold(tag.into(), |tag: String, mark| tag.replace(mark, ""))
    };
    text.split("\n.TP\n").skip(1).map(plain).collect()
}

fn words_starting(start: &str, text: &str) -> Names {
    let words =
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && !(c == '-' && start == "-"));
    words
        .filter(|word| word.starts_with(start) && word.len() > start.len())
        .map(Into::into)
        .collect()
}

fn first_words<'a>(lines: impl Iterator<Item = &'a str>) -> Names {
    lines.filter_map(|line| line.split_whitespace().next()).map(Into::into).collect()
}

#[test]
fn it_names_this_version() {
    assert!(PAGE.lines().next().unwrap().contains(concat!("aish ", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn it_has_the_options_of_help_and_each_is_accepted() {
    let place = Place::new();
    let options = words_starting("-", &tags("OPTIONS").join(" "));
    assert_eq!(options, words_starting("-", &place.aish(&["--help"]).out));
    for option in options {
        let ran = place.aish(&["--noprofile", &option]);
        assert!(!ran.err.contains("invalid option"), "{ran:?}");
    }
}

#[test]
fn it_has_the_commands_and_keys_of_colon_help() {
    let help = Place::new().aish(&[":help"]).out;
    let [_, commands, keys, ..] = help.split("\n\n").collect::<Vec<_>>()[..] else {
        panic!("{help}")
    };
    let commands = first_words(commands.lines().filter(|line| line.starts_with("  :")));
    assert_eq!(first_words(tags("COMMANDS").iter().map(String::as_str)), commands);

    let described = tags("KEYS");
    for key in keys.lines().filter_map(|line| line.trim_start().split("  ").next()) {
        assert!(described.iter().any(|tag| tag == key), "{key} is not among {described:?}");
    }
}

#[test]
fn it_has_the_feats() {
    let listed = Place::new().aish(&["-c", "feat list"]).out;
    assert_eq!(Names::from_iter(tags("FEATS")), first_words(listed.lines()));
}

#[test]
fn it_has_the_variables_that_the_source_names() {
    fn collect(path: &Path, found: &mut Names) {
        if path.is_dir() {
            fs::read_dir(path).unwrap().for_each(|entry| collect(&entry.unwrap().path(), found));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.extend(words_starting("AISH_", &fs::read_to_string(path).unwrap()));
        }
    }
    let mut named = Names::new();
    collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut named);
    assert_eq!(words_starting("AISH_", &tags("ENVIRONMENT").join(" ")), named);
}

#[test]
fn it_has_the_settings_that_the_file_accepts() {
    let place = Place::new();
    place.write("config.toml", "unheard_of = 1");
    let error = place.sh("AISH_HOME=$PWD aish :mode").err;
    let (_, accepted) = error.split_once("expected one of").expect(&error);
    let entry = PAGE.split("\n.TP\n").find(|entry| entry.starts_with(".I config.toml")).unwrap();
    for key in accepted.split('`').skip(1).step_by(2) {
        assert!(entry.split_whitespace().any(|word| word == key), "{key}");
    }
}
