//! What can be told about a request from its words alone.

use super::terms::stem;

const LANGUAGES: &[(&str, &str)] = &[
    ("python", "py"),
    ("markdown", "md"),
    ("text", "txt"),
    ("shell", "sh"),
    ("bash", "sh"),
    ("rust", "rs"),
    ("javascript", "js"),
    ("typescript", "ts"),
    ("ruby", "rb"),
    ("temp", "tmp"),
    ("temporary", "tmp"),
];
const EXTENSIONS: &str = "bak c cfg conf cpp css csv gif go gz h htm html ini java jpeg jpg js json log md mp3 mp4 o \
    pdf png py pyc rb rs sh sql svg swp tmp toml ts tsv txt xml yaml yml zip";
const KINDS_OF_FILE: &str =
    "file files script scripts code source image images photos documents ones";
const VERBS: &str = "add append archive back bump change clean duplicate fix give link turn update wipe chmod clear combine comment commit concatenate compress convert copy count create \
    delete empty extract gzip insert list make merge move print push put remove rename replace run save set show \
    sort stage switch tag tell touch unpack unzip write zip";
const CARDINALS: &str = "two three four five six seven eight nine ten";
const ORDINALS: &str = "second third fourth fifth sixth seventh eighth ninth tenth";
const QUESTION_WORDS: &str =
    "what whats what's which who whose when where how is are does do did was were has have";
const BACK_REFERENCES: &str = "it its them they their that those result results";

#[derive(Debug, PartialEq)]
pub enum Kind {
    Plain,
    File,
    Folder,
    /// As in "the log files" or "*.log".
    Extension(String),
    /// With its digits.
    Number(String),
    Quoted,
}

/// The words, without the punctuation around them. A quotation is one word, with its quotes.
pub fn words(sentence: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = sentence.trim_start();
    while let Some(first) = rest.chars().next() {
        let closing = "\"'`".contains(first).then(|| rest[1..].find(first)).flatten();
        let end = closing.map(|at| at + 2).or(rest.find(char::is_whitespace)).unwrap_or(rest.len());
        let word = rest[..end]
            .trim_end_matches([',', '.', '?', '!', ';', ':', ')'])
            .trim_start_matches('(');
        words.extend((!word.is_empty()).then_some(word));
        rest = rest[end..].trim_start();
    }
    words
}

/// Where one of its [`words`] begins in the sentence.
pub fn offset(sentence: &str, word: &str) -> usize {
    word.as_ptr() as usize - sentence.as_ptr() as usize
}

/// The words, each with its kind.
pub fn kinds<'a>(sentence: &'a str, listing: &[String]) -> Vec<(&'a str, Kind)> {
    let words = words(sentence);
    let with_kind = |(index, word): (usize, &&'a str)| {
        let is_named = index > 0 && is_among(words[index - 1], "called named");
        let kind = match kind(word, words.get(index + 1).copied(), listing) {
            Kind::Plain if is_named => Kind::Quoted,
            Kind::Extension(_) if is_named && word.starts_with('.') => Kind::File,
            kind => kind,
        };
        (*word, kind)
    };
    words.iter().enumerate().map(with_kind).collect()
}

pub fn kind(word: &str, next: Option<&str>, listing: &[String]) -> Kind {
    let quoted = word.starts_with(['"', '\'', '`']);
    let word = word.trim_matches(['"', '\'', '`']);
    let lower = word.to_lowercase();
    let is_listed = |ending| listing.iter().any(|name| name.strip_suffix(ending) == Some(word));
    if let Some(digits) = number(&lower).filter(|_| !is_listed("") && !is_listed("/")) {
        Kind::Number(digits)
    } else if let Some(extension) = extension(&lower, next, listing).filter(|_| !is_listed("")) {
        Kind::Extension(extension)
    } else if word.len() > 1 && word.ends_with('/') || is_listed("/") {
        Kind::Folder
    } else if is_listed("") || looks_like_file(word) {
        Kind::File
    } else if word.contains('/') && word.len() > 1 && !quoted && !word.contains("://") {
        Kind::Folder
    } else if quoted
        || word.contains('_')
        || word.starts_with(|one: char| one == '$' || one.is_ascii_digit())
    {
        Kind::Quoted
    } else {
        Kind::Plain
    }
}

/// The digits of "12", "10MB", "404s", "15%" or "third".
fn number(word: &str) -> Option<String> {
    let spelt = |list: &str| {
        list.split(' ').position(|own| own == word).map(|index| (index + 2).to_string())
    };
    let digits = word.trim_end_matches(|one: char| one.is_alphabetic() || one == '%');
    let is_numeric = digits.starts_with(|one: char| one.is_ascii_digit())
        && !digits.ends_with('.')
        && digits.parse::<f64>().is_ok();
    spelt(CARDINALS).or_else(|| spelt(ORDINALS)).or_else(|| is_numeric.then(|| digits.into()))
}

fn extension(word: &str, next: Option<&str>, listing: &[String]) -> Option<String> {
    if let Some(extension) = word.trim_start_matches('*').strip_prefix('.') {
        let is_short =
            (1..=4).contains(&extension.len()) && extension.chars().all(char::is_alphanumeric);
        return is_short.then(|| extension.into());
    }
    let plural = word.strip_suffix('s').filter(|single| single.len() > 2 && *single != "log");
    if let Some(single) = plural.filter(|single| is_among(single, EXTENSIONS)) {
        return Some(single.into());
    }
    next.filter(|next| is_among(next, KINDS_OF_FILE))?;
    let extension = LANGUAGES.iter().find(|(name, _)| *name == word).map_or(word, |(_, own)| own);
    let is_present = listing.iter().any(|name| name.ends_with(&format!(".{extension}")));
    (is_present || is_among(extension, EXTENSIONS)).then(|| extension.into())
}

