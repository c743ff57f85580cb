//! The thread that owns the models and takes requests in turn.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};

use anyhow::{Context, Result, anyhow};
use tokio::sync::oneshot;

use crate::embedder::Embedder;
use crate::generate::Generator;

/// Each is loaded by the first request that needs it.
#[derive(Default)]
pub struct Models {
    generator: Option<(PathBuf, Generator)>,
    embedder: Option<(PathBuf, Embedder)>,
}

impl Models {
    pub fn generator(&mut self, path: &Path) -> Result<&mut Generator> {
        loaded(&mut self.generator, path, Generator::load)
    }

    pub fn embedder(&mut self, path: &Path) -> Result<&mut Embedder> {
        loaded(&mut self.embedder, path, Embedder::load)
    }
}

fn loaded<'a, T>(
    slot: &'a mut Option<(PathBuf, T)>,
    path: &Path,
    load: fn(&Path) -> Result<T>,
) -> Result<&'a mut T> {
    let model = match slot.take().filter(|(current, _)| current == path) {
        Some((_, model)) => model,
        None => without_panic(|| load(path))
            .with_context(|| format!("cannot load {}", path.display()))?,
    };
    Ok(&mut slot.insert((path.to_owned(), model)).1)
}

/// mistralrs panics on many a malformed file.
fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!("{}", text.unwrap_or("the engine failed")))
    })
}

type Job = Box<dyn FnOnce(&mut Models) + Send>;

pub struct Worker {
    jobs: Sender<Job>,
}

impl Worker {
    pub fn spawn() -> Self {
        let (jobs, queue) = channel::<Job>();
        std::thread::spawn(move || {
            let mut models = Models::default();
            queue.into_iter().for_each(|job| job(&mut models));
        });
        Self { jobs }
    }

    /// Runs `work` after whatever was asked for earlier.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Models) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, outcome) = oneshot::channel();
        let _ = self.jobs.send(Box::new(move |models| {
            let _ = sender.send(without_panic(|| work(models)));
        }));
        outcome.await.context("the worker has stopped")?
    }
}
