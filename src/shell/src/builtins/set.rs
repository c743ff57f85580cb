//! `set`

use super::{Args, options};
use crate::call_stack::Positionals;
use crate::options::SET_OPTIONS;
use crate::{Flow, Opt, Shell, Status, Unwind};
use bstr::ByteSlice;

pub fn set(shell: &mut Shell, args: &Args) -> Flow<Status> {
    if args.is_empty() {
        super::declare::print_definitions(shell);
        return Ok(0);
    }
    let (mut rest, mut changes, mut replaces) = (args, Vec::new(), false);
    while let [word, after @ ..] = rest
        && let [sign @ (b'-' | b'+'), letters @ ..] = &word[..]
    {
        rest = after;
        match &word[..] {
            b"--" => replaces = true,
            b"--help" => return Err(super::show_help(shell)),
            b"-" => changes.extend([(Opt::XTrace, false), (Opt::Verbose, false)]),
            _ => {
                for &letter in letters {
                    changes.extend(
                        option(shell, *sign, letter, &mut rest)?
                            .map(|option| (option, *sign == b'-')),
                    );
                }
                continue;
            }
        }
        break;
    }
    changes.into_iter().try_for_each(|(option, on)| shell.choose_option(option, on))?;
    if replaces || !rest.is_empty() {
        shell.positionals = Positionals::new(rest.to_vec(), 0);
        shell.positionals.chosen = true;
    }
    // `set -n` takes effect at once, even within a compound command.
    if shell.option(Opt::NoExec) && !shell.interactive { Err(Unwind::Abandon(0)) } else { Ok(0) }
}

/// `None` for an `-o` without a name, which lists the options.
fn option(shell: &mut Shell, sign: u8, letter: u8, rest: &mut &Args) -> Flow<Option<Opt>> {
    if letter != b'o' {
        return Opt::from_letter(letter)
            .map(Some)
            .ok_or_else(|| options::misuse(shell, &[sign, letter], "invalid option"));
    }
    let is_name =
        rest.first().is_some_and(|name| !matches!(name.first(), None | Some(b'-' | b'+')));
    let Some(name) = is_name.then(|| rest.split_off_first()).flatten() else {
        SET_OPTIONS
            .iter()
            .for_each(|option| print_option(shell, option.1, shell.option(option.0), sign == b'+'));
        return Ok(None);
    };
    Opt::from_set_name(name)
        .map(Some)
        .ok_or_else(|| shell.usage_error(format_args!("{}: invalid option name", name.as_bstr())))
}

pub(super) fn print_option(shell: &mut Shell, name: &str, on: bool, as_command: bool) {
    shell.print_line(match as_command {
        true => format!("set {}o {name}", if on { '-' } else { '+' }),
        false => format!("{name:<15}\t{}", if on { "on" } else { "off" }),
    });
}
