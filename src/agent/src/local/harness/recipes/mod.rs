//! The commands for everyday requests, put together from what a request was found to be about.
//!
//! Asked to adapt an example, a small model also changes what was right. So the common kinds of
//! request have a recipe, and the model writes commands only for the rest. `book.txt` has the format.

mod arithmetic;
mod field;
mod filter;
mod git;
mod lines;
mod lookup;
mod names;
mod operand;
mod rewording;
mod rows;
mod selection;
mod setting;
mod table;
mod targets;
mod traits;

pub use field::is_name as is_field;

use super::check::Command;
use super::quoting;
use super::scene::{Look, Scene};
use std::sync::LazyLock;

struct Recipe {
    conditions: Vec<&'static str>,
    template: &'static str,
}

pub enum Plan {
    Look(Look),
    Command(String),
}

static BOOK: LazyLock<Vec<Recipe>> = LazyLock::new(|| {
    let conditions =
        |text: &'static str| text.split(", ").map(str::trim).filter(|one| !one.is_empty());
    let (mut recipes, mut section) = (Vec::new(), "");
    for line in include_str!("book.txt").lines().filter(|line| !line.starts_with('#')) {
        match line.split_once("=> ") {
            Some((own, template)) => recipes.push(Recipe {
                conditions: conditions(section).chain(conditions(own)).collect(),
                template,
            }),
            None if line.is_empty() => {}
            None => section = line.trim_matches(['[', ']']),
        }
    }
    recipes
});

/// What the first recipe that fits has to run next.
pub fn plan(scene: &Scene) -> Option<Plan> {
    BOOK.iter().find_map(|recipe| {
        let command = recipe.fill(scene);
        scene.wanted().map(Plan::Look).or(command.map(Plan::Command))
    })
}

pub fn can_fill(operand: &str, scene: &Scene) -> bool {
    operand::value(operand, scene).is_some()
}

impl Recipe {
    fn fill(&self, scene: &Scene) -> Option<String> {
        // Operands may need a look, so the words are asked first.
        let (operands, cues): (Vec<_>, Vec<_>) =
            self.conditions.iter().partition(|condition| condition.ends_with('>'));
        cues.into_iter()
            .chain(operands)
            .all(|condition: &&str| holds(condition, scene))
            .then_some(())?;
        let text = saved(expand(self.template, scene)?, scene)?;
        let command = Command::parse(&text)?;
        (command.suits(scene.sentence) && scene.is_all_in(&text)).then_some(text)
    }
}

fn holds(condition: &str, scene: &Scene) -> bool {
    if let Some(opposite) = condition.strip_prefix('!') {
        !holds(opposite, scene)
    } else if let Some(cues) = condition.strip_prefix('^') {
        scene.sentence.orders(cues)
    } else if let Some(name) = condition.strip_prefix('<') {
        can_fill(name.trim_end_matches('>'), scene)
    } else {
        scene.sentence.has(condition)
    }
}

/// A look whose result is to be kept, with the redirection that keeps it.
fn saved(command: String, scene: &Scene) -> Option<String> {
    let Some(target) = targets::output(scene)
        .filter(|_| Command::parse(&command).is_some_and(|own| !own.changes_things()))
    else {
        return targets::diverted(&command, scene).or(Some(command));
    };
    let redirection =
        if scene.sentence.orders("append") && scene.sentence.has("append|add") && target.exists {
            ">>"
        } else {
            ">"
        };
    // Writing to a file that is also read would empty it first.
    let path = quoting::path(&target.entry.path);
    (!command.contains(&path)).then(|| {
        format!("{}{command} {redirection} {path}", targets::parent_made(&target.entry, scene))
    })
}

fn expand(template: &str, scene: &Scene) -> Option<String> {
    let (mut command, mut rest, mut is_quoted) = (String::new(), template, false);
    while let Some((before, name, after)) = next_operand(rest) {
        command += before;
        is_quoted ^= before.matches('\'').count() % 2 == 1;
        rest = after;
        let value = if name == "each" {
            let action;
            (action, rest) = after.split_once("</each>")?;
            selection::Selection::to_change(scene)?.apply(&expand(action, scene)?)
        } else {
            operand::value(name, scene)?
        };
        command += &if is_quoted { value.replace('\'', r"'\''") } else { value.clone() };
        // An operand that comes to nothing takes its space with it.
        if value.is_empty()
            && !is_quoted
            && command.ends_with(' ')
            && (rest.is_empty() || rest.starts_with(' '))
        {
            command.pop();
        }
    }
    Some(command + rest)
}

