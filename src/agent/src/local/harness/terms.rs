//! A sentence as the terms by which similar requests are found.

use super::wording::{self, Kind};
use std::collections::HashMap;
use std::sync::LazyLock;

const FILLERS: &str = "a an the of for is are was were be been do does did there it its that this these those me my \
    i we you our please can could would tell give here have has had any some at on by and or so get got just \
    current currently what which whats s in";

const IDIOMS: &[(&str, &str)] = &[
    ("number of ", "count "),
    ("n't ", " not "),
    ("most recently", "newest"),
    ("most recent", "newest"),
    ("upper case", "uppercase"),
    ("lower case", "lowercase"),
    ("read only", "read-only"),
    ("read-only", "readonly"),
    (" folders", " subfolders"),
    (" directories", " subfolders"),
    (" + ", " plus "),
    (" - ", " minus "),
    (" * ", " times "),
    (" / ", " divided "),
];

/// Each word's stem, to the stem of the first word on its line.
static SYNONYMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let group = |line: &'static str| {
        let head = stem(line.split(' ').next().unwrap_or_default());
        line.split(' ').map(move |word| (stem(word), head))
    };
    include_str!("synonyms.txt").lines().flat_map(group).collect()
});

/// Names and numbers count only by their kind, so that a request finds the examples of its shape.
pub fn of(sentence: &str, listing: &[String]) -> Vec<String> {
    let idiomatic = wording::without_courtesy(sentence).to_owned();
    let sentence =
        &IDIOMS.iter().fold(idiomatic, |sentence, (idiom, word)| sentence.replace(idiom, word));
    let mut terms = Vec::new();
    terms.extend(wording::is_question(sentence).then(|| "QUESTION".to_owned()));
    terms.extend(wording::opens_with(sentence, "is are does do").then(|| "WHETHER".to_owned()));
    for (word, kind) in wording::kinds(sentence, listing) {
        match kind {
            Kind::Plain => terms.extend(plain(word).into_iter().filter(|term| term != "xyz")),
            Kind::File => {
                let second = terms.iter().any(|term| term == "FILE");
                terms.push(if second { "FILE2" } else { "FILE" }.to_owned());
                terms.extend(format_of(word).map(str::to_uppercase));
            }
            Kind::Folder => terms.push("FOLDER".into()),
            Kind::Extension(_) => terms.push("EXTENSION".into()),
            Kind::Number(digits) => {
                terms.push("NUMBER".into());
                let unit = word.strip_prefix(&digits).unwrap_or_default();
                terms.extend(plain(if unit == "%" { "percent" } else { unit }));
            }
            Kind::Quoted => {}
        }
    }
    terms
}

/// The terms in ordinary words.
pub fn plain(text: &str) -> Vec<String> {
    let lower = text.to_lowercase();
    let words = lower.split(|one: char| !one.is_alphanumeric()).filter(|word| !word.is_empty());
    let meant = words.filter(|word| !wording::is_among(word, FILLERS)).map(stem);
    meant.map(|stem| SYNONYMS.get(stem).map_or(stem, |head| head).to_owned()).collect()
}

/// The formats that call for commands of their own.
pub fn format_of(file: &str) -> Option<&'static str> {
    match file.rsplit('.').next()? {
        "csv" | "tsv" => Some("csv"),
        "log" => Some("log"),
        "json" => Some("json"),
        "conf" | "cfg" | "ini" | "toml" | "yaml" | "yml" | "env" | "properties" => Some("config"),
        "gz" if !file.ends_with(".tar.gz") => Some("gzip"),
        "gz" | "tgz" | "tar" => Some("tar"),
        "zip" => Some("zip"),
        _ => None,
    }
}

pub fn stem(word: &str) -> &str {
    let without = |word, endings: &[&str]| {
        let rest = endings.iter().find_map(|ending| str::strip_suffix(word, ending));
        rest.filter(|rest| rest.len() >= 3).unwrap_or(word)
    };
    if word.ends_with("ss") { word } else { without(without(word, &["ing", "ed", "s"]), &["e"]) }
}
