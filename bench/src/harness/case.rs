//! One job done by several programs: outputs are checked first, and then the runs are interleaved.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Options;
use super::program::{Cost, Program, Trial};

/// A run this long is steady enough to stand alone, for a peer that is out of the race.
const STEADY: Duration = Duration::from_millis(250);
const OUT_OF_THE_RACE: u32 = 2;
/// No program is run again once it has taken this long on a case.
const BUDGET: Duration = Duration::from_secs(8);

pub struct Case {
    pub name: String,
    ours: Program,
    peers: Vec<Program>,
    repeat: usize,
    normalise: fn(Vec<u8>) -> Vec<u8>,
}

/// The medians of one program's runs.
pub struct Timing {
    pub program: String,
    pub wall: Duration,
    pub cpu: Duration,
    /// `wall` or `cpu`, whichever is being compared.
    pub time: Duration,
    pub peak_kib: u64,
}

pub struct Comparison {
    pub name: String,
    pub ours: Timing,
    /// The reference, and then the other peers that gave its output.
    pub peers: Vec<Timing>,
}

struct Contender<'a> {
    program: &'a Program,
    first: Trial,
    costs: Vec<Cost>,
}

impl Case {
    /// `reference` is the peer whose output counts as right.
    pub fn new(name: impl Into<String>, ours: Program, reference: Program) -> Self {
        Self {
            name: name.into(),
            ours,
            peers: vec![reference],
            repeat: 1,
            normalise: |output| output,
        }
    }

    /// More peers. One that is missing, fails or gives another output is left out.
    pub fn peers(mut self, peers: impl IntoIterator<Item = Program>) -> Self {
        self.peers.extend(peers);
        self
    }

    /// Multiplies the number of runs, for programs that take a millisecond or so.
    pub fn repeat(mut self, times: usize) -> Self {
        self.repeat = times;
        self
    }

    /// Passes each output through `normalise` before comparing, where layouts differ.
    pub fn normalise(mut self, normalise: fn(Vec<u8>) -> Vec<u8>) -> Self {
        self.normalise = normalise;
        self
    }

    /// The inner error says what was wrong with our program's answer.
    pub(super) fn run(
        &self,
        directory: &Path,
        options: &Options,
    ) -> Result<Result<Comparison, String>> {
        let try_out = |program| -> Result<Contender> {
            let mut first = Program::trial(program, directory)?;
            first.output = (self.normalise)(first.output);
            Ok(Contender { program, first, costs: Vec::new() })
        };
        let reference = try_out(&self.peers[0])?;
        let Trial { status, errors, output, .. } = &reference.first;
        ensure!(
            status.success() && !output.is_empty(),
            "{} gave no answer ({status}): {errors}",
            self.peers[0].label
        );

        let ours = try_out(&self.ours)?;
        if let Some(fault) = fault(&ours.first, &reference.first) {
            return Ok(Err(format!("{} {fault}", self.ours.label)));
        }
        let mut contenders = vec![ours, reference];
        for peer in &self.peers[1..] {
            let peer = try_out(peer)?;
            if fault(&peer.first, &contenders[1].first).is_none() {
                contenders.push(peer);
            }
        }

        interleave(&mut contenders, options.runs.get() * self.repeat, directory)?;
        let mut timings = contenders.into_iter().map(|contender| contender.summarise(options));
        let ours = timings.next().expect("ours comes first");
        Ok(Ok(Comparison { name: self.name.clone(), ours, peers: timings.collect() }))
    }
}

fn fault(trial: &Trial, reference: &Trial) -> Option<String> {
    let complaint = trial.errors.lines().next().unwrap_or_default();
    if !trial.status.success() {
        Some(format!("failed ({}): {complaint}", trial.status))
    } else if trial.output != reference.output {
        Some(format!("gave another output than the reference: {complaint}"))
    } else if reference.errors.is_empty() && !trial.errors.is_empty() {
        Some(format!("complained: {complaint}"))
    } else {
        None
    }
}

fn interleave(contenders: &mut [Contender], rounds: usize, directory: &Path) -> Result<()> {
    let best_peer =
        contenders[1..].iter().map(|peer| peer.first.cost.cpu).min().unwrap_or_default();
    for round in 0..rounds {
        for turn in 0..contenders.len() {
            // Each round starts with another program, so that none always follows the same one.
            let index = (turn + round) % contenders.len();
            let Contender { program, first, costs } = &mut contenders[index];
            let far_behind = index > 0 && first.cost.cpu > STEADY.max(best_peer * OUT_OF_THE_RACE);
            let spent = first.cost.wall + costs.iter().map(|cost| cost.wall).sum::<Duration>();
            if !far_behind && spent < BUDGET {
                costs.push(program.time(directory)?);
            }
        }
    }
    Ok(())
}

impl Contender<'_> {
    fn summarise(mut self, options: &Options) -> Timing {
        if self.costs.is_empty() {
            self.costs.push(self.first.cost);
        }
        let mut median = |part: fn(&Cost) -> Duration| {
            self.costs.sort_by_key(part);
            part(&self.costs[(self.costs.len() - 1) / 2])
        };
        let (wall, cpu) = (median(|cost| cost.wall), median(|cost| cost.cpu));
        let time = if options.cpu { cpu } else { wall };
        Timing {
            program: self.program.label.clone(),
            wall,
            cpu,
            time,
            peak_kib: self.first.peak_kib,
        }
    }
}

impl Comparison {
    pub fn reference(&self) -> &Timing {
        &self.peers[0]
    }

    pub fn fastest_peer(&self) -> &Timing {
        self.peers.iter().min_by_key(|peer| peer.time).expect("the reference is a peer")
    }

    /// How many times as fast as the fastest peer ours is.
    pub fn speedup(&self) -> f64 {
        self.fastest_peer().time.div_duration_f64(self.ours.time)
    }
}
