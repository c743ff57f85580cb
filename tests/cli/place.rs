//! A fresh home, working directory and scripted model for one test.

use aish_testkit::model_server::{ModelServer, Step};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub const AISH: &str = env!("CARGO_BIN_EXE_aish");

pub struct Place {
    root: TempDir,
    pub model: ModelServer,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Place {
    /// Its model refuses every request.
    pub fn new() -> Place {
        Place::with_model([])
    }

    pub fn with_model(script: impl IntoIterator<Item = Step>) -> Place {
        let root = tempfile::tempdir().unwrap();
        ["home", "work"].iter().for_each(|name| fs::create_dir(root.path().join(name)).unwrap());
        Place { root, model: ModelServer::start(script) }
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    /// Another process writes it: a thread that forks here would hold it open, and so unrunnable.
    pub fn write(&self, name: &str, text: &str) {
        finish(self.command("tee").arg(self.path(name)), text.as_bytes()).succeeds_with(text);
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Finds the `aish` under test on `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let binaries = Path::new(AISH).parent().unwrap().display();
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env_clear().envs(self.model.environment());
        command.env("HOME", self.home()).env("PATH", format!("{binaries}:/usr/bin:/bin"));
        command.env("LANG", "C.UTF-8").env("TERM", "xterm");
        command
    }

    pub fn aish(&self, arguments: &[&str]) -> Ran {
        self.fed(arguments, "")
    }

    pub fn fed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        finish(self.command(AISH).args(arguments), input.as_ref())
    }

    /// Runs a line in the system's shell, for its redirections.
    pub fn sh(&self, line: &str) -> Ran {
        finish(self.command("/bin/sh").args(["-c", line]), b"")
    }

    /// The user's messages in the latest request to the model.
    pub fn asked(&self) -> String {
        self.model.said_by("user").join("\n")
    }

    #[track_caller]
    pub fn assert_agent_unused(&self) {
        assert_eq!(self.model.requests().len(), 0);
        assert!(!self.home().join(".aish").exists());
    }
}

/// In a session of its own, so that no question can reach the terminal of whoever runs the tests.
pub fn finish(command: &mut Command, input: &[u8]) -> Ran {
    aish_sys::daemon::detach(command);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A program need not read its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        status: output.status.code().unwrap(),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}

impl Ran {
    #[track_caller]
    pub fn succeeds_with(&self, out: &str) {
        assert_eq!((self.status, &self.out[..]), (0, out), "{}", self.err);
    }

    #[track_caller]
    pub fn fails_with(&self, status: i32, message: &str) {
        assert!(self.status == status && self.err.contains(message), "{self:?}");
    }
}
