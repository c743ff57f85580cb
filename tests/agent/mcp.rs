//! MCP servers, over both transports.

use crate::fixture::*;
use aish_testkit::model_server::{Step, call, say};
use aish_testkit::web_server::{Response, WebServer};
use serde_json::{Value, json};

fn with_server(script: impl IntoIterator<Item = Step>) -> User {
    let user = User::new(script).with("OPENAI_API_KEY", "ours").with("GREETING", "hello");
    let program = user.write("server.sh", include_str!("mcp-server.sh"));
    let server = json!({"command": "sh", "args": [program], "env": {"WORD": "${GREETING}"}});
    let absent = json!({"command": "/no/such/server"});
    let servers = json!({"mcpServers": {"my.box": server, "absent": absent}});
    user.write(".aish/.mcp.json", format!("\u{feff}{servers:#}").replace('\n', "\r\n"));
    user
}

fn tool(name: &str) -> Step {
    call(&format!("mcp__my_box__{name}"), json!({}))
}

#[test]
fn a_read_only_tool_runs_unasked_without_our_keys_and_another_asks() {
    let user = with_server([tool("peek"), tool("poke"), say("Ok.")]);
    user.ask("go").failed("the MCP server absent is down: cannot run /no/such/server");
    let results = user.server.tool_results();
    assert_has(&results[0], "peek: word=hello key=none");
    assert_lacks(&results[1], "poke: word");
    user.run(&[":mcp"])
        .printed("my.box: running, with 4 tools")
        .printed("mcp__my_box__peek (read-only)");
}

#[test]
fn a_dead_or_hung_server_costs_one_call() {
    let script = [tool("die"), tool("peek"), tool("hang"), tool("peek"), say("Ok.")];
    let user = with_server(script).with("MCP_TOOL_TIMEOUT", "3000");
    user.ask("go").answered("Ok.").told("no answer in 3 s");
    let worked = user.server.tool_results().into_iter().map(|result| result.contains("word=hello"));
    assert_eq!(Vec::from_iter(worked), [false, true, false, true]);
}

#[test]
fn a_broken_file_is_named_with_its_line() {
    let user = User::new([say("Ok.")]);
    user.write(".aish/.mcp.json", "{\n\"mcpServers\": {,\n}");
    user.ask("go").answered("Ok.").told(".mcp.json: ").told("line 2");
}

/// A user with a server over HTTP, which wants its header and gives the result of each method that it knows.
fn with_remote(script: Vec<Step>, answer: fn(&str, &Value) -> Option<Value>) -> User {
    let remote = WebServer::start(move |request| {
        let message = request.json();
        let reply = match (message["method"].as_str(), &message["id"]) {
            _ if request.header("authorization") != Some("Bearer t") => {
                return Response::new(401, "text/plain", "");
            }
            (None, _) => return Response::new(405, "text/plain", ""),
            (_, Value::Null) => return Response::new(202, "text/plain", ""),
            (Some(method), id) => match answer(method, &message["params"]) {
                Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
                None => {
                    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "no such method"}})
                }
            },
        };
        Response::json(200, &reply)
    });
    let user = User::new(script).with("AISH_MODE", "yolo");
    let server = json!({"type": "http", "url": remote.url(), "headers": {"Authorization": "Bearer ${T:-t}"}});
    user.write(".aish/.mcp.json", json!({"mcpServers": {"far": server}}).to_string());
    user
}

#[test]
fn tools_on_every_page_are_offered_in_a_form_that_vendors_take() {
    let user = with_remote(vec![say("Ok.")], |method, parameters| {
        let either = json!({"anyOf": [{"properties": {"a": {}}}, {"properties": {"b": {}}}]});
        let tools =
            |end| json!([{"name": format!("{}{end}", "long".repeat(20)), "inputSchema": either}]);
        let about = json!({"name": "far", "version": "1"});
        Some(match (method, &parameters["cursor"]) {
            ("initialize", _) => {
                json!({"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about})
            }
            (_, Value::Null) => json!({"tools": tools(1), "nextCursor": "more"}),
            _ => json!({"tools": tools(2)}),
        })
    });
    user.ask("go").answered("Ok.");
    let request = user.server.requests().remove(0);
    let tools = request["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]);
    let tools =
        Vec::from_iter(tools.filter(|tool| tool["name"].as_str().unwrap().starts_with("mcp__")));
    assert_eq!((tools.len(), tools[1]["name"].as_str().unwrap().len()), (2, 64));
    assert_eq!(tools[1]["parameters"], json!({"type": "object", "properties": {"a": {}, "b": {}}}));
}

#[test]
fn a_server_that_has_no_initialize_is_discovered() {
    let user = with_remote(
        vec![call("mcp__far__add", json!({"a": 1})), say("Ok.")],
        |method, parameters| {
            let mut result = match method {
                "server/discover" => {
                    json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
                }
                "tools/list" => {
                    json!({"tools": [{"name": "add", "inputSchema": {"type": "object"}}]})
                }
                "tools/call" => {
                    return Some(
                        json!({"resultType": "complete", "content": [{"type": "text", "text": parameters["arguments"].to_string()}]}),
                    );
                }
                _ => return None,
            };
            (result["resultType"], result["ttlMs"], result["cacheScope"]) =
                ("complete".into(), 0.into(), "private".into());
            Some(result)
        },
    );
    user.ask("go").answered("Ok.");
    assert_has(&user.result(), r#"{"a":1}"#);
}

#[test]
fn a_server_that_will_not_start_is_quoted() {
    let user = User::new([]);
    let server = json!({"command": "sh", "args": ["-c", "echo 'set BOX_URL' >&2; exit 1"]});
    user.write(".aish/.mcp.json", json!({"mcpServers": {"box": server}}).to_string());
    user.run(&[":mcp"]).printed("box: down: it exited, saying: set BOX_URL");
}
