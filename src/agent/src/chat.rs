//! The chat under way: in memory for the model, and in the database after every step.

use crate::Result;
use crate::conversation::{Message, Reply};
use aish_protocol::{Outcome, Question, ToolResult};
use aish_store::{Database, Error, Home, StoredMessage};

/// The id of a chat that the database would not take. A full disk must not silence the agent that
/// is asked why the disk is full.
const UNSAVED: i64 = 0;

const TITLE_LENGTH: usize = 60;

pub struct Chat {
    pub id: i64,
    /// What the model is shown, which may be cut to fit its window. The database keeps all of it.
    pub messages: Vec<Message>,
    database: Option<Database>,
    unsaved: Vec<StoredMessage>,
    fault: Option<Error>,
}

impl Chat {
    /// The chat `wanted`, which `current` may already be. If it is gone, a new one is begun.
    pub fn open(
        home: &Home,
        current: Option<Chat>,
        wanted: Option<i64>,
        question: &Question,
    ) -> Result<Chat> {
        let mut chat =
            Chat { id: UNSAVED, messages: vec![], database: None, unsaved: vec![], fault: None };
        match current {
            Some(current) if Some(current.id) == wanted && current.exists() => return Ok(current),
            current => chat.database = current.and_then(|current| current.database),
        }
        match chat.load_or_create(home, wanted, question) {
            Err(error @ Error::NewerSchema { .. }) => return Err(error.into()),
            result => chat.fault = result.err(),
        }
        Ok(chat)
    }

    fn exists(&self) -> bool {
        let database = self.database.as_ref().filter(|_| self.id != UNSAVED);
        database.is_none_or(|database| database.has_chat(self.id).unwrap_or(true))
    }

    fn load_or_create(
        &mut self,
        home: &Home,
        wanted: Option<i64>,
        question: &Question,
    ) -> aish_store::Result<()> {
        let database = self.database.take().map_or_else(|| Database::open(home), Ok)?;
        let database = self.database.insert(database);
        self.id = match wanted {
            Some(id) if database.has_chat(id)? => {
                let bodies = database.messages(id)?;
                self.messages = bodies.iter().flat_map(|body| serde_json::from_str(body)).collect();
                id
            }
            _ => {
                let directory = question.context.as_ref().map_or("", |context| &context.directory);
                database.create_chat(&title(&question.text), directory)?
            }
        };
        Ok(())
    }

    /// Adds the question that begins a turn, however the last turn ended.
    pub fn begin_turn(&mut self, question: Question) {
        self.messages = mend(std::mem::take(&mut self.messages));
        self.add(Message::User(question), None);
    }

    /// `model` is the one that wrote the message.
    pub fn add(&mut self, mut message: Message, model: Option<&str>) {
        // The context holds the last command's output, which is never written to disk.
        let context = message.as_question().and_then(|question| question.context.take());
        let body = serde_json::to_string(&message).expect("a message has only string keys");
        if let Some(question) = message.as_question() {
            question.context = context;
        }
        let cost = match (&message, model) {
            (Message::Assistant(reply), Some(model)) => Some((model.to_owned(), reply.usage)),
            _ => None,
        };
        self.messages.push(message);
        self.save(StoredMessage { body, cost });
    }

    /// What cannot be saved now is tried again with the next message.
    fn save(&mut self, message: StoredMessage) {
        let Some(database) = self.database.as_ref().filter(|_| self.id != UNSAVED) else { return };
        self.unsaved.push(message);
        self.fault = database.append_messages(self.id, &self.unsaved).err();
        if self.fault.is_none() {
            self.unsaved.clear();
        }
    }

    /// Why part of the chat is not in the database.
    pub fn take_fault(&mut self) -> Option<Error> {
        self.fault.take()
    }
}

fn title(question: &str) -> String {
    let first_line = question.lines().map(str::trim).find(|line| !line.is_empty());
    first_line.unwrap_or_default().chars().take(TITLE_LENGTH).collect()
}

/// Closes the turns that were stopped, failed or crashed. Servers refuse a call without a result
/// and a result without a call, and a model would take up a question that has no answer.
fn mend(messages: Vec<Message>) -> Vec<Message> {
    let mut mended = Vec::with_capacity(messages.len() + 1);
    let mut rest = messages.into_iter().peekable();
    while let Some(message) = rest.next() {
        let calls = match &message {
            Message::User(_) => Vec::new(),
            Message::Assistant(reply) => reply.calls.iter().map(|call| call.id.clone()).collect(),
            Message::Tool { .. } => continue,
        };
        mended.push(message);
        for id in calls {
            let answers =
                |m: &Message| matches!(m, Message::Tool { call_id, .. } if *call_id == id);
            mended.push(rest.next_if(answers).unwrap_or_else(|| {
                let remark = "The turn was stopped. This call may not have run.";
                Message::Tool {
                    call_id: id,
                    result: ToolResult::remark(Outcome::Interrupted, remark),
                }
            }));
        }
    }
    if matches!(mended.last(), Some(Message::User(_) | Message::Tool { .. })) {
        let text = "(This turn was stopped before I answered.)".into();
        mended.push(Message::Assistant(Reply { text, ..Reply::default() }));
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conversation::Call;

    #[test]
    fn every_call_ends_up_with_one_result() {
        let call = |id: &str| Call { id: id.into(), ..Call::default() };
        let result =
            |id: &str| Message::Tool { call_id: id.into(), result: ToolResult::succeeded("") };
        let mended = mend(vec![
            Message::User(Question::default()),
            result("stray"),
            Message::Assistant(Reply { calls: vec![call("a"), call("b")], ..Reply::default() }),
            result("a"),
        ]);
        assert_eq!((mended.len(), &mended[2]), (5, &result("a")));
        assert!(matches!(&mended[3], Message::Tool { call_id, .. } if call_id == "b"));
        assert_eq!(mend(mended.clone()), mended);
    }
}
