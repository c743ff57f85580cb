//! Goals. At most one is active.

use crate::{Database, Error, Result};
use rusqlite::params;

const ACTIVE: &str = "state = 'active'";

#[derive(Debug)]
pub struct Goal {
    pub id: i64,
    pub title: String,
    /// `active`, `paused` or `complete`.
    pub state: String,
    pub blocker: Option<String>,
}

impl Database {
    /// Pauses the goal that was active.
    pub fn begin_goal(&self, title: &str) -> Result<()> {
        let transaction = self.write()?;
        self.pause_goal()?;
        transaction.execute("INSERT INTO goals VALUES (NULL, ?, 'active', NULL)", [title])?;
        Ok(transaction.commit()?)
    }

    pub fn switch_goal(&self, id: i64) -> Result<()> {
        let transaction = self.write()?;
        self.pause_goal()?;
        let missing = || Error::Invalid(format!("there is no goal {id}"));
        self.change("UPDATE goals SET state = 'active' WHERE id = ?", [id], missing)?;
        Ok(transaction.commit()?)
    }

    fn pause_goal(&self) -> Result<usize> {
        Ok(self
            .connection
            .execute(&format!("UPDATE goals SET state = 'paused' WHERE {ACTIVE}"), [])?)
    }

    pub fn complete_goal(&self) -> Result<()> {
        let update = format!("UPDATE goals SET state = 'complete', blocker = NULL WHERE {ACTIVE}");
        self.change(&update, [], none_active)
    }

    pub fn block_goal(&self, blocker: Option<&str>) -> Result<()> {
        self.change(&format!("UPDATE goals SET blocker = ? WHERE {ACTIVE}"), [blocker], none_active)
    }

    pub fn add_goal_note(&self, kind: &str, text: &str) -> Result<()> {
        let insert = format!(
            "INSERT INTO goal_notes (goal, kind, text) SELECT id, ?, ? FROM goals WHERE {ACTIVE}"
        );
        self.change(&insert, params![kind, text], none_active)
    }

    pub fn goals(&self) -> Result<Vec<Goal>> {
        self.goals_where("true ORDER BY id")
    }

    pub fn active_goal(&self) -> Result<Option<Goal>> {
        Ok(self.goals_where(ACTIVE)?.pop())
    }

    fn goals_where(&self, condition: &str) -> Result<Vec<Goal>> {
        self.rows(
            &format!("SELECT id, title, state, blocker FROM goals WHERE {condition}"),
            [],
            |row| {
                Ok(Goal {
                    id: row.get(0)?,
                    title: row.get(1)?,
                    state: row.get(2)?,
                    blocker: row.get(3)?,
                })
            },
        )
    }

    /// Each is a day, a kind and a text. Oldest first.
    pub fn goal_notes(&self, goal: i64) -> Result<Vec<(String, String, String)>> {
        let select = "SELECT date(time, 'unixepoch', 'localtime'), kind, text FROM goal_notes
            WHERE goal = ? ORDER BY id";
        self.rows(select, [goal], |row| row.try_into())
    }
}

fn none_active() -> Error {
    Error::Invalid("no goal is active; begin one with :goal new TITLE".into())
}
