//! `textDocument/inlineCompletion`

use ls_types::{InlineCompletionItem, InlineCompletionParams, TextDocumentPositionParams};
use tower_lsp_server::jsonrpc::Result;

use crate::server::Server;

pub async fn handle(
    server: &Server,
    params: InlineCompletionParams,
) -> Result<Option<Vec<InlineCompletionItem>>> {
    let TextDocumentPositionParams { text_document, position } = params.text_document_position;
    let options = server.settings().inline;
    let items = server.compute(server.documents.get(&text_document.uri), move |job| {
        // While its menu is open, VS Code shows only what has the selected item's range and starts with its text.
        let line = match params.context.selected_completion_info {
            Some(item) => {
                job.snapshot.line_after(job.document.offsets(item.range), &item.text, options)?
            }
            None => job.snapshot.line(job.document.offset(position), options)?,
        };
        Ok(Some(Vec::from_iter(line.map(|line| InlineCompletionItem {
            range: Some(job.document.range(line.replaced)),
            insert_text: line.text,
            filter_text: None,
            command: None,
            insert_text_format: None,
        }))))
    });
    items.await
}
