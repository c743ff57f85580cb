//! The ways in which a request narrows a choice of files.

use super::{RANKS, Selection, has_extension};
use crate::local::harness::english::{Word, parts, stem};
use crate::local::harness::quoting::{self, glob, word};
use crate::local::harness::recipes::filter::Filter;
use crate::local::harness::scene::{Entry, Needle, extensions};

impl Selection<'_> {
    /// Leaves out what follows "except".
    pub(super) fn spare(&mut self) -> Option<()> {
        let sentence = self.scene.sentence;
        let Some(start) = sentence
            .find("except")
            .filter(|found| !sentence.words[found.end..].iter().any(|word| word.is(RANKS)))
        else {
            return Some(());
        };
        let rest = &sentence.words[start.end..];
        let spared =
            &rest[..rest.iter().position(|word| word.is("to|into|delete")).unwrap_or(rest.len())];
        self.spent.extend(spared.iter().map(|word| word.index));
        for word in spared.iter().filter(|word| {
            !word.is("common|file|folder|itself|alone|intact|place|\
            original|structure|anything|else|rest")
        }) {
            let is_kind = |entry: &&Entry| has_extension(entry, &extensions(word));
            let named =
                self.scene.mentions.iter().find(|own| own.words.start == word.index && own.exists);
            let test = match (named, self.candidates.iter().copied().find(is_kind)) {
                (Some(own), _) if own.entry.is_folder => {
                    format!("! -path {}", quoting::word(&format!("*{}/*", glob(&own.entry.path))))
                }
                (Some(own), _) => format!("! -name {}", quoting::word(&glob(own.entry.name()))),
                (_, Some(entry)) => format!(
                    "! -iname {}",
                    quoting::word(&format!("*.{}", glob(entry.name_parts().1)))
                ),
                _ if self.candidates.iter().any(|entry| {
                    entry.name().to_lowercase().contains(&word.text.to_lowercase())
                }) =>
                {
                    format!("! -iname {}", quoting::word(&format!("*{}*", glob(&word.text))))
                }
                // Nothing in scope goes by that name, so it may be anything.
                _ if sentence.wants_change()
                    && self.scene.named_files().is_empty()
                    && sentence.is_at(start.start, "except for|but not|apart from|other than") =>
                {
                    return None;
                }
                _ => continue,
            };
            self.tests.push(test);
        }
        Some(())
    }

    pub(super) fn narrow_by_kind(&mut self) {
        let (scene, sentence) = (self.scene, self.scene.sentence);
        let is_verb = |word: &Word| {
            sentence.order("changing|looking").is_some_and(|verb| verb.contains(&word.index))
        };
        let is_new = |word: &Word| {
            sentence.wants_change()
                && (sentence.follows(word.index, "to|into|as")
                    || sentence.follows(word.index, "ends") && sentence.orders("rename"))
        };
        for word in sentence
            .words
            .iter()
            .filter(|word| !self.spent.contains(&word.index) && !is_verb(word) && !is_new(word))
            .collect::<Vec<_>>()
        {
            let mention = scene.mentions.iter().find(|own| own.words.contains(&word.index));
            let is_spelt =
                word.text.starts_with('.') && word.text.len() > 1 && !word.text.contains('/');
            let is_labelled = word.is_plural()
                || sentence.is_at(word.index + 1, "file|script|code|source|image|photo|and|or")
                || word.is("image|photo|picture|video|script|song|pdf|log|language");
            let own = extensions(word);
            if word.is("source|doc|document|config")
                && (self.scene.has_placed_folder()
                    || !self.globs.is_empty()
                    || word.is("source") && !sentence.is_at(word.index + 1, "file"))
            {
                continue;
            }
            let globs = match mention {
                Some(own) if own.is_one_of_many => vec![glob(own.entry.name())],
                Some(own)
                    if own.exists
                        && (!own.entry.is_folder
                            || scene.folders().contains(&own.entry.path.as_str())
                                && !sentence.is_at(word.index + 1, "file")) =>
                {
                    continue;
                }
                _ if word.text.contains('*') && !word.text.contains('/') => vec![word.text.clone()],
                _ if word.is("common|file")
                    && !sentence.is_at(word.index + 1, "'files|source|code")
                    || word.is("all|the|any|my|those|these|many")
                    || !is_labelled && !is_spelt =>
                {
                    continue;
                }
                _ => {
                    let mut present: Vec<_> = own
                        .iter()
                        .filter(|one| {
                            self.candidates
                                .iter()
                                .any(|entry| has_extension(entry, std::slice::from_ref(one)))
                        })
                        .collect();
                    present.sort();
                    present.dedup();
                    let is_unseen = present.is_empty()
                        && (is_spelt
                            || sentence.is_at(word.index + 1, "file")
                                && word.text.len() <= 4
                                && word.is("tmp|bak|log|txt|pdf|csv|py|js|md|jpg|png|zip|swp"));
                    present
                        .into_iter()
                        .chain(own.first().filter(|_| is_unseen))
                        .map(|one| format!("*.{}", glob(one)))
                        .collect()
                }
            };
            // In "shell scripts", the second word adds nothing.
            let is_redundant = word.index > 0
                && self.spent.contains(&(word.index - 1))
                && !self.globs.is_empty()
                && !sentence.words[word.index - 1].ends_phrase;
            if !globs.is_empty() {
                self.spent.push(word.index);
                self.kind = mention
                    .filter(|own| own.is_one_of_many && own.entry.is_folder)
                    .map_or(self.kind, |_| Some('d'));
                self.globs.extend(globs.into_iter().filter(|_| !is_redundant));
            }
        }
        let globs: Vec<_> =
            self.globs.iter().map(|own| wildmatch::WildMatch::new_case_insensitive(own)).collect();
        self.candidates
            .retain(|entry| globs.is_empty() || globs.iter().any(|own| own.matches(entry.name())));
    }

    pub(super) fn narrow_by_name(&mut self) {
        let sentence = self.scene.sentence;
        let is_by_text =
            sentence.has("mention|contain|import|reference|say") && !sentence.has("name");
        let all = self.candidates.clone();
        for needle in self.unspent().into_iter().filter(|_| !is_by_text) {
            let start = needle.words.start;
            let other =
                all.iter().find_map(|entry| needle.find(entry.name_parts().0)).filter(|_| {
                    start > 1
                        && sentence.follows(start, "and|or")
                        && self.spent.contains(&(start - 2))
                });
            if let Some((text, last)) =
                other.zip(self.tests.last_mut().filter(|last| last.contains("-iname")))
            {
                *last = format!(r"\( {last} -o -iname {} \)", word(&format!("*{}*", glob(text))));
                self.candidates
                    .extend(all.iter().filter(|entry| needle.is_in(entry.name_parts().0)));
                self.spent.push(start);
                continue;
            }
            let found: Vec<_> = self
                .candidates
                .iter()
                .filter(|entry| {
                    !sentence.wants_change() || needle.is_exactly_in(entry.name_parts().0)
                })
                .filter_map(|entry| needle.find(entry.name_parts().0))
                .collect();
            let is_labelled = sentence.follows(start, "starts|ends|named|called|names contain")
                || sentence
                    .is_at(start + 1, "in the name|in their name|in its name|in the filename");
            let text = match found.iter().min_by_key(|text| text.len()) {
                Some(_) if found.len() == self.candidates.len() => None,
                Some(text) => Some(glob(text)),
                None if is_labelled => Some(glob(&sentence.words[start].text)),
                None => continue,
            };
            self.spent.extend(needle.words.clone());
            let Some(text) = text else { continue };
            let (before, after) = (
                if sentence.follows(start, "starts") { "" } else { "*" },
                if sentence.follows(start, "ends") && text.contains('.') { "" } else { "*" },
            );
            self.tests.push(format!(
                "{}-iname {}",
                if needle.is_negated { "! " } else { "" },
                word(&format!("{before}{text}{after}"))
            ));
            self.candidates.retain(|entry| needle.is_in(entry.name_parts().0) != needle.is_negated);
        }
    }

    /// "The posts that are drafts".
    pub(super) fn narrow_by_text(&mut self) -> Option<()> {
        let sentence = self.scene.sentence;
        let needles = self.unspent();
        let is_about_text = sentence.has("contain|that|which|what|count|still|with|where")
            && !sentence.has("line|word|largest|smallest|size|most")
            || sentence.has("with the word|the word|mention")
            || sentence.orders("move|copy|delete")
                && !self.is_filtered()
                && !self.scene.folders().is_empty();
        let has_trait = self.tests.iter().any(|test| !test.contains("name"))
            && !sentence.has("mention|contain");
        if needles.is_empty()
            || has_trait
            || !is_about_text
            || self.kind != Some('f')
            || !self.scene.named_files().is_empty()
            || sentence.orders("replace") && !sentence.orders("make")
        {
            return Some(());
        }
        let hits = self.scene.search()?;
        let lines: Vec<_> =
            hits.iter().filter(|hit| self.may_have(hit.path)).map(|hit| hit.line).collect();
        let (filter, words) = match Filter::for_files(sentence, &needles, &lines) {
            Some(filter) => (filter.as_one("q"), filter.words()),
            None => match needles.iter().find(|needle| {
                sentence.follows(needle.words.start, "mention|contain|import|word|reference")
            }) {
                Some(needle) => (
                    (
                        needle.is_negated,
                        quoting::grep(
                            "qi",
                            &quoting::pattern(sentence.words[needle.words.start].bare()),
                        ),
                    ),
                    needle.words.clone().collect(),
                ),
                None => return Some(()),
            },
        };
        self.spent.extend(words);
        self.tests.push(format!(
            r"{}-exec grep {} {{}} \;",
            if filter.0 { "! " } else { "" },
            filter.1
        ));
        Some(())
    }

    pub fn unspent(&self) -> Vec<Needle> {
        let in_scope = |word: &Word| {
            self.scene
                .folders()
                .iter()
                .flat_map(|folder| parts(folder))
                .any(|part| stem(part) == word.stem)
        };
        let is_head = |index: usize| {
            self.scene.sentence.words[index].is("config|source|code|site")
                || in_scope(&self.scene.sentence.words[index])
        };
        let is_place = |index| {
            self.scene.mentions.iter().any(|own| {
                own.words.contains(&index)
                    && (own.exists && self.scene.folders().contains(&own.entry.path.as_str())
                        || self.scene.destination().is_some_and(|target| target.words == own.words))
            })
        };
        let is_cue = |index: usize| {
            self.scene.sentence.words[index].is("empty|hidden|executable|link|modify|period|\
                byte unit|size|name|starts|ends|older|more|less|left|except|larger|\
                bigger|smaller|newer|today|yesterday|past|read-only|private|permission|\
                define")
        };
        let mut needles = Needle::all(self.scene.sentence, &self.scene.sentence.topics());
        needles.retain(|needle| {
            needle.words.clone().all(|index| {
                !self.spent.contains(&index)
                    && !is_place(index)
                    && !is_cue(index)
                    && !is_head(index)
            })
        });
        needles
    }
}
