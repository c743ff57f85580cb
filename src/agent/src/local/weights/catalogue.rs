//! The models that `:model` suggests.

use super::repository::Repository;
use super::shelf::Shelf;

struct Entry {
    name: &'static str,
    repository: &'static str,
    download: &'static str,
    remark: &'static str,
}

const ENTRIES: &[Entry] = &[
    Entry {
        name: "qwen3-1.7b",
        repository: "unsloth/Qwen3-1.7B-GGUF",
        download: "1.1 GB",
        remark: "the default; score not measured",
    },
    Entry {
        name: "smollm2-1.7b",
        repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        download: "3.4 GB",
        remark: "the default's stand-in; 1.4 GB once quantised; right on 96 of 120 everyday tasks",
    },
    Entry {
        name: "qwen3-4b",
        repository: "unsloth/Qwen3-4B-Instruct-2507-GGUF",
        download: "2.5 GB",
        remark: "larger and slower; score not measured",
    },
    Entry {
        name: "smollm2-135m",
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        download: "0.3 GB",
        remark: "only for testing an install",
    },
];

/// The default model, and the one to take where the hub refuses it.
pub fn defaults() -> Vec<Repository> {
    ENTRIES[..2].iter().filter_map(|entry| Repository::parse(entry.repository)).collect()
}

/// The hub id for a short name; any other name is left as it is.
pub fn full_name(name: &str) -> &str {
    let entry = ENTRIES.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
    entry.map_or(name, |entry| entry.repository)
}

pub fn lines() -> Vec<String> {
    let line = |Entry { name, repository, download, remark }: &Entry| {
        let shelf = Repository::parse(repository).and_then(|one| Shelf::for_repository(&one).ok());
        let state =
            if shelf.and_then(|shelf| shelf.ready()).is_some() { " (downloaded)" } else { "" };
        format!("{name:<14}{download}  {remark}{state}")
    };
    ENTRIES.iter().map(line).collect()
}

/// Asks leave to download the first of `repositories` that the hub gives out.
pub fn question(repositories: &[Repository]) -> String {
    let describe = |repository: &Repository| {
        let id = repository.to_string();
        match ENTRIES.iter().find(|entry| entry.repository == id) {
            Some(entry) => format!("{}, {}", entry.name, entry.download),
            None => id,
        }
    };
    let models: Vec<_> = repositories.iter().map(describe).collect();
    format!(
        "download the local model ({}) and a 90 MB sentence encoder?",
        models.join("; failing that, ")
    )
}
