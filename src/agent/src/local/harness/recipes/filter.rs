//! Which of a request's topics to search for, judged by the text that is to be searched.

use crate::local::harness::english::Sentence;
use crate::local::harness::quoting;
use crate::local::harness::scene::Needle;

/// What a line must have, or lack, of the request's topics.
pub struct Filter {
    pub stages: Vec<Stage>,
}

pub struct Stage {
    /// Any one of them will do.
    pub needles: Vec<Needle>,
    pub pattern: String,
    pub ignores_case: bool,
    pub is_negated: bool,
}

impl Stage {
    fn new(needles: Vec<Needle>, lines: &[&str]) -> Stage {
        let (patterns, cases): (Vec<_>, Vec<_>) =
            needles.iter().map(|needle| needle.pattern(lines)).unzip();
        Stage {
            pattern: patterns.join("|"),
            ignores_case: cases.contains(&true),
            is_negated: needles[0].is_negated,
            needles,
        }
    }

    pub fn passes(&self, line: &str) -> bool {
        self.needles.iter().any(|needle| needle.is_in(line)) != self.is_negated
    }

    pub fn arguments(&self, options: &str) -> String {
        let (case, negation) =
            (if self.ignores_case { "i" } else { "" }, if self.is_negated { "v" } else { "" });
        quoting::grep(&format!("{options}{negation}{case}"), &self.pattern)
    }
}

impl Filter {
    /// The rarest topics that some line has together. The others are taken for talk.
    pub fn new(sentence: &Sentence, needles: &[Needle], lines: &[&str]) -> Filter {
        let count = |needle: &Needle| lines.iter().filter(|line| needle.is_in(line)).count();
        let found: Vec<_> = needles
            .iter()
            .map(|needle| (needle, count(needle)))
            .filter(|(_, count)| *count > 0)
            .collect();
        let weight = |&(needle, count): &(&Needle, usize)| {
            let is_name = sentence.words[needle.words.start].is_literal()
                || sentence.words[needle.words.start].is_shouted();
            // In "failed logins", the first word narrows and the second only says what they are.
            1.0 + 0.3 * (lines.len() as f32 / count as f32).ln() + f32::from(is_name)
                - 0.02 * needle.words.start as f32
        };
        let own = |line: &str| {
            found
                .iter()
                .filter(|(needle, _)| !needle.is_negated && needle.is_in(line))
                .copied()
                .collect::<Vec<_>>()
        };
        let score = |set: &Vec<(&Needle, usize)>| set.iter().map(weight).sum::<f32>();
        let best = lines
            .iter()
            .map(|line| own(line))
            .max_by(|left, right| score(left).total_cmp(&score(right)))
            .unwrap_or_default();
        let is_chosen = |needle: &Needle| best.iter().any(|(own, _)| own.words == needle.words);
        let with_alternatives = |needle: &Needle| {
            let is_joined = |left: &Needle, right: &Needle| {
                right.words.start == left.words.end + 1 && sentence.is_at(left.words.end, "or|and")
            };
            let others = found.iter().map(|own| own.0).filter(|other| {
                !is_chosen(other) && (is_joined(needle, other) || is_joined(other, needle))
            });
            Stage::new([needle].into_iter().chain(others).cloned().collect(), lines)
        };
        let negated = found.iter().filter(|(needle, _)| needle.is_negated);
        Filter {
            stages: best
                .iter()
                .chain(negated)
                .map(|(needle, _)| with_alternatives(needle))
                .collect(),
        }
    }

    /// For choosing among files, given some matching lines from each.
    pub fn for_files(sentence: &Sentence, needles: &[Needle], lines: &[&str]) -> Option<Filter> {
        let mut filter = Filter::new(sentence, needles, lines);
        if filter.stages.iter().any(|stage| !stage.is_negated) {
            filter.stages.retain(|stage| !stage.is_negated);
        }
        let line = lines.iter().find(|line| {
            filter.stages.iter().all(|stage| stage.passes(line) != stage.is_negated)
        })?;
        filter.stages.sort_by_key(|stage| stage.needles[0].find(line).map(str::as_ptr));
        // Every post says "draft:", and only some "draft: true".
        let last = filter.stages.last_mut()?;
        let is_set = |value: &&str| {
            lines.iter().any(|line| {
                last.passes(line)
                    && line.to_lowercase().trim_end_matches([',', '"']).ends_with(*value)
            })
        };
        if let Some(value) =
            ["true", "yes"].into_iter().find(is_set).filter(|_| last.needles.len() == 1)
        {
            (last.pattern, last.ignores_case) = (format!("{}.*{value}", last.pattern), true);
        }
        Some(filter)
    }

    /// Whether it is negated, and grep's arguments for all of it as one pattern.
    pub fn as_one(&self, options: &str) -> (bool, String) {
        let case = if self.stages.iter().any(|stage| stage.ignores_case) { "i" } else { "" };
        (
            self.stages.iter().any(|stage| stage.is_negated),
            quoting::grep(&format!("{options}{case}"), &self.pattern()),
        )
    }

    pub fn pattern(&self) -> String {
        let group = |stage: &Stage| {
            if stage.pattern.contains('|') && self.stages.len() > 1 {
                format!("({})", stage.pattern)
            } else {
                stage.pattern.clone()
            }
        };
        self.stages.iter().map(group).collect::<Vec<_>>().join(".*")
    }

    pub fn words(&self) -> Vec<usize> {
        self.stages
            .iter()
            .flat_map(|stage| &stage.needles)
            .flat_map(|needle| needle.words.clone())
            .collect()
    }

    pub fn passes(&self, line: &str) -> bool {
        self.stages.iter().all(|stage| stage.passes(line))
    }
}
