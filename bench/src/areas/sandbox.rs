//! What containment costs: a whole step on each rung, and starting under a profile.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use aish_testkit::model_server::{ModelServer, run as propose, say};
use anyhow::{Context, Result, ensure};

use crate::harness::{Bench, Case, Program};

const STEPS: usize = 20;

pub fn run(bench: &mut Bench) -> Result<()> {
    let many = bench.size(100_000);
    for (name, files, per_folder, limits) in [
        ("project", 500, 25, [2, 10]),
        ("tree", many, 100, [100, 100]),
        ("flat", many, many, [100, 100]),
    ] {
        if bench.wants(name) {
            let root = bench.scratch().join(name);
            make_project(&root, files, per_folder)?;
            for (rung, limit) in ["look", "preview"].into_iter().zip(limits) {
                let times = step_times(bench, &root, rung)?;
                let (first, median) = (times[0], median(&times[1..]));
                bench.need(
                    median < limit,
                    format!("a {rung} among {files} files ({name}) takes under {limit} ms (under {}; the first, with the search for secrets, {first})", median + 1),
                );
            }
        }
    }
    profile(bench)
}

/// A secret lies beside the files of the first folder, which is the costly place for one.
fn make_project(root: &Path, files: u64, per_folder: u64) -> Result<()> {
    for number in 0..files {
        let folder = root.join(format!("d{}", number / per_folder));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(number.to_string()), "")?;
    }
    Ok(fs::write(root.join("d0/.env"), "")?)
}

/// The trace's whole milliseconds for each call: deciding, auditing, entering, running and leaving.
fn step_times(bench: &Bench, root: &Path, rung: &str) -> Result<Vec<u64>> {
    // `hash` is a builtin that changes nothing, but is no known reader.
    let builtin = if rung == "look" { ":" } else { "hash -r; :" };
    let steps = (0..STEPS).map(|step| propose(&format!("{builtin} {step}; echo {step}")));
    let server = ModelServer::start(steps.chain([say("done")]));
    let mut aish = Command::new(bench.binary("aish")?);
    aish.args(["--trace-fd", "1", "--ask", "go"]).env_clear().envs(server.environment());
    let output =
        aish.env("HOME", bench.scratch()).current_dir(root).stdin(Stdio::null()).output()?;
    let text = String::from_utf8(output.stdout)?;
    let records: Vec<serde_json::Value> =
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let ran = |record: &serde_json::Value| record["sandbox"] == rung && record["exit"] == 0;
    ensure!(
        records.len() == STEPS && records.iter().all(ran),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    records.iter().map(|record| record["ms"].as_u64().context("a record has no time")).collect()
}

fn median(times: &[u64]) -> u64 {
    let mut times = times.to_vec();
    times.sort_unstable();
    times[times.len() / 2]
}

/// Both run aish's `echo` with a read-only machine, a writable directory and a hidden `~/.ssh`.
fn profile(bench: &mut Bench) -> Result<()> {
    let (aish, home) = (bench.binary("aish")?, bench.scratch().display().to_string());
    let secret = format!("{home}/.ssh");
    fs::create_dir_all(&secret)?;
    let ours = Program::new("aish", &aish).args(["--profile", "workdir", "-c", "echo"]);
    let theirs = Program::new("bubblewrap", "bwrap")
        .args([
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--tmpfs",
            "/dev/shm",
            "--bind",
            &home,
            &home,
        ])
        .args(["--tmpfs", &secret, "--new-session", "--cap-drop", "ALL"])
        .args([&aish])
        .args(["-c", "echo"]);
    bench.compare(Case::new("profile", ours, theirs).repeat(30), 2.0)
}
