//! Each vendor's protocol and errors, and choosing among them.

use crate::fixture::*;
use aish_testkit::model_server::{Step, run, say};
use aish_testkit::web_server::Response;
use serde_json::{Value, json};
use std::os::unix::fs::PermissionsExt;

fn on(backend: &str, script: impl IntoIterator<Item = Step>) -> User {
    let keys = [
        ("ANTHROPIC_API_KEY", "k-claude"),
        ("OPENAI_API_KEY", "k-openai"),
        ("GEMINI_API_KEY", "k-gemini"),
    ];
    keys.iter().fold(User::new(script).with("AISH_BACKEND", backend), |user, (name, key)| {
        user.with(name, key)
    })
}

fn error(status: u16, body: Value) -> Step {
    Step::Raw(Response::json(status, &body).with_header("Retry-After", "0"))
}

fn events(values: &[Value]) -> Step {
    Step::Raw(Response::events(
        &values.iter().map(|value| format!("data: {value}\n\n")).collect::<String>(),
    ))
}

#[test]
fn each_backend_runs_a_turn_at_its_own_path_with_its_own_key() {
    for (backend, path, header, key) in [
        ("openai", "/v1/chat/completions", "authorization", Some("Bearer k-openai")),
        ("claude", "/v1/messages", "x-api-key", Some("k-claude")),
        ("gemini", "/v1beta/openai/chat/completions", "authorization", Some("Bearer k-gemini")),
        ("ollama", "/v1/chat/completions", "authorization", None),
    ] {
        let user = on(backend, [run("echo $((6 * 7))x"), say("Forty-two.")]);
        user.run(&["--model", "m1", "--ask", "compute"])
            .answered("Forty-two.")
            .told("120 tokens in, 7 out");
        let request = user.server.web.received().pop().unwrap();
        assert_eq!((request.path.as_str(), request.header(header)), (path, key));
        assert_eq!(request.json()["model"], "m1");
        assert_has(&user.sent(), "42x");
    }
}

#[test]
fn claude_caches_the_prefix_and_gets_its_reasoning_back() {
    let thinking = json!({"type": "thinking", "thinking": "hm", "signature": "sig"});
    let tool = json!({"type": "tool_use", "id": "t1", "name": "list_dir", "input": {}});
    let step = events(&[
        json!({"type": "content_block_start", "content_block": {"type": "thinking", "thinking": ""}}),
        json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "hm"}}),
        json!({"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "sig"}}),
        json!({"type": "content_block_stop"}),
        json!({"type": "content_block_start", "content_block": tool}),
        json!({"type": "content_block_stop"}),
        json!({"type": "message_stop"}),
    ]);
    let user = on("claude", [step, say("Empty.")]);
    user.ask("what is here").answered("Empty.").told("100 cached");
    let [first, second] = &user.server.requests()[..] else { panic!() };
    assert_eq!((&first["system"], &first["tools"]), (&second["system"], &second["tools"]));
    assert_eq!(second["system"][0]["cache_control"]["type"], "ephemeral");
    assert_eq!(second["messages"][1]["content"], json!([thinking, tool]));
    assert_eq!(second["messages"][2]["content"][0]["cache_control"]["type"], "ephemeral");
}

#[test]
fn gemini_gets_its_signature_back() {
    let signature = json!({"google": {"thought_signature": "abc"}});
    let function = json!({"name": "run_command", "arguments": "{\"command\": \"true\"}"});
    let calls =
        json!([{"id": "", "type": "function", "function": function, "extra_content": signature}]);
    let step =
        events(&[json!({"choices": [{"delta": {"tool_calls": calls}, "finish_reason": "stop"}]})]);
    let user = on("gemini", [step, say("Done.")]);
    user.ask("go").answered("Done.");
    assert_eq!(
        user.server.requests()[1]["messages"][2]["tool_calls"][0]["extra_content"],
        signature
    );
}

#[test]
fn a_server_that_does_not_stream_is_understood() {
    let whole = json!({"choices": [{"message": {"role": "assistant", "content": "Whole."}}]});
    User::new([Step::Raw(Response::json(200, &whole))]).ask("hello").answered("Whole.");
}

#[test]
fn a_busy_server_is_tried_again() {
    let overloaded =
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    let script =
        [error(429, json!({})), error(529, overloaded.clone()), events(&[overloaded]), say("Now.")];
    on("claude", script)
        .ask("hello")
        .answered("Now.")
        .told("retrying in 0 s (1 of 4)")
        .told("Overloaded");
    let user = on("openai", vec![error(503, json!({"error": {"message": "down"}})); 6]);
    user.ask("hello").failed("(HTTP 503): down");
    assert_eq!(user.server.requests().len(), 5);
}

