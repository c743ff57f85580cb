//! The lines that stand for something other than a command: a tool, or an answer in words.

use super::command::Command;
use super::converse;
use super::report::{gave_up, said};
use super::turn::{Called, Turn, calling};
use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::local::session::Session;
use aish_protocol::Outcome;
use aish_protocol::media::is_recording;
use aish_syntax::ast::Part;
use serde_json::json;

pub const ANSWER: &str = "answer";
const EXPLAIN_LAST: &str = "explain_last_output";

/// The first word of a line, its tool, and the parameter that takes the second word.
const TOOLS: &[(&str, &str, &str)] = &[
    ("cd", "change_directory", "path"),
    ("explain", "read_file", "path"),
    ("export", "export_variable", "value"),
    ("man", "read_docs", "command"),
    ("read_media", "read_media", "path"),
    ("read_pdf", "read_pdf", "path"),
    ("read_url", "read_url", "url"),
    ("remember", "remember", "fact"),
    ("web_search", "web_search", "query"),
];

const DOCUMENTS: &[&str] = &[".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".odt", ".odp", ".ods"];

pub fn is_named(word: &str) -> bool {
    [ANSWER, EXPLAIN_LAST].contains(&word) || TOOLS.iter().any(|(name, ..)| *name == word)
}

/// Begins what the line stands for, if it is one of these.
pub async fn begin(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    line: &str,
) -> Result<Option<Reply>> {
    let Some(command) = Command::parse(line) else { return Ok(None) };
    let [words] = &command.parts[..] else { return Ok(None) };
    let (name, operand) = match words[..] {
        [ANSWER, ..] => return converse::answer(session, prompt, turn, None).await.map(Some),
        [EXPLAIN_LAST, ..] => return converse::explain_last(session, prompt, turn).await.map(Some),
        ["cd"] => ("cd", "~"),
        // There is more to the line, such as a redirection.
        _ if words.join(" ") != line => return Ok(None),
        ["explain", path] if DOCUMENTS.iter().any(|ending| path.ends_with(ending)) => {
            ("read_pdf", path)
        }
        ["explain", path] if is_recording(path.trim_matches(['"', '\''])) => ("read_media", path),
        [name, operand] => (name, operand),
        _ => return Ok(None),
    };
    let Some(&(_, tool, parameter)) = TOOLS.iter().find(|(own, ..)| *own == name) else {
        return Ok(None);
    };
    let arguments = match (name, operand.split_once('=')) {
        ("export", Some((name, value))) => {
            Some(json!({"name": name, parameter: value.trim_matches(['"', '\''])}))
        }
        ("remember", _) => unquoted(operand).map(|fact| {
            let name = Vec::from_iter(aish_store::keywords(&fact).take(5)).join("-");
            json!({"name": name, parameter: fact})
        }),
        _ => unquoted(operand).map(|text| json!({parameter: text})),
    };
    Ok(Some(match arguments {
        Some(arguments) => calling(tool, arguments),
        None => gave_up(session, format!("I could not tell what `{line}` is for."), Some(line)),
    }))
}

/// The text of a word that has nothing to expand.
fn unquoted(word: &str) -> Option<String> {
    fn text(parts: &[Part]) -> Option<Vec<u8>> {
        let of_part = |part: &Part| match part {
            Part::Literal(own) | Part::Escaped(own) | Part::SingleQuoted(own) => Some(own.to_vec()),
            Part::DoubleQuoted(parts) => text(parts),
            _ => None,
        };
        Some(parts.iter().map(of_part).collect::<Option<Vec<_>>>()?.concat())
    }
    let word =
        aish_syntax::parse_word_text(word.as_bytes(), aish_syntax::Options::default()).ok()?;
    String::from_utf8(text(&word.parts)?).ok()
}

/// Says what came of the call that such a line made.
pub async fn finish(
    session: &mut Session<'_>,
    prompt: &Prompt<'_>,
    turn: &Turn<'_>,
    called: &Called<'_>,
) -> Result<Reply> {
    let result = called.result;
    Ok(match called.tool {
        _ if result.outcome != Outcome::Succeeded => {
            let why = result.output.lines().next().unwrap_or(&result.remark);
            gave_up(session, format!("I could not do that. {why}"), None)
        }
        "change_directory" | "export_variable" | "remember" => said(
            session,
            result.remark.split_inclusive(". ").next().unwrap_or_default().trim().into(),
        ),
        _ => converse::answer(session, prompt, turn, Some(&result.output)).await?,
    })
}
