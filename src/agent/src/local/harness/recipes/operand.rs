//! What each `<name>` in the book stands for.

use super::selection::Selection;
use super::table::Table;
use super::{
    arithmetic, field, git, lines, lookup, names, rewording, rows, setting, targets, traits,
};
use crate::local::harness::english::{Sentence, Word};
use crate::local::harness::quoting::{self, path};
use crate::local::harness::scene::Scene;

/// For "the largest files", with no number.
const SEVERAL: usize = 5;

/// The text for the command, already quoted, or `None` if the request has no such thing.
type Operand = fn(&Scene) -> Option<String>;

pub fn value(name: &str, scene: &Scene) -> Option<String> {
    named(name)?(scene)
}

pub fn named(name: &str) -> Option<Operand> {
    Some(match name {
        // What kind of step it is
        "change" => |scene| fact(scene.sentence.wants_change() && targets::output(scene).is_none()),
        "saving" => |scene| fact(targets::output(scene).is_some()),
        "question" => |scene| fact(scene.sentence.is_question()),
        "whether" => |scene| {
            fact(
                scene.sentence.is_at(0, "is|are|does|do|can|has|check if|check whether")
                    && !scene.sentence.has("any|anything|there"),
            )
        },
        "later-step" => |scene| fact(scene.earlier.run.is_some()),
        "topic" => |scene| fact(!scene.topics().is_empty()),
        "mention" => |scene| fact(scene.sources().next().is_some()),
        "spelt" => |scene| {
            fact(
                scene.mentions.iter().any(|own| {
                    scene.sentence.words[own.words.start].is_literal()
                        && !own.entry.path.starts_with('/')
                        || !own.entry.is_folder
                }) || scene.evident_file().is_some(),
            )
        },
        "one-of-them" => |scene| {
            fact(
                !Selection::are_counted(scene)
                    && !scene.sentence.has("all|every|each|across|any|total lines|lines of")
                    && scene.likely_file().is_some(),
            )
        },
        "then-commits" => |scene| fact(Sentence::new(&scene.turn.question.text).orders("commit")),
        "whole-key" => lookup::whole_key,
        "short-text" => |scene| fact(lookup::is_short_text(scene)),
        "log-file" => {
            |scene| Some(path(&scene.file().filter(|file| file.name().contains("log"))?.path))
        }
        "days-off" => |scene| {
            traits::period(scene.sentence).map(|(_, count, unit)| {
                format!(
                    "{count} {unit}s{}",
                    if scene.sentence.has("ago|'was") { " ago" } else { "" }
                )
            })
        },
        "lost" => |scene| {
            Some(quoting::word(&format!(
                "*{}*",
                quoting::glob(
                    &scene
                        .topics()
                        .into_iter()
                        .find(|word| !word
                            .is("git|delete|mistake|accident|accidentally|discard|mean"))?
                        .text
                )
            )))
        },
        "new-script" => |scene| {
            targets::created(scene, false)
                .filter(|name| name.ends_with(".sh") || scene.sentence.has("script"))
        },
        "npm-script" => |scene| {
            let name =
                scene.sentence.after("npm run|yarn run").or(scene.sentence.after("npm|yarn"))?;
            scene
                .tree
                .get("package.json")
                .map(|_| quoting::grep("", &quoting::pattern(&format!("\"{}\"", name.text))))
        },
        "shouted" => |scene| {
            Some(quoting::word(scene.topics().iter().find(|word| word.is_shouted())?.bare()))
        },
        "found-value" => |scene| {
            fact(
                scene.earlier.run.is_some_and(|run| !run.changes_things())
                    && scene.sentence.has("that|'it"),
            )
        },
        "checklist" => |scene| fact(scene.text(scene.likely_file()?)?.contains("[ ]")),
        "numeric-setting" => lookup::numeric_setting,
        "in-every-file" => lines::deletion_everywhere,
        "term" => |scene| Some(quoting::word(&git::term(scene)?.text)),
        "plural" => |scene| fact(Selection::is_about_many(scene)),
        "filtered" => |scene| fact(Selection::new(scene)?.is_filtered()),

        "two-named" => |scene| {
            fact(
                scene.mentions.iter().filter(|own| own.exists && !own.entry.is_folder).count() == 2,
            )
        },
        "spelt-here" => |scene| {
            fact(
                scene.mentions.iter().any(|own| scene.sentence.words[own.words.start].is_literal()),
            )
        },
        "about-git" => |scene| fact(git::is_asked_about(scene)),
        "just-staged" => |scene| fact(scene.earlier.run?.command.contains(" add ")),
        "just-saved" => |scene| {
            Some(path(
                &scene
                    .earlier
                    .file
                    .as_ref()
                    .filter(|_| scene.earlier.run.is_some_and(|run| run.command.contains(" > ")))?
                    .path,
            ))
        },
        "inside" => |scene| fact(names::is_about_the_inside(scene)),
        "markdown" => |scene| fact(scene.file()?.name_parts().1 == "md"),
        "changelog" => |scene| fact(scene.file()?.name().to_lowercase().contains("change")),
        "topic-in-file" => |scene| {
            fact(
                !scene
                    .topics()
                    .iter()
                    .all(|word| word.is("size|big|large|import|modules|libraries|mb|kb"))
                    && lines::Lines::new(scene)?.is_filtered(),
            )
        },
        "topic-in-files" => |scene| {
            fact(
                !Selection::by_name(scene)?.unspent().is_empty()
                    && lines::matches_in_files(scene).is_some(),
            )
        },
        "counts-files" => {
            |scene| fact(Selection::are_counted(scene) || lines::matches_in_files(scene).is_none())
        }
        "lists-files" => |scene| fact(Selection::are_counted(scene)),
        "spread" => |scene| {
            fact(
                scene
                    .sentence
                    .has("search|grep|todo|anywhere|somewhere|everywhere|used|called|where")
                    || scene.file().is_none(),
            )
        },
        "setting-named" => |scene| {
            fact(scene.text(scene.file()?)?.lines().any(|line| {
                scene.sentence.words.iter().any(|word| {
                    word.is("max|min|maximum|minimum")
                        && lookup::key_of(line)
                            .to_lowercase()
                            .contains(&word.text[..3].to_lowercase())
                })
            }))
        },
        "asked-field" => |scene| {
            fact(
                scene.sentence.words.iter().any(|word| field::is_only_named(scene, word))
                    && (scene.file()?.name().contains("log")
                        || scene.sentence.has("all|list|extract|save|emails|urls")),
            )
        },

        // Numbers
        "top" => |scene| Some(top(scene).to_string()),
        "several" => |scene| {
            Some(
                scene
                    .sentence
                    .number_by("newest|oldest|most|largest|head|tail")?
                    .count()?
                    .to_string(),
            )
        },
        "line-range" => lines::range,
        "mode" => |scene| {
            let is_mode =
                |word: &&Word| word.text.len() >= 3 && u16::from_str_radix(&word.text, 8).is_ok();
            Some(scene.sentence.words.iter().find(is_mode)?.text.clone())
        },
        "sum" => arithmetic::expression,

        // Files
        "evident-file" => |scene| Some(path(&scene.evident_file()?.path)),
        "likely-file" => |scene| Some(path(&scene.likely_file()?.path)),
        "file" => |scene| Some(path(&scene.file()?.path)),
        "other-file" => |scene| Some(path(&scene.other_file()?.path)),
        "text-file" => |scene| Some(path(&names::edited_by_name(scene)?.path)),
        "small-file" => |scene| {
            Some(path(&scene.file().filter(|file| file.is_text() && file.bytes < 4000)?.path))
        },
        "path" => |scene| Some(path(&names::subject(scene)?.path)),
        "paths" => names::subjects,
        "two-paths" => names::two_subjects,
        "folder" => |scene| Some(path(scene.folders().first()?)),
        "scope" => |scene| Some(scene.scope()),
        "link" => {
            |scene| Some(path(&scene.mentions.iter().find(|own| own.entry.is_link)?.entry.path))
        }
        "tar" => |scene| names::packed(scene, &[".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2"]),
        "zip" => |scene| names::packed(scene, &[".zip"]),
        "gz" => |scene| names::packed(scene, &[".gz"]),
        "readme" => |scene| {
            Some(path(
                &scene
                    .tree
                    .files()
                    .find(|file| file.name().to_lowercase().starts_with("readme"))?
                    .path,
            ))
        },
        "missing" => {
            |scene| Some(quoting::word(scene.mentions.iter().find(|own| !own.exists)?.entry.name()))
        }

        "base-name" => |scene| Some(quoting::word(&quoting::glob(scene.evident_file()?.name()))),
        "interpreter" => |scene| {
            [("sh", "bash"), ("py", "python3"), ("js", "node")]
                .iter()
                .find(|own| scene.evident_file().is_some_and(|file| file.name_parts().1 == own.0))
                .map(|own| own.1.into())
        },
        "comment-mark" => |scene| {
            Some(
                if "js ts c h cpp java go rs"
                    .split(' ')
                    .any(|own| scene.file().is_some_and(|file| file.name_parts().1 == own))
                {
                    r"\/\/"
                } else if scene.file()?.name_parts().1 == "tex" {
                    "%"
                } else {
                    "#"
                }
                .into(),
            )
        },
        "text-target" => {
            |scene| Some(path(&scene.destination().filter(|own| !own.entry.is_folder)?.entry.path))
        }
        "named-like" => |scene| {
            Some(
                Selection::by_name(scene)
                    .filter(|files| files.is_filtered() && files.unspent().len() <= 1)?
                    .find(),
            )
        },
        "definition" => lines::definition,

        // New names
        "named-archive" => |scene| {
            targets::archive(scene, "")
                .filter(|name| name.contains(".tar") || name.contains(".tgz"))
        },
        "into" => targets::target_folder,
        "made-into" => targets::target_folder_made,
        "new-name" => targets::new_name,
        "new-file" => |scene| targets::created(scene, false),
        "new-folders" => |scene| targets::created(scene, true),
        "made-parent" => |scene| {
            Some(
                scene
                    .mentions
                    .iter()
                    .rfind(|own| !own.exists)
                    .map(|own| targets::parent_made(&own.entry, scene))
                    .unwrap_or_default(),
            )
        },
        "made-place" => |scene| {
            let file = targets::created(scene, false)?;
            let folder = file
                .rsplit_once('/')
                .map(|(folder, _)| folder)
                .filter(|folder| !folder.contains([' ', '\'']) && scene.tree.get(folder).is_none());
            Some(folder.map(|folder| format!("mkdir -p {folder} && ")).unwrap_or_default())
        },
        "backup" => targets::backup,
        "archive" => |scene| {
            targets::archive(scene, if scene.sentence.has("zip") { "zip" } else { "tar.gz" })
        },
        "zip-archive" => |scene| {
            targets::archive(scene, if scene.sentence.has("zip") { "zip" } else { "" })
                .filter(|name| name.trim_end_matches('\'').ends_with(".zip"))
        },
        "link-ends" => targets::link_ends,
        "renaming" => rewording::renaming,

        // Many files
        "find" => |scene| Some(Selection::new(scene)?.find()),
        "find-files" => |scene| Some(Selection::new(scene)?.of_files().find()),
        "recursively" => {
            |scene| Some(if Selection::to_change(scene)?.has_folders() { "r" } else { "" }.into())
        }
        "matches" => lines::matches_in_files,
        "matches-by-file" => lines::counts_by_file,
        "figure-by-file" => field::figure_by_file,

        // Text
        "lines" => |scene| Some(lines::Lines::new(scene)?.command()),
        "matching-lines" => {
            |scene| Some(lines::Lines::new(scene).filter(lines::Lines::is_filtered)?.command())
        }
        "line-count" => |scene| Some(lines::Lines::new(scene)?.count()),
        "occurrences" => |scene| lines::Lines::new(scene)?.occurrences(),
        "address" => |scene| lines::Lines::new(scene)?.address(),
        "numbered" => {
            |scene| Some(lines::Lines::new(scene).filter(lines::Lines::is_filtered)?.numbered())
        }
        "lines-in-context" => |scene| Some(lines::Lines::new(scene)?.in_context()),
        "with-neighbour" => |scene| {
            lines::Lines::new(scene)?.with_neighbour(if scene.sentence.has("before") {
                "-B1"
            } else {
                "-A1"
            })
        },
        "field" => field::extraction,
        "figures" => field::figures,
        "by-figure" => field::by_figure,
        "beyond-figure" => field::beyond_figure,
        "answer" => lookup::answer,
        "members" => lookup::count_of_members,
        "text" => |scene| Some(quoting::word(&rewording::text(scene)?)),
        "addition" => rewording::addition,
        "inserted" => rewording::insertion,
        "substitution" => rewording::substitution,
        "substitution-everywhere" => rewording::substitution_everywhere,
        "setting" => setting::change,
        "numeric" => |scene| {
            let lines = scene.sample(scene.file()?)?;
            Some(
                if lines.iter().all(|line| line.trim().parse::<f64>().is_ok()) { "-g" } else { "" }
                    .into(),
            )
        },
        "reverse" => |scene| {
            Some(
                if scene.sentence.has(
                    "reverse|descending|largest first|\
                highest first|z to a|z-a|high to low|highest to lowest",
                ) {
                    "-r"
                } else {
                    ""
                }
                .into(),
            )
        },

        // Tables
        "table" => |scene| fact(Table::new(scene).is_some()),
        "header" => |scene| Table::new(scene)?.header_command(),
        "awk" => |scene| Some(Table::new(scene)?.awk),
        "input" => |scene| Some(Table::new(scene)?.input),
        "rows" => |scene| Some(rows::Query::new(scene)?.condition()),
        "some-rows" => {
            |scene| Some(rows::Query::new(scene).filter(rows::Query::is_filtered)?.condition())
        }
        "amount" => |scene| rows::Query::new(scene)?.amount(),
        "named-amount" => |scene| rows::Query::new(scene)?.named_amount(),
        "group" => |scene| rows::Query::new(scene)?.group(),
        "repeated-group" => |scene| rows::Query::new(scene)?.repeated_group(),
        "columns" => |scene| rows::Query::new(scene)?.columns(),
        "counted-amount" => |scene| rows::Query::new(scene)?.counted(true),
        "counted-group" => |scene| rows::Query::new(scene)?.counted(false),
        "cut-key" => |scene| rows::Query::new(scene)?.cut_key(),
        "sort-key" => |scene| rows::Query::new(scene)?.sort_key(),

        // Git
        "git" => git::program,
        "history" => git::history,
        "only-file" => {
            |scene| Some(git::file(scene).map(|file| format!("-- {file}")).unwrap_or_default())
        }
        "tracked" => git::file,
        "ref" => |scene| git::references(scene)?.into_iter().next(),
        "other-ref" => |scene| git::references(scene)?.into_iter().nth(1),
        "new-ref" => git::new_reference,
        "message" => git::message,
        "changed" => git::just_changed,
        "email" => |scene| {
            Some(quoting::word(
                &scene.sentence.words.iter().find(|word| word.text.contains('@'))?.text,
            ))
        },
        "remote" => |scene| {
            Some(quoting::word(
                scene.sentence.after("called|named").map_or("origin", |word| &word.text),
            ))
        },
        "url" => |scene| {
            Some(quoting::word(
                &scene
                    .sentence
                    .words
                    .iter()
                    .find(|word| word.text.contains("://") || word.text.starts_with("git@"))?
                    .text,
            ))
        },
        "ignored" => git::ignored,

        // The machine
        "program" => names::program,
        "variable" => names::variable,
        _ => return None,
    })
}

fn fact(holds: bool) -> Option<String> {
    holds.then(String::new)
}

/// How many of the largest, the newest or the commonest are wanted.
pub fn top(scene: &Scene) -> usize {
    const RANKS: &str = "newest|oldest|most|largest|smallest|longest|shortest";
    let sentence = scene.sentence;
    let noun = sentence.find(RANKS).and_then(|rank| {
        sentence.words[rank.end..]
            .iter()
            .find(|word| !word.is("most|common|filler") || word.is("file|folder"))
    });
    let is_plural = noun.is_some_and(Word::is_plural)
        && !sentence.has("the most|the least|the fewest")
        || sentence.has("which 'files|what 'files|which 'folders|what 'are");
    sentence.number_by(RANKS).and_then(Word::count).unwrap_or(if is_plural { SEVERAL } else { 1 })
}
