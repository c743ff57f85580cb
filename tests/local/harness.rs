//! The course of a turn.

use crate::install::{Install, Said, said, serving};
use aish_testkit::model_server::say;
use serde_json::Value;
use tempfile::TempDir;

/// What aish said, and what it asked of a model that gives these replies.
fn ask(install: &Install, mode: &str, request: &str, replies: &[&str]) -> (Said, Vec<Value>) {
    let (runtime, server) = serving(replies.iter().map(|reply| say(reply)));
    let mut command = install.command(&runtime);
    command.arg("--model").arg(install.path("own.gguf")).args(["--mode", mode, "--ask", request]);
    (said(&mut command), server.requests())
}

#[test]
fn an_answer_rests_on_what_was_seen() {
    let install = Install::new();
    install.write("a.txt", "1\n2\n3\n");
    let question = "how many lines are in a.txt";
    let (said, requests) = ask(&install, "normal", question, &["It has 3 lines."]);
    assert!(said.succeeded && said.rest.contains("wc -l < a.txt"), "{}", said.rest);
    assert_eq!(said.answer, "It has 3 lines.\n");
    assert!(requests[0].to_string().contains(r"Output: 3"));
    assert_eq!(ask(&install, "normal", question, &["It has 4 lines."]).0.answer, "3\n");
}

#[test]
fn a_file_in_a_subfolder_is_looked_for() {
    let install = Install::new();
    install.write("deep/er/a.txt", "alpha\nbeta\n");
    assert_eq!(ask(&install, "normal", "what is the last line of a.txt", &[]).0.answer, "beta\n");
}

#[test]
fn a_tables_header_is_read_before_its_column() {
    let install = Install::new();
    install.write("a.csv", "\u{feff}Item,Count,Price\r\nx,1,10\r\ny,2,32\r\n");
    assert_eq!(ask(&install, "normal", "sum the price column of a.csv", &[]).0.answer, "42\n");
}

#[test]
fn steps_are_taken_in_order_and_stop_at_a_refusal() {
    let install = Install::new();
    install.write("a.txt", "text");
    let request = "make a folder called vault and move a.txt into it";
    let (refused, _) = ask(&install, "careful", request, &[]);
    assert!(
        !refused.succeeded && refused.answer.contains("did not run `mkdir -pv vault`"),
        "{}",
        refused.answer
    );
    assert!(!refused.rest.contains("mv") && !install.path("work/vault").exists());
    let (done, _) = ask(&install, "yolo", request, &[]);
    assert!(done.succeeded, "{}{}", done.rest, done.answer);
    assert!(install.path("work/vault/a.txt").exists());
}

#[test]
fn a_draft_that_fails_its_checks_is_never_proposed() {
    let install = Install::new();
    install.write("a.txt", "text");
    let question = "what rhymes best with Zebra_9 given a.txt and b.txt and c.txt and d.txt";
    let names = "a.txt b.txt c.txt d.txt";
    for draft in [format!("rm {names}"), format!("no-such-program {names}"), "cat a.txt".into()] {
        let (said, requests) = ask(&install, "yolo", question, &[&draft]);
        assert!(
            !said.succeeded && said.answer.contains("could not work out a command"),
            "{}",
            said.answer
        );
        assert!(requests[0]["grammar"].is_string() && install.path("work/a.txt").exists());
    }
}

#[test]
fn an_error_gets_one_repair_and_is_then_reported() {
    let install = Install::new();
    let drafts = ["wc -L gone.txt", "wc -L ./gone.txt", "echo gone.txt"];
    let (said, requests) = ask(&install, "yolo", "how wide is gone.txt", &drafts);
    assert_eq!((said.rest.matches("⚙ wc").count(), requests.len()), (2, 2), "{}", said.rest);
    assert!(!said.succeeded && said.answer.contains("No such file"), "{}", said.answer);
    assert!(requests[1].to_string().contains("No such file"));
}

#[test]
fn a_change_to_a_missing_file_is_not_hushed_up() {
    let (said, _) =
        ask(&Install::new(), "yolo", "delete gone.txt", &["rm gone.txt", "rm -f gone.txt"]);
    assert!(!said.succeeded && said.answer.contains("No such file"), "{}", said.answer);
}

#[test]
fn an_edit_that_matches_nothing_is_not_called_done() {
    let install = Install::new();
    install.write("a.txt", "text\n");
    let drafts = ["sed -i s/x1/y/ a.txt", "sed -i s/x2/y/ a.txt"];
    let (said, _) = ask(&install, "yolo", "fix the grammar of a.txt", &drafts);
    assert!(!said.succeeded && said.answer.contains("changed nothing"), "{}", said.answer);
}

#[test]
fn knowledge_needs_no_command_and_memories_reach_it() {
    let install = Install::new();
    assert!(ask(&install, "yolo", "remember that my tortoise is called Achilles", &[]).0.succeeded);
    let (said, requests) = ask(&install, "normal", "what is my tortoise called", &["Achilles."]);
    assert_eq!((said.answer.as_str(), said.rest.contains('⚙')), ("Achilles.\n", false));
    assert!(requests[0]["messages"][0].to_string().contains("Achilles"));
}

#[test]
fn a_long_fact_is_remembered_whole() {
    let install = Install::new();
    let request =
        format!("remember that my tortoise is {}old and called Achilles", "very ".repeat(220));
    assert!(ask(&install, "yolo", &request, &[]).0.succeeded);
    let (runtime, _server) = serving([]);
    let recalled = said(install.command(&runtime).arg(":memory"));
    assert!(recalled.answer.contains("Achilles"), "{}{}", recalled.answer, recalled.rest);
}

#[test]
fn a_dead_or_missing_server_is_one_line() {
    let (install, runtime) = (Install::new(), TempDir::new().unwrap());
    let ask = || {
        said(
            install
                .command(&runtime)
                .arg("--model")
                .arg(install.path("own.gguf"))
                .args(["--ask", "hello"]),
        )
    };
    let dead = ask();
    assert!(!dead.succeeded && dead.rest.contains("the local model stopped"), "{}", dead.rest);
    std::fs::remove_file(install.path("bin/aish-model")).unwrap();
    let missing = ask();
    assert!(
        !missing.succeeded && missing.rest.contains("aish-model is missing"),
        "{}",
        missing.rest
    );
    assert_eq!((dead.rest.lines().count(), missing.rest.lines().count()), (1, 1));
}
