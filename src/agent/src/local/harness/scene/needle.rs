//! A topic of the request, as something to find in text.

use crate::local::harness::english::{Sentence, Word, kinship, lexicon, parts, stem};
use crate::local::harness::quoting;
use std::ops::Range;

const MONTHS: &str =
    "january february march april may june july august september october november december";

#[derive(Clone)]
pub struct Needle {
    pub words: Range<usize>,
    /// For an ordinary word, which is found in any of its forms.
    stem: Option<String>,
    /// Other ways to write it, in lower case.
    spellings: Vec<String>,
    /// The request wants what lacks it.
    pub is_negated: bool,
}

impl Needle {
    pub fn all(sentence: &Sentence, topics: &[&Word]) -> Vec<Needle> {
        let dates: Vec<_> = topics.iter().filter_map(|word| Needle::date(sentence, word)).collect();
        let others =
            topics.iter().filter(|word| !dates.iter().any(|date| date.words.contains(&word.index)));
        let mut all: Vec<_> =
            others.map(|word| Needle::new(sentence, word)).chain(dates.clone()).collect();
        all.sort_by_key(|needle| needle.words.start);
        all
    }

    fn new(sentence: &Sentence, word: &Word) -> Needle {
        let text = word.bare().to_lowercase();
        let is_plain = !word.is_literal() && !text.contains('-');
        let spellings = match (word.quantity(), text.as_bytes()) {
            (_, [class @ b'1'..=b'5', b'x', b'x']) => {
                (0..10).map(|last| format!("{}0{last}", *class as char)).collect()
            }
            (Some((hour, half @ ("am" | "pm"))), _) => {
                let hour = hour as u32 % 12 + if half == "pm" { 12 } else { 0 };
                [" ", "t", ":"].map(|before| format!("{before}{hour:02}:")).into()
            }
            (Some((100.0..600.0, "" | "s")), [_, _, _]) => vec![format!("\" {text}"), text.clone()],
            _ if is_plain => {
                let concepts = [&text, &word.stem].map(|own| format!("~{own}"));
                let others = concepts.iter().flat_map(|concept| lexicon::expressions(concept));
                others.filter(|other| !other.starts_with('~')).map(str::to_owned).collect()
            }
            // JSON and YAML write `level=error` in their own ways.
            _ => ["=", ": ", "\":\"", "\": \""]
                .iter()
                .map(|joint| text.replacen('=', joint, 1))
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect(),
        };
        let is_negated = [
            "not|except",
            "not be|not been|not yet|not contain|\
            not mention|not have|not use|not say|not from|not in",
        ]
        .iter()
        .any(|cues| sentence.follows(word.index, cues))
            && !sentence.follows(word.index, "keep|leave|missing")
            && !word.is("found|counting");
        Needle {
            words: word.index..word.index + 1,
            stem: is_plain
                .then(|| if word.bare() == word.text { word.stem.clone() } else { stem(&text) }),
            spellings,
            is_negated,
        }
    }

    /// "March", "21 Feb" or "May 3rd".
    fn date(sentence: &Sentence, word: &Word) -> Option<Needle> {
        let text = word.text.to_lowercase();
        let (number, name) =
            (1..).zip(MONTHS.split(' ')).find(|(_, name)| *name == text || name[..3] == text)?;
        let beside = [word.index + 1, word.index.wrapping_sub(1), word.index.wrapping_sub(2)];
        let as_day = |index: usize| {
            Some((
                index,
                sentence.words.get(index)?.quantity().filter(|(day, _)| *day <= 31.0)?.0 as u32,
            ))
        };
        let (short, index) = (&name[..3], word.index);
        let (words, spellings) = match beside.into_iter().find_map(as_day) {
            Some((at, day)) => (
                at.min(index)..at.max(index) + 1,
                vec![
                    format!("{day:02}/{short}"),
                    format!("{short} {day:2}"),
                    format!("{short} {day:02}"),
                    format!("-{number:02}-{day:02}"),
                ],
            ),
            None => (
                index..index + 1,
                vec![
                    name.into(),
                    format!("/{short}/"),
                    format!("{short} "),
                    format!("-{number:02}-"),
                ],
            ),
        };
        Some(Needle { words, stem: None, spellings, is_negated: false })
    }

    /// Lower-case texts, one of which is in any line that has the needle.
    pub fn probes(&self) -> impl Iterator<Item = &str> {
        // "copi" is the stem of "copy".
        let stem = self
            .stem
            .as_deref()
            .map(|stem| stem.strip_suffix('i').filter(|rest| rest.len() > 2).unwrap_or(stem));
        stem.into_iter().chain(self.spellings.iter().map(String::as_str))
    }

