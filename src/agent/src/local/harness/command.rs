//! What a command's text shows. What it does is found by trying it.

use super::tool_lines;
use crate::child::on_path;
use aish_syntax::{Options, SpanKind, parse_program, spans};

const BUILTINS: &str = "[ . : alias bind break cd command compgen continue declare dirs echo enable \
    eval exit export false hash help history jobs kill let local mapfile printf pwd read readonly set \
    shift shopt source test times trap true type ulimit umask unset";
const ANSWER_BY_STATUS: &[&str] = &["cmp", "diff", "grep", "pgrep", "zgrep", "which"];

/// A line that parses, as its simple commands.
pub struct Command<'a> {
    /// Each is a program and its arguments.
    pub parts: Vec<Vec<&'a str>>,
    /// The files that it appends to or reads by redirection.
    pub redirected: Vec<&'a str>,
}

impl<'a> Command<'a> {
    pub fn parse(text: &'a str) -> Option<Command<'a>> {
        parse_program(text.as_bytes(), &mut Options::default()).ok()?;
        let (mut parts, mut redirected, mut operator) = (Vec::<Vec<_>>::new(), Vec::new(), "");
        for span in spans(text.as_bytes(), Options::default()) {
            let word = text.get(span.range)?;
            match (span.kind, parts.last_mut()) {
                (SpanKind::Command, _) => parts.push(vec![word]),
                (SpanKind::Argument, Some(part)) => part.push(word),
                (SpanKind::Assignment, Some(part)) if part[0] == "export" => part.push(word),
                (SpanKind::Redirect, _) => operator = word,
                (SpanKind::Target, _) if [">>", "<"].contains(&operator) => redirected.push(word),
                _ => {}
            }
        }
        (!parts.is_empty()).then_some(Command { parts, redirected })
    }

    pub fn missing_program(&self) -> Option<&'a str> {
        let exists = |name: &str| {
            name.contains(['/', '$'])
                || BUILTINS.split(' ').any(|own| own == name)
                || tool_lines::is_named(name)
                || aish_store::feats::Feat::built_in(name).is_some()
                || on_path(name).is_some()
        };
        self.parts.iter().map(|part| part[0]).find(|name| !exists(name))
    }

    /// Whether the program is run, directly or by the likes of `xargs`.
    pub fn runs(&self, program: &str) -> bool {
        let runs_others = |part: &[&str]| ["find", "xargs", "sudo", "env"].contains(&part[0]);
        self.parts
            .iter()
            .any(|part| part[0] == program || runs_others(part) && part.contains(&program))
    }

    /// Whether failing is one of its ways to answer.
    pub fn answers_by_status(&self) -> bool {
        self.parts
            .last()
            .is_some_and(|part| part.iter().any(|word| ANSWER_BY_STATUS.contains(word)))
    }
}

/// One argument.
pub fn quote(text: &str) -> String {
    let mut quoted = Vec::new();
    aish_syntax::quote::if_needed(&mut quoted, text.as_bytes(), aish_syntax::Charset::Utf8);
    String::from_utf8_lossy(&quoted).into_owned()
}

/// One argument, which no program will take for an option and awk not for an assignment.
pub fn path(path: &str) -> String {
    let is_mistakable =
        path.starts_with(['-', '+', '!', '(']) || path.contains('=') && !path.contains('/');
    match path.strip_prefix("~/") {
        Some(rest) => format!("~/{}", quote(rest)),
        None if is_mistakable => quote(&format!("./{path}")),
        None => quote(path),
    }
}
