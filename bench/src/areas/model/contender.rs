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

const PLAIN_PROMPT: &str = "You are an expert in the Linux shell. Reply with just one bash command that \
    does what is asked. To a question of general knowledge, reply with an echo of the answer.";
const PLAIN_EXAMPLES: &[(&str, &str)] = &[
    ("how many lines are in poem.txt", "wc -l < poem.txt"),
    ("delete the swp files under vendor", "find vendor -name '*.swp' -delete"),
    ("who painted the Mona Lisa", "echo 'Leonardo da Vinci'"),
];
const FENCE: &str = "```bash\n";
const LISTING: &str = "find . -name .git -prune -o -type f -printf '%P\\n' | sort | head -50";
/// The harness's own looks at the files, which are not yet the model's command.
const PREPARING: [&str; 3] = ["⚙ head -c 8000 ", "⚙ qry -c ", "⚙ grep -rIiosE "];
/// A server that is not asked uses less processor time than this.
const IDLING: Duration = Duration::from_millis(100);
const CLOCK_TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Answer {
    pub text: String,
    pub succeeded: bool,
    pub transcript: String,
    pub first_command: Option<Duration>,
    pub elapsed: Duration,
    pub has_asked_model: bool,
    pub server_memory: u64,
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
            if line.contains('⚙') && !PREPARING.iter().any(|look| line.contains(look)) {
                answer.first_command.get_or_insert(started.elapsed());
            }
            answer.transcript += &format!("{line}\n");
        }
        let output = child.wait_with_output()?;
        answer.text = String::from_utf8_lossy(&output.stdout).into_owned();
        answer.transcript += &answer.text;
        Ok(Answer {
            succeeded: output.status.success(),
            elapsed: started.elapsed(),
            has_asked_model: self.server_time()? > spent + IDLING,
            server_memory: self.server_memory("VmRSS:")?,
            ..answer
        })
    }

    /// One try, with the folder's paths and three fixed examples. The command's output is taken for
    /// the answer, and a command that fails without any has given up.
    pub fn ask_plainly(&self, request: &str, folder: &Path) -> Result<Answer> {
        let listing = self.aish(folder).args(["-c", LISTING]).output()?.stdout;
        let system =
            format!("{PLAIN_PROMPT}\nThe files here:\n{}", String::from_utf8_lossy(&listing));
        let message = |role, text: &str| json!({"role": role, "content": text});
        let mut messages = vec![message("system", &system)];
        for (asked, command) in PLAIN_EXAMPLES {
            messages.extend([
                message("user", asked),
                message("assistant", &format!("{FENCE}{command}\n```")),
            ]);
        }
        messages.extend([message("user", request), message("assistant", FENCE)]);
        let grammar = "start: /[^`]+```/";
        let body = json!({"model": self.model()?, "messages": messages, "max_tokens": 90, "keep": true, "grammar": grammar});
        let reply = self.call("chat/completions", Some(body))?;
        let said = reply["choices"][0]["message"]["content"].as_str().context("no reply")?;
        let script = said.trim_end_matches('`');
        let output = self
            .aish(folder)
            .args(["--profile", "workdir", "--no-network", "-c", script])
            .output()?;
        Ok(Answer {
            transcript: script.into(),
            succeeded: output.status.success() || !output.stdout.is_empty(),
            text: String::from_utf8_lossy(&output.stdout).into_owned(),
            ..Answer::default()
        })
    }

    /// The file or folder of the weights that are loaded.
    pub fn model(&self) -> Result<Value> {
        Ok(self.call("models", None)?["data"][0]["id"].clone())
    }

    pub fn weights_size(&self) -> Result<u64> {
        let weights = PathBuf::from(self.model()?.as_str().context("no model is loaded")?);
        let files = weights.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        files.chain([weights.clone()]).map(|path| Ok(path.metadata()?.len())).sum()
    }

    /// The bytes on that line of the server's status.
    pub fn server_memory(&self, label: &str) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server()?))?;
        let line = status.lines().find_map(|line| line.strip_prefix(label)).context("no figure")?;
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

impl Drop for Contender {
    fn drop(&mut self) {
        if let Ok(server) = self.server() {
            let _ = kill(server, Signal::SIGTERM);
        }
    }
}
