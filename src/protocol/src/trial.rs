//! A command that is only tried: `run_command` with `"trial": true`. Whatever it writes is thrown
//! away, and its result's remark says what that was. No model is told of this argument; the local
//! model's harness uses it.

use serde::{Deserialize, Serialize};

const CHANGES: &str = "It was only tried. It would do this: ";

/// The remark for a command that needs more than the sandbox gives, or more time than it had.
pub const IMPOSSIBLE: &str = "It cannot be tried.";

/// What a tried command would do to the files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes {
    /// As the user would be told.
    pub summary: String,
    /// The same for two commands that leave the same files.
    pub digest: u64,
    /// The first of the paths that it would delete, move or alter, from the working root.
    pub touched: Vec<String>,
    /// The first of those that would be gone.
    pub removed: Vec<String>,
    /// The first of the paths that would be new.
    #[serde(default)]
    pub created: Vec<String>,
    /// Those of the call's `watched` words that are in a line which it would add, alter or take out.
    #[serde(default)]
    pub disturbed: Vec<String>,
}

/// Whether the line has those whole words, in that order and letter case.
pub fn mentions(line: &str, words: &str) -> bool {
    fn pieces(text: &str) -> Vec<&str> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect()
    }
    let wanted = pieces(words);
    !wanted.is_empty() && pieces(line).windows(wanted.len()).any(|window| window == wanted)
}

impl Changes {
    pub fn to_remark(&self) -> String {
        format!("{CHANGES}{}", serde_json::json!(self))
    }

    pub fn from_remark(remark: &str) -> Option<Changes> {
        serde_json::Deserializer::from_str(remark.split_once(CHANGES)?.1).into_iter().next()?.ok()
    }
}
