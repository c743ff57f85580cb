//! Known readers. A mistake here costs a second try as a preview, never a write.

use super::wrappers::{SHELLS, shell_text};
use super::{Script, SimpleCommand};
use std::path::Path;

#[rustfmt::skip]
const READERS: &[&str] = &[
    ":", "[", "alias", "apropos", "apt-cache", "arch", "b2sum", "base32", "base64", "basename", "bc",
    "break", "builtin", "bzcat", "cal", "calc", "cat", "cd", "cksum", "cmp", "cnt", "column", "comm",
    "command", "continue", "cut", "declare", "df", "diff", "dirname", "dirs", "dpkg-query", "du",
    "echo", "egrep", "env", "eval", "exit", "expand", "export", "expr", "factor", "false", "fgrep",
    "file", "findmnt", "fmt", "fold", "free", "frq", "getconf", "getent", "grep", "groups", "head",
    "help", "hexdump", "history", "id", "jls", "jobs", "join", "jq", "last", "ldd", "less", "let",
    "local", "locale", "locate", "ls", "lsb_release", "lsblk", "lscpu", "lsmem", "lsmod", "lsof",
    "lspci", "man", "mapfile", "md5sum", "more", "nice", "nl", "nm", "nproc", "numfmt", "objdump",
    "od", "paste", "pgrep", "pidof", "pk", "popd", "pr", "printenv", "printf", "ps", "pstree",
    "pushd", "pwd", "qry", "read", "readarray", "readelf", "readlink", "realpath", "return", "rev", "rg",
    "seq", "set", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum", "shift", "shopt",
    "sleep", "snf", "ss", "stat", "stdbuf", "strings", "sum", "tac", "tail", "test", "timeout", "tr",
    "true", "tsort", "tty", "type", "typeset", "ulimit", "umask", "uname", "unexpand", "unset",
    "uptime", "users", "vmstat", "w", "wait", "wc", "whatis", "whereis", "which", "who", "whoami",
    "xargs", "xzcat", "yes", "zcat", "zgrep", "zipinfo",
];

#[rustfmt::skip]
const GIT_READERS: &[&str] = &[
    "blame", "cat-file", "check-ignore", "count-objects", "describe", "diff", "diff-tree",
    "for-each-ref", "grep", "log", "ls-files", "ls-tree", "merge-base", "name-rev", "rev-list",
    "rev-parse", "shortlog", "show", "show-ref", "status", "version", "whatchanged",
];

impl Script {
    pub fn only_reads(&self) -> bool {
        !self.is_partial
            && self.outputs.iter().all(|path| is_stream(path))
            && self.calls.iter().all(reads)
    }
}

/// Whether writing there changes no file.
pub(super) fn is_stream(path: &Path) -> bool {
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|stream| path.starts_with(stream))
}

pub(super) fn reads(call: &SimpleCommand) -> bool {
    let is_installed =
        |program: &str| ["/bin/", "/usr/bin/"].iter().any(|folder| program.starts_with(folder));
    if call.words[0].contains('/') && !is_installed(&call.words[0]) {
        return false;
    }
    match call.name() {
        _ if matches!(&call.words[1..], [only] if only == "--version" || only == "--help") => true,
        "git" => call.subcommand().is_some_and(|sub| git_reads(&sub)),
        "find" => !call.has(&["-delete", "-fls", "-fprint", "-fprint0", "-fprintf"]),
        "fd" | "fdfind" => !call.has_letter("xX") && !call.has(&["--exec", "--exec-batch"]),
        "sort" | "shuf" | "tree" | "iconv" => !call.has_letter("o") && !call.has(&["--output"]),
        "uniq" | "xxd" => call.operands().count() < 2,
        "sed" => {
            !call.has_letter("if")
                && !call.has(&["--in-place", "--file"])
                && !call.operands().any(sed_writes)
        }
        "awk" | "gawk" | "mawk" => !call.has_letter("if") && !call.arguments().any(awk_writes),
        "date" => !call.has_letter("s") || call.arguments().any(|word| word.starts_with("-I")),
        "hostname" | "mount" => call.operands().next().is_none(),
        "tar" => {
            call.has(&["--list"])
                || call.arguments().next().is_some_and(|mode| {
                    mode.trim_start_matches('-').starts_with('t') && !mode.starts_with("--")
                })
        }
        "unzip" => call.has_letter("lpt"),
        "dpkg" => call.has_letter("lLsS"),
        "ip" => !call.has(&["add", "del", "delete", "set", "flush", "change", "replace"]),
        "top" => call.has_letter("b"),
        name if SHELLS.contains(&name) => shell_text(call).is_some(),
        name => READERS.contains(&name),
    }
}

fn git_reads(sub: &SimpleCommand) -> bool {
    let lists = sub.operands().next().is_none() || sub.has(&["--list", "-l", "--contains"]);
    match sub.name() {
        "branch" | "tag" => lists && !sub.has(&["--unset-upstream", "--set-upstream-to"]),
        "remote" | "reflog" => lists || sub.has_subcommand(&["get-url"]),
        "config" => {
            sub.has(&["--list", "-l", "--get", "--get-all", "--get-regexp"]) || sub.words.len() == 2
        }
        "stash" | "worktree" => sub.has_subcommand(&["list", "show"]),
        name => GIT_READERS.contains(&name) && !sub.has(&["--output"]),
    }
}

/// Looks for the commands and flags `w`, `W` and `e`.
fn sed_writes(script: &str) -> bool {
    let may_precede = |character: char| !character.is_alphabetic() || "gpiI".contains(character);
    let is_command = |(at, _): (usize, &str)| {
        script[..at].chars().next_back().is_none_or(may_precede)
            && script[at + 1..].chars().next().is_none_or(|next| next == ' ')
    };
    script.match_indices(['w', 'W', 'e']).any(is_command)
}

fn awk_writes(program: &str) -> bool {
    let redirects = |statement: &str| {
        statement.split_once("print").is_some_and(|(_, rest)| rest.contains(['>', '|']))
    };
    program.contains("system")
        || program.contains("getline")
        || program.split(['}', '\n']).any(redirects)
}