/// The text before the next `<name>`, the name, and the text after it.
fn next_operand(template: &str) -> Option<(&str, &str, &str)> {
    template.match_indices('<').find_map(|(at, _)| {
        let (name, after) = template[at + 1..].split_once('>')?;
        let is_name =
            !name.is_empty() && name.chars().all(|one| one.is_ascii_lowercase() || one == '-');
        is_name.then_some((&template[..at], name, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::local::harness::english::{Sentence, clauses};
    use crate::local::harness::scene::Tree;
    use crate::local::harness::turn::{Run, Turn};
    use aish_protocol::{Question, ToolResult};
    use std::path::Path;

    const ROUNDS: usize = 400;

    /// Plans for a request in `folder`, and runs only the looks.
    fn planned(request: &str, folder: &Path) -> Vec<(Sentence, String)> {
        let question = Question { text: request.into(), ..Question::default() };
        let tree = Tree::survey(folder);
        let command = |clause: &Sentence| {
            let mut looks: Vec<(String, ToolResult)> = Vec::new();
            loop {
                let runs = looks.iter().map(|(command, result)| Run {
                    reason: String::new(),
                    command: command.clone(),
                    result,
                });
                let turn = Turn {
                    question: &question,
                    context: None,
                    standing_orders: "",
                    runs: runs.collect(),
                    previous: None,
                };
                let look = match plan(&Scene::new(&turn, &tree, clause, &[]))? {
                    Plan::Command(command) => return Some(command),
                    Plan::Look(look) => look.command,
                };
                assert!(
                    looks.len() < 8 && !Command::parse(&look).expect(&look).changes_things(),
                    "{request}: {look}"
                );
                let output = std::process::Command::new("bash")
                    .args(["-c", &look])
                    .current_dir(folder)
                    .output()
                    .unwrap();
                looks.push((look, ToolResult::succeeded(String::from_utf8_lossy(&output.stdout))));
            }
        };
        clauses(request)
            .into_iter()
            .filter_map(|clause| command(&clause).map(|command| (clause, command)))
            .collect()
    }

    #[test]
    fn no_jumble_of_words_panics_or_makes_a_question_change_anything() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("logs")).unwrap();
        for (name, text) in [
            ("logs/é.log", "9:00 ERROR née=3\n"),
            ("a.csv", "id,pay\n1,2\n"),
            ("b c.ini", "[s]\nport = 1\n"),
            ("e.json", ""),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let cues =
            BOOK.iter().flat_map(|recipe| &recipe.conditions).filter(|own| !own.contains('<'));
        let cues: Vec<_> = cues
            .flat_map(|own| own.trim_start_matches(['!', '^']).split('|'))
            .map(|cue| cue.replace('\'', ""))
            .collect();
        let others: Vec<_> = "a.csv é.log logs b c.ini e.json new.txt pay port née ERROR 3 5MB \
            to in and the , ? it \"$(x)\" ' *.log except which İ"
            .split(' ')
            .collect();
        let (mut random, mut planned_any) = (fastrand::Rng::with_seed(9), 0);
        for _ in 0..ROUNDS {
            let length = random.usize(1..9);
            let mut word = || {
                if random.bool() {
                    cues[random.usize(..cues.len())].as_str()
                } else {
                    others[random.usize(..others.len())]
                }
            };
            let request = (0..length).map(|_| word()).collect::<Vec<_>>().join(" ");
            for (clause, command) in planned(&request, folder.path()) {
                planned_any += 1;
                assert!(
                    clause.wants_change() || !Command::parse(&command).unwrap().changes_things(),
                    "{request}: {command}"
                );
            }
        }
        assert!(planned_any > ROUNDS / 10);
    }

    #[test]
    fn every_operand_in_the_book_exists() {
        assert!(BOOK.len() > 100);
        for recipe in BOOK.iter() {
            for mut text in recipe.conditions.iter().copied().chain([recipe.template]) {
                while let Some((_, name, rest)) = next_operand(text) {
                    assert!(name == "each" || operand::named(name).is_some(), "<{name}>");
                    text = rest;
                }
            }
        }
    }
}
