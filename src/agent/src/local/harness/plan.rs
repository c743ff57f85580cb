//! Finding the command for one step of a request: an example filled in, or else the model's own.

use super::adapt::{self, Fit};
use super::check::{self, Command};
use super::examples::Example;
use super::items::{self, Item, Role};
use super::meaning::Encoder;
use super::retrieve::{self, Found};
use super::session::Session;
use super::turn::{Finding, Run, Turn};
use super::wording::{self, Kind};
use super::{draft, hints, referent};
use crate::Result;
use aish_syntax::quote;

const HEADER_REASON: &str = "see the table's columns";
const LOCATE_REASON: &str = "see where the file is";

/// An example is filled in only if it is this much like the request,
const ALIKE: f32 = 0.38;
/// and not this much less so than one that does not fit.
const BEHIND_THE_LIKEST: f32 = 0.22;
/// The model chooses among the fitting examples that are this close to the best.
const CLOSE: f32 = 0.03;
/// To change anything, an example must begin with the request's own verb, or be this much like it.
const SURE: f32 = 0.72;
const MOST_CHOICES: usize = 60;
const DRAFTS: usize = 3;

pub struct Step<'a> {
    pub turn: &'a Turn<'a>,
    pub clause: &'a str,
    /// The runs that did the steps before this one.
    pub done: &'a [&'a Run<'a>],
    referent: Option<Item>,
    pub found: Found,
}

