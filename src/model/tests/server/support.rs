//! A server in a thread, and models fetched once for all runs.

use std::fs::{self, File};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, Response};
use serde_json::Value;

const PATIENCE: Duration = Duration::from_secs(300);

/// The tests share the process's memory and the processor, so they take turns.
static TURN: Mutex<u32> = Mutex::new(0);

pub struct Served {
    pub folder: PathBuf,
    thread: JoinHandle<()>,
    _turn: MutexGuard<'static, u32>,
}

impl Served {
    pub fn start() -> Served {
        Served::with_idle_time(Duration::from_secs(3600))
    }

    pub fn with_idle_time(idle: Duration) -> Served {
        let mut turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        *turn += 1;
        let folder =
            std::env::temp_dir().join(format!("aish-model-test-{}-{turn}", std::process::id()));
        fs::create_dir(&folder).unwrap();
        let socket = folder.join("socket");
        let thread = std::thread::spawn(move || aish_model::serve(&socket, idle).unwrap());
        let served = Served { folder, thread, _turn: turn };
        wait_until(|| UnixStream::connect(served.socket()).is_ok());
        served
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.join("socket")
    }

    pub fn post(&self, path: &str, body: &Value) -> Response {
        post(self.socket(), path, body)
    }

    pub fn chat(&self, request: &Value) -> Value {
        serde_json::from_reader(self.post("chat/completions", request)).unwrap()
    }

    pub fn wait_for_exit(&self) {
        wait_until(|| self.thread.is_finished());
        assert!(!self.socket().exists());
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

fn post(socket: PathBuf, path: &str, body: &Value) -> Response {
    let client =
        Client::builder().tls_certs_only([]).unix_socket(socket).timeout(PATIENCE).build().unwrap();
    let request = client
        .post(format!("http://localhost/v1/{path}"))
        .header("content-type", "application/json");
    request.body(body.to_string()).send().unwrap()
}

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn smollm() -> PathBuf {
    let files =
        ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"];
    downloaded("HuggingFaceTB/SmolLM2-135M-Instruct", &files)
}

/// The folder with a model's weights and the named files.
pub fn downloaded(repository: &str, files: &[&str]) -> PathBuf {
    let folder = std::env::home_dir().unwrap().join(".cache/aish/test-models").join(repository);
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    fs::create_dir_all(&folder).unwrap();
    for name in
        files.iter().chain(&["model.safetensors"]).filter(|name| !folder.join(name).exists())
    {
        let client = Client::builder().timeout(PATIENCE).build().unwrap();
        let response =
            client.get(format!("{hub}/{repository}/resolve/main/{name}")).send().unwrap();
        let partial = folder.join("partial");
        response.error_for_status().unwrap().copy_to(&mut File::create(&partial).unwrap()).unwrap();
        fs::rename(partial, folder.join(name)).unwrap();
    }
    folder
}

pub fn resident_megabytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.split_whitespace().next().unwrap().parse::<u64>().unwrap() / 1024
}
