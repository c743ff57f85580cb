//! What can be told about a request from its words alone.

mod clauses;
pub mod lexicon;
mod word;

pub use clauses::clauses;
pub use word::{Word, kinship, parts, stem};

use std::ops::Range;

/// After one of these, a verb is still an order: "can you delete", "I want to delete".
const BEFORE_ORDER: &str = "please|can you|could you|would you|will you|want to|need to|like to|\
    you to|let's|lets|can we|could we|\
    just|and|and after|then|also|now|so|finally|help me|go ahead and|quickly|git|pls|ok|hey|should|recursively";

/// A request, or one step of it.
///
/// It is asked about *cues*. A cue is a concept of the [`lexicon`], or else a word or phrase that
/// stands for itself in any of its forms. `|` separates alternatives.
pub struct Sentence {
    pub text: String,
    pub words: Vec<Word>,
}

impl Sentence {
    pub fn new(text: &str) -> Sentence {
        Sentence { text: text.trim().to_owned(), words: word::split(text.trim()) }
    }

    pub fn has(&self, cues: &str) -> bool {
        self.find(cues).is_some()
    }

    /// The first words that are one of the cues.
    pub fn find(&self, cues: &str) -> Option<Range<usize>> {
        self.all(cues).into_iter().next()
    }

    pub fn all(&self, cues: &str) -> Vec<Range<usize>> {
        let phrases = lexicon::phrases(cues);
        let at = |start: usize| {
            let is_here = |phrase: &&lexicon::Phrase| {
                let words = self.words.get(start..start + phrase.words.len());
                words.is_some_and(|words| {
                    words.iter().zip(&phrase.words).all(|(word, own)| word.is_form_of(own))
                })
            };
            let longest = phrases
                .iter()
                .filter(is_here)
                .max_by_key(|phrase| (phrase.words.len(), !phrase.is_veto))?;
            (!longest.is_veto).then(|| start..start + longest.words.len())
        };
        (0..self.words.len()).filter_map(at).collect()
    }

    /// Whether a cue begins at this word.
    pub fn is_at(&self, index: usize, cues: &str) -> bool {
        self.all(cues).iter().any(|found| found.start == index)
    }

    /// Whether a cue ends just before this word, articles and the like aside.
    pub fn follows(&self, index: usize, cues: &str) -> bool {
        let skipped = self.words[..index].iter().rev().take_while(|word| word.is("filler")).count();
        self.all(cues).iter().any(|found| (index - skipped..=index).contains(&found.end))
    }

    /// The first word after a cue, articles and the like aside.
    pub fn after(&self, cues: &str) -> Option<&Word> {
        self.words.iter().find(|word| !word.is("filler") && self.follows(word.index, cues))
    }

    /// Whether the sentence gives one of the cues as an order.
    pub fn orders(&self, cues: &str) -> bool {
        self.order(cues).is_some()
    }

    pub fn order(&self, cues: &str) -> Option<Range<usize>> {
        self.all(cues).into_iter().find(|found| self.is_imperative(found.start))
    }

    fn is_imperative(&self, index: usize) -> bool {
        let start = self.phrase_start(index);
        let is_led_in = index == 1 && self.words[0].is("first")
            || self.all(BEFORE_ORDER).iter().any(|found| found.end == index);
        // In "backup failed" and "copy is missing", it is the subject.
        let is_subject = self.words.get(index + 1).is_some_and(|next| {
            next.is("'is|'was|'has|'are|'does|'did")
                || next.text.ends_with("ed") && next.ends_phrase
        });
        self.words[index].is_base_form()
            && !is_subject
            && (index == start || is_led_in && !self.asks_from(start))
    }

    /// Where the run of words between two punctuation marks begins.
    fn phrase_start(&self, index: usize) -> usize {
        self.words[..index].iter().rposition(|word| word.ends_phrase).map_or(0, |before| before + 1)
    }

    fn asks_from(&self, start: usize) -> bool {
        self.is_at(start, "question")
            && !self.is_at(start, "can you|could you|would you|will you|can we|could we|do a|do me")
    }

