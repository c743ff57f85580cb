//! Every builtin.

use super::Class::{Regular, Special, Undoable};
use super::*;
use crate::completion::builtins as completion;
use crate::history;

type Run = fn(&mut Shell, &Args) -> Flow<Status>;

const fn row(name: &'static str, class: Class, run: Run, usage: &'static str) -> Builtin {
    Builtin { name, run, class, usage }
}

/// In the order of their names.
#[rustfmt::skip]
pub static BUILTINS: &[Builtin] = &[
    row(".", Special, run::source, "filename [arguments]"),
    row(":", Special, control::succeed, ""),
    row("[", Undoable, test::bracket, "arg... ]"),
    row("alias", Regular, alias::alias, "[-p] [name[=value] ... ]"),
    row("bg", Regular, jobs::bg, "[job_spec ...]"),
    row("bind", Regular, bind::bind, "[-lpsvPSVX] [-m keymap] [-f filename] [-q name] [-u name] [-r keyseq] [-x keyseq:shell-command] [keyseq:function or readline-command]"),
    row("break", Special, control::break_loop, "[n]"),
    row("builtin", Regular, run::builtin, "[shell-builtin [arg ...]]"),
    row("caller", Undoable, caller::caller, "[expr]"),
    row("cd", Regular, directory::cd, "[-L|[-P [-e]]] [dir]"),
    row("command", Regular, run::command, "[-pVv] command [arg ...]"),
    row("compgen", Regular, completion::compgen, "[-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [word]"),
    row("complete", Regular, completion::complete, "[-abcdefgjksuv] [-pr] [-DEI] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [name ...]"),
    row("compopt", Regular, completion::compopt, "[-o|+o option] [-DEI] [name ...]"),
    row("continue", Special, control::continue_loop, "[n]"),
    row("declare", Regular, declare::declare, "[-aAfFgiIlnprtux] [name[=value] ...]"),
    row("dirs", Regular, directory::stack::dirs, "[-clpv] [+N] [-N]"),
    row("disown", Regular, jobs::disown, "[-h] [-ar] [jobspec ... | pid ...]"),
    row("echo", Undoable, echo::echo, "[-neE] [arg ...]"),
    row("enable", Regular, enable::enable, "[-a] [-nps] [name ...]"),
    row("eval", Special, run::eval, "[arg ...]"),
    row("exec", Special, exec::exec, "[-cl] [-a name] [command [argument ...]] [redirection ...]"),
    row("exit", Special, control::exit, "[n]"),
    row("export", Special, declare::export, "[-fnp] [name[=value] ...]"),
    row("false", Undoable, control::fail, ""),
    row("fc", Regular, history::fc::fc, "[-e ename] [-lnr] [first] [last] or fc -s [pat=rep] [command]"),
    row("fg", Regular, jobs::fg, "[job_spec]"),
    row("getopts", Undoable, getopts::getopts, "optstring name [arg ...]"),
    row("hash", Regular, hash::hash, "[-lr] [-p pathname] [-dt] [name ...]"),
    row("help", Undoable, help::help, "[-dms] [pattern ...]"),
    row("history", Regular, history::builtin::history, "[-c] [-d offset] [n] or history -anrw [filename] or history -ps arg [arg...]"),
    row("jobs", Regular, jobs::jobs, "[-lnprs] [jobspec ...] or jobs -x command [args]"),
    row("kill", Regular, kill::kill, "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]"),
    row("let", Undoable, run::evaluate, "arg [arg ...]"),
    row("local", Regular, declare::local, "[option] name[=value] ..."),
    row("logout", Regular, control::logout, "[n]"),
    row("mapfile", Regular, mapfile::mapfile, "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]"),
    row("popd", Regular, directory::stack::popd, "[-n] [+N | -N]"),
    row("printf", Undoable, printf::printf, "[-v var] format [arguments]"),
    row("pushd", Regular, directory::stack::pushd, "[-n] [+N | -N | dir]"),
    row("pwd", Undoable, directory::pwd, "[-LP]"),
    row("read", Undoable, read::read, "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]"),
    row("readarray", Regular, mapfile::mapfile, "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]"),
    row("readonly", Special, declare::readonly, "[-aAfp] [name[=value] ...]"),
    row("return", Special, control::return_from, "[n]"),
    row("set", Special, set::set, "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]"),
    row("shift", Special, control::shift, "[n]"),
    row("shopt", Regular, shopt::shopt, "[-pqsu] [-o] [optname ...]"),
    row("source", Special, run::source, "filename [arguments]"),
    row("suspend", Regular, kill::suspend, "[-f]"),
    row("test", Undoable, test::test, "[expr]"),
    row("times", Special, times::times, ""),
    row("trap", Special, trap::trap, "[-lp] [[arg] signal_spec ...]"),
    row("true", Undoable, control::succeed, ""),
    row("type", Undoable, describe::type_of, "[-afptP] name [name ...]"),
    row("typeset", Regular, declare::declare, "[-aAfFgiIlnprtux] [name[=value] ...]"),
    row("ulimit", Regular, ulimit::ulimit, "[-SHabcdefiklmnpqrstuvxPRT] [limit]"),
    row("umask", Regular, umask::umask, "[-p] [-S] [mode]"),
    row("unalias", Regular, alias::unalias, "[-a] name [name ...]"),
    row("unset", Special, unset::unset, "[-f] [-v] [-n] [name ...]"),
    row("wait", Regular, wait::wait, "[-fn] [-p var] [id ...]"),
];

#[test]
fn can_be_searched_by_halving() {
    assert!(BUILTINS.is_sorted_by_key(|builtin| builtin.name));
}
