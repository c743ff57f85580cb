//! `cd` and `pwd`.

mod spelling;
pub mod stack;

use super::test::compare_files;
use super::{Args, errors_above_one, options};
use crate::variables::VarId;
use crate::{Flow, Opt, Shell, Status};
use aish_syntax::ast::Comparison;
use aish_sys::Errno;
use bstr::ByteSlice;
use nix::sys::stat::stat;
use nix::unistd::{chdir, getcwd};
use std::os::unix::ffi::OsStringExt;

pub fn cd(shell: &mut Shell, args: &Args) -> Flow<Status> {
    let parsed = options::parse(shell, args, "LPe")?;
    let physical = is_physical(shell, &parsed);
    let known = match parsed.operands {
        [] => required(shell, VarId::HOME).and_then(|home| match &home[..] {
            [] => Ok(true),
            [b'/', ..] => go_to(shell, &home, physical),
            _ => go_to(shell, &join(b".", &home), physical),
        }),
        [operand] => go_to(shell, operand, physical),
        _ => Err(shell.error("too many arguments")),
    };
    let strict = physical && parsed.has(b'e');
    let status = known.map(|known| Status::from(strict && !known));
    if strict { errors_above_one(shell, status) } else { status }
}

pub fn pwd(shell: &mut Shell, args: &Args) -> Flow<Status> {
    let parsed = options::parse(shell, args, "LP")?;
    let is_stale = |shell: &Shell| !compare_files(Comparison::SameFile, &shell.directory, b".");
    let path = if is_physical(shell, &parsed)
        || shell.directory.is_empty()
        || (shell.posix() && is_stale(shell))
    {
        physical_directory()
            .map_err(|errno| shell.system_error("error retrieving current directory", errno))?
    } else {
        shell.directory.clone()
    };
    shell.print_line(path);
    Ok(0)
}

fn is_physical(shell: &Shell, parsed: &options::Parsed) -> bool {
    parsed.last_of(b"LP").map_or(shell.option(Opt::Physical), |letter| letter == b'P')
}

fn physical_directory() -> Result<Vec<u8>, Errno> {
    getcwd().map(|path| path.into_os_string().into_vec())
}

fn required(shell: &mut Shell, id: VarId) -> Flow<Vec<u8>> {
    let name = shell.variables.name(id).clone();
    shell
        .text_of(id)
        .map(|text| text.into_owned())
        .ok_or_else(|| shell.error(format_args!("{} not set", name.as_bstr())))
}

impl Shell {
    /// Goes to exactly this path, and keeps `PWD` and `OLDPWD` in step.
    pub fn change_directory(&mut self, path: &[u8]) -> Flow<()> {
        let physical = self.option(Opt::Physical);
        let entered =
            enter(self, path, physical).map_err(|errno| self.system_error(path, errno))?;
        arrive(self, entered.path)
    }
}

/// Does what `cd` does with an operand. Says whether the new directory's name is known for sure.
fn go_to(shell: &mut Shell, operand: &[u8], physical: bool) -> Flow<bool> {
    if shell.option(Opt::RestrictedShell) {
        return Err(shell.error("restricted"));
    }
    shell.about_to_change_directory()?;
    shell.about_to_use(operand)?;
    let (entered, announce) = match operand {
        b"" if shell.posix() => return Err(shell.error("the directory's name is empty")),
        b"-" => {
            let previous = required(shell, VarId::OLDPWD)?;
            let entered = enter(shell, &previous, physical);
            (entered.map_err(|errno| shell.system_error(&previous, errno))?, true)
        }
        _ => {
            search(shell, operand, physical).map_err(|errno| shell.system_error(operand, errno))?
        }
    };
    if announce {
        shell.print_line(&entered.path);
    }
    arrive(shell, entered.path).map(|()| entered.known)
}

/// Enters the first directory that the operand can mean, and says whether to tell the user which.
fn search(shell: &Shell, operand: &[u8], physical: bool) -> Result<(Entered, bool), Errno> {
    let is_plain = !matches!(operand.split_str("/").next(), Some(b"" | b"." | b".."));
    if let Some(prefixes) =
        shell.var("CDPATH").filter(|_| is_plain && !shell.option(Opt::Privileged))
    {
        for prefix in prefixes.split_str(":") {
            if let Ok(entered) = enter(shell, &join(prefix, operand), physical) {
                return Ok((entered, !prefix.is_empty()));
            }
        }
    }
    enter(shell, operand, physical).map(|entered| (entered, false)).or_else(|errno| {
        let named = shell
            .var(operand)
            .filter(|_| shell.option(Opt::CdableVars))
            .map(|path| path.into_owned());
        let corrected = || {
            (shell.interactive && shell.option(Opt::CdSpell)).then(|| spelling::correct(operand))?
        };
        let entered = named.or_else(corrected).and_then(|path| enter(shell, &path, physical).ok());
        Ok((entered.ok_or(errno)?, true))
    })
}

struct Entered {
    path: Vec<u8>,
    known: bool,
}

fn enter(shell: &Shell, path: &[u8], physical: bool) -> Result<Entered, Errno> {
    let absolute =
        if path.starts_with(b"/") { path.to_vec() } else { join(&shell.directory, path) };
    if !physical && absolute.starts_with(b"/") {
        match simplify(&absolute).and_then(|simple| chdir(&simple[..]).map(|()| simple)) {
            Ok(path) => return Ok(Entered { path, known: true }),
            // bash lets the kernel try the path as written; POSIX, only one that has grown too long.
            Err(errno) if shell.posix() && errno != Errno::ENAMETOOLONG => return Err(errno),
            Err(_) => {}
        }
    }
    chdir(path)?;
    let real = physical_directory();
    Ok(Entered { known: real.is_ok(), path: real.unwrap_or(absolute) })
}

fn arrive(shell: &mut Shell, path: Vec<u8>) -> Flow<()> {
    let left = std::mem::replace(&mut shell.directory, path.clone());
    let previous = shell.text_of(VarId::PWD).map_or(left, |text| text.into_owned());
    let kept = shell.set(VarId::OLDPWD, previous.into());
    shell.set(VarId::PWD, path.into()).and(kept)
}

pub(super) fn join(directory: &[u8], name: &[u8]) -> Vec<u8> {
    [directory, if directory.is_empty() || directory.ends_with(b"/") { b"" } else { b"/" }, name]
        .concat()
}

/// Removes `.` and `..` from an absolute path by its text alone, though what precedes a `..` must
/// be a directory. Exactly two leading slashes are kept.
fn simplify(path: &[u8]) -> Result<Vec<u8>, Errno> {
    let root = if path.starts_with(b"//") && !path.starts_with(b"///") { 2 } else { 1 };
    let mut simple = path[..root].to_vec();
    for name in path.split_str("/").filter(|name| !matches!(*name, b"" | b".")) {
        if name == b".." {
            stat(&join(&simple, b"")[..])?;
            simple.truncate(simple.rfind_byte(b'/').unwrap_or(0).max(root));
        } else {
            simple.extend((simple.len() > root).then_some(b'/'));
            simple.extend_from_slice(name);
        }
    }
    Ok(simple)
}
