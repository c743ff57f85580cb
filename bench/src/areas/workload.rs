//! The scripts under `bench/workloads`.
//!
//! A script does work in proportion to `$N`, whose usual value it states in a `# size:` line. If it has a
//! `# peers:` line, only those shells are tried. `$SHELL` is the shell that runs it. A directory's `setup` is
//! run once beforehand, by bash, to make the files that the scripts read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::harness::{Bench, Program};

pub struct Workload {
    pub name: String,
    pub size: u64,
    path: PathBuf,
    peers: Option<String>,
}

impl Workload {
    /// Sets a directory's files up in the scratch directory, and returns its scripts.
    pub fn prepare(bench: &Bench, directory: &str) -> Result<Vec<Self>> {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads").join(directory);
        let setup = directory.join("setup");
        if setup.exists() {
            let trial = Program::new("setup", "bash").args([&setup]).trial(bench.scratch())?;
            ensure!(trial.status.success(), "{} failed: {}", setup.display(), trial.errors);
        }
        let mut paths =
            fs::read_dir(&directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "sh"));
        paths.sort();
        paths.into_iter().map(Self::load).collect()
    }

    fn load(path: PathBuf) -> Result<Self> {
        let text = fs::read_to_string(&path)?;
        let header = |key| text.lines().find_map(|line| line.strip_prefix(key));
        let size = header("# size: ").and_then(|size| size.parse().ok());
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            size: size.with_context(|| format!("{} states no size", path.display()))?,
            peers: header("# peers: ").map(str::to_owned),
            path,
        })
    }

    pub fn admits(&self, peer: &str) -> bool {
        self.peers.as_ref().is_none_or(|peers| peers.split(' ').any(|name| name == peer))
    }

    pub fn under(&self, label: &str, shell: &Path, size: u64) -> Program {
        Program::new(label, shell).args([&self.path]).env("N", size.to_string()).env("SHELL", shell)
    }
}
