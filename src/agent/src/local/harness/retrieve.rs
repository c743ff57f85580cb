//! The examples that are most like a request, by its terms and by its meaning.
//!
//! Terms tell "with" from "without", which a sentence encoder hardly does; the encoder knows that
//! "throw away" is "discard".

use super::check::{asks_for_change, is_local, is_negated, only_asks};
use super::examples::{self, Example, phrase};
use super::facts::Facts;
use super::tool_lines::ANSWER;
use super::tree::{Entry, Tree};
use super::words::{Word, stem, words};
use crate::link::Link;
use crate::local::encoder::{cosine, embed, embed_examples};
use std::collections::BTreeMap;
use std::slice;
use std::sync::LazyLock;
use tokio::sync::OnceCell;

/// For each way in which an example is of another kind than the request.
const MISFIT: f64 = 0.75;
/// What an example loses by being like one already chosen. Varied ones cover more of a request.
const SAMENESS: f64 = 0.4;
const CANDIDATES: usize = 150;
/// For one draft. Enough are found for two.
pub const EXAMPLES: usize = 3;
/// Each takes the encoder some milliseconds.
const MOST_PATHS: usize = 100;
const LEAST_LIKENESS_OF_PATH: f64 = 0.15;
const NOT_TEXT: &[&str] = &["gz", "xz", "bz2", "zip", "tar", "jpg", "jpeg", "png", "pdf"];

/// TF-IDF weights, scaled to length one.
type Vector = BTreeMap<String, f64>;

struct Index {
    outlines: Vec<String>,
    vectors: Vec<Vector>,
    rarity: Vector,
}

static MEANINGS: OnceCell<Vec<Vec<f32>>> = OnceCell::const_new();

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let outline = |example: &Example| outline(&words(&example.outline()), |_| None);
    let outlines: Vec<_> = examples::all().map(outline).collect();
    let terms: Vec<_> = outlines.iter().map(|outline| terms(outline)).collect();
    let mut rarity = Vector::new();
    for term in terms.iter().flat_map(Vector::keys) {
        *rarity.entry(term.clone()).or_default() += 1.0;
    }
    rarity.values_mut().for_each(|count| *count = (terms.len() as f64 / (*count + 2.0)).ln());
    let vectors = terms.into_iter().map(|terms| weigh(terms, &rarity)).collect();
    Index { outlines, vectors, rarity }
});

/// The sentence with its names and numbers replaced by their kinds. `known` gives some others.
fn outline(words: &[Word], known: impl Fn(&[Word]) -> Option<&'static str>) -> String {
    let general = |(at, word): (usize, &Word)| match word.text.rsplit_once('.') {
        _ if word.text.parse::<f64>().is_ok() => "5".into(),
        Some(("" | "*", _)) => "xyz".into(),
        Some((_, format @ ("csv" | "log" | "json" | "gz" | "zip"))) => format!("{format} file"),
        _ if word.text.ends_with('/') => "folder".into(),
        _ if let Some(kind) = known(&words[at..]) => kind.into(),
        _ if word.is_name() => "file".into(),
        _ if word.is_quoted => "xyz".into(),
        _ => word.text.to_lowercase(),
    };
    let mut all = Vec::from_iter(words.iter().enumerate().map(general));
    all.dedup();
    all.join(" ")
}

/// Phrases that mean the same make one term.
fn terms(outline: &str) -> Vector {
    let (words, mut terms, mut at) = (words(outline), Vector::new(), 0);
    while at < words.len() {
        let known = ["<except>", "<not>", "<delete>", "<show>", "<folder>"].into_iter();
        let found =
            known.filter_map(|name| Some((name.into(), phrase(name, &words[at..])?))).next();
        let (term, length) = found.unwrap_or_else(|| (stem(words[at].text), 1));
        terms.insert(term, 1.0);
        at += length;
    }
    terms
}

fn weigh(mut terms: Vector, rarity: &Vector) -> Vector {
    terms.iter_mut().for_each(|(term, weight)| *weight *= rarity.get(term).unwrap_or(&0.0));
    let length = terms.values().map(|weight| weight * weight).sum::<f64>().sqrt();
    terms.values_mut().for_each(|weight| *weight /= length.max(f64::EPSILON));
    terms
}

