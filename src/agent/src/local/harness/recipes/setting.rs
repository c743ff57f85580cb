//! Changing one value in a file: "turn debug off", "bump the version to 2.8.0".

use super::lookup::{Outline, key_of};
use super::{names, rewording};
use crate::local::harness::english::Sentence;
use crate::local::harness::quoting;
use crate::local::harness::scene::Scene;
use std::ops::Range;

const SWITCHES: [[&str; 2]; 8] = [
    ["false", "true"],
    ["False", "True"],
    ["no", "yes"],
    ["off", "on"],
    ["Off", "On"],
    ["0", "1"],
    ["disabled", "enabled"],
    ["FALSE", "TRUE"],
];

/// A key, and its value in one of the groups: in double quotes, in single quotes or bare.
const ASSIGNMENT: &str = concat!(
    r#"^\s*(?:(?:export|#define|const|let|var|-)\s+)?["']?[\w.-]+["']?(?:\s*[=:]=?\s*|\s+)"#,
    r#"(?:"([^"]*)"|'([^']*)'|([^\s;,{\[][^;#]*?),?\s*(?:$|;|\s#))"#,
);

/// The sed command.
pub fn change(scene: &Scene) -> Option<String> {
    let sentence = scene.sentence;
    let given = rewording::new_value(scene);
    let switch = switch(sentence, given.as_ref().map(|(_, text)| text.as_str()));
    (given.is_some() || switch.is_some()).then_some(())?;
    let file = names::edited(scene)?;
    let outline = Outline::new(scene.text(file)?, false);
    (!sentence.has("both|all the|each")).then_some(())?;
    let mut needles = scene.needles();
    needles.retain(|needle| {
        given.as_ref().is_none_or(|(words, _)| !words.contains(&needle.words.start))
            && !sentence.words[needle.words.start].is("enable|disable")
    });
    needles.retain(|needle| {
        !needle.is_in(&file.path) || outline.lines.iter().any(|line| needle.is_in(key_of(line)))
    });
    let edit = |line: &str| {
        let place =
            value_in(line, given.as_ref().map(|(_, text)| text.as_str()), sentence, &outline)?;
        let flipped = switch.and_then(|on| {
            SWITCHES
                .iter()
                .find(|pair| pair.contains(&&line[place.clone()]))
                .map(|pair| pair[usize::from(on)])
        });
        Some((place, flipped.or(given.as_ref().map(|(_, text)| text.as_str()))?))
    };
    let (mut best, _) = outline.best(&needles, |line| edit(line).is_some());
    // Of "timeout" and "read_timeout", the first is the one that was named.
    let shortest = best.iter().map(|&index| key_of(outline.lines[index]).trim().len()).min()?;
    best.retain(|&index| key_of(outline.lines[index]).trim().len() == shortest);
    let [index] = best[..] else { return None };
    let line = outline.lines[index];
    let (place, value) = edit(line)?;
    let (before, old) = (line[..place.start].trim_start(), &line[place]);
    let whole = format!("{before}{old}");
    let address = if outline.lines.iter().filter(|other| other.contains(&whole)).count() > 1 {
        (index + 1).to_string()
    } else {
        String::new()
    };
    let script = format!(
        "{address}s/{}/{}/",
        quoting::pattern(&whole),
        quoting::replacement(&format!("{before}{value}"))
    );
    Some(format!("sed -Ei {} {}", quoting::word(&script), quoting::path(&file.path)))
}

/// Whether something is to be turned on or off.
fn switch(sentence: &Sentence, given: Option<&str>) -> Option<bool> {
    let is_said = |cues: &str, verbs: &str| {
        let is_particle = |found: &Range<usize>| {
            sentence.orders("turn|switch|flip|toggle")
                && (found.start == 1
                    || sentence.words.get(found.end).is_none_or(|next| next.is("in|for")))
        };
        sentence.orders(verbs) || sentence.all(cues).iter().any(is_particle)
    };
    match given {
        _ if sentence.orders("mark") && !sentence.has("not") => Some(true),
        Some(_) => None,
        None if is_said("off", "disable") => Some(false),
        None => is_said("on", "enable").then_some(true),
    }
}

/// Where in the line the value to be changed is.
fn value_in(
    line: &str,
    new: Option<&str>,
    sentence: &Sentence,
    outline: &Outline,
) -> Option<Range<usize>> {
    let place = |part: &str| {
        part.as_ptr() as usize - line.as_ptr() as usize
            ..part.as_ptr() as usize - line.as_ptr() as usize + part.len()
    };
    let tokens = || {
        line.split(|one: char| !one.is_alphanumeric() && !"._-".contains(one))
            .filter(|token| !token.is_empty())
    };
    if let Some(old) =
        sentence.after("from").and_then(|old| tokens().find(|token| *token == old.text))
    {
        return Some(place(old));
    }
    let separator = outline.lines.first().and_then(|header| {
        [',', '\t', ';'].into_iter().find(|own| {
            header.contains(*own)
                && outline
                    .lines
                    .iter()
                    .all(|line| line.matches(*own).count() == header.matches(*own).count())
        })
    });
    if let Some(separator) = separator.filter(|_| outline.lines.len() > 2) {
        let cells = |line| str::split(line, separator);
        let is_named = |name: &str| sentence.words.iter().any(|word| word.is(name.trim()));
        let by_value =
            outline.lines.iter().find_map(|other| cells(other).position(|cell| Some(cell) == new));
        let named = cells(outline.lines[0])
            .enumerate()
            .filter(|(_, name)| is_named(name))
            .map(|(index, _)| index)
            .last();
        return cells(line)
            .nth(
                by_value
                    .filter(|_| new.is_some_and(|new| new.parse::<f64>().is_err()))
                    .or(named)?,
            )
            .map(place);
    }
    let shape = |text: &str| {
        text.split(char::is_numeric).filter(|part| !part.is_empty()).collect::<String>()
    };
    let assigned = regex::Regex::new(ASSIGNMENT).ok()?;
    let value = assigned
        .captures(line)
        .and_then(|found| found.iter().skip(1).flatten().next())
        .map(|value| value.range());
    let is_prose = |value: &Range<usize>| {
        line[value.clone()].contains(' ') && !line[..value.start].contains(['=', ':', '"'])
    };
    let alike = tokens().find(|token| {
        new.is_some_and(|new| {
            new.contains(char::is_numeric)
                && token.contains(char::is_numeric)
                && shape(token) == shape(new)
        })
    });
    // Of `listen 80 ssl` and `image: redis:6`, only the number is meant.
    let is_longer = |value: &Range<usize>| {
        alike.is_some_and(|token| value.contains(&place(token).start) && token.len() < value.len())
    };
    value.filter(|value| !is_prose(value) && !is_longer(value)).or(alike.map(place))
}
