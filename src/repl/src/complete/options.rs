//! A program's options, read from its manual or from its `--help`.

use crate::editor::Candidate;
use crate::{aside, text};
use aish_route::{Meaning, ShellView, View};
use aish_shell::Shell;
use std::collections::HashMap;
use std::time::Duration;

const TIME_FOR_HELP: Duration = Duration::from_secs(3);

/// What has been read so far, by command and subcommand.
#[derive(Default)]
pub struct Documented(HashMap<Vec<String>, Vec<Candidate>>);

impl Documented {
    /// The options that begin with `prefix`, of the command whose `words` precede it.
    pub fn options(&mut self, shell: &mut Shell, words: &[String], prefix: &str) -> Vec<Candidate> {
        let is_subcommand = |word: &String| {
            word.starts_with(char::is_alphabetic)
                && word.chars().all(|c| c.is_alphanumeric() || c == '-')
        };
        let command =
            &words[..words.len().min(1 + usize::from(words.get(1).is_some_and(is_subcommand)))];
        if !self.0.contains_key(command) {
            let Some(options) = read(shell, command) else { return Vec::new() };
            self.0.insert(command.to_vec(), options);
        }
        self.0[command].iter().filter(|option| option.text.starts_with(prefix)).cloned().collect()
    }

    /// Gives descriptions to options that a completer found.
    pub fn describe(&mut self, shell: &mut Shell, words: &[String], found: &mut [Candidate]) {
        let known = self.options(shell, words, "-");
        for candidate in found.iter_mut().filter(|candidate| candidate.description.is_empty()) {
            let name = candidate.text.trim_end_matches('=');
            if let Some(known) = known.iter().find(|known| known.text.trim_end_matches('=') == name)
            {
                candidate.description.clone_from(&known.description);
            }
        }
    }
}

/// `None` if there are none, or if the user would not wait.
fn read(shell: &mut Shell, command: &[String]) -> Option<Vec<Candidate>> {
    let name = command.first()?;
    let page = name.rsplit('/').next()?;
    let pages = command
        .get(1)
        .map(|subcommand| format!("{page}-{subcommand}"))
        .into_iter()
        .chain([page.into()]);
    let found = |text: Vec<u8>| Some(parse(&text)).filter(|options| !options.is_empty());
    for page in pages {
        let man = format!("MANWIDTH=250 command man -S 1:8:6 -- {}", aside::quote(&page));
        if let Some(options) = found(aside::output(shell, &man)?) {
            return Some(options);
        }
    }
    // A program may do anything when it is given `--help`, so the kernel lets it only look.
    let is_program =
        !matches!(ShellView::new(shell).meaning(&text::encode(name))?, Meaning::Function);
    let help = format!("command {} --help 2>&1", aside::quote(name));
    found(is_program.then(|| aish_gate::look(shell, &help, TIME_FOR_HELP))??)
}

/// Finds lines such as `-a, --all[=WHEN]   what it does`, whose description may be on the next.
fn parse(text: &[u8]) -> Vec<Candidate> {
    let text = text::decode(&crate::recorder::plain_text(text));
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    let mut options: Vec<Candidate> = Vec::new();
    while let Some(line) = lines.next() {
        let (names, description) = split_entry(line);
        let below = lines.peek().filter(|next| description.is_empty() && !next.starts_with('-'));
        let description = below.unwrap_or(&description).split(". ").next().unwrap_or_default();
        for name in names.split([' ', ',', '|']).filter_map(option_name) {
            if !options.iter().any(|known| known.text == name) {
                options.push(Candidate {
                    text: name.into(),
                    ending: if name.ends_with('=') { "" } else { " " }.into(),
                    label: name.into(),
                    description: text::printable(description.as_bytes()),
                });
            }
        }
    }
    options
}

/// An entry's options with their operands, and the description that follows them.
fn split_entry(line: &str) -> (&str, &str) {
    let (names, rest) =
        line.split_once("  ").or_else(|| line.split_once('\t')).unwrap_or((line, ""));
    // What follows the last option after one space may be its operand, or already prose.
    let last = names.rfind(", -").map_or(0, |at| at + 2);
    let is_prose = |text: &str| {
        let first = text.split_once(' ').map_or("", |(first, _)| first);
        first.contains(char::is_lowercase) && first.starts_with(char::is_alphabetic)
    };
    match names[last..].split_once(' ') {
        _ if !line.starts_with('-') => ("", ""),
        Some((_, prose)) if is_prose(prose) && rest.is_empty() => {
            (&names[..names.len() - prose.len()], prose)
        }
        _ => (names, rest.trim_start()),
    }
}

/// The option that a word begins with, with its `=` if it needs one.
fn option_name(word: &str) -> Option<&str> {
    let end =
        word.find(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).unwrap_or(word.len());
    let is_option = word.starts_with('-') && !word[..end].trim_start_matches('-').is_empty();
    is_option.then(|| &word[..end + usize::from(word[end..].starts_with('='))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_found_in_both_layouts() {
        let help = "Usage: tool [-x]\n  -a, --all     show all. Really\n  --color[=WHEN]\n      paint it\n\
                    - a list item\n  -o FILE, --out=FILE  write there\n  -q be very quiet indeed\n";
        let found: Vec<_> = parse(help.as_bytes())
            .iter()
            .map(|o| format!("{} {}", o.text, o.description))
            .collect();
        let expected = [
            "-a show all",
            "--all show all",
            "--color paint it",
            "-o write there",
            "--out= write there",
            "-q be very quiet indeed",
        ];
        assert_eq!(found, expected);
    }
}
