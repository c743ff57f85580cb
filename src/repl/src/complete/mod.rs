//! What Tab offers.

mod files;
mod options;
mod place;
mod programmed;

pub use options::Documented;

use crate::editor::{Candidate, Completions};
use crate::{commands, text, tokens};
use aish_shell::completion::{self, Action};
use aish_shell::{CommandKind, Shell};
use files::Wanted;
use place::{Place, Role};
use programmed::Outcome;

/// `documented` is there only under the name aish, as are `:commands` and feats.
pub fn complete(
    shell: &mut Shell,
    documented: Option<&mut Documented>,
    line: &str,
    cursor: usize,
) -> Completions {
    let before = &line[..cursor];
    let mut found = match documented.as_ref().and_then(|_| colon_command(before)) {
        Some(found) => found,
        None => {
            let place = Place::at_end_of(before);
            if let Some(found) = variables(shell, before, &place) {
                return found;
            }
            let outcome = match place.role {
                Role::Other => Outcome::Unspecified,
                _ => programmed::complete(shell, line, cursor, &place),
            };
            match outcome {
                Outcome::Found(found) => return found,
                Outcome::Nothing if !before[place.word_start..].starts_with('-') => {
                    Completions::default()
                }
                _ => by_role(shell, documented, before, &place),
            }
        }
    };
    sort(&mut found.candidates);
    found
}

/// For text that is not a command.
pub fn file_name(shell: &mut Shell, before: &str) -> Completions {
    let start = before.trim_end_matches(|c: char| !c.is_whitespace()).len();
    let mut found = files::complete(shell, before, start, Wanted::Any);
    sort(&mut found.candidates);
    found
}

fn sort(candidates: &mut Vec<Candidate>) {
    candidates
        .sort_by_cached_key(|c| (c.label.trim_start_matches('-').to_lowercase(), c.text.clone()));
    candidates.dedup_by(|a, b| a.text == b.text);
}

fn by_role(
    shell: &mut Shell,
    documented: Option<&mut Documented>,
    before: &str,
    place: &Place,
) -> Completions {
    let (start, word) = (place.word_start, &before[place.word_start..]);
    let words = place.wrapped_words();
    let is_option = place.role == Role::Argument && word.starts_with('-') && !word.contains('=');
    if is_option && let Some(documented) = documented {
        let words = if words.is_empty() { &place.words } else { words };
        return Completions { start, candidates: documented.options(shell, words, word) };
    }
    if place.role == Role::Other || !words.is_empty() {
        let moves =
            words.first().is_some_and(|name| ["cd", "pushd", "rmdir"].contains(&name.as_str()));
        return files::complete(
            shell,
            before,
            start,
            if moves { Wanted::Directories } else { Wanted::Any },
        );
    }
    let named = !word.is_empty() && !word.contains('/');
    match if named {
        command_names(shell, &tokens::unquote(word).0, documented.is_some())
    } else {
        Vec::new()
    } {
        none if none.is_empty() => files::complete(
            shell,
            before,
            start,
            if word.contains('/') { Wanted::Programs } else { Wanted::Directories },
        ),
        candidates => Completions { start, candidates },
    }
}

fn described(name: &str, description: &str) -> Candidate {
    let description = text::printable(description.as_bytes());
    Candidate { text: name.into(), ending: " ".into(), label: name.into(), description }
}

fn command_names(shell: &mut Shell, prefix: &str, with_feats: bool) -> Vec<Candidate> {
    let names = completion::generate(shell, Action::Command, &text::encode(prefix));
    let candidate = |name: &Vec<u8>| {
        let plain = text::decode(name);
        Some(match shell.command_kind(name)? {
            CommandKind::Alias => {
                described(&plain, &format!("alias for {}", text::decode(shell.aliases.get(name)?)))
            }
            CommandKind::Keyword => described(&plain, "keyword"),
            CommandKind::Function => described(&plain, "function"),
            CommandKind::Builtin => described(&plain, "builtin"),
            CommandKind::File(path) => {
                let text = files::file_candidate(&plain, false, None).text;
                Candidate { text, ..described(&plain, text::decode(&path).rsplit_once('/')?.0) }
            }
        })
    };
    let mut candidates: Vec<_> = names.iter().filter_map(candidate).collect();
    let home = crate::home(shell).ok().filter(|_| with_feats);
    let feats =
        home.iter().flat_map(aish_store::feats::list).filter(|feat| feat.name.starts_with(prefix));
    candidates.extend(feats.map(|feat| described(&feat.name, &feat.summary)));
    candidates
}

/// After `$` or `${`.
fn variables(shell: &Shell, before: &str, place: &Place) -> Option<Completions> {
    let lead = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let outside = lead.trim_end_matches('{').strip_suffix('$')?;
    if outside.ends_with('\\') || tokens::unquote(outside.get(place.word_start..)?).1 == Some('\'')
    {
        return None;
    }
    let candidate = |name: &Vec<u8>| {
        let shown = shell
            .var(name)
            .filter(|_| !aish_gate::redact::is_secret_variable(name))
            .unwrap_or_default();
        let description = text::printable(&shown[..shown.len().min(200)]);
        let ending = if lead.ends_with('{') { "}" } else { "" }.into();
        Candidate { ending, description, ..described(&text::decode(name), "") }
    };
    let names = shell.variable_names(&before.as_bytes()[lead.len()..]);
    Some(Completions { start: lead.len(), candidates: names.iter().map(candidate).collect() })
}

fn colon_command(before: &str) -> Option<Completions> {
    let typed = before.strip_prefix(':')?;
    let (start, all): (_, Vec<_>) = match typed.split_once(' ') {
        None => (
            1,
            commands::TABLE
                .iter()
                .map(|command| described(command.name, command.summary))
                .collect(),
        ),
        Some((name, argument)) => {
            let choices =
                Some(commands::find(name)?.choices).filter(|choices| !choices.is_empty())?;
            (
                before.len() - argument.len(),
                choices.iter().map(|choice| described(choice, "")).collect(),
            )
        }
    };
    let candidates =
        all.into_iter().filter(|candidate| candidate.text.starts_with(&before[start..]));
    Some(Completions { start, candidates: candidates.collect() })
}
