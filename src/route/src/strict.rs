//! The rule for `-c` and for the top-level lines of aish scripts, where nobody can be asked: only
//! unmistakable prose goes to the agent.

use crate::lexicon::{Class, Lexicon};
use crate::prefix::{self, Prefixed};
use crate::reading::Reading;
use crate::token::Token;
use crate::view::{Meaning, View};
use crate::{model, typo};

/// The log-odds of prose from which a line is unmistakable.
const UNMISTAKABLE: f32 = 4.0;

/// Where a line of a script goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strict<'a> {
    /// Parse on from this text, which is the line without a `!` prefix.
    Shell(&'a [u8]),
    /// Send `request` to the agent. It is `guessed` unless the line starts with `?`.
    Agent { request: &'a [u8], guessed: bool },
}

/// Routes one `line` on which a top-level command would start.
pub fn in_script<'a>(line: &'a [u8], view: &dyn View) -> Strict<'a> {
    let request = line.trim_ascii();
    match prefix::read(line) {
        // A lone `?` is a pattern.
        Some(Prefixed::Agent([])) => Strict::Shell(line),
        Some(Prefixed::Agent(request)) => Strict::Agent { request, guessed: false },
        Some(Prefixed::Shell(command)) => Strict::Shell(command),
        None if may_be_prose(request) && is_unmistakable(request, view) => {
            Strict::Agent { request, guessed: true }
        }
        None => Strict::Shell(line),
    }
}

/// Whether a script that starts with `line` asks to be run by aish, directly or through `env`.
pub fn is_aish_shebang(line: &[u8]) -> bool {
    let Some(command) = line.strip_prefix(b"#!") else { return false };
    let words = command.split(u8::is_ascii_whitespace);
    let mut programs = words
        .filter(|word| !word.is_empty() && !word.starts_with(b"-") && !word.contains(&b'='))
        .filter_map(|path| path.rsplit(|&byte| byte == b'/').next());
    programs.find(|&name| name != b"env").is_some_and(|name| name == b"aish")
}

/// Every line of a script pays for this, and nearly all end here: it reads only bytes.
fn may_be_prose(line: &[u8]) -> bool {
    let is_in_word =
        |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii() || b"',".contains(byte);
    let (first, rest) = line.split_at(line.iter().take_while(|byte| is_in_word(byte)).count());
    if !first.is_ascii() {
        return true;
    }
    if first.is_empty() || !rest.starts_with(b" ") || takes_any_words(first) {
        return false;
    }
    let mut words = rest[1..].split(|&byte| byte == b' ');
    !rest.is_ascii()
        || words.clone().nth(1).is_some() && words.any(|word| word.iter().all(is_in_word))
}

/// After these, any words make a command, or a mistake that must be reported as one.
#[rustfmt::skip]
fn takes_any_words(name: &[u8]) -> bool {
    matches!(
        name,
        b"if" | b"elif" | b"for" | b"while" | b"until" | b"case" | b"select" | b"function" | b"coproc"
            | b"fi" | b"done" | b"esac" | b"echo" | b"printf" | b"eval" | b"exec" | b"true" | b"false"
            | b"local" | b"declare" | b"typeset" | b"readonly" | b"unset" | b"trap"
    )
}

fn is_unmistakable(line: &[u8], view: &dyn View) -> bool {
    let mut words = line.split(u8::is_ascii_whitespace);
    let meaning = view.meaning(words.next().unwrap_or_default());
    let is_plain_call = match meaning {
        Some(Meaning::Alias(_) | Meaning::Function) => true,
        Some(Meaning::Builtin) => words.count() < 4,
        Some(Meaning::Program) | None => false,
    };
    !is_plain_call
        && stands_alone(line)
        && Reading::of(line, Lexicon::SHIPPED, view).is_some_and(|reading| {
            !reading.is_plainly_command()
                && has_shape_of_sentence(&reading, meaning)
                && model::score(&reading) >= UNMISTAKABLE
                && !typo::hides_command(line, &reading, view)
        })
}

/// The model may be sure on little evidence, so some is required outright: the more, the likelier
/// it is that the line would have done something.
fn has_shape_of_sentence(reading: &Reading, meaning: Option<Meaning>) -> bool {
    // `a` and `i` are as often variables as words.
    let is_grammar = |token: &&Token| token.class.is_grammar() && token.text.len() > 1;
    let grammar = reading.tokens[1..].iter().filter(is_grammar).count();
    let words = reading.count(Class::is_word);
    let operators = reading.count(|class| class.ends_command() || class == Class::Redirection);
    let bare = operators == 0 && reading.count(|class| class == Class::Option) == 0;
    let foreign = reading.tokens.iter().any(|token| !token.text.is_ascii());
    match meaning {
        Some(Meaning::Builtin) => bare && words >= 5 && grammar >= 2,
        Some(_) => bare && words >= 3 && grammar >= 1,
        None if reading.first.class == Class::UnspacedSentence => true,
        None if reading.first.common => reading.length >= 3 && (grammar >= 1 || bare && words >= 3),
        None => bare && foreign && words >= 3 || operators == 0 && words >= 4 && grammar >= 2,
    }
}

/// Whether nothing in the line leads on to the next, or is left open as in a broken command.
fn stands_alone(line: &[u8]) -> bool {
    let count = |wanted: u8| line.iter().filter(|&&byte| byte == wanted).count();
    !matches!(line, [.., b'\\' | b'|' | b'&' | b'{'])
        && !line.windows(2).any(|pair| pair == b"<<")
        && count(b'(') == count(b')')
        && count(b'"') % 2 == 0
}
