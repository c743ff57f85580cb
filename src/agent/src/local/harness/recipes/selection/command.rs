//! A choice of files, as a command or its arguments.

use super::Selection;
use crate::local::harness::quoting::{self, glob, word};
use crate::local::harness::scene::Entry;

impl Selection<'_> {
    pub fn find(&self) -> String {
        let mut words = vec!["find".to_owned(), self.scene.scope()];
        words.extend(
            (self.kind != Some('f') && self.kind != Some('l')).then(|| "-mindepth 1".into()),
        );
        if self.is_shallow {
            words.push("-maxdepth 1".into());
        } else {
            words.extend(self.scene.bulk().map(|name| format!("! -path '*/{name}/*'")));
        }
        words.extend(
            self.scene
                .bulk()
                .filter(|name| *name == ".git" && self.kind.is_none_or(|kind| kind == 'd'))
                .map(|name| format!("! -name {name}")),
        );
        let destination =
            self.scene.destination().map(|own| &own.entry).filter(|own| {
                self.scene.in_scope()(own) && (self.kind.is_none() || !self.is_shallow)
            });
        let dot = if self.scene.folders().is_empty() { "./" } else { "" };
        words.extend(destination.map(|own| {
            format!(
                "! -path {}",
                word(&format!(
                    "{dot}{}{}",
                    glob(&own.path),
                    if own.is_folder && self.kind.is_some() { "/*" } else { "" }
                ))
            )
        }));
        words.extend(self.kind.map(|kind| format!("-type {kind}")));
        let names: Vec<_> = self.globs.iter().map(|own| format!("-iname {}", word(own))).collect();
        words.extend((!names.is_empty()).then(|| {
            if names.len() == 1 { names.concat() } else { format!(r"\( {} \)", names.join(" -o ")) }
        }));
        words.extend(self.tests.iter().cloned());
        words.join(" ")
    }

    /// The command that gives the files to `action`, as its last arguments.
    pub fn apply(&self, action: &str) -> String {
        match self.plain_arguments() {
            Some(arguments) => format!("{action} {arguments}"),
            None => format!(
                "{}{} -exec {action} {{}} +",
                self.find(),
                if self.kind == Some('d') { " -prune" } else { "" }
            ),
        }
    }

    /// The command that runs grep on the files.
    pub fn grep(&self, arguments: &str) -> String {
        if self.is_filtered() {
            return self.apply(&format!("grep {arguments}"));
        }
        let skipped: String =
            self.scene.bulk().map(|name| format!(" --exclude-dir={name}")).collect();
        format!("grep -rs{skipped} {arguments} {}", self.scene.scope())
    }

    /// Globs for the files that have `part` in their names, in the folders where there are any.
    pub fn names_glob(&self, part: &str) -> Option<String> {
        let is_on_top = |entry: &Entry| {
            entry.parent().is_empty() || self.scene.folders().contains(&entry.parent())
        };
        let mut files: Vec<_> = self
            .candidates
            .iter()
            .filter(|entry| entry.name().contains(part.trim_matches('\'')))
            .collect();
        if !self.scene.sentence.has("subfolders") && files.iter().any(|entry| is_on_top(entry)) {
            files.retain(|entry| is_on_top(entry));
        }
        let glob = |entry: &&&Entry| {
            let folder = Some(entry.parent())
                .filter(|own| !own.is_empty())
                .map_or("./".into(), |own| quoting::path(own) + "/");
            let ending = if self.globs.is_empty() {
                String::new()
            } else {
                word(&format!(".{}", entry.name_parts().1))
            };
            format!("{folder}*{part}{}{ending}", if part.is_empty() { "" } else { "*" })
        };
        let globs: std::collections::BTreeSet<_> = files.iter().map(glob).collect();
        (!globs.is_empty() && self.tests.is_empty()).then(|| Vec::from_iter(globs).join(" "))
    }

    /// The names, or a glob where that says the same as `find`.
    fn plain_arguments(&self) -> Option<String> {
        if !self.named.is_empty() {
            return Some(quoting::paths(self.named.iter().map(|entry| entry.path.as_str())));
        }
        let ([only], [] | [_]) = (&self.globs[..], &self.scene.folders()[..]) else { return None };
        let ending = only
            .strip_prefix('*')
            .filter(|ending| ending.chars().all(|one| one.is_alphanumeric() || one == '.'))?;
        let is_exact = !self.candidates.is_empty()
            && self.candidates.iter().all(|entry| {
                entry.name().ends_with(ending) && !entry.name().starts_with(['.', '-'])
            });
        let folder = self
            .scene
            .folders()
            .first()
            .map(|folder| quoting::path(folder) + "/")
            .unwrap_or_default();
        (is_exact && self.is_shallow && self.tests.is_empty()).then(|| format!("{folder}{only}"))
    }
}
