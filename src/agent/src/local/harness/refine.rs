//! Extending an example's command to what the request adds: a folder to look in, a kind of file,
//! a number of results, a count of them, or a file to save them in.

use super::examples::Example;
use super::items::{Item, Role};
use super::quoting::quoted;
use super::wording::{is_among, mentions, opens_with};

/// The command with the item worked into it, if there is a place for it.
pub fn with(command: &str, item: &Item, example: &Example, request: &str) -> Option<String> {
    let value = quoted(&item.value, "")?;
    match item.role {
        Role::Folder if is_among(&item.after, "in from under inside within of") => {
            within(command, &value)
        }
        Role::Extension => of_kind(command, &value),
        Role::Number
            if item.value.parse::<u32>().is_ok() && is_among(&item.after, "the top first last") =>
        {
            command
                .contains("| head -1")
                .then(|| command.replacen("| head -1", &format!("| head -{value}"), 1))
        }
        Role::File if !item.exists && is_among(&item.after, "to into in as called named") => {
            let saves =
                mentions(request, "save write store put create") && !example.changes_things();
            (saves && !command.contains("||")).then(|| format!("{command} > {value}"))
        }
        _ => None,
    }
}

/// The command that counts what the example's lists.
pub fn counting(command: &str, example: &Example) -> Option<String> {
    let is_plural = mentions(&example.request(), "files lines rows folders links")
        || opens_with(&example.request(), "list");
    let lists = is_plural
        && !example.changes_things()
        && !command.contains("head")
        && !command.contains("ls -l");
    lists.then(|| format!("{command} | wc -l"))
}

fn within(command: &str, folder: &str) -> Option<String> {
    if let Some(rest) = command.strip_prefix("find . ") {
        Some(format!("find {folder} {rest}"))
    } else if command.starts_with("grep -r") {
        let (before, after) = command.rsplit_once(" .")?;
        (after.is_empty() || after.starts_with(" |")).then(|| format!("{before} {folder}{after}"))
    } else {
        let globs = command.matches(" *").count() == 1 && !command.contains("$(");
        globs.then(|| command.replacen(" *", &format!(" {folder}/*"), 1))
    }
}

fn of_kind(command: &str, extension: &str) -> Option<String> {
    if command.contains("name ") || command.contains("--include") {
        None
    } else if command.starts_with("find ") && command.contains(" -type f") {
        Some(command.replacen(" -type f", &format!(" -type f -name '*.{extension}'"), 1))
    } else {
        let (options, rest) = command.strip_prefix("grep -r")?.split_once(' ')?;
        Some(format!("grep -r{options} --include='*.{extension}' {rest}"))
    }
}
