//! Whether a request calls for a command or for words.

use super::meaning::Encoder;
use super::plan::Step;
use super::turn::Turn;
use super::wording::{self, Kind, mentions, opens_with};
use super::{hints, retrieve, terms};

/// A longer request is a text to discuss, not an order that one command could carry out.
const LONGEST_ORDER: usize = 1000;
/// A request that names nothing here is about the world, unless an example is this much like it.
const ALIKE: f32 = 0.5;
const ALIKE_ORDER: f32 = 0.4;
const ALIKE_DESPITE_MEMORY: f32 = 0.75;

const THIS_REPOSITORY: &str =
    "git tree staged uncommitted untracked tag origin remote stash contributor";
const THIS_MACHINE: &str = "here my am current currently installed running file files folder directory directories \
    subdirectories project codebase repo repository commit branch disk machine logs";
const CONCEPTUAL_OPENINGS: &[&str] = &[
    "what is a ",
    "what is an ",
    "what's a ",
    "what's an ",
    "what is the difference",
    "what's the difference",
    "how do i ",
    "how can i ",
    "how to ",
    "how does ",
    "how would ",
    "what command",
    "which command",
    "who are you",
    "what can you",
];

pub async fn wants_words(turn: &Turn<'_>, encoder: &mut Encoder<'_>) -> bool {
    let request = wording::without_courtesy(&turn.question.text);
    if let Some(verdict) = by_wording(turn, request) {
        return verdict;
    }
    let step = Step::new(turn, request, &[], encoder).await;
    if wording::wants_change(request) {
        return step.found.likeness() < ALIKE_ORDER;
    }
    let needed = if may_be_remembered(turn, request) { ALIKE_DESPITE_MEMORY } else { ALIKE };
    step.found.likeness() < needed || !step.is_routine()
}

/// The verdict, where the words alone settle it.
fn by_wording(turn: &Turn, request: &str) -> Option<bool> {
    if turn.question.material.is_some() || request.len() > LONGEST_ORDER {
        return Some(true);
    }
    let listing = turn.place().listing;
    let kinds = wording::kinds(request, listing);
    let names_files = kinds.iter().any(|(_, kind)| matches!(kind, Kind::File | Kind::Folder));
    let lower = request.to_lowercase();
    if CONCEPTUAL_OPENINGS.iter().any(|opening| lower.starts_with(opening)) {
        return Some(
            !names_files || lower.starts_with("how") && !mentions(request, "differ compare"),
        );
    }
    let implies_files = !hints::names(request, listing).is_empty();
    if !names_files && is_about_meaning(&lower) {
        return Some(
            !(mentions(request, "project repo repository")
                || implies_files && mentions(request, "the this")),
        );
    }
    let follows_command = turn.previous.as_ref().is_some_and(|previous| previous.command.is_some());

    let is_local = names_files
        || implies_files
        || request.contains('$') && !request.contains("$?")
        || mentions(request, THIS_MACHINE)
        || turn.place().in_repository && mentions(request, THIS_REPOSITORY)
        || [" i have", "did i ", "have i "].iter().any(|phrase| lower.contains(phrase))
        || kinds.iter().any(|(_, kind)| matches!(kind, Kind::Extension(_)))
        || follows_command && wording::refers_back(request);
    (is_local && (names_files || !may_be_remembered(turn, request))).then_some(false)
}

/// Whether it asks about the user, in a word that no example has but a memory does.
fn may_be_remembered(turn: &Turn, request: &str) -> bool {
    let notes = terms::plain(turn.notes());
    let is_noted = |term: &String| notes.contains(term) && retrieve::familiarity(term) == 0.0;
    wording::is_question(request)
        && mentions(request, "my i our")
        && terms::plain(request).iter().any(is_noted)
}

fn is_about_meaning(request: &str) -> bool {
    let asks_meaning = request.starts_with("what do") && mentions(request, "mean stand")
        || request.starts_with("what does ") && wording::words(request).contains(&"do");
    let is_creative =
        mentions(request, "poem haiku joke story limerick") && !mentions(request, "file");
    asks_meaning
        || is_creative
        || opens_with(request, "explain define translate why hello hi thanks thank")
}
