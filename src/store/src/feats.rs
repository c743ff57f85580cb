//! Which feats there are. They are listed here, apart from their code, so that the prompt and the
//! agent can know them without starting `aish-feats`.

use crate::{Error, Home, Result, toml_file};
use serde::Deserialize;
use std::fs;
use std::path::{Component, Path, PathBuf};

pub const MANIFEST: &str = "feat.toml";

/// The name, arguments and summary of each feat that comes with aish.
const BUILT_IN: [(&str, &str, &str); 11] = [
    ("agent", "TASK...", "give one task to the agent, as a filter in a pipeline"),
    ("calc", "[EXPRESSION]...", "floating-point arithmetic"),
    ("cnt", "[-l|-w|-b] [FILE]...", "count lines, words or bytes, as one bare number"),
    (
        "feat",
        "list | help NAME | run NAME [ARG]... | install PATH | uninstall NAME",
        "manage feats",
    ),
    (
        "frq",
        "[-n TOP] [-f FIELD] [-d DELIMITER] [FILE]...",
        "tally lines or a field, most common first",
    ),
    (
        "jls",
        "[-w FIELD=VALUE]... [-c | -k | -s FIELD,... | -t FIELD,...] [FILE]...",
        "count, select or tally JSON Lines",
    ),
    (
        "para",
        "[-j JOBS] COMMAND [ARG]... [::: ITEM...]",
        "run a command for each item, several at a time",
    ),
    ("pk", "[-n FIRST | -t LAST | -r FROM:TO] [FILE]", "print the first or last lines, or a range"),
    ("qry", "[-H] QUERY [FILE]... | -c [FILE]...", "run SQL on CSV, TSV or JSON tables"),
    ("snf", "[PATH]...", "size, lines, extension and type of each file under a path"),
    (
        "team",
        "[-j WORKERS] [--budget TOKENS] [--trace FILE] TASK...",
        "split a task among parallel agents",
    ),
];

/// A feat's description; for a user's feat, its `feat.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Feat {
    pub name: String,
    /// What follows the name on a command line.
    pub usage: String,
    #[serde(alias = "description")]
    pub summary: String,
    pub help: String,
    /// The executable of a user's feat.
    pub run: Option<PathBuf>,
}

impl Feat {
    pub fn built_in(name: &str) -> Option<Feat> {
        let &(name, usage, summary) = BUILT_IN.iter().find(|feat| feat.0 == name)?;
        Some(Feat {
            name: name.into(),
            usage: usage.into(),
            summary: summary.into(),
            ..Feat::default()
        })
    }

    /// Reads the manifest in a folder. The name defaults to the folder's, and the executable to the name.
    pub fn load(folder: &Path) -> Result<Feat> {
        let manifest = folder.join(MANIFEST);
        fs::metadata(&manifest).map_err(Error::at(&manifest))?;
        let mut feat: Feat = toml_file::load(&manifest)?;
        let invalid =
            |reason: &str| Err(Error::Invalid(format!("{}: {reason}", manifest.display())));
        if feat.name.is_empty() {
            feat.name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        let run = feat.run.take().unwrap_or_else(|| feat.name.clone().into());
        if !is_valid_name(&feat.name) {
            return invalid(
                "a name is made of letters, digits, - and _, and does not start with -",
            );
        }
        if feat.summary.is_empty()
            || [&feat.summary, &feat.usage].iter().any(|text| text.contains(char::is_control))
        {
            return invalid("a summary is needed, and it and the usage must each be one line");
        }
        if !run.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return invalid("run must be a path inside the feat's folder");
        }
        Ok(Feat { run: Some(folder.join(run)), ..feat })
    }
}

fn is_valid_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('-')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Where a user's feat of this name is or would be, if the name is one that it may have.
pub fn folder(home: &Home, name: &str) -> Option<PathBuf> {
    (is_valid_name(name) && Feat::built_in(name).is_none()).then(|| home.path("feats").join(name))
}

/// Whether there is such a feat. It costs one `stat` at most.
pub fn exists(home: &Home, name: &[u8]) -> bool {
    let Ok(name) = str::from_utf8(name) else { return false };
    folder(home, name)
        .map_or_else(|| Feat::built_in(name).is_some(), |folder| folder.join(MANIFEST).is_file())
}

pub fn find(home: &Home, name: &str) -> Result<Feat> {
    match folder(home, name).filter(|folder| folder.exists()) {
        Some(folder) => Ok(Feat { name: name.into(), ..Feat::load(&folder)? }),
        None => {
            Feat::built_in(name).ok_or_else(|| Error::Invalid(format!("no feat is named {name:?}")))
        }
    }
}

/// Every feat, the built-in ones first, or else what is wrong with it.
pub fn all(home: &Home) -> impl Iterator<Item = Result<Feat>> {
    let entries = fs::read_dir(home.path("feats")).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| folder(home, name).is_some());
    names.sort();
    BUILT_IN.iter().map(|feat| feat.0.to_owned()).chain(names).map(|name| find(home, &name))
}

/// Every feat that can be described.
pub fn list(home: &Home) -> Vec<Feat> {
    all(home).flatten().collect()
}
