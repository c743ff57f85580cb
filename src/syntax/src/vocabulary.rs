//! Names, reserved words and the operators of tests.

use crate::ast::{Comparison, RedirectOperator};

pub const RESERVED_WORDS: [&str; 22] = [
    "if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do",
    "done", "in", "function", "time", "{", "}", "!", "[[", "]]", "coproc",
];

/// In the order of [`RESERVED_WORDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    If,
    Then,
    Else,
    Elif,
    Fi,
    Case,
    Esac,
    For,
    Select,
    While,
    Until,
    Do,
    Done,
    In,
    Function,
    Time,
    OpenBrace,
    CloseBrace,
    Bang,
    OpenTest,
    CloseTest,
    Coproc,
}

impl Keyword {
    pub fn of(word: &[u8]) -> Option<Keyword> {
        Some(match word {
            b"if" => Self::If,
            b"then" => Self::Then,
            b"else" => Self::Else,
            b"elif" => Self::Elif,
            b"fi" => Self::Fi,
            b"case" => Self::Case,
            b"esac" => Self::Esac,
            b"for" => Self::For,
            b"select" => Self::Select,
            b"while" => Self::While,
            b"until" => Self::Until,
            b"do" => Self::Do,
            b"done" => Self::Done,
            b"in" => Self::In,
            b"function" => Self::Function,
            b"time" => Self::Time,
            b"{" => Self::OpenBrace,
            b"}" => Self::CloseBrace,
            b"!" => Self::Bang,
            b"[[" => Self::OpenTest,
            b"]]" => Self::CloseTest,
            b"coproc" => Self::Coproc,
            _ => return None,
        })
    }

    pub fn text(self) -> &'static str {
        RESERVED_WORDS[self as usize]
    }

    pub fn starts_compound(self) -> bool {
        use Keyword::*;
        matches!(self, If | Case | For | Select | While | Until | OpenBrace | OpenTest)
    }

    pub fn ends_list(self) -> bool {
        use Keyword::*;
        matches!(self, Then | Else | Elif | Fi | Esac | Do | Done | CloseBrace)
    }
}

pub fn is_reserved_word(word: &[u8]) -> bool {
    Keyword::of(word).is_some()
}

pub(crate) fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[inline]
pub(crate) fn continues_name(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether `text` can name a variable.
pub fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| starts_name(first)) && text.iter().all(|&b| continues_name(b))
}

/// Whether `-letter` is a unary operator of `test` and `[[ ]]`.
pub fn is_unary_test(letter: u8) -> bool {
    matches!(letter, b'a'..=b'h' | b'k' | b'n'..=b'p' | b'r'..=b'x' | b'z')
        || matches!(letter, b'G' | b'L' | b'N' | b'O' | b'R' | b'S')
}

impl Comparison {
    pub fn from_operator(operator: &[u8]) -> Option<Comparison> {
        Some(match operator {
            b"=" | b"==" => Self::Same,
            b"!=" => Self::Different,
            b"<" => Self::SortsBefore,
            b">" => Self::SortsAfter,
            b"-eq" => Self::Equal,
            b"-ne" => Self::NotEqual,
            b"-lt" => Self::Less,
            b"-le" => Self::LessOrEqual,
            b"-gt" => Self::Greater,
            b"-ge" => Self::GreaterOrEqual,
            b"-nt" => Self::Newer,
            b"-ot" => Self::Older,
            b"-ef" => Self::SameFile,
            _ => return None,
        })
    }

    pub fn operator(self) -> &'static str {
        ["==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"]
            [self as usize]
    }
}

impl RedirectOperator {
    pub fn text(self) -> &'static str {
        ["<", ">", ">|", ">>", "<>", "<&", ">&", "&>", "&>>", "<<<"][self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_follow_their_enums() {
        for word in RESERVED_WORDS {
            assert_eq!(Keyword::of(word.as_bytes()).map(Keyword::text), Some(word));
        }
        for text in "== != < > -eq -ne -lt -le -gt -ge -nt -ot -ef".split(' ') {
            assert_eq!(Comparison::from_operator(text.as_bytes()).unwrap().operator(), text);
        }
    }
}
