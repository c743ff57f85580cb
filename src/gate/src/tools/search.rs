//! `list_dir`, `glob`, `grep` and `read_docs`: fixed commands, run as looks, in which the model's
//! words are only ever quoted.

use super::{Arguments, Reply, files, quoted};
use crate::errand::{Errand, Task, Work};
use crate::shell_state;
use aish_protocol::{Outcome, ToolResult};
use aish_syntax::ast::Word;
use aish_syntax::{brace, print};
use std::os::unix::ffi::OsStrExt;

const UNSEARCHED: &[&str] = &[".git", "node_modules", "target", ".venv", "__pycache__"];

pub fn list_dir(errand: &mut Errand, arguments: Arguments) -> Reply {
    let path = arguments.path_or_here()?;
    errand.title = format!("list_dir {path}");
    let folder = shell_state::locate(errand.shell, path);
    look(errand, &format!("command ls -Alhp -- {}", quoted(folder.as_os_str().as_bytes())), "")
}

pub fn glob(errand: &mut Errand, arguments: Arguments) -> Reply {
    let (pattern, path) = (arguments.text("pattern")?, arguments.path_or_here()?);
    errand.title = format!("glob {pattern}{}", place(path));
    let folder = quoted(shell_state::locate(errand.shell, path).as_os_str().as_bytes());
    // An unquoted variable is matched against file names, and is never run.
    let command = format!(
        "set +ef; shopt -s globstar nullglob; IFS=; builtin cd -- {folder} || exit
        for pattern in {}; do for name in $pattern; do
            if [[ -e $name || -L $name ]]; then builtin printf '%s\\n' \"$name\"; fi
        done; done",
        alternatives(pattern)?.join(" ")
    );
    look(errand, &command, "Nothing matches.")
}

pub fn grep(errand: &mut Errand, arguments: Arguments) -> Reply {
    let (pattern, path) = (arguments.text("pattern")?, arguments.path_or_here()?);
    let located = files::reading(errand, path)?;
    errand.title = format!("grep {pattern}{}", place(path));
    let mut options =
        vec![if arguments.flag("ignore_case") { "-rnHIEi" } else { "-rnHIE" }.to_owned()];
    let unsearched = UNSEARCHED.iter().filter(|name| !located.ends_with(name));
    options.extend(unsearched.map(|name| format!("--exclude-dir={name}")));
    if let Some(names) = arguments.optional("include")?.filter(|names| !names.is_empty()) {
        options.extend(
            alternatives(names.trim_start_matches("**/"))?
                .iter()
                .map(|name| format!("--include={name}")),
        );
    }
    let operand = if path.starts_with(['~', '$']) || path == "-" {
        quoted(located.as_os_str().as_bytes())
    } else {
        quoted(path)
    };
    // Status 1 only means that nothing matched, and 2 that some file, such as a secret, was unreadable.
    let command = format!(
        "command grep {} -e {} -- {operand} || [[ $? == 1 || -d {operand} ]]",
        options.join(" "),
        quoted(pattern)
    );
    look(errand, &command, "Nothing matches.")
}

pub fn read_docs(errand: &mut Errand, arguments: Arguments) -> Reply {
    let words: Vec<_> = arguments.text("command")?.split_whitespace().collect();
    errand.title = format!("read_docs {}", words.join(" "));
    let is_name = |word: &&str| {
        !word.starts_with('-') && word.chars().all(|c| c.is_alphanumeric() || "._+-".contains(c))
    };
    if !words.iter().all(is_name) {
        return Err(errand.reject("`command` must be a name and any subcommand, without options"));
    }
    let (page, program) = (words.join("-"), words.join(" "));
    let command = format!(
        "MANWIDTH=100 command man -- {page} 2>/dev/null || builtin help -- {page} 2>/dev/null || command {program} --help"
    );
    look(errand, &command, "")
}

fn look(errand: &mut Errand, command: &str, if_silent: &str) -> Reply {
    let mut done = errand.perform(&Task::new(Work::Shell(command), true))?;
    if done.outcome == Outcome::Succeeded && done.output.is_empty() {
        done.remarks.push(if_silent.into());
    }
    Ok(errand.present(done))
}

fn place(path: &str) -> String {
    if path == "." { String::new() } else { format!(" in {path}") }
}

/// The patterns that `*.{c,h}` stands for, each quoted.
fn alternatives(pattern: &str) -> Result<Vec<String>, ToolResult> {
    let words =
        brace::expand(&Word::literal(pattern.as_bytes())).ok().filter(|words| words.len() <= 256);
    let words =
        words.ok_or_else(|| ToolResult::failed("The braces stand for more than 256 patterns."))?;
    Ok(words.iter().map(|word| quoted(print::word(word))).collect())
}
