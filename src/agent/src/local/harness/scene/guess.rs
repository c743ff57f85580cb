//! The file that a step means without spelling it: `logs/kiln.log` for "the kiln log".

use super::{Entry, Scene, extensions};
use crate::local::harness::english::{Word, kinship, parts, stem};

/// What each kind of agreement counts for, beside 1 for a word of the file's name.
const BY_KIND: f32 = 0.5;
const BY_FOLDER: f32 = 0.4;
const BY_WHOLE_NAME: f32 = 0.3;
const BY_TEXT: f32 = 0.9;
/// Two files closer than this cannot be told apart.
const MARGIN: f32 = 0.05;

pub struct Guess {
    entry: Entry,
    score: f32,
    /// Those that are in its name.
    pub words: Vec<usize>,
    /// The words are used as a name, and are not just found in one.
    is_sure: bool,
}

impl Scene<'_> {
    /// The one file that the step is about, if its words alone tell.
    pub fn evident_file(&self) -> Option<&Entry> {
        self.named_files().first().copied().or_else(|| Some(&self.sure_guess()?.entry))
    }

    /// The one file that the step is about, by its name or else by what is in it.
    pub fn file(&self) -> Option<&Entry> {
        self.evident_file().or(self.earlier.file.as_ref()).or_else(|| {
            let hits = self.search()?;
            let by_text = |entry: &Entry| {
                let own = hits.iter().filter(|hit| hit.path == entry.path);
                own.map(|hit| hit.weight).fold(0.0, f32::max) * BY_TEXT
            };
            let by_name = |entry: &Entry| {
                self.guesses()
                    .iter()
                    .find(|own| own.entry.path == entry.path)
                    .map_or(0.0, |own| own.score)
            };
            let is_in_scope = self.in_scope();
            let is_confined = self.has_placed_folder();
            let files = self
                .tree
                .files()
                .filter(|entry| entry.is_text() && (is_in_scope(entry) || !is_confined));
            let mut scored: Vec<_> =
                files.map(|entry| (by_name(entry) + by_text(entry), entry)).collect();
            scored.sort_by(|left, right| right.0.total_cmp(&left.0));
            let (best, entry) = *scored.first()?;
            let is_alone = scored.get(1).is_none_or(|next| best - next.0 > MARGIN);
            (is_alone && best >= BY_FOLDER).then_some(entry)
        })
    }

    /// The file whose name has most of the step's words, however they are used.
    pub fn likely_file(&self) -> Option<&Entry> {
        self.evident_file()
            .or_else(|| Some(&self.best_guess().filter(|guess| !guess.words.is_empty())?.entry))
    }

    pub fn first_of_two(&self) -> Option<&Entry> {
        self.evident_file().or_else(|| Some(&self.guesses().first()?.entry))
    }

    /// A second file, for a comparison: "db.conf and the staging one".
    pub fn other_file(&self) -> Option<&Entry> {
        let first = self.first_of_two()?;
        let guessed =
            self.guesses().iter().filter(|guess| !guess.words.is_empty()).map(|guess| &guess.entry);
        self.named_files().into_iter().chain(guessed).find(|entry| entry.path != first.path)
    }

    pub(super) fn sure_guess(&self) -> Option<&Guess> {
        let is_making =
            self.sentence.orders("create") && self.sentence.has("with the text|containing|saying");
        self.best_guess()
            .filter(|guess| guess.is_sure && self.named_files().is_empty() && !is_making)
    }

    fn best_guess(&self) -> Option<&Guess> {
        let (best, rest) = self.guesses().split_first()?;
        rest.first().is_none_or(|next| best.score - next.score > MARGIN).then_some(best)
    }

    fn guesses(&self) -> &[Guess] {
        self.guesses.get_or_init(|| {
            let verb = self.sentence.order("changing|looking");
            let is_spelt = |word: &Word| {
                self.mentions.iter().any(|own| {
                    own.words.contains(&word.index) && (word.is_literal() || !own.exists)
                })
            };
            let may_name = |word: &&Word| {
                !word.is_quoted
                    && (!word.is("common")
                        || word.is("about|other|current")
                            && self.sentence.is_at(word.index + 1, "page|file|config"))
                    && !is_spelt(word)
                    && verb.as_ref().is_none_or(|verb| !verb.contains(&word.index))
            };
            let clues: Vec<_> = self
                .sentence
                .words
                .iter()
                .filter(may_name)
                .map(|word| Clue::new(self, word))
                .collect();
            let folders = self.folders();
            let mut guesses: Vec<_> =
                self.tree.files().filter_map(|entry| guess(entry, &clues, &folders)).collect();
            guesses.sort_by(|left, right| right.score.total_cmp(&left.score));
            guesses
        })
    }
}

