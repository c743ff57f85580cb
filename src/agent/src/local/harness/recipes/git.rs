//! The repository, commits, branches and messages that a step is about.

use super::filter::Filter;
use super::traits;
use crate::local::harness::english::Word;
use crate::local::harness::quoting::{self, word};
use crate::local::harness::scene::{Entry, Mention, Needle, Scene};

/// The repository's folder, which is empty where the user is inside it.
fn root<'a>(scene: &'a Scene) -> Option<&'a str> {
    let inner: Vec<_> = scene
        .tree
        .entries
        .iter()
        .filter(|entry| entry.name() == ".git" && !entry.parent().is_empty())
        .map(Entry::parent)
        .collect();
    let request = scene.turn.question.text.to_lowercase();
    let named = inner.iter().find(|folder| {
        folder.rsplit('/').next().is_some_and(|name| request.contains(&name.to_lowercase()))
    });
    named
        .copied()
        .or(scene.tree.is_in_repository().then_some(""))
        .or((inner.len() == 1).then(|| inner[0]))
}

pub fn program(scene: &Scene) -> Option<String> {
    root(scene).map(|root| {
        if root.is_empty() { "git".into() } else { format!("git -C {}", quoting::path(root)) }
    })
}

/// The path as git is given it.
pub fn within(scene: &Scene, entry: &Entry) -> Option<String> {
    Some(quoting::path(
        entry.path.strip_prefix(&format!("{}/", root(scene)?)).unwrap_or(&entry.path),
    ))
}

/// What the step before has changed. A file that it renamed has two names.
pub fn just_changed(scene: &Scene) -> Option<String> {
    let renamed = scene.earlier.run?.command.strip_prefix("mv -nv ").map(str::to_owned);
    renamed.or_else(|| {
        within(scene, scene.earlier.file.as_ref().filter(|_| !scene.sentence.has("everything"))?)
    })
}

pub fn is_asked_about(scene: &Scene) -> bool {
    let sentence = scene.sentence;
    let of_file = sentence.has(
        "who modify|who last|who added|who wrote|\
        who created|who introduced|who deleted|history|last touched|renamed",
    ) && file(scene).is_some();
    let is_said = sentence.has(
        "git|what have i changed|what did i change|\
        what i changed|files have i changed|files did i change|ahead|\
        changed since|merged|on main|in main|on master",
    ) || sentence.words.iter().any(|own| own.text == "HEAD");
    // A text can have tags and branches of its own.
    let is_of_text = !sentence.has("at tag|on branch|at commit")
        && sentence.all("git") == sentence.all("tag|branch|remote")
        && (!scene.named_files().is_empty() && !sentence.has("modify|who")
            || !scene.folders().is_empty() && sentence.has("tag"));
    let is_of_files = sentence.has("repo|repository")
        && sentence.all("git").len() == 1
        && !sentence.has("who|how old|status|history|url|clean");
    root(scene).is_some()
        && !sentence.has("version of git|git version|git installed")
        && (of_file || is_said && !is_of_text && !is_of_files)
}

/// The files that the step names, as git's arguments. One that is gone is matched in any folder.
pub fn file(scene: &Scene) -> Option<String> {
    let root = root(scene)?;
    let is_spelt = |index: usize| {
        scene.sentence.words[index].is_literal() && !scene.sentence.words[index].is_quoted
    };
    let is_meant = |own: &&Mention| {
        own.exists
            && own.entry.path != root
            && (!own.entry.is_folder
                || is_spelt(own.words.start)
                || scene.sentence.is_at(own.words.end, "folder"))
    };
    let named: Vec<_> = scene
        .mentions
        .iter()
        .filter(is_meant)
        .filter_map(|own| within(scene, &own.entry))
        .collect();
    let gone = scene.mentions.iter().find(|own| {
        !own.exists && !own.entry.name_parts().1.is_empty() && is_spelt(own.words.start)
    });
    let guessed = || {
        scene
            .evident_file()
            .or_else(|| {
                scene.likely_file().filter(|_| {
                    scene
                        .sentence
                        .has("changes to|edits to|only the|just the|who|unstage|stage|history of")
                })
            })
            .and_then(|entry| within(scene, entry))
    };
    Some(named.join(" "))
        .filter(|named| !named.is_empty())
        .or(gone.map(|own| word(&format!("*{}", own.entry.name()))))
        .or_else(guessed)
}

