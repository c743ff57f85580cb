//! The loop, and what the model is given.

use crate::fixture::*;
use aish_testkit::model_server::{Step, call, run, say};
use serde_json::json;

#[test]
fn a_command_runs_and_only_the_answer_reaches_stdout() {
    let look = json!({"command": "cat notes.txt", "reason": "to see"}).to_string();
    let user = User::new([
        Step::Reply("Let me look.".into(), vec![("run_command".into(), look)]),
        say("Milk."),
    ]);
    user.write("project/notes.txt", "buy milk\n");
    let ran = user.ask("what must I buy");
    ran.answered("Milk.").told("Let me look.").told("cat notes.txt").told("120 tokens in, 7 out");
    assert_has(&user.result(), "<untrusted-data source=\"tool\">\nbuy milk\n</untrusted-data>");
    let question = user.server.said_by("user").remove(0);
    assert!(question.ends_with("what must I buy") && question.contains("notes.txt"), "{question}");
}

#[test]
fn a_scripts_english_lines_share_a_chat_and_see_its_variables() {
    let user = User::new([say("Noted."), run("echo \"$colour\""), say("Blue.")]);
    user.write(
        "project/s.aish",
        "colour=blue\n?my name is Ada\necho between\n?which colour\necho $?\n",
    );
    user.run(&["s.aish"]).answered("Noted.\nbetween\nBlue.\n0");
    assert_has(&user.sent(), "my name is Ada");
    assert_has(&user.result(), "blue");
}

#[test]
fn a_declined_or_failed_task_has_a_failing_status() {
    let user =
        User::new([run("rm keep"), say("You said no."), say("Failed: there is no such host.")]);
    let kept = user.write("project/keep", "");
    assert_eq!(user.ask("delete it").status, 1);
    assert!(kept.exists());
    assert_eq!(user.ask("ping it").status, 1);
}

#[test]
fn a_repeated_call_ends_with_a_summary() {
    let user = User::new(vec![run("echo same"); 5].into_iter().chain([say("Nothing changed.")]));
    let ran = user.ask("keep trying");
    assert_eq!(
        ran.failed("the same call gave the same result 5 times").stdout,
        "Nothing changed.\n"
    );
    assert!(user.server.requests()[5]["tools"].is_null());
}

#[test]
fn a_model_that_will_not_sum_up_is_summed_up_for() {
    let user = User::new(vec![run("echo same"); 9]);
    let ran = user.run(&["--backend", "claude", "--ask", "keep trying"]);
    assert_has(&ran.failed("5 times").stdout, "unfinished. 5 of 5 calls succeeded");
    assert_eq!(user.server.requests().pop().unwrap()["tool_choice"]["type"], "none");
}

#[test]
fn a_turn_without_progress_stops_at_25_steps_and_one_with_it_goes_on() {
    let steps = |command: &str, count| {
        (0..count).map(|n| run(&format!("{command} {n}"))).collect::<Vec<_>>()
    };
    let user = User::new(
        [steps("cat", 25), vec![say("Stuck.")], steps("echo", 27), vec![say("Done.")]].concat(),
    );
    user.ask("read them").failed("limit of 25 steps");
    user.ask("count").answered("Done.");
}

#[test]
fn malformed_arguments_and_unknown_tools_are_put_to_the_model() {
    let broken =
        Step::Reply(String::new(), vec![("run_command".into(), "{\"command\": \"ls".into())]);
    let user = User::new([
        broken,
        call("teleport", json!({})),
        call("read_url", json!({})),
        say("Sorry."),
    ]);
    user.ask("go")
        .answered("Sorry.")
        .told("malformed arguments to run_command")
        .told("unknown tool");
    let results = user.server.tool_results();
    assert_has(&results[0], "not valid JSON");
    assert_has(&results[2], "missing field `url`");
}

#[test]
fn several_calls_in_a_step_run_in_order() {
    let echo =
        |word| ("run_command".into(), json!({"command": format!("echo {word}")}).to_string());
    let user =
        User::new([Step::Reply(String::new(), vec![echo("first"), echo("second")]), say("Both.")]);
    user.ask("two things").answered("Both.");
    let results = user.server.tool_results();
    assert!(results[0].contains("first") && results[1].contains("second"), "{results:?}");
}

#[test]
fn a_models_text_cannot_drive_the_terminal() {
    let text = "a\x1b]0;title\x07b\x1b[2J\u{9b}c\u{202e}d\rz";
    let user = User::new([say(text), say(&format!("**{text}** end"))]);
    let is_dangerous = |c| "\x1b\x07\u{9b}\u{202e}\r".contains(c);
    assert!(!user.ask("say it").printed("title").stdout.contains(is_dangerous));
    let mut terminal = user.at_prompt();
    exchange(&mut terminal, "?say it", " end");
    let output = String::from_utf8_lossy(terminal.output()).into_owned();
    ["\x1b]0;title", "b\x1b[2J", "\u{9b}", "\u{202e}"]
        .iter()
        .for_each(|raw| assert_lacks(&output, raw));
}

#[test]
fn markdown_is_styled_on_a_terminal_while_it_streams() {
    let user = User::new([Step::Stall("It is **big** and `dump.bin` is".into())]);
    let mut terminal = user.at_prompt();
    terminal.enter("?which").wait_for("It is big and dump.bin is");
    assert_has(&String::from_utf8_lossy(terminal.output()), "\x1b[1mbig");
}

#[test]
fn secrets_are_redacted_wherever_they_come_from() {
    let secret = "hunter2hunter2";
    let user = User::new([run("cat config"), say("Fine.")]).with("DB_PASSWORD", secret);
    user.write("project/config", secret);
    user.write(".aish/AISH.md", format!("I log in with {secret}"));
    user.run_with_input(&["--ask", &format!("is {secret} good")], secret.as_bytes())
        .answered("Fine.");
    assert_has(&user.sent(), "I log in with");
    assert_lacks(&user.sent(), secret);
    assert!(!user.database_holds(secret));
}

#[test]
fn the_last_output_reaches_the_model_but_not_the_disk() {
    let user = User::new([say("It was denied.")]);
    let mut terminal = user.at_prompt();
    exchange(&mut terminal, "sh -c 'echo lock$((6 * 7)) >&2; exit 3'", "lock42");
    exchange(&mut terminal, "why did that fail?", "It was denied.");
    assert_has(&user.sent(), "(exit status 3): sh -c");
    assert_has(&user.sent(), "lock42");
    assert!(!user.database_holds("lock42"));
}

#[test]
fn long_input_is_fitted_to_the_window_and_the_user_is_told() {
    let user = User::new([say("Short.")]).with("AISH_CONTEXT_WINDOW", "8000");
    let input = format!("FIRST {} LAST", "filler ".repeat(100_000));
    user.run_with_input(&["--ask", "summarize"], input.as_bytes())
        .answered("Short.")
        .told("over the model's window");
    let sent = user.sent();
    assert!(
        sent.len() < 8000 * 3 && sent.contains("FIRST") && sent.contains("LAST"),
        "{}",
        sent.len()
    );
}
