//! The server's state, and the way from each LSP method to its handler.

use std::sync::{
    Arc, Mutex, MutexGuard, OnceLock, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use ls_types::*;
use phog_ide::{Host, Models, Snapshot};
use phog_syntax::{Encoding, ParseError};
use serde_json::Value;
use tower_lsp_server::{
    Client, LanguageServer,
    jsonrpc::{Error, Result},
};

use crate::{
    documents::{Document, Documents},
    handlers::{
        code_action, completion, configuration, hover, initialize, inlay_hint, inline_completion,
        sync,
    },
    indexer::Indexer,
    reporter::{Report, Reporter},
    settings::Settings,
};

pub struct Server {
    pub client: Client,
    pub host: Arc<Host>,
    pub documents: Documents,
    pub session: OnceLock<Session>,
    pub settings: Mutex<Settings>,
    /// What the last completion list was made from, so that an item can be explained when it is resolved.
    pub last_completion: Mutex<Option<completion::Origin>>,
}

/// What is settled by `initialize`.
pub struct Session {
    pub capabilities: ClientCapabilities,
    pub options: Value,
    pub encoding: Encoding,
    pub indexer: Indexer,
    pub reporter: Reporter,
}

/// What a handler computes with, off the runtime.
pub struct Job<'j> {
    pub document: &'j Document,
    pub snapshot: Snapshot<'j>,
    is_cancelled: &'j AtomicBool,
}

/// Cancelling a request only drops its future, and this tells the work that it started.
struct CancelOnDrop(Arc<AtomicBool>);

impl Server {
    pub fn new(client: Client, models: Models) -> Server {
        let host = Arc::new(Host::new(models));
        Server {
            client,
            host,
            documents: Documents::default(),
            session: OnceLock::new(),
            settings: Mutex::default(),
            last_completion: Mutex::default(),
        }
    }

    pub fn session(&self) -> &Session {
        self.session.get().expect("the service lets nothing through before `initialize`")
    }

    pub fn settings(&self) -> Settings {
        *lock(&self.settings)
    }

    /// The service's trait has no method for this request.
    pub async fn inline_completion(
        &self,
        params: InlineCompletionParams,
    ) -> Result<Option<Vec<InlineCompletionItem>>> {
        inline_completion::handle(self, params).await
    }

    /// Runs `work` off the runtime. A file past a limit gets no answer and one message; a panic is an error reply.
    pub async fn compute<T: Send + 'static>(
        &self,
        document: Option<Document>,
        work: impl FnOnce(Job) -> std::result::Result<Option<T>, ParseError> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(document) = document else { return Ok(None) };
        let (host, others, precedence) = (
            self.host.clone(),
            self.documents.edited_beside(&document),
            self.session().indexer.hold_back(),
        );
        let (path, cancel) = (document.file.path().clone(), CancelOnDrop(Arc::default()));
        let is_cancelled = cancel.0.clone();
        let task = tokio::task::spawn_blocking(move || {
            let _precedence = precedence;
            // Edits reach the index when another file needs them, and not at each keystroke.
            for other in others.iter().filter(|other| host.contains(other.file.path())) {
                // One that is past a limit says so when it is asked about.
                let _ = host.insert_open(&other.file, &other.text);
            }
            let job = Job {
                document: &document,
                snapshot: Snapshot { host: &host, file: &document.file, text: &document.text },
                is_cancelled: &is_cancelled,
            };
            if job.is_wanted() { work(job) } else { Ok(None) }
        });
        match task.await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(refusal)) => {
                self.session()
                    .reporter
                    .send(Report::Warning(format!("phog skips {path}: {refusal}.")));
                Ok(None)
            }
            Err(panic) => {
                tracing::error!("a request in {path} failed: {panic}");
                Err(Error {
                    message: format!("phog failed: {panic}").into(),
                    ..Error::internal_error()
                })
            }
        }
    }
}

impl Job<'_> {
    pub fn is_wanted(&self) -> bool {
        !self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(initialize::handle(self, params))
    }

    async fn initialized(&self, _: InitializedParams) {
        configuration::handle(self, Value::Null).await;
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        configuration::handle(self, params.settings).await;
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        sync::change_folders(self, &params.event);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        sync::open(self, params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.documents.change(&params.text_document.uri, params.content_changes);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        sync::save(self, &params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        sync::close(self, &params.text_document.uri);
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        completion::handle(self, params).await
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        completion::resolve(self, item).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        code_action::handle(self, params).await
    }

    async fn inlay_hint_resolve(&self, hint: InlayHint) -> Result<InlayHint> {
        inlay_hint::resolve(self, hint).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        hover::handle(self, params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        inlay_hint::handle(self, params).await
    }
}
