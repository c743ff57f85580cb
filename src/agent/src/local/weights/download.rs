//! Downloads that resume, and that get their real name only once their hash is right.

use super::Failure;
use super::hub::{Hub, HubFile, Repository};
use crate::link::Link;
use crate::local::daemon::at;
use crate::{Result, http};
use reqwest::StatusCode;
use ring::digest;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const REDRAW: Duration = Duration::from_millis(100);

pub async fn all(
    hub: &Hub,
    repository: &Repository,
    files: &[HubFile],
    folder: &Path,
    link: &Link,
) -> std::result::Result<(), Failure> {
    let total = files.iter().map(|file| file.size).sum();
    let mut done = 0;
    for file in files {
        let report = |bytes| {
            link.progress(format!("downloading {}", file.path), Some((done + bytes, total)))
        };
        let (target, partial) = (folder.join(&file.path), partial(folder, file));
        // What an earlier attempt finished is checked again: the hub's file may have changed since.
        let _ = fs::rename(&target, &partial);
        if let Some(cached) = repository.cached(file).filter(|cached| length(cached) == file.size) {
            let _ = fs::hard_link(cached, &partial);
        }
        Transfer { hub, repository, file, partial: &partial }.finish(report).await?;
        link.progress(format!("checking {}", file.path), None);
        if !is_intact(file, &partial).await? {
            fs::remove_file(&partial).map_err(at(&partial))?;
            return Err(format!(
                "the download of {} was corrupt, and is discarded; try again",
                file.path
            )
            .into());
        }
        fs::rename(&partial, &target).map_err(at(&target))?;
        done += file.size;
    }
    Ok(())
}

/// What earlier attempts have left in `folder`.
pub fn bytes_present(files: &[HubFile], folder: &Path) -> u64 {
    files.iter().map(|file| length(&folder.join(&file.path)) + length(&partial(folder, file))).sum()
}

struct Transfer<'a> {
    hub: &'a Hub,
    repository: &'a Repository,
    file: &'a HubFile,
    partial: &'a Path,
}

impl Transfer<'_> {
    /// Reconnects for as long as each connection gets further than the last.
    async fn finish(&self, report: impl Fn(u64)) -> std::result::Result<(), Failure> {
        let mut reached = length(self.partial);
        while reached < self.file.size {
            let cut = self.resume(reached, &report).await?;
            let before = std::mem::replace(&mut reached, length(self.partial));
            if reached <= before {
                let (name, cause) =
                    (&self.file.path, cut.unwrap_or_else(|| "it ended early".into()));
                return Err(format!(
                    "the download of {name} was cut off: {cause}; ask again to resume"
                )
                .into());
            }
        }
        Ok(())
    }

    /// Gives the cause if the connection broke.
    async fn resume(
        &self,
        offset: u64,
        report: impl Fn(u64),
    ) -> std::result::Result<Option<String>, Failure> {
        let mut response = self.hub.file(self.repository, self.file, offset).await?;
        let mut written = if response.status() == StatusCode::PARTIAL_CONTENT { offset } else { 0 };
        let failed = at(self.partial);
        let mut output =
            File::options().create(true).append(true).open(self.partial).map_err(&failed)?;
        output.set_len(written).map_err(&failed)?;
        report(written);
        let mut drawn = Instant::now();
        while written < self.file.size {
            match response.chunk().await {
                Ok(Some(chunk)) => {
                    output.write_all(&chunk).map_err(&failed)?;
                    written += chunk.len() as u64;
                }
                Ok(None) => break,
                Err(error) => return Ok(Some(http::cause(&error))),
            }
            if drawn.elapsed() > REDRAW {
                report(written);
                drawn = Instant::now();
            }
        }
        Ok(None)
    }
}

async fn is_intact(file: &HubFile, path: &Path) -> Result<bool> {
    let algorithm =
        if file.lfs.is_some() { &digest::SHA256 } else { &digest::SHA1_FOR_LEGACY_USE_ONLY };
    let mut hash = digest::Context::new(algorithm);
    if file.lfs.is_none() {
        hash.update(format!("blob {}\0", file.size).as_bytes());
    }
    let mut input = File::open(path).map_err(at(path))?;
    let mut block = vec![0; 1 << 20];
    while let count @ 1.. = input.read(&mut block).map_err(at(path))? {
        hash.update(&block[..count]);
        // Gigabytes take a while, and the turn may be cancelled meanwhile.
        tokio::task::yield_now().await;
    }
    let hex: String = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(hex == file.hash())
}

fn partial(folder: &Path, file: &HubFile) -> PathBuf {
    folder.join(&file.path).with_added_extension("part")
}

fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
