//! Looking a command over before it is proposed. This catches a model's slips; safety is the gate's.

use super::english::Sentence;
use aish_syntax::{Options, SpanKind, parse_program, spans};

const BUILTINS: &str = "[ . alias cd command echo export false kill printf pwd read source test true type ulimit umask unset";
const NEVER: &str = "sudo su nano vi vim emacs less more top htop watch";
const WRITERS: &str = "\
    cd chgrp chmod chown cp dd export gunzip gzip kill ln mkdir mv pkill rm rmdir tee touch truncate unzip zip";
const RUNNERS: &str = "bash cargo make node npm python python3 sh yarn";
const GIT_READERS: &str =
    "blame describe diff for-each-ref grep log ls-files rev-list rev-parse shortlog show status";
/// These list things, unless they are given a name.
const GIT_LISTERS: &str = "branch config remote tag";
const ANSWER_BY_STATUS: &str = "cmp diff grep pgrep zgrep test [ which";

/// A line that parses, as its simple commands.
pub struct Command<'a> {
    /// Each is a program and its arguments.
    parts: Vec<Vec<&'a str>>,
    /// The files that its output is redirected to.
    written: Vec<&'a str>,
}

impl<'a> Command<'a> {
    pub fn parse(text: &'a str) -> Option<Command<'a>> {
        parse_program(text.as_bytes(), &mut Options::default()).ok()?;
        let mut command = Command { parts: Vec::new(), written: Vec::new() };
        let mut is_output = false;
        for span in spans(text.as_bytes(), Options::default()) {
            let word = text.get(span.range)?;
            match (span.kind, command.parts.last_mut()) {
                (SpanKind::Command, _) => command.parts.push(vec![word]),
                (SpanKind::Argument, Some(part)) => part.push(word),
                (SpanKind::Redirect, _) => is_output = word.ends_with('>'),
                (SpanKind::Target, _) => {
                    command.written.extend((is_output && word != "/dev/null").then_some(word))
                }
                _ => {}
            }
        }
        (!command.parts.is_empty()).then_some(command)
    }

    /// Whether it can run here, and does no more than the kind of thing that was asked.
    pub fn suits(&self, request: &Sentence) -> bool {
        let only_asks =
            request.is_question() || request.orders("looking") && !request.wants_change();
        self.missing_program().is_none()
            && !self.parts.iter().any(|part| is_among(part[0], NEVER))
            && !(only_asks && self.changes_things())
            && (!self.deletes()
                || request.orders("delete|clear|keep")
                || request.has("and delete|should be deleted|should be removed"))
    }

    pub fn missing_program(&self) -> Option<&'a str> {
        let exists =
            |name: &str| name.contains('/') || is_among(name, BUILTINS) || is_installed(name);
        self.parts.iter().map(|part| part[0]).find(|name| !exists(name))
    }

    /// Every argument and redirection's target, without its quotes.
    pub fn arguments(&self) -> Vec<String> {
        let words = self.parts.iter().flat_map(|part| &part[1..]).chain(&self.written);
        words.map(|word| word.trim_matches(['\'', '"']).to_owned()).collect()
    }

    /// Whether the program is run, directly or by the likes of `xargs`.
    pub fn runs(&self, program: &str) -> bool {
        self.invocations().any(|words| words[0] == program)
    }

    /// Whether it runs the project's own programs, which could do anything.
    pub fn runs_foreign_code(&self) -> bool {
        self.invocations().any(|words| {
            words[0].contains('/')
                || is_among(words[0], RUNNERS) && words.get(1) != Some(&"--version")
        })
    }

    pub fn answers_by_status(&self) -> bool {
        self.parts.last().is_some_and(|part| is_among(part[0], ANSWER_BY_STATUS))
    }

    pub fn changes_things(&self) -> bool {
        !self.written.is_empty() || self.deletes() || self.invocations().any(is_writer)
    }

    fn deletes(&self) -> bool {
        self.invocations().any(|words| words[0] == "rm" || words.contains(&"-delete"))
    }

    fn invocations(&self) -> impl Iterator<Item = &[&'a str]> {
        self.parts.iter().flat_map(|part| {
            let starts = (0..part.len()).filter(|&at| ["-exec", "xargs"].contains(&part[at]));
            let inner = starts
                .filter_map(|start| (start + 1..part.len()).find(|&at| !part[at].starts_with('-')));
            std::iter::once(&part[..]).chain(inner.map(|at| &part[at..]))
        })
    }
}

fn is_writer(words: &[&str]) -> bool {
    let has_option = |letter| {
        words[1..]
            .iter()
            .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
    };
    match words {
        [_, "--version"] => false,
        ["sed" | "gawk" | "perl", ..] => has_option('i'),
        ["sort" | "curl", ..] => has_option('o') || has_option('O'),
        ["tar", mode, ..] if mode.starts_with("--") => ["--create", "--extract"].contains(mode),
        ["tar", mode, ..] => !mode.contains('t'),
        ["unzip", ..] => !has_option('l'),
        ["git", "-C", _, rest @ ..] => is_writer(&[&["git"], rest].concat()),
        ["git", "stash", rest @ ..] => !matches!(rest, ["list" | "show", ..]),
        ["git", "remote", verb, ..] => !is_among(verb, "-v get-url show"),
        ["git", verb, rest @ ..] if is_among(verb, GIT_LISTERS) => {
            rest.iter().any(|word| !word.starts_with('-')) && *verb != "config"
        }
        ["git", verb, ..] => !is_among(verb, GIT_READERS),
        [program, ..] => is_among(program, WRITERS),
        [] => false,
    }
}

pub fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suits(command: &str, request: &str) -> bool {
        Command::parse(command).is_some_and(|command| command.suits(&Sentence::new(request)))
    }

    #[test]
    fn slips_are_caught() {
        assert!(suits("find . -name '*.x' 2>/dev/null | wc -l", "how many are there"));
        assert!(suits("find . -name '*.x' -exec rm {} +", "get rid of them"));
        assert!(!suits("find . -name '*.x' | xargs -r rm", "find them"));
        assert!(!suits("sort a > b", "what is in a") && !suits("sort -o a a", "show a sorted"));
        assert!(!suits("ls | no-such-program-here", "list them"));
        assert!(!suits("for x in *; do", "list them"));
    }
}
