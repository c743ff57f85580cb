//! Worked examples of requests and their commands.
//!
//! In `examples.txt`, each command follows one or more requests for it. Braces mark what is
//! particular to the example, which must not reach a real command.

use crate::local::harness::check::Command;
use crate::local::harness::english::Sentence;
use std::sync::LazyLock;

pub static ALL: LazyLock<Vec<Example>> =
    LazyLock::new(|| include_str!("examples.txt").split("\n\n").flat_map(parse).collect());

pub struct Example {
    marked: &'static str,
    pub command: &'static str,
}

fn parse(block: &'static str) -> impl Iterator<Item = Example> {
    let command = block.lines().last().unwrap_or_default();
    block
        .lines()
        .filter_map(move |line| Some(Example { marked: line.strip_prefix("# ")?, command }))
}

impl Example {
    /// The request as the model is shown it.
    pub fn request(&self) -> String {
        self.marked.replace(['{', '}'], "")
    }

    /// The request as it is matched: without its note on columns.
    pub fn sentence(&self) -> Sentence {
        Sentence::new(self.request().split(" (").next().unwrap_or_default())
    }

    pub fn particulars(&self) -> impl Iterator<Item = &'static str> {
        let marked = self.marked.split('{').skip(1).filter_map(|rest| rest.split('}').next());
        marked.map(|particular| particular.trim_matches(['/', '.']))
    }

    /// Whether its programs are installed, and it changes things just if the request does.
    pub fn can_serve(&self, request: &Sentence) -> bool {
        Command::parse(self.command).is_some_and(|command| {
            let is_needed = |program: &str| !self.particulars().any(|own| own == program);
            let is_amiss = if command.changes_things() {
                request.is_question()
            } else {
                request.wants_change()
            };
            !is_amiss && !command.missing_program().is_some_and(is_needed)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_parses_and_no_question_changes_anything() {
        assert!(ALL.len() > 300);
        for example in ALL.iter() {
            let command = Command::parse(example.command).expect(example.command);
            assert!(
                !(example.sentence().is_question() && command.changes_things()),
                "{}",
                example.command
            );
        }
    }
}
