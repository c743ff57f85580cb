//! Local inference: mistralrs behind an OpenAI-style API on a private unix socket.

mod api;
mod embedder;
mod engine;
mod generate;
mod listen;
mod load;
#[cfg(target_arch = "x86_64")]
mod matrix;
mod picker;
mod prompt;
mod server;
mod speech;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

pub use load::quantise;
pub use server::serve;
pub use speech::transcribe;

/// Runs aish's local model. aish starts and stops it by itself.
#[derive(Parser)]
#[command(name = "aish-model", version)]
enum Action {
    /// Answer /v1/chat/completions and /v1/embeddings until idle
    Serve {
        /// The unix socket to listen on
        socket: PathBuf,
        /// Exit after this long without a request
        #[arg(long, default_value_t = 600)]
        idle_seconds: u64,
    },
    /// Write a 4-bit copy of a folder of safetensors weights
    Quantise { source: PathBuf, target: PathBuf },
    /// Turn 16-bit samples at 16 kHz on standard input into text, with the Whisper in a folder
    Transcribe { model: PathBuf },
}

/// The whole of the `aish-model` program.
pub fn main() -> ExitCode {
    let outcome = match Action::parse() {
        Action::Serve { socket, idle_seconds } => serve(&socket, Duration::from_secs(idle_seconds)),
        Action::Quantise { source, target } => quantise(&source, &target),
        Action::Transcribe { model } => transcribe(&model, std::io::stdin(), std::io::stdout()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("aish-model: {error:#}");
            ExitCode::FAILURE
        }
    }
}
