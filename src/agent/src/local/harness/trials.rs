//! Weighing the drafts that have been tried: which, if any, there is reason enough to go by.
//!
//! Drafts that do the same form a side, whose weight is the sum of their probabilities.

use super::check::{self, agree};
use super::draft::Form;
use super::instant;
use super::tree::Tree;
use super::turn::{Called, Finding, RUN_COMMAND, TRIAL_SECONDS, Turn, calling};
use super::words::{Word, topics};
use crate::conversation::Reply;
use aish_protocol::trial::mentions;
use serde_json::json;
use std::collections::BTreeSet;

/// A command that only looks needs no second opinion if the model gave it this probability.
const SURE: f64 = 0.1;
/// The same for a search whose words were picked from the file, which leaves it fewer rivals.
const SURE_SEARCH: f64 = 0.3;
/// Less likely drafts are seldom right.
pub const CREDIBLE: f64 = 0.01;
const WILD_GUESS: f64 = 0.001;
/// The weight that a side of two needs, and how many times that of all the others it must be.
const FOR_LOOK: (f64, f64) = (0.06, 2.0);
const FOR_CHANGE: (f64, f64) = (0.15, 4.0);
/// Two drafts may both have passed over a condition, or both have looked in the wrong place.
const FOR_DOUBT: f64 = 0.28;
const FOR_BLANK: f64 = 0.56;
/// Different commands seldom share a mistake, where one that is written again only repeats it.
const WORTH_OF_VARIETY: f64 = 3.0;

/// A command that has been tried.
pub struct Trial<'a> {
    pub run: &'a Called<'a>,
    pub draft: usize,
    /// The probability that the model gave it, each time that it wrote it.
    pub votes: Vec<f64>,
    pub finding: Finding<'a>,
    pub fault: Option<String>,
    is_search: bool,
    /// Whether it counted every line of a file, though the request has a condition.
    counts_all: bool,
}

/// The call that tries a draft. What [`of`] needs to know goes in the arguments.
pub fn trying(
    (command, sureness): (&str, f64),
    (draft, form): (usize, Form),
    request: &[Word],
    earlier: &[Trial],
) -> Reply {
    let votes = earlier.iter().map(|it| it.votes.clone()).chain([vec![sureness]]);
    let arguments = json!({
        "command": command, "reason": "to see what it does", "trial": true, "timeout": TRIAL_SECONDS,
        "draft": draft, "search": matches!(form, Form::Search(_)),
        "votes": Vec::from_iter(votes), "watched": Vec::from_iter(check::watched(request)),
    });
    calling(RUN_COMMAND, arguments)
}

/// The turn's trials so far.
pub fn of<'a>(turn: &'a Turn, request: &[Word], tree: &Tree) -> Vec<Trial<'a>> {
    let runs = turn.calls.iter().filter_map(|run| Some((run, run.arguments["draft"].as_u64()?)));
    let votes = runs.clone().next_back().map(|(last, _)| last.arguments["votes"].clone());
    let votes: Vec<_> = serde_json::from_value(votes.unwrap_or_default()).unwrap_or_default();
    let trial = |((run, draft), votes): ((&'a Called, u64), _)| {
        let (finding, is_search) = (run.finding(), run.arguments["search"] == true);
        let fault = check::fault_in_effect(run, &finding, request, tree);
        let counts_all = check::has_condition(request)
            && instant::heights(turn).any(|it| run.result.output.trim().parse() == Ok(it));
        Trial { run, draft: draft as usize, votes, finding, fault, is_search, counts_all }
    };
    runs.zip(votes).map(trial).collect()
}

