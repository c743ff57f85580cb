//! agent and team, with a scripted model and the real agent, gate and sandbox.

use std::process::Command;

use aish_testkit::model_server::{self as model, ModelServer, Step, say};
use aish_testkit::terminal::Terminal;
use serde_json::Value;

use crate::place::Place;
use aish_testkit::run::{Ran, run};

fn aish(place: &Place, server: &ModelServer, script: &str) -> Command {
    place.write("project/notes.txt", "forty-two\n");
    let mut command = place.aish(script);
    command.current_dir(place.path("project")).envs(server.environment()).env("AISH_MODEL", "big");
    command
}

fn ask(place: &Place, server: &ModelServer, script: &str) -> Ran {
    run(&mut aish(place, server, script), "")
}

/// A team whose captain plans the parts "alpha" and "beta". `work` is given a worker's part, and
/// the result of its call if it has made one.
fn team(mut work: impl FnMut(&str, Option<&str>) -> Step + Send + 'static) -> ModelServer {
    ModelServer::choosing(move |request| {
        let messages = request["messages"].as_array()?;
        let text = |role: &str| {
            messages.iter().rfind(|message| message["role"] == role)?["content"].as_str()
        };
        let (role, question) = (text("system")?, text("user")?);
        Some(match () {
            _ if role.contains("one worker") => {
                work(if question.contains("alpha") { "alpha" } else { "beta" }, text("tool"))
            }
            _ if role.contains("the critic") => say("No faults."),
            _ if question.contains("Split the task") => say("My plan:\n1. alpha\n2. beta"),
            _ => say("All done."),
        })
    })
}

fn trace(place: &Place, event: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(place.path("trace")).unwrap();
    let records = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|record| record["event"] == event).collect()
}

#[test]
fn agent_is_a_filter() {
    let (place, server) =
        (Place::new(), ModelServer::start([model::run("cnt notes.txt"), say("one line")]));
    let ran = ask(&place, &server, "echo piped-words | agent 'how long is it' | tr a-z A-Z");
    assert_eq!((ran.status, ran.out.as_str()), (0, "ONE LINE\n"), "{ran:?}");
    assert!(server.said_by("user")[0].contains("piped-words"));
    assert!(server.tool_results()[0].contains("\n1\n"), "{:?}", server.tool_results());
}

#[test]
fn agent_keeps_the_shells_mode() {
    let (place, server) =
        (Place::new(), ModelServer::start([model::run("cat notes.txt"), say("I could not.")]));
    ask(&place, &server, "AISH_MODE=paranoid; agent read-it").fails_with(1, "no terminal");
    assert!(!server.tool_results()[0].contains("forty-two"));
}

#[test]
fn a_team_plans_works_side_by_side_checks_and_sums_up() {
    let place = Place::new();
    let gate = place.path("project/gate");
    // The first worker's command ends only once the second has had its own result.
    let server = team(move |part, result| match (part, result) {
        ("alpha", None) => model::run("cat gate"),
        (_, None) => model::run("cat notes.txt"),
        (_, Some(result)) => {
            if part == "beta" {
                // This waits for the first worker, which may have yet to be answered.
                let gate = gate.clone();
                std::thread::spawn(move || std::fs::write(gate, "opened").unwrap());
            }
            say(&format!("{part} saw {result}"))
        }
    });
    let ran = ask(
        &place,
        &server,
        "mkfifo gate; export MY_TOKEN=swordfish-1234567890; \
         echo piped-words | team --worker-model small \"the task $MY_TOKEN\" 3>../trace",
    );
    assert!(!std::fs::read_to_string(place.path("trace")).unwrap().contains("swordfish"));
    assert_eq!((ran.status, ran.out.as_str()), (0, "All done.\n"), "{ran:?}");

    let requests = server.requests();
    let (plan, summary) = (&requests[0], &requests[6]);
    assert!(plan["tools"].is_null() && summary["tools"].is_null());
    assert!(requests[..5].iter().all(|request| request.to_string().contains("piped-words")));
    assert!(
        ["opened", "forty-two", "No faults."]
            .iter()
            .all(|report| summary.to_string().contains(report))
    );

    let steps = trace(&place, "step");
    assert_eq!((steps.len(), &steps[6]["spent"]), (7, &Value::from(7 * 127)));
    for step in &steps {
        let is_worker = step["member"].as_str().unwrap().starts_with("worker");
        assert_eq!(step["model"], if is_worker { "openai small" } else { "openai big" });
    }
    let call = &trace(&place, "call")[0];
    assert_eq!(
        [&call["member"], &call["cmd"], &call["sandbox"]],
        ["worker 2", "cat notes.txt", "look"]
    );
}

