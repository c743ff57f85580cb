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
    /// For weights of `size` bytes: the engine may keep a second copy, laid out for the processor,
    /// and has the embeddings and attention caches beside them.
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
            let advice = "choose another model or backend with :setup";
            return Err(
                format!("{model} needs {needed} of memory, and {free} is free; {advice}").into()
            );
        }
        Ok(())
    }
}

/// The kernel's estimate, or less if a control group allows less. Cached files count as free.
fn free_memory() -> Option<u64> {
    let left = group_limits().into_iter().map(|(limit, used)| limit.saturating_sub(used));
    left.chain(in_meminfo("MemAvailable:")).min()
}

/// The machine's memory, or less if a control group allows less.
pub fn whole_memory() -> Option<u64> {
    group_limits().into_iter().map(|(limit, _)| limit).chain(in_meminfo("MemTotal:")).min()
}

fn in_meminfo(label: &str) -> Option<u64> {
    number_after("/proc/meminfo".as_ref(), label).map(|kilobytes| kilobytes * 1024)
}

/// The limit and the use of each control group that this process is within.
fn group_limits() -> Vec<(u64, u64)> {
    let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    memberships.lines().filter_map(limits_around).flatten().collect()
}

fn limits_around(membership: &str) -> Option<Vec<(u64, u64)>> {
    let (controllers, group) = membership.split_once(':')?.1.split_once(':')?;
    let (mount, limit, used) = match controllers {
        "" => ("/sys/fs/cgroup", "memory.max", "anon "),
        "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "),
        _ => return None,
    };
    let of_group = |group: &Path| {
        let folder = Path::new(mount).join(group);
        Some((
            number_after(&folder.join(limit), "")?,
            number_after(&folder.join("memory.stat"), used).unwrap_or(0),
        ))
    };
    Some(Path::new(group.trim_start_matches('/')).ancestors().filter_map(of_group).collect())
}

/// The number that follows a label at the start of a line.
fn number_after(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

pub fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}
