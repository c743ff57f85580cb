//! Asking the model for a command.

use super::condense::one_line;
use super::examples::Example;
use super::facts::Facts;
use super::query::{self, Table};
use super::turn::Turn;
use super::words::topics;
use crate::Result;
use crate::local::session::{Request, Session};
use aish_store::Memory;

pub const SYSTEM: &str = "You turn a request into one short, exact bash command for Linux, to be run in the \
    current directory. Heed every word of the request. If it is a question of general knowledge, the command is: answer";
const ORDER: &str = "Write the command for each request.";
/// A line with its quotes closed, and no comment or backquote.
const LINE: &str = r#"/[a-zA-Z.\/\[({]([^\n'"\\#`]|\\[^\n]|'[^'\n`]*'|"([^"\\\n`]|\\[^\n])*")*/"#;
const MAX_TOKENS: usize = 70;
const MOST_MEMORIES: usize = 2;

/// Ways to ask, which lead the model into different mistakes. In each it goes on with a list of
/// requests and their commands, which a small model does better than it replies to one.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Labelled,
    /// The same, but the command must be one of the searches that this grammar allows.
    Search(&'a str),
    /// The requests are the comments of a script.
    Script,
    /// SQL about the table, in a list of queries or else alone.
    Query(Table<'a>, bool),
}

/// What the server should read before the first question comes.
pub fn warming_request() -> Request {
    let messages = vec![("system", SYSTEM.into()), ("user", ORDER.into())];
    Request { messages, keep: true, ..Request::default() }
}

/// The user's own examples and memories, and the last turn, which "it" may point to.
pub fn history(turn: &Turn) -> Vec<String> {
    let pair = |label, request, command| {
        format!("{label}: {} => {}", one_line(request, 200), one_line(command, 300))
    };
    let memories =
        turn.notes().lines().filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
    let asked = topics(&turn.question.text);
    let bears =
        |(_, fact): &(&str, &str)| 2 * topics(fact).intersection(&asked).count() >= asked.len();
    let remembered = memories.filter(bears).take(MOST_MEMORIES).map(|(name, fact)| {
        match Memory::as_example(name, fact) {
            Some((request, command)) => pair("The user approved", request, command),
            None => format!("The user has said: {}", one_line(fact, 200)),
        }
    });
    let previous = turn
        .previous
        .iter()
        .filter_map(|it| Some(pair("Just before", it.question, it.command.as_deref()?)));
    remembered.chain(previous).collect()
}

/// A command, and the probability that the model gave it. `mend` is an earlier one, and its fault.
pub async fn write(
    session: &mut Session<'_>,
    turn: &Turn<'_>,
    facts: &Facts,
    (form, examples): (Form<'_>, &[&Example]),
    mend: Option<(String, String)>,
) -> Result<Option<(String, f64)>> {
    let (mut list, [asking, giving, closing], end) = match form {
        Form::Query(table, is_in_list) => {
            return query::write(session, turn, table, is_in_list).await;
        }
        Form::Script => (String::from("```bash\n"), ["# ", "\n", "\n"], r"/\n/"),
        _ => (String::new(), ["Request: ", "\nCommand: `", "`\n\n"], r"/`\n{0,2}/"),
    };
    // The likest comes last, where it is heeded most.
    for example in examples.iter().rev() {
        let [request, command] = example.about(facts.file_for_examples(), facts.folder());
        list.extend([asking, &request, giving, &command, closing]);
    }
    let request = one_line(&turn.question.text, usize::MAX);
    list.extend([asking, &request, &facts.columns(), giving]);
    let system = format!("{SYSTEM}\n{}", one_line(turn.standing_orders, 400));
    let told = [history(turn), facts.told(), vec![ORDER.into()]].concat().join("\n");
    let mut messages = vec![("system", system.trim_end().into()), ("user", told)];
    if let Some((command, fault)) = mend {
        messages.push(("assistant", format!("{list}{command}`")));
        messages.push(("user", format!("{fault}\nWrite a correct command for: {request}")));
        list = "Command: `".into();
    }
    messages.push(("assistant", list));
    let line = if let Form::Search(grammar) = form { grammar } else { LINE };
    ask(session, messages, &format!("{line} {end}")).await
}

/// What the model goes on with, by a rule of Lark's, unless that is too long.
pub async fn ask(
    session: &mut Session<'_>,
    messages: Vec<(&'static str, String)>,
    rule: &str,
) -> Result<Option<(String, f64)>> {
    let grammar = Some(format!("start: {rule}"));
    let request =
        Request { messages, keep: true, grammar, max_tokens: MAX_TOKENS, tools: Vec::new() };
    let written = session.write(&request).await?;
    let command = written.text.trim_end_matches(['`', '\n']).trim().to_owned();
    Ok((!written.is_truncated).then_some((command, written.sureness)))
}

/// All that the model is told, examples apart.
pub fn known(turn: &Turn, facts: &Facts) -> String {
    [history(turn), facts.told(), vec![turn.question.text.clone()]].concat().join(" ")
}