    /// The words of the thing that is asked about: "log files" in "how many log files are in x".
    pub fn head(&self) -> &[Word] {
        let opening = self
            .find("which|what|whats|how many|number of|any|one of|is there|are there|looking")
            .map_or(0, |found| found.end);
        let is_lead = |word: &&Word| {
            word.is("filler|me|of|'is|'are|any|every|some|names|list|number|many|how|out|for|total")
        };
        let rest = &self.words[opening..];
        let rest = &rest
            [rest.iter().take_while(|word| is_lead(word) && !word.is("file|folder")).count()..];
        let ends = |word: &Word| {
            word.index > rest[0].index
                && (word.is("common") && !word.is("and|or|one|not")
                    || self.words[word.index - 1].ends_phrase)
        };
        &rest[..rest.iter().position(ends).unwrap_or(rest.len())]
    }

    pub fn is_question(&self) -> bool {
        let opens =
            |word: &Word| self.phrase_start(word.index) == word.index && self.asks_from(word.index);
        (self.words.iter().any(opens) || self.text.ends_with('?')) && !self.wants_change()
    }

    pub fn wants_change(&self) -> bool {
        let wishes = self.has("wish")
            || self.orders("give")
                && !self.has("give me")
                && self.has("extension|prefix|suffix|rights|'execute");
        let is_asking = self.text.ends_with('?')
            && (0..2).any(|index| self.is_at(index, "what|which|who|when|where|how|why"));
        // "Extract the addresses from a.txt" only shows them.
        let only_picks = self.orders("filter|extract")
            && self.has("from")
            && !self.orders("take")
            && !self.has("to|into|'save|archive|zip")
            && ![".tar", ".tgz", ".zip"].iter().any(|ending| self.text.contains(ending));
        !is_asking && (self.orders("changing") && !only_picks || wishes && !self.asks_from(0))
    }

    /// Whether the sentence leans on what was said before it.
    pub fn refers_back(&self) -> bool {
        self.is_at(0, "and|now|also")
            || self.has("it|them|they|their|that|those|result|again|instead|same")
    }

    /// The words that could be about the user's own things: not grammar, and not what is to be done.
    pub fn topics(&self) -> Vec<&Word> {
        let mut spent = self.all("common|operation");
        spent.extend(
            self.all("changing").into_iter().filter(|found| self.is_imperative(found.start)),
        );
        let is_spent = |word: &Word| spent.iter().any(|found| found.contains(&word.index));
        self.words.iter().filter(|word| word.is_shouted() || !is_spent(word)).collect()
    }

    /// The text of a run of words, as it was typed.
    pub fn span(&self, words: Range<usize>) -> Option<&str> {
        match self.words.get(words)? {
            [only] => Some(&only.text),
            [first, .., last] => Some(&self.text[first.place.start..last.place.end]),
            [] => None,
        }
    }

    /// The number that goes with a cue: "top 3", "the three largest".
    pub fn number_by(&self, cues: &str) -> Option<&Word> {
        let beside = |found: Range<usize>| [found.end, found.start.wrapping_sub(1)];
        let words =
            self.all(cues).into_iter().flat_map(beside).filter_map(|index| self.words.get(index));
        words
            .into_iter()
            .find(|word| word.count().is_some() && !self.is_at(word.index + 1, "period|byte unit"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_is_told_from_a_mention_of_one() {
        for order in [
            "delete it",
            "the post is ready, set draft to false",
            "can you remove a.txt?",
            "I need to rename it",
        ] {
            assert!(Sentence::new(order).wants_change(), "{order}");
        }
        for other in [
            "which commit deleted it",
            "did I move and delete it",
            "add up the prices",
            "say 'delete it'",
            "deleted files",
        ] {
            assert!(!Sentence::new(other).wants_change(), "{other}");
        }
    }

    #[test]
    fn topics_are_what_is_left_of_grammar_and_operations() {
        let sentence = Sentence::new("how many of the LAST lines mention failed logins?");
        let topics: Vec<_> = sentence.topics().iter().map(|word| word.text.as_str()).collect();
        assert_eq!(topics, ["LAST", "failed", "logins"]);
    }
}
