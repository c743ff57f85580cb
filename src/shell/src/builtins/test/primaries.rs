//! The questions that `test` and `[[ ]]` can ask.

use crate::builtins::options::integer;
use crate::variables::Attributes;
use crate::{Flow, Opt, Shell};
use aish_syntax::ast::Comparison;
use bstr::ByteSlice;
use nix::fcntl::{AT_FDCWD, AtFlags};
use nix::sys::stat::{FileStat, lstat, stat};
use nix::unistd::{AccessFlags, faccessat, getegid, geteuid};
use std::cmp::Ordering;

pub fn unary_letter(operator: &[u8]) -> Option<u8> {
    match operator {
        [b'-', letter] if aish_syntax::is_unary_test(*letter) => Some(*letter),
        _ => None,
    }
}

pub(crate) fn unary(shell: &mut Shell, letter: u8, operand: &[u8]) -> Flow<bool> {
    if !matches!(letter, b'n' | b'z') {
        shell.about_to_use(operand)?;
    }
    let allows = |access| faccessat(AT_FDCWD, operand, access, AtFlags::AT_EACCESS).is_ok();
    Ok(match letter {
        b'n' => !operand.is_empty(),
        b'z' => operand.is_empty(),
        b'v' => shell.is_set(operand)?,
        b'R' => {
            shell.variables.find(operand).map(|id| &shell.variables[id]).is_some_and(|variable| {
                variable.attributes.has(Attributes::NAMEREF) && !variable.value.is_unset()
            })
        }
        b'o' => Opt::from_set_name(operand).is_some_and(|option| shell.option(option)),
        b't' => integer(operand)
            .and_then(|fd| fd.try_into().ok())
            .is_some_and(|fd| shell.is_terminal(fd)),
        b'r' => allows(AccessFlags::R_OK),
        b'w' => allows(AccessFlags::W_OK),
        b'x' => allows(AccessFlags::X_OK),
        b'h' | b'L' => {
            lstat(operand).is_ok_and(|file| file.st_mode & libc::S_IFMT == libc::S_IFLNK)
        }
        _ => stat(operand).is_ok_and(|file| file_has(&file, letter)),
    })
}

fn file_has(file: &FileStat, letter: u8) -> bool {
    let kind = file.st_mode & libc::S_IFMT;
    match letter {
        b'f' => kind == libc::S_IFREG,
        b'd' => kind == libc::S_IFDIR,
        b'b' => kind == libc::S_IFBLK,
        b'c' => kind == libc::S_IFCHR,
        b'p' => kind == libc::S_IFIFO,
        b'S' => kind == libc::S_IFSOCK,
        b's' => file.st_size > 0,
        b'u' => file.st_mode & libc::S_ISUID != 0,
        b'g' => file.st_mode & libc::S_ISGID != 0,
        b'k' => file.st_mode & libc::S_ISVTX != 0,
        b'O' => file.st_uid == geteuid().as_raw(),
        b'G' => file.st_gid == getegid().as_raw(),
        b'N' => (file.st_mtime, file.st_mtime_nsec) > (file.st_atime, file.st_atime_nsec),
        _ => matches!(letter, b'a' | b'e'),
    }
}

/// What a comparison of two integers, or of two strings for equality, makes of their order.
#[inline]
pub(crate) fn holds(comparison: Comparison, order: Ordering) -> Option<bool> {
    Some(match comparison {
        Comparison::Equal | Comparison::Same => order.is_eq(),
        Comparison::NotEqual | Comparison::Different => order.is_ne(),
        Comparison::Less | Comparison::SortsBefore => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater | Comparison::SortsAfter => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
        Comparison::Newer | Comparison::Older | Comparison::SameFile => return None,
    })
}

pub(crate) fn binary(
    shell: &mut Shell,
    left: &[u8],
    comparison: Comparison,
    right: &[u8],
) -> Flow<bool> {
    use Comparison::*;
    let order = match comparison {
        Newer | Older | SameFile => {
            shell.about_to_use(left).and_then(|()| shell.about_to_use(right))?;
            return Ok(compare_files(comparison, left, right));
        }
        // POSIX asks for the locale's order, where bash's `test` uses that of the bytes.
        SortsBefore | SortsAfter if shell.posix() => shell.locale.compare(left, right),
        Same | Different | SortsBefore | SortsAfter => left.cmp(right),
        _ => number(shell, left)?.cmp(&number(shell, right)?),
    };
    Ok(holds(comparison, order) == Some(true))
}

fn number(shell: &mut Shell, text: &[u8]) -> Flow<i64> {
    integer(text).ok_or_else(|| {
        shell.usage_error(format_args!("{}: integer expression expected", text.as_bstr()))
    })
}

/// `-nt`, `-ot` or `-ef`. A file that is missing is older than any other.
pub(crate) fn compare_files(comparison: Comparison, left: &[u8], right: &[u8]) -> bool {
    let [left, right] = [left, right].map(|path| stat(path).ok());
    let modified = |file: Option<FileStat>| file.map(|file| (file.st_mtime, file.st_mtime_nsec));
    match comparison {
        Comparison::Newer => modified(left) > modified(right),
        Comparison::Older => modified(left) < modified(right),
        _ => left.zip(right).is_some_and(|(a, b)| (a.st_dev, a.st_ino) == (b.st_dev, b.st_ino)),
    }
}
