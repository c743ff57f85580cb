//! What a request says of files other than their names and text, as tests for `find`.

use crate::local::harness::english::{Sentence, Word};

/// A test, and the word that gave its number.
pub type Test = (String, Option<usize>);

pub fn tests(sentence: &Sentence) -> Vec<Test> {
    let describes = |cues: &str| {
        sentence
            .all(cues)
            .into_iter()
            .find(|found| sentence.order(cues).is_none_or(|verb| verb != *found))
    };
    let test = |cues, test: &str| {
        let found = describes(cues).filter(|found| !sentence.is_at(found.end, "line"))?;
        let is_negated = sentence.follows(found.start, "not|not marked|not yet");
        Some((format!("{}{test}", if is_negated { "! " } else { "" }), None))
    };
    let is_granting = sentence.orders("make|chmod|set|mark|give");
    let tests = [
        size(sentence),
        age(sentence),
        test("empty", "-empty"),
        test("hidden", "-name '.*'"),
        test("executable", "-perm -u+x").filter(|_| !is_granting),
        test("world-writable|world writable|writable by everyone|writable by anyone", "-perm -o+w")
            .filter(|_| !is_granting),
        test("broken|dangling|dead", "-xtype l").filter(|_| sentence.has("link")),
        test("spaces", "-name '* *'").filter(|_| sentence.has("name") && !sentence.wants_change()),
    ];
    tests.into_iter().flatten().collect()
}

fn size(sentence: &Sentence) -> Option<Test> {
    let (word, number, unit) = measure(sentence, "byte unit").filter(|found| found.1 > 0.0)?;
    let bytes = number * 1024f64.powi("bkmg".find(unit.chars().next()?)? as i32);
    let sign = if sentence.follows(word.index, "less") { '-' } else { '+' };
    // find rounds a size up to its unit, so that nothing is ever under "1M".
    let size = match unit.chars().next() {
        Some(letter @ ('k' | 'm' | 'g')) if sign == '+' && number.fract() == 0.0 => {
            format!("{number}{}", if letter == 'k' { 'k' } else { letter.to_ascii_uppercase() })
        }
        _ => format!("{bytes:.0}c"),
    };
    Some((format!("-size {sign}{size}"), Some(word.index)))
}

fn age(sentence: &Sentence) -> Option<Test> {
    if sentence.has("today|today's") && !sentence.has("date") {
        return Some(("-daystart -mtime 0".into(), None));
    }
    if sentence.has("yesterday") {
        return Some((
            format!("-daystart -mtime {}", if sentence.has("since") { "-2" } else { "1" }),
            None,
        ));
    }
    let (word, count, unit) = period(sentence)?;
    let is_older = sentence.all("older").iter().any(|found| found.start < word)
        && !sentence.has("less than|newer than|within")
        || sentence.has("old") && !sentence.has("less");
    let sign = if is_older { '+' } else { '-' };
    let test = match unit {
        "minute" => format!("-mmin {sign}{count}"),
        "hour" => format!("-mmin {sign}{}", count * 60),
        _ => format!(
            "-mtime {sign}{}",
            count
                * [("week", 7), ("month", 30), ("year", 365)]
                    .iter()
                    .find(|own| own.0 == unit)
                    .map_or(1, |own| own.1)
        ),
    };
    Some((test, Some(word)))
}

/// Where a length of time is given, how many units it has, and of what: "90 days", "the last week".
pub fn period(sentence: &Sentence) -> Option<(usize, usize, &'static str)> {
    let unit = |text: &str| {
        ["minute", "hour", "day", "week", "month", "year"]
            .into_iter()
            .find(|own| text.starts_with(&own[..3]))
    };
    if let Some((word, number, text)) = measure(sentence, "period") {
        return Some((word.index, number as usize, unit(&text)?));
    }
    let word = sentence.words.iter().find(|word| {
        word.is("period")
            && word.index > 0
            && sentence.words[word.index - 1].is("a|an|last|past|this")
    })?;
    Some((word.index, 1, unit(&word.stem)?))
}

/// A number with one of the units attached or after it.
fn measure<'a>(sentence: &'a Sentence, units: &str) -> Option<(&'a Word, f64, String)> {
    sentence.words.iter().find_map(|word| {
        let (number, attached) = word
            .quantity()
            .or((word.text == "a").then_some((1.0, "")).filter(|_| units != "period"))?;
        let unit =
            if attached.is_empty() { &sentence.words.get(word.index + 1)?.text } else { attached };
        (Sentence::new(unit).has(units) && !unit.ends_with("ly"))
            .then(|| (word, number, unit.to_lowercase()))
    })
}
