//! The Messages protocol.

use super::{list, messages, pieces};
use crate::web_server::Received;
use serde_json::{Value, json};

pub fn fault(request: &Received) -> Option<&'static str> {
    let body = request.json();
    if request.header("anthropic-version").is_none() || !body["max_tokens"].is_u64() {
        return Some("anthropic-version and max_tokens are required");
    }
    if body.to_string().matches("\"cache_control\"").count() > 4 {
        return Some("more than four cache breakpoints");
    }
    let mut unanswered: Vec<&Value> = Vec::new();
    for (message, role) in messages(&body).iter().zip(["user", "assistant"].iter().cycle()) {
        let blocks = list(&message["content"]);
        if message["role"] != *role || blocks.is_empty() || blocks.iter().any(|b| b["text"] == "") {
            return Some("roles must alternate, and content must not be empty");
        }
        let results = blocks.iter().take_while(|block| block["type"] == "tool_result");
        if !results.map(|block| &block["tool_use_id"]).eq(unanswered) {
            return Some("tool_result blocks must come first, one for each tool_use");
        }
        let calls = blocks.iter().filter(|b| b["type"] == "tool_use" && b["input"].is_object());
        unanswered = calls.map(|block| &block["id"]).collect();
    }
    messages(&body).len().is_multiple_of(2).then_some("the last message must be the user's")
}

/// The events that carry the reply, and those that end it.
pub fn stream(text: &str, calls: &[[String; 3]]) -> (String, String) {
    let usage = json!({"input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 1});
    let mut events = vec![json!({"type": "message_start", "message": {"usage": usage}})];
    events.push(json!({"type": "ping"}));
    let mut blocks = vec![(json!({"type": "text", "text": ""}), "text_delta", "text", text)];
    blocks.extend(calls.iter().map(|[id, name, arguments]| {
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": {}});
        (block, "input_json_delta", "partial_json", arguments.as_str())
    }));
    for (index, (block, kind, field, content)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(pieces(content).iter().map(|piece| {
            let delta = json!({"type": kind, field: piece});
            json!({"type": "content_block_delta", "index": index, "delta": delta})
        }));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let delta = json!({"stop_reason": if calls.is_empty() { "end_turn" } else { "tool_use" }});
    let closing = [
        json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 7}}),
        json!({"type": "message_stop"}),
    ];
    (events.iter().map(event).collect(), closing.iter().map(event).collect())
}

fn event(data: &Value) -> String {
    format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap())
}
