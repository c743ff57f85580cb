//! `llama-peer MODEL.gguf READ WRITTEN` loads the model. Then, for each line of its input, it reads
//! READ new tokens, writes WRITTEN, and prints the seconds that each part took.

use std::io::stdin;
use std::num::NonZeroU32;
use std::time::Instant;

use anyhow::{Result, bail};
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path, read, written] = &arguments[..] else { bail!("expected MODEL.gguf READ WRITTEN") };
    let (read, written): (i32, i32) = (read.parse()?, written.parse()?);
    let mut backend = LlamaBackend::init()?;
    backend.void_logs();
    let model = LlamaModel::load_from_file(&backend, path, &Default::default())?;
    let threads = std::thread::available_parallelism()?.get().try_into()?;
    let parameters = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new((read + written).try_into()?))
        .with_n_threads(threads)
        .with_n_threads_batch(threads);
    let mut context = model.new_context(&backend, parameters)?;
    // Which tokens they are makes no difference to the time.
    let prompt: Vec<_> = (0..read).map(|index| LlamaToken(100 + index)).collect();
    let mut batch = LlamaBatch::new(prompt.len(), 1);
    let mut sampler = LlamaSampler::greedy();
    for line in stdin().lines() {
        line?;
        context.clear_kv_cache();
        let started = Instant::now();
        batch.clear();
        batch.add_sequence(&prompt, 0, false)?;
        context.decode(&mut batch)?;
        let mut token = sampler.sample(&context, read - 1);
        let reading = started.elapsed();
        for position in read..read + written - 1 {
            batch.clear();
            batch.add(token, position, &[0], true)?;
            context.decode(&mut batch)?;
            token = sampler.sample(&context, 0);
        }
        println!("{} {}", reading.as_secs_f64(), (started.elapsed() - reading).as_secs_f64());
    }
    Ok(())
}