/// The likest examples that could run here, each with a command of its own.
pub async fn likest(
    link: &Link,
    request: &[Word<'_>],
    facts: &Facts,
    tree: &Tree,
) -> Vec<&'static Example> {
    let place = facts.unnamed_subject(request).map(|path| format!(" in ./{path}"));
    let place = outline(&words(&place.unwrap_or_default()), |_| None);
    let in_general = |rest: &[Word]| match tree.get(rest[0].text) {
        Some(entry) => entry.is_folder.then_some("folder"),
        // What the file speaks of says nothing of what is to be done with it.
        None => {
            (facts.speaks_of(&rest[0]) && phrase("<operation>", rest).is_none()).then_some("xyz")
        }
    };
    let outline = format!("{} {place}", outline(request, in_general)).trim_end().to_owned();
    let meaning = embed(slice::from_ref(&outline)).await.unwrap_or_default().concat();
    let meanings = async || embed_examples(&INDEX.outlines, link).await.ok_or(());
    let meanings = MEANINGS.get_or_try_init(meanings).await;
    let meaning_of = |index: usize| meanings.map_or(&[][..], |all| &all[index]);
    let wanted = weigh(terms(&outline), &INDEX.rarity);
    let mut ranked = Vec::from_iter(examples::all().enumerate().map(|(index, example)| {
        let own = &INDEX.vectors[index];
        let by_terms = wanted.iter().filter_map(|(term, weight)| Some(weight * own.get(term)?));
        (by_terms.sum::<f64>() + cosine(&meaning, meaning_of(index)), index, example)
    }));
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    ranked.truncate(CANDIDATES);
    ranked.retain(|(.., it)| it.can_run() && !(it.command == ANSWER && is_local(request, tree)));
    let (is_in_repository, (is_negated, is_order)) = (tree.is_in_repository(), kind_of(&outline));
    for (likeness, index, example) in &mut ranked {
        let own = &INDEX.outlines[*index];
        let is_misplaced = match facts.subject() {
            _ if example.command.starts_with("git ") => !is_in_repository,
            Some(_) => example.file().is_none(),
            None => facts.folder().is_some() && !own.contains("folder"),
        };
        let kind = kind_of(own);
        let misfits = i32::from(is_misplaced) * (1 + i32::from(facts.has_lines()))
            + i32::from(is_negated != kind.0)
            + i32::from(is_order.is_some_and(|it| kind.1 == Some(!it)))
            + i32::from(own.contains("csv") && !outline.contains("csv"));
        *likeness *= MISFIT.powi(misfits);
    }
    let mut chosen: Vec<(usize, &Example)> = Vec::new();
    while chosen.len() < 2 * EXAMPLES {
        let merit = |(likeness, index, _): &&(f64, usize, _)| {
            let shared = chosen.iter().map(|it| cosine(meaning_of(it.0), meaning_of(*index)));
            likeness - SAMENESS * shared.fold(0.0, f64::max)
        };
        let best = ranked.iter().rev().max_by(|left, right| merit(left).total_cmp(&merit(right)));
        let Some(&(_, index, example)) = best else { break };
        ranked.retain(|(.., other)| other.command != example.command);
        chosen.push((index, example));
    }
    chosen.into_iter().map(|(_, example)| example).collect()
}

/// The text file whose path is most like the request in meaning, as `access.log` is like "page
/// requests".
pub async fn likest_file(request: &str, tree: &Tree) -> Option<Entry> {
    let files = tree.files().filter(|file| !NOT_TEXT.contains(&&*file.extension().to_lowercase()));
    let files = (tree.entries.len() <= MOST_PATHS).then(|| Vec::from_iter(files))?;
    let texts = files.iter().map(|entry| &*entry.path).chain([request]);
    let texts = Vec::from_iter(texts.map(|text| text.replace(['/', '.', '_', '-'], " ")));
    let mut vectors = embed(&texts).await?;
    let wanted = vectors.pop()?;
    let all = vectors.iter().map(|it| cosine(it, &wanted)).zip(files);
    let (likeness, file) = all.max_by(|left, right| left.0.total_cmp(&right.0))?;
    (likeness >= LEAST_LIKENESS_OF_PATH).then(|| file.clone())
}

/// What likeness of words makes too little of: whether it is negated, and whether it is plainly an
/// order or a question.
fn kind_of(outline: &str) -> (bool, Option<bool>) {
    let words = words(outline);
    let is_order = asks_for_change(&words);
    (is_negated(&words), (is_order || only_asks(&words)).then_some(is_order))
}
