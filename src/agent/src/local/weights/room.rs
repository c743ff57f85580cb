//! Whether this machine has the memory and the disk for a model.

use crate::Result;
use nix::sys::statvfs::statvfs;
use std::fs;
use std::path::Path;

pub struct Needs {
    memory: u64,
    disk: u64,
}

impl Needs {
    /// For weights of `size` bytes: the engine keeps a second copy, laid out for the processor,
    /// and the embeddings and attention caches beside them.
    pub fn to_run(size: u64) -> Needs {
        Needs { memory: size.saturating_mul(3), disk: 0 }
    }

    /// For 16-bit weights of `size` bytes.
    pub fn to_quantise(size: u64) -> Needs {
        Needs { memory: size.saturating_add(size / 2), disk: size / 2 }
    }

    pub fn with_download(self, size: u64) -> Needs {
        Needs { disk: self.disk.saturating_add(size), ..self }
    }

    /// What cannot be measured is taken to be enough.
    pub fn check(&self, model: &str, folder: &Path) -> Result<()> {
        let disk = statvfs(folder).ok().map(|disk| disk.blocks_available() * disk.fragment_size());
        if let Some(free) = disk.filter(|&free| free < self.disk) {
            let (needed, free, folder) = (gigabytes(self.disk), gigabytes(free), folder.display());
            let advice = "free some, or set HF_HOME";
            return Err(format!(
                "{model} needs {needed} of disk, and {folder} has {free}; {advice}"
            )
            .into());
        }
        if let Some(free) = free_memory().filter(|&free| free < self.memory) {
            let (needed, free) = (gigabytes(self.memory), gigabytes(free));
            let advice = "choose another model or backend with :model";
            return Err(
                format!("{model} needs {needed} of memory, and {free} is free; {advice}").into()
            );
        }
        Ok(())
    }
}

/// The kernel's estimate, or a container's limit if that is lower.
fn free_memory() -> Option<u64> {
    let report = fs::read_to_string("/proc/meminfo").ok()?;
    let line = report.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let kilobytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    let limit = fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    let limit = limit.and_then(|limit| limit.trim().parse().ok()).unwrap_or(u64::MAX);
    Some(limit.min(kilobytes * 1024))
}

pub fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}
