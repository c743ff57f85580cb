//! The vocabulary: SCOWL says which words are common, and WordNet what part of speech they are.

use crate::{Result, read};
use aish_route::training::{COMMON, Class, Key};
use std::collections::HashMap;

const SCOWL: &str = "/usr/share/dict/scowl";
const WORDNET: &str = "/usr/share/wordnet";

pub struct Entry {
    pub word: String,
    pub class: Class,
    pub common: bool,
}

impl Entry {
    pub fn stored(&self) -> (Key, u8) {
        let index = Class::STORED.iter().position(|&class| class == self.class);
        let index = index.expect("only stored classes are given out") as u8;
        (Key::of(self.word.as_bytes()), if self.common { index | COMMON } else { index })
    }
}

/// The words of `listed` come first, and so overrule the dictionaries.
pub fn build(listed: &str) -> Result<Vec<Entry>> {
    let mut entries = listed_words(listed)?;
    let usage = Usage::load()?;
    for level in [10, 20, 35] {
        for spelling in ["english", "american", "british"] {
            let words = read(format!("{SCOWL}/{spelling}-words.{level}"))?;
            let plain =
                |word: &&str| word.len() > 2 && word.bytes().all(|b| b.is_ascii_lowercase());
            entries.extend(words.lines().filter(plain).map(|word| Entry {
                word: word.into(),
                class: usage.class_of(word),
                common: level <= 20,
            }));
        }
    }
    Ok(entries)
}

fn listed_words(text: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for section in text.split("\n[").skip(1) {
        let (name, words) = section.split_once(']').ok_or("a section's name is not closed")?;
        let class = Class::STORED.into_iter().find(|class| format!("{class:?}") == name);
        let class = class.ok_or_else(|| format!("no class is called {name}"))?;
        entries.extend(words.split_whitespace().map(|word| Entry {
            word: word.into(),
            class,
            common: true,
        }));
    }
    Ok(entries)
}

/// WordNet's parts of speech, in the order of the digits in its sense keys.
const PARTS: [&str; 4] = ["noun", "verb", "adj", "adv"];

/// The class that a word gets by replacing an ending, and the part of speech that its stem needs.
const ENDINGS: [(&str, &str, usize, Class); 21] = [
    ("", "", 0, Class::Noun),
    ("", "", 1, Class::Verb),
    ("", "", 2, Class::Adjective),
    ("", "", 3, Class::Adverb),
    ("s", "", 0, Class::Plural),
    ("es", "", 0, Class::Plural),
    ("ies", "y", 0, Class::Plural),
    ("s", "", 1, Class::VerbWithS),
    ("es", "", 1, Class::VerbWithS),
    ("ies", "y", 1, Class::VerbWithS),
    ("ed", "", 1, Class::Past),
    ("ed", "e", 1, Class::Past),
    ("ied", "y", 1, Class::Past),
    ("ing", "", 1, Class::Gerund),
    ("ing", "e", 1, Class::Gerund),
    ("er", "", 2, Class::Adjective),
    ("er", "e", 2, Class::Adjective),
    ("ier", "y", 2, Class::Adjective),
    ("est", "", 2, Class::Adjective),
    ("est", "e", 2, Class::Adjective),
    ("iest", "y", 2, Class::Adjective),
];

/// How much a stem is used as each part of speech, and the stems of irregular forms.
struct Usage {
    counts: HashMap<(String, usize), u32>,
    irregular: HashMap<String, (String, usize)>,
}

impl Usage {
    fn load() -> Result<Usage> {
        let mut usage = Usage { counts: HashMap::new(), irregular: HashMap::new() };
        for (part, name) in PARTS.into_iter().enumerate() {
            for line in read(format!("{WORDNET}/index.{name}"))?.lines() {
                if let [stem, _, senses] = line.split(' ').take(3).collect::<Vec<_>>()[..] {
                    usage.counts.insert((stem.into(), part), senses.parse().unwrap_or(0));
                }
            }
            for line in read(format!("{WORDNET}/{name}.exc"))?.lines() {
                if let Some((form, stem)) = line.split_once(' ') {
                    usage.irregular.insert(form.into(), (stem.into(), part));
                }
            }
        }
        for line in read(format!("{WORDNET}/cntlist.rev"))?.lines() {
            let (stem, sense) = line.split_once('%').ok_or("a sense key lacks its %")?;
            // The fifth kind of sense is an adjective too.
            let part = [0, 1, 2, 3, 2][sense[..1].parse::<usize>()? - 1];
            let count: u32 = sense.rsplit(' ').next().unwrap_or_default().parse()?;
            *usage.counts.entry((stem.into(), part)).or_default() += count;
        }
        Ok(usage)
    }

    fn class_of(&self, word: &str) -> Class {
        let regular = ENDINGS.into_iter().filter_map(|(ending, replacement, part, class)| {
            Some(((format!("{}{replacement}", word.strip_suffix(ending)?), part), class))
        });
        let irregular = self.irregular.get(word).map(|stem| {
            let verb = if word.ends_with("ing") { Class::Gerund } else { Class::Past };
            (stem.clone(), [Class::Plural, verb, Class::Adjective, Class::Adverb][stem.1])
        });
        let readings = regular
            .chain(irregular)
            .filter_map(|(stem, class)| Some((*self.counts.get(&stem)?, class)));
        readings.max_by_key(|&(count, _)| count).map_or(Class::Noun, |(_, class)| class)
    }
}