impl<'a> Step<'a> {
    pub async fn new(
        turn: &'a Turn<'a>,
        clause: &'a str,
        done: &'a [&'a Run<'a>],
        encoder: &mut Encoder<'_>,
    ) -> Step<'a> {
        let referent = referent::of(turn, clause, done.last().copied());
        let mut words: Vec<_> = wording::words(clause).into_iter().map(str::to_owned).collect();
        if let Some(item) = &referent {
            words[item.span.start] =
                format!("{}{}", item.value, if item.role == Role::Folder { "/" } else { "" });
        }
        let found = retrieve::find(&words.join(" "), turn.place(), encoder).await;
        Step { turn, clause, done, referent, found }
    }

    /// A command, and its reason, to learn something that the step's own command depends on.
    pub fn preliminary(&self) -> Option<(String, &'static str)> {
        let is_first = |reason| self.turn.runs_for(reason).is_empty();
        let uses_columns = self.found.distinct(4).iter().any(|example| example.uses_columns());
        if let Some(table) = self.table().filter(|_| uses_columns && is_first(HEADER_REASON)) {
            return Some((format!("head -n 2 -- {}", quoted(&table)), HEADER_REASON));
        }
        let (_, name) = self.missing_file().filter(|_| is_first(LOCATE_REASON))?;
        Some((format!("find . -name {} -type f", quoted(name)), LOCATE_REASON))
    }

    /// A command that passes the checks and has not been tried, if there is one.
    pub async fn command(&self, session: &mut Session<'_>) -> Result<Option<String>> {
        if let Some((run, name)) = self.missing_file() {
            return Ok(self.located().map(|path| run.command.replacen(name, &quoted(path), 1)));
        }
        let items = self.items();
        let tried = self.turn.runs_for(self.clause).pop();
        let (examples, mut choices) = self.fillings(&items);
        if let Some(run) = tried {
            // An example that found nothing is believed; a second guess would be the wrong one.
            if run.finding() == Finding::Nothing && choices.contains(&run.command) {
                return Ok(None);
            }
            choices.retain(|choice| *choice != run.command);
        }
        if !choices.is_empty() {
            return draft::choose(session, self, &examples, choices).await;
        }
        // Where a command ran and did no good, one other idea is enough.
        for attempt in if tried.is_some() { 0..1 } else { 0..DRAFTS } {
            let examples = self.found.distinct(4 + attempt);
            let Some(text) = draft::write(session, self, &examples, attempt).await? else {
                continue;
            };
            let text = self.narrowed(&text);
            if tried.is_none_or(|run| run.command != text)
                && self.is_sound(&text, &items, &examples)
            {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    /// Whether some example accounts for every word of the step.
    pub fn is_routine(&self) -> bool {
        let (items, least) = (self.items(), ALIKE.max(self.found.likeness() - CLOSE * 3.0));
        let mut alike = self.found.ranked.iter().filter(|(likeness, _)| *likeness >= least);
        alike.any(|(_, example)| {
            adapt::fit(example, self.clause, &items).is_some_and(|fit| fit.is_exact)
        })
    }

    /// The examples that fit best, and all the commands that they give.
    fn fillings(&self, items: &[Item]) -> (Vec<&'static Example>, Vec<String>) {
        let fit = |&(likeness, example): &(f32, &'static Example)| {
            let fit = self.fit(example, likeness, items)?;
            Some((likeness - fit.penalty, example, fit.commands))
        };
        let mut fits: Vec<_> = self.found.ranked.iter().filter_map(fit).collect();
        fits.sort_by(|left, right| right.0.total_cmp(&left.0));
        let best = fits.first().map_or(0.0, |fit| fit.0);
        fits.retain(|fit| fit.0 >= ALIKE.max(best - CLOSE));
        let mut choices = Vec::new();
        for command in fits.iter().flat_map(|fit| &fit.2).map(|command| self.narrowed(command)) {
            if choices.len() < MOST_CHOICES && !choices.contains(&command) {
                choices.push(command);
            }
        }
        (fits.iter().map(|fit| fit.1).take(3).collect(), choices)
    }

    fn fit(&self, example: &Example, likeness: f32, items: &[Item]) -> Option<Fit> {
        let behind = self.found.likeness() - likeness;
        let is_sure = likeness >= SURE && behind <= CLOSE || example.shares_verb(self.clause);
        if behind > BEHIND_THE_LIKEST || example.changes_things() && !is_sure {
            return None;
        }
        let does_enough =
            |command: &Command| command.changes_things() || !wording::wants_change(self.clause);
        let is_apt = |command: Command| command.suits(self.clause) && does_enough(&command);
        let mut fit = adapt::fit(example, self.clause, items)?;
        fit.commands.retain(|text| Command::parse(text).is_some_and(is_apt));
        (!fit.commands.is_empty()).then_some(fit)
    }

    fn items(&self) -> Vec<Item> {
        let mut items = items::of(self.clause, self.turn.place().listing, self.header());
        items.extend(self.referent.clone());
        items
    }

    /// Whether the model's own command can run, has the user's names, and has none of an example's.
    fn is_sound(&self, text: &str, items: &[Item], examples: &[&Example]) -> bool {
        let Some(command) = Command::parse(text) else { return false };
        // A word may name a folder by chance, so only a change must have them all.
        let is_named = |item: &&Item| match item.role {
            Role::File | Role::Quoted => item.is_needed,
            Role::Folder | Role::Extension => item.is_needed && command.changes_things(),
            _ => false,
        };
        let known = format!("{} {}", self.turn.question.text, self.turn.place().listing.join(" "))
            .to_lowercase();
        let is_foreign = |own: &str| {
            own.len() > 2
                && own.contains(char::is_alphabetic)
                && !known.contains(&own.to_lowercase())
        };
        let mut particulars = examples.iter().flat_map(|example| example.particulars());
        command.suits(self.clause)
            && items.iter().filter(is_named).all(|item| text.contains(&item.value))
            && !particulars.any(|own| text.contains(own) && is_foreign(own))
    }

    fn narrowed(&self, command: &str) -> String {
        check::avoiding_git_folder(command, self.clause, self.turn.place().listing)
    }

    fn table(&self) -> Option<String> {
        hints::table(self.clause, self.turn.place().listing)
    }

    /// The first two lines of the table that the step is about.
    pub fn header(&self) -> Option<&str> {
        let table = self.table()?;
        let run = self
            .turn
            .runs_for(HEADER_REASON)
            .into_iter()
            .find(|run| run.command.contains(&table))?;
        (run.finding() == Finding::Success).then_some(&run.result.output)
    }

    /// The look that failed for want of a file that the user named, and that name.
    fn missing_file(&self) -> Option<(&Run<'_>, &str)> {
        let run = self.turn.runs_for(self.clause).pop().filter(|run| !run.changes_things())?;
        let complaint =
            Some(run.complaint()).filter(|complaint| complaint.contains("No such file"))?;
        let is_missing = |(word, kind): &(&str, Kind)| {
            *kind == Kind::File && !word.contains('/') && complaint.contains(word)
        };
        Some((run, wording::kinds(self.clause, &[]).into_iter().find(is_missing)?.0))
    }

    /// The one place where the missing file turned up.
    fn located(&self) -> Option<&str> {
        let run = self.turn.runs_for(LOCATE_REASON).pop()?;
        Some(run.result.output.trim()).filter(|path| path.starts_with("./") && !path.contains('\n'))
    }
}

fn quoted(text: &str) -> String {
    let mut quoted = Vec::new();
    quote::if_needed(&mut quoted, text.as_bytes(), true);
    String::from_utf8_lossy(&quoted).into_owned()
}
