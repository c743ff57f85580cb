//! The loop: ask the model, have its calls run, and show it the results, until it answers.

mod limits;
pub mod window;

use crate::chat::Chat;
use crate::conversation::{Call, Message, Prompt, Reply};
use crate::link::Link;
use crate::provider::Provider;
use crate::tools::Toolbox;
use crate::{Error, Result};
use aish_protocol::{Ending, FromAgent, Outcome, Step, ToolResult, ToolSpec, Turn};
use limits::Limits;
use std::time::Instant;

const INSTRUCTIONS: &str = include_str!("../instructions.md");
const TERSE: &str = "- Answer in as few words as will do: the result alone, with no explanation.";

/// How the instructions have a model say that it did not succeed.
const GAVE_UP: &str = "Failed:";

/// How often a chat is halved for a server that finds it too long.
const HALVINGS: usize = 5;

pub(crate) struct Loop<'a> {
    link: &'a Link,
    provider: &'a mut Provider,
    chat: &'a mut Chat,
    toolbox: &'a mut Toolbox,
    instructions: String,
    tools: Vec<ToolSpec>,
    terse: bool,
    guessed: bool,
    /// The tokens that the messages may take.
    room: usize,
    /// The index of this turn's question among them.
    start: usize,
    limits: Limits,
}

impl<'a> Loop<'a> {
    pub fn begin(
        link: &'a Link,
        provider: &'a mut Provider,
        chat: &'a mut Chat,
        toolbox: &'a mut Toolbox,
        turn: Turn,
    ) -> Self {
        let Turn { question, mut tools, terse, guessed, .. } = turn;
        tools.extend(toolbox.specs());
        let instructions = [INSTRUCTIONS, if terse { TERSE } else { "" }].concat();
        let fixed = instructions.len() + serde_json::to_string(&tools).map_or(0, |json| json.len());
        let room = provider.room(fixed / window::BYTES_PER_TOKEN);
        chat.begin_turn(question);
        // A turn that was stopped may have left some.
        link.take_steering();
        let (start, limits) = (chat.messages.len() - 1, Limits::default());
        Loop {
            link,
            provider,
            chat,
            toolbox,
            instructions,
            tools,
            terse,
            guessed,
            room,
            start,
            limits,
        }
    }

    pub async fn run(mut self) -> Result<Ending> {
        loop {
            let reply = self.step(false).await?;
            if reply.calls.is_empty() {
                let succeeded = !(reply.gave_up || reply.truncated || self.limits.any_declined());
                return Ok(if succeeded { Ending::Finished } else { Ending::Unfinished });
            }
            for call in reply.calls {
                let result = self.perform(&call).await?;
                self.limits.count_call(&call, &result);
                let interrupted = result.outcome == Outcome::Interrupted;
                self.chat.add(Message::Tool { call_id: call.id, result }, None);
                if interrupted {
                    return Ok(Ending::Cancelled);
                }
            }
            if let Some(reason) = self.limits.reached() {
                return self.wind_up(&reason).await;
            }
            self.steer();
        }
    }

    /// Adds what the user has typed meanwhile.
    fn steer(&mut self) {
        let lines = self.link.take_steering();
        if !lines.is_empty() {
            self.chat.add(Message::plain(lines.join("\n")), None);
        }
    }

    async fn wind_up(&mut self, reason: &str) -> Result<Ending> {
        self.link.notice(format!("stopping: {reason}"));
        let order = "Make no more calls in this turn. Say briefly what is done and what remains.";
        self.chat.add(Message::plain(format!("[aish: {reason}. {order}]")), None);
        self.step(true).await?;
        Ok(Ending::Unfinished)
    }