impl Trial<'_> {
    pub fn weight(&self) -> f64 {
        self.votes.iter().sum()
    }

    fn counts(&self) -> bool {
        self.fault.is_none() && self.weight() >= WILD_GUESS
    }

    pub fn has_found(&self) -> bool {
        self.fault.is_none() && !self.is_blank()
    }

    pub fn is_sound_change(&self) -> bool {
        self.fault.is_none() && matches!(self.finding, Finding::WouldChange(_))
    }

    /// The argument that it could not find.
    pub fn missed_path(&self) -> Option<&str> {
        let Finding::Failed(why) = self.finding else { return None };
        let words = self.run.command().split([' ', '\'', '"']).skip(1);
        let longest = words.filter(|word| why.contains(word)).max_by_key(|word| word.len());
        longest.filter(|_| why.to_lowercase().contains("no such"))
    }

    /// A wrong search prints nothing, or counts none, far more often than a right one.
    fn is_blank(&self) -> bool {
        let is_nothing = |word| ["0", "null"].contains(&word);
        matches!(self.finding, Finding::Printed(output) if output.split_whitespace().all(is_nothing))
    }

    /// A search must be for a word of the request that is not in the file's name, and find more than
    /// the request's words.
    fn can_stand_alone(&self, request: &[Word]) -> bool {
        if !self.is_search {
            return self.weight() >= SURE;
        }
        let asked = topics(request.first().map_or("", |it| it.rest));
        let mut pieces = self.run.command().splitn(3, '\'').skip(1).map(topics);
        let sought = &pieces.next().unwrap_or_default() - &pieces.next().unwrap_or_default();
        self.weight() >= SURE_SEARCH
            && sought.intersection(&asked).any(|it| it.len() > 2)
            && !topics(&self.run.result.output).is_subset(&asked)
    }

    fn is_settled(&self, trials: &[Trial], request: &[Word]) -> bool {
        let is_ally = |it: &&Trial| {
            it.run.command() == self.run.command() || agree(&it.finding, &self.finding)
        };
        let (side, mut rivals): (Vec<_>, Vec<_>) =
            trials.iter().filter(|it| it.counts()).partition(is_ally);
        rivals.retain(|it| it.has_found());
        let weight: f64 = side.iter().map(|it| it.weight()).sum();
        let against: f64 = rivals.iter().filter(|it| !it.is_search).map(|it| it.weight()).sum();
        let votes: usize = side.iter().map(|it| it.votes.len()).sum();
        let only_looks = matches!(self.finding, Finding::Printed(_));
        let is_doubtful = check::has_condition(request) || self.is_blank();
        // What is spared has been checked, so those that name it have not passed over it.
        let is_heeded = |word| side.iter().all(|it| mentions(it.run.command(), word));
        if votes == 1 {
            let is_idle = |it: &Trial| it.is_search && !it.can_stand_alone(request);
            let is_alone = rivals.iter().all(|it| it.weight() < CREDIBLE || is_idle(it))
                && !trials.iter().any(Trial::is_sound_change);
            return only_looks && !is_doubtful && is_alone && self.can_stand_alone(request);
        }
        let (least, margin) = if only_looks { FOR_LOOK } else { FOR_CHANGE };
        // Two that differ only in their spaces and quotes are one command.
        let bare = |it: &&Trial| it.run.command().replace([' ', '\'', '"', '/'], "");
        let ways = BTreeSet::from_iter(side.iter().map(bare)).len();
        let worth = if ways > 1 { WORTH_OF_VARIETY } else { votes as f64 / 2.0 };
        // Commands that find nothing do not outvote one that finds something.
        let is_empty_win = self.is_blank() && (!rivals.is_empty() || votes + ways < 4);
        let least = if self.is_blank() || self.counts_all {
            FOR_BLANK
        } else if is_doubtful && !check::watched(request).any(is_heeded) {
            FOR_DOUBT
        } else {
            least
        };
        worth * weight >= least && weight > margin * against && !is_empty_win
    }
}

/// The trial to go by. The likeliest of a side is the plainest, and where one prints a part of each
/// line it may be the wrong part.
pub fn settled<'a>(trials: &'a [Trial], request: &[Word]) -> Option<&'a Trial<'a>> {
    let settled = trials.iter().filter(|it| it.counts() && it.is_settled(trials, request));
    settled.max_by_key(|it| it.weight().to_bits())
}

/// The one to offer when none is settled.
pub fn best<'a>(trials: &'a [Trial]) -> Option<&'a Trial<'a>> {
    let is_offered = |it: &&Trial| it.fault.is_none() || matches!(it.finding, Finding::Failed(_));
    let merit =
        |it: &&Trial| (it.fault.is_none(), !it.is_blank(), !it.is_search, it.weight().to_bits());
    trials.iter().filter(is_offered).max_by_key(merit)
}
