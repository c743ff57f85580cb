//! `umask`.

use super::{Args, options};
use crate::{Flow, Shell, Status};
use bstr::ByteSlice;
use nix::sys::stat::Mode;

const ALL: u32 = 0o777;
const CLASSES: [(u8, u32); 3] = [(b'u', 0o700), (b'g', 0o070), (b'o', 0o007)];
const PERMISSIONS: [(u8, u32); 3] = [(b'r', 0o444), (b'w', 0o222), (b'x', 0o111)];

pub fn umask(shell: &mut Shell, args: &Args) -> Flow<Status> {
    let parsed = options::parse(shell, args, "pS")?;
    let mut mask = exchange(ALL);
    exchange(mask);
    if let Some(mode) = parsed.operands.first() {
        mask = parse(mode, mask, shell.posix())
            .map_err(|problem| shell.error(format_args!("{}: {problem}", mode.as_bstr())))?;
        exchange(mask);
        if !parsed.has(b'S') || shell.posix() {
            return Ok(0);
        }
    } else if parsed.has(b'p') {
        shell.print(if parsed.has(b'S') { "umask -S " } else { "umask " });
    }
    shell.print_line(if parsed.has(b'S') {
        symbolic(!mask)
    } else {
        format!("{mask:04o}").into_bytes()
    });
    Ok(0)
}

fn exchange(mask: u32) -> u32 {
    nix::sys::stat::umask(Mode::from_bits_truncate(mask)).bits()
}

fn symbolic(allowed: u32) -> Vec<u8> {
    let clause = |(class, class_bits): (u8, u32)| {
        let granted = PERMISSIONS.iter().filter(|(_, bits)| allowed & class_bits & bits != 0);
        [class, b'='].into_iter().chain(granted.map(|(letter, _)| *letter)).collect::<Vec<_>>()
    };
    CLASSES.map(clause).join(&b',')
}

fn parse(mode: &[u8], mask: u32, posix: bool) -> Result<u32, &'static str> {
    if mode.first().is_some_and(u8::is_ascii_digit) {
        let number = mode.to_str().ok().and_then(|digits| u32::from_str_radix(digits, 8).ok());
        return number
            .filter(|&number| number <= 0o7777)
            .map(|number| number & ALL)
            .ok_or("octal number out of range");
    }
    let allowed = mode
        .split_str(",")
        .try_fold(!mask & ALL, |allowed, clause| apply(clause, allowed, !mask, posix));
    allowed.map(|allowed| !allowed & ALL).ok_or("invalid symbolic mode")
}

fn bits_of(table: [(u8, u32); 3], letter: u8) -> Option<u32> {
    table.iter().find(|entry| entry.0 == letter).map(|entry| entry.1)
}

/// Applies a clause of `chmod`'s. Outside POSIX mode it is bash's: one operator, and only `rwx`.
/// As in dash and yash, `X` and `g=u` look at the permissions from `before` the first clause.
fn apply(clause: &[u8], mut allowed: u32, before: u32, posix: bool) -> Option<u32> {
    let is_operator = |letter: &u8| matches!(letter, b'+' | b'-' | b'=');
    let (classes, mut actions) = clause.split_at(clause.iter().position(is_operator)?);
    let class_bits =
        |&letter: &u8| if letter == b'a' { Some(ALL) } else { bits_of(CLASSES, letter) };
    let who =
        classes.iter().try_fold(if classes.is_empty() { ALL } else { 0 }, |who, letter| {
            Some(who | class_bits(letter)?)
        })?;
    while let [operator, rest @ ..] = actions {
        let letters;
        (letters, actions) = rest
            .split_at(rest.iter().position(is_operator).filter(|_| posix).unwrap_or(rest.len()));
        let permission = |letter| match letter {
            b'X' if posix => Some(if before & 0o111 == 0 { 0 } else { 0o111 }),
            b's' | b't' if posix => Some(0),
            _ => bits_of(PERMISSIONS, letter),
        };
        let bits = match letters {
            [class] if posix && let Some(class) = bits_of(CLASSES, *class) => {
                ((before & class) >> class.trailing_zeros()) * 0o111
            }
            _ => letters.iter().try_fold(0, |bits, &letter| Some(bits | permission(letter)?))?,
        };
        allowed = match operator {
            b'+' => allowed | bits & who,
            b'-' => allowed & !(bits & who),
            _ => allowed & !who | bits & who,
        };
    }
    Some(allowed)
}