    async fn step(&mut self, must_answer: bool) -> Result<Reply> {
        let began = Instant::now();
        let mut reply = self.fitted_reply(must_answer).await?;
        let milliseconds = began.elapsed().as_millis() as u64;
        if must_answer {
            reply.calls.clear();
        }
        let is_answer = reply.calls.is_empty();
        self.link.send(&FromAgent::Step(Step { milliseconds, usage: reply.usage, is_answer }));
        self.limits.count_step();
        if reply.truncated {
            self.link.notice("the reply stopped at the model's limit of output");
        }
        if reply.calls.is_empty() && reply.text.trim().is_empty() {
            return Err("the model gave no answer".into());
        }
        reply.gave_up |= reply.text.trim_start_matches([' ', '\n', '*']).starts_with(GAVE_UP);
        self.give_unique_ids(&mut reply.calls);
        self.chat.add(Message::Assistant(reply.clone()), Some(&self.provider.name()));
        Ok(reply)
    }

    async fn fitted_reply(&mut self, must_answer: bool) -> Result<Reply> {
        let mut halvings = 0;
        loop {
            self.fit();
            let prompt = Prompt {
                instructions: &self.instructions,
                standing_orders: "",
                messages: &self.chat.messages,
                tools: &self.tools,
                must_answer,
                terse: self.terse,
                guessed: self.guessed,
            };
            let error = match self.provider.reply(&prompt, self.link).await {
                Err(error @ Error::TooLong(_)) if halvings < HALVINGS => error,
                Err(error) if self.drop_images(&error) => continue,
                result => return result,
            };
            let before = window::tokens(&self.chat.messages);
            (self.room, halvings) = (before / 2, halvings + 1);
            self.fit();
            if window::tokens(&self.chat.messages) == before {
                return Err(error);
            }
            self.link.notice("the chat is over the model's window; leaving part of it out");
        }
    }

    fn fit(&mut self) {
        let piped = |messages: &[Message], index| match &messages[index] {
            Message::User(question) => question.material.as_ref().map_or(0, String::len),
            _ => 0,
        };
        let whole = piped(&self.chat.messages, self.start);
        window::fit(&mut self.chat.messages, &mut self.start, self.room);
        let kept = piped(&self.chat.messages, self.start);
        if kept < whole {
            let part = format!("{kept} of its {whole} bytes, from both ends");
            self.link.notice(format!("the input is over the model's window; it is shown {part}"));
        }
    }

    /// An image that a server refuses would fail every later turn too, so a failure drops them.
    /// Says whether to try again: only if they were an earlier question's, and are the cause.
    fn drop_images(&mut self, error: &Error) -> bool {
        let mut dropped_from = None;
        for (index, message) in self.chat.messages.iter_mut().enumerate() {
            if message.as_question().is_some_and(|q| !std::mem::take(&mut q.images).is_empty()) {
                dropped_from = Some(index);
            }
        }
        matches!(error, Error::Blind(_)) && dropped_from.is_some_and(|index| index < self.start)
    }

    /// Some servers give no ids, or the same one every time. Others refuse a chat that has those.
    fn give_unique_ids(&self, calls: &mut [Call]) {
        let earlier = self.chat.messages.iter().filter_map(|message| match message {
            Message::Tool { call_id, .. } => Some(call_id.clone()),
            _ => None,
        });
        let mut used: std::collections::HashSet<_> = earlier.chain([String::new()]).collect();
        let mut number = used.len();
        for call in calls {
            while !used.insert(call.id.clone()) {
                (call.id, number) = (format!("call{number:05}"), number + 1);
            }
        }
    }

    async fn perform(&mut self, call: &Call) -> Result<ToolResult> {
        if let Some(reason) = self.limits.reached() {
            return Ok(ToolResult::failed(format!("Not run: {reason}.")));
        }
        let name = &call.name;
        let fault = match call.parse() {
            _ if !self.tools.iter().any(|tool| tool.name == *name) => {
                format!("called an unknown tool, {name:?}")
            }
            Err(reason) => format!("gave malformed arguments to {name}: {reason}"),
            Ok(call) => return self.toolbox.run(call).await,
        };
        self.link.notice(format!("the model {fault}"));
        Ok(ToolResult::failed(format!("Error: nothing ran, because you {fault}.")))
    }
}
