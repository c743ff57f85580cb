//! aish and its agent in a folder of their own, beside a stand-in for `aish-model`.

use aish_testkit::model_server::{ModelServer, Step};
use std::fs::{self, DirBuilder};
use std::net::{Shutdown, TcpStream};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{io, thread};
use tempfile::TempDir;

pub struct Install {
    root: TempDir,
}

pub struct Said {
    pub succeeded: bool,
    pub answer: String,
    pub rest: String,
}

impl Install {
    /// Its `aish-model` fails without a word.
    pub fn new() -> Install {
        let install = Install { root: TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap() };
        for folder in ["bin", "work"] {
            fs::create_dir(install.path(folder)).unwrap();
        }
        // Each looks beside its own real path, so symbolic links would not do.
        fs::hard_link(env!("CARGO_BIN_EXE_aish"), install.path("bin/aish")).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_aish-feats"), install.path("bin/aish-feats")).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_aish-agent"), install.path("bin/aish-agent")).unwrap();
        symlink("/bin/false", install.path("bin/aish-model")).unwrap();
        fs::write(install.path("own.gguf"), "").unwrap();
        install
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn command(&self, runtime: &TempDir) -> Command {
        let mut command = Command::new(self.path("bin/aish"));
        command.current_dir(self.path("work")).env_clear().stdin(Stdio::null());
        command
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.path(""))
            .env("HF_HOME", self.path("hub"));
        command.env("XDG_RUNTIME_DIR", runtime.path());
        command
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path("work").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// A runtime folder in which a server already listens, and follows the script.
pub fn serving(script: impl IntoIterator<Item = Step>) -> (TempDir, ModelServer) {
    let (runtime, server) = (TempDir::new().unwrap(), ModelServer::start(script));
    let user = runtime.path().metadata().unwrap().uid();
    let folder = runtime.path().join(format!("aish-model-{user}"));
    DirBuilder::new().mode(0o700).create(&folder).unwrap();
    let listener = UnixListener::bind(folder.join("socket")).unwrap();
    let address = server.web.url().replace("http://", "");
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(&address).unwrap();
            let (mut from_near, mut to_far) = (near.try_clone().unwrap(), far.try_clone().unwrap());
            thread::spawn(move || {
                let _ = io::copy(&mut from_near, &mut to_far);
                let _ = to_far.shutdown(Shutdown::Write);
            });
            thread::spawn(move || {
                let _ = io::copy(&mut &far, &mut &near);
                let _ = near.shutdown(Shutdown::Write);
            });
        }
    });
    (runtime, server)
}

pub fn said(command: &mut Command) -> Said {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Said {
        succeeded: output.status.success(),
        answer: text(output.stdout),
        rest: text(output.stderr),
    }
}
