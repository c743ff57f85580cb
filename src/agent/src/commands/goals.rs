//! `:goal`.

use super::{Lines, misuse, or_else, split};
use crate::Result;
use crate::knowledge::briefing::describe_goal;
use aish_protocol::Command;
use aish_store::Database;

const USAGE: &str = ":goal new TITLE | show [NUMBER] | status [TEXT] | link [TARGET] | milestone TEXT \
    | block REASON | unblock | complete | switch NUMBER";

pub fn goal(database: &Database, command: &Command) -> Result<Lines> {
    let number = |text: &str| text.parse::<i64>().map_err(|_| misuse(USAGE));
    match split(&command.arguments) {
        ("" | "show", "") => {}
        ("show", id) => return show(database, number(id)?),
        ("status", "") => return list(database),
        ("link", "") => {
            let chat = command.chat.ok_or("there is no chat to link; name a path or an address")?;
            database.add_goal_note("link", &format!("chat {chat}"))?;
        }
        ("unblock", "") => database.block_goal(None)?,
        ("complete", "") => {
            database.complete_goal()?;
            return Ok(vec!["the goal is complete".into()]);
        }
        (_, "") => return Err(misuse(USAGE)),
        ("new", title) => database.begin_goal(title)?,
        ("switch", id) => database.switch_goal(number(id)?)?,
        ("block", reason) => database.block_goal(Some(reason))?,
        (kind @ ("status" | "link" | "milestone"), text) => database.add_goal_note(kind, text)?,
        _ => return Err(misuse(USAGE)),
    }
    database
        .active_goal()?
        .map_or(Ok(vec!["no goal is active".into()]), |goal| show(database, goal.id))
}

fn show(database: &Database, id: i64) -> Result<Lines> {
    let goal = database.goals()?.into_iter().find(|goal| goal.id == id);
    Ok(describe_goal(database, &goal.ok_or_else(|| format!("there is no goal {id}"))?, usize::MAX)?)
}

fn list(database: &Database) -> Result<Lines> {
    let mut lines = Vec::new();
    for goal in database.goals()? {
        lines.extend(describe_goal(database, &goal, 0)?);
    }
    Ok(or_else(lines, "no goals"))
}
