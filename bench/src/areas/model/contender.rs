//! Putting a request to the model: through aish, or with a plain prompt.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::sys::socket::{getsockopt, sockopt::PeerCredentials};
use nix::unistd::{Pid, geteuid};
use serde_json::{Value, json};

const PLAIN_PROMPT: &str = "You are an assistant in a Linux shell. If the request needs a command, reply with just \
    that command, in a bash code block. Otherwise answer briefly.";
const CLOCK_TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Answer {
    pub text: String,
    pub succeeded: bool,
    pub transcript: String,
    /// When each command appeared.
    pub commands: Vec<Duration>,
    pub elapsed: Duration,
    pub server_time: Duration,
}

/// An aish with a model server of its own.
pub struct Contender {
    aish: PathBuf,
    scratch: PathBuf,
}

impl Contender {
    /// Downloads and warms the model.
    pub fn start(aish: PathBuf, scratch: &Path) -> Result<Contender> {
        let contender = Contender { aish, scratch: scratch.to_owned() };
        let first = contender
            .aish(scratch)
            .args(["--ask", "what is the capital of France"])
            .stdout(Stdio::null())
            .status()?;
        ensure!(first.success(), "the local model does not answer");
        Ok(contender)
    }

    pub fn ask(&self, request: &str, folder: &Path) -> Result<Answer> {
        let (started, spent) = (Instant::now(), self.server_time()?);
        let mut command = self.aish(folder);
        command
            .args(["--mode", "yolo", "--ask", request])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let mut answer = Answer::default();
        for line in BufReader::new(child.stderr.take().context("no pipe")?).lines() {
            let line = line?;
            answer.commands.extend(line.contains('⚙').then(|| started.elapsed()));
            answer.transcript += &format!("{line}\n");
        }
        let output = child.wait_with_output()?;
        answer.text = String::from_utf8_lossy(&output.stdout).into_owned();
        answer.transcript += &answer.text;
        let server_time = self.server_time()?.saturating_sub(spent);
        Ok(Answer {
            succeeded: output.status.success(),
            elapsed: started.elapsed(),
            server_time,
            ..answer
        })
    }

    /// One request with no examples or checks. A command's output is taken for the answer.
    pub fn ask_plainly(&self, request: &str, folder: &Path) -> Result<Answer> {
        let model = self.model()?;
        let messages = json!([{"role": "system", "content": PLAIN_PROMPT}, {"role": "user", "content": request}]);
        let reply = self.call(
            "chat/completions",
            Some(json!({"model": model, "messages": messages, "max_tokens": 60})),
        )?;
        let said = reply["choices"][0]["message"]["content"].as_str().context("no reply")?;
        let block = said.split("```").nth(1).and_then(|block| Some(block.split_once('\n')?.1));
        // The model often leaves out the fence.
        let line =
            said.lines().find(|line| !line.starts_with('<')).map(|line| line.trim_matches('`'));
        let text = match block.or(line.filter(|line| begins_with_program(line))) {
            Some(script) => {
                let mut command = self.aish(folder);
                let output = command
                    .args(["--profile", "workdir", "--no-network", "-c"])
                    .arg(script)
                    .output()?;
                String::from_utf8_lossy(&output.stdout).into_owned()
            }
            None => said.to_owned(),
        };
        Ok(Answer {
            transcript: format!("{}\n", said.trim()),
            text,
            succeeded: true,
            ..Answer::default()
        })
    }

    /// The file or folder of the weights that are loaded.
    pub fn model(&self) -> Result<Value> {
        Ok(self.call("models", None)?["data"][0]["id"].clone())
    }

    pub fn peak_memory(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server()?))?;
        let line =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak")?;
        Ok(line.trim().trim_end_matches(" kB").parse::<u64>()? * 1024)
    }

    fn server_time(&self) -> Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.server()?))?;
        let user_and_system = stat.split(' ').skip(13).take(2).map(str::parse::<u32>);
        Ok(CLOCK_TICK * user_and_system.sum::<Result<u32, _>>()?)
    }

    fn aish(&self, folder: &Path) -> Command {
        let mut command = Command::new("timeout");
        command.arg("900").arg(&self.aish).current_dir(folder).stdin(Stdio::null());
        command.env("AISH_HOME", self.scratch.join("aish")).env("XDG_RUNTIME_DIR", &self.scratch);
        command.env("AISH_BACKEND", "local");
        command
    }

    pub fn call(&self, path: &str, body: Option<Value>) -> Result<Value> {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--noproxy", "*", "--unix-socket"]).arg(self.socket());
        curl.args(body.into_iter().flat_map(|body| ["--json".to_owned(), body.to_string()]));
        Ok(serde_json::from_slice(
            &curl.arg(format!("http://localhost/v1/{path}")).output()?.stdout,
        )?)
    }

    fn socket(&self) -> PathBuf {
        self.scratch.join(format!("aish-model-{}/socket", geteuid()))
    }

    fn server(&self) -> Result<Pid> {
        let stream = UnixStream::connect(self.socket()).context("the model's server has gone")?;
        Ok(Pid::from_raw(getsockopt(&stream, PeerCredentials)?.pid()))
    }
}

fn begins_with_program(line: &str) -> bool {
    let name = line.split(' ').next().unwrap_or_default();
    ["for", "cd"].contains(&name) || Path::new("/usr/bin").join(name).is_file()
}

impl Drop for Contender {
    fn drop(&mut self) {
        if let Ok(server) = self.server() {
            let _ = kill(server, Signal::SIGTERM);
        }
    }
}
