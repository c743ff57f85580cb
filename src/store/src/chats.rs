//! Chats and their messages.

use crate::{Database, Result};
use aish_protocol::Usage;
use rusqlite::params;

/// A message as it is kept.
pub struct StoredMessage {
    /// JSON, whose shape is the agent's.
    pub body: String,
    /// The model that wrote it, and the tokens that this took.
    pub cost: Option<(String, Usage)>,
}

impl Database {
    pub fn create_chat(&self, title: &str, directory: &str) -> Result<i64> {
        let insert = "INSERT INTO chats (title, directory, updated) VALUES (?, ?, unixepoch())";
        Ok(self.connection.prepare_cached(insert)?.insert([title, directory])?)
    }

    pub fn has_chat(&self, chat: i64) -> Result<bool> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM chats WHERE id = ?")?.exists([chat])?)
    }

    /// Saves all of the messages or none.
    pub fn append_messages(&self, chat: i64, messages: &[StoredMessage]) -> Result<()> {
        let transaction = self.write()?;
        for message in messages {
            let insert = "INSERT INTO messages (chat, body) VALUES (?, ?)";
            transaction.prepare_cached(insert)?.execute(params![chat, message.body])?;
            if let Some((model, usage)) = &message.cost {
                self.add_usage(model, usage)?;
            }
        }
        transaction.execute("UPDATE chats SET updated = unixepoch() WHERE id = ?", [chat])?;
        Ok(transaction.commit()?)
    }

    /// The bodies of a chat's messages, oldest first.
    pub fn messages(&self, chat: i64) -> Result<Vec<String>> {
        self.rows("SELECT body FROM messages WHERE chat = ? ORDER BY id", [chat], |row| row.get(0))
    }

    fn add_usage(&self, model: &str, usage: &Usage) -> Result<()> {
        let upsert = "INSERT INTO usage VALUES (date('now', 'localtime'), ?1, 1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE
            SET steps = steps + 1, input = input + ?2, cached = cached + ?3, output = output + ?4";
        let [input, cached, output] =
            [usage.input, usage.cached, usage.output].map(|n| u32::try_from(n).unwrap_or(0));
        self.connection.prepare_cached(upsert)?.execute(params![model, input, cached, output])?;
        Ok(())
    }
}
