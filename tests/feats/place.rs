//! A directory to run feats in, with a home of its own.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Place(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub output: String,
    pub errors: String,
}

impl Place {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Another process writes it: a thread that forks here would hold it open, and so unrunnable.
    pub fn write_script(&self, name: &str, body: &str) {
        self.write(name, "");
        run(self.command("tee").arg(name), format!("#!/bin/sh\n{body}\n")).success();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.path("home"));
        command
    }

    pub fn feat(&self, words: &[&str], input: impl AsRef<[u8]>) -> Ran {
        run(self.command(env!("CARGO_BIN_EXE_aish-feats")).args(words), input)
    }

    pub fn aish(&self, script: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_aish"));
        command.args(["-c", script]);
        command
    }

    /// Runs a script for sh, in which `$FEATS` is the program.
    pub fn pipeline(&self, script: &str) -> Ran {
        run(
            self.command("sh").args(["-c", script]).env("FEATS", env!("CARGO_BIN_EXE_aish-feats")),
            "",
        )
    }
}

pub fn feat(words: &[&str], input: impl AsRef<[u8]>) -> Ran {
    Place::new().feat(words, input)
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let done = std::thread::scope(|scope| {
        // A program may rightly stop reading early.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    let [output, errors] =
        [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Ran { status: done.status.code().unwrap_or(-1), bytes: done.stdout, output, errors }
}

impl Ran {
    /// The output of a run that had no complaint.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!((self.status, self.errors.as_str()), (0, ""), "{}", self.output);
        self.output
    }

    #[track_caller]
    pub fn fails(&self, status: i32, complaint: &str) {
        assert!(self.status == status && self.errors.contains(complaint), "{self:?}");
    }
}
