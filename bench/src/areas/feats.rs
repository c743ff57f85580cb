//! The feats beside the programs that people use for the same jobs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::harness::{Bench, Case, Program};

const GENERATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/workloads/feats/generate");
const TALLY: &str = "sort | uniq -c | sort -rn";
const TOTALS: &str = "SELECT tool, COUNT(*), CAST(SUM(ms) AS INT) FROM stdin GROUP BY tool";

pub fn usual(bench: &mut Bench) -> Result<()> {
    let feats = Feats(bench.binary("aish-feats")?);
    filters(bench, &feats, "5 kB", 5000)?;
    if !bench.options.quick {
        filters(bench, &feats, "60 MB", 60_000_000)?;
    }
    let one_sum =
        Case::new("calc, one sum", feats.run("calc").stdin("sum"), peer("bc").stdin("sum"));
    fs::write(bench.scratch().join("sum"), "(12 + 30) * 7\n")?;
    bench.compare(one_sum.repeat(40), 1.0)?;
    para(bench, &feats, 10)?;
    para(bench, &feats, bench.size(1000))
}

pub fn gigabyte(bench: &mut Bench) -> Result<()> {
    let feats = Feats(bench.binary("aish-feats")?);
    filters(bench, &feats, "1 GB", bench.size(1_000_000_000))
}

struct Feats(PathBuf);

impl Feats {
    fn run(&self, words: &str) -> Program {
        Program::new("feat", &self.0).args(words.split(' '))
    }

    fn behind_cat(&self, words: &str) -> Program {
        Program::new("feat", "dash").args(["-c", &format!("cat | \"$0\" {words}")]).args([&self.0])
    }
}

/// A shell is started only for a pipeline.
fn peer(line: &str) -> Program {
    match line.split(' ').collect::<Vec<_>>().split_first() {
        Some((program, arguments)) if !line.contains(['|', '\'']) => {
            Program::new("peer", program).args(arguments)
        }
        _ => Program::new("peer", "dash").args(["-c", line]),
    }
}

fn filters(bench: &mut Bench, feats: &Feats, label: &str, bytes: u64) -> Result<()> {
    let trial = Program::new("generate", GENERATE)
        .args([&bytes.to_string(), "data"])
        .trial(bench.scratch())?;
    ensure!(trial.status.success(), "cannot make the inputs: {}", trial.errors);
    let middle = bytes / 100;
    let (range, range_peer) =
        (format!("pk -r {middle}:{}", middle + 9), format!("head -n {} | tail -n 10", middle + 9));
    let jq = |filter| Program::new("peer", "jq").args(["-r", filter]);
    let sqlite = Program::new("peer", "sqlite3").args([
        "-tabs",
        ":memory:",
        ".import --csv /dev/stdin stdin",
        TOTALS,
    ]);
    let cases = [
        ("cnt", "log", feats.run("cnt"), peer("wc -l"), 1.0),
        ("cnt -w", "log", feats.run("cnt -w"), peer("wc -w"), 1.0),
        ("cnt -b", "log", feats.run("cnt -b"), peer("wc -c"), 1.0),
        ("pk -n", "log", feats.run("pk -n 20"), peer("head -n 20"), 1.0),
        ("pk -t", "log", feats.run("pk -t 20"), peer("tail -n 20"), 1.0),
        ("pk -t of a pipe", "log", feats.behind_cat("pk -t 20"), peer("cat | tail -n 20"), 1.0),
        ("pk -r", "log", feats.run(&range), peer(&range_peer), 1.0),
        ("frq", "log", feats.run("frq"), peer(TALLY), 5.0),
        ("frq -f", "log", feats.run("frq -f 1"), peer(&format!("cut -d ' ' -f 1 | {TALLY}")), 5.0),
        // Nearly a million distinct lines: here most of the work is sorting, which both must do.
        ("frq of rare lines", "sums", feats.run("frq"), peer(TALLY), 5.0),
        ("jls -s", "jsonl", feats.run("jls -s user.name"), jq(".user.name"), 3.0),
        ("jls -w", "jsonl", feats.run("jls -w exit=2 -s cmd"), jq("select(.exit == 2).cmd"), 3.0),
        ("qry", "csv", feats.run("qry").args([TOTALS]), sqlite, 1.0),
        ("calc", "sums", feats.run("calc"), peer("bc"), 1.0),
    ];
    for (name, kind, ours, theirs, speedup) in cases {
        let input = Path::new("data").with_extension(kind);
        // Otherwise the first program to run might pay for reading it from the disk.
        io::copy(&mut File::open(bench.scratch().join(&input))?, &mut io::sink())?;
        let case = Case::new(format!("{name}, {label}"), ours.stdin(&input), theirs.stdin(&input));
        let case = if name.starts_with("frq") { case.normalise(sorted_tally) } else { case };
        let is_instant = bytes < 100_000 || ["cnt -b", "pk -n", "pk -t"].contains(&name);
        bench.compare(case.repeat(if is_instant { 20 } else { 1 }), speedup)?;
    }
    Ok(())
}

/// The two differ in their spacing, and in the order of ties.
fn sorted_tally(output: Vec<u8>) -> Vec<u8> {
    let text = String::from_utf8_lossy(&output).replace('\t', " ");
    let mut rows: Vec<&str> = text.lines().map(str::trim_start).collect();
    rows.chunk_by_mut(|a, b| a.split(' ').next() == b.split(' ').next())
        .for_each(<[&str]>::sort_unstable);
    rows.join("\n").into_bytes()
}

fn para(bench: &mut Bench, feats: &Feats, items: u64) -> Result<()> {
    fs::write(
        bench.scratch().join("items"),
        (0..items).map(|item| format!("{item}\n")).collect::<String>(),
    )?;
    let sorted_lines = |output: Vec<u8>| {
        let mut lines: Vec<&[u8]> = output.split_inclusive(|&byte| byte == b'\n').collect();
        lines.sort_unstable();
        lines.concat()
    };
    for (name, theirs, speedup) in
        [("xargs", "xargs -P 4 -n 1 echo", 1.0), ("parallel", "parallel -k -j 4 echo", 5.0)]
    {
        let [ours, theirs] =
            [feats.run("para -j 4 echo"), peer(theirs)].map(|program| program.stdin("items"));
        let case = Case::new(format!("para and {name}, {items} items"), ours, theirs)
            .normalise(sorted_lines);
        bench.compare(case.repeat(if name == "xargs" { 4 } else { 1 }), speedup)?;
    }
    Ok(())
}
