//! Where the result of a step is to go, and what it is to be called.

use super::names::subject;
use crate::local::harness::english::Word;
use crate::local::harness::quoting::{self, path};
use crate::local::harness::scene::{Entry, Mention, Scene};

/// An edit of one file, with its result sent to the new file that the step names, if it names one.
pub fn diverted(command: &str, scene: &Scene) -> Option<String> {
    let edit = command
        .strip_prefix("sed -i ")
        .map(|rest| format!("sed {rest}"))
        .or(command.strip_prefix("sed -Ei ").map(|rest| format!("sed -E {rest}")))?;
    let is_copy = |own: &&Mention| {
        !own.exists && !own.entry.is_folder && !command.replace('\\', "").contains(&own.entry.path)
    };
    let copy = scene.mentions.iter().find(is_copy)?;
    Some(format!(
        "{edit} > {}",
        created(scene, false)
            .filter(|one| !one.contains(' '))
            .unwrap_or_else(|| path(&copy.entry.path))
    ))
}

/// The file in which the result of a look is to be kept.
pub fn output<'a>(scene: &'a Scene) -> Option<&'a Mention> {
    let sentence = scene.sentence;
    let is_kept = sentence.orders("save|filter|sort|list|count|append|create|dedupe")
        && (!sentence.orders("copy|put|stick|append")
            || sentence.has("line|output|result|list|number|count|total")
            || !scene.topics().is_empty()
                && scene.named_files().len() <= 1
                && !sentence.has("copy"));
    let is_kept = is_kept
        && !sentence.has("empty|copy of|version of|template|containing|saying|with the text")
        && !(sentence.orders("append|write")
            && sentence.words.iter().any(|word| word.is_quoted)
            && scene.named_files().is_empty()
            && !sentence.has("contain"))
        || sentence.orders("save|filter")
            && sentence.has("line")
            && !scene.named_files().is_empty();
    let is_file = |own: &&Mention| {
        !own.entry.is_folder
            && (own.entry.name().contains('.') || sentence.words[own.words.start].is_literal())
    };
    let is_text = |own: &&Mention| {
        !own.exists
            || sentence.orders("save|append")
                && sentence.has("append|add")
                && sentence.has("line|output|result|number|count")
                && scene.named_files().len() == 1
    };
    let listing = || {
        scene.mentions.iter().find(|own| {
            !own.exists && sentence.orders("create") && sentence.has("list|listing|lists|names")
        })
    };
    scene
        .destination()
        .or_else(listing)
        .filter(is_file)
        .filter(is_text)
        .filter(|own| is_kept && own.entry.is_text() && own.entry.name_parts().1 != "gz")
}

/// The command that makes the folder for a new path, if that is missing.
pub fn parent_made(entry: &Entry, scene: &Scene) -> String {
    let parent = Some(entry.parent())
        .filter(|parent| !parent.is_empty() && scene.tree.get(parent).is_none());
    parent.map(|parent| format!("mkdir -p {} && ", path(parent))).unwrap_or_default()
}

/// The folder into which things are to go.
fn target(scene: &Scene) -> Option<(String, bool)> {
    let sentence = scene.sentence;
    let Some(own) = scene.destination() else {
        return sentence
            .has("here|current folder|current directory|top level|the root")
            .then(|| (".".into(), true));
    };
    let is_folder = own.entry.is_folder
        || !own.exists
            && !own.entry.name().contains('.')
            && !sentence.orders("rename")
            && !subject(scene).is_some_and(|source| {
                source.is_folder
                    && !sentence.follows(own.words.start, "into|in")
                    && !sentence.has("everything")
                    && !sentence.words.iter().any(Word::is_plural)
            });
    // "Into an old folder inside Downloads" is said of the inner one.
    let inner = scene
        .mentions
        .iter()
        .find(|other| !other.exists && other.entry.is_folder && other.words.start < own.words.start)
        .filter(|_| own.exists);
    let outer = scene
        .mentions
        .iter()
        .find(|other| {
            other.exists
                && other.entry.is_folder
                && other.words.start > own.words.start
                && sentence.follows(other.words.start, "in|inside|under")
        })
        .filter(|_| !own.exists);
    let place = match (inner, outer) {
        (Some(inner), _) => format!("{}/{}", own.entry.path, inner.entry.path),
        (_, Some(outer)) => format!("{}/{}", outer.entry.path, own.entry.path),
        _ => own.entry.path.clone(),
    };
    is_folder.then(|| (path(&place), scene.tree.get(&place).is_some()))
}

