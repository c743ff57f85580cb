//! The turn so far, read back from the chat.

use super::command::Command;
use crate::conversation::{Call, Message, Prompt, Reply};
use aish_protocol::{Context, Outcome, ToolResult, UserMessage, trial};
use serde_json::{Value, json};

pub const RUN_COMMAND: &str = "run_command";
pub const TRIAL_SECONDS: u64 = 15;
const SEARCHERS: &[&str] = &["du", "find", "grep", "ls", "rg"];

pub struct Turn<'a> {
    pub question: &'a UserMessage,
    pub context: Option<&'a Context>,
    pub standing_orders: &'a str,
    /// What followed the question.
    pub messages: &'a [Message],
    pub calls: Vec<Called<'a>>,
    /// The turn before this one.
    pub previous: Option<Exchange<'a>>,
}

pub struct Exchange<'a> {
    pub question: &'a str,
    pub command: Option<String>,
    pub answer: &'a str,
}

/// A call, and what came of it.
pub struct Called<'a> {
    pub tool: &'a str,
    pub arguments: Value,
    pub result: &'a ToolResult,
}

/// What came of a command.
#[derive(Debug, PartialEq)]
pub enum Finding<'a> {
    /// It changed nothing, and printed this.
    Printed(&'a str),
    WouldChange(trial::Changes),
    /// With the summary of its changes.
    Changed(&'a str),
    /// It needs more than a trial may have.
    Untried,
    /// With the line that says why.
    Failed(&'a str),
    Declined,
}

impl<'a> Turn<'a> {
    pub fn of(prompt: &'a Prompt) -> Option<Turn<'a>> {
        let (earlier, question, messages) = split_at_question(prompt.messages)?;
        let previous = split_at_question(earlier).map(|(_, question, since)| {
            let last = calls(since).pop().filter(|last| last.result.outcome == Outcome::Succeeded);
            let answer = match since.last() {
                Some(Message::Assistant(reply)) => &reply.text,
                _ => "",
            };
            let command = last.map(|last| last.command().to_owned()).filter(|it| !it.is_empty());
            Exchange { question: &question.text, command, answer }
        });
        let (context, standing_orders) = (prompt.context(), prompt.standing_orders);
        Some(Turn {
            question,
            context,
            standing_orders,
            messages,
            calls: calls(messages),
            previous,
        })
    }

    /// The memories and skills that match the question.
    pub fn notes(&self) -> &'a str {
        self.context.map_or("", |context| &context.notes)
    }
}

pub fn calling(tool: &str, arguments: Value) -> Reply {
    let call = Call { name: tool.into(), arguments: arguments.to_string(), ..Call::default() };
    Reply { calls: vec![call], ..Reply::default() }
}

/// A command of the harness's own, which only looks.
pub fn looking(command: &str, reason: &str) -> Reply {
    let arguments =
        json!({"command": command, "reason": reason, "trial": true, "timeout": TRIAL_SECONDS});
    calling(RUN_COMMAND, arguments)
}

fn split_at_question(messages: &[Message]) -> Option<(&[Message], &UserMessage, &[Message])> {
    messages.iter().enumerate().rev().find_map(|(index, message)| {
        let question =
            message.question().filter(|question| !question.text.starts_with("[aish: "))?;
        Some((&messages[..index], question, &messages[index + 1..]))
    })
}

fn calls(messages: &[Message]) -> Vec<Called<'_>> {
    let calls = messages.windows(2).filter_map(|pair| {
        let [Message::Assistant(reply), Message::Tool { result, .. }] = pair else { return None };
        let call = reply.calls.first()?;
        Some(Called { tool: &call.name, arguments: call.valid_arguments(), result })
    });
    calls.collect()
}

impl<'a> Called<'a> {
    /// The one that ran, which the user may have edited.
    pub fn command(&self) -> &str {
        let edited = self.result.remark.strip_prefix(ToolResult::EDITED);
        let edited = edited.and_then(|rest| Some(rest.strip_prefix('`')?.split_once("`.")?.0));
        edited.or(self.arguments["command"].as_str()).unwrap_or_default()
    }

    /// Whether it was only tried. One that the user edits is run in earnest, and a refusal is final.
    pub fn awaits_more(&self) -> bool {
        self.arguments["trial"] == true
            && !self.result.remark.starts_with(ToolResult::EDITED)
            && self.finding() != Finding::Declined
    }

    /// An exit status says too little: `grep` and `diff` fail when they have an answer, and a
    /// pipeline succeeds when its first command could not open its file.
    pub fn finding(&self) -> Finding<'a> {
        let ToolResult { outcome, output, remark } = self.result;
        let command = Command::parse(self.command());
        let is_speaker = |name: &str| {
            ["aish", "fatal", "Usage", "usage"].contains(&name)
                || self.command().contains(&format!("<({name} "))
                || command
                    .as_ref()
                    .is_some_and(|it| it.runs(if name == "error" { "git" } else { name }))
        };
        // `mkdir -v` reports a success in the form of an error.
        let is_complaint = |(name, said): (&str, &str)| {
            is_speaker(name.trim_start_matches("/usr/bin/"))
                && !["created ", "removing ", "Removing ", "warning"]
                    .iter()
                    .any(|it| said.starts_with(it))
        };
        let lines = output.lines().filter(|line| !line.trim().is_empty());
        let (complaints, lines): (Vec<_>, Vec<_>) =
            lines.partition(|line| line.split_once(": ").is_some_and(is_complaint));
        let applied = remark.split_once(ToolResult::APPLIED).map(|(_, summary)| summary);
        let would = trial::Changes::from_remark(remark);
        // A search may meet a file that it cannot read, and still have an answer, unless it named it.
        let is_by_the_way = |line: &&str| {
            let denied =
                line.strip_suffix(": Permission denied").and_then(|it| it.split_once(": "));
            denied
                .is_some_and(|(by, path)| SEARCHERS.contains(&by) && !self.command().contains(path))
        };
        let is_partial = would.is_none()
            && applied.is_none()
            && !lines.is_empty()
            && !complaints.is_empty()
            && complaints.iter().all(is_by_the_way);
        let status_is_answer = command.as_ref().is_some_and(Command::answers_by_status)
            && remark.contains("status 1.");
        match outcome {
            Outcome::Declined | Outcome::Interrupted => Finding::Declined,
            _ if remark == trial::IMPOSSIBLE => Finding::Untried,
            _ if !is_partial
                && (!complaints.is_empty() || *outcome == Outcome::Failed && !status_is_answer) =>
            {
                Finding::Failed(complaints.first().or(lines.last()).copied().unwrap_or(remark))
            }
            _ if remark.contains(ToolResult::UNALTERED)
                && !self.command().starts_with("touch ") =>
            {
                Finding::Printed(output)
            }
            _ => would
                .map(Finding::WouldChange)
                .or(applied.map(Finding::Changed))
                .unwrap_or(Finding::Printed(output)),
        }
    }
}
