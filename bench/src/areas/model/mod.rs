//! The local model on everyday tasks, through the real `aish`.
//!
//! The filter picks among `tuning:`, `unseen:`, `conditions:`, the last two without the harness
//! (`unseen plainly:`, `conditions plainly:`), and any words of a task. `AISH_MODEL` picks the model.

mod contender;
pub mod step;
mod task;

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::harness::Bench;
use contender::{Answer, Contender};
use task::{Task, Verdict};

const FIRST_COMMAND: Duration = Duration::from_secs(4);
const WHOLE_TASK: Duration = Duration::from_secs(10);
/// A model of two billion weights takes less than this on disk, and has a lower limit on its memory.
const SMALL_WEIGHTS: u64 = 2_000_000_000;
/// How long [`speed`] goes on beginning tasks.
const SPEED_RUN: Duration = Duration::from_secs(100);

/// A label, whose first word names a folder of tasks; and the least percentage that must be right
/// and the most that may be wrong, where there is a need.
const RUNS: &[(&str, Option<(usize, usize)>)] = &[
    ("tuning", None),
    ("unseen", Some((70, 30))),
    ("conditions", Some((50, 15))),
    ("unseen plainly", None),
    ("conditions plainly", None),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let contender = Contender::start(bench.binary("aish")?, bench.scratch())?;
    let mut answers = Vec::new();
    for &(label, need) in RUNS {
        let plain_set = label.strip_suffix(" plainly");
        let tasks = task::of_set(plain_set.unwrap_or(label))?;
        let wanted = |task: &&Task| bench.wants(&format!("{label}: {}", task.request));
        let mut verdicts = Vec::new();
        for task in tasks.iter().filter(wanted) {
            let attempt = if plain_set.is_some() { Contender::ask_plainly } else { Contender::ask };
            let (verdict, answer) =
                task.judge(bench.scratch(), |folder| attempt(&contender, &task.request, folder))?;
            eprintln!("{verdict:?} {label}: {}\n{}", task.request, answer.transcript);
            verdicts.push(verdict);
            answers.extend(plain_set.is_none().then_some(answer));
        }
        let [right, gave_up, wrong] = [Verdict::Right, Verdict::GaveUp, Verdict::Wrong]
            .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
        let all = verdicts.len();
        let score =
            format!("{label}: {right} right, {gave_up} gave up and {wrong} wrong, of {all}");
        match need.filter(|_| all == tasks.len()) {
            Some((least, most)) => bench.need(
                100 * right >= least * all && 100 * wrong <= most * all,
                format!("{score}; at least {least}% must be right, and at most {most}% wrong"),
            ),
            None if all > 0 => bench.note(format!("- {score}")),
            None => {}
        }
    }
    report_times(bench, &answers);
    report_memory(bench, &contender, &answers)
}

/// Times and memory alone, on tasks from all over `unseen`.
pub fn speed(bench: &mut Bench) -> Result<()> {
    let contender = Contender::start(bench.binary("aish")?, bench.scratch())?;
    let mut tasks = task::of_set("unseen")?;
    fastrand::Rng::with_seed(0).shuffle(&mut tasks);
    let (mut answers, started) = (Vec::new(), Instant::now());
    for task in tasks.iter().take_while(|_| started.elapsed() < SPEED_RUN) {
        answers.push(task.judge(bench.scratch(), |folder| contender.ask(&task.request, folder))?.1);
    }
    report_times(bench, &answers);
    report_memory(bench, &contender, &answers)
}

/// A known sentence takes no time to speak of, so the needs are for the tasks that the model is asked.
fn report_times(bench: &mut Bench, answers: &[Answer]) {
    let (asked, known): (Vec<_>, Vec<_>) = answers.iter().partition(|it| it.has_asked_model);
    let firsts = asked.iter().filter_map(|answer| answer.first_command);
    let wholes = asked.iter().map(|answer| answer.elapsed);
    for (what, times, limit) in [
        ("the model's first command appears", median_and_slow(firsts), FIRST_COMMAND),
        ("its task is answered", median_and_slow(wholes), WHOLE_TASK),
    ] {
        if let Some((median, slow)) = times {
            let figures =
                format!("the median is {median:.1?}, and nine in ten take up to {slow:.1?}");
            bench.need(median <= limit, format!("{what} within {limit:?} ({figures})"));
        }
    }
    if let Some((median, _)) = median_and_slow(known.iter().map(|answer| answer.elapsed)) {
        let (known, all) = (known.len(), answers.len());
        bench.note(format!(
            "- {known} of {all} tasks needed no model; their median is {median:.1?}"
        ));
    }
}

fn median_and_slow(times: impl Iterator<Item = Duration>) -> Option<(Duration, Duration)> {
    let mut times = Vec::from_iter(times);
    times.sort();
    Some((*times.get(times.len() / 2)?, times[times.len() * 9 / 10]))
}

fn report_memory(bench: &mut Bench, contender: &Contender, answers: &[Answer]) -> Result<()> {
    let gigabytes = |bytes: u64| bytes as f64 / 1e9;
    if let [first, .., last] = answers {
        let (first, last) = (gigabytes(first.server_memory), gigabytes(last.server_memory));
        bench.note(format!(
            "- the server holds {first:.2} GB at first, and {last:.2} GB at the end"
        ));
    }
    let limit = if contender.weights_size()? < SMALL_WEIGHTS { 3.5 } else { 5.0 };
    let peak = gigabytes(contender.server_memory("VmHWM:")?);
    bench.need(peak < limit, format!("it stays under {limit} GB (its peak is {peak:.2} GB)"));
    Ok(())
}
