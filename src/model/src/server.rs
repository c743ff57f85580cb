//! The HTTP endpoints, and when the server exits.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::{StreamExt, stream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::timeout;

use crate::api::{self, ChatRequest, EmbeddingRequest, Output};
use crate::listen::{PrivateListener, claim};
use crate::worker::Worker;

/// How long a cancelled request may keep the processor. Reading a prompt cannot be interrupted,
/// so past this the server exits instead.
const CANCEL_GRACE: Duration = Duration::from_millis(700);
/// Lets the last reply reach its client before the server exits.
const LAST_WRITE: Duration = Duration::from_millis(100);

struct Server {
    worker: Worker,
    /// One process only ever loads one language model, because unloading leaves memory behind.
    model: OnceLock<PathBuf>,
    /// Requests waiting or running.
    pending: watch::Sender<usize>,
    /// Another model was asked for: exit as soon as nothing is pending.
    retiring: AtomicBool,
    abort: Notify,
}

/// Counts a request as pending while it lives.
struct Pending(Arc<Server>);

impl Pending {
    fn new(server: &Arc<Server>) -> Self {
        server.pending.send_modify(|count| *count += 1);
        Self(server.clone())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.0.pending.send_modify(|count| *count -= 1);
    }
}

/// Serves until nothing has been asked for `idle`. Returns at once if another server has `socket`.
#[tokio::main(flavor = "current_thread")]
pub async fn serve(socket: &Path, idle: Duration) -> Result<()> {
    let cannot_listen = || format!("cannot listen on {}", socket.display());
    let Some(_claim) = claim(socket).with_context(cannot_listen)? else { return Ok(()) };
    let listener = PrivateListener::bind(socket).with_context(cannot_listen)?;
    let mut terminate = signal(SignalKind::terminate())?;
    let server = Arc::new(Server {
        worker: Worker::spawn(),
        model: OnceLock::new(),
        pending: watch::Sender::new(0),
        retiring: AtomicBool::new(false),
        abort: Notify::new(),
    });
    let routes = Router::new()
        .route("/v1/chat/completions", post(chat))
        .route("/v1/models", get(models))
        .route("/v1/embeddings", post(embeddings))
        .with_state(server.clone());
    tokio::select! {
        outcome = axum::serve(listener, routes) => outcome?,
        () = unneeded(&server, idle) => {}
        () = server.abort.notified() => {}
        _ = terminate.recv() => {}
    }
    Ok(())
}

async fn unneeded(server: &Server, idle: Duration) {
    let mut pending = server.pending.subscribe();
    loop {
        let _ = pending.wait_for(|count| *count == 0).await;
        let patience = if server.retiring.load(Ordering::Relaxed) { LAST_WRITE } else { idle };
        if timeout(patience, pending.changed()).await.is_err() {
            return;
        }
    }
}

async fn chat(State(server): State<Arc<Server>>, Json(request): Json<ChatRequest>) -> Response {
    if *server.model.get_or_init(|| request.model.clone()) != request.model {
        if !server.retiring.swap(true, Ordering::Relaxed) {
            server.pending.send_modify(|_| {});
        }
        return refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            "another model is loaded; this server is about to exit",
        );
    }
    let streaming = request.stream;
    let (sender, mut outputs) = mpsc::unbounded_channel();
    tokio::spawn(generate(Pending::new(&server), request, sender));
    let mut text = String::new();
    loop {
        match outputs.recv().await {
            None => return refusal(StatusCode::INTERNAL_SERVER_ERROR, "the worker has stopped"),
            Some(Output::Failed(message)) => return refusal(StatusCode::BAD_REQUEST, &message),
            Some(first) if streaming => return event_stream(first, outputs),
            Some(Output::Text(piece)) => text += &piece,
            Some(Output::Finished(summary)) => {
                return Json(api::completion(&text, &summary)).into_response();
            }
        }
    }
}

fn event_stream(first: Output, mut rest: mpsc::UnboundedReceiver<Output>) -> Response {
    let outputs =
        stream::iter([first]).chain(stream::poll_fn(move |context| rest.poll_recv(context)));
    let data = outputs
        .map(|output| output.to_chunk().to_string())
        .chain(stream::iter(["[DONE]".to_owned()]));
    Sse::new(data.map(|data| Ok::<_, std::convert::Infallible>(Event::default().data(data))))
        .into_response()
}

async fn generate(pending: Pending, request: ChatRequest, outputs: mpsc::UnboundedSender<Output>) {
    let server = &pending.0;
    // Whoever asks only to have the model loaded need not stay for the reply.
    let cancellable = request.max_tokens > 0;
    let pieces = outputs.clone();
    let mut answer = std::pin::pin!(server.worker.run(move |models| {
        anyhow::ensure!(!(cancellable && pieces.is_closed()), "cancelled");
        models
            .generator(&request.model)?
            .answer(&request, |text| pieces.send(Output::Text(text)).is_ok())
    }));
    tokio::select! {
        outcome = &mut answer => {
            let _ = outputs.send(match outcome {
                Ok(summary) => Output::Finished(summary),
                Err(error) => Output::Failed(format!("{error:#}")),
            });
        }
        () = outputs.closed(), if cancellable => {
            while timeout(CANCEL_GRACE, &mut answer).await.is_err() {
                if *server.pending.borrow() == 1 {
                    server.abort.notify_one();
                }
            }
        }
    }
}

async fn embeddings(
    State(server): State<Arc<Server>>,
    Json(request): Json<EmbeddingRequest>,
) -> Response {
    let _pending = Pending::new(&server);
    let texts = request.input.right_or_else(|text| vec![text]);
    let vectors = server.worker.run(move |models| models.embedder(&request.model)?.embed(&texts));
    match vectors.await {
        Ok(vectors) => Json(api::embeddings(&vectors)).into_response(),
        Err(error) => refusal(StatusCode::BAD_REQUEST, &format!("{error:#}")),
    }
}

async fn models(State(server): State<Arc<Server>>) -> Response {
    Json(api::models(server.model.get())).into_response()
}

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(api::error(message))).into_response()
}
