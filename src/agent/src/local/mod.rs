//! The built-in model: its weights, its server, and the harness that makes a small model useful.

mod daemon;
mod harness;
mod weights;

pub use harness::Command;

use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::link::Link;
use daemon::Daemon;
use harness::Session;
use std::path::PathBuf;
use weights::Choice;

const EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";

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
            let _ = self.daemon.post_and_leave(&harness::warming_request().to_json(&weights)).await;
        }
    }

    /// Lines for `:model`, each beginning with a model's name.
    pub async fn models(&self) -> Result<Vec<String>> {
        Ok(weights::catalogue())
    }

    pub async fn reply(&mut self, prompt: &Prompt<'_>, link: &Link) -> Result<Reply> {
        let weights = match self.choice.ready() {
            Some(weights) => weights,
            None => self.obtain(link, prompt.guessed).await?,
        };
        harness::step(Session::new(&self.daemon, &weights, embedder(), link), prompt).await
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

/// A vector of 384 numbers for each text, if the sentence encoder has been downloaded and works.
pub async fn embed(texts: &[String]) -> Option<Vec<Vec<f32>>> {
    Daemon::new().embed(&embedder()?, texts).await.ok()
}

fn embedder() -> Option<PathBuf> {
    Choice::parse(Some(EMBEDDER)).ok()?.ready()
}

/// Downloads the sentence encoder, which takes 90 MB.
pub async fn fetch_embedder(link: &Link) -> Result<()> {
    Daemon::program()?;
    Choice::parse(Some(EMBEDDER))?.obtain(link, false).await.map(drop)
}
