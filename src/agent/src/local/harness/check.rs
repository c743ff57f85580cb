//! Looking a command over before it is proposed. This catches a model's slips; safety is the gate's.

use super::wording::{self, is_among, mentions};
use aish_syntax::{Options, SpanKind, parse_program, spans};

const BUILTINS: &str = "[ . alias cd command echo export false kill printf pwd read source test true type ulimit umask unset";
const NEVER: &str = "sudo su nano vi vim emacs less more top htop watch";
const WRITERS: &str = "cd chgrp chmod chown cp dd export gunzip gzip kill ln mkdir mv pkill rm rmdir tee touch truncate unzip zip";
const GIT_READERS: &str =
    "blame describe diff grep log ls-files rev-list rev-parse shortlog show status";
/// These list things, unless they are given a name.
const GIT_LISTERS: &str = "branch config remote stash tag";
const ANSWER_BY_STATUS: &str = "cmp diff grep pgrep test [ which";
const LOOKING: &str = "count find list print search show tell";
const DELETING: &str =
    "delete remove rid erase clean cleanup clear purge wipe drop trash rm prune keep discard";

/// A line that parses, as its simple commands.
pub struct Command<'a> {
    /// Each is a program and its arguments.
    parts: Vec<Vec<&'a str>>,
    writes_file: bool,
}

impl<'a> Command<'a> {
    pub fn parse(text: &'a str) -> Option<Command<'a>> {
        parse_program(text.as_bytes(), &mut Options::default()).ok()?;
        let mut command = Command { parts: Vec::new(), writes_file: false };
        let mut is_output = false;
        for span in spans(text.as_bytes(), Options::default()) {
            let word = text.get(span.range)?;
            match (span.kind, command.parts.last_mut()) {
                (SpanKind::Command, _) => command.parts.push(vec![word]),
                (SpanKind::Argument, Some(part)) => part.push(word),
                (SpanKind::Redirect, _) => is_output = word.ends_with('>'),
                (SpanKind::Target, _) => command.writes_file |= is_output && word != "/dev/null",
                _ => {}
            }
        }
        (!command.parts.is_empty()).then_some(command)
    }

    /// Whether it can run here, and does no more than the kind of thing that was asked.
    pub fn suits(&self, request: &str) -> bool {
        let only_looks = wording::opens_with(wording::without_courtesy(request), LOOKING)
            && !mentions(request, "and then to into");
        let only_asks = wording::is_question(request) || only_looks;
        self.missing_program().is_none()
            && !self.parts.iter().any(|part| is_among(part[0], NEVER))
            && !(only_asks && self.changes_things())
            && (!self.deletes() || mentions(request, DELETING))
    }

    pub fn missing_program(&self) -> Option<&'a str> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let is_installed =
            |name: &str| std::env::split_paths(&path).any(|folder| folder.join(name).is_file());
        let exists =
            |name: &str| name.contains('/') || is_among(name, BUILTINS) || is_installed(name);
        self.parts.iter().map(|part| part[0]).find(|name| !exists(name))
    }

    /// Whether the program is run, directly or by the likes of `xargs`.
    pub fn runs(&self, program: &str) -> bool {
        self.invocations().any(|words| words[0] == program)
    }

    pub fn answers_by_status(&self) -> bool {
        self.parts.last().is_some_and(|part| is_among(part[0], ANSWER_BY_STATUS))
    }

    pub fn changes_things(&self) -> bool {
        self.writes_file || self.deletes() || self.invocations().any(is_writer)
    }

    fn deletes(&self) -> bool {
        self.invocations().any(|words| words[0] == "rm" || words.contains(&"-delete"))
    }

    fn invocations(&self) -> impl Iterator<Item = &[&'a str]> {
        self.parts.iter().flat_map(|part| {
            let start = part.iter().position(|word| ["-exec", "xargs"].contains(word));
            let inner = start.and_then(|start| {
                (start + 1..part.len()).find(|&index| !part[index].starts_with('-'))
            });
            std::iter::once(&part[..]).chain(inner.map(|index| &part[index..]))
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
        ["git", "stash"] => true,
        ["git", verb, rest @ ..] if is_among(verb, GIT_LISTERS) => {
            rest.iter().any(|word| !word.starts_with('-') && *word != "list")
                && *verb != "config"
                && *verb != "remote"
        }
        ["git", verb, ..] => !is_among(verb, GIT_READERS),
        [program, ..] => is_among(program, WRITERS),
        [] => false,
    }
}

/// Keeps a search of the whole tree out of git's own files, which nobody means by "the files here".
pub fn avoiding_git_folder(command: &str, request: &str, listing: &[String]) -> String {
    let exclusions = [
        ("find . -mindepth 1 -type ", "find . -mindepth 1 ! -regex '.*/.git\\(/.*\\)?' -type "),
        ("find . -type ", "find . ! -path '*/.git/*' -type "),
        ("grep -r", "grep --exclude-dir=.git -r"),
    ];
    let applies = listing.iter().any(|name| name == ".git/") && !request.contains(".git");
    let mut exclusions = exclusions.into_iter().filter(|_| applies);
    let narrowed = exclusions
        .find_map(|(start, narrower)| Some(format!("{narrower}{}", command.strip_prefix(start)?)));
    narrowed.unwrap_or_else(|| command.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suits(command: &str, request: &str) -> bool {
        Command::parse(command).is_some_and(|command| command.suits(request))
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
