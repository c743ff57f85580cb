//! Tilde prefixes.

use crate::Shell;
use crate::variables::{VarId, parse_decimal};
use std::borrow::Cow;

impl Shell {
    /// The directory that `~name` stands for.
    pub fn expand_tilde(&self, name: &[u8]) -> Option<Vec<u8>> {
        let variable = |id| self.text_of(id).map(Cow::into_owned);
        match name {
            b"" => variable(VarId::HOME).or_else(|| Some(aish_sys::users::current()?.home)),
            b"+" => variable(VarId::PWD),
            b"-" => variable(VarId::OLDPWD),
            [b'-', digits @ ..] if let Some(index) = parse_decimal(digits) => {
                self.directories().into_iter().nth_back(index as usize)
            }
            [b'+', digits @ ..] | digits if let Some(index) = parse_decimal(digits) => {
                self.directories().into_iter().nth(index as usize)
            }
            _ => Some(aish_sys::users::named(name)?.home),
        }
    }
}
