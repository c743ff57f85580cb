//! Whether a request calls for a command or for words.

use super::english::Sentence;
use super::recipes;
use super::scene::{Entry, Mention, Needle, Scene};

/// The share of a question's topics that one file must have to make it local, and the share where
/// it is worded like a question about events.
const FOUND_SHARE: f32 = 0.7;
const FOUND_SHARE_OF_EVENT: f32 = 0.3;

/// The verdict, where the words alone settle that it is words.
pub fn is_talk(scene: &Scene) -> bool {
    if recipes::can_fill("sum", scene) {
        return false;
    }
    let request = scene.sentence;
    let is_spelt =
        |start: usize| request.words[start].is_literal() || request.words[start].is("pronoun");
    let names_file =
        scene.sources().any(|own| is_spelt(own.words.start) && !own.entry.path.starts_with('/'));
    let is_definite = names_file
        || scene.evident_file().is_some()
        || request.has("this project|this repo|my|our|here|branch and|newest");
    let ends_in_do = request.words.iter().any(|word| {
        word.is("'do|for")
            && (word.ends_phrase
                || request.words.get(word.index + 1).is_none_or(|next| next.is("in|on|to|exactly")))
    });
    let asks_meaning = request.has("'mean|'means|difference between|what is the point")
        || request.has("what does|what do|what is") && ends_in_do
        || request.orders("explain|define|translate");
    let is_general = request.has("general") && (!names_file || request.is_at(0, "how"));
    let is_chat = request.has("small talk")
        && scene.mentions.is_empty()
        && !request.has("file|count|find|mention")
        && (request.words.len() < 4 || !request.is_at(0, "hi|hello|thanks"));
    is_chat
        || is_general && request.has("command|number for") && scene.mentions.is_empty()
        || !request.wants_change()
            && (is_general || asks_meaning && !is_definite || is_remembered(scene))
}

/// Whether a question is about the world. It may take a look to tell.
pub fn is_worldly(scene: &Scene) -> Option<bool> {
    let request = scene.sentence;
    // A question about a file that is not there must come to say so. These end other names.
    let is_file =
        |own: &Mention| !["", "js", "com", "org", "net", "io"].contains(&own.entry.name_parts().1);
    let is_data = |file: &Entry| ["csv", "log", "json"].contains(&file.name_parts().1);
    let has_web_log =
        request.has("web") && scene.tree.files().any(|file| file.name() == "access.log");
    let is_of_data = request.has("which|count|most")
        && (has_web_log || scene.likely_file().is_some_and(is_data));
    let is_evident = is_of_data
        || scene.mentions.iter().any(is_file)
        || request.wants_change()
        || request.has("local")
        || scene.has_placed_folder()
        || scene.evident_file().is_some();
    if is_evident
        || ["sum", "variable", "plural", "about-git"]
            .iter()
            .any(|operand| recipes::can_fill(operand, scene))
    {
        return Some(false);
    }
    let mut needles = scene.needles();
    needles.retain(|needle| {
        !recipes::is_field(&request.words[needle.words.start])
            && !request.words[needle.words.start].is("define|function")
    });
    // A search of a whole home is too much to spend on the capital of Japan.
    let hits = if scene.tree.is_whole { scene.search()? } else { Vec::new() };
    let is_in = |path: &str, needle: &Needle| {
        needle.is_exactly_in(path)
            || hits.iter().any(|hit| hit.path == path && needle.is_exactly_in(hit.line))
    };
    let share = |path: &str| {
        needles.iter().filter(|needle| is_in(path, needle)).count() as f32 / needles.len() as f32
    };
    let is_event = request.has("event")
        || request.words.iter().any(|word| word.text.ends_with("ing") && word.index > 1)
            && request.has("'is|'are");
    let needed = if is_event { FOUND_SHARE_OF_EVENT } else { FOUND_SHARE };
    Some(!scene.tree.files().any(|file| share(&file.path) >= needed))
}

/// Whether it asks about the user, in words that a memory has.
fn is_remembered(scene: &Scene) -> bool {
    let (needles, notes) = (scene.needles(), scene.turn.notes());
    let is_personal = |request: &Sentence| {
        request.is_question() && request.has("my|i|our") && !request.has("git|file|folder")
    };
    is_personal(scene.sentence)
        && scene.mentions.is_empty()
        && !needles.is_empty()
        && needles.iter().all(|needle| needle.is_in(notes))
}
