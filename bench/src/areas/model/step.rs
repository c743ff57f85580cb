//! One typical step of the model, beside llama.cpp built for this processor.
//!
//! Both must have the same weights, so `AISH_MODEL` must come to a GGUF file.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::contender::Contender;
use crate::harness::Bench;

const READ: usize = 300;
const WRITTEN: usize = 40;

/// The seconds spent reading, and writing.
type Times = [f64; 2];

pub fn run(bench: &mut Bench) -> Result<()> {
    let contender = Contender::start(bench.binary("aish")?, bench.scratch())?;
    let model = contender.model()?.as_str().context("no model is loaded")?.to_owned();
    ensure!(
        Path::new(&model).is_file(),
        "llama.cpp cannot load {model}; set AISH_MODEL to a GGUF file"
    );
    let mut peer = start_peer(&model, &bench.options.out)?;
    let mut replies = BufReader::new(peer.stdout.take().context("no pipe")?).lines();
    // The template's own tokens are among those read.
    let padding = READ - step(&contender, &model, 0)?.0;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..bench.options.runs.get() {
        let (read, times) = step(&contender, &model, padding)?;
        ensure!(read == READ, "{read} new tokens were read");
        ours.push(times);
        writeln!(peer.stdin.as_mut().context("no pipe")?)?;
        let reply = replies.next().context("llama.cpp has stopped")??;
        let (reading, writing) = reply.split_once(' ').context("no times")?;
        theirs.push([reading.parse()?, writing.parse()?]);
    }
    peer.wait()?;
    let speedup = report(bench, "llama.cpp", theirs) / report(bench, "aish-model", ours);
    bench.need(speedup >= 1.0, format!("a step is at least level with llama.cpp ({speedup:.2}x)"));
    Ok(())
}

fn start_peer(model: &str, out: &Path) -> Result<Child> {
    let mut cargo = Command::new("cargo");
    cargo.args(["run", "--quiet", "--release", "--locked", "--manifest-path"]);
    cargo.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/llama/Cargo.toml"));
    cargo.arg("--target-dir").arg(out.join("llama")).env("RUSTFLAGS", "-C target-cpu=native");
    cargo.args([model, &READ.to_string(), &WRITTEN.to_string()]);
    Ok(cargo.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?)
}

/// How many new tokens a prompt of so many words came to, and the times.
fn step(contender: &Contender, model: &str, words: usize) -> Result<(usize, Times)> {
    let request = json!({
        "model": model,
        "messages": [{"role": "user", "content": format!("x{}", " a".repeat(words))}],
        "max_tokens": WRITTEN,
        "grammar": "start: /[0-9]{900}/",
    });
    let usage = &contender.call("chat/completions", Some(request))?["usage"];
    let figure =
        |name: &str| usage.pointer(name).and_then(|value| value.as_f64()).context("no usage");
    ensure!(figure("/completion_tokens")? as usize == WRITTEN, "too few tokens were written");
    let read = figure("/prompt_tokens")? - figure("/prompt_tokens_details/cached_tokens")?;
    Ok((read as usize, [figure("/prompt_seconds")?, figure("/completion_seconds")?]))
}

/// Notes the median run's rates, and gives its time.
fn report(bench: &mut Bench, name: &str, mut runs: Vec<Times>) -> f64 {
    runs.sort_by(|left, right| (left[0] + left[1]).total_cmp(&(right[0] + right[1])));
    let [reading, writing] = runs[runs.len() / 2];
    // The first token comes of reading the prompt.
    let rates = (READ as f64 / reading, (WRITTEN - 1) as f64 / writing);
    bench.note(format!(
        "- {name}: reads {:.0} and writes {:.1} tokens a second; {:.2} s a step",
        rates.0,
        rates.1,
        reading + writing
    ));
    reading + writing
}
