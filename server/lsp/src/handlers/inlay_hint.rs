//! `textDocument/inlayHint`

use ls_types::{InlayHint, InlayHintKind, InlayHintParams};
use tower_lsp_server::jsonrpc::Result;

use crate::server::Server;

pub async fn handle(server: &Server, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let settings = server.settings();
    let document = server.documents.get(&params.text_document.uri).filter(|_| settings.shows_hints);
    let hints = server.compute(document, move |job| {
        let hints =
            job.snapshot
                .hints(job.document.offsets(params.range), settings.hints, || job.is_wanted())?;
        let shown = hints.iter().filter_map(|hint| {
            Some(InlayHint {
                label: hint.verdict.label()?.into(),
                position: job.document.position(hint.offset),
                kind: Some(InlayHintKind::TYPE),
                text_edits: None,
                tooltip: None,
                padding_left: None,
                padding_right: None,
                data: None,
            })
        });
        Ok(Some(shown.collect()))
    });
    hints.await
}
