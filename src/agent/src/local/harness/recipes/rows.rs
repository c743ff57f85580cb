//! The rows and columns of a table that a step is about, in awk's terms.

use super::table::Table;
use super::targets;
use crate::local::harness::english::{Sentence, Word, kinship, parts, stem};
use crate::local::harness::quoting::{awk_string, word};
use crate::local::harness::scene::{Needle, Scene};

/// Words of a request, and the names of the columns that they can mean.
const MEANINGS: &[(&str, &str)] = &[
    (
        "spend|spent|cost|pay|paid|owe|earn|expensive|\
            cheapest|priciest|money|revenue|sales|income|much|price|worth",
        "amount|price|cost|total|salary|pay|revenue|value|fee|spend|wage",
    ),
    ("sold|sell|units|quantity|many", "qty|quantity|units|sold"),
    ("hottest|coldest|warmest|temperature", "temp"),
    ("who|person|people", "name|customer|client|user|employee|author|owner|player|student|member"),
    ("when|day", "date|day|time"),
];
const TRUE: &[&str] = &["true", "yes", "y", "1"];
const FALSE: &[&str] = &["false", "no", "n", "0", ""];

pub struct Query<'a> {
    scene: &'a Scene<'a>,
    table: Table,
    /// Each with its column.
    tests: Vec<(usize, String)>,
    /// Those that the words name, in the words' order.
    named: Vec<(usize, &'a Word)>,
}

