//! How close a request is to each example in meaning, where the sentence encoder is at hand.

use super::examples;
use super::terms::format_of;
use super::wording::{self, Kind};
use crate::local::daemon::Daemon;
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
    pub async fn likenesses(&mut self, request: &str, listing: &[String]) -> Option<Vec<f32>> {
        let wanted = self
            .daemon
            .embed(self.weights.as_ref()?, &[generalised(request, listing)])
            .await
            .ok()?
            .pop()?;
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
            examples::ALL.iter().map(|example| generalised(&example.pattern(), &[])).collect();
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
fn generalised(sentence: &str, listing: &[String]) -> String {
    let general = |(word, kind): (&str, Kind)| match kind {
        Kind::Plain => word.to_owned(),
        Kind::File => format!("{} file", format_of(word).unwrap_or("a")),
        Kind::Folder => "a folder".into(),
        Kind::Extension(_) => "txt".into(),
        Kind::Number(digits) => format!("5 {}", word.strip_prefix(&digits).unwrap_or_default()),
        Kind::Quoted => "xyz".into(),
    };
    let words = wording::kinds(wording::without_courtesy(sentence), listing);
    words.into_iter().map(general).collect::<Vec<_>>().join(" ")
}
