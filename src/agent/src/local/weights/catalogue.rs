//! The models that `:model` suggests.

use super::folder::ModelFolder;
use super::repository::Repository;
use super::resources;

/// A model of three or four billion weights takes 3 to 5 GB, and must leave room for the user's work.
const MEMORY_FOR_LARGER: u64 = 11_000_000_000;
const CORES_FOR_LARGER: usize = 2;

struct Entry {
    name: &'static str,
    repository: &'static str,
    download: &'static str,
    remark: &'static str,
    /// Whether it is a default only on a machine with the memory and the cores for it.
    is_larger: bool,
}

/// Best first. The last is never a default.
const ENTRIES: &[Entry] = &[
    Entry {
        name: "qwen3-4b",
        repository: "unsloth/Qwen3-4B-Instruct-2507-GGUF",
        download: "2.5 GB",
        remark: "the default with 12 GB of memory and two cores",
        is_larger: true,
    },
    Entry {
        name: "qwen3-1.7b",
        repository: "unsloth/Qwen3-1.7B-GGUF",
        download: "1.1 GB",
        remark: "the default on a smaller machine",
        is_larger: false,
    },
    Entry {
        name: "smollm3-3b",
        repository: "HuggingFaceTB/SmolLM3-3B",
        download: "6.2 GB",
        remark: "stands in where the hub refuses those; quantised once",
        is_larger: true,
    },
    Entry {
        name: "smollm2-1.7b",
        repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        download: "3.4 GB",
        remark: "stands in on a smaller machine; quantised once",
        is_larger: false,
    },
    Entry {
        name: "smollm2-135m",
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        download: "0.3 GB",
        remark: "only for testing an install",
        is_larger: false,
    },
];

/// The default model for this machine, and then those to take where the hub refuses it.
pub fn defaults() -> Vec<Repository> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    defaults_for(resources::whole_memory().unwrap_or(0), cores)
}

fn defaults_for(memory: u64, cores: usize) -> Vec<Repository> {
    let has_room = memory >= MEMORY_FOR_LARGER && cores >= CORES_FOR_LARGER;
    let fitting = ENTRIES[..ENTRIES.len() - 1].iter().filter(|entry| has_room || !entry.is_larger);
    fitting.filter_map(|entry| Repository::parse(entry.repository)).collect()
}

/// The hub id for a short name; any other name is left as it is.
pub fn full_name(name: &str) -> &str {
    let entry = ENTRIES.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
    entry.map_or(name, |entry| entry.repository)
}

pub fn is_suggested(repository: &str) -> bool {
    ENTRIES.iter().any(|entry| entry.repository == repository)
}

pub fn lines() -> Vec<String> {
    let line = |Entry { name, repository, download, remark, .. }: &Entry| {
        let folder =
            Repository::parse(repository).and_then(|one| ModelFolder::for_repository(&one).ok());
        let state = if folder.and_then(|it| it.ready()).is_some() { " (downloaded)" } else { "" };
        format!("{name:<14}{download}  {remark}{state}")
    };
    ENTRIES.iter().map(line).collect()
}

/// The question before downloading the first of `repositories` that the hub gives out.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_goes_by_memory_and_cores() {
        let first = |gigabytes: u64, cores| defaults_for(gigabytes << 30, cores)[0].to_string();
        assert!(first(16, 2).contains("Qwen3-4B"));
        assert!(first(8, 8).contains("Qwen3-1.7B") && first(16, 1).contains("Qwen3-1.7B"));
        assert!(defaults_for(8 << 30, 8).iter().all(|one| !one.to_string().contains("SmolLM3")));
    }
}
