//! How near a request is in meaning to skills and rules, where the sentence encoder is present.

use crate::local::{self, cosine};
use aish_store::Database;
use std::time::Duration;

/// The cosine from which a text is about what a request is.
pub const RELATED: f64 = 0.4;

/// How many texts are embedded at a time. A turn waits for one batch at most.
pub const BATCH: usize = 64;

/// The encoder reads no further than this.
const EMBEDDED_LENGTH: usize = 1000;

/// After this, a turn goes by words alone.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Each text's cosine with the request, or 0 where that is not known. The texts' vectors are kept.
pub async fn likenesses(request: &str, texts: &[String], database: Option<&Database>) -> Vec<f64> {
    let known = async {
        let database = database.filter(|_| !texts.is_empty() && local::can_embed())?;
        let mut vectors = database.kept_vectors(texts).ok()?;
        let missing = (0..texts.len()).filter(|&index| vectors[index].is_none()).take(BATCH);
        let missing = Vec::from_iter(missing);
        let mut made = embed(missing.iter().map(|&index| &*texts[index]).chain([request])).await?;
        let wanted = made.pop()?;
        // What cannot be kept is only made again.
        let _ = database.keep_vectors(missing.iter().map(|&index| &*texts[index]).zip(&made));
        missing.into_iter().zip(made).for_each(|(index, vector)| vectors[index] = Some(vector));
        Some(vectors.iter().map(|it| it.as_ref().map_or(0.0, |it| cosine(it, &wanted))).collect())
    };
    let known = tokio::time::timeout(TIME_LIMIT, known).await.ok().flatten();
    known.unwrap_or_else(|| vec![0.0; texts.len()])
}

pub async fn embed(texts: impl Iterator<Item = &str>) -> Option<Vec<Vec<f32>>> {
    let texts = Vec::from_iter(texts.map(|text| text.chars().take(EMBEDDED_LENGTH).collect()));
    local::embed(&texts).await
}
