//! Requests that need no model, from `recipes.txt`. After its fixture, each case is one of:
//!
//! - `? question`, and the answer;
//! - `! request`, and a script that succeeds if it was done;
//! - `- request`, for which nothing may change, because no recipe accounts for all of it.

use crate::install::{Install, said, serving};
use aish_testkit::model_server::say;
use std::process::{Command, Output};

const FINGERPRINT: &str = "find . -printf '%p %m %s %T@\\n' | sort";

fn sh(install: &Install, script: &str) -> Output {
    Command::new("sh").args(["-ec", script]).current_dir(install.path("work")).output().unwrap()
}

#[test]
fn everyday_requests_are_met_and_unclear_ones_change_nothing() {
    let mut blocks = include_str!("recipes.txt").trim_end().split("\n\n");
    let fixture = blocks.next().unwrap();
    for case in blocks {
        let (request, expected) = case[2..].split_once('\n').unwrap_or((&case[2..], ""));
        let install = Install::new();
        assert!(sh(&install, fixture).status.success());
        let before = sh(&install, FINGERPRINT).stdout;
        // It is neither a command nor a faithful sentence, so whatever the model says is dropped.
        let (runtime, _server) = serving([say("? ? ?"), say("? ? ?")]);
        let mut command = install.command(&runtime);
        command.arg("--model").arg(install.path("own.gguf"));
        let said = said(command.args(["--mode", "yolo", "--ask", request]));
        let story = format!("{request}\n{}{}", said.rest, said.answer);
        if case.starts_with('!') {
            assert!(said.succeeded && sh(&install, expected).status.success(), "{story}");
        } else {
            assert_eq!(sh(&install, FINGERPRINT).stdout, before, "{story}");
            assert!(case.starts_with('-') || said.answer.trim() == expected, "{story}");
        }
    }
}