#[test]
fn retry_after_is_honoured_and_the_wait_can_be_stopped() {
    let busy = |wait| Step::Raw(Response::json(429, &json!({})).with_header("Retry-After", wait));
    let user = on("openai", [busy("3600"), busy("100")]);
    user.ask("hello").failed("try again in 3600 s");
    let mut terminal = user.at_prompt();
    prompt(terminal.enter("?hello").wait_for("retrying in 100 s").send("\x03").wait_for("stopped"));
}

#[test]
fn lasting_errors_are_explained_and_not_retried() {
    let anthropic =
        |kind, message| json!({"type": "error", "error": {"type": kind, "message": message}});
    let daily = json!([{"error": {"message": "x", "details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}}]);
    for (backend, status, body, cause) in [
        (
            "openai",
            429,
            json!({"error": {"code": "insufficient_quota", "message": "x"}}),
            "quota is spent",
        ),
        (
            "openai",
            401,
            json!({"error": {"message": "Incorrect API key"}}),
            "correct OPENAI_API_KEY",
        ),
        (
            "claude",
            401,
            anthropic("authentication_error", "invalid x-api-key"),
            "correct ANTHROPIC_API_KEY",
        ),
        (
            "claude",
            400,
            anthropic("invalid_request_error", "Your credit balance is too low"),
            "quota is spent",
        ),
        (
            "gemini",
            400,
            json!([{"error": {"message": "API key not valid."}}]),
            "correct GEMINI_API_KEY",
        ),
        ("gemini", 429, daily, "quota is spent"),
        ("ollama", 404, json!({"error": "model 'x' not found\u{1b}[2J"}), "model 'x' not found"),
    ] {
        let user = on(backend, [error(status, body)]);
        let ran = user.ask("hello");
        assert_eq!(
            (ran.failed(cause).stderr.lines().count(), user.server.requests().len()),
            (1, 1)
        );
        assert_lacks(&ran.stderr, "\x1b");
    }
}

#[test]
fn a_chat_that_the_server_finds_too_long_is_shortened() {
    let too_long =
        error(400, json!({"error": {"code": "context_length_exceeded", "message": "long"}}));
    let user = on("openai", [run("seq 2000"), too_long, say("Fits.")]);
    user.ask("count").answered("Fits.");
    let sizes: Vec<_> =
        user.server.requests().iter().map(|request| request.to_string().len()).collect();
    assert!(sizes[2] < sizes[1], "{sizes:?}");
}

#[test]
fn a_remote_backend_says_that_data_will_leave_and_what_it_lacks() {
    let user = User::new([]).with("AISH_BACKEND", "claude").with("ANTHROPIC_BASE_URL", "");
    user.run(&[":backend"])
        .printed("will leave this machine for api.anthropic.com")
        .printed("no key yet");
}

#[test]
fn the_backend_model_and_length_change_within_a_chat() {
    let user = on("openai", [run("echo heron"), say("A bird."), say("Still a bird.")]);
    let mut terminal = user.at_prompt();
    exchange(&mut terminal, "?name one", "A bird.");
    exchange(&mut terminal, ":backend claude", "on this machine");
    exchange(&mut terminal, ":model small", "claude, small");
    exchange(&mut terminal, ":terse", "terse answers: on");
    exchange(&mut terminal, "?and now", "Still a bird.");
    assert_eq!(user.server.requests()[2]["model"], "small");
    ["tool_result", "heron", "as few words"].iter().for_each(|part| assert_has(&user.sent(), part));
}

#[test]
fn setup_hides_checks_and_stores_a_key() {
    let models = || Step::Raw(Response::json(200, &json!({"data": [{"id": "big-1"}]})));
    let user = User::new([error(401, json!({})), models(), models()]).with("AISH_BACKEND", "");
    let mut terminal = user.at_prompt();
    prompt(
        terminal
            .enter(":setup claude")
            .wait_for("(hidden)")
            .enter("wrong-key")
            .wait_for("nothing was saved"),
    );
    assert!(!user.path(".aish/secrets.toml").exists());
    terminal
        .enter(":setup claude")
        .wait_until("the question", |t| t.before_cursor().contains("(hidden)"));
    prompt(terminal.enter("right-key").wait_for("claude is now the default"));
    assert_lacks(&String::from_utf8_lossy(terminal.output()), "t-key");
    assert_eq!(
        user.path(".aish/secrets.toml").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    user.run(&[":model"]).printed("big-1");
    assert_eq!(user.server.web.received()[2].header("x-api-key"), Some("right-key"));
}
