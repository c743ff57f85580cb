//! The local model on everyday tasks, through the real `aish`.
//!
//! The filter picks among `tuning:`, `unseen:`, `plain:` (the unseen tasks without the harness), and
//! any words of a task. `AISH_MODEL` picks the model.

mod contender;
pub mod step;
mod task;

use std::time::Duration;

use anyhow::Result;

use crate::harness::Bench;
use contender::{Answer, Contender};
use task::Task;

const NEEDED_SHARE: f64 = 0.8;
const COMMAND: Duration = Duration::from_secs(2);
const WHOLE_TASK: Duration = Duration::from_secs(6);
const MOST_MEMORY: u64 = 3_500_000_000;

pub fn run(bench: &mut Bench) -> Result<()> {
    let contender = Contender::start(bench.binary("aish")?, bench.scratch())?;
    let mut answers = Vec::new();
    for (label, set) in [("tuning", "tuning"), ("unseen", "unseen"), ("plain", "unseen")] {
        let tasks = task::of_set(set)?;
        let wanted = |task: &&Task| bench.wants(&format!("{label}: {}", task.request));
        let chosen: Vec<_> = tasks.iter().filter(wanted).collect();
        let mut right = 0;
        for task in &chosen {
            let attempt = if label == "plain" { Contender::ask_plainly } else { Contender::ask };
            let (passed, answer) =
                task.judge(bench.scratch(), |folder| attempt(&contender, &task.request, folder))?;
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

/// The medians over the tasks that ran a command. The looks that prepare for it count as waiting.
fn report_costs(bench: &mut Bench, answers: &[Answer]) {
    let single: Vec<_> = answers.iter().filter(|answer| !answer.commands.is_empty()).collect();
    let median = |time: fn(&Answer) -> Duration| {
        let mut times: Vec<_> = single.iter().map(|answer| time(answer)).collect();
        times.sort();
        Some([*times.get(times.len() / 2)?, times[times.len() * 9 / 10]])
    };
    for (what, time, limit) in [
        (
            "the last command appears",
            median(|answer| answer.commands[answer.commands.len() - 1]),
            COMMAND,
        ),
        ("the task is answered", median(|answer| answer.elapsed), WHOLE_TASK),
    ] {
        if let Some([time, slow]) = time {
            let figures =
                format!("the median is {time:.1?}, and nine in ten take up to {slow:.1?}");
            bench.need(time <= limit, format!("{what} within {limit:?} ({figures})"));
        }
    }
    let unasked = answers.iter().filter(|answer| answer.server_time.is_zero()).count();
    bench.note(format!("- in {unasked} of {} tasks the model was not asked", answers.len()));
}
