//! What "it" stands for.

use super::items::Item;
use super::turn::{Run, Turn};
use super::wording::{self, Kind, is_among};

/// The file or folder that the clause's pronoun refers to: from the step before, or else the turn before.
pub fn of(turn: &Turn, clause: &str, before: Option<&Run>) -> Option<Item> {
    let words = wording::words(clause);
    let is_pronoun = |index: &usize| match *index {
        0 => false,
        // "Is there" points nowhere, and "that" may begin a clause.
        _ if is_among(words[*index], "there that") => {
            index + 1 == words.len() && !wording::is_question(clause)
        }
        _ => is_among(words[*index], "it"),
    };
    let index = (0..words.len()).rfind(is_pronoun)?;
    let (name, is_folder) = match before {
        Some(run) => {
            let is_used =
                |word: &&str| run.command.split([' ', '\'', '/']).skip(1).any(|own| own == *word);
            let name = wording::words(&run.reason).into_iter().rfind(is_used)?;
            (name, wording::kind(name, None, turn.place().listing) == Kind::Folder)
        }
        None => {
            let previous = turn.previous.as_ref()?;
            (only_file(previous.answer).or_else(|| only_file(previous.question))?, false)
        }
    };
    Some(Item::referent(name, is_folder, index))
}

fn only_file(text: &str) -> Option<&str> {
    let mut files = wording::kinds(text, &[]);
    files.retain(|(_, kind)| *kind == Kind::File);
    files.dedup();
    (files.len() == 1).then(|| files[0].0.trim_matches(['`', '"', '\'']))
}