/// A word, as evidence of which file is meant.
struct Clue {
    index: usize,
    stems: Vec<String>,
    extensions: Vec<String>,
    weight: f32,
    is_plural: bool,
    /// It stands where a file's name would: "in the footer", "the ledger file".
    is_placed: bool,
    is_definite: bool,
    tells_of_events: bool,
    tells_of_the_web: bool,
}

impl Clue {
    fn new(scene: &Scene, word: &Word) -> Clue {
        let sentence = scene.sentence;
        let follows = |cues| sentence.follows(word.index, cues);
        let is_last = word.ends_phrase
            || sentence.is_at(word.index + 1, "please|pls")
            || sentence.words.get(word.index + 1).is_none_or(|next| next.is("common"));
        let is_object = sentence
            .order("changing|looking")
            .is_some_and(|verb| (verb.end..verb.end + 2).contains(&word.index));
        Clue {
            index: word.index,
            stems: parts(word.bare()).map(stem).collect(),
            extensions: extensions(word),
            weight: if word.is("operation") { 0.5 } else { 1.0 },
            is_plural: word.is_plural(),
            is_placed: !word.is("machine|period")
                && (follows("in|from|of|to|on|according to|check|does")
                    && follows("the|my|our|this")
                    || follows("in")
                    || is_object && follows("the|my|our"))
                && is_last
                || sentence.words.get(word.index + 1).is_some_and(|next| {
                    next.is("file|list|sheet|note|doc|document|page|table|config|manifest|template")
                        && !next.is_plural()
                }),
            tells_of_the_web: word.is("web"),
            tells_of_events: word.is("trouble|request|warning|last|final"),
            is_definite: follows("the|my|our|this"),
        }
    }
}

fn guess(entry: &Entry, clues: &[Clue], folders: &[&str]) -> Option<Guess> {
    let (title, _) = entry.name_parts();
    let title: Vec<_> = parts(title).map(stem).chain([stem(title)]).collect();
    let place: Vec<_> = parts(entry.parent()).map(stem).collect();
    let likeness = |clue: &Clue, own: &[String]| {
        let best = |stem: &String| {
            own.iter()
                .map(|part| {
                    if stem.len() < 3 && stem.starts_with(char::is_numeric) {
                        0.0
                    } else {
                        kinship(stem, part)
                    }
                })
                .fold(0.0, f32::max)
        };
        let by_parts = clue.stems.iter().map(best).sum::<f32>() / clue.stems.len().max(1) as f32;
        if own.contains(&clue.stems.concat()) { 1.0 } else { by_parts }
    };
    let is_kind = |clue: &Clue| {
        entry
            .name()
            .split('.')
            .skip(1)
            .any(|own| clue.extensions.iter().any(|one| one.eq_ignore_ascii_case(own)))
    };
    let mut naming: Vec<_> = clues
        .iter()
        .filter(|clue| likeness(clue, &title) > 0.5 && !(is_kind(clue) && clue.weight < 1.0))
        .collect();
    naming.dedup_by_key(|clue| &clue.stems);
    let kind = clues.iter().find(|clue| is_kind(clue));
    let folder = clues.iter().find(|clue| {
        likeness(clue, &place) > 0.5 && naming.iter().all(|own| own.index != clue.index)
    });
    let by_name: f32 = naming.iter().map(|clue| likeness(clue, &title) * clue.weight).sum();
    let named_parts =
        title.iter().filter(|part| part.starts_with(char::is_alphabetic)).count().max(2) - 1;
    let is_inside = folders.iter().any(|folder| entry.is_under(folder));
    let score = by_name
        + BY_WHOLE_NAME * (naming.len() as f32 / named_parts as f32).min(1.0)
        + kind.map_or(0.0, |_| BY_KIND)
        + if folder.is_some() || is_inside { BY_FOLDER } else { 0.0 }
        + if entry.name_parts().1 == "log" && clues.iter().any(|clue| clue.tells_of_events) {
            2.0 * MARGIN
        } else {
            0.0
        }
        + if entry.name() == "access.log" && clues.iter().any(|clue| clue.tells_of_the_web) {
            1.0 + BY_WHOLE_NAME
        } else {
            0.0
        }
        - if entry.name_parts().1 == "gz" { 2.0 * MARGIN } else { 0.0 };
    let labels = |label: Option<&Clue>, clue: &Clue| {
        label.is_some_and(|label| label.index == clue.index + 1 && !label.is_plural)
    };
    let is_label = |clue: &&Clue| {
        clue.is_placed && likeness(clue, &title) == 1.0
            || labels(kind, clue)
            || labels(folder, clue)
    };
    let is_sure = naming.iter().any(is_label)
        || naming.is_empty()
            && kind.is_some_and(|kind| kind.is_definite && !kind.is_plural && kind.is_placed);
    (score > 0.0).then(|| Guess {
        entry: entry.clone(),
        score,
        words: naming.iter().map(|clue| clue.index).collect(),
        is_sure,
    })
}
