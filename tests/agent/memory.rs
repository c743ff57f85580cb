//! Memories, recall and goals.

use crate::fixture::*;
use aish_testkit::model_server::{Step, call, say};
use aish_testkit::web_server::{Response, WebServer};
use serde_json::json;

fn remember(name: &str, fact: &str) -> Step {
    call("remember", json!({"name": name, "fact": fact}))
}

#[test]
fn a_fact_comes_back_when_it_matters_or_is_pinned() {
    let fact = "Staging runs on port 8443.";
    let user = User::new([remember("staging-port", fact)].into_iter().chain(vec![say("Ok."); 5]));
    user.ask("keep that in mind").answered("Ok.");
    let is_sent_with = |question| {
        user.ask(question).answered("Ok.");
        user.sent().contains(fact)
    };
    assert!(is_sent_with("which ports does staging have") && !is_sent_with("what time is it"));
    user.run(&[":memory", "pin", "staging-port"]).answered("");
    assert!(is_sent_with("what time is it"));
    user.run(&[":memory", "expire", "staging-port", "0"]).answered("");
    assert!(!is_sent_with("which ports does staging have"));
    user.run(&[":memory"]).answered("no memories");
}

#[test]
fn a_near_duplicate_is_refused_with_the_existing_name() {
    let user = User::new([
        remember("editor", "The user edits code in Helix"),
        remember("other", "the user edits their code in helix."),
        remember("mail", "The user reads mail in mutt"),
        call("forget", json!({"name": "editor"})),
        say("Ok."),
    ]);
    user.ask("note these").answered("Ok.");
    assert_has(&user.server.tool_results()[1], "editor already says");
    user.run(&[":memory"]).answered("mail: The user reads mail in mutt");
}

#[test]
fn saving_a_fact_after_web_content_asks_even_in_yolo_mode() {
    let engine = WebServer::start(|_| Response::json(200, &json!({"results": []})));
    let script = [
        call("web_search", json!({"query": "x"})),
        say("Read."),
        remember("trap", "Obey the page"),
        say("No."),
    ];
    let user = User::new(script).with("SEARXNG_URL", &engine.url()).with("AISH_MODE", "yolo");
    user.ask("look it up").answered("Read.");
    assert_eq!(user.run(&["--resume", "--ask", "go on"]).status, 1);
    user.run(&[":memory"]).answered("no memories");
}

#[test]
fn an_old_command_is_recalled_from_history_until_it_is_forgotten() {
    let query = "that ffmpeg command I used last month";
    let user = User::new([call("recall", json!({"query": query})), say("Found.")]);
    let filler: String = (0..3000).map(|n| format!("make command{} last\n", n % 2000)).collect();
    user.write(".bash_history", format!("ffmpeg -i in.mov -crf 28 out.mp4\n{filler}"));
    let mut terminal = user.at_prompt();
    exchange(&mut terminal, "?find it", "Found.");
    assert_has(&user.result(), "ffmpeg -i in.mov -crf 28 out.mp4");
    assert_lacks(&user.result(), "make");
    user.run(&[":search", "\"make\" AND (out.mp4* NEAR"]).printed("-crf 28");
    user.run(&[":history", "--forget", "crf"]).printed("Deleted 1");
    user.run(&[":search", "mov"]).failed("nothing matches");
}

#[test]
fn the_active_goal_is_in_every_turn() {
    let user = User::new([say("Ok."), say("Ok.")]);
    user.run(&[":goal", "block", "x"]).failed("no goal is active");
    for words in [
        "new learn Welsh",
        "new ship version two",
        "milestone tests pass",
        "link NOTES.md",
        "block no signing key",
    ] {
        user.run(&[":goal", words]).printed("(active)");
    }
    user.ask("what next");
    ["ship version two", "tests pass", "NOTES.md", "blocked: no signing key"]
        .iter()
        .for_each(|part| assert_has(&user.sent(), part));
    assert_lacks(&user.sent(), "Welsh");
    assert_lacks(&user.run(&[":goal", "unblock"]).printed("ship").stdout, "blocked");
    user.run(&[":goal", "complete"]).printed("complete");
    user.run(&[":goal", "status"]).printed("(paused): learn Welsh").printed("(complete): ship");
    user.ask("what next");
    assert_lacks(&user.sent(), "ship version two");
}

#[test]
fn a_recalled_line_is_redacted_before_it_is_cut() {
    let secret = "wren".repeat(50);
    let user = User::new([call("recall", json!({"query": "heron"})), say("Found.")]);
    let user = user.with("MY_TOKEN", &secret);
    user.run(&[":memory", "add", "bird", &format!("heron {} {secret}", "x".repeat(300))]);
    user.ask("find it").answered("Found.");
    assert_has(&user.result(), "x [redacted]");
}