/// The names of the branches and tags, and of the authors. They are looked up only if some word could be one.
fn known<'a>(scene: &'a Scene) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    if candidates(scene).next().is_none() {
        return Some(Default::default());
    }
    let git = program(scene)?;
    let command =
        format!("{git} for-each-ref --format='%(refname:short)'; {git} shortlog -s --all");
    let (authors, references): (Vec<_>, Vec<_>) = scene
        .look(command, "see the branches, tags and authors")?
        .lines()
        .partition(|line| line.contains('\t'));
    Some((references, authors.into_iter().filter_map(|line| line.split('\t').nth(1)).collect()))
}

fn candidates<'a>(scene: &'a Scene) -> impl Iterator<Item = &'a Word> {
    let is_talk = |word: &&Word| {
        word.is("git|author|modify|message|'deleted|'removed|\
            'created|'switch|'merge|'merged|date|very|hash|id|short|history|add|\
            wrote|written|name|status|diff")
    };
    scene.sentence.topics().into_iter().filter(move |word| {
        !is_talk(word)
            && !scene
                .mentions
                .iter()
                .any(|own| own.exists && !own.entry.is_folder && own.words.contains(&word.index))
    })
}

/// The branches and tags that the step names, in its order.
pub fn references(scene: &Scene) -> Option<Vec<String>> {
    let (references, _) = known(scene)?;
    let named = |own: &Word| {
        let is_labelled = scene.sentence.is_at(own.index + 1, "branch")
            || scene.sentence.is_at(own.index + 2, "branch");
        let by_part = || {
            references
                .iter()
                .find(|name| is_labelled && name.to_lowercase().contains(&own.text.to_lowercase()))
        };
        references
            .iter()
            .find(|name| **name == own.text || name.strip_prefix('v') == Some(&own.text))
            .or_else(by_part)
            .map(|name| word(name))
    };
    let mut named: Vec<_> = scene
        .sentence
        .words
        .iter()
        .filter(|own| !own.is("common|branch"))
        .filter_map(named)
        .collect();
    named.dedup();
    // "Merge it, then delete the branch".
    let earlier = scene.earlier.run.filter(|run| {
        run.command.starts_with("git ") && scene.sentence.has("it|the branch|that branch")
    });
    named.extend(earlier.and_then(|run| run.command.rsplit(' ').next()).map(str::to_owned));
    Some(named)
}

/// A name from the code that the step asks about.
pub fn term<'a>(scene: &'a Scene) -> Option<&'a Word> {
    let references = references(scene)?;
    candidates(scene).find(|own| {
        (own.is_literal()
            || own.is_shouted()
            || scene.sentence.is_at(own.index + 1, "value|setting"))
            && own.quantity().is_none()
            && !own.is("head")
            && !references.contains(&own.text)
            && scene.mentions.iter().all(|mention| mention.words.start != own.index)
    })
}

/// The name for a new branch or tag.
pub fn new_reference(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let rank = |own: &&Word| {
        (
            sentence.follows(own.index, "called|named|as|to"),
            own.is_literal() && !own.text.contains(' '),
            sentence.follows(own.index, "branch|tag"),
            sentence.is_at(own.index + 1, "branch"),
        )
    };
    let mut names: Vec<_> = candidates(scene)
        .filter(|own| {
            !own.text.contains(' ')
                && !own.text.starts_with('-')
                && !own.is("new|annotated|head")
                && !sentence.follows(own.index, "from|off|off of|on")
        })
        .collect();
    names.reverse();
    names.into_iter().max_by_key(rank).map(|own| word(&own.text))
}

pub fn message(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let quoted = sentence.words.iter().rfind(|own| own.is_quoted).map(|own| own.text.as_str());
    let said =
        || sentence.span(sentence.all("message|saying|msg").last()?.end..sentence.words.len());
    quoted.or_else(said).map(word)
}

