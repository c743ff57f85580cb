//! Having the model write the command for one step of a request.
//!
//! The model continues a script in which each command follows a comment. That takes a third of the
//! tokens of a chat, and small models have seen far more of it.

use super::check::{self, Command};
use super::condense::one_line;
use super::examples::Example;
use super::session::{Request, Session};
use super::turn::{Run, Turn};
use super::{hints, wording};
use crate::Result;
use std::fmt::Write;

pub const PEEK_REASON: &str = "see the table's columns";

const SYSTEM: &str = "You are an expert in the Linux shell. Under each comment you write the one bash command that \
    does exactly what it asks, with the names that it gives.";
const EXAMPLES: usize = 4;
const TRIES: usize = 3;
const MAX_TOKENS: usize = 120;

/// One line, with its quotes closed.
const GRAMMAR: &str =
    r#"start: /[a-zA-Z.\/\[({]([^\n'"`\\]|\\[^\n]|'[^'\n]*'|"([^"\\\n]|\\[^\n])*")*\n/"#;

pub struct Step<'a> {
    pub turn: &'a Turn<'a>,
    pub clause: &'a str,
    /// The runs that did the steps before this one.
    pub done: &'a [&'a Run<'a>],
    pub standing_orders: &'a str,
    /// The likest first.
    pub like: Vec<&'static Example>,
}

pub fn warming_request() -> Request {
    Request {
        messages: vec![("system", SYSTEM.into()), ("user", String::new())],
        fixed: 1,
        ..Request::default()
    }
}

impl Step<'_> {
    /// A command to read a table's header, if this step needs its columns and has not seen them.
    pub fn peek(&self) -> Option<String> {
        let table = hints::table(self.clause, self.turn.place.listing)?;
        let is_needed = self.examples(0).iter().any(|example| example.uses_columns());
        let quoted = format!("'{}'", table.replace('\'', r"'\''"));
        (is_needed && self.turn.runs_for(PEEK_REASON).is_empty())
            .then(|| format!("head -n 1 -- {quoted}"))
    }

    /// A command that passes the checks and has not been tried, if the model can find one.
    pub async fn command(&self, session: &mut Session<'_>) -> Result<Option<String>> {
        let tried = self.turn.runs_for(self.clause);
        // Where a command ran and did no good, one other idea is enough.
        let attempts = if tried.is_empty() { 0..TRIES } else { 1..2 };
        for attempt in attempts {
            let examples = self.examples(attempt);
            let Some(text) = session.draft(&self.request(examples, attempt)).await? else {
                continue;
            };
            let text = check::avoiding_git_folder(&text, self.clause, self.turn.place.listing);
            let is_new = !tried.iter().any(|run| run.command == text);
            let command = Command::parse(&text).filter(|command| command.suits(self.clause));
            if is_new && command.is_some() && !self.copies_from(examples, &text) {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    fn examples(&self, attempt: usize) -> &[&'static Example] {
        &self.like[..self.like.len().min(EXAMPLES + attempt)]
    }

    fn names(&self) -> Vec<String> {
        hints::names(self.clause, self.turn.place.listing)
    }

    fn request(&self, examples: &[&Example], attempt: usize) -> Request {
        let mut script = String::from("```bash\n");
        // The likest comes last, where it is heeded most.
        for example in examples.iter().rev() {
            let _ = write!(script, "# {}\n{}\n\n", example.request(), example.command);
        }
        script += &self.earlier_steps();
        let _ = writeln!(script, "# {}", self.comment());
        let task = format!("{}\nWrite the commands.", one_line(self.standing_orders, 400));
        Request {
            messages: vec![
                ("system", SYSTEM.into()),
                ("user", task.trim().into()),
                ("assistant", script),
            ],
            fixed: 1,
            grammar: Some(GRAMMAR),
            max_tokens: MAX_TOKENS,
            attempt,
        }
    }

    /// What "it" and "them" may refer to.
    fn earlier_steps(&self) -> String {
        let mut script = String::new();
        let previous = self
            .turn
            .previous
            .as_ref()
            .filter(|_| self.done.is_empty() && wording::refers_back(self.clause));
        if let Some((previous, command)) =
            previous.and_then(|previous| Some((previous, previous.command.as_ref()?)))
        {
            let (question, answer) =
                (one_line(previous.question, 200), one_line(previous.answer, 120));
            let _ = write!(script, "# {question}\n{}\n# => {answer}\n\n", one_line(command, 300));
        }
        for run in self.done.iter().rev().take(2).rev() {
            let _ = write!(script, "# {}\n{}\n\n", one_line(&run.reason, 200), run.command);
        }
        script
    }

    fn comment(&self) -> String {
        let mut facts = self.names();
        let header = self
            .turn
            .runs_for(PEEK_REASON)
            .pop()
            .filter(|_| hints::table(self.clause, self.turn.place.listing).is_some());
        facts.extend(
            header.into_iter().flat_map(|run| hints::columns(self.clause, &run.result.output)),
        );
        let failed = self.turn.runs_for(self.clause).pop();
        facts.extend(
            failed
                .map(|_| "look in the subfolders too".to_owned())
                .filter(|_| wording::is_question(self.clause)),
        );
        let request = wording::without_courtesy(self.clause).trim_end_matches(['?', '.']);
        let comment = if facts.is_empty() {
            request.to_owned()
        } else {
            format!("{request} ({})", facts.join(", "))
        };
        one_line(&comment, usize::MAX)
    }

    /// Whether the command has a name that belongs to an example, and that the user never gave.
    fn copies_from(&self, examples: &[&Example], command: &str) -> bool {
        let known =
            format!("{} {} {}", self.turn.question.text, self.comment(), self.earlier_steps())
                .to_lowercase();
        let is_foreign = |particular: &str| {
            particular.len() > 2
                && particular.contains(char::is_alphabetic)
                && !known.contains(&particular.to_lowercase())
        };
        examples
            .iter()
            .flat_map(|example| example.particulars())
            .any(|own| is_foreign(own) && command.contains(own))
    }
}
