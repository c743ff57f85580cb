//! `?line` and `!line`, with which the user overrules the router.

pub enum Prefixed<'a> {
    Agent(&'a [u8]),
    Shell(&'a [u8]),
}

/// `! cmd`, `!(cmd)` and history references such as `!!`, `!$` and `!12` have no prefix.
pub fn read(line: &[u8]) -> Option<Prefixed<'_>> {
    match line.trim_ascii_start() {
        [b'?', request @ ..] => Some(Prefixed::Agent(request.trim_ascii())),
        [b'!', command @ ..] => {
            let &first = command.first()?;
            let starts_a_name =
                first.is_ascii_alphabetic() || !first.is_ascii() || b"./~_".contains(&first);
            starts_a_name.then_some(Prefixed::Shell(command))
        }
        _ => None,
    }
}
