//! What the model could not guess: which files a request means, and what their lines are like.

use super::check::{asks_for_change, only_asks, spared};
use super::command::path;
use super::examples::{has_phrase, phrase};
use super::excerpt::Excerpt;
use super::query::Table;
use super::slot::Scene;
use super::tree::{BULK, Entry, Tree, ends_in};
use super::words::{Word, offset, topics};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// Shown more, a small model copies the list into its command.
const MOST_PATHS: usize = 4;
/// Of the best match's score, for a path to be shown beside it.
const NEAR_SHARE: f32 = 0.7;
/// The programs that work on a file's lines.
pub const TEXT_TOOLS: &[&str] = &["grep ", "sed ", "awk ", "cut ", "jq ", "sort "];

#[derive(Default)]
pub struct Facts {
    /// Those that the request spells out in full.
    pub spelt: Vec<Entry>,
    /// Those that it seems to mean, likeliest first.
    meant: Vec<Entry>,
    /// The words to look for in the files, where the request is about one and names none.
    clues: BTreeSet<String>,
    /// Some of the subject's.
    lines: Vec<String>,
    /// Those of all of its beginning.
    topics: BTreeSet<String>,
    /// The topics of what an order leaves alone.
    spared: BTreeSet<String>,
    is_supposed: bool,
    /// Whether a table is likelier to be meant than another file.
    wants_table: bool,
    /// The subject's, if the request is about its rows.
    pub description: Option<String>,
}

impl Facts {
    pub fn of(request: &[Word], tree: &Tree) -> Facts {
        let (mut spelt, mut meant, mut loose) = (Vec::new(), Vec::new(), String::new());
        for (index, word) in request.iter().enumerate() {
            match tree.get(word.text) {
                Some(entry) => spelt.push(entry),
                None if word.is_name() => meant.extend(tree.namesakes(word.text).cloned()),
                None if word.is_quoted || phrase("<vague>", &request[index..]).is_some() => {}
                None => loose.extend([&tree.respelt(word.text), " "]),
            }
        }
        let mut clues = BTreeSet::new();
        if meant.is_empty() && spelt.is_empty() {
            meant = Scene::of(tree).files_among(request);
        }
        if meant.is_empty() && spelt.iter().all(|entry| entry.is_folder) {
            let (asked, is_of_many) = (topics(&loose), has_phrase("<many>", request));
            meant = resembling(&asked, tree, &spelt);
            meant.retain(|entry| entry.is_folder || !is_of_many);
            // A change is never aimed at a file for its words alone.
            let is_open = !is_of_many && spelt.is_empty() && !asks_for_change(request);
            if is_open && tree.can_be_searched() {
                clues = asked.into_iter().filter(|clue| clue.len() > 1).collect();
            }
        }
        let mut seen = BTreeSet::new();
        spelt.retain(|entry| seen.insert(entry.path.clone()));
        meant.retain(|entry| entry.name() != ".git" && seen.insert(entry.path.clone()));
        meant.truncate(MOST_PATHS);
        let spared = spared(request).filter(|_| !only_asks(request));
        let spared = spared.flat_map(|word| topics(word.text)).collect();
        let wants_table = has_phrase("<reckoning>", request);
        Facts { spelt, meant, clues, spared, wants_table, ..Facts::default() }
    }

    /// A command that prints which files have which of the clues.
    pub fn search(&self) -> Option<String> {
        let clues = Vec::from_iter(self.clues.iter().map(String::as_str)).join("|");
        let skipped = BULK.join(",");
        (!clues.is_empty()).then(|| {
            format!("grep -rIiosE --exclude-dir={{{skipped}}} '\\b({clues})' . | sort -uf")
        })
    }

    /// Takes the files that have most of the clues, in their text or better their paths, if that is half.
    pub fn follow(&mut self, search_output: &str, tree: &Tree) {
        let mut found = BTreeMap::<_, BTreeSet<_>>::new();
        for (path, clue) in
            search_output.lines().filter_map(|line| line.strip_prefix("./")?.rsplit_once(':'))
        {
            found.entry(path).or_default().insert(clue.to_lowercase());
        }
        let merit = |file: &Entry| {
            let in_path = &topics(&file.path) & &self.clues;
            let count =
                found.get(&*file.path).map_or(in_path.len(), |in_text| (in_text | &in_path).len());
            (count, self.wants_table && file.is_table(), in_path.len())
        };
        let needed = self.clues.len().div_ceil(2).max(2);
        if let Some(best) = tree.files().map(merit).max().filter(|best| best.0 >= needed) {
            self.meant =
                tree.files().filter(|it| merit(it) == best).take(MOST_PATHS).cloned().collect();
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.spelt.iter().chain(&self.meant)
    }

    /// Whether the request means any path, apart from one that is only supposed.
    pub fn means_any(&self) -> bool {
        self.entries().count() > usize::from(self.is_supposed)
    }

    /// Takes a file that the request may describe in other words than its path's.
    pub fn suppose(&mut self, file: Option<Entry>) {
        let file = file.filter(|file| self.entries().all(|known| known != file));
        self.is_supposed = file.is_some();
        self.meant.splice(0..0, file);
    }

    /// The subject's path, if the request does not name it.
    pub fn unnamed_subject(&self, request: &[Word]) -> Option<&str> {
        let path = &self.subject()?.path;
        request.iter().all(|word| !ends_in(path, word.text)).then_some(path)
    }

    /// The file whose lines the model should see.
    pub fn subject(&self) -> Option<&Entry> {
        let file = self.spelt.iter().find(|entry| !entry.is_folder).or(self.meant.first())?;
        (!file.is_folder && file.bytes > 0).then_some(file)
    }

    /// None for "all but this file", where examples about it would suggest the opposite.
    pub fn file_for_examples(&self) -> Option<&str> {
        self.subject().map(|file| &*file.path).filter(|it| topics(it).is_disjoint(&self.spared))
    }

    /// The folder that the request spells out, if there is just one.
    pub fn folder(&self) -> Option<&str> {
        let mut folders = self.spelt.iter().filter(|it| it.is_folder);
        Some(&folders.next().filter(|_| folders.next().is_none())?.path)
    }

    /// Takes the lines to show from the subject's beginning.
    pub fn read(&mut self, beginning: &Excerpt, request: &str) {
        let Some(file) = self.subject() else { return };
        let asked = &topics(request) - &topics(&file.path);
        self.lines = beginning.varied_lines(&asked, self.separator().is_some());
        self.topics = topics(beginning.text);
    }

    pub fn table(&self) -> Option<Table<'_>> {
        Table::of(&self.subject()?.path, self.description.as_ref()?)
    }

