//! Weighing the drafts that have been tried: which, if any, there is reason enough to go by.

use super::check::{self, agree};
use super::tree::Tree;
use super::turn::{Called, Finding, RUN_COMMAND, TRIAL_SECONDS, Turn, calling};
use super::words::{Word, topics};
use crate::conversation::Reply;
use serde_json::json;

/// A command that only looks needs no second opinion if the model gave it this probability.
const SURE: f64 = 0.1;
/// The same for a search whose words were picked from the file, which leaves it fewer rivals.
const SURE_SEARCH: f64 = 0.3;
/// Less likely drafts are seldom right, so they neither second their like nor stand against another.
pub const CREDIBLE: f64 = 0.01;
/// Two drafts may both have passed over a condition, or both have looked in the wrong place and
/// found nothing. The product of their probabilities must then reach this.
const SURE_TOGETHER: f64 = 0.02;

/// Which of the model's commands this is: a draft, or its one repair.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub draft: usize,
    pub is_repair: bool,
}

pub const FIRST: Place = Place { draft: 0, is_repair: false };
/// The number of the draft that must be a search of the file.
const SEARCH: usize = 1;

/// A command that has been tried.
pub struct Trial<'a> {
    pub run: &'a Called<'a>,
    pub place: Place,
    pub sureness: f64,
    pub finding: Finding<'a>,
    pub fault: Option<String>,
    has_condition: bool,
    is_search: bool,
    /// Whether it could be an answer with no draft to second it.
    can_stand_alone: bool,
}

/// The call that tries a draft. What [`of`] needs to know of it goes in the arguments.
pub fn trying(command: &str, request: &[Word], place: Place, sureness: f64) -> Reply {
    let arguments = json!({
        "command": command, "reason": "to see what it does", "trial": true, "timeout": TRIAL_SECONDS,
        "draft": place.draft, "repair": place.is_repair, "sureness": sureness,
        "watched": Vec::from_iter(check::watched(request)),
    });
    calling(RUN_COMMAND, arguments)
}

/// The turn's trials so far.
pub fn of<'a>(turn: &'a Turn, request: &[Word], tree: &Tree) -> Vec<Trial<'a>> {
    let trial = |run: &'a Called| {
        let (arguments, finding) = (&run.arguments, run.finding());
        let (draft, sureness) = (arguments["draft"].as_u64()?, arguments["sureness"].as_f64()?);
        // A search must be for a word of the request, and find more than the request's words.
        let (asked, sought) = (topics(&turn.question.text), run.command().split('\'').nth(1));
        let bears = !topics(sought.unwrap_or_default()).is_disjoint(&asked)
            && !topics(&run.result.output).is_subset(&asked);
        let is_search = draft as usize == SEARCH;
        let is_likely = sureness >= if is_search { SURE_SEARCH } else { SURE };
        Some(Trial {
            run,
            place: Place { draft: draft as usize, is_repair: arguments["repair"] == true },
            sureness,
            fault: check::fault_in_effect(&finding, request, tree),
            finding,
            has_condition: check::has_condition(request),
            is_search,
            can_stand_alone: is_likely && (bears || !is_search),
        })
    };
    turn.calls.iter().filter_map(trial).collect()
}

impl Trial<'_> {
    /// Whether it is settled by another draft, of that probability, which does the same.
    fn is_upheld_by(&self, sureness: f64, is_other_command: bool) -> bool {
        let is_wary = self.has_condition || self.is_blank();
        let are_likely = self.sureness.min(sureness) >= CREDIBLE
            || is_other_command && self.sureness.max(sureness) >= SURE;
        let least = if is_wary { SURE_TOGETHER } else { 0.0 };
        self.fault.is_none() && are_likely && self.sureness * sureness >= least
    }

    /// Whether it is settled when the model writes it again, with that probability.
    pub fn is_settled_by_repeat(&self, sureness: f64, trials: &[Trial]) -> bool {
        self.is_upheld_by(sureness, false)
            && !self.is_outweighed(self.sureness.min(sureness), trials)
    }

    /// Whether another draft stands against it and its seconder, the less likely of which had `least`.
    /// Two commands that find nothing do not outvote one that finds something.
    fn is_outweighed(&self, least: f64, trials: &[Trial]) -> bool {
        let is_wary = self.has_condition && self.is_sound_change();
        let enough = if is_wary { CREDIBLE } else { least.max(CREDIBLE) };
        let differs = |it: &Trial| it.finding != self.finding && !agree(&it.finding, &self.finding);
        let is_rival = |it: &Trial| differs(it) && !it.is_search && it.sureness >= enough;
        trials.iter().any(|it| it.has_found() && (self.is_blank() || is_rival(it)))
    }

    pub fn has_found(&self) -> bool {
        self.fault.is_none() && !self.is_blank()
    }

    pub fn is_sound_change(&self) -> bool {
        self.fault.is_none() && matches!(self.finding, Finding::WouldChange(_))
    }

    pub fn has_missed_a_path(&self) -> bool {
        matches!(self.finding, Finding::Failed(why) if why.to_lowercase().contains("no such"))
    }

    /// A wrong search prints nothing, or counts none, far more often than a right one.
    fn is_blank(&self) -> bool {
        let is_nothing = |word| ["0", "null"].contains(&word);
        matches!(self.finding, Finding::Printed(output) if output.split_whitespace().all(is_nothing))
    }
}

/// The trial to go by, if the latest has settled it.
pub fn settled<'a>(trials: &'a [Trial]) -> Option<&'a Trial<'a>> {
    let (last, earlier) = trials.split_last().filter(|(last, _)| last.fault.is_none())?;
    let only_looks = matches!(last.finding, Finding::Printed(_)) && !last.is_blank();
    let is_unrivalled = earlier.iter().all(|it| !it.has_found() || it.sureness < CREDIBLE);
    let is_sure = is_unrivalled && !last.has_condition && only_looks && last.can_stand_alone;
    let is_seconded =
        |it: &&Trial| it.is_upheld_by(last.sureness, true) && agree(&it.finding, &last.finding);
    // The likelier is the plainer, and where one prints a part of each line it may be the wrong part.
    let likelier = |it: &'a Trial<'a>| if it.sureness < last.sureness { last } else { it };
    let stands = |it: &&Trial| !it.is_outweighed(it.sureness.min(last.sureness), trials);
    earlier.iter().filter(is_seconded).find(stands).map(likelier).or(is_sure.then_some(last))
}

/// The one to offer when none is settled.
pub fn best<'a>(trials: &'a [Trial]) -> Option<&'a Trial<'a>> {
    let is_offered = |it: &&Trial| it.fault.is_none() || matches!(it.finding, Finding::Failed(_));
    let merit =
        |it: &&Trial| (it.fault.is_none(), !it.is_blank(), !it.is_search, it.sureness.to_bits());
    trials.iter().filter(is_offered).max_by_key(merit)
}
