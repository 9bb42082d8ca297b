//! `textDocument/inlayHint` and `inlayHint/resolve`

use ls_types::{InlayHint, InlayHintKind, InlayHintParams};
use phog_ide::AnnotateOptions;
use phog_semantic::sources;
use tower_lsp_server::jsonrpc::Result;

use crate::server::Server;

pub async fn handle(server: &Server, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let settings = server.settings();
    let document = server.documents.get(&params.text_document.uri).filter(|_| settings.shows_hints);
    // Nobody reads such a file, and one line of it holds thousands of places.
    let document = document.filter(|document| !sources::looks_minified(document.text.as_str()));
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
                data: Some(params.text_document.uri.as_str().into()),
            })
        });
        Ok(Some(shown.collect()))
    });
    hints.await
}

/// Adds the edits that write the hint down.
pub async fn resolve(server: &Server, hint: InlayHint) -> Result<InlayHint> {
    let document =
        hint.data.as_ref().and_then(|uri| server.documents.get(&uri.as_str()?.parse().ok()?));
    let options = AnnotateOptions { tier: server.settings().hints.tier, callbacks: true };
    let edits = server.compute(document, move |job| {
        let offset = job.document.offset(hint.position);
        let edits =
            job.document.edits(&job.snapshot.annotations(offset..offset, options)?.insertions);
        Ok(Some(edits).filter(|edits| !edits.is_empty()))
    });
    Ok(InlayHint { text_edits: edits.await?, ..hint })
}
