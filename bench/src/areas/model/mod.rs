//! The local model on everyday tasks, through the real `aish`.
//!
//! The filter picks among `tuning`, `unseen`, `plain` (the unseen half without the harness), and
//! any word of a task or of its file's name. `AISH_MODEL` picks the model.

mod contender;
mod task;

use std::time::Duration;

use anyhow::Result;

use crate::harness::Bench;
use contender::{Answer, Contender};
use task::Task;

const NEEDED_SHARE: f64 = 0.8;
const FIRST_COMMAND: Duration = Duration::from_secs(2);
const WHOLE_TASK: Duration = Duration::from_secs(6);
const MOST_MEMORY: u64 = 3_500_000_000;

pub fn run(bench: &mut Bench) -> Result<()> {
    let contender = Contender::start(bench.binary("aish")?, bench.scratch())?;
    let tasks = task::all();
    let half = |unseen| tasks.iter().filter(|task| task.unseen == unseen).collect::<Vec<_>>();
    let mut answers = Vec::new();
    for (label, tasks) in [("tuning", half(false)), ("unseen", half(true)), ("plain", half(true))] {
        let wanted =
            |task: &&&Task| bench.wants(&format!("{label} {} {}", task.area.name, task.request));
        let chosen: Vec<_> = tasks.iter().filter(wanted).collect();
        let mut right = 0;
        for task in &chosen {
            let attempt = if label == "plain" { Contender::ask_plainly } else { Contender::ask };
            let (passed, answer) =
                task.judge(bench.scratch(), |folder| attempt(&contender, task.request, folder))?;
            eprintln!(
                "{} {label}: {}\n{}",
                if passed { "right" } else { "WRONG" },
                task.request,
                answer.transcript
            );
            right += usize::from(passed);
            answers.extend((label != "plain").then_some(answer));
        }
        let score = format!("{label}: {right} of {} tasks are right", chosen.len());
        if label == "unseen" && chosen.len() == tasks.len() {
            bench.need(
                right as f64 >= NEEDED_SHARE * tasks.len() as f64,
                score + ", and 80% are needed",
            );
        } else if !chosen.is_empty() {
            bench.note(format!("- {score}"));
        }
    }
    report_costs(bench, &answers);
    let peak = contender.peak_memory()?;
    bench.need(
        peak < MOST_MEMORY,
        format!("the server stays under 3.5 GB (its peak is {:.2} GB)", peak as f64 / 1e9),
    );
    Ok(())
}

/// The medians over the tasks that took one command.
fn report_costs(bench: &mut Bench, answers: &[Answer]) {
    let single: Vec<_> = answers.iter().filter(|answer| answer.commands.len() == 1).collect();
    let median = |time: fn(&Answer) -> Duration| {
        let mut times: Vec<_> = single.iter().map(|answer| time(answer)).collect();
        times.sort();
        times.get(times.len() / 2).copied()
    };
    for (what, time, limit) in [
        ("the first command appears", median(|answer| answer.commands[0]), FIRST_COMMAND),
        ("a one-command task is answered", median(|answer| answer.elapsed), WHOLE_TASK),
    ] {
        if let Some(time) = time {
            bench
                .need(time <= limit, format!("{what} within {limit:?} (the median is {time:.1?})"));
        }
    }
    if let Some(time) = median(|answer| answer.server_time) {
        bench.note(format!("- the server's processor time for such a task: {time:.1?}"));
    }
}
