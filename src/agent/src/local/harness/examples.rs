//! Worked examples of requests and their commands.
//!
//! In `examples.txt`, each command follows one or more requests for it. Braces mark what is
//! particular to the example: it plays no part in matching, and must not reach a real command.

use super::check::Command;
use super::items::Role;
use super::terms;
use super::wording::{self, Kind};
use std::sync::LazyLock;

pub static ALL: LazyLock<Vec<Example>> =
    LazyLock::new(|| include_str!("examples.txt").split("\n\n").flat_map(parse).collect());

pub struct Example {
    marked: &'static str,
    pub command: &'static str,
}

/// A particular that a request's own can replace.
pub struct Slot {
    pub role: Role,
    /// As the command has it.
    pub text: &'static str,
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
            let is_plain = wording::kind(particular, Some("files"), &[]) == Kind::Plain;
            pattern = pattern
                .replace(&format!("{{{particular}}}"), if is_plain { "xyz" } else { particular });
        }
        pattern
    }

    pub fn slots(&self) -> Vec<Slot> {
        let (asked, note) = self.marked.split_once(" (").unwrap_or((self.marked, ""));
        let slot = |particular: &'static str| {
            if let Some((_, number)) = note.split_once(&format!("{{{particular}}} is $")) {
                return Slot { role: Role::Column, text: &number[..1] };
            }
            let text = particular.trim_matches(['/', '.']);
            match wording::kind(particular, Some("files"), &[]) {
                Kind::File => Slot { role: Role::File, text },
                Kind::Folder => Slot { role: Role::Folder, text },
                Kind::Extension(_) => Slot { role: Role::Extension, text },
                Kind::Number(digits) => Slot { role: Role::Number, text: &text[..digits.len()] },
                _ => {
                    Slot { role: if text.contains(' ') { Role::Phrase } else { Role::Word }, text }
                }
            }
        };
        self.marked_particulars().take(asked.matches('{').count()).map(slot).collect()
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

    pub fn changes_things(&self) -> bool {
        Command::parse(self.command).is_some_and(|command| command.changes_things())
    }

    /// Whether the request has the word with which this one begins, or a synonym.
    pub fn shares_verb(&self, request: &str) -> bool {
        terms::plain(self.marked).first().is_some_and(|verb| terms::plain(request).contains(verb))
    }

    pub fn uses_columns(&self) -> bool {
        self.marked.contains(" is $")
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
            assert!(example.slots().len() <= 4, "{}", example.marked);
            assert!(!(example.is_question() && command.changes_things()), "{}", example.command);
        }
    }
}
