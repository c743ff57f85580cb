//! Times aish's programs beside other programs, and fails when a stated need is missed.

mod areas;
mod harness;

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use lexopt::prelude::*;

use areas::{AREAS, Area};
use harness::{Bench, Options};

const USAGE: &str = "\
Usage: bench/run [OPTION]... [AREA[/FILTER]]...

A FILTER keeps the cases whose name contains it.

  --bin DIR   where aish and its companions are (default: target/release)
  --out DIR   where the tables and plots go (default: target/bench)
  --runs N    timed runs of each program on each case (default: 5)
  --quick     small inputs and one run: checks the outputs, and does not enforce needs
  --cpu       compare processor time, not elapsed time; for a busy machine

Areas (those with * run only when named):";

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("aish-bench: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<bool> {
    let mut options = Options::default();
    let mut chosen = Vec::new();
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("bin") => options.bin = parser.value()?.into(),
            Long("out") => options.out = parser.value()?.into(),
            Long("runs") => options.runs = parser.value()?.parse()?,
            Long("quick") => options.quick = true,
            Long("cpu") => options.cpu = true,
            Short('h') | Long("help") => {
                print_usage();
                return Ok(true);
            }
            Value(selector) => chosen.push(select(&selector.string()?)?),
            _ => bail!(argument.unexpected()),
        }
    }
    if chosen.is_empty() {
        chosen
            .extend(AREAS.iter().filter(|area| area.by_default).map(|area| (area, String::new())));
    }

    let mut passed = true;
    for (area, filter) in chosen {
        let mut bench = Bench::new(area.name, filter, &options)?;
        (area.run)(&mut bench).context(area.name)?;
        passed &= bench.finish()?;
    }
    Ok(passed)
}

fn select(selector: &str) -> Result<(&'static Area, String)> {
    let (name, filter) = selector.split_once('/').unwrap_or((selector, ""));
    let area = AREAS
        .iter()
        .find(|area| area.name == name)
        .with_context(|| format!("no area {name}; see --help"))?;
    Ok((area, filter.to_owned()))
}

fn print_usage() {
    println!("{USAGE}");
    for area in AREAS {
        println!("  {:<10}{} {}", area.name, if area.by_default { ' ' } else { '*' }, area.about);
    }
}
