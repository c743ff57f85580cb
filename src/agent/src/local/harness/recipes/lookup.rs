//! The lines of a small file that answer a question, found by their words and by what they stand under.

use crate::local::harness::english::{parts, stem};
use crate::local::harness::quoting;
use crate::local::harness::scene::{Needle, Scene};
use std::ops::Range;

/// What a topic counts for in a line's key, and above or beside the line, against 1 elsewhere in it.
const IN_KEY: f32 = 1.2;
const ABOVE: f32 = 0.9;
const BESIDE: f32 = 0.7;
const SHORT_TEXT: u64 = 1400;

/// A file's lines, nested by their indents, `[sections]` and `# headings`.
pub struct Outline<'a> {
    pub lines: Vec<&'a str>,
    parents: Vec<Option<usize>>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str, has_headings: bool) -> Outline<'a> {
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
        let depth = |line: &str| match line.trim_start_matches('#').len() {
            rest if has_headings && rest < line.len() => line.len() - rest,
            _ if line.starts_with('[') && line.trim_end().ends_with(']') => 0,
            _ => {
                10 + 2 * (line.len() - line.trim_start().len())
                    + usize::from(line.trim_start().starts_with("- "))
            }
        };
        let mut open: Vec<usize> = Vec::new();
        let mut parent = |(index, line): (usize, &&str)| {
            if !line.trim().is_empty() {
                open.retain(|&above| depth(lines[above]) < depth(line));
                open.push(index);
                return open.len().checked_sub(2).map(|at| open[at]);
            }
            open.last().copied().filter(|&above| depth(lines[above]) < 10)
        };
        Outline { parents: lines.iter().enumerate().map(&mut parent).collect(), lines }
    }

    fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[index], |&above| self.parents[above])
    }

    /// A line and all that stands under it.
    fn block(&self, index: usize) -> Range<usize> {
        index
            ..(index..self.lines.len())
                .rfind(|&below| self.ancestors(below).any(|above| above == index))
                .unwrap_or(index)
                + 1
    }

    /// The lines that have most of the topics, among those that are `eligible`, and how many topics that is.
    pub fn best(&self, needles: &[Needle], eligible: impl Fn(&str) -> bool) -> (Vec<usize>, usize) {
        let has: Vec<Vec<_>> = needles
            .iter()
            .map(|needle| self.lines.iter().map(|line| needle.is_in(line)).collect())
            .collect();
        let credit = |index: usize, (needle, has): (&Needle, &Vec<bool>)| {
            let is_beside = || {
                self.parents[index].is_some()
                    && (0..has.len())
                        .any(|other| has[other] && self.parents[other] == self.parents[index])
            };
            let place = if has[index] {
                if needle.is_in(key_of(self.lines[index])) { IN_KEY } else { 1.0 }
            } else if self.ancestors(index).any(|above| has[above]) {
                ABOVE
            } else if is_beside() {
                BESIDE
            } else {
                return 0.0;
            };
            place * (1.0 + 0.5 / has.iter().filter(|found| **found).count() as f32)
        };
        let credits = |index: usize| needles.iter().zip(&has).map(move |own| credit(index, own));
        let is_comment = |index: usize| {
            self.lines[index].trim_start().starts_with(['#', ';']) && self.block(index).len() == 1
        };
        let candidates = (0..self.lines.len())
            .filter(|&index| has.iter().any(|has| has[index]) && eligible(self.lines[index]));
        let scored: Vec<_> = candidates
            .map(|index| {
                (credits(index).sum::<f32>() * if is_comment(index) { 0.6 } else { 1.0 }, index)
            })
            .collect();
        let top = scored.iter().map(|own| own.0).fold(0.0, f32::max);
        let best: Vec<_> =
            scored.iter().filter(|own| own.0 > top - 0.01).map(|own| own.1).collect();
        let found =
            best.first().map_or(0, |&index| credits(index).filter(|credit| *credit > 0.0).count());
        (best, found)
    }
}

/// What comes before the `=` or `:`.
pub fn key_of(line: &str) -> &str {
    line.split_once(['=', ':']).map_or("", |(key, _)| key)
}

fn outline<'a>(scene: &'a Scene) -> Option<(String, Outline<'a>)> {
    let file = scene.file().filter(|file| {
        !file.name().contains("log") || file.name().to_lowercase().contains("changelog")
    })?;
    Some((quoting::path(&file.path), Outline::new(scene.text(file)?, file.name_parts().1 == "md")))
}

