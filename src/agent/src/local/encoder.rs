//! The sentence encoder, by which texts are compared in meaning.

use super::daemon::Daemon;
use super::weights::Choice;
use crate::Result;
use crate::link::Link;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

const EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
const WIDTH: usize = 384;

/// A vector of [`WIDTH`] numbers for each text, if the sentence encoder has been downloaded and works.
pub async fn embed(texts: &[String]) -> Option<Vec<Vec<f32>>> {
    let vectors = Daemon::new().embed(&embedder()?, texts).await.ok()?;
    (vectors.len() == texts.len()).then_some(vectors)
}

/// The same for the harness's examples. They take some seconds, so the vectors are kept beside the
/// encoder, after a hash of the texts.
pub async fn embed_examples(texts: &[String], link: &Link) -> Option<Vec<Vec<f32>>> {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(texts).to_le_bytes();
    let file = embedder()?.join("examples.f32");
    let kept = std::fs::read(&file).unwrap_or_default();
    let numbers = kept.strip_prefix(&hash).unwrap_or_default().as_chunks().0;
    if numbers.len() == texts.len() * WIDTH {
        let vector = |all: &[[u8; 4]]| all.iter().copied().map(f32::from_le_bytes).collect();
        return Some(numbers.chunks(WIDTH).map(vector).collect());
    }
    link.progress("indexing the examples, once", None);
    let vectors = embed(texts).await?;
    let bytes = hash.into_iter().chain(vectors.iter().flatten().flat_map(|one| one.to_le_bytes()));
    // What cannot be kept is only made again.
    let _ = aish_store::write_private(&file, &Vec::from_iter(bytes));
    Some(vectors)
}

pub fn cosine(one: &[f32], other: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| f64::from(a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>());
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(f64::MIN_POSITIVE)
}

pub fn can_embed() -> bool {
    embedder().is_some()
}

fn embedder() -> Option<PathBuf> {
    Choice::parse(Some(EMBEDDER)).ok()?.ready()
}

/// Downloads the sentence encoder, which takes 90 MB.
pub async fn fetch_embedder(link: &Link) -> Result<()> {
    Daemon::program()?;
    Choice::parse(Some(EMBEDDER))?.obtain(link, false).await.map(drop)
}