impl<'a> Query<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Option<Query<'a>> {
        let table = Table::new(scene)?;
        let is_path = |word: &Word| {
            scene.mentions.iter().any(|own| own.words.contains(&word.index) && word.is_literal())
        };
        let words = scene.sentence.words.iter().filter(|word| !word.is("common") && !is_path(word));
        let named =
            words.filter_map(|word| Some((column(&table, word, scene.sentence)?, word))).collect();
        let mut query = Query { scene, table, tests: Vec::new(), named };
        let limits = query.add_comparisons();
        query.add_flags();
        for needle in scene.needles().iter().filter(|needle| !limits.contains(&needle.words.start))
        {
            query.add_value(needle);
        }
        Some(query)
    }

    pub fn is_filtered(&self) -> bool {
        !self.tests.is_empty()
    }

    pub fn condition(&self) -> String {
        let mut tests: Vec<_> = self
            .tests
            .iter()
            .map(|(_, test)| if test.contains("||") { format!("({test})") } else { test.clone() })
            .collect();
        let keeps_header = targets::output(self.scene)
            .is_some_and(|target| target.entry.path.ends_with("sv"))
            && self.is_filtered();
        match (self.table.has_header, keeps_header) {
            (true, true) => return format!("NR==1 || {}", tests.join(" && ")),
            (true, false) => tests.insert(0, "NR>1".into()),
            _ => {}
        }
        if tests.is_empty() { "1".into() } else { tests.join(" && ") }
    }

    /// The column of numbers that is named, or that the words imply.
    pub fn named_amount(&self) -> Option<String> {
        let is_amount = |column: &usize| self.table.is_numeric(*column) && !self.is_label(*column);
        let free = self
            .named
            .iter()
            .map(|own| own.0)
            .filter(is_amount)
            .min_by_key(|column| self.is_tested(*column));
        let (price, quantity) = (
            self.called("price|unit").filter(is_amount),
            self.called("qty|quantity|units|stock").filter(is_amount),
        );
        if let Some((price, quantity)) = price.zip(quantity).filter(|_| {
            self.scene.sentence.has("revenue|worth|times|sales|make|made|earn|turnover")
                && self.called("total|amount|revenue").is_none()
        }) {
            return Some(format!("${}*${}", price + 1, quantity + 1));
        }
        let implied =
            || self.implied().filter(is_amount).find(|_| !self.scene.sentence.has("count"));
        free.or_else(implied).map(field)
    }

    /// The same, or else the table's last column of quantities.
    pub fn amount(&self) -> Option<String> {
        let is_amount = |column: &usize| self.table.is_numeric(*column) && !self.is_label(*column);
        self.named_amount().or_else(|| {
            self.called(MEANINGS[0].1)
                .filter(is_amount)
                .or((0..self.table.names.len()).rfind(is_amount))
                .map(field)
        })
    }

    pub fn group(&self) -> Option<String> {
        match self.group_column() {
            None if self.scene.sentence.has("month") => {
                Some(format!("substr({},1,7)", field(self.called("date|day")?)))
            }
            column => column.map(field),
        }
    }

    /// The same, unless each row has its own.
    pub fn repeated_group(&self) -> Option<String> {
        self.group().filter(|_| self.group_column().is_none_or(|column| self.table.repeats(column)))
    }

    /// The columns that are asked for, to be printed.
    pub fn columns(&self) -> Option<String> {
        let mut columns: Vec<_> = self
            .named
            .iter()
            .map(|own| own.0)
            .filter(|column| !self.is_tested(*column))
            .map(field)
            .collect();
        columns.dedup();
        (!columns.is_empty())
            .then(|| columns.join(&format!(" {} ", awk_string(&self.table.separator.to_string()))))
    }

    /// sort's options for the column that is named last.
    pub fn sort_key(&self) -> Option<String> {
        let column = self.named.last()?.0;
        let numeric = if self.table.is_numeric(column) { " -g" } else { "" };
        Some(format!(
            "-t{} -k{1},{1}{numeric}",
            word(&self.table.separator.to_string()),
            column + 1
        ))
    }

    /// cut's options for the same column.
    pub fn cut_key(&self) -> Option<String> {
        Some(format!(
            "-d{} -f{}",
            word(&self.table.separator.to_string()),
            self.named.last()?.0 + 1
        ))
    }

    /// The column in "how many units", if it is one of quantities, or else if it is one of things that recur.
    pub fn counted(&self, is_amount: bool) -> Option<String> {
        let sentence = self.scene.sentence;
        let counted = self
            .named
            .iter()
            .find(|own| {
                sentence.follows(own.1.index, "how many|number of|total") && !self.is_tested(own.0)
            })
            .map(|own| own.0);
        let implied = || {
            self.called("qty|quantity|units|sold").filter(|_| sentence.has("sell|sold|units|total"))
        };
        let is_apt = |column: &usize| {
            (self.table.is_numeric(*column) && !self.is_label(*column)) == is_amount
                && (is_amount || self.table.repeats(*column) && !self.is_filtered())
        };
        counted.filter(is_apt).or_else(|| implied().filter(is_apt)).map(field)
    }

    fn group_column(&self) -> Option<usize> {
        let sentence = self.scene.sentence;
        let is_group = |column: &usize| {
            !self.is_tested(*column) && (!self.table.is_numeric(*column) || self.is_label(*column))
        };
        let asked = self
            .named
            .iter()
            .filter(|(_, word)| {
                sentence.follows(word.index, "which|what|each|by|unique|common|top")
            })
            .map(|own| own.0)
            .find(|column| !self.is_tested(*column));
        asked.or_else(|| self.named.iter().map(|own| own.0).chain(self.implied()).find(is_group))
    }

    /// "Over 900", "before 2024-03-01". Gives the words that were the limits.
    fn add_comparisons(&mut self) -> Vec<usize> {
        let sentence = self.scene.sentence;
        let mut limits = Vec::new();
        for word in sentence
            .words
            .iter()
            .filter(|word| word.text.contains(char::is_numeric) || word.count().is_some())
        {
            let comparisons =
                [("at least|since", ">="), ("at most", "<="), ("more", ">"), ("less", "<")];
            let after = sentence
                .is_at(word.index + 1, "or more|or higher|or above")
                .then_some(">=")
                .or(sentence.is_at(word.index + 1, "or less|or fewer|or below").then_some("<="));
            let Some(comparison) = comparisons
                .iter()
                .find(|(cues, _)| sentence.follows(word.index, cues))
                .map(|own| own.1)
                .or(after)
            else {
                continue;
            };
            let nearest = self
                .named
                .iter()
                .filter(|own| self.table.is_numeric(own.0) && !self.is_label(own.0))
                .min_by_key(|own| own.1.index.abs_diff(word.index));
            let test = match word.quantity() {
                Some((number, _)) => nearest
                    .map(|own| field(own.0))
                    .or_else(|| self.amount())
                    .map(|amount| (amount, number.to_string())),
                None => self
                    .called("date|day|time")
                    .map(|column| (field(column), awk_string(&word.text))),
            };
            if let Some((amount, limit)) = test {
                self.tests.push((
                    amount[1..].parse::<usize>().unwrap_or(1) - 1,
                    format!("{amount}{comparison}{limit}"),
                ));
                limits.push(word.index);
            }
        }
        limits
    }

    /// "Active", "without an email", "out of stock".
    fn add_flags(&mut self) {
        for (column, word) in self.named.clone() {
            let sentence = self.scene.sentence;
            let is_lacking = sentence
                .follows(word.index, "not|empty|out of|zero|don't have|doesn't have|not yet")
                || sentence.is_at(word.index + 1, "is missing|is empty|missing|empty|blank");
            let among = |values: &[&str]| {
                self.table.cells(column).find(|cell| values.contains(&cell.to_lowercase().as_str()))
            };
            let is_flag = self
                .table
                .cells(column)
                .all(|cell| TRUE.iter().chain(FALSE).any(|own| own.eq_ignore_ascii_case(cell)));
            let test = match among(TRUE).filter(|_| is_flag) {
                Some(yes) => format!(
                    "{}{}{}",
                    field(column),
                    if is_lacking { "!=" } else { "==" },
                    awk_string(yes)
                ),
                None if is_lacking => format!(
                    "{}=={}",
                    field(column),
                    awk_string(
                        among(&["", "na", "n/a", "nan"]).or(among(&["0"])).unwrap_or_default()
                    )
                ),
                None => continue,
            };
            self.tests.extend((!self.is_tested(column)).then_some((column, test)));
        }
    }

    /// A word that some cells are, or have.
    fn add_value(&mut self, needle: &Needle) {
        let (table, sentence) = (&self.table, self.scene.sentence);
        let mut columns: Vec<_> = (0..table.names.len()).collect();
        // In "room 12", the word before says which column.
        columns.sort_by_key(|column| {
            !self
                .named
                .iter()
                .any(|own| own.0 == *column && own.1.index.abs_diff(needle.words.start) == 1)
        });
        let assigned =
            sentence.words[needle.words.start].text.split_once('=').map(|(_, value)| value);
        let is_said = |cell: &str| {
            needle.is_all_of(cell)
                || assigned.is_some_and(|value| value.eq_ignore_ascii_case(cell))
                || cell.contains(' ')
                    && needle.is_in(cell)
                    && sentence.text.to_lowercase().contains(&cell.to_lowercase())
        };
        let whole = columns
            .iter()
            .find_map(|&column| Some((column, table.cells(column).find(|cell| is_said(cell))?)));
        let is_column = self.named.iter().any(|own| own.1.index == needle.words.start);
        let partial = || {
            columns.iter().copied().find(|&column| {
                !table.is_numeric(column)
                    && table.cells(column).any(|cell| needle.is_in(cell))
                    && !table.cells(column).all(|cell| needle.is_in(cell))
            })
        };
        let (column, test) = match whole {
            Some((column, cell)) => (
                column,
                format!(
                    "{}{}{}",
                    field(column),
                    if needle.is_negated { "!=" } else { "==" },
                    awk_string(cell)
                ),
            ),
            None if is_column => return,
            None => {
                let Some(column) = partial() else { return };
                let pattern = needle
                    .pattern(&table.cells(column).collect::<Vec<_>>())
                    .0
                    .replace(r"\b", "")
                    .to_lowercase();
                (
                    column,
                    format!(
                        "tolower({}){}/{pattern}/",
                        field(column),
                        if needle.is_negated { "!~" } else { "~" }
                    ),
                )
            }
        };
        match self.tests.iter_mut().find(|own| own.0 == column) {
            Some((_, earlier))
                if earlier.contains(&test) || earlier.contains("==") && !test.contains("==") => {}
            Some((_, earlier)) if sentence.follows(needle.words.start, "or|and") => {
                *earlier += &format!(" || {test}")
            }
            Some(_) if test.contains("==") => {}
            _ => self.tests.push((column, test)),
        }
    }

    fn implied(&self) -> impl Iterator<Item = usize> {
        MEANINGS
            .iter()
            .filter(|(words, _)| self.scene.sentence.has(words))
            .filter_map(|(_, names)| self.called(names))
    }

    fn called(&self, names: &str) -> Option<usize> {
        names.split('|').find_map(|wanted| {
            self.table
                .names
                .iter()
                .position(|name| parts(name).any(|part| kinship(&stem(part), &stem(wanted)) > 0.0))
        })
    }

    fn is_tested(&self, column: usize) -> bool {
        self.tests.iter().any(|own| own.0 == column)
    }

    /// Whether its numbers name things, and measure none.
    fn is_label(&self, column: usize) -> bool {
        let is_id = parts(&self.table.names[column]).any(|part| {
            ["id", "no", "year", "day", "zip", "sku"].contains(&part.to_lowercase().as_str())
        });
        is_id || column == 0 && self.table.names.len() > 1
    }
}

fn field(column: usize) -> String {
    format!("${}", column + 1)
}

/// The column that the word names. Of `max_temp` and `min_temp`, the rest of the sentence tells which.
fn column(table: &Table, word: &Word, sentence: &Sentence) -> Option<usize> {
    let likeness = |name: &str, word: &Word| {
        let is_whole = name.eq_ignore_ascii_case(word.bare());
        if is_whole {
            2.0
        } else {
            parts(name).map(|part| kinship(&stem(part), &word.stem)).fold(0.0, f32::max)
        }
    };
    let is_operation = word.is("operation");
    let scored = table
        .names
        .iter()
        .enumerate()
        .filter(|(_, name)| likeness(name, word) > if is_operation { 1.5 } else { 0.0 });
    let score = |name: &str| {
        2.0 * likeness(name, word)
            + sentence.words.iter().map(|other| likeness(name, other)).sum::<f32>()
    };
    scored
        .rev()
        .max_by(|left, right| score(left.1).total_cmp(&score(right.1)))
        .map(|(index, _)| index)
}
