//! Fetching weights.

use crate::install::{Install, Said, said, serving};
use aish_testkit::model_server::say;
use aish_testkit::web_server::{Received, Response, WebServer};
use serde_json::json;

const WEIGHTS: &str = "hello world";
const SHA256: &str = "b94d27b9934d3e08a52e52d7da7dabfac484efe37a5380ee9088f7ace2efcde9";
const KEPT: &str = "hub/aish/own--model/m-Q4_K_M.gguf";

/// A hub that lists one file of `size` bytes for any model but Qwen's and the sentence encoder.
fn hub(size: u64, mut file: impl FnMut(&Received) -> Response + Send + 'static) -> WebServer {
    WebServer::start(move |request| match &request.path {
        path if path.contains("Qwen") || path.contains("MiniLM") => {
            Response::new(403, "text/plain", "")
        }
        path if path.starts_with("/api/") => Response::json(
            200,
            &json!([{"path": "m-Q4_K_M.gguf", "size": size, "oid": "0", "lfs": {"oid": SHA256}}]),
        ),
        _ => file(request),
    })
}

fn bytes(status: u16, text: &str) -> Response {
    Response::new(status, "application/octet-stream", text)
}

fn run(install: &Install, hub: &WebServer, arguments: &[&str]) -> Said {
    let (runtime, _server) = serving([say("Hi.")]);
    said(
        install
            .command(&runtime)
            .env("HF_ENDPOINT", hub.url())
            .env("HF_TOKEN", "hf_test")
            .args(arguments),
    )
}

fn ask(install: &Install, hub: &WebServer) -> Said {
    run(install, hub, &["--model", "own/model", "--ask", "hello"])
}

#[test]
fn a_refused_default_gives_way_to_its_stand_in_once() {
    let (install, hub) = (Install::new(), hub(11, |_| bytes(200, WEIGHTS)));
    let first = run(&install, &hub, &["--ask", "hello"]);
    assert_eq!(first.answer, "Hi.\n", "{}", first.rest);
    assert!(
        first.rest.contains(
            "refuses unsloth/Qwen3-1.7B-GGUF (HTTP 403); taking HuggingFaceTB/SmolLM2-1.7B"
        )
    );
    let requests = hub.received();
    assert!(
        requests.iter().all(|request| request.header("authorization") == Some("Bearer hf_test"))
    );
    assert_eq!(run(&install, &hub, &["--ask", "hello"]).answer, "Hi.\n");
    assert_eq!(hub.received().len(), requests.len());
}

#[test]
fn a_guessed_line_downloads_nothing_unasked() {
    let (install, hub) = (Install::new(), hub(11, |_| bytes(200, WEIGHTS)));
    let said = run(&install, &hub, &["-c", "please tell me who invented the telephone"]);
    assert!(!said.succeeded && said.rest.contains("not downloaded"), "{}", said.rest);
    assert!(hub.received().is_empty());
}

#[test]
fn a_cut_download_resumes() {
    let mut replies = [bytes(200, "hello"), bytes(206, ""), bytes(206, " world")].into_iter();
    let (install, hub) = (Install::new(), hub(11, move |_| replies.next().unwrap()));
    let cut = ask(&install, &hub);
    assert!(
        !cut.succeeded && cut.rest.contains("cut off") && !install.path(KEPT).exists(),
        "{}",
        cut.rest
    );
    assert!(ask(&install, &hub).succeeded);
    assert_eq!(std::fs::read_to_string(install.path(KEPT)).unwrap(), WEIGHTS);
    assert_eq!(
        hub.received().iter().filter(|request| request.header("range") == Some("bytes=5-")).count(),
        2
    );
}

#[test]
fn a_corrupt_or_damaged_file_is_fetched_again() {
    let mut replies = ["hello wOrld", WEIGHTS, WEIGHTS].into_iter();
    let (install, hub) = (Install::new(), hub(11, move |_| bytes(200, replies.next().unwrap())));
    let corrupt = ask(&install, &hub);
    assert!(!corrupt.succeeded && corrupt.rest.contains("corrupt") && !install.path(KEPT).exists());
    assert!(ask(&install, &hub).succeeded);
    std::fs::write(install.path(KEPT), "hel").unwrap();
    assert!(ask(&install, &hub).succeeded);
    assert_eq!(std::fs::read_to_string(install.path(KEPT)).unwrap(), WEIGHTS);
}

#[test]
fn too_little_room_is_said_before_the_download() {
    let (install, hub) = (Install::new(), hub(1 << 55, |_| bytes(200, WEIGHTS)));
    let said = ask(&install, &hub);
    assert!(!said.succeeded && said.rest.contains("GB of disk"), "{}", said.rest);
    assert_eq!(hub.received().len(), 1);
}

#[test]
fn a_name_that_is_nothing_is_refused() {
    let (install, hub) = (Install::new(), hub(11, |_| bytes(200, WEIGHTS)));
    let said = run(&install, &hub, &["--model", "./absent.gguf", "--ask", "hello"]);
    assert!(!said.succeeded && said.rest.contains("no file, folder or hub id"), "{}", said.rest);
}
