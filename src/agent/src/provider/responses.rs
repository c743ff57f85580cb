//! OpenAI's Responses API. Its models from GPT-5.6 on take tools nowhere else while they reason.

use super::events::Event;
use super::server::Server;
use super::{render, text_of};
use crate::Result;
use crate::conversation::{Call, Message, Prompt, Reply, portable};
use aish_protocol::{ToolSpec, Usage};
use serde_json::{Value, json};

pub fn request(model: &str, prompt: &Prompt) -> Value {
    let mut request = json!({
        "model": model,
        "stream": true,
        // By default OpenAI would keep the chat for a month.
        "store": false,
        "instructions": render::system(prompt),
    });
    request["input"] = prompt.messages.iter().flat_map(items).collect();
    if !prompt.tools.is_empty() {
        request["tools"] = prompt.tools.iter().map(tool).collect();
        request["tool_choice"] = if prompt.must_answer { "none" } else { "auto" }.into();
    }
    request
}

/// Strictness would make every optional argument a required one.
fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({
        "type": "function", "name": name, "description": description, "parameters": parameters,
        "strict": false,
    })
}

fn items(message: &Message) -> Vec<Value> {
    match message {
        Message::User(question) => {
            let urls = question.images.iter().map(render::data_url);
            let images =
                urls.map(|url| json!({"type": "input_image", "image_url": url, "detail": "auto"}));
            let text = json!({"type": "input_text", "text": render::question(question)});
            vec![json!({"role": "user", "content": Vec::from_iter(images.chain([text]))})]
        }
        Message::Assistant(reply) if reply.verbatim.is_empty() => {
            let phase = if reply.calls.is_empty() { "final_answer" } else { "commentary" };
            let text = json!({"role": "assistant", "content": reply.text, "phase": phase});
            let text = (!reply.text.is_empty()).then_some(text);
            text.into_iter().chain(reply.calls.iter().map(function_call)).collect()
        }
        Message::Assistant(reply) => reply.verbatim.clone(),
        Message::Tool { call_id, result } => {
            let output = render::result(result);
            vec![json!({"type": "function_call_output", "call_id": call_id, "output": output})]
        }
    }
}

fn function_call(call: &Call) -> Value {
    let (name, arguments) = (portable(&call.name), call.valid_arguments().to_string());
    json!({"type": "function_call", "call_id": call.id, "name": name, "arguments": arguments})
}

pub async fn stream(server: &Server, request: &Value, mut show: impl FnMut(&str)) -> Result<Reply> {
    let mut events = server.events("responses", request).await?;
    let mut reply = Reply::default();
    while let Some(Event::Data(mut event)) = events.next(!reply.text.is_empty()).await? {
        match text_of(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => {
                reply.text.push_str(text_of(&event["delta"]));
                show(text_of(&event["delta"]));
            }
            "response.output_item.done" => add_item(&mut reply, event["item"].take()),
            "response.completed" | "response.incomplete" => {
                events.release();
                return finish(reply, &event["response"], server);
            }
            _ => {}
        }
    }
    Err(server.cut_off())
}

fn add_item(reply: &mut Reply, item: Value) {
    if item["type"] == "function_call" {
        let [id, name, arguments] =
            ["call_id", "name", "arguments"].map(|field| text_of(&item[field]).into());
        reply.calls.push(Call { id, name, arguments, signature: None });
    }
    reply.verbatim.push(item);
}

fn finish(mut reply: Reply, response: &Value, server: &Server) -> Result<Reply> {
    let stopped_by = text_of(&response["incomplete_details"]["reason"]);
    if stopped_by == "content_filter" {
        return Err(format!("{} filtered the reply out", server.name).into());
    }
    reply.truncated = !stopped_by.is_empty();
    // Reasoning without its content would be looked up by its id, and nothing is stored.
    let is_unusable =
        |item: &Value| item["type"] == "reasoning" && item["encrypted_content"].is_null();
    if reply.truncated || reply.verbatim.iter().any(is_unusable) {
        reply.verbatim.clear();
    }
    let (usage, count) = (&response["usage"], |value: &Value| value.as_u64().unwrap_or(0));
    reply.usage = Usage {
        input: count(&usage["input_tokens"]),
        cached: count(&usage["input_tokens_details"]["cached_tokens"]),
        output: count(&usage["output_tokens"]),
    };
    Ok(reply)
}
