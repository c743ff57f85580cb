//! Questions about a table. A small model writes SQL far better than awk, and `qry` runs it.

use super::command::path;
use super::condense::one_line;
use super::draft::{SYSTEM, ask, history};
use super::examples::has_phrase;
use super::turn::Turn;
use super::words::Word;
use super::{check, tree};
use crate::Result;
use crate::local::session::Session;

/// With nothing that means anything within the shell's double quotes, and no comment. The newline is
/// of one token with the semicolon, and without it the model would find no way to stop.
const REST_OF_QUERY: &str = r#"/(-?[^;`"$\\!-]|!=)+;\n\n?/"#;
/// A longer description takes too long to read.
const MOST_BYTES: usize = 1200;
/// `qry` holds a table in memory.
const LARGEST_FILE: u64 = 100 << 20;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    file: &'a str,
    name: &'a str,
    description: &'a str,
}

impl<'a> Table<'a> {
    /// None if the file turned out to be no table.
    pub fn of(file: &'a str, description: &'a str) -> Option<Table<'a>> {
        let name = description.strip_prefix("CREATE TABLE ")?.split(' ').next()?;
        (description.len() <= MOST_BYTES).then_some(Table { file, name, description })
    }

    /// SQLite would add up whatever digits each cell begins with.
    fn is_text_added(&self, sql: &str) -> bool {
        let names =
            self.description.lines().filter_map(|it| Some(it.split_once(" TEXT,")?.0.trim()));
        let mut sums = names.flat_map(|name| [format!("sum({name})"), format!("avg({name})")]);
        sums.any(|sum| sql.to_lowercase().contains(&sum))
    }

    /// Whether it leaves out a value from a column, though it is another that is seen to have it.
    fn is_astray(&self, sql: &str) -> bool {
        let (sql, description) = (sql.to_lowercase(), self.description.to_lowercase());
        let sql = sql.replace(" <> ", " != ").replace(" not like ", " != ");
        sql.match_indices(" != '").any(|(at, test)| {
            let column = format!("  {} ", sql[..at].rsplit([' ', '(']).next().unwrap_or_default());
            let value = sql[at + test.len()..].split('\'').next().unwrap_or_default();
            let mut having = description.lines().filter(|it| it.contains(&format!("'{value}'")));
            having.clone().next().is_some() && !having.any(|it| it.starts_with(&column))
        })
    }

    /// To SQL, an empty cell is the least of all, and neither equal nor unequal to anything.
    fn minding_blanks(&self, sql: String) -> String {
        if !self.description.contains("NULL\n") {
            return sql;
        }
        let is_ranked = sql.contains(" ORDER BY ") && !sql.contains("SELECT");
        let limit =
            if is_ranked && !sql.contains("NULLS") { " NULLS LAST LIMIT " } else { " LIMIT " };
        let sql = sql.replace(" <> ", " != ").replace(" != ''", " IS NOT NULL");
        sql.replace(" = ''", " IS NULL").replace(" != '", " IS NOT '").replace(" LIMIT ", limit)
    }
}

/// The command that describes the file, if the request may be a question about its rows.
pub fn describing(file: &tree::Entry, beginning: &str, request: &[Word]) -> Option<String> {
    let is_table = file.is_table() || file.extension() == "json" && beginning.starts_with('[');
    let is_of_rows = (check::only_asks(request) || !has_phrase("<change of rows>", request))
        && !has_phrase("<of a file as such>", request);
    (is_table && is_of_rows && file.bytes <= LARGEST_FILE)
        .then(|| format!("qry -c {}", path(&file.path)))
}

/// A command, and the probability that the model gave it. It errs differently in a list and alone.
pub async fn write(
    session: &mut Session<'_>,
    turn: &Turn<'_>,
    table @ Table { file, name, description }: Table<'_>,
    is_in_list: bool,
) -> Result<Option<(String, f64)>> {
    // Shown the file's name, the model selects from that.
    let request = one_line(&turn.question.text, usize::MAX).replace(file, name);
    let request = request.replace(file.rsplit('/').next().unwrap_or(file), name);
    let (order, list) = match is_in_list {
        true => (
            "Write the shortest SQLite query for each question.".into(),
            format!("-- all of it\nSELECT * FROM {name};\n-- {request}\n"),
        ),
        false => (format!("Write a simple SQLite query that answers: {request}"), String::new()),
    };
    let told = format!("```sql\n{}\n```\n{order}", description.trim_end());
    let told = [history(turn), vec![told]].concat().join("\n");
    let begun = format!("```sql\n{list}SELECT");
    let messages = vec![("system", SYSTEM.into()), ("user", told), ("assistant", begun)];
    let command = |rest: String| {
        let rest = Vec::from_iter(rest.trim_end_matches(';').lines().map(str::trim)).join(" ");
        format!("qry \"SELECT {}\" {}", table.minding_blanks(rest.trim().into()), path(file))
    };
    let written = ask(session, messages, REST_OF_QUERY).await?;
    let is_sound = |(sql, _): &(String, f64)| !table.is_text_added(sql) && !table.is_astray(sql);
    Ok(written.filter(is_sound).map(|(rest, it)| (command(rest), it)))
}
