//! What routing costs: for each line at the prompt, and for each line of an aish script.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::harness::{Bench, Case, Program};

const REQUESTS: &str = include_str!("../../../src/route/tests/routing/requests.txt");
const COMMANDS: &str = include_str!("../../../src/route/tests/routing/commands.txt");
const MOST_PER_LINE: Duration = Duration::from_micros(100);

pub fn run(bench: &mut Bench) -> Result<()> {
    at_prompt(bench, "requests", REQUESTS, 0.95..=1.0)?;
    at_prompt(bench, "commands", COMMANDS, 0.0..=0.02)?;
    in_script(bench)
}

/// `--route` runs nothing, which matters: the lines hold destructive commands.
fn at_prompt(
    bench: &mut Bench,
    name: &str,
    labelled: &str,
    share_to_agent: std::ops::RangeInclusive<f64>,
) -> Result<()> {
    if !bench.wants(name) {
        return Ok(());
    }
    let lines =
        labelled.lines().skip(2).flat_map(|line| [line.split('\t').next().unwrap_or(line), "\n"]);
    let text = lines.collect::<String>().repeat(bench.size(100) as usize);
    let count = text.lines().count();
    let file = bench.scratch().join(name);
    fs::write(&file, text)?;

    let router = Program::new("aish", bench.binary("aish")?).args(["--route"]).stdin(file);
    let answers = String::from_utf8(router.trial(bench.scratch())?.output)?;
    let to_agent = answers.lines().filter(|&answer| answer == "agent").count();
    ensure!(
        answers.lines().count() == count
            && share_to_agent.contains(&(to_agent as f64 / count as f64)),
        "{to_agent} of {count} {name} went to the agent"
    );
    let mut costs = Vec::new();
    for _ in 0..bench.options.runs.get() {
        let cost = router.time(bench.scratch())?;
        costs.push(if bench.options.cpu { cost.cpu } else { cost.wall });
    }
    costs.sort();
    let each = costs[costs.len() / 2] / count as u32;
    bench.need(
        each <= MOST_PER_LINE,
        format!("{name} are routed within {MOST_PER_LINE:?} a line ({each:.1?})"),
    );
    Ok(())
}

/// Nothing but cheap top-level lines: the worst case for the strict rule.
fn in_script(bench: &mut Bench) -> Result<()> {
    const LINES: &str = "count=$((count + 1))\n[ -n \"$count\" ] && last=$count\nnote one more line\n\
        test \"$count\" -gt 0\nset -- a b c\nunset other\n";
    let script =
        format!("note() {{ :; }}\n{}echo $last\n", LINES.repeat(bench.size(50_000) as usize));
    let aish = bench.binary("aish")?;
    let running = |label, name| -> Result<Program> {
        let file = bench.scratch().join(name);
        fs::write(&file, &script)?;
        Ok(Program::new(label, &aish).args([file]))
    };
    let case =
        Case::new("script", running("routed", "lines.aish")?, running("not routed", "lines.sh")?);
    bench.compare(case, 0.85)
}
