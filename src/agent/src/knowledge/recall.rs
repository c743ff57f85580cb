//! Searching memories, chats and history, with embeddings from `aish-model` where it has them.

use crate::{Result, local};
use aish_store::Database;

const HITS: u32 = 10;
const SHOWN_LENGTH: usize = 400;

/// How many new entries are embedded at a time. A search waits for one batch at most.
const BATCH: u32 = 64;

/// One line for each hit, best first.
pub async fn search(database: &Database, query: &str) -> Result<Vec<String>> {
    database.forget_expired()?;
    database.index_history()?;
    let meaning = local::embed(&[query.to_owned()]).await.and_then(|mut all| all.pop());
    if meaning.is_some() {
        embed_batch(database).await?;
    }
    let hits = database.search(query, meaning.as_deref(), HITS)?.into_iter().map(|hit| {
        let text: String = hit.text.chars().take(SHOWN_LENGTH).collect();
        format!("{:<10}  {:<9} {}", hit.day, hit.origin, text.replace('\n', " ⏎ "))
    });
    Ok(hits.collect())
}

/// Embeds the next entries that lack it, and says how many there were.
pub async fn embed_batch(database: &Database) -> Result<usize> {
    let (ids, texts): (Vec<_>, Vec<_>) = database.unembedded(BATCH)?.into_iter().unzip();
    if !texts.is_empty() {
        let vectors = local::embed(&texts).await.ok_or("aish-model gave no embeddings")?;
        database.save_embeddings(ids.into_iter().zip(vectors))?;
    }
    Ok(texts.len())
}
