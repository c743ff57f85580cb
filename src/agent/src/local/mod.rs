//! The built-in model, which `aish-model` serves.

use crate::Result;
use crate::conversation::{Prompt, Reply};
use crate::link::Link;
use aish_store::Home;

pub struct Local;

impl Local {
    pub fn new(_home: &Home, _model: Option<&str>) -> Result<Local> {
        Err("this build has no local model; choose a backend with --backend".into())
    }

    /// The tokens that the chat's messages may take.
    pub fn window(&self) -> usize {
        4096
    }

    pub async fn warm(&mut self) {}

    /// Lines for `:model`, each beginning with a model's name.
    pub async fn models(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    pub async fn reply(&mut self, _prompt: &Prompt<'_>, _link: &Link) -> Result<Reply> {
        Err("this build has no local model".into())
    }
}
