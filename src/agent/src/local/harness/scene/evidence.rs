//! What is in the files, as seen by looks that go through the gate like any other command.

use super::{BULK, Entry, Needle, Scene};
use crate::local::harness::quoting;

/// The gate gives no more than this of a command's output in one piece.
const WHOLE_FILE: u64 = 11_000;
/// A search of more than this is cut short.
const QUICKLY_SEARCHED: u64 = 100 << 20;
const MOST_PROBES: usize = 16;

/// A line that has some of the step's topics.
pub struct Hit<'a> {
    pub path: &'a str,
    pub line: &'a str,
    /// About 1 for each topic that is in no other file.
    pub weight: f32,
}

impl<'a> Scene<'a> {
    pub fn needles(&self) -> Vec<Needle> {
        Needle::all(self.sentence, &self.topics())
    }

    /// All of a small file.
    pub fn text(&self, file: &Entry) -> Option<&'a str> {
        let is_readable = file.is_text() && file.bytes <= WHOLE_FILE && !is_compressed(file);
        self.look(
            format!("cat {}", quoting::path(&is_readable.then_some(file)?.path)),
            "see what is in the file",
        )
    }

    /// All of a small file's lines. Of a larger one, the first few with each combination of topics.
    pub fn sample(&self, file: &Entry) -> Option<Vec<&'a str>> {
        let path = quoting::path(&file.is_text().then_some(file)?.path);
        let text = if file.bytes <= WHOLE_FILE && !is_compressed(file) {
            self.text(file)?
        } else {
            let filter = sampler("", &probes(&self.needles()), 12);
            let command = if is_compressed(file) {
                format!("zcat {path} | {filter}")
            } else {
                format!("{filter} {path}")
            };
            self.look(command, "see what the file's lines are like")?
        };
        Some(text.trim_start_matches('\u{feff}').lines().collect())
    }

    /// A few lines from each file in scope that has any of the topics.
    pub fn search(&self) -> Option<Vec<Hit<'a>>> {
        let needles = self.needles();
        let probes = probes(&needles);
        if probes.is_empty() {
            return Some(Vec::new());
        }
        let is_vast = !self.tree.is_whole
            || self
                .tree
                .files()
                .filter(|entry| entry.is_text())
                .map(|entry| entry.bytes)
                .sum::<u64>()
                > QUICKLY_SEARCHED;
        let command = format!(
            "{}grep {}{} {} | cut -c-300 | {}",
            if is_vast { "timeout 2 " } else { "" },
            BULK.iter()
                .filter(|name| self.tree.entries.iter().any(|entry| entry.name() == **name))
                .map(|name| format!("--exclude-dir={name} "))
                .collect::<String>(),
            quoting::grep("rIsi", &probes.join("|")),
            if self.has_placed_folder() { self.scope() } else { ".".into() },
            sampler("$1", &probes, 2).replacen("awk", "awk -F:", 1),
        );
        let lines = self.look(command, "see which files have these words")?.lines();
        let found: Vec<_> =
            lines.filter_map(|line| line.trim_start_matches("./").split_once(':')).collect();
        let rarity = |needle: &Needle| {
            let mut files: Vec<_> =
                found.iter().filter(|(_, line)| needle.is_in(line)).map(|(path, _)| path).collect();
            files.dedup();
            0.5 + 0.5 / files.len().max(1) as f32
        };
        let rarities: Vec<_> = needles.iter().map(rarity).collect();
        let hit = |&(path, line): &(&'a str, &'a str)| {
            let own = needles.iter().zip(&rarities).filter(|(needle, _)| needle.is_in(line));
            // What the path says is counted when the file's name is.
            let own = own
                .map(|(needle, rarity)| (needle, if needle.is_in(path) { 0.1 } else { *rarity }));
            Some(Hit { path, line, weight: own.map(|(_, rarity)| rarity).sum() })
                .filter(|hit| hit.weight > 0.0)
        };
        Some(found.iter().filter_map(hit).collect())
    }

    /// The folders to look in, as arguments.
    pub fn scope(&self) -> String {
        Some(quoting::paths(self.folders())).filter(|paths| !paths.is_empty()).unwrap_or(".".into())
    }

    /// The names of the folders in scope that a search should skip.
    pub fn bulk(&self) -> impl Iterator<Item = &'static str> {
        let is_in_scope = self.in_scope();
        let is_here = move |name: &str| {
            self.tree
                .entries
                .iter()
                .any(|entry| entry.name() == name && entry.is_folder && is_in_scope(entry))
        };
        BULK.iter().copied().filter(move |name| {
            is_here(name) && !self.sentence.words.iter().any(|word| word.text == *name)
        })
    }
}

fn is_compressed(file: &Entry) -> bool {
    file.name_parts().1 == "gz"
}

fn probes(needles: &[Needle]) -> Vec<String> {
    let mut probes: Vec<_> =
        needles.iter().flat_map(Needle::probes).map(quoting::pattern).collect();
    probes.sort();
    probes.dedup();
    probes.truncate(MOST_PROBES);
    probes
}

/// A filter that lets through the first `each` lines for every `key` and combination of the probes.
fn sampler(key: &str, probes: &[String], each: usize) -> String {
    let tests = probes.iter().map(|probe| format!("(l~/{probe}/)"));
    match key.to_owned() + &tests.collect::<String>() {
        keys if keys.is_empty() => "head -n 40".into(),
        keys => {
            format!("awk {}", quoting::word(&format!("{{l=tolower($0)}} n[{keys}]++ < {each}")))
        }
    }
}
