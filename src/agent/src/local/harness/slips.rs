//! Putting right a small model's usual slips.

use super::command::{Command, path};
use super::facts::Facts;
use super::tree::{Entry, Tree, ends_in};
use super::words::offset;

/// A bare name among their arguments need not be that of a file that exists.
const TAKE_BARE_NAMES: &[&str] = &["find", "touch", "mkdir", "echo", "printf"];
const END_WITH_NEW_NAME: &[&str] = &["mv", "cp", "ln", "touch", "mkdir", "tee"];

/// A path's folder or quotes may be left out, or it may be put in another folder.
pub fn paths(line: &str, facts: &Facts, request: &str, tree: &Tree) -> String {
    let bare = facts.entries().filter(|it| it.path.contains(' ') && !line.contains(['"', '\'']));
    let line = bare.fold(line.to_owned(), |line, it| line.replace(&it.path, &path(&it.path)));
    let (mut mended, mut rest) = (String::new(), &line[..]);
    for part in Command::parse(&line).map(|it| it.parts).unwrap_or_default() {
        for (index, word) in part.iter().enumerate().skip(1) {
            let may_be_new = index + 1 == part.len() && END_WITH_NEW_NAME.contains(&part[0])
                || !word.contains('/') && TAKE_BARE_NAMES.contains(&part[0]);
            let is_invented = !word.contains('/') || !request.contains(word);
            let is_meant = |entry: &&Entry| {
                let is_astray = tree.get(word).is_none() && !may_be_new
                    || word.starts_with(['/', '~']) && facts.spelt.contains(entry);
                ends_in(word, entry.name()) && is_astray && !part.contains(&&*entry.path)
                    || word.trim_end_matches('/') == format!("/{}", entry.path)
            };
            let place = offset(word, &line).checked_sub(line.len() - rest.len());
            if let ([entry], Some(place), true) =
                (&Vec::from_iter(facts.entries().filter(is_meant))[..], place, is_invented)
            {
                mended.extend([&rest[..place], &path(&entry.path)]);
                rest = &rest[place + word.len()..];
            }
        }
    }
    mended += rest;
    if let Some(file) = facts.subject().filter(|file| tree.get(file.name()).is_none())
        && let Some(start) = mended.strip_suffix(&format!(">> {}", file.name()))
    {
        mended = format!("{start}>> {}", path(&file.path));
    }
    let is_repository = |it: &&Entry| tree.get(&format!("{}/.git", it.path)).is_some();
    let is_lost = line.starts_with("git ") && !line.contains("-C ") && !line.contains("&&");
    match facts.entries().find(is_repository).filter(|_| is_lost && !tree.is_in_repository()) {
        Some(folder) => mended.replacen("git", &format!("git -C {}", path(&folder.path)), 1),
        None => mended,
    }
}

/// Gives a substitution whose output goes nowhere the `-i` that a small model often forgets.
pub fn in_place(line: String) -> String {
    if line.contains(['>', '|']) { line } else { line.replace("sed 's", "sed -i 's") }
}