fn looks_like_file(word: &str) -> bool {
    let Some((name, extension)) = word.rsplit_once('.') else { return false };
    let is_extension =
        extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric);
    is_extension && name != "tar" && !name.contains('@') && !name.contains("://")
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|one| one.eq_ignore_ascii_case(word))
}

/// Whether any word of the sentence, in any of its forms, is in the list.
pub fn mentions(sentence: &str, list: &str) -> bool {
    let is_listed =
        |word: &str| list.split_whitespace().any(|one| stem(one) == stem(&word.to_lowercase()));
    words(sentence).into_iter().any(is_listed)
}

/// The sentence from its first word that matters.
pub fn without_courtesy(sentence: &str) -> &str {
    let openings = [
        "please ",
        "can you ",
        "could you ",
        "would you ",
        "tell me ",
        "i want to ",
        "i need to ",
        "first ",
        "now ",
    ];
    let mut sentence = sentence.trim();
    while let Some(rest) = after_opening(sentence, &openings) {
        sentence = rest.trim_start();
    }
    sentence
}

/// What follows the first of the openings with which the sentence begins.
pub fn after_opening<'a>(sentence: &'a str, openings: &[&str]) -> Option<&'a str> {
    openings.iter().find_map(|opening| {
        let (start, rest) = sentence.split_at_checked(opening.len())?;
        start.eq_ignore_ascii_case(opening).then_some(rest)
    })
}

pub fn is_question(sentence: &str) -> bool {
    let sentence = without_courtesy(sentence);
    opens_with(sentence, QUESTION_WORDS)
        || after_opening(sentence, &["check if ", "check whether ", "see if ", "if ", "whether "])
            .is_some()
}

pub fn is_order(sentence: &str) -> bool {
    opens_with(without_courtesy(sentence), VERBS)
}

/// Whether the sentence orders a change, and not a look.
pub fn wants_change(sentence: &str) -> bool {
    is_order(sentence)
        && !opens_with(
            without_courtesy(sentence),
            "add count extract give list print run show sort tell",
        )
}

pub fn opens_with(sentence: &str, list: &str) -> bool {
    words(sentence).first().is_some_and(|first| is_among(first, list))
}

/// Whether the sentence leans on what was said before it.
pub fn refers_back(sentence: &str) -> bool {
    opens_with(sentence, "and now also")
        || mentions(sentence, BACK_REFERENCES)
        || mentions(sentence, "again instead same")
}

/// Splits a request into the steps that each take a command.
pub fn clauses(request: &str) -> Vec<&str> {
    let words = words(request);
    let offset = |word: &str| offset(request, word);
    let mut clauses = Vec::new();
    let mut start = 0;
    for (index, word) in words.iter().enumerate().skip(1) {
        let joints = words[..index]
            .iter()
            .rev()
            .take_while(|joint| is_among(joint, "and then also finally"));
        let joint = joints.last().map(|joint| offset(joint));
        let end = joint.unwrap_or(offset(word));
        let Some(before) = request.get(start..end).map(str::trim_end) else { continue };
        let is_joined = joint.is_some() || before.ends_with([',', ';', '.', '?']);
        if is_joined && is_step(before, &request[offset(word)..]) {
            clauses.push(before.trim_end_matches([',', ';', '.']));
            start = offset(word);
        }
    }
    clauses.push(request[start..].trim());
    clauses
}

/// Whether `after` is a step of its own, and not the rest of what `before` began.
fn is_step(before: &str, after: &str) -> bool {
    let begins = opens_with(after, VERBS) || opens_with(after, "what which how who");
    let before = without_courtesy(before);
    let only_looks =
        opens_with(before, "find search look take get count list sort extract combine filter run");
    let passes_on =
        opens_with(after, "save write put tell show") || mentions(after, BACK_REFERENCES);
    let saves_result = opens_with(after, "save store") && !opens_with(before, "create make");
    let is_whole = is_order(before) || is_question(before) || only_looks;
    begins
        && is_whole
        && words(before).len() > 1
        && words(after).len() > 1
        && !(only_looks && passes_on || saves_result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_split_only_between_steps() {
        let split = |request| clauses(request).join(" / ");
        assert_eq!(
            split("make a folder x, move a.txt into it and then list it"),
            "make a folder x / move a.txt into it / list it"
        );
        assert_eq!(
            split("how many files are here and which is biggest?"),
            "how many files are here / which is biggest?"
        );
        for whole in [
            "copy a.txt and b.txt to x",
            "find the old logs and delete them",
            "sort a.txt and save it as b.txt",
            "in a.txt, replace x with y",
            "append \"stop, then delete it\" to a.txt",
            "",
        ] {
            assert_eq!(split(whole), whole);
        }
    }

    #[test]
    fn names_are_told_from_ordinary_words() {
        let listing = ["src/".to_owned(), "Makefile".into(), "a.dat".into()];
        let kind = |word, next| kind(word, Some(next), &listing);
        assert_eq!(kind("src", "x"), Kind::Folder);
        assert_eq!(kind("Makefile", "x"), Kind::File);
        assert_eq!(kind("'new.txt'", "x"), Kind::File);
        assert_eq!(kind("Python", "files"), Kind::Extension("py".into()));
        assert_eq!(kind("dat", "files"), Kind::Extension("dat".into()));
        assert_eq!(kind("python", "is"), Kind::Plain);
        assert_eq!(kind("10MB", "x"), Kind::Number("10".into()));
    }
}
