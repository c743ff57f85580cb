//! Whatever is broken, there is at most one warning, and then a working prompt.

use crate::fixture::*;
use aish_testkit::terminal::Terminal;
use std::process::Command;

#[track_caller]
fn check(command: Command, warning: Option<&str>) {
    let mut terminal = Terminal::spawn(command);
    for number in ["41", "42", "43"] {
        terminal.enter(&format!("echo $(({number}))")).wait_for_line(number);
    }
    let screen = terminal.screen();
    let warnings: Vec<_> = screen.lines().filter(|line| line.contains(": ")).collect();
    assert_eq!(warnings.len(), usize::from(warning.is_some()), "{screen}");
    assert!(warning.is_none_or(|warning| warnings[0].contains(warning)), "{screen}");
}

#[test]
fn a_home_that_is_missing_or_cannot_be_written() {
    let home = Home::empty();
    for place in ["/proc/missing", "/proc/self", "/dev/null"] {
        let mut command = home.command(AISH);
        command.env("HOME", place);
        check(command, Some("history is not being saved"));
    }
}

#[test]
fn a_missing_home_is_not_made() {
    let home = Home::empty();
    let mut command = home.command(AISH);
    command.env("HOME", home.path("unmounted"));
    check(command, Some("history is not being saved"));
    assert!(!home.path("unmounted").exists());
}

#[test]
fn no_room_to_write() {
    let home = Home::with_rc("");
    let mut shell = home.shell();
    shell.run("ulimit -S -f 0");
    assert_eq!(shell.run("echo alive"), "alive");
    shell.run("ulimit -S -f unlimited");
    assert_eq!(shell.screen().matches("aish: ").count(), 1);
    assert!(home.shell().run(":history aliv").contains("echo alive"));
}

#[test]
fn a_broken_rc_file_configuration_or_database() {
    for (file, contents, warning) in [
        (".aishrc", "echo ${unset?gone}", "unset: gone"),
        (".aish/config.toml", "mode = [", "config.toml"),
        (".aish/aish.db", &"not a database ".repeat(99), "not a database"),
    ] {
        let home = Home::empty();
        check(home.write(file, contents).command(AISH), Some(warning));
    }
}

#[test]
fn a_locked_database_loses_nothing() {
    let home = Home::new();
    let mut shell = home.shell();
    let database = aish_store::Database::open(&aish_store::Home::at(home.path(".aish"))).unwrap();
    let lock = rusqlite::Connection::open(home.path(".aish/aish.db")).unwrap();
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(shell.run("echo one").contains("locked"));
    assert_eq!(shell.run("echo two"), "two");
    drop(lock);
    shell.run("echo three");
    assert_eq!(database.latest_history("echo", 9).unwrap().len(), 3);
}

#[test]
fn a_working_directory_that_is_gone() {
    let home = Home::empty();
    let mut command = home.command("/bin/sh");
    command.args(["-c", "mkdir gone; cd gone; rmdir ../gone; exec \"$0\"", AISH]);
    let mut terminal = Terminal::spawn(command);
    terminal.enter("cd; echo $((6 * 7))").wait_for_line("42");
    assert!(terminal.screen().matches("aish: ").count() <= 1);
}
