//! The turn so far, read back from the chat.

use super::check::Command;
use crate::conversation::{Call, Message, Prompt};
use aish_protocol::{Context, Outcome, Question, ToolResult};
use serde_json::json;

const RUN_COMMAND: &str = "run_command";

pub struct Turn<'a> {
    pub question: &'a Question,
    pub context: Option<&'a Context>,
    pub standing_orders: &'a str,
    pub runs: Vec<Run<'a>>,
    /// The turn before this one.
    pub previous: Option<Exchange<'a>>,
}

pub struct Exchange<'a> {
    pub question: &'a str,
    pub command: Option<String>,
    pub answer: &'a str,
}

/// A command that was proposed, and what came of it.
pub struct Run<'a> {
    /// The part of the request that it was for.
    pub reason: String,
    pub command: String,
    pub result: &'a ToolResult,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    /// It printed something, or made its change.
    Success,
    /// It only looked, and printed nothing.
    Nothing,
    Error,
    Declined,
}

impl<'a> Turn<'a> {
    pub fn of(prompt: &'a Prompt) -> Option<Turn<'a>> {
        let (earlier, question, since) = split_at_question(prompt.messages)?;
        let previous = split_at_question(earlier).map(|(_, question, since)| Exchange {
            question: &question.text,
            command: runs(since).pop().map(|run| run.command),
            answer: match since.last() {
                Some(Message::Assistant(reply)) => &reply.text,
                _ => "",
            },
        });
        Some(Turn {
            question,
            context: prompt.context(),
            standing_orders: prompt.standing_orders,
            runs: runs(since),
            previous,
        })
    }

    /// The memories and skills that match the question.
    pub fn notes(&self) -> &str {
        self.context.map_or("", |context| &context.notes)
    }

    pub fn runs_for(&self, reason: &str) -> Vec<&Run<'a>> {
        self.runs.iter().filter(|run| run.reason == reason).collect()
    }
}

pub fn call(command: &str, reason: &str) -> Call {
    let arguments = json!({"command": command, "reason": reason}).to_string();
    Call { name: RUN_COMMAND.into(), arguments, ..Call::default() }
}

pub fn can_run_commands(prompt: &Prompt) -> bool {
    prompt.tools.iter().any(|tool| tool.name == RUN_COMMAND)
}

fn split_at_question(messages: &[Message]) -> Option<(&[Message], &Question, &[Message])> {
    messages.iter().enumerate().rev().find_map(|(index, message)| match message {
        Message::User(question) => Some((&messages[..index], question, &messages[index + 1..])),
        _ => None,
    })
}

fn runs(messages: &[Message]) -> Vec<Run<'_>> {
    let runs = messages.windows(2).filter_map(|pair| {
        let [Message::Assistant(reply), Message::Tool { result, .. }] = pair else { return None };
        let arguments =
            reply.calls.first().filter(|call| call.name == RUN_COMMAND)?.valid_arguments();
        let text = |name: &str| Some(arguments[name].as_str()?.to_owned());
        Some(Run { reason: text("reason")?, command: text("command")?, result })
    });
    runs.collect()
}

impl Run<'_> {
    /// An exit status says too little: `grep` and `diff` fail when they have an answer, and a
    /// pipeline succeeds when its first command could not open its file.
    pub fn finding(&self) -> Finding {
        let failed = match self.result.outcome {
            Outcome::Declined | Outcome::Interrupted => return Finding::Declined,
            outcome => outcome == Outcome::Failed,
        };
        let (complaints, lines) = self.complaints_and_lines();
        let command = Command::parse(&self.command);
        let status_is_answer = command.as_ref().is_some_and(Command::answers_by_status);
        let is_void = lines.iter().all(|line| line.trim() == "0");
        let is_idle_edit = command.as_ref().is_some_and(|command| command.runs("sed"))
            && self.result.remark.contains(ToolResult::UNALTERED);
        if is_idle_edit
            || failed && !status_is_answer
            || !complaints.is_empty() && (is_void || self.changes_things())
        {
            Finding::Error
        } else if lines.is_empty() && !self.changes_things() {
            Finding::Nothing
        } else {
            Finding::Success
        }
    }

    pub fn changes_things(&self) -> bool {
        Command::parse(&self.command).is_some_and(|command| command.changes_things())
    }

    /// One line that says what went wrong.
    pub fn complaint(&self) -> &str {
        let (complaints, lines) = self.complaints_and_lines();
        complaints.first().or(lines.last()).copied().unwrap_or(&self.result.remark)
    }

    /// The output's error messages, and its other lines.
    fn complaints_and_lines(&self) -> (Vec<&str>, Vec<&str>) {
        let command = Command::parse(&self.command);
        let is_speaker = |name: &str| {
            ["aish", "fatal"].contains(&name)
                || command.as_ref().is_some_and(|command| command.runs(name))
        };
        let lines = self.result.output.lines().filter(|line| !line.trim().is_empty());
        // `mkdir -v` reports a success in the form of an error.
        let is_complaint =
            |(name, said): (&str, &str)| is_speaker(name) && !said.starts_with("created ");
        lines.partition(|line| line.split_once(": ").is_some_and(is_complaint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(command: &str, outcome: Outcome, output: &str) -> Finding {
        let result = ToolResult { outcome, output: output.into(), remark: String::new() };
        Run { reason: String::new(), command: command.into(), result: &result }.finding()
    }

    #[test]
    fn a_result_is_judged_by_more_than_its_status() {
        use Outcome::{Failed, Succeeded};
        assert_eq!(finding("grep -c x a", Failed, "0\n"), Finding::Success);
        assert_eq!(finding("grep x a", Failed, ""), Finding::Nothing);
        assert_eq!(finding("grep x a", Failed, "grep: a: No such file\n"), Finding::Error);
        assert_eq!(
            finding("cat a | wc -l", Succeeded, "cat: a: No such file\n0\n"),
            Finding::Error
        );
        assert_eq!(finding("bash a.sh", Failed, "half done\n"), Finding::Error);
        assert_eq!(finding("touch a", Succeeded, ""), Finding::Success);
        assert_eq!(
            finding("mkdir -v a", Succeeded, "mkdir: created directory 'a'\n"),
            Finding::Success
        );
    }
}
