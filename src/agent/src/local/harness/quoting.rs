//! Putting a user's words into an example's command so that they stay text.

/// The template with each of its particulars replaced, unless a value cannot be written there.
pub fn substitute(template: &str, replacements: &[(&str, &str)]) -> Option<String> {
    let mut command = String::new();
    let mut at = 0;
    while let Some(next) = template[at..].chars().next() {
        let (before, rest) = template.split_at(at);
        let here = replacements.iter().filter(|(text, _)| stands_alone(before, rest, text));
        match here.max_by_key(|(text, _)| text.len()) {
            Some((text, value)) => {
                command += &quoted(value, before)?;
                at += text.len();
            }
            None => {
                command.push(next);
                at += next.len_utf8();
            }
        }
    }
    Some(command)
}

/// Whether `rest` begins with `text`, and not with a longer word or number that has it inside.
fn stands_alone(before: &str, rest: &str, text: &str) -> bool {
    let runs_on = |inner: Option<char>, outer: Option<char>| {
        inner.zip(outer).is_some_and(|(a, b)| {
            a.is_alphabetic() && b.is_alphabetic() || a.is_numeric() && b.is_numeric()
        })
    };
    rest.strip_prefix(text).is_some_and(|after| {
        !runs_on(text.chars().next(), before.chars().last())
            && !runs_on(text.chars().last(), after.chars().next())
    })
}

/// The value as it must be written after `before` to stay text, unless that takes too much care.
pub fn quoted(value: &str, before: &str) -> Option<String> {
    let is_bare = |one: char| one.is_alphanumeric() || "_-+./:@=,~".contains(one);
    let is_within = |quote| before.matches(quote).count() % 2 == 1;
    if value.is_empty()
        || value.starts_with('-')
        || value.contains(|one: char| one.is_control() || one == '\\')
    {
        return None;
    }
    if is_within('\'') && before.contains("sed ") {
        let escape =
            |one: char| if "/&.*[]^$".contains(one) { format!("\\{one}") } else { one.into() };
        return (!value.contains('\'')).then(|| value.chars().map(escape).collect());
    }
    if is_within('"') {
        return value.chars().all(|one| is_bare(one) || " !?".contains(one)).then(|| value.into());
    }
    let escaped = value.replace('\'', r"'\''");
    Some(if is_within('\'') || value.chars().all(is_bare) {
        escaped
    } else {
        format!("'{escaped}'")
    })
}