    pub fn has_lines(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Whether the subject's beginning has the word.
    pub fn speaks_of(&self, word: &Word) -> bool {
        !word.is_name() && !topics(word.text).is_disjoint(&self.topics)
    }

    fn separator(&self) -> Option<char> {
        let extension = self.subject()?.extension();
        [("csv", ','), ("tsv", '\t')].iter().find(|it| it.0 == extension).map(|it| it.1)
    }

    /// What follows the request, as it does in the examples about tables.
    pub fn columns(&self) -> String {
        let Some((header, mark)) = self.lines.first().zip(self.separator()) else {
            return String::new();
        };
        let names = header.split(mark).zip(1..).map(|(name, at)| format!("${at} is {name}"));
        format!(", where {}", Vec::from_iter(names).join(", "))
    }

    /// Lines for the model.
    pub fn told(&self) -> Vec<String> {
        let shown = |entry: &Entry| path(&entry.path) + if entry.is_folder { "/" } else { "" };
        let is_loose = |entry: &&Entry| entry.is_folder && !entry.path.contains('/');
        let paths =
            Vec::from_iter(self.spelt.iter().filter(is_loose).chain(&self.meant).map(shown));
        let lines = self.subject().filter(|_| self.has_lines()).map(|file| {
            format!("Some lines of {}:\n```\n{}\n```", file.path, self.lines.join("\n"))
        });
        let has_more = paths.len() > usize::from(lines.is_some() && self.spelt.is_empty());
        let paths = has_more.then(|| format!("Paths here: {}", paths.join(", ")));
        paths.into_iter().chain(lines).collect()
    }

    /// The grammar of a search of the subject, for up to three words that it is known to have.
    pub fn searches(&self, options: &str, ending: &str) -> Option<String> {
        let mut texts = BTreeSet::new();
        for line in &self.lines {
            let at = |word| offset(word, line);
            let words = line.split(|one: char| !one.is_alphanumeric() && one != '_');
            let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
            for (index, first) in words.iter().enumerate() {
                let spans =
                    words[index..].iter().take(3).map(|last| at(first)..at(last) + last.len());
                texts.extend(spans.map(|span| &line[span]));
            }
        }
        texts.retain(|text| text.len() > 1 && !text.contains(['\'', '\\', '[', ']', '*', '`']));
        let texts = Vec::from_iter(texts.iter().map(|text| json!(text).to_string())).join(" | ");
        let after = json!(format!("' {}{ending}", path(&self.subject()?.path)));
        (!texts.is_empty()).then(|| format!(r#""grep {options} '" ({texts}) {after}"#))
    }
}

/// The entries whose names share the rarest of the topics, within the folders if there are any.
fn resembling(asked: &BTreeSet<String>, tree: &Tree, folders: &[Entry]) -> Vec<Entry> {
    let is_within = |entry: &&Entry| {
        folders.is_empty()
            || folders.iter().any(|own| entry.path.starts_with(&format!("{}/", own.path)))
    };
    let shared = |entry: &Entry| {
        let title = topics(entry.name().strip_suffix(entry.extension()).unwrap_or_default());
        (!title.is_disjoint(asked)).then(|| (entry.clone(), &topics(&entry.path) & asked, title))
    };
    let found: Vec<_> = tree.entries.iter().filter(is_within).filter_map(shared).collect();
    let rarity = |topic| {
        1.0 / (found.iter().filter(|(_, own, _)| own.contains(topic)).count() as f32).sqrt()
    };
    let rarities: Vec<_> = asked.iter().map(|topic| (topic, rarity(topic))).collect();
    let mut scored = Vec::from_iter(found.iter().map(|(entry, shared, title)| {
        let score: f32 =
            rarities.iter().filter(|(topic, _)| shared.contains(*topic)).map(|(_, it)| it).sum();
        (score * if title.is_subset(shared) { 1.2 } else { 1.0 }, entry)
    }));
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    let least = scored.first().map_or(0.0, |(best, _)| best * NEAR_SHARE);
    scored
        .into_iter()
        .take_while(|(score, _)| *score >= least)
        .map(|(_, entry)| entry.clone())
        .collect()
}
