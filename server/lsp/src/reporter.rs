//! Tells the client, in order, what happens in the background.

use std::collections::HashSet;

use ls_types::{
    ClientCapabilities, MessageType, ProgressParams, ProgressParamsValue, ProgressToken,
    WorkDoneProgress, WorkDoneProgressBegin, WorkDoneProgressEnd, WorkDoneProgressReport,
    notification::Progress,
};
use tokio::sync::mpsc::{self, UnboundedSender};
use tower_lsp_server::Client;

#[derive(Clone)]
pub struct Reporter(UnboundedSender<Report>);

pub enum Report {
    Indexing {
        done: usize,
        total: usize,
    },
    Indexed,
    /// Hints may be different now.
    Changed,
    /// Each text is shown once.
    Warning(String),
}

impl Reporter {
    pub fn start(client: Client, capabilities: &ClientCapabilities) -> Reporter {
        let shows_progress =
            capabilities.window.as_ref().and_then(|window| window.work_done_progress) == Some(true);
        let refreshes = capabilities
            .workspace
            .as_ref()
            .and_then(|workspace| workspace.inlay_hint.as_ref()?.refresh_support)
            == Some(true);
        let (sender, mut reports) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let (mut token, mut runs, mut warned) = (None, 0, HashSet::new());
            while let Some(report) = reports.recv().await {
                match report {
                    Report::Indexing { done: 0, total } if shows_progress => {
                        runs += 1;
                        let new = ProgressToken::String(format!("phog/indexing/{runs}"));
                        token =
                            client.create_work_done_progress(new.clone()).await.ok().map(|()| new);
                        let begin = WorkDoneProgressBegin {
                            title: "Indexing".into(),
                            cancellable: None,
                            message: Some(format!("{total} files")),
                            percentage: Some(0),
                        };
                        progress(&client, token.clone(), WorkDoneProgress::Begin(begin)).await;
                    }
                    Report::Indexing { done, total } => {
                        let step = WorkDoneProgressReport {
                            cancellable: None,
                            message: Some(format!("{done} of {total} files")),
                            percentage: Some((100 * done / total) as u32),
                        };
                        progress(&client, token.clone(), WorkDoneProgress::Report(step)).await;
                    }
                    Report::Indexed => {
                        progress(
                            &client,
                            token.take(),
                            WorkDoneProgress::End(WorkDoneProgressEnd::default()),
                        )
                        .await
                    }
                    Report::Changed if refreshes => {
                        let client = client.clone();
                        tokio::spawn(async move { client.inlay_hint_refresh().await });
                    }
                    Report::Warning(text) if warned.insert(text.clone()) => {
                        tracing::warn!("{text}");
                        client.show_message(MessageType::WARNING, text).await;
                    }
                    Report::Changed | Report::Warning(_) => {}
                }
            }
        });
        Reporter(sender)
    }

    pub fn send(&self, report: Report) {
        // The receiver only goes when the server exits.
        let _ = self.0.send(report);
    }
}

async fn progress(client: &Client, token: Option<ProgressToken>, value: WorkDoneProgress) {
    if let Some(token) = token {
        client
            .send_notification::<Progress>(ProgressParams {
                token,
                value: ProgressParamsValue::WorkDone(value),
            })
            .await;
    }
}
