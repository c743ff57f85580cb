//! The model's own command, for a step that no recipe fits.

mod examples;
mod meaning;
mod retrieve;

pub use meaning::Encoder;

use super::check::Command;
use super::condense::one_line;
use super::quoting;
use super::recipes::Plan;
use super::scene::Scene;
use super::session::{Request, SYSTEM, Session};
use super::turn::Run;
use crate::Result;
use examples::Example;

const MAX_TOKENS: usize = 80;
const EXAMPLES: usize = 4;

/// One line, with its quotes closed.
const ANY_COMMAND: &str =
    r#"start: /[a-zA-Z.\/\[({]([^\n'"`\\]|\\[^\n]|'[^'\n]*'|"([^"\\\n]|\\[^\n])*")*\n?/"#;

/// A command that passes the checks and has not been tried, if the model writes one.
pub async fn plan(
    session: &mut Session<'_>,
    scene: &Scene<'_>,
    tried: Option<&Run<'_>>,
) -> Result<Option<Plan>> {
    let facts = facts(scene);
    if let Some(look) = scene.wanted() {
        return Ok(Some(Plan::Look(look)));
    }
    let request = spelt_out(scene);
    // A repair has the failed command for its example, so that nothing is read twice.
    let examples = match tried {
        Some(_) => Vec::new(),
        None => retrieve::likest(&request, scene, &mut session.encoder, EXAMPLES).await,
    };
    let mut messages = messages(scene, &examples, &request, &facts);
    if let Some(run) = tried {
        let outcome = Some(run.complaint())
            .filter(|_| !run.result.output.trim().is_empty())
            .unwrap_or("no output");
        messages.push(("assistant", one_line(&run.command, 300)));
        messages.push(("user", format!("That gave: {}. Try another way.", one_line(outcome, 120))));
    }
    let request =
        Request { messages, grammar: Some(ANY_COMMAND.into()), max_tokens: MAX_TOKENS, fixed: 0 };
    let is_new = |text: &String| tried.is_none_or(|run| run.command != *text);
    Ok(session
        .draft(&request)
        .await?
        .filter(|text| is_new(text) && is_sound(text, scene, &examples))
        .map(Plan::Command))
}

/// The step, with whole paths in the place of the names that it shortens.
fn spelt_out(scene: &Scene) -> String {
    let mut text = scene.sentence.text.clone();
    let mut mentions: Vec<_> = scene.mentions.iter().filter(|own| own.exists).collect();
    mentions.dedup_by_key(|own| own.words.start);
    for own in mentions.iter().rev() {
        let words = &scene.sentence.words[own.words.clone()];
        let place = words[0].place.start..words[words.len() - 1].place.end;
        text.replace_range(
            place,
            &format!(
                "{}{}",
                quoting::path(&own.entry.path),
                if own.entry.is_folder { "/" } else { "" }
            ),
        );
    }
    text.trim_end_matches(['?', '.']).to_owned()
}

/// What the model could not guess: which file is meant, and what is in it.
fn facts(scene: &Scene) -> Vec<String> {
    let Some(file) = scene.likely_file() else { return Vec::new() };
    let mut facts = Vec::from_iter(
        scene.named_files().is_empty().then(|| format!("the file is {}", file.path)),
    );
    let (lines, needles) = (scene.sample(file).unwrap_or_default(), scene.needles());
    if file.path.ends_with(".csv") {
        let names = lines.first().into_iter().flat_map(|header| header.split(',')).take(12);
        facts.extend(names.zip(1..).map(|(name, number)| format!("{name:.30} is ${number}")));
    } else {
        let topics_in = |line: &&&str| needles.iter().filter(|needle| needle.is_in(line)).count();
        facts.extend(
            lines
                .iter()
                .rev()
                .max_by_key(topics_in)
                .map(|line| format!("one line is: {}", one_line(line.trim(), 100))),
        );
    }
    facts
}

/// The examples, as if they were earlier turns, and then the request.
fn messages(
    scene: &Scene,
    examples: &[&Example],
    request: &str,
    facts: &[String],
) -> Vec<(&'static str, String)> {
    // The likest comes last, where it is heeded most.
    let mut pairs: Vec<_> = examples
        .iter()
        .rev()
        .map(|example| (example.request(), example.command.to_owned()))
        .collect();
    let previous = scene
        .turn
        .previous
        .as_ref()
        .filter(|_| scene.earlier.run.is_none() && scene.sentence.refers_back());
    pairs.extend(previous.and_then(|previous| {
        Some((one_line(previous.question, 200), one_line(previous.command.as_ref()?, 300)))
    }));
    pairs.extend(
        scene.earlier.run.map(|run| (one_line(&run.reason, 200), one_line(&run.command, 300))),
    );
    let system = format!("{SYSTEM} {}", one_line(scene.turn.standing_orders, 400));
    let mut messages = vec![("system", system.trim_end().to_owned())];
    messages.extend(
        pairs.into_iter().flat_map(|(asked, command)| [("user", asked), ("assistant", command)]),
    );
    let facts = if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
    messages.push(("user", one_line(&format!("{request}{facts}"), usize::MAX)));
    messages
}

/// Whether the command can run, has the user's names, and has none of an example's.
fn is_sound(text: &str, scene: &Scene, examples: &[&Example]) -> bool {
    let Some(command) = Command::parse(text) else { return false };
    let asked = scene.turn.question.text.to_lowercase();
    let is_known = |own: &str| {
        asked.contains(&own.to_lowercase())
            || scene.tree.entries.iter().any(|entry| entry.name() == own)
    };
    let is_foreign =
        |own: &str| own.len() > 2 && own.contains(char::is_alphabetic) && !is_known(own);
    command.suits(scene.sentence)
        && command.changes_things() == scene.sentence.wants_change()
        && scene.is_all_in(text)
        && (scene.sentence.orders("run|execute") || !command.runs_foreign_code())
        && !examples
            .iter()
            .flat_map(|example| example.particulars())
            .any(|own| text.contains(own) && is_foreign(own))
}
