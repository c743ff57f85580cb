//! A fresh home, working directory and scripted model for one test.

use aish_testkit::folder::Folder;
use aish_testkit::model_server::{ModelServer, Step};
use aish_testkit::run::{Ran, run};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const AISH: &str = env!("CARGO_BIN_EXE_aish");

pub struct Place {
    home: Folder,
    work: Folder,
    pub model: ModelServer,
}

impl Place {
    /// Its model refuses every request.
    pub fn new() -> Place {
        Place::with_model([])
    }

    pub fn with_model(script: impl IntoIterator<Item = Step>) -> Place {
        Place {
            home: Folder::default(),
            work: Folder::default(),
            model: ModelServer::start(script),
        }
    }

    pub fn home(&self) -> PathBuf {
        self.home.root().into()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.work.path(name)
    }

    /// The file is executable.
    pub fn write(&self, name: &str, text: &str) {
        self.work.write_executable(name, text);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Finds the `aish` under test on `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let binaries = Path::new(AISH).parent().unwrap().display();
        let mut command = self.work.command(program);
        command.envs(self.model.environment());
        command.env("HOME", self.home()).env("PATH", format!("{binaries}:/usr/bin:/bin"));
        command
    }

    pub fn aish(&self, arguments: &[&str]) -> Ran {
        self.fed(arguments, "")
    }

    pub fn fed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        run(self.command(AISH).args(arguments), input)
    }

    /// Runs a line in the system's shell, for its redirections.
    pub fn sh(&self, line: &str) -> Ran {
        run(self.command("/bin/sh").args(["-c", line]), b"")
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
