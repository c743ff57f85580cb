//! Arithmetic and subscripts.

use super::{Compiler, Context, Piece, Word};
use crate::Shell;
use crate::arithmetic::Expression;
use aish_syntax::arithmetic::{self, HOLE};
use aish_syntax::ast::{self, Part};
use std::borrow::Cow;
use std::cell::OnceCell;

pub struct Arithmetic {
    /// With a hole for each expansion.
    pub text: Vec<u8>,
    pub holes: Vec<Hole>,
    /// `None` if the text makes sense only once its holes are filled, or never.
    pub tree: Option<Expression>,
}

pub struct Hole {
    pub piece: Piece,
    pub in_subscript: bool,
}

/// A subscript: a key or an expression, according to the array that it meets.
pub struct Index {
    pub source: ast::Word,
    key: OnceCell<Word>,
    arithmetic: OnceCell<Arithmetic>,
}

impl Index {
    pub fn key(&self, shell: &mut Shell) -> &Word {
        self.key.get_or_init(|| Compiler::new(shell).word(&self.source, Context::PLAIN))
    }

    #[inline]
    pub fn arithmetic(&self, shell: &mut Shell) -> &Arithmetic {
        self.arithmetic.get_or_init(|| Compiler::new(shell).arithmetic(&self.source))
    }
}

impl Compiler<'_> {
    pub(super) fn index(&mut self, source: &ast::Word) -> Box<Index> {
        self.has_effects = true;
        Box::new(Index {
            source: source.clone(),
            key: OnceCell::new(),
            arithmetic: OnceCell::new(),
        })
    }

    pub(super) fn arithmetic(&mut self, word: &ast::Word) -> Arithmetic {
        self.has_effects = true;
        let (mut text, mut holes, mut depth) = (Vec::new(), Vec::new(), 0);
        for piece in self.word(&with_quotes_as_text(word), Context::QUOTED).pieces {
            if let Piece::Text(_, literal) = &piece {
                depth += super::word::bracket_balance(literal);
                text.extend_from_slice(literal);
            } else {
                text.push(HOLE);
                holes.push(Hole { piece, in_subscript: depth > 0 });
            }
        }
        let tree = arithmetic::parse(&text, &mut |name| self.shell.variables.intern(name)).ok();
        Arithmetic { text, holes, tree }
    }
}

/// Single quotes quote nothing in an expression, though they may in a key within it.
fn with_quotes_as_text(word: &ast::Word) -> Cow<'_, ast::Word> {
    let mut word = Cow::Borrowed(word);
    while let Some(index) = word.parts.iter().position(|part| matches!(part, Part::SingleQuoted(_)))
    {
        let part = &mut word.to_mut().parts[index];
        if let Part::SingleQuoted(text) = part {
            *part = Part::Literal([b"'", &text[..], b"'"].concat().into());
        }
    }
    word
}
