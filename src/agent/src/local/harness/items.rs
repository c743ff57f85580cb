//! The parts of a request that a command may have to repeat.

use super::wording::{self, Kind};
use super::{hints, retrieve, terms};
use std::ops::Range;

const LONGEST_PHRASE: usize = 10;
const JOINING: &str = "to into from in with as up out at than then called named saying says containing contains whose text word";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    File,
    Folder,
    Extension,
    Number,
    Column,
    /// Text to be taken as it is.
    Quoted,
    Word,
    Phrase,
}

#[derive(Clone)]
pub struct Item {
    pub role: Role,
    /// As the user wrote it.
    pub text: String,
    /// As a command has it.
    pub value: String,
    /// Which of the request's words it takes.
    pub span: Range<usize>,
    /// The word before it, articles aside.
    pub after: String,
    /// It is in the directory.
    pub exists: bool,
    /// A command without it cannot be what was asked.
    pub is_needed: bool,
    /// No example has this word, so it is probably a name.
    pub is_strange: bool,
}

impl Item {
    fn new(role: Role, text: &str, value: &str, span: Range<usize>) -> Item {
        let is_strange =
            role == Role::Column || role == Role::Word && retrieve::familiarity(text) == 0.0;
        let is_name = is_strange
            && text.contains(|one: char| one.is_uppercase() || one.is_numeric() || one == '_');
        let is_needed = is_name || !matches!(role, Role::Word | Role::Phrase | Role::Column);
        let (text, value) = (text.into(), value.into());
        Item { role, text, value, span, after: String::new(), exists: false, is_needed, is_strange }
    }

    /// What "it" stands for in the word at `index`.
    pub fn referent(name: &str, is_folder: bool, index: usize) -> Item {
        let role = if is_folder { Role::Folder } else { Role::File };
        // Not every "it" is a file.
        Item { is_needed: false, exists: true, ..Item::new(role, name, name, index..index + 1) }
    }

    pub fn overlaps(&self, other: &Item) -> bool {
        self.span.start < other.span.end && other.span.start < self.span.end
    }
}

/// `header` is the first lines of the table that the request is about.
pub fn of(request: &str, listing: &[String], header: Option<&str>) -> Vec<Item> {
    let kinds = wording::kinds(request, listing);
    let meanings = hints::meanings(request, listing);
    let mut items = Vec::new();
    for (index, ((word, kind), (_, meant))) in kinds.iter().zip(meanings).enumerate() {
        let text = word.trim_matches(['"', '\'', '`']);
        let item = |role, value: &str| {
            let mut before = kinds[..index].iter().rev().map(|(word, _)| *word);
            let is_article =
                |word: &&str| role != Role::Number && wording::is_among(word, "the a my file");
            let after = before.find(|word| !is_article(word)).unwrap_or_default().into();
            let exists = listing.iter().any(|name| name.trim_end_matches('/') == value);
            Item { after, exists, ..Item::new(role, text, value, index..index + 1) }
        };
        // In quotes, a name that is listed may still be only text.
        items.extend((text != *word && *kind != Kind::Quoted).then(|| item(Role::Quoted, text)));
        match (kind, meant) {
            (Kind::Extension(extension), _) => items.push(item(Role::Extension, extension)),
            (Kind::File, meant) => {
                // A file can be called "current" or "install".
                let is_needed =
                    text.contains('.') || retrieve::familiarity(text) == 0.0 && has_content(text);
                items
                    .push(Item { is_needed, ..item(Role::File, meant.as_deref().unwrap_or(text)) });
            }
            (Kind::Folder, _) => {
                items.push(item(Role::Folder, text.strip_suffix('/').unwrap_or(text)))
            }
            (Kind::Number(digits), _) => items.push(item(Role::Number, digits)),
            (Kind::Quoted, _) => items.push(item(Role::Quoted, text.trim_start_matches('$'))),
            (Kind::Plain, meant) => {
                items
                    .extend(meant.map(|name| Item { is_needed: false, ..item(Role::File, &name) }));
                let column = header.and_then(|header| hints::column(text, header));
                items.extend(column.map(|number| item(Role::Column, &number.to_string())));
                // The first word is the verb, or asks the question.
                items
                    .extend((index > 0 && has_content(text)).then(|| item(Role::Word, bare(text))));
            }
        }
    }
    items.extend(phrases(request, &kinds));
    let implied = header.and_then(hints::only_quantity).map(|number| number.to_string());
    if let Some(number) = implied.filter(|number| {
        !items.iter().any(|item| item.role == Role::Column && item.value == *number)
    }) {
        let after_all = kinds.len()..kinds.len() + 1;
        items.push(Item { is_strange: false, ..Item::new(Role::Column, "", &number, after_all) });
    }
    items
}

/// The runs of several unquoted words that could be a text to write.
fn phrases(request: &str, kinds: &[(&str, Kind)]) -> Vec<Item> {
    let mut phrases = Vec::new();
    for start in (1..kinds.len()).filter(|&start| has_content(kinds[start].0)) {
        let run = kinds[start..]
            .iter()
            .take_while(|(_, kind)| matches!(kind, Kind::Plain | Kind::Number(_)));
        for ((last, _), end) in run.take(LONGEST_PHRASE).zip(start + 1..).skip(1) {
            let text = &request[wording::offset(request, kinds[start].0)
                ..wording::offset(request, last) + last.len()];
            phrases.extend(
                (!wording::is_among(last, JOINING))
                    .then(|| Item::new(Role::Phrase, text, text, start..end)),
            );
        }
    }
    phrases
}

/// "Ada" for "Ada's", and "TODO" for "TODOs".
fn bare(word: &str) -> &str {
    let capitals = word
        .strip_suffix('s')
        .filter(|rest| rest.len() > 1 && rest.chars().all(char::is_uppercase));
    word.strip_suffix("'s").or(capitals).unwrap_or(word)
}

fn has_content(word: &str) -> bool {
    !terms::plain(word).is_empty() && !wording::is_among(word, JOINING)
}
