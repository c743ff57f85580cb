//! The examples that are most like a request, by its terms and by its meaning.
//!
//! Terms tell "largest" from "smallest", which a sentence encoder hardly does; the encoder knows
//! that "throw away" is "discard".

use super::examples::{self, Example};
use super::meaning::Encoder;
use super::{hints, terms, wording};
use std::collections::BTreeMap;
use std::sync::LazyLock;

const FOUND: usize = 20;
/// What a pair of neighbouring terms counts for, beside a single one.
const PAIR_WEIGHT: f32 = 0.5;
const SHARE_OF_MEANING: f32 = 0.6;
/// For an example about git outside a repository, and for a question where the user wants a change.
const MISFIT: f32 = 0.85;

/// Where the user is.
#[derive(Clone, Copy, Default)]
pub struct Place<'a> {
    pub listing: &'a [String],
    pub in_repository: bool,
}

pub struct Found {
    /// The examples with their likeness from 0 to 1, the likest first.
    pub ranked: Vec<(f32, &'static Example)>,
}

impl Found {
    pub fn likeness(&self) -> f32 {
        self.ranked.first().map_or(0.0, |(likeness, _)| *likeness)
    }

    /// The likest examples, each with a command of its own.
    pub fn distinct(&self, count: usize) -> Vec<&'static Example> {
        let mut distinct: Vec<&Example> = Vec::new();
        for (_, example) in &self.ranked {
            let is_new = distinct.iter().all(|own| own.command != example.command);
            distinct.extend((is_new && distinct.len() < count).then_some(example));
        }
        distinct
    }
}

/// TF-IDF weights, scaled to length one.
type Vector = BTreeMap<String, f32>;

struct Index {
    vectors: Vec<Vector>,
    rarity: Vector,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let features: Vec<_> =
        examples::ALL.iter().map(|example| features(&example.pattern(), &[])).collect();
    let mut rarity = Vector::new();
    for feature in features.iter().flat_map(Vector::keys) {
        *rarity.entry(feature.clone()).or_default() += 1.0;
    }
    rarity.values_mut().for_each(|count| *count = (features.len() as f32 / (*count + 2.0)).ln());
    Index {
        vectors: features.into_iter().map(|features| weigh(features, &rarity)).collect(),
        rarity,
    }
});

fn features(sentence: &str, listing: &[String]) -> Vector {
    let terms = terms::of(sentence, listing);
    let pairs = terms.windows(2).map(|pair| (pair.join(" "), PAIR_WEIGHT));
    terms.iter().map(|term| (term.clone(), 1.0)).chain(pairs).collect()
}

fn weigh(mut features: Vector, rarity: &Vector) -> Vector {
    features
        .iter_mut()
        .for_each(|(feature, weight)| *weight *= rarity.get(feature).unwrap_or(&0.0));
    let length = features.values().map(|weight| weight * weight).sum::<f32>().sqrt();
    features.values_mut().for_each(|weight| *weight /= length.max(f32::EPSILON));
    features
}

pub async fn find(request: &str, place: Place<'_>, encoder: &mut Encoder<'_>) -> Found {
    let spelt = hints::spelt_out(request, place.listing);
    let by_meaning = encoder.likenesses(&spelt, place.listing).await;
    rank(&spelt, place, by_meaning.as_deref())
}

fn rank(request: &str, place: Place, by_meaning: Option<&[f32]>) -> Found {
    let wanted = weigh(features(request, place.listing), &INDEX.rarity);
    let wants_change = wording::wants_change(request);
    let likeness = |index: usize, example: &Example| {
        let shared = wanted
            .iter()
            .filter_map(|(feature, weight)| Some(weight * INDEX.vectors[index].get(feature)?));
        let by_terms: f32 = shared.sum();
        let blend =
            |all: &[f32]| SHARE_OF_MEANING * all[index] + (1.0 - SHARE_OF_MEANING) * by_terms;
        let is_misfit = example.command.starts_with("git ") && !place.in_repository
            || wants_change && example.is_question();
        by_meaning.map_or(by_terms, blend) * if is_misfit { MISFIT } else { 1.0 }
    };
    let mut ranked: Vec<_> =
        examples::ALL.iter().enumerate().map(|(index, one)| (likeness(index, one), one)).collect();
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    let serving = ranked.into_iter().filter(|(_, example)| example.can_serve(request));
    Found { ranked: serving.take(FOUND).collect() }
}

/// The share of the request's words that some example uses.
pub fn familiarity(request: &str) -> f32 {
    let terms = terms::plain(request);
    let is_familiar =
        |term: &&String| INDEX.rarity.contains_key(*term) || term.parse::<f64>().is_ok();
    terms.iter().filter(is_familiar).count() as f32 / terms.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(request: &str) -> Vec<&'static str> {
        let listing = ["build/".to_owned()];
        let found = rank(request, Place { listing: &listing, in_repository: false }, None);
        found.distinct(9).iter().map(|example| example.command).collect()
    }

    #[test]
    fn a_request_finds_the_example_of_its_shape() {
        assert_eq!(commands("erase the blank lines from x.md")[0], r"sed -i '/^\s*$/d' memo.txt");
        assert_eq!(commands("how many files does build hold")[0], "find vendor -type f | wc -l");
    }

    #[test]
    fn a_question_is_shown_nothing_that_deletes() {
        assert!(
            commands("which empty files did I delete")
                .iter()
                .all(|command| !command.contains("-delete"))
        );
    }
}
