//! How close a request is to each example in meaning, where the sentence encoder is at hand.

use super::examples;
use crate::local::daemon::Daemon;
use crate::local::harness::english::{Sentence, Word};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

pub struct Encoder<'a> {
    daemon: &'a Daemon,
    weights: Option<PathBuf>,
    /// The examples' vectors, end to end.
    vectors: Option<Vec<f32>>,
}

impl<'a> Encoder<'a> {
    pub fn new(daemon: &'a Daemon, weights: Option<PathBuf>) -> Self {
        Encoder { daemon, weights, vectors: None }
    }

    /// One cosine for each of [`examples::ALL`].
    pub async fn likenesses(&mut self, request: &Sentence) -> Option<Vec<f32>> {
        let wanted =
            self.daemon.embed(self.weights.as_ref()?, &[generalised(request)]).await.ok()?.pop()?;
        if self.vectors.is_none() {
            self.vectors = self.encode_examples(wanted.len()).await;
        }
        let cosine =
            |vector: &[f32]| vector.iter().zip(&wanted).map(|(left, right)| left * right).sum();
        Some(self.vectors.as_ref()?.chunks(wanted.len()).map(cosine).collect())
    }

    /// This takes some seconds, so the result is kept beside the encoder.
    async fn encode_examples(&self, width: usize) -> Option<Vec<f32>> {
        let weights = self.weights.as_ref()?;
        let sentences: Vec<_> =
            examples::ALL.iter().map(|example| generalised(&example.sentence())).collect();
        let mut hasher = DefaultHasher::new();
        sentences.hash(&mut hasher);
        let kept = weights.join(format!("examples-{:016x}.f32", hasher.finish()));
        let bytes = std::fs::read(&kept).unwrap_or_default();
        let vectors: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        if vectors.len() == sentences.len() * width {
            return Some(vectors);
        }
        let vectors = self.daemon.embed(weights, &sentences).await.ok()?.concat();
        let _ = aish_store::write_private(
            &kept,
            &vectors.iter().flat_map(|one| one.to_le_bytes()).collect::<Vec<_>>(),
        );
        (vectors.len() == sentences.len() * width).then_some(vectors)
    }
}

/// The sentence with its names and numbers replaced by their kinds, which is all that should count.
pub fn generalised(sentence: &Sentence) -> String {
    let general = |word: &Word| match (word.quantity(), word.text.rsplit_once('.')) {
        _ if !word.is_literal() => word.text.clone(),
        (Some((_, unit)), _) => format!("5 {unit}"),
        _ if word.text.ends_with('/') => "a folder".into(),
        (_, Some((_, format @ ("csv" | "log" | "json" | "gz" | "zip")))) => {
            format!("{format} file")
        }
        (_, Some(_)) if !word.is_quoted => "a file".into(),
        _ => "xyz".into(),
    };
    sentence.words.iter().map(general).collect::<Vec<_>>().join(" ")
}