/// The options of `git log` that choose the commits.
pub fn history(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let mut options = Vec::new();
    let (_, authors) = known(scene)?;
    let is_author = |own: &&Word| {
        authors.iter().any(|name| name.split(' ').any(|part| part.eq_ignore_ascii_case(own.bare())))
    };
    options.extend(
        candidates(scene)
            .find(|own| is_author(own) && !sentence.has("else|except"))
            .map(|own| format!("-i --author={}", word(own.bare()))),
    );
    options.extend(
        traits::period(sentence).map(|(_, count, unit)| format!("--since='{count} {unit}s ago'")),
    );
    let year = sentence
        .words
        .iter()
        .find_map(|own| own.count().filter(|year| (1970..2100).contains(year)));
    options
        .extend(year.map(|year| format!("--since={year}-01-01T00:00 --until={year}-12-31T23:59")));
    let place = sentence
        .words
        .iter()
        .filter(|own| sentence.is_at(own.index + 1, "newest|to last"))
        .find_map(Word::ordinal);
    options.extend(
        place
            .or(sentence.has("before last|before the last|previous commit").then_some(2))
            .map(|place| format!("--skip={}", place - 1)),
    );
    let references = references(scene)?;
    let is_beyond = sentence.has("not|ahead|since|after|only|unmerged");
    options.extend(match &references[..] {
        [first, second, ..]
            if sentence.has("between|from") && !is_beyond || sentence.has("behind") =>
        {
            Some(format!("{first}..{second}"))
        }
        [first, second, ..] => Some(format!("{second}..{first}")),
        [only] if sentence.has("since|after|ahead of") => Some(format!("{only}..")),
        [only] if is_beyond => Some(format!("..{only}")),
        [] if sentence.has("since|after") && sentence.has("tag|release") => {
            Some(format!("\"$({} describe --tags --abbrev=0)\"..", program(scene)?))
        }
        _ => references.first().cloned(),
    });
    let file = file(scene);
    let is_free = |own: &&Word| {
        !is_author(own)
            && !references.iter().any(|name| name.contains(&own.text))
            && own.count().is_none()
            && own.ordinal().is_none()
            && !own.is("subject|period|ahead|behind|since|past|far|recent|messages|release")
    };
    let subject: Vec<_> = candidates(scene).filter(is_free).collect();
    if file.is_none()
        && !subject.is_empty()
        && (sentence.has("which commit|what commit|mention|about|message|find|who|when")
            || subject.iter().any(|own| own.is_quoted))
    {
        let subjects = scene.look(
            format!("{} log --all -200 --format=%s", program(scene)?),
            "see the commits' messages",
        )?;
        let needles = Needle::all(sentence, &subject);
        let filter = Filter::for_files(sentence, &needles, &subjects.lines().collect::<Vec<_>>());
        let by_code = subject
            .iter()
            .find(|own| {
                own.is_literal()
                    || own.is_shouted()
                    || sentence.follows(own.index, "introduce|add|remove")
            })
            .map(|own| format!("-S{}", word(&own.text)));
        options.extend(
            filter
                .map(|filter| {
                    format!("-iE --grep={}", word(&filter.pattern())).replacen("-iE", "-i -E", 1)
                })
                .or(by_code),
        );
    }
    options.extend(
        term(scene)
            .filter(|_| file.is_some())
            .map(|own| format!("-G{}", word(&quoting::pattern(&own.text)))),
    );
    if file.is_some()
        && !options.iter().any(|own| own.starts_with("-G"))
        && !sentence.is_at(0, "count")
    {
        options.extend(sentence.has("deleted|removed|dropped").then(|| "--diff-filter=D".into()));
        options.extend(sentence.has("added|created|introduced").then(|| "--diff-filter=A".into()));
    }
    options.extend(file.map(|file| format!("-- {file}")));
    Some(options.join(" "))
}

/// The pattern that git is to ignore.
pub fn ignored(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let own = sentence
        .words
        .iter()
        .filter(|own| {
            !own.is("common|operation|changing|git|gitignore|.gitignore|stop|tracking|end")
        })
        .max_by_key(|own| (own.is_literal(), std::cmp::Reverse(own.index)))?;
    let is_kind = sentence.is_at(own.index + 1, "file")
        && sentence.words[own.index + 1].is_plural()
        && !own.text.contains('*')
        && scene.tree.get(&own.text).is_none();
    Some(word(&if is_kind {
        format!("*.{}", own.text.trim_start_matches('.'))
    } else {
        own.text.clone()
    }))
}
