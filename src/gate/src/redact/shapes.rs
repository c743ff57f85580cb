//! Text that is recognisably a secret, whoever's it is.

use super::is_secret_variable;
use std::ops::Range;

/// How vendors' keys begin.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-", "sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
    "glpat-", "xoxa-", "xoxb-", "xoxp-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "hf_",
    "npm_", "pypi-", "tvly-", "gsk_", "xai-", "dop_v1_", "AGE-SECRET-KEY-", "eyJ",
];

const SHORTEST_KEY: usize = 20;
const SHORTEST_ASSIGNED: usize = 8;
const LONGEST_PRIVATE_KEY: usize = 32 << 10;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = private_keys(text);
    found.extend(text.match_indices("://").filter_map(|(at, _)| password_in_address(text, at + 3)));
    let mut at = 0;
    while let Some(start) = text[at..].find(is_in_word).map(|offset| at + offset) {
        at = run(text, start, is_in_word).end;
        let word = text[start..at].trim_end_matches('.');
        if is_key(word) {
            found.push(start..start + word.len());
        } else if let Some(value) = bearer(text, word, at).or_else(|| assigned(text, word, at)) {
            at = value.end;
            found.push(value);
        }
    }
    found
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-.".contains(character)
}

/// The characters from `start` on that pass the test, up to a length beyond any key's.
fn run(text: &str, start: usize, test: impl Fn(char) -> bool) -> Range<usize> {
    start
        ..start
            + text[start..]
                .chars()
                .take(8192)
                .take_while(|&c| test(c))
                .map(char::len_utf8)
                .sum::<usize>()
}

/// A name such as `hf_model_v2_final.bin` is made of short words.
fn looks_random(word: &str) -> bool {
    let is_random =
        |piece: &str| piece.len() >= 10 && !piece.bytes().all(|byte| byte.is_ascii_lowercase());
    word.split(['_', '-', '.']).any(is_random) || word.len() >= 40
}

fn is_key(word: &str) -> bool {
    word.len() >= SHORTEST_KEY
        && PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(looks_random))
}

fn private_keys(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find("-----BEGIN ").map(|offset| at + offset) {
        let label = run(text, start + 11, |c| c.is_ascii_uppercase() || c == ' ');
        at = label.end;
        if text[label.clone()].contains("PRIVATE KEY") {
            let footer = format!("-----END {}-----", &text[label]);
            let rest = &text[at..text.floor_char_boundary(at + LONGEST_PRIVATE_KEY)];
            let (body, footer) =
                rest.find(&footer).map_or((rest, 0), |end| (&rest[..end], footer.len()));
            match body
                .lines()
                .all(|line| line.trim().chars().all(|c| is_base64(c) || "\\-_".contains(c)))
            {
                true => found.push(start..at + body.len() + footer),
                // It may be quoted or numbered, or be code that only mentions a key and must stay.
                false => found.extend(encoded_runs(body).map(|run| at + run.start..at + run.end)),
            }
            at += body.len();
        }
    }
    found
}

fn is_base64(character: char) -> bool {
    character.is_ascii_alphanumeric() || "+/=".contains(character)
}

fn encoded_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let runs = text.split(|c| !is_base64(c)).filter(|run| run.len() >= SHORTEST_KEY);
    runs.map(|run| {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        start..start + run.len()
    })
}

fn password_in_address(text: &str, start: usize) -> Option<Range<usize>> {
    let authority = &text[run(text, start, |c| !c.is_whitespace() && !"/\"'".contains(c))];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    (!password.is_empty() && !password.starts_with(['$', '{', '<']))
        .then(|| start..start + password.len())
}

fn bearer(text: &str, word: &str, end: usize) -> Option<Range<usize>> {
    let start =
        (matches!(word, "Bearer" | "Basic") && text[end..].starts_with(' ')).then_some(end + 1)?;
    let value = run(text, start, |c| is_in_word(c) || "+/=~".contains(c));
    (value.len() >= 16 && looks_random(&text[value.start + 1..value.end])).then_some(value)
}

/// The value in `NAME=value` or `"name": "value"`, unless it is likely to be code.
fn assigned(text: &str, word: &str, end: usize) -> Option<Range<usize>> {
    let separator = &text[run(text, end, |c| "\"' =:".contains(c))];
    let name = separator.contains(['=', ':']).then(|| word.replace('-', "_"))?;
    let is_capitals = !name.contains(|c: char| c.is_ascii_lowercase());
    let is_mere_key = !is_capitals
        && name.ends_with("_key")
        && !["api", "access", "secret", "private"].iter().any(|kind| name.contains(kind));
    if is_mere_key || !is_secret_variable(name.as_bytes()) {
        return None;
    }
    let value =
        run(text, end + separator.len(), |c| !c.is_whitespace() && !"\"'`,;()[]{}<>".contains(c));
    let is_code =
        text[value.start..].starts_with('$') || text[value.end..].starts_with(['(', '[', '<']);
    let is_setting = is_capitals && separator.trim_end_matches(['"', '\'']) == "=";
    let is_likely = is_setting || text[value.clone()].contains(|c: char| c.is_ascii_digit());
    (value.len() >= SHORTEST_ASSIGNED && is_likely && !is_code).then_some(value)
}
