//! The examples that are most like a request, by its terms and by its meaning.
//!
//! Terms tell "with" from "without", which a sentence encoder hardly does; the encoder knows that
//! "throw away" is "discard".

use super::check::{asks_for_change, is_local, is_negated, only_asks};
use super::examples::{self, Example};
use super::facts::Facts;
use super::tool_lines::ANSWER;
use super::tree::{Entry, Tree};
use super::words::{Word, stem, words};
use crate::local::session::Session;
use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::LazyLock;

const SHARE_OF_MEANING: f32 = 0.6;
/// For each way in which an example is of another kind than the request.
const MISFIT: f32 = 0.75;
const EXAMPLES: usize = 3;
/// Each takes the encoder some milliseconds.
const MOST_PATHS: usize = 100;
const LEAST_LIKENESS_OF_PATH: f32 = 0.15;

/// TF-IDF weights, scaled to length one.
type Vector = BTreeMap<String, f32>;

/// What likeness of words makes too little of.
struct Kind {
    is_negated: bool,
    /// Unless the words leave it open.
    changes: Option<bool>,
    is_of_table: bool,
}

impl Kind {
    fn of(outline: &str) -> Kind {
        let words = words(outline);
        let changes =
            asks_for_change(&words).then_some(true).or(only_asks(&words).then_some(false));
        Kind { is_negated: is_negated(&words), changes, is_of_table: outline.contains("csv") }
    }

    fn misfits(&self, other: &Kind) -> i32 {
        i32::from(self.is_negated != other.is_negated)
            + i32::from(self.changes.zip(other.changes).is_some_and(|(own, other)| own != other))
            + i32::from(other.is_of_table && !self.is_of_table)
    }
}

struct Index {
    outlines: Vec<String>,
    kinds: Vec<Kind>,
    vectors: Vec<Vector>,
    rarity: Vector,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let outline = |example: &Example| outline(&words(&example.outline()), &Tree::default());
    let outlines: Vec<_> = examples::all().map(outline).collect();
    let terms: Vec<_> = outlines.iter().map(|outline| terms(outline)).collect();
    let mut rarity = Vector::new();
    for term in terms.iter().flat_map(Vector::keys) {
        *rarity.entry(term.clone()).or_default() += 1.0;
    }
    rarity.values_mut().for_each(|count| *count = (terms.len() as f32 / (*count + 2.0)).ln());
    let vectors = terms.into_iter().map(|terms| weigh(terms, &rarity)).collect();
    let kinds = outlines.iter().map(|outline| Kind::of(outline)).collect();
    Index { outlines, kinds, vectors, rarity }
});

/// The sentence with its names and numbers replaced by their kinds.
fn outline(words: &[Word], tree: &Tree) -> String {
    let general = |word: &Word| match word.text.rsplit_once('.') {
        _ if word.text.parse::<f64>().is_ok() => "5".into(),
        Some(("" | "*", _)) => "xyz".into(),
        Some((_, format @ ("csv" | "log" | "json" | "gz" | "zip"))) => format!("{format} file"),
        _ if word.text.ends_with('/') => "folder".into(),
        _ if tree.get(word.text).is_some_and(|it| it.is_folder) => "folder".into(),
        _ if word.is_name() => "file".into(),
        _ if word.is_quoted => "xyz".into(),
        _ => word.text.to_lowercase(),
    };
    Vec::from_iter(words.iter().map(general)).join(" ")
}

/// Phrases that mean the same make one term.
fn terms(outline: &str) -> Vector {
    let (words, mut terms, mut at) = (words(outline), Vector::new(), 0);
    while at < words.len() {
        let known = ["<except>", "<not>", "<delete>", "<show>", "<folder>"].into_iter();
        let phrase = known
            .filter_map(|name| Some((name.into(), examples::phrase(name, &words[at..])?)))
            .next();
        let (term, length) = phrase.unwrap_or_else(|| (stem(words[at].text), 1));
        terms.insert(term, 1.0);
        at += length;
    }
    terms
}

fn weigh(mut terms: Vector, rarity: &Vector) -> Vector {
    terms.iter_mut().for_each(|(term, weight)| *weight *= rarity.get(term).unwrap_or(&0.0));
    let length = terms.values().map(|weight| weight * weight).sum::<f32>().sqrt();
    terms.values_mut().for_each(|weight| *weight /= length.max(f32::EPSILON));
    terms
}

