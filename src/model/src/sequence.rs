//! One run of the model, advanced a token at a time.
//!
//! On a CPU, mistralrs keeps the attention cache of every sequence that ends and never evicts it,
//! at 200 MB or more each; it keeps none that is cancelled. So tokens are chosen on our side,
//! through a logits processor, and a sequence is only allowed to end when its cache is wanted.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use candle_core::Tensor;
use mistralrs_core::{
    CustomLogitsProcessor, MistralRs, NormalRequest, Request, RequestMessage, Response,
    SamplingParams,
};

pub struct Sequence {
    logits: Receiver<Tensor>,
    choices: Option<Sender<u32>>,
    responses: tokio::sync::mpsc::Receiver<Response>,
}

impl Sequence {
    /// Starts reading `prompt`. `filler` is any token of ordinary text: it is what a cancelled
    /// sequence says last.
    pub fn start(engine: &MistralRs, prompt: Vec<u32>, filler: u32) -> Result<Self> {
        let (logits_sender, logits) = channel();
        let (choices, choices_receiver) = channel();
        let (response_sender, responses) = tokio::sync::mpsc::channel(8);
        let greedy = SamplingParams { temperature: Some(0.0), ..SamplingParams::deterministic() };
        let prompt = RequestMessage::CompletionTokens(prompt);
        let mut request = NormalRequest::new_simple(prompt, greedy, response_sender, 0, None, None);
        request.is_streaming = true;
        let relay = Relay { logits: logits_sender, choices: Mutex::new(choices_receiver), filler };
        request.logits_processors = Some(vec![Arc::new(relay)]);
        let sent = engine.get_sender(None)?.blocking_send(Request::Normal(Box::new(request)));
        sent.map_err(|_| anyhow!("the engine has stopped"))?;
        Ok(Self { logits, choices: Some(choices), responses })
    }

    /// Waits for the scores of the next token.
    pub fn next_logits(&mut self) -> Result<Vec<f32>> {
        let logits = self.logits.recv();
        while let Ok(response) = self.responses.try_recv() {
            response.as_result().map_err(|error| anyhow!("{error}"))?;
        }
        Ok(logits.map_err(|_| anyhow!("the engine has stopped"))?.to_vec1()?)
    }

    pub fn push(&self, token: u32) {
        if let Some(choices) = &self.choices {
            // If the engine has gone, `next_logits` says so.
            let _ = choices.send(token);
        }
    }
}

impl Drop for Sequence {
    fn drop(&mut self) {
        // The engine cancels a sequence whose next token it cannot deliver.
        self.responses.close();
        self.choices = None;
        while self.logits.recv().is_ok() {}
    }
}

/// The engine's end of a [`Sequence`].
struct Relay {
    logits: Sender<Tensor>,
    choices: Mutex<Receiver<u32>>,
    filler: u32,
}

impl CustomLogitsProcessor for Relay {
    fn apply(&self, logits: &Tensor, _context: &[u32]) -> candle_core::Result<Tensor> {
        let _ = self.logits.send(logits.clone());
        let choice = self.choices.lock().ok().and_then(|choices| choices.recv().ok());
        let mut certain = vec![0f32; logits.elem_count()];
        certain[choice.unwrap_or(self.filler) as usize] = 1.0;
        Tensor::new(certain, logits.device())
    }
}
