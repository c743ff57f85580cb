//! Stopping, detaching and steering a turn.

use crate::fixture::*;
use aish_testkit::model_server::{Step, run, say};
use aish_testkit::terminal::Terminal;
use std::os::unix::process::ExitStatusExt;

/// Runs until the file `go` exists.
const WAITING: &str = "until ls go; do sleep 0.05; done";

#[test]
fn ctrl_c_and_escape_stop_a_stream_or_a_command_and_the_chat_goes_on() {
    for key in ["\x03", "\x1b"] {
        let user =
            User::new([Step::Stall("Once upon".into()), run("sleep 600"), say("Still here.")]);
        let mut terminal = user.at_prompt();
        prompt(terminal.enter("?tell a story").wait_for("Once upon").send(key).wait_for("stopped"));
        prompt(terminal.enter("?wait a while").wait_for("⚙ sleep 600").send(key));
        exchange(&mut terminal, "echo status=$?", "status=130");
        exchange(&mut terminal, "?hello", "Still here.");
        assert_has(&user.sent(), "tell a story");
    }
}

#[test]
fn ctrl_c_ends_a_script_as_it_would_in_any_command() {
    let user = User::new([Step::Stall("Once upon".into())]);
    user.write("project/s.aish", "?tell a story\ntouch after\n");
    let status = Terminal::spawn(user.command(&["s.aish"]))
        .wait_for("Once upon")
        .send("\x03")
        .wait_for_exit();
    assert_eq!(status.signal(), Some(2));
    assert!(!user.path("project/after").exists());
}

#[test]
fn a_line_typed_during_a_command_steers_the_next_step() {
    let user = User::new([run(WAITING), say("In metres, then.")]);
    let mut terminal = user.at_prompt();
    terminal
        .enter("?measure it")
        .wait_for("⚙ until")
        .send("use metres")
        .wait_for("› use metres")
        .send("\r");
    terminal.wait_until("the line to be taken", |terminal| !terminal.before_cursor().contains('›'));
    user.write("project/go", "");
    terminal.wait_for("In metres, then.");
    assert_eq!(user.server.said_by("user").pop().unwrap(), "use metres");
}

#[test]
fn keys_that_steered_nothing_reach_the_next_prompt() {
    let user = User::new([run(WAITING), say("Done.")]);
    let mut terminal = user.at_prompt();
    terminal.enter("?wait").wait_for("⚙ until").send("echo $((6 * ").wait_for("› echo");
    user.write("project/go", "");
    terminal.wait_for("Done.").wait_for("$ echo").enter("7))").wait_for_line("42");
}

#[test]
fn lines_typed_with_the_question_run_after_it() {
    let user = User::new([run("true"), say("Done.")]);
    let mut terminal = user.at_prompt();
    terminal.send("?look\r:chats\recho $((6 * 7))\r").wait_for("Done.").wait_for_line("42");
    assert_lacks(&user.sent(), "6 * 7");
}

#[test]
fn ctrl_b_makes_a_running_command_a_job() {
    let user = User::new([run("sleep 600"), say("It is running.")]);
    let mut terminal = user.at_prompt();
    prompt(terminal.enter("?wait").wait_for("⚙ sleep 600").send("\x02").wait_for("It is running."));
    assert_has(&user.result(), "background");
    exchange(&mut terminal, "jobs; kill %1", "Running");
}