    /// The needle as the line spells it.
    pub fn find<'a>(&self, line: &'a str) -> Option<&'a str> {
        let lower = line.to_ascii_lowercase();
        let as_word = self.stem.as_ref().and_then(|own| {
            let start = &own[..own.floor_char_boundary(3)];
            let may_be = |part: &&str| {
                part.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
                    || !part.is_ascii()
            };
            let found = |least: f32| {
                parts(line).filter(may_be).find(|part| kinship(own, &stem(part)) >= least)
            };
            found(1.0).or_else(|| found(0.5))
        });
        let spelt = |spelling: &String| {
            let place = lower
                .match_indices(spelling)
                .map(|(at, _)| at..at + spelling.len())
                .find(|place| stands_alone(line, place))?;
            Some(&line[place])
        };
        // In a web server's log, the number after the request is its status and the next its size.
        let is_status = self.spellings.first().is_some_and(|own| own.starts_with('"'))
            && line.contains(" HTTP/");
        as_word.or_else(|| {
            self.spellings.iter().take(if is_status { 1 } else { usize::MAX }).find_map(spelt)
        })
    }

    /// Whether the line has this very word, and not only one that begins like it.
    pub fn is_exactly_in(&self, line: &str) -> bool {
        self.find(line).is_some_and(|found| self.is_all_of(found))
    }

    pub fn is_in(&self, line: &str) -> bool {
        self.find(line).is_some()
    }

    /// Whether the text is this word and no more.
    pub fn is_all_of(&self, text: &str) -> bool {
        self.find(text).is_some_and(|found| {
            found.len() == text.len()
                && self.stem.as_ref().is_none_or(|own| {
                    *own == stem(text) || self.spellings.contains(&text.to_lowercase())
                })
        })
    }

    /// An extended regular expression for the needle as these lines have it, and whether case must be ignored.
    pub fn pattern(&self, lines: &[&str]) -> (String, bool) {
        let mut found: Vec<_> = lines.iter().filter_map(|line| self.find(line)).collect();
        // Beside a level called ERROR, "0 errors" is not one.
        let is_level =
            |text: &&str| text.len() > 3 && text.chars().all(|one| one.is_ascii_uppercase());
        let ignores_case = !found.iter().any(is_level)
            && found.iter().any(|text| text.contains(char::is_alphabetic));
        found.retain(|text| ignores_case || !text.contains(char::is_lowercase));
        let mut forms: Vec<_> = found
            .iter()
            .map(|text| if ignores_case { text.to_lowercase() } else { (*text).to_owned() })
            .collect();
        forms.sort();
        forms.dedup_by(|later, earlier| later.starts_with(&*earlier));
        let bounded = |form: &String| {
            let is_inside_word = |line: &&str| {
                !self.is_in(line) && line.to_lowercase().contains(&form.to_lowercase())
            };
            let is_spaced =
                lines.iter().all(|line| !self.is_in(line) || line.contains(&format!(" {form}")));
            let start = match form.chars().next() {
                Some('0'..='9') if is_spaced => " ",
                Some('0'..='9') => r"\b",
                Some(first) if first.is_alphabetic() && lines.iter().any(is_inside_word) => r"\b",
                _ => "",
            };
            let end =
                if form.ends_with(char::is_numeric) && !form.starts_with('-') { r"\b" } else { "" };
            format!("{start}{}{end}", quoting::pattern(form))
        };
        (forms.iter().map(bounded).collect::<Vec<_>>().join("|"), ignores_case)
    }
}

/// Whether the text there is not the end of a longer word, or a piece of a longer number or a time.
fn stands_alone(line: &str, place: &Range<usize>) -> bool {
    let (before, text, after) = (&line[..place.start], &line[place.clone()], &line[place.end..]);
    let runs_on = |beside: &mut dyn Iterator<Item = char>| match beside.next() {
        Some(mark @ ('.' | ':')) => {
            beside.next().is_some_and(char::is_numeric)
                && text.chars().all(char::is_numeric)
                && (mark == '.' || text.len() <= 2)
        }
        next => next.is_some_and(char::is_numeric),
    };
    !(text.starts_with(char::is_numeric) && runs_on(&mut before.chars().rev())
        || text.ends_with(char::is_numeric) && runs_on(&mut after.chars())
        || text.len() > 1
            && text.starts_with(char::is_alphabetic)
            && !text.ends_with(':')
            && before.ends_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(request: &str, lines: &[&str]) -> String {
        let sentence = Sentence::new(request);
        Needle::all(&sentence, &sentence.topics())[0].pattern(lines).0
    }

    #[test]
    fn a_topic_is_sought_as_the_text_spells_it() {
        assert_eq!(pattern("warnings", &["WARN slow", "no warnings"]), "WARN");
        assert_eq!(pattern("connections", &["connected", "disconnected"]), r"\bconnected");
        assert_eq!(pattern("404s", &["GET /a 404 12", "GET /b 200 14041"]), r" 404\b");
        assert_eq!(pattern("on 3 March", &["Mar  3 09:00", "Mar 30 09:00"]), r"mar  3\b");
    }
}