/// The likest examples that could run here, each with a command of its own.
pub async fn likest(
    session: &Session<'_>,
    request: &[Word<'_>],
    facts: &Facts,
    tree: &Tree,
) -> Vec<&'static Example> {
    let place = facts
        .unnamed_subject(request)
        .map(|path| format!(" in {}", outline(&words(&format!("./{path}")), tree)));
    let outline = outline(request, tree) + &place.unwrap_or_default();
    let kind = Kind::of(&outline);
    let by_meaning = cosines(session, &outline).await;
    let (wanted, is_in_repository) =
        (weigh(terms(&outline), &INDEX.rarity), tree.is_in_repository());
    let likeness = |index: usize, example: &Example| {
        let shared = wanted
            .iter()
            .filter_map(|(term, weight)| Some(weight * INDEX.vectors[index].get(term)?));
        let by_terms: f32 = shared.sum();
        let blend =
            |all: &Vec<f32>| SHARE_OF_MEANING * all[index] + (1.0 - SHARE_OF_MEANING) * by_terms;
        let needs_repository = example.command.starts_with("git ") && !is_in_repository;
        let misfits = kind.misfits(&INDEX.kinds[index]) + i32::from(needs_repository);
        by_meaning.as_ref().map_or(by_terms, blend) * MISFIT.powi(misfits)
    };
    let all = examples::all().enumerate();
    let mut ranked: Vec<_> = all.map(|(index, one)| (likeness(index, one), one)).collect();
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut seen = HashSet::<_>::from_iter(is_local(request, tree).then_some(ANSWER));
    let examples = ranked.into_iter().map(|(_, example)| example);
    examples.filter(|it| seen.insert(it.command) && it.can_run()).take(EXAMPLES).collect()
}

/// The files whose paths are most like the request in meaning, as `access.log` is like "page
/// requests", the likest first.
pub async fn likest_paths(session: &Session<'_>, request: &str, tree: &Tree) -> Vec<Entry> {
    let encoder = session.encoder.as_ref().filter(|_| tree.entries.len() <= MOST_PATHS);
    let Some(encoder) = encoder else { return Vec::new() };
    let paths = tree.files().map(|entry| entry.path.replace(['/', '.', '_', '-'], " "));
    let texts = Vec::from_iter(paths.chain([request.into()]));
    let mut vectors = session.daemon.embed(encoder, &texts).await.unwrap_or_default();
    let wanted = vectors.pop().unwrap_or_default();
    let mut ranked = Vec::from_iter(vectors.iter().map(|it| cosine(it, &wanted)).zip(tree.files()));
    ranked.retain(|(likeness, _)| *likeness >= LEAST_LIKENESS_OF_PATH);
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    ranked.into_iter().map(|(_, entry)| entry.clone()).collect()
}

fn cosine(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(left, right)| left * right).sum()
}

/// One for each example, where the sentence encoder is at hand.
async fn cosines(session: &Session<'_>, outline: &str) -> Option<Vec<f32>> {
    let encoder = session.encoder.as_ref()?;
    let wanted = session.daemon.embed(encoder, &[outline.into()]).await.ok()?.pop()?;
    let examples = encoded_examples(session, encoder, wanted.len()).await?;
    Some(examples.chunks(wanted.len()).map(|vector| cosine(vector, &wanted)).collect())
}

/// Their vectors, end to end. This takes some seconds, so the result is kept beside the encoder.
async fn encoded_examples(session: &Session<'_>, encoder: &Path, width: usize) -> Option<Vec<f32>> {
    let mut hasher = DefaultHasher::new();
    INDEX.outlines.hash(&mut hasher);
    let kept = encoder.join(format!("examples-{:016x}.f32", hasher.finish()));
    let is_whole = |vectors: &Vec<f32>| width > 0 && vectors.len() == INDEX.outlines.len() * width;
    let bytes = std::fs::read(&kept).unwrap_or_default();
    let vectors = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    if is_whole(&vectors) {
        return Some(vectors);
    }
    session.link.progress("indexing the examples, once", None);
    let vectors = session.daemon.embed(encoder, &INDEX.outlines).await.ok()?.concat();
    let _ = aish_store::write_private(
        &kept,
        &Vec::from_iter(vectors.iter().flat_map(|one| one.to_le_bytes())),
    );
    Some(vectors).filter(is_whole)
}
