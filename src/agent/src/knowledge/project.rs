//! A directory's own `AISH.md`, skills and `.mcp.json`, which count only while they are trusted.

use super::{document, files, skills};
use aish_store::{Database, Home};
use ring::digest::{Context, SHA256};
use std::path::{Path, PathBuf};

pub const PROFILE: &str = "AISH.md";
pub const SERVERS: &str = ".mcp.json";

pub struct Project {
    pub directory: String,
    pub profile: Option<PathBuf>,
    pub servers: Option<PathBuf>,
    pub skills: Vec<PathBuf>,
}

impl Project {
    /// Only looks for the names. A directory that has none of them is no project.
    pub fn find(directory: &str, home: &Home) -> Option<Project> {
        let real = Path::new(directory).canonicalize().ok()?;
        let own = home.root().canonicalize().unwrap_or_else(|_| home.root().into());
        let existing = |name| Some(real.join(name)).filter(|path| path.symlink_metadata().is_ok());
        let folders =
            ["skills", ".aish/skills"].iter().flat_map(|name| document::entries(&real.join(name)));
        let is_skill =
            |folder: &PathBuf| !folder.starts_with(&own) && folder.join(skills::FILE).exists();
        let project = Project {
            directory: real.to_string_lossy().into_owned(),
            profile: existing(PROFILE),
            servers: existing(SERVERS),
            skills: folders.filter(is_skill).collect(),
        };
        (real != own && project.paths().next().is_some()).then_some(project)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.profile.iter().chain(&self.servers).chain(&self.skills)
    }

    /// Changes with any of the files' names, bytes or modes.
    pub fn digest(&self) -> Result<Vec<u8>, String> {
        let mut digest = Context::new(&SHA256);
        for file in files::read_all(Path::new(&self.directory), self.paths())? {
            let heading = format!("{:?} {} {}\n", file.path, file.is_executable, file.bytes.len());
            digest.update(heading.as_bytes());
            digest.update(&file.bytes);
        }
        Ok(digest.finish().as_ref().into())
    }

    /// The project if it is as the user trusted it, or else a line that says why it is ignored.
    pub fn if_trusted(self, database: Option<&Database>) -> Result<Project, String> {
        let trusted =
            database.and_then(|database| database.trusted_digest(&self.directory).ok()?);
        let state = match trusted {
            Some(digest) if self.digest().is_ok_and(|now| now == digest) => return Ok(self),
            Some(_) => "have changed",
            None => "are not trusted",
        };
        Err(format!("the agent files in {} {state}, and are ignored until :trust", self.directory))
    }
}
