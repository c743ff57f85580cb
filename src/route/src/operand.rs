//! The rule for an operand that names no file: `aish "list large files"`.

use crate::{Route, Strict, View, at_prompt, in_script};

/// The request in `operand`, unless it is more likely the name of a script that is missing.
pub fn in_operand<'a>(operand: &'a [u8], view: &dyn View) -> Option<&'a [u8]> {
    let first_word = operand.split(|&byte| byte == b' ').next()?;
    let is_path = first_word.contains(&b'/')
        || [&b".sh"[..], b".bash", b".aish"].iter().any(|ending| operand.ends_with(ending));
    match (in_script(operand, view), at_prompt(operand, false, view)) {
        (Strict::Agent { request, .. }, _) => Some(request),
        (_, Route::Agent { request, .. }) if !is_path => Some(request),
        _ => None,
    }
}
