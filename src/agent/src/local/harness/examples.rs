//! Worked examples of requests and their commands.
//!
//! In `examples.txt`, each command follows one or more requests for it. Braces mark what is
//! particular to the example: it plays no part in matching, and must not reach a real command.

use super::check::Command;
use super::wording;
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
        self.marked.replace("/}", "").replace(['{', '}'], "")
    }

    /// The request as it is matched: without its note on columns, and with its plain particulars blanked.
    pub fn pattern(&self) -> String {
        let mut pattern = self.marked.split(" (").next().unwrap_or_default().to_owned();
        for particular in self.marked_particulars() {
            let is_plain = wording::kind(particular, Some("files"), &[]) == wording::Kind::Plain;
            pattern = pattern
                .replace(&format!("{{{particular}}}"), if is_plain { "xyz" } else { particular });
        }
        pattern
    }

    pub fn particulars(&self) -> impl Iterator<Item = &'static str> {
        self.marked_particulars().map(|particular| particular.trim_matches(['/', '.']))
    }

    fn marked_particulars(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.marked.split('{').skip(1).filter_map(|rest| rest.split('}').next())
    }

    pub fn is_question(&self) -> bool {
        wording::is_question(self.marked)
    }

    pub fn uses_columns(&self) -> bool {
        self.marked.contains(" is $")
    }

    pub fn repeats(&self, other: &Example) -> bool {
        self.command == other.command || self.marked == other.marked
    }

    /// Whether its programs are installed, and it changes nothing where the user only asks.
    pub fn can_serve(&self, request: &str) -> bool {
        Command::parse(self.command).is_some_and(|command| {
            let is_needed = |program: &str| !self.particulars().any(|own| own == program);
            !(command.missing_program().is_some_and(is_needed)
                || wording::is_question(request) && command.changes_things())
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
            assert!(!(example.is_question() && command.changes_things()), "{}", example.command);
        }
    }
}