/// The command that prints the best lines, each with what stands under it.
pub fn answer(scene: &Scene) -> Option<String> {
    let ((path, outline), mut needles) = (outline(scene)?, scene.needles());
    let file = scene.file()?;
    needles.retain(|needle| {
        !needle.is_in(&file.path) || outline.lines.iter().any(|line| needle.is_in(key_of(line)))
    });
    let (best, found) = outline.best(&needles, |_| true);
    // A short text of which little was found is better read whole.
    if is_short_text(scene)
        && 2 * found < needles.len()
        && best.iter().all(|&index| key_of(outline.lines[index]).is_empty())
    {
        return None;
    }
    // JSON on one line.
    let member = |needle: &Needle| {
        needle.find(outline.lines.first()?).filter(|key| {
            outline.lines.len() == 1 && outline.lines[0].contains(&format!("{key}\":"))
        })
    };
    if let Some(key) = needles.iter().rev().find_map(member) {
        return Some(format!(
            "grep {} {path}",
            quoting::grep("o", &format!(r#""[^"]*{key}": *("[^"]*"|\[[^]]*\]|[^,}}]*)"#))
        ));
    }
    let is_selective = |needle: &&Needle| {
        (0..outline.lines.len())
            .all(|index| needle.is_in(outline.lines[index]) == best.contains(&index))
    };
    let mut blocks: Vec<_> = best.iter().map(|&index| outline.block(index)).collect();
    // "Which site uses ssl" is answered by the name over or beside the line.
    if scene.sentence.has("which|who") {
        let record = |block: &Range<usize>| {
            outline.parents[block.start]
                .filter(|_| block.len() == 1)
                .map(|above| outline.block(above))
                .filter(|own| own.len() < 12 && own.len() * 2 <= outline.lines.len())
        };
        blocks = blocks.iter().map(|block| record(block).unwrap_or(block.clone())).collect();
        blocks.dedup();
    }
    if let Some(needle) = needles
        .iter()
        .find(is_selective)
        .filter(|_| !blocks.is_empty() && blocks.iter().all(|block| block.len() == 1))
    {
        return Some(format!(
            "grep {} {path}",
            quoting::grep("i", &needle.pattern(&outline.lines).0)
        ));
    }
    let range = |block: &Range<usize>| {
        if block.len() == 1 {
            format!("{}p", block.end)
        } else {
            format!("{},{}p", block.start + 1, block.end)
        }
    };
    (!blocks.is_empty()).then(|| {
        format!(
            "sed -n {} {path}",
            quoting::word(&blocks.iter().map(range).collect::<Vec<_>>().join(";"))
        )
    })
}

pub fn is_short_text(scene: &Scene) -> bool {
    scene.file().is_some_and(|file| {
        ["txt", "md", ""].contains(&file.name_parts().1)
            && file.bytes < SHORT_TEXT
            && !file.name().contains("log")
    })
}

/// The same, if the step has every word of a key like `batch_size`, whatever else they could mean.
pub fn whole_key(scene: &Scene) -> Option<String> {
    scene.likely_file().filter(|file| !file.path.ends_with("sv"))?;
    let (path, outline) = outline(scene)?;
    let said: Vec<_> =
        scene.sentence.words.iter().flat_map(|word| parts(&word.text)).map(stem).collect();
    let is_said = |key: &&str| {
        let own: Vec<_> = parts(key).map(stem).collect();
        own.len() > 1 && said.windows(own.len()).any(|run| run == own)
    };
    let mut keys = outline
        .lines
        .iter()
        .map(|line| key_of(line).trim_matches([' ', '"', '\t']))
        .filter(is_said);
    let key = keys.next().filter(|_| keys.next().is_none())?;
    Some(format!("grep {} {path}", quoting::grep("", &quoting::pattern(key))))
}

/// The same, if the best line gives a number to its key: "how many workers".
pub fn numeric_setting(scene: &Scene) -> Option<String> {
    let ((_, outline), needles) = (outline(scene)?, scene.needles());
    let (best, _) = outline.best(&needles, |_| true);
    let is_stated = |line: &str| {
        let words: Vec<_> = parts(line).collect();
        let is_number =
            |at: usize| words.get(at).is_some_and(|word| word.starts_with(char::is_numeric));
        (0..words.len()).any(|at| {
            needles.iter().any(|needle| needle.is_in(words[at]))
                && (is_number(at + 1) && at + 3 >= words.len()
                    || is_number(at.wrapping_sub(1)) && !is_number(at.wrapping_sub(2)))
        })
    };
    (best.len() == 1 && is_stated(outline.lines[best[0]]) && !scene.sentence.has("line|times"))
        .then(|| answer(scene))?
}

/// The command that counts what stands under the best line: "how many dependencies".
pub fn count_of_members(scene: &Scene) -> Option<String> {
    let (path, outline) = outline(scene)?;
    let (best, _) = outline.best(&scene.needles(), |_| true);
    let block = best
        .iter()
        .map(|&index| outline.block(index))
        .min_by_key(|block| outline.lines[block.start].len())
        .filter(|block| block.len() > 1)?;
    let first = block
        .clone()
        .skip(1)
        .map(|index| outline.lines[index])
        .find(|line| !line.trim().is_empty())?;
    let indent = first.len() - first.trim_start().len();
    Some(format!(
        r"sed -n {},{}p {path} | grep -cE '^\s{{{indent}}}[^]}}[:space:]]'",
        block.start + 2,
        block.end
    ))
}
