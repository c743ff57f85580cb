//! A file as a table: CSV and its kin, or JSON records.

use crate::local::harness::quoting::{self, word};
use crate::local::harness::scene::Scene;
use serde_json::Value;

/// Blanks the separators inside quotes and drops the quotes, so that awk sees the same cells as a spreadsheet.
const UNQUOTE: &str = r#"sed -E ':a; s/^(([^"]*"[^"]*")*[^"]*"[^",]*),/\1 /; ta; s/["\r]//g'"#;

pub struct Table {
    pub names: Vec<String>,
    /// All of a small table's, or else a sample.
    pub rows: Vec<Vec<String>>,
    /// The start of a command, up to awk's program.
    pub awk: String,
    /// What follows the program.
    pub input: String,
    pub separator: char,
    pub has_header: bool,
    path: String,
}

impl Table {
    pub fn new(scene: &Scene) -> Option<Table> {
        let file = scene.file()?;
        let path = quoting::path(&file.path);
        match file.name_parts().1.to_lowercase().as_str() {
            "csv" | "tsv" => Table::separated(
                &scene.sample(file)?,
                path,
                scene.text(file).is_none_or(|text| !text.contains('\r')),
            ),
            "jsonl" | "ndjson" => Table::of_records(
                &scene
                    .sample(file)?
                    .iter()
                    .filter_map(|line| serde_json::from_str(line).ok())
                    .collect::<Vec<_>>(),
                "",
                path,
            ),
            "json" => {
                let whole: Value =
                    serde_json::from_str(scene.text(file)?.trim_start_matches('\u{feff}')).ok()?;
                let is_records = |value: &Value| {
                    value.as_array().is_some_and(|all| all.len() > 1 && all[0].is_object())
                };
                let (place, records) = match &whole {
                    Value::Object(fields) => {
                        // A question about one of the other fields is not about the records.
                        let is_asked =
                            |name: &str| scene.needles().iter().any(|needle| needle.is_in(name));
                        let (name, records) = fields
                            .iter()
                            .filter(|(name, value)| is_records(value) || is_asked(name))
                            .max_by_key(|(name, _)| is_asked(name))?;
                        (format!("{}[] | ", member(name)), records)
                    }
                    records => (".[] | ".into(), records),
                };
                Table::of_records(records.as_array()?, &place, path)
            }
            _ => None,
        }
    }

    fn separated(lines: &[&str], path: String, is_unix: bool) -> Option<Table> {
        let separator = [',', ';', '\t', '|']
            .into_iter()
            .max_by_key(|own| lines.first().map(|header| header.matches(*own).count()))?;
        let text = lines.join("\n");
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator as u8)
            .flexible(true)
            .from_reader(text.as_bytes());
        let cells = |record: &csv::StringRecord| {
            record.iter().map(|cell| cell.replace(separator, " ")).collect::<Vec<_>>()
        };
        let names = cells(reader.headers().ok()?);
        // A first row with a figure or a sentence in it is data, and no header.
        names
            .iter()
            .all(|name| name.parse::<f64>().is_err() && name.matches([' ', '-']).count() < 2)
            .then_some(())?;
        let rows = reader
            .records()
            .flatten()
            .map(|record| cells(&record))
            .filter(|row| row.len() == names.len())
            .collect();
        let awk = format!("awk -F{}", word(&separator.escape_default().to_string()));
        let (awk, input) = match (text.contains('"'), is_unix) {
            (true, _) => (
                format!("{} {path} | {awk}", UNQUOTE.replace(',', &separator.to_string())),
                String::new(),
            ),
            (false, false) => (format!(r"tr -d '\r' < {path} | {awk}"), String::new()),
            (false, true) => (awk, path.clone()),
        };
        Some(Table { names, rows, awk, input, separator, has_header: true, path })
    }

    fn of_records(records: &[Value], place: &str, path: String) -> Option<Table> {
        let mut names: Vec<String> = records
            .iter()
            .filter_map(Value::as_object)
            .flat_map(|fields| fields.keys().cloned())
            .collect();
        names.sort();
        names.dedup();
        let cell = |value: &Value| {
            value.as_str().map_or_else(
                || if value.is_null() { String::new() } else { value.to_string() },
                str::to_owned,
            )
        };
        let rows = records
            .iter()
            .map(|record| names.iter().map(|name| cell(&record[name])).collect())
            .collect();
        let members: Vec<_> = names.iter().map(|name| member(name)).collect();
        let program =
            format!("{place}[{}] | map(scalars, (iterables | tojson)) | @tsv", members.join(", "));
        let awk = format!(r"jq -r {} {path} | awk -F'\t'", word(&program));
        (!names.is_empty()).then_some(Table {
            names,
            rows,
            awk,
            input: String::new(),
            separator: '\t',
            has_header: false,
            path,
        })
    }

    pub fn header_command(&self) -> Option<String> {
        self.has_header.then(|| format!("head -n 1 {}", self.path))
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row[column].as_str())
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        let mut filled = self
            .cells(column)
            .map(str::trim)
            .filter(|cell| !["", "NA", "N/A", "NaN"].contains(cell))
            .peekable();
        filled.peek().is_some() && filled.all(|cell| cell.parse::<f64>().is_ok())
    }

    pub fn repeats(&self, column: usize) -> bool {
        self.cells(column).collect::<std::collections::HashSet<_>>().len() < self.rows.len()
    }
}

fn member(name: &str) -> String {
    let is_plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|one| one.is_ascii_alphanumeric() || one == '_');
    if is_plain { format!(".{name}") } else { format!(".[{}]", Value::from(name)) }
}