pub fn target_folder(scene: &Scene) -> Option<String> {
    Some(target(scene)?.0)
}

/// The command that makes it, if it is missing.
pub fn target_folder_made(scene: &Scene) -> Option<String> {
    target(scene).map(
        |(folder, exists)| if exists { String::new() } else { format!("mkdir -p {folder} && ") },
    )
}

/// What the subject is to be called. A bare name stays in the subject's folder, unless a copy is wanted here.
pub fn new_name(scene: &Scene) -> Option<String> {
    let (own, source) =
        (scene.destination().filter(|own| !own.exists || !own.entry.is_folder)?, subject(scene)?);
    let is_bare = !own.exists
        && !scene.sentence.words[own.words.start].text.contains('/')
        && !scene.sentence.has("here|top level|the root");
    let stays = scene.sentence.orders("rename")
        || scene.sentence.has("same|next to|beside|alongside")
        || own.entry.path.starts_with(source.name_parts().0)
        || !scene.sentence.text.contains(&source.path);
    let extension = source.name_parts().1;
    let name = if own.entry.name().contains('.') || extension.is_empty() || source.is_folder {
        own.entry.path.clone()
    } else {
        format!("{}.{extension}", own.entry.path)
    };
    let folder = scene.mentions.iter().find(|other| {
        other.exists
            && other.entry.is_folder
            && other.entry.path != source.path
            && scene.sentence.follows(other.words.start, "into|to|in")
            && !source.is_under(&other.entry.path)
    });
    if let Some(folder) = folder.filter(|_| is_bare) {
        return Some(path(&format!("{}/{name}", folder.entry.path)));
    }
    Some(path(&if is_bare && stays && !source.parent().is_empty() {
        format!("{}/{name}", source.parent())
    } else {
        name
    }))
}

pub fn backup(scene: &Scene) -> Option<String> {
    let is_suffix = |word: &&Word| {
        word.text.starts_with('.')
            && word.text[1..].chars().all(char::is_alphanumeric)
            && scene.tree.get(&word.text).is_none()
    };
    let suffix = scene.sentence.words.iter().find(is_suffix).map_or(".bak", |word| &word.text);
    Some(path(&format!("{}{suffix}", subject(scene)?.path)))
}

