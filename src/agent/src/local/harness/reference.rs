//! Facts about the shell and its tools, which a small model half remembers.

use super::english::Sentence;
use super::scene::Needle;

/// A fact must have this share of a question's topics, each weighed by its rarity.
const NEEDED_SHARE: f32 = 0.6;

/// The line of `reference.txt` that bears most on the question, if any does.
pub fn fact(question: &Sentence) -> Option<&'static str> {
    let facts: Vec<_> = include_str!("reference.txt").lines().collect();
    let words: Vec<_> = question
        .words
        .iter()
        .filter(|word| {
            !word.is("common|general|mean|command|shell|linux|bash|\
        terminal|differ|key|press|name|number")
        })
        .collect();
    let has = |needle: &Needle, fact: &str| match &question.words[needle.words.start].text {
        option if option.starts_with('-') => fact.contains(&format!(" {option}`")),
        _ => needle.is_in(fact),
    };
    let rarity = |needle: &Needle| {
        1.0 + 1.0 / facts.iter().filter(|fact| has(needle, fact)).count().max(1) as f32
    };
    let weighed: Vec<_> =
        Needle::all(question, &words).into_iter().map(|needle| (rarity(&needle), needle)).collect();
    let whole: f32 = weighed.iter().map(|(weight, _)| weight).sum();
    let share = |fact: &str| {
        weighed
            .iter()
            .filter(|(_, needle)| has(needle, fact))
            .map(|(weight, _)| weight)
            .sum::<f32>()
            / whole
    };
    facts
        .iter()
        .copied()
        .rev()
        .filter(|fact| share(fact) >= NEEDED_SHARE)
        .max_by(|left, right| share(left).total_cmp(&share(right)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fact_is_given_only_where_it_bears() {
        let fact = |question| fact(&Sentence::new(question)).unwrap_or_default();
        assert!(fact("what does grep -v do?").contains("inverts"));
        assert!(fact("which port does redis use").contains("6379"));
        assert_eq!(fact("which port is the largest in Europe"), "");
    }
}
