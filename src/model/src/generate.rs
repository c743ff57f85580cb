//! A loaded language model, and the answer to one chat request.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use mistralrs_core::llguidance::ParserFactory;
use mistralrs_core::{DefaultSchedulerMethod, MistralRs, MistralRsBuilder, SchedulerConfig};

use crate::api::{ChatRequest, FinishReason, Usage};
use crate::load::load;
use crate::picker::Picker;
use crate::prompt::{Prompter, shared_length};
use crate::sequence::Sequence;

/// Prompt and reply together. The attention cache takes up to 400 KB a token.
const CONTEXT_TOKENS: usize = 2048;
/// mistralrs cannot drop a prefix that it has kept, so further ones are read each time.
const KEPT_PREFIXES: usize = 2;

pub struct Generator {
    engine: Arc<MistralRs>,
    prompter: Prompter,
    grammars: Arc<ParserFactory>,
    endings: Vec<u32>,
    filler: u32,
    context_tokens: usize,
    kept: Vec<Vec<u32>>,
}

impl Generator {
    pub fn load(path: &Path) -> Result<Self> {
        let pipeline = load(path)?;
        let metadata = pipeline.blocking_lock().get_metadata();
        ensure!(!metadata.eos_tok.is_empty(), "the model names no token that ends a turn");
        let prompter = Prompter::new(pipeline.clone())?;
        let one_at_a_time = DefaultSchedulerMethod::Fixed(NonZeroUsize::MIN);
        let scheduler = SchedulerConfig::DefaultScheduler { method: one_at_a_time };
        let engine = MistralRsBuilder::new(pipeline, scheduler, false, None).build();
        Ok(Self {
            engine: futures::executor::block_on(engine),
            grammars: metadata.llg_factory.clone().context("the model does not generate text")?,
            endings: metadata.eos_tok.clone(),
            filler: *prompter.encode("a")?.last().context("the tokenizer is empty")?,
            context_tokens: metadata.max_seq_len.min(CONTEXT_TOKENS),
            prompter,
            kept: Vec::new(),
        })
    }

    /// Passes the reply to `emit` piece by piece, for as long as that returns true.
    pub fn answer(
        &mut self,
        request: &ChatRequest,
        mut emit: impl FnMut(String) -> bool,
    ) -> Result<(FinishReason, Usage)> {
        let started = Instant::now();
        let mut picker = Picker::new(request, &self.grammars, &self.endings)?;
        let (prompt, mut usage) = self.prepare(request)?;
        let limit = request.max_tokens.min(self.context_tokens - prompt.len());
        if limit == 0 {
            return Ok((FinishReason::Length, usage));
        }
        let mut sequence = Sequence::start(&self.engine, prompt, self.filler)?;
        let mut logits = sequence.next_logits()?;
        usage.prompt_seconds = started.elapsed().as_secs_f64();
        let mut bytes = Vec::new();
        let reason = loop {
            let Some(token) = picker.pick(logits)? else { break FinishReason::Stop };
            usage.completion_tokens += 1;
            bytes.extend(self.grammars.tok_env().tok_trie().decode_ext(&[token], false));
            if !emit(take_characters(&mut bytes)) || picker.is_complete() {
                break FinishReason::Stop;
            }
            if usage.completion_tokens == limit {
                break FinishReason::Length;
            }
            sequence.push(token);
            logits = sequence.next_logits()?;
        };
        usage.completion_seconds = started.elapsed().as_secs_f64() - usage.prompt_seconds;
        Ok((reason, usage))
    }

    /// The request's tokens, with its fixed part already read.
    fn prepare(&mut self, request: &ChatRequest) -> Result<(Vec<u32>, Usage)> {
        ensure!(!request.messages.is_empty(), "there are no messages");
        let prompt = self.prompter.tokens(&request.messages)?;
        let (length, limit) = (prompt.len(), self.context_tokens);
        ensure!(length < limit, "the prompt has {length} tokens, and the limit is {limit}");
        let mut usage = Usage { prompt_tokens: length, ..Usage::default() };
        let cached = self.kept.iter().map(|kept| shared_length(kept, &prompt)).max();
        usage.prompt_tokens_details.cached_tokens = cached.unwrap_or(0);
        if request.fixed_messages > 0 {
            let fixed = request
                .messages
                .get(..request.fixed_messages)
                .context("too many fixed messages")?;
            self.keep(&prompt[..self.prompter.fixed_length(fixed, &prompt)?])?;
        }
        Ok((prompt, usage))
    }

    fn keep(&mut self, prefix: &[u32]) -> Result<()> {
        let known = self.kept.iter().any(|kept| kept.starts_with(prefix));
        if known || prefix.is_empty() || self.kept.len() == KEPT_PREFIXES {
            return Ok(());
        }
        let mut sequence = Sequence::start(&self.engine, prefix.to_vec(), self.filler)?;
        sequence.next_logits()?;
        sequence.push(self.endings[0]);
        self.kept.push(prefix.to_vec());
        Ok(())
    }
}

/// Takes the text in `bytes`, leaving a last character that the next token will complete.
fn take_characters(bytes: &mut Vec<u8>) -> String {
    let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let unfinished = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    let rest = bytes.split_off(bytes.len() - if unfinished { tail.len() } else { 0 });
    String::from_utf8_lossy(&std::mem::replace(bytes, rest)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_between_tokens_is_held_back() {
        let mut bytes = b"a\xffb\xe2\x82".to_vec();
        assert_eq!(take_characters(&mut bytes), "a\u{fffd}b");
        bytes.push(0xac);
        assert_eq!(take_characters(&mut bytes), "€");
        assert!(bytes.is_empty());
    }
}
