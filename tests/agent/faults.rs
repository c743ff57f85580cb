//! A missing, dead or hung agent or server costs one answer.

use crate::fixture::*;
use aish_protocol::{RELEASE, VERSION};
use aish_sys::signal;
use aish_testkit::model_server::{Step, run, say};

/// A user whose `aish` has this script beside it as its agent, or none.
fn with_agent(script: Option<&str>) -> User {
    let mut user = User::new([]);
    user.copy_program(&user.program, "bin/aish");
    if let Some(script) = script {
        user.install("bin/aish-agent", script);
    }
    user.program = user.path("bin/aish");
    user
}

#[track_caller]
fn assert_one_line_and_on_it_goes(user: &User, cause: &str) {
    user.write("project/s.aish", "?hello there\necho status $?\n");
    let ran = user.run(&["s.aish"]);
    assert_eq!(ran.answered("status 1").told(cause).stderr.lines().count(), 1, "{ran:?}");
}

#[test]
fn a_missing_dead_or_foreign_agent() {
    assert_one_line_and_on_it_goes(&with_agent(None), "aish-agent is missing");
    assert_one_line_and_on_it_goes(&with_agent(Some("exit 3")), "died");
    assert_one_line_and_on_it_goes(
        &with_agent(Some("echo nonsense >&0; sleep 60")),
        "over the limit",
    );
    for (version, release) in [(VERSION + 1, RELEASE), (VERSION, "0.0.1")] {
        let hello = format!(r#"{{"Hello":{{"version":{version},"release":"{release}"}}}}"#);
        let agent = format!(r"printf '\{:o}\0\0\0{hello}' >&0; sleep 60", hello.len());
        assert_one_line_and_on_it_goes(&with_agent(Some(&agent)), "another version");
    }
}

#[test]
fn a_hung_agent() {
    assert_one_line_and_on_it_goes(&with_agent(Some("sleep 100")), "has not responded");
}

#[test]
fn a_silent_server_times_out() {
    let user = User::new([Step::Stall(String::new())]).with("AISH_TIMEOUT", "1");
    assert_one_line_and_on_it_goes(&user, "timed out");
}

#[test]
fn a_server_that_is_down_is_named() {
    // The client's end of a connection holds a port on which nothing can listen.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = held.local_addr().unwrap();
    let user = User::new([]).with("OPENAI_BASE_URL", &format!("http://{address}/v1"));
    assert_one_line_and_on_it_goes(&user, &format!("cannot reach openai at {address}"));
}

#[test]
fn a_bad_setting_is_named() {
    let user = User::new([]);
    user.write(".aish/config.toml", "\nmode = 'bold'\n");
    user.ask("hello").failed("config.toml: line 2: unknown mode \"bold\"");
}

#[test]
fn a_killed_agent_loses_no_finished_step() {
    let user = User::new([run("echo pelican"), Step::Stall("Half an".into()), say("Back again.")]);
    let mut terminal = user.at_prompt();
    exchange(&mut terminal, "echo $$ >pid; echo $((6 * 7))", "42");
    let shell = std::fs::read_to_string(user.path("project/pid")).unwrap();
    terminal.enter("?name a bird").wait_for("Half an");
    signal::send(children(shell.trim(), "aish-agent")[0], 9).unwrap();
    prompt(terminal.wait_for("aish-agent died"));
    exchange(&mut terminal, "?go on", "Back again.");
    assert_has(&user.result(), "pelican");
}

#[test]
fn a_cut_stream_is_an_error_that_the_chat_survives() {
    let user = User::new([say("One."), Step::Cut("Tw".into()), say("Three.")]);
    user.write("project/s.aish", "?first question\n?second question\necho $?\n?third question\n");
    user.run(&["s.aish"]).answered("One.\n1\nThree.").told("was cut off");
    assert_has(&user.sent(), "first question");
}

#[test]
fn the_agent_holds_none_of_the_scripts_descriptors() {
    let user = User::new([say("Hello.")]);
    let script = "exec 5> >(cat; echo closed)\nreader=$!\n?hello there\nexec 5>&-\nwait $reader\n";
    user.write("project/s.aish", script);
    user.run(&["s.aish"]).answered("Hello.\nclosed");
}

#[test]
fn an_unusable_database_does_not_silence_the_agent() {
    let user = User::new([say("One."), say("Two.")]);
    user.write(".aish/aish.db", "this is no database, but it is long enough to be read as one");
    user.write("project/s.aish", "?first question\n?second question\n");
    user.run(&["s.aish"]).answered("One.\nTwo.").told("the chat is not saved");
    assert_has(&user.sent(), "first question");
}
