//! An MCP tool in a form that every vendor takes. One that did not would fail every request.

use crate::conversation::{LONGEST_NAME, portable};
use aish_protocol::ToolSpec;
use rmcp::model::Tool;
use serde_json::{Map, Value};
use std::hash::{DefaultHasher, Hash, Hasher};

/// A name that had to be cut ends in a hash, which keeps it apart from its neighbours.
pub fn full_name(server: &str, tool: &str) -> String {
    let whole = format!("mcp__{server}__{tool}");
    if whole.len() <= LONGEST_NAME {
        return portable(&whole);
    }
    let mut hasher = DefaultHasher::new();
    whole.hash(&mut hasher);
    let kept = LONGEST_NAME - 9;
    format!("{:.kept$}_{:08x}", portable(&whole), hasher.finish() as u32)
}

pub fn is_read_only(tool: &Tool) -> bool {
    tool.annotations.as_ref().is_some_and(|hints| hints.read_only_hint == Some(true))
}

/// OpenAI and Anthropic refuse alternatives at a schema's top, so their properties are pooled. The
/// server still checks the arguments.
pub fn spec(name: String, tool: &Tool) -> ToolSpec {
    let mut schema = (*tool.input_schema).clone();
    let alternatives = ["oneOf", "anyOf", "allOf"].map(|keyword| schema.remove(keyword));
    let alternatives = alternatives.iter().flatten().filter_map(Value::as_array).flatten();
    let lists = alternatives.map(|one| &one["properties"]).chain(schema.get("properties"));
    let properties: Map<_, _> = lists.filter_map(Value::as_object).flat_map(Map::clone).collect();
    schema.retain(|keyword, _| !["$schema", "enum", "not"].contains(&keyword.as_str()));
    schema.extend([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    let description = tool.description.as_deref().unwrap_or_default().into();
    ToolSpec { name, description, parameters: schema.into() }
}
