//! The examples that are most like a request, by its terms and by its meaning.
//!
//! Terms tell "largest" from "smallest", which a sentence encoder hardly does; the encoder knows
//! that "throw away" is "discard".

use super::examples::{self, Example};
use super::meaning::{Encoder, generalised};
use crate::local::harness::english::{Sentence, lexicon};
use crate::local::harness::scene::Scene;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const SHARE_OF_MEANING: f32 = 0.6;
/// For an example about git outside a repository.
const MISFIT: f32 = 0.85;

/// TF-IDF weights, scaled to length one.
type Vector = BTreeMap<String, f32>;

struct Index {
    vectors: Vec<Vector>,
    rarity: Vector,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let terms: Vec<_> = examples::ALL.iter().map(|example| terms(&example.sentence())).collect();
    let mut rarity = Vector::new();
    for term in terms.iter().flat_map(Vector::keys) {
        *rarity.entry(term.clone()).or_default() += 1.0;
    }
    rarity.values_mut().for_each(|count| *count = (terms.len() as f32 / (*count + 2.0)).ln());
    Index { vectors: terms.into_iter().map(|terms| weigh(terms, &rarity)).collect(), rarity }
});

fn terms(sentence: &Sentence) -> Vector {
    let words = Sentence::new(&generalised(sentence)).words.into_iter();
    let term = |stem: String| lexicon::concept_of(&stem).map_or(stem, str::to_owned);
    words.map(|word| (term(word.stem), 1.0)).collect()
}

fn weigh(mut terms: Vector, rarity: &Vector) -> Vector {
    terms.iter_mut().for_each(|(term, weight)| *weight *= rarity.get(term).unwrap_or(&0.0));
    let length = terms.values().map(|weight| weight * weight).sum::<f32>().sqrt();
    terms.values_mut().for_each(|weight| *weight /= length.max(f32::EPSILON));
    terms
}

/// The likest examples, each with a command of its own.
pub async fn likest(
    request: &str,
    scene: &Scene<'_>,
    encoder: &mut Encoder<'_>,
    count: usize,
) -> Vec<&'static Example> {
    let request = Sentence::new(request);
    let by_meaning = encoder.likenesses(&request).await;
    rank(&request, scene.tree.is_in_repository(), by_meaning.as_deref(), count)
}

fn rank(
    request: &Sentence,
    in_repository: bool,
    by_meaning: Option<&[f32]>,
    count: usize,
) -> Vec<&'static Example> {
    let wanted = weigh(terms(request), &INDEX.rarity);
    let likeness = |index: usize, example: &Example| {
        let by_terms: f32 = wanted
            .iter()
            .filter_map(|(term, weight)| Some(weight * INDEX.vectors[index].get(term)?))
            .sum();
        let blend =
            |all: &[f32]| SHARE_OF_MEANING * all[index] + (1.0 - SHARE_OF_MEANING) * by_terms;
        by_meaning.map_or(by_terms, blend)
            * if example.command.starts_with("git ") && !in_repository { MISFIT } else { 1.0 }
    };
    let mut ranked: Vec<_> =
        examples::ALL.iter().enumerate().map(|(index, one)| (likeness(index, one), one)).collect();
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut seen = std::collections::HashSet::new();
    let examples = ranked.into_iter().map(|(_, example)| example);
    examples
        .filter(|example| seen.insert(example.command) && example.can_serve(request))
        .take(count)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(request: &str) -> Vec<&'static str> {
        rank(&Sentence::new(request), false, None, 9)
            .iter()
            .map(|example| example.command)
            .collect()
    }

    #[test]
    fn a_request_finds_the_example_of_its_shape() {
        assert_eq!(commands("erase the blank lines from x.md")[0], r"sed -i '/^\s*$/d' memo.txt");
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
