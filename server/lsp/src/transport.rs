//! Runs the service over standard input and output.

use std::{
    future::poll_fn,
    io::{self, BufReader},
    process::ExitCode,
    thread,
};

use futures::{SinkExt, StreamExt};
use phog_ide::Models;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc;
use tower_lsp_server::{
    LspService,
    jsonrpc::{Error, Id, Request, Response},
};
use tower_service::Service;

use crate::{
    framing::{self, Frame},
    server::Server,
    uri,
};

/// Serves one client. The status is 0 if that asked for a shutdown before it left, as LSP specifies.
pub fn serve(models: Models) -> io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let code = runtime.block_on(run(models));
    // Nobody is left to take the answers that are still being worked on.
    runtime.shutdown_background();
    Ok(code)
}

async fn run(models: Models) -> ExitCode {
    let (sender, mut frames) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut input = BufReader::with_capacity(1 << 16, io::stdin());
        while let Ok(Some(frame)) = framing::read(&mut input) {
            let _ = sender.send(frame);
        }
    });
    let (mut service, socket) = LspService::build(|client| Server::new(client, models))
        .custom_method("textDocument/inlineCompletion", Server::inline_completion)
        .finish();
    let (requests, mut responses) = socket.split();
    tokio::spawn(requests.for_each(async |request| send(&request)));

    let mut code = ExitCode::FAILURE;
    while let Some(frame) = frames.recv().await {
        let mut message = match frame {
            Frame::Message(message) => message,
            Frame::Unreadable(reason) => {
                refuse(Id::Null, Error { message: reason.into(), ..Error::parse_error() });
                continue;
            }
        };
        if message.get("method").is_none() {
            match serde_json::from_value(message) {
                Ok(response) => drop(responses.send(response).await),
                Err(_) => refuse(Id::Null, Error::invalid_request()),
            }
            continue;
        }
        uri::escape_all(&mut message);
        let id = message.get("id").cloned().unwrap_or(Value::Null);
        let Ok(request) = serde_json::from_value::<Request>(message) else {
            refuse(serde_json::from_value(id).unwrap_or(Id::Null), Error::invalid_request());
            continue;
        };
        match request.method() {
            "exit" => break,
            "shutdown" => code = ExitCode::SUCCESS,
            _ => {}
        }
        if poll_fn(|context| service.poll_ready(context)).await.is_err() {
            break;
        }
        // Handlers apply edits and take snapshots before they first wait, so polling each once keeps those in order.
        let mut reply = service.call(request);
        match poll_fn(|context| std::task::Poll::Ready(reply.as_mut().poll(context))).await {
            std::task::Poll::Ready(reply) => {
                reply.into_iter().flatten().for_each(|response| send(&response))
            }
            std::task::Poll::Pending => drop(tokio::spawn(async {
                reply.await.into_iter().flatten().for_each(|response| send(&response))
            })),
        }
    }
    code
}

fn refuse(id: Id, error: Error) {
    tracing::warn!("refused a message: {}", error.message);
    send(&Response::from_error(id, error));
}

/// Input is read on a thread of its own, so a client that is slow to read cannot block both sides.
fn send(message: &impl Serialize) {
    if let Err(error) = framing::write(&mut io::stdout().lock(), message) {
        tracing::debug!("cannot write to the client: {error}");
    }
}
