//! Tools: how they are offered, called and answered.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub const RUN_COMMAND: &str = "run_command";

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// The JSON Schema of the arguments.
    pub parameters: Value,
}

impl ToolSpec {
    /// Each parameter is a name, which ends in `?` if it is optional; a JSON type; and a description.
    pub fn new(name: &str, description: &str, parameters: &[(&str, &str, &str)]) -> ToolSpec {
        let properties = parameters.iter().map(|&(name, kind, description)| {
            let mut property = json!({"type": kind, "description": description});
            if kind == "array" {
                property["items"] = json!({"type": "string"});
            }
            (name.trim_end_matches('?').into(), property)
        });
        let properties: Map<_, _> = properties.collect();
        let names = parameters.iter().map(|(name, ..)| name);
        let required: Vec<_> = names.filter(|name| !name.ends_with('?')).collect();
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        ToolSpec { name: name.into(), description: description.into(), parameters }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// An object by the time the gate sees it, but not checked against the tool's schema.
    pub arguments: Value,
    pub caution: Caution,
}

impl ToolCall {
    /// A flag of `run_command` that no model is told of. The local model's harness sets it on a command
    /// that is the whole task, whose result then says whether its changes were applied.
    pub const REVIEW_AT_ONCE: &str = "review";
}

/// What the agent knows of a call that the gate cannot see. A model has no say in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caution {
    #[default]
    Usual,
    /// For the agent's own tools only: it changes nothing of the user's.
    Harmless,
    /// The user must be asked in every mode, for this reason.
    Ask(String),
    /// The command stands for this call of a plug-in tool, which a rule may name.
    Plugin {
        name: String,
        arguments: Value,
    },
    Browser(crate::browser::Step),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    /// It ran and failed, or the call made no sense.
    Failed,
    /// The user said no, there was nobody to ask, or a rule forbids it.
    Declined,
    /// The user stopped it, and with it the turn.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub outcome: Outcome,
    /// Untrusted: what the command printed, or what the file holds.
    pub output: String,
    /// aish's own words to the model: the exit status, why it was declined, a hint about the sandbox.
    pub remark: String,
}

impl ToolResult {
    /// The remark for an edit that matched nothing, which `sed -i` reports as a success.
    pub const UNALTERED: &str = "The files' contents are as they were.";
    /// Comes before the summary of the changes that were applied.
    pub const APPLIED: &str = "Applied: ";
    /// The same, where the rest waits in a draft.
    pub const APPLIED_IN_PART: &str =
        "Applied only what does not run later, with no terminal to ask on: ";
    /// Begins the remark, before the command that ran in place of the one proposed.
    pub const EDITED: &str = "The user changed the command to ";

    pub fn succeeded(output: impl Into<String>) -> Self {
        ToolResult { outcome: Outcome::Succeeded, output: output.into(), remark: String::new() }
    }

    /// A result that consists of aish's own words.
    pub fn remark(outcome: Outcome, remark: impl Into<String>) -> Self {
        ToolResult { outcome, output: String::new(), remark: remark.into() }
    }

    pub fn failed(remark: impl Into<String>) -> Self {
        Self::remark(Outcome::Failed, remark)
    }

    pub fn declined(remark: impl Into<String>) -> Self {
        Self::remark(Outcome::Declined, remark)
    }
}
