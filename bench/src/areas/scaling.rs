//! aish beside itself, on ten times the work.

use std::path::Path;

use anyhow::{Result, ensure};

use super::workload::Workload;
use crate::harness::{Bench, Case, Program};

/// Ten times the work, and some allowance for data that no longer fits in the processor's caches.
const MOST_GROWTH: f64 = 13.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    let aish = bench.binary("aish")?;
    let mut worst = (0.0, String::new());
    bench.note("| workload | time at 10x | MiB | MiB at 10x |\n|---|--:|--:|--:|");
    for directory in ["posix", "bash"] {
        for workload in Workload::prepare(bench, directory)? {
            let name = format!("{directory}/{}", workload.name);
            if bench.wants(&name) {
                let growth = measure_growth(bench, &name, &workload, &aish)?;
                if growth > worst.0 {
                    worst = (growth, name);
                }
            }
        }
    }
    bench.note("");
    let (growth, name) = worst;
    bench.need(
        growth <= MOST_GROWTH,
        format!("time grows with the work (worst: {name}, {growth:.1}x)"),
    );
    long_loop(bench, &aish)
}

fn measure_growth(bench: &mut Bench, name: &str, workload: &Workload, aish: &Path) -> Result<f64> {
    let size = bench.size(workload.size);
    let under = |label, size| workload.under(label, aish, size).env("LC_ALL", "C.UTF-8");
    // The outputs differ with the size; the other areas check them.
    let case =
        Case::new(name, under("10x", size * 10), under("1x", size)).normalise(|_| b"any".to_vec());
    let Some(comparison) = bench.measure(case)? else { return Ok(0.0) };
    let growth = comparison.speedup().recip();
    let [small, large] =
        [comparison.reference(), &comparison.ours].map(|timing| timing.peak_kib as f64 / 1024.0);
    bench.note(format!("| {name} | {growth:.1}x | {small:.1} | {large:.1} |"));
    Ok(growth)
}

fn long_loop(bench: &mut Bench, aish: &Path) -> Result<()> {
    const LOOP: &str = r#"f() { local t=item-$1; last=${t#*-}; }
        i=0; while [ $i -lt $N ]; do f $((i += 1)); done; echo $last"#;
    let peak = |rounds: u64| -> Result<u64> {
        let trial = Program::new("aish", aish)
            .args(["-c", LOOP])
            .env("N", rounds.to_string())
            .trial(bench.scratch())?;
        ensure!(
            trial.output == format!("{rounds}\n").as_bytes(),
            "the long loop went wrong: {}",
            trial.errors
        );
        Ok(trial.peak_kib)
    };
    let rounds = bench.size(10_000_000);
    let (short, long) = (peak(1000)?, peak(rounds)?);
    bench.need(
        long <= short + 512,
        format!("{rounds} iterations take no more memory than 1000 ({long}, {short} KiB)"),
    );
    Ok(())
}
