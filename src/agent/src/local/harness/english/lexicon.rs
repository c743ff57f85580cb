//! The concepts in `lexicon.txt`, each with the words and phrases that express it.

use super::word::stem;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

/// A slip in a shorter word too often makes another real one.
const SHORTEST_CORRECTED: usize = 7;

/// A concept's name and its expressions. An indented line continues the one before.
static CONCEPTS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| {
    let mut concepts: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#')) {
        let (name, expressions) = line.split_once(": ").unwrap_or(("", line));
        concepts.extend((!name.is_empty()).then_some((name, Vec::new())));
        if let Some((_, own)) = concepts.last_mut() {
            own.extend(expressions.split(',').map(str::trim).filter(|one| !one.is_empty()));
        }
    }
    concepts
});

static SPELLINGS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let expressions = CONCEPTS.iter().flat_map(|(_, expressions)| expressions);
    expressions
        .flat_map(|one| one.split(' '))
        .filter(|word| !word.starts_with('@'))
        .map(|word| word.trim_start_matches(['!', '\'']))
        .collect()
});

pub(super) struct Phrase {
    /// Stems, or with a leading `'` the one form that will do.
    pub words: Vec<String>,
    /// It only keeps a shorter phrase from matching: "most recent" is not "most".
    pub is_veto: bool,
}

type Phrases = Rc<Vec<Phrase>>;

thread_local! {
    static STEMMED: RefCell<HashMap<String, Phrases>> = RefCell::default();
}

/// The stems of every phrase that is one of the cues.
pub(super) fn phrases(cues: &str) -> Phrases {
    STEMMED.with_borrow_mut(|stemmed| {
        if let Some(known) = stemmed.get(cues) {
            return known.clone();
        }
        let expressions = cues.split('|').flat_map(|cue| expressions(cue.trim()));
        let phrases = expressions.map(|one| {
            let form = |word: &str| if word.starts_with('\'') { word.into() } else { stem(word) };
            Phrase {
                words: one.trim_start_matches('!').split(' ').map(form).collect(),
                is_veto: one.starts_with('!'),
            }
        });
        let phrases = phrases.collect();
        stemmed.entry(cues.into()).or_insert(Rc::new(phrases)).clone()
    })
}

/// A concept's expressions, with those of each `@concept` among them. Any other cue is its own.
pub fn expressions(cue: &str) -> Vec<&str> {
    let Some((_, own)) = CONCEPTS.iter().find(|(name, _)| *name == cue) else { return vec![cue] };
    own.iter()
        .flat_map(|one| one.strip_prefix('@').map_or_else(|| vec![*one], expressions))
        .collect()
}

/// The first concept that has the stem as an expression of its own.
pub fn concept_of(wanted: &str) -> Option<&'static str> {
    static FIRST: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let concepts = CONCEPTS.iter().rev();
        concepts.flat_map(|(name, own)| own.iter().map(|one| (stem(one), *name))).collect()
    });
    FIRST.get(wanted).copied()
}

/// The lexicon's word, if this is one with two letters swapped, or one dropped or doubled.
pub(super) fn corrected(word: &str) -> &str {
    let is_slip = |own: &&&str| {
        let has_same_letters =
            BTreeSet::from_iter(own.chars()) == BTreeSet::from_iter(word.chars());
        own.len() >= SHORTEST_CORRECTED
            && (has_same_letters || own.len() > 8 && own.len() > word.len())
            && strsim::osa_distance(own, word) == 1
            && !own.starts_with(word)
    };
    let is_unknown = word.len() + 1 >= SHORTEST_CORRECTED && !SPELLINGS.contains(word);
    is_unknown.then(|| SPELLINGS.iter().find(is_slip)).flatten().map_or(word, |own| own)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_included_concept_exists() {
        for included in
            CONCEPTS.iter().flat_map(|(_, own)| own).filter_map(|one| one.strip_prefix('@'))
        {
            assert!(CONCEPTS.iter().any(|(name, _)| *name == included), "{included}");
        }
    }

    #[test]
    fn a_slip_is_corrected_but_another_word_is_not() {
        assert_eq!(
            ["bigest", "uncommited", "largets", "longer"].map(corrected),
            ["biggest", "uncommitted", "largest", "longer"]
        );
    }
}
