//! The built-in model: its weights, its server, and the harness that makes a small model useful.

mod daemon;
mod encoder;
mod harness;
mod session;
mod speech;
mod weights;

pub use encoder::{can_embed, cosine, embed, fetch_embedder};
pub use harness::Command;
pub use speech::Whisper;

use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::link::Link;
use aish_protocol::Drafting;
use daemon::Daemon;
use harness::Course;
use session::Session;
use std::path::{Path, PathBuf};
use weights::Choice;

const COURSE: &str = "AISH_LOCAL_COURSE";

pub struct Local {
    daemon: Daemon,
    choice: Choice,
}

impl Local {
    pub fn new(model: Option<&str>) -> Result<Local> {
        Ok(Local { daemon: Daemon::new(), choice: Choice::parse(model)? })
    }

    pub fn name(&self) -> String {
        self.choice.name()
    }

    /// The tokens that the chat's messages may take. The harness picks from them what it needs.
    pub fn window(&self) -> usize {
        65_536
    }

    /// Has the model loaded, if it has been downloaded.
    pub async fn warm(&mut self) {
        if let Some(weights) = self.choice.ready() {
            let _ = self
                .daemon
                .post_and_leave(&harness::warming_request().to_json(&weights, true))
                .await;
        }
    }

    /// Lines for `:model`, each beginning with a model's name.
    pub fn models(&self) -> Vec<String> {
        weights::catalogue()
    }

    pub async fn reply(&mut self, prompt: &Prompt<'_>, link: &Link) -> Result<Reply> {
        let weights = self.weights(link, prompt.guessed).await?;
        harness::step(self.session(&weights, link), prompt, self.course()?).await
    }

    /// A command for the user's line, if the model has one.
    pub async fn draft(
        &self,
        prompt: &Prompt<'_>,
        drafting: Drafting,
        link: &Link,
    ) -> Result<Option<String>> {
        let weights = self.weights(link, prompt.guessed).await?;
        harness::offer(self.session(&weights, link), prompt, drafting).await
    }

    async fn weights(&self, link: &Link, guessed: bool) -> Result<PathBuf> {
        match self.choice.ready() {
            Some(weights) => Ok(weights),
            None => self.obtain(link, guessed).await,
        }
    }

    fn session<'a>(&'a self, weights: &'a Path, link: &'a Link) -> Session<'a> {
        Session { daemon: &self.daemon, weights, link, usage: Default::default() }
    }

    /// The models that aish suggests do best one command at a time. Any other is taken to be larger.
    fn course(&self) -> Result<Course> {
        match std::env::var(COURSE).unwrap_or_default().to_lowercase().as_str() {
            "" if weights::is_suggested(&self.name()) => Ok(Course::Commands),
            "commands" => Ok(Course::Commands),
            "" | "tools" => Ok(Course::Tools),
            other => Err(format!("{COURSE}: expected commands or tools, not {other:?}").into()),
        }
    }

    async fn obtain(&self, link: &Link, guessed: bool) -> Result<PathBuf> {
        Daemon::program()?;
        let weights = self.choice.obtain(link, guessed).await?;
        // Somebody with a model of their own has not asked for any download.
        if matches!(self.choice, Choice::Hub(_))
            && let Err(error) = fetch_embedder(link).await
        {
            link.notice(format!("going on without the sentence encoder: {error}"));
        }
        Ok(weights)
    }
}
