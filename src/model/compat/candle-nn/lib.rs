//! candle-nn 0.11, but that a large embedding takes half the memory on a processor.

use candle::{DType, Result, Tensor};
pub use newer::*;

/// A model with fewer may be left unquantised, and then multiplies by its embedding as it is.
const MANY_WEIGHTS: usize = 200_000_000;

/// Models are published as bf16, so that holds all there is. A processor computes in f32.
#[derive(Clone, Debug)]
pub struct Embedding(newer::Embedding);

impl Embedding {
    pub fn new(table: Tensor, width: usize) -> Self {
        let is_large = table.device().is_cpu() && table.elem_count() >= MANY_WEIGHTS;
        let halved = is_large.then(|| table.to_dtype(DType::BF16).ok()).flatten();
        Self(newer::Embedding::new(halved.unwrap_or(table), width))
    }
}

impl std::ops::Deref for Embedding {
    type Target = newer::Embedding;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Module for Embedding {
    fn forward(&self, tokens: &Tensor) -> Result<Tensor> {
        let rows = self.0.forward(tokens)?;
        if rows.device().is_cpu() { rows.to_dtype(DType::F32) } else { Ok(rows) }
    }
}

pub fn embedding(height: usize, width: usize, weights: VarBuilder) -> Result<Embedding> {
    newer::embedding(height, width, weights).map(Embedding)
}
