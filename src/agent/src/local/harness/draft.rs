//! Asking the model for a command, after the examples as if they were earlier turns.

use super::condense::one_line;
use super::examples::Example;
use super::plan::Step;
use super::session::{Request, SYSTEM, Session};
use super::{hints, wording};
use crate::Result;

const MAX_TOKENS: usize = 80;

/// One line, with its quotes closed.
const ANY_COMMAND: &str =
    r#"start: /[a-zA-Z.\/\[({]([^\n'"`\\]|\\[^\n]|'[^'\n]*'|"([^"\\\n]|\\[^\n])*")*\n?/"#;

/// A command of the model's own.
pub async fn write(
    session: &mut Session<'_>,
    step: &Step<'_>,
    examples: &[&Example],
    attempt: usize,
) -> Result<Option<String>> {
    let messages = messages(step, examples);
    session
        .draft(&Request {
            messages,
            grammar: Some(ANY_COMMAND.into()),
            max_tokens: MAX_TOKENS,
            attempt,
            fixed: 0,
        })
        .await
}

/// The one of `choices` that the model would write.
pub async fn choose(
    session: &mut Session<'_>,
    step: &Step<'_>,
    examples: &[&Example],
    mut choices: Vec<String>,
) -> Result<Option<String>> {
    if choices.len() == 1 {
        return Ok(choices.pop());
    }
    let (shared, rests) = telling_parts(&choices);
    let literals: Vec<_> =
        rests.iter().map(|rest| serde_json::Value::from(*rest).to_string()).collect();
    let mut messages = messages(step, examples);
    messages.push(("assistant", shared.into()));
    let grammar = Some(format!("start: {}", literals.join(" | ")));
    let written = session
        .draft(&Request { messages, grammar, max_tokens: MAX_TOKENS, ..Request::default() })
        .await?;
    let chosen = rests.iter().position(|rest| written.as_deref() == Some(rest.trim()));
    Ok(Some(choices.swap_remove(chosen.unwrap_or(0))))
}

/// The words with which all of the choices begin, and of each just enough more to tell it from
/// the others. Reading a token is eight times as quick as writing one.
fn telling_parts(choices: &[String]) -> (&str, Vec<&str>) {
    let agreement = |left: &str, right: &str| {
        left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count()
    };
    let first = &choices[0];
    let common = choices.iter().map(|choice| agreement(first, choice)).min().unwrap_or(0);
    let start = first[..first.floor_char_boundary(common)].rfind(' ').unwrap_or(0);
    let rest = |choice: &'_ String| {
        let others = choices.iter().filter(|other| *other != choice);
        let differs = others.map(|other| agreement(choice, other)).max().unwrap_or(0);
        let from = choice.ceil_char_boundary(choice.len().min(differs + 1));
        start..choice[from..].find(' ').map_or(choice.len(), |space| from + space)
    };
    (&first[..start], choices.iter().map(|choice| &choice[rest(choice)]).collect())
}

fn messages(step: &Step, examples: &[&Example]) -> Vec<(&'static str, String)> {
    // The likest comes last, where it is heeded most.
    let mut pairs: Vec<_> = examples
        .iter()
        .rev()
        .map(|example| (example.request(), example.command.to_owned()))
        .collect();
    let mut facts = hints::names(step.clause, step.turn.place().listing);
    let previous = step
        .turn
        .previous
        .as_ref()
        .filter(|_| step.done.is_empty() && wording::refers_back(step.clause));
    if let Some((previous, command)) =
        previous.and_then(|previous| Some((previous, previous.command.as_ref()?)))
    {
        pairs.push((one_line(previous.question, 200), one_line(command, 300)));
        facts.push(format!("that gave: {}", one_line(previous.answer, 120)));
    }
    pairs.extend(step.done.last().map(|run| (one_line(&run.reason, 200), run.command.clone())));
    facts.extend(step.header().into_iter().flat_map(|header| hints::columns(step.clause, header)));
    if let Some(run) = step.turn.runs_for(step.clause).pop() {
        facts.push(format!("another way than {}", one_line(&run.command, 120)));
    }
    let request = wording::without_courtesy(step.clause).trim_end_matches(['?', '.']);
    let request = if facts.is_empty() {
        request.to_owned()
    } else {
        format!("{request} ({})", facts.join(", "))
    };
    let system = format!("{SYSTEM} {}", one_line(step.turn.standing_orders, 400));
    let mut messages = vec![("system", system.trim_end().to_owned())];
    messages.extend(
        pairs.into_iter().flat_map(|(asked, command)| [("user", asked), ("assistant", command)]),
    );
    messages.push(("user", one_line(&request, usize::MAX)));
    messages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_writes_only_where_the_choices_differ() {
        let choices =
            ["grep -i né a.c", "grep -i né a.c | wc -l", "grep -i nè a.c"].map(String::from);
        assert_eq!(telling_parts(&choices), ("grep -i", vec![" né a.c", " né a.c |", " nè"]));
    }
}
