//! Sentence vectors from a BERT encoder such as all-MiniLM-L6-v2, which mistralrs cannot run.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use tokenizers::{Encoding, Tokenizer, TruncationParams};

/// Sentence encoders are trained on no more than this.
const MAX_TOKENS: usize = 256;
const TOKENS_AT_ONCE: usize = MAX_TOKENS;

pub struct Embedder {
    model: BertModel,
    tokenizer: Tokenizer,
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Self> {
        let config: Config = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
        let weights = fs::read(folder.join("model.safetensors"))?;
        let weights = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?;
        let mut tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).map_err(|error| anyhow!(error))?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..Default::default() };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(|error| anyhow!(error))?;
        Ok(Self { model: BertModel::load(weights, &config)?, tokenizer })
    }

    /// For each text, the mean of its token vectors, scaled to length one.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let encodings = self.tokenizer.encode_batch_fast(texts.to_vec(), true);
        let encodings = encodings.map_err(|error| anyhow!(error))?;
        let mut all = Vec::from_iter(encodings.iter().map(Encoding::get_ids).enumerate());
        // Those of one length need no padding to go through together.
        all.sort_by_key(|(_, tokens)| tokens.len());
        let alike = all.chunk_by(|left, right| left.1.len() == right.1.len());
        let mut vectors = vec![Vec::new(); texts.len()];
        for batch in alike.flat_map(|all| all.chunks(TOKENS_AT_ONCE / all[0].1.len().max(1))) {
            let tokens = Tensor::new(Vec::from_iter(batch.iter().map(|it| it.1)), &Device::Cpu)?;
            let means = self.model.forward(&tokens, &tokens.zeros_like()?, None)?.mean(1)?;
            let scaled = means.broadcast_div(&means.sqr()?.sum_keepdim(1)?.sqrt()?)?;
            for ((index, _), vector) in batch.iter().zip(scaled.to_vec2()?) {
                vectors[*index] = vector;
            }
        }
        Ok(vectors)
    }
}
