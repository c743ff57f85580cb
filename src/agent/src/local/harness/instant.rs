//! Meeting a request without the model, where a known sentence accounts for every word of it.

use super::excerpt::Excerpt;
use super::slot::Scene;
use super::tree::{Entry, Tree};
use super::turn::{Turn, looking};
use super::words::Word;
use super::{examples, query};
use crate::conversation::Reply;
use aish_protocol::Outcome;

const SAMPLING: &str = "to see what its lines are like";
/// No sentence about a file's contents is longer.
const MOST_WORDS: usize = 30;

pub enum Instant {
    Command(String),
    /// A sentence fits, if some of the request's words are in this file.
    DependsOn(Entry),
}

/// `excerpt` gives a file's beginning, once that has been asked for.
pub fn find<'a>(
    request: &[Word],
    tree: &'a Tree,
    excerpt: impl Fn(&Entry) -> Option<Option<Excerpt<'a>>>,
) -> Option<Instant> {
    // The mark would be written in the secret's place.
    if request.first()?.rest.contains(aish_redact::MARK) {
        return None;
    }
    let scene = Scene::of(tree);
    if let Some(command) = examples::command_for(request, &scene) {
        return Some(Instant::Command(command));
    }
    if request.len() > MOST_WORDS {
        return None;
    }
    scene.files_among(request).into_iter().find_map(|file| {
        let mut scene = Scene::of(tree);
        scene.subject = Some(&file.path);
        let Some(excerpt) = excerpt(&file) else {
            return examples::command_for(request, &scene)
                .map(|_| Instant::DependsOn(file.clone()));
        };
        // Further down, a table may have quotes or blanks that would mislead awk.
        let suits =
            |it: &Excerpt| it.is_whole || query::describing(&file, it.text, request).is_none();
        scene.excerpt = Some(excerpt.filter(suits)?);
        examples::command_for(request, &scene).map(Instant::Command)
    })
}

/// The call that reads a file's beginning.
pub fn sampling(file: &Entry) -> Reply {
    looking(&Excerpt::command(&file.path), SAMPLING)
}

/// What came of that call, if it has been made.
pub fn sampled<'a>(turn: &Turn<'a>, file: &Entry) -> Option<Option<Excerpt<'a>>> {
    let command = Excerpt::command(&file.path);
    let result = turn.calls.iter().find(|call| call.command() == command)?.result;
    Some(Excerpt::of(&result.output, file.bytes).filter(|_| result.outcome == Outcome::Succeeded))
}

/// How many lines each of the beginnings that were read has.
pub fn heights(turn: &Turn) -> impl Iterator<Item = usize> {
    let samples = turn.calls.iter().filter(|call| call.arguments["reason"] == SAMPLING);
    samples.map(|call| call.result.output.lines().count())
}

/// Whether nothing has been done so far but to read beginnings.
pub fn is_open(turn: &Turn) -> bool {
    turn.calls.iter().all(|call| call.arguments["reason"] == SAMPLING && call.awaits_more())
}
