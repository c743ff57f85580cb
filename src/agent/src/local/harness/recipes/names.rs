//! The single files, folders and programs that a step names.

use crate::local::harness::check;
use crate::local::harness::english::Word;
use crate::local::harness::quoting::{self, path};
use crate::local::harness::scene::{Entry, Scene};

/// The file or folder that the step is about.
pub fn subject<'a>(scene: &'a Scene) -> Option<&'a Entry> {
    let folder = || {
        scene
            .sources()
            .map(|own| &own.entry)
            .find(|entry| scene.folders().contains(&entry.path.as_str()))
    };
    let is_folder_said = scene.sentence.has("folder") || scene.evident_file().is_none();
    scene
        .named_files()
        .first()
        .copied()
        .or_else(|| folder().filter(|_| is_folder_said))
        .or_else(|| scene.likely_file())
}

pub fn subjects(scene: &Scene) -> Option<String> {
    let files = scene.named_files();
    let paths: Vec<_> = if files.is_empty() {
        scene.folders()
    } else {
        files.iter().map(|entry| entry.path.as_str()).collect()
    };
    if paths.len() > 1 { Some(quoting::paths(paths)) } else { Some(path(&subject(scene)?.path)) }
}

pub fn two_subjects(scene: &Scene) -> Option<String> {
    match scene.folders()[..] {
        [left, right] if scene.named_files().is_empty() => Some(quoting::paths([left, right])),
        _ => {
            let second = scene.other_file()?;
            Some(quoting::paths([scene.first_of_two()?.path.as_str(), &second.path]))
        }
    }
}

/// The file whose text is to change.
pub fn edited<'a>(scene: &'a Scene) -> Option<&'a Entry> {
    let target = scene
        .destination()
        .filter(|own| own.exists && !own.entry.is_folder && scene.named_files().is_empty());
    target.map(|own| &own.entry).or_else(|| scene.file()).filter(|file| file.is_text())
}

/// The same, where the step or the one before gives its name.
pub fn edited_by_name<'a>(scene: &'a Scene) -> Option<&'a Entry> {
    (scene.likely_file().is_some()
        || scene.earlier.file.is_some()
        || scene.destination().is_some_and(|own| own.exists && !own.entry.is_folder))
    .then(|| edited(scene))?
}

/// Whether what is to be deleted is in a file, and not the file itself.
pub fn is_about_the_inside(scene: &Scene) -> bool {
    let sentence = scene.sentence;
    let is_place = |index: usize| sentence.follows(index, "from|in|out of|off|off of");
    let is_spelt = scene.sources().any(|own| !own.entry.is_folder && is_place(own.words.start));
    let is_guessed = scene.named_files().is_empty()
        && scene.folders().is_empty()
        && scene.evident_file().is_some()
        && sentence.has("from|out of|off");
    sentence.has("line") || is_spelt || is_guessed
}

/// The file to which text is added, which may be new.
pub fn extended(scene: &Scene) -> Option<Entry> {
    let named = scene.destination().map(|own| &own.entry).filter(|entry| !entry.is_folder);
    // In "add .env to the gitignore", the file that is spelt out is the text.
    let after_to = || {
        scene.other_file().filter(|_| !scene.named_files().is_empty() && scene.sentence.has("to"))
    };
    named
        .or_else(after_to)
        .or_else(|| scene.likely_file())
        .or(scene.earlier.file.as_ref())
        .filter(|file| file.is_text())
        .cloned()
}

/// The archive that the step is about.
pub fn packed(scene: &Scene, endings: &[&str]) -> Option<String> {
    let is_packed = |entry: &&Entry| endings.iter().any(|ending| entry.path.ends_with(ending));
    let only = || {
        let is_in_scope = scene.in_scope();
        let all: Vec<_> =
            scene.tree.files().filter(|entry| is_packed(entry) && is_in_scope(entry)).collect();
        let is_called = |entry: &&Entry| {
            scene
                .sentence
                .topics()
                .iter()
                .any(|word| entry.name().to_lowercase().contains(&word.stem))
        };
        let is_meant = scene.sentence.has("archive|zip|unzip|untar|unpack|backup")
            && scene.named_files().is_empty();
        all.iter()
            .copied()
            .find(is_called)
            .or((all.len() == 1).then(|| all[0]))
            .filter(|_| is_meant)
    };
    let likely = scene
        .likely_file()
        .filter(|_| scene.sentence.has("archive|zip|extract|backup|bundle|gzipped|compressed"));
    Some(path(&scene.evident_file().or(likely).filter(is_packed).or_else(only)?.path))
}

/// The program that is asked about.
pub fn program(scene: &Scene) -> Option<String> {
    let is_name = |word: &&Word| {
        !word.is("version|installed|install|system|machine|\
            binary|executable|program|command|path|available|running|located|live|\
            process|tool")
            && word.text.chars().all(|one| one.is_ascii_alphanumeric() || "+-.".contains(one))
            && word.text.starts_with(char::is_alphabetic)
    };
    let topics = scene.sentence.topics();
    let mut names = topics
        .into_iter()
        .chain(scene.sentence.words.iter().filter(|word| word.is("grep|find|sort|cat")))
        .filter(is_name)
        .map(|word| word.text.to_lowercase());
    let is_asked = scene.sentence.has("installed|available|on my path|running");
    let installed = names
        .clone()
        .flat_map(|name| [name.clone(), name + "3"])
        .find(|name| check::is_installed(name));
    installed.or_else(|| names.next().filter(|_| is_asked))
}

pub fn variable(scene: &Scene) -> Option<String> {
    let is_variable = |word: &&Word| {
        word.text.starts_with('$')
            || word.is_shouted()
                && (scene.sentence.has("variable|var|env|environment")
                    || std::env::var_os(&word.text).is_some())
    };
    let name = scene.sentence.words.iter().find(is_variable)?.text.trim_start_matches('$');
    (name.starts_with(char::is_alphabetic)
        && name.chars().all(|one| one.is_ascii_alphanumeric() || one == '_'))
    .then(|| name.into())
}
