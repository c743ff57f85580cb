//! Putting right a small model's usual slips.

use super::check::spared;
use super::command::{Command, path, quote};
use super::facts::Facts;
use super::tree::{Entry, Tree, ends_in};
use super::words::{Word, offset};

/// A bare name among their arguments need not be that of a file that exists.
const TAKE_BARE_NAMES: &[&str] = &["find", "touch", "mkdir", "echo", "printf"];
const END_WITH_NEW_NAME: &[&str] = &["mv", "cp", "ln", "touch", "mkdir", "tee"];

/// A path's folder or quotes may be left out, or it may be put in another folder. A size may have a
/// unit that `find` refuses, and `grep` may be given a compressed file or a folder.
pub fn mend(line: &str, facts: &Facts, request: &str, tree: &Tree) -> String {
    let is_bare = |at: usize| line[..at].matches(['"', '\'']).count().is_multiple_of(2);
    let bare = facts
        .entries()
        .filter(|it| it.path.contains(' ') && line.find(&it.path).is_some_and(is_bare));
    let line = bare.fold(line.to_owned(), |line, it| line.replace(&it.path, &path(&it.path)));
    let Some(command) = Command::parse(&line) else { return line };
    let arguments = command.parts.iter().flat_map(|part| {
        part.iter().enumerate().skip(1).map(move |(index, word)| {
            let may_be_new = index + 1 == part.len() && END_WITH_NEW_NAME.contains(&part[0])
                || !word.contains('/') && TAKE_BARE_NAMES.contains(&part[0]);
            (*word, may_be_new, &part[..])
        })
    });
    let redirected = command.redirected.iter().map(|word| (*word, false, &[][..]));
    let mut words = Vec::from_iter(arguments.chain(redirected));
    words.retain(|(word, ..)| !word.contains('/') || !request.contains(word));
    words.sort_by_key(|(word, ..)| usize::MAX - offset(word, &line));
    let mut mended = line.clone();
    for (word, may_be_new, part) in words {
        let is_meant = |entry: &&Entry| {
            let is_astray = tree.get(word).is_none() && !may_be_new
                || word.starts_with(['/', '~']) && facts.spelt.contains(entry);
            let is_plain = !word.contains(['$', '(', '`']);
            is_plain && ends_in(word, entry.name()) && is_astray && !part.contains(&&*entry.path)
                || word.trim_end_matches('/') == format!("/{}", entry.path)
        };
        let place = offset(word, &line)..offset(word, &line) + word.len();
        if let [entry] = Vec::from_iter(facts.entries().filter(is_meant))[..] {
            mended.replace_range(place, &path(&entry.path));
        } else if part.windows(2).any(|pair| pair == ["-size", word]) {
            mended.replace_range(place, &word.replace('K', "k"));
        }
    }
    match command.parts[0][..] {
        _ if !line.starts_with("grep ") => {}
        [.., last] if last.ends_with(".gz") => mended.insert(0, 'z'),
        [_, option, ..] if option.starts_with('-') && option.contains(['r', 'R']) => {}
        [_, _, .., last] if tree.get(last).is_some_and(|it| it.is_folder) => {
            mended.insert_str(5, "-r ")
        }
        _ => {}
    }
    let is_repository = |it: &&Entry| tree.get(&format!("{}/.git", it.path)).is_some();
    let is_lost = line.starts_with("git ") && !line.contains("-C ") && !line.contains("&&");
    match facts.entries().find(is_repository).filter(|_| is_lost && !tree.is_in_repository()) {
        Some(folder) => mended.replacen("git", &format!("git -C {}", path(&folder.path)), 1),
        None => mended,
    }
}

/// A pattern may not mean what the model takes it to.
pub fn mend_patterns(line: String, facts: &Facts, request: &[Word], tree: &Tree) -> String {
    compare_as_numbers(mend_exclusions(escape_tags(line, facts, request), request, tree))
}

/// The "[open]" of a file's lines is no set of letters.
fn escape_tags(mut line: String, facts: &Facts, request: &[Word]) -> String {
    let is_fixed = line.split(' ').any(|word| word.starts_with('-') && word.contains('F'));
    let takes_pattern = (line.starts_with("grep ") || line.starts_with("sed ")) && !is_fixed;
    for tag in request.iter().filter(|word| takes_pattern && facts.speaks_of(word)) {
        if let Some(inner) = tag.text.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            line = line.replace(tag.text, &format!("\\[{inner}\\]"));
        }
    }
    line
}

/// A path that is left out may lack its folder, or be only a part of a name.
fn mend_exclusions(mut line: String, request: &[Word], tree: &Tree) -> String {
    for word in spared(request).map(|word| word.text).filter(|word| tree.get(word).is_none()) {
        match tree.named(word) {
            Some(file) => {
                line = line.replace(&format!("':!{word}'"), &quote(&format!(":!{}", file.path)))
            }
            // Leaving out a name that nothing has would leave out nothing.
            None if !tree.may_have(word) => {
                for not in ["!", "-not"] {
                    let test = format!("{not} -name '{word}'");
                    line = line.replace(&test, &format!("{not} -iname '*{word}*'"));
                }
            }
            None => {}
        }
    }
    line
}

/// awk compares a header with a number as text, and finds it greater.
fn compare_as_numbers(mut line: String) -> String {
    if line.starts_with("awk -F") && !line.contains("NR") && line.contains("{print $") {
        let is_number =
            |rest: &str| rest.trim_start_matches(['=', ' ']).starts_with(char::is_numeric);
        if let Some((field, rest)) = line.split_once('>')
            && field.trim_end().trim_end_matches(char::is_numeric).ends_with("'$")
            && is_number(rest)
        {
            line = format!("{}+0>{rest}", field.trim_end());
        }
    }
    line
}

/// Gives a substitution whose output goes nowhere the `-i` that a small model often forgets.
pub fn in_place(line: String, must_change: bool) -> String {
    if !must_change || line.contains(['>', '|']) {
        line
    } else {
        line.replace("sed 's", "sed -i 's")
    }
}
