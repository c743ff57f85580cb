//! Facts about the directory, put beside a request so that the model need not guess them.

use super::terms::{self, stem};
use super::wording::{self, Kind};

const MOST_NAMES: usize = 3;
const MOST_COLUMNS: usize = 12;
const SHORTEST_STEM: usize = 3;
const GENERIC: &str =
    "file files folder directory new old all the and with from line lines name list last first";

/// The names and patterns that the request means without spelling them: `README.md` for "the readme".
pub fn names(request: &str, listing: &[String]) -> Vec<String> {
    let mut names: Vec<_> =
        meanings(request, listing).into_iter().filter_map(|(_, name)| name).collect();
    names.dedup();
    names.truncate(MOST_NAMES);
    names
}

/// The request with those names in the place of their words.
pub fn spelt_out(request: &str, listing: &[String]) -> String {
    let meanings = meanings(request, listing);
    let words: Vec<_> =
        meanings.iter().map(|(word, name)| name.as_deref().unwrap_or(word)).collect();
    words.join(" ")
}

/// Each word, with the name or pattern that it stands for if that is spelt otherwise.
pub fn meanings<'a>(request: &'a str, listing: &[String]) -> Vec<(&'a str, Option<String>)> {
    let kinds = wording::kinds(request, listing);
    let spells_file = kinds.iter().any(|(_, kind)| *kind == Kind::File);
    let is_making = wording::opens_with(wording::without_courtesy(request), "create make write");
    let meaning = |index: usize, word: &str, kind: &Kind| {
        let is_definite =
            index > 0 && wording::is_among(kinds[index - 1].0, "the my this our in of a");
        match kind {
            Kind::Extension(extension) if word.trim_start_matches(['*', '.']) != extension => {
                Some(format!("*.{extension}"))
            }
            // In an order, the name may be that of a new file.
            Kind::File
                if !wording::is_order(request) && !listing.iter().any(|name| name == word) =>
            {
                listing.iter().find(|name| name.eq_ignore_ascii_case(word)).cloned()
            }
            Kind::Plain if is_definite && !spells_file && !is_making => {
                only_match(&word.to_lowercase(), listing)
            }
            _ => None,
        }
    };
    kinds
        .iter()
        .enumerate()
        .map(|(index, (word, kind))| (*word, meaning(index, word, kind)))
        .collect()
}

/// The one file that has the word as its name, or failing that as its extension.
fn only_match(word: &str, listing: &[String]) -> Option<String> {
    if word.len() < SHORTEST_STEM || word.contains('.') || wording::is_among(word, GENERIC) {
        return None;
    }
    let matching = |part: usize| {
        let has_word = |name: &&String| {
            name.to_lowercase().splitn(2, '.').nth(part).map(stem) == Some(stem(word))
        };
        listing.iter().filter(has_word).collect::<Vec<_>>()
    };
    match (&matching(0)[..], &matching(1)[..]) {
        ([only], _) | ([], [only]) => Some((*only).clone()),
        _ => None,
    }
}

/// The table that the request is about.
pub fn table(request: &str, listing: &[String]) -> Option<String> {
    let spelt = wording::words(request)
        .into_iter()
        .map(|word| word.trim_matches(['"', '\'', '`']).to_owned());
    let exists = |name: &String| name.contains('/') || listing.contains(name);
    spelt.chain(names(request, listing)).find(|name| name.ends_with(".csv") && exists(name))
}

/// The number of the column that the word names.
pub fn column(word: &str, header: &str) -> Option<usize> {
    let asked = terms::plain(word);
    let is_named = |name: &str| terms::plain(name).iter().any(|term| asked.contains(term));
    names_in(header).position(is_named).map(|index| index + 1)
}

/// The number of the table's only column of quantities, which "who earns the least" must mean.
pub fn only_quantity(header: &str) -> Option<usize> {
    let cells = header.lines().nth(1)?.split(',').zip(names_in(header)).zip(1..);
    let is_quantity = |cell: &str, name: &str| {
        cell.trim().parse::<f64>().is_ok() && !name.to_lowercase().ends_with("id")
    };
    let quantities: Vec<_> = cells.filter(|((cell, name), _)| is_quantity(cell, name)).collect();
    (quantities.len() == 1).then(|| quantities[0].1)
}

fn names_in(header: &str) -> impl Iterator<Item = &str> {
    let names = header.lines().next().unwrap_or_default().split(',');
    names.map(|name| name.trim_matches(|one: char| !one.is_alphanumeric()))
}

/// Which columns the request means, as `price is $3`, or all of them if it names none.
pub fn columns(request: &str, header: &str) -> Vec<String> {
    let named: Vec<_> =
        wording::words(request).iter().filter_map(|word| column(word, header)).collect();
    let meant =
        names_in(header).zip(1..).filter(|(_, number)| named.is_empty() || named.contains(number));
    meant.take(MOST_COLUMNS).map(|(name, number)| format!("{name:.40} is ${number}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unspelt_names_are_supplied() {
        let listing = ["README.md", "app.log", "a.txt", "b.txt"].map(String::from);
        assert_eq!(names("how long is the readme", &listing), ["README.md"]);
        assert_eq!(names("count errors in the log", &listing), ["app.log"]);
        assert_eq!(names("list python files", &listing), ["*.py"]);
        assert!(names("show the txt", &listing).is_empty());
    }

    #[test]
    fn columns_are_numbered() {
        assert_eq!(columns("sum the prices", "\u{feff}item,\"Price\"\r\n"), ["Price is $2"]);
    }
}
