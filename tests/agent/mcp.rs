//! MCP servers, over both transports.

use crate::fixture::*;
use aish_testkit::model_server::{Step, call, say};
use aish_testkit::web_server::{Response, WebServer};
use serde_json::json;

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

#[test]
fn a_server_over_http_gets_its_headers() {
    let remote = WebServer::start(|request| {
        let message = request.json();
        let result = match message["method"].as_str() {
            Some("initialize") => {
                let about = json!({"name": "remote", "version": "1"});
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about})
            }
            Some("tools/list") => {
                json!({"tools": [{"name": "add", "inputSchema": {"type": "object"}}]})
            }
            Some("tools/call") => {
                json!({"content": [{"type": "text", "text": message["params"]["arguments"].to_string()}]})
            }
            Some(_) => return Response::new(202, "text/plain", ""),
            None => return Response::new(405, "text/plain", ""),
        };
        Response::json(200, &json!({"jsonrpc": "2.0", "id": message["id"], "result": result}))
    });
    let user =
        User::new([call("mcp__far__add", json!({"a": 1})), say("Ok.")]).with("AISH_MODE", "yolo");
    let server = json!({"type": "http", "url": remote.url(), "headers": {"Authorization": "Bearer ${T:-t}"}});
    user.write(".aish/.mcp.json", json!({"mcpServers": {"far": server}}).to_string());
    user.ask("go").answered("Ok.");
    assert_has(&user.result(), r#"{"a":1}"#);
    assert!(
        remote.received().iter().all(|request| request.header("authorization") == Some("Bearer t"))
    );
}