#[test]
fn workers_pass_the_gate() {
    let place = Place::new();
    let server = team(|_, result| {
        result.map_or_else(|| model::run("rm notes.txt"), |_| say("It was declined."))
    });
    ask(&place, &server, "team 'the task'").fails_with(1, "no terminal");
    assert!(place.path("project/notes.txt").exists());
    assert!(server.said_by("user")[0].contains("alpha (not finished)"));
}

#[test]
fn workers_ask_one_at_a_time() {
    let place = Place::new();
    let server = team(|part, result| {
        result.map_or_else(|| model::run(&format!("touch {part}")), |_| say("Tried."))
    });
    let mut terminal = Terminal::spawn(aish(&place, &server, "AISH_MODE=normal team 'the task'"));
    let questions =
        |terminal: &Terminal| String::from_utf8_lossy(terminal.output()).matches("[y/N").count();
    terminal.wait_until("a question", |terminal| questions(terminal) > 0);
    let screen = terminal.screen();
    let asked = screen.rsplit("needs the terminal").next().unwrap();
    let (first, second) =
        if asked.contains("alpha") { ("alpha", "beta") } else { ("beta", "alpha") };
    assert!(!asked.contains(second), "{screen}");
    terminal.enter("y").wait_until("the next question", |terminal| {
        let screen = terminal.screen();
        screen
            .rsplit("needs the terminal")
            .next()
            .is_some_and(|asked| asked.contains(second) && asked.trim_end().ends_with(']'))
    });
    terminal.enter("n").wait_for("All done.");
    assert!(
        place.path("project").join(first).exists() && !place.path("project").join(second).exists()
    );
}

#[test]
fn the_budget_stops_workers_that_would_go_on() {
    let place = Place::new();
    let mut count = 0;
    let server = team(move |part, _| {
        count += 1;
        if part == "alpha" { say("alpha is done") } else { model::run(&format!("echo {count}")) }
    });
    let ran = ask(&place, &server, "team --budget 1500 --trace ../trace 'the task'");
    ran.fails_with(1, "budget is used up");
    assert_eq!(ran.out, "All done.\n");
    assert_eq!(trace(&place, "step").len(), server.requests().len());
    assert!(server.requests().len() * 127 <= 1500 + 127);
}

#[test]
fn a_team_without_a_model_or_a_task_says_so() {
    let (place, server) = (Place::new(), ModelServer::start([]));
    ask(&place, &server, "team 'the task'").fails_with(1, "the script has ended");
    ask(&place, &server, "team").fails_with(2, "a task is needed");
    ask(&place, &server, "team -j5 task").fails_with(2, "-j takes 1 to 4");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn without_a_usable_plan_one_worker_takes_the_whole_task() {
    for plan in ["Let us think.", "Failed: I can only suggest\n1. half of it"] {
        let server = ModelServer::start([plan, "Worked.", "No faults.", "All done."].map(say));
        let ran = ask(&Place::new(), &server, "team 'the task'");
        assert_eq!((ran.status, ran.out.as_str()), (0, "All done.\n"), "{ran:?}");
        assert!(server.said_by("user")[0].contains("Worker 1: the task\nWorked."));
    }
}
