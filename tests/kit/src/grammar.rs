//! Random text from a grammar, for seeded property tests.

use fastrand::Rng;

/// The templates that may replace a symbol; none for a character that stands for itself. The first
/// must lead to an end.
pub type Rules = fn(char) -> &'static [&'static str];

/// Replaces the symbols of `template` at random, `depth` levels deep, and below that by their
/// first rules.
pub fn generate(rules: Rules, template: &str, depth: u32, seed: u64) -> String {
    let mut text = String::new();
    push(&mut text, rules, template, depth, &mut Rng::with_seed(seed));
    text
}

fn push(text: &mut String, rules: Rules, template: &str, depth: u32, rng: &mut Rng) {
    for symbol in template.chars() {
        match rules(symbol) {
            [] => text.push(symbol),
            [first, ..] if depth == 0 => push(text, rules, first, 0, rng),
            choices => push(text, rules, choices[rng.usize(..choices.len())], depth - 1, rng),
        }
    }
}