/// The new files or folders, inside the folder that they are said to go in.
pub fn created(scene: &Scene, folders: bool) -> Option<String> {
    let sentence = scene.sentence;
    let is_place = |own: &&Mention| {
        sentence.follows(own.words.start, "in|inside|under|within|into")
            || sentence.is_at(own.words.start, "there")
    };
    let place = scene
        .mentions
        .iter()
        .find(|own| {
            (is_place(own) || sentence.follows(own.words.start, "on") && own.exists)
                && !own.entry.name().contains('.')
                && (folders || !sentence.has("the files in|csvs|all the"))
        })
        .filter(|_| scene.mentions.len() > 1 && !sentence.has("this folder|this directory|here"));
    let is_folder = |own: &Mention| {
        own.entry.is_folder || !own.entry.name().contains('.') && !sentence.has("file|touch")
    };
    let is_new = |own: &&Mention| {
        !own.exists
            && place.is_none_or(|place| place.words != own.words)
            && is_folder(own) == folders
    };
    let parent = place.map(|own| &own.entry).or_else(|| {
        scene
            .mentions
            .iter()
            .find(|own| {
                !own.exists
                    && is_folder(own)
                    && sentence.is_at(
                        own.words.end,
                        "with|containing|folder with|directory with|\
        dir with|directory containing|folder containing",
                    )
            })
            .map(|own| &own.entry)
    });
    let sibling = scene
        .tree
        .files()
        .find(|file| {
            sentence.has("the others|the other|alongside")
                && scene.mentions.iter().any(|own| own.entry.name_parts().1 == file.name_parts().1)
        })
        .and_then(|file| scene.tree.get(file.parent()));
    let parent = parent.or(sibling.as_ref());
    let placed = |own: &Mention| {
        path(
            &parent
                .filter(|parent| {
                    !own.entry.path.starts_with(&parent.path) && !own.entry.path.contains('/')
                })
                .map_or(own.entry.path.clone(), |parent| {
                    format!("{}/{}", parent.path, own.entry.path)
                }),
        )
    };
    let new: Vec<_> = scene
        .mentions
        .iter()
        .filter(is_new)
        .filter(|own| {
            folders
                || !sentence.words[own.words.start].is_quoted
                || !sentence.follows(own.words.start, "containing|saying|line|text|with")
        })
        .map(placed)
        .collect();
    let is_written = !folders && sentence.has("containing|contains|saying|says|with|text|line");
    (!new.is_empty()).then(|| if is_written { new[0].clone() } else { new.join(" ") })
}

/// The archive to be made: the one named, or else one called after the subject.
pub fn archive(scene: &Scene, extension: &str) -> Option<String> {
    let named = scene.mentions.iter().find(|own| {
        !own.exists
            && [".tar", ".gz", ".tgz", ".zip", ".xz", ".bz2"]
                .iter()
                .any(|ending| own.entry.path.ends_with(ending))
    });
    let folder = scene
        .destination()
        .filter(|own| own.entry.is_folder && own.exists)
        .map(|own| format!("{}/", own.entry.path))
        .unwrap_or_default();
    let name = named.map(|own| own.entry.path.clone()).or_else(|| {
        Some(format!("{}.{extension}", subject(scene)?.name())).filter(|_| !extension.is_empty())
    })?;
    Some(path(&if name.contains('/') { name } else { folder + &name }))
}

/// What a link points at, and then the link.
pub fn link_ends(scene: &Scene) -> Option<String> {
    let link = scene
        .mentions
        .iter()
        .find(|own| own.entry.is_link)
        .or_else(|| scene.mentions.iter().find(|own| !own.exists));
    let named = || {
        scene.sentence.words.iter().find(|word| {
            scene.sentence.is_at(word.index + 1, "link")
                && !word.is("common|filler|symbolic|soft|create")
                || scene.sentence.follows(word.index, "link")
                    && !word.is("common|filler|pointing|point")
        })
    };
    let is_target = |own: &&Mention| own.exists && !own.entry.is_link;
    let guessed = scene
        .likely_file()
        .filter(|_| scene.named_files().is_empty() && link.is_none())
        .map(|file| Mention::existing(0..0, file.clone()));
    let target =
        guessed.as_ref().or(scene.mentions.iter().filter(is_target).max_by_key(|own| {
            (scene.sentence.follows(own.words.start, "to|at"), !own.entry.is_folder)
        }))?;
    let folder = scene
        .mentions
        .iter()
        .filter(is_target)
        .find(|own| own.entry.is_folder && own.words != target.words);
    let link = match (
        link.map(|own| own.entry.path.as_str())
            .or_else(|| Some(&named().filter(|_| folder.is_none())?.text)),
        folder,
    ) {
        (Some(name), Some(folder)) if !name.contains('/') => {
            format!("{}/{name}", folder.entry.path)
        }
        (Some(name), _) => name.into(),
        (None, folder) => format!("{}/{}", folder?.entry.path, target.entry.name()),
    };
    Some(quoting::paths([target.entry.path.as_str(), &link]))
}
