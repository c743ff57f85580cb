//! Tilde prefixes.

use crate::Shell;
use crate::variables::VarId;
use std::borrow::Cow;

impl Shell {
    /// The directory that `~name` stands for.
    pub fn expand_tilde(&self, name: &[u8]) -> Option<Vec<u8>> {
        let variable = |id| self.text_of(id).map(Cow::into_owned);
        match name {
            b"" => variable(VarId::HOME).or_else(|| Some(aish_sys::users::current()?.home)),
            b"+" => variable(VarId::PWD),
            b"-" => variable(VarId::OLDPWD),
            [b'+' | b'-' | b'0'..=b'9', ..] if let Some(entry) = self.stack_entry(name) => {
                self.directories().into_iter().nth(entry)
            }
            _ => Some(aish_sys::users::named(name)?.home),
        }
    }
}
