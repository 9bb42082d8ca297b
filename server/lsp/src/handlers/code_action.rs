//! `textDocument/codeAction`: annotations for one place, a function, or the file.

use ls_types::*;
use phog_ide::{AnnotateOptions, Annotations, Examined, PlaceKind, Tier};
use tower_lsp_server::jsonrpc::Result;

use crate::server::Server;

pub const FOR_PLACES: CodeActionKind = CodeActionKind::new("refactor.rewrite.annotate.phog");
pub const FOR_FILE: CodeActionKind = CodeActionKind::new("source.annotate.phog");

pub async fn handle(
    server: &Server,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let (uri, context, shown_tier) =
        (params.text_document.uri, params.context, server.settings().hints.tier);
    let actions = server.compute(server.documents.get(&uri), move |job| {
        let [place, function] =
            job.snapshot.annotation_ranges(job.document.offset(params.range.start))?;
        // Editors ask at each move of the cursor, and the whole file takes too long for that.
        let is_asked = context.only.is_some()
            || context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
        let file = is_asked.then(|| 0..job.document.text.as_str().len() as u32);
        let mut actions: Vec<CodeAction> = Vec::new();
        for (range, kind, tier, scope) in [
            (place, FOR_PLACES, shown_tier, None),
            (function, FOR_PLACES, Tier::Robust, Some("function")),
            (file, FOR_FILE, Tier::Robust, Some("file")),
        ] {
            let covers = |wanted: &CodeActionKind| {
                format!("{}.", kind.as_str()).starts_with(&format!("{}.", wanted.as_str()))
            };
            let Some(range) =
                range.filter(|_| context.only.as_ref().is_none_or(|only| only.iter().any(covers)))
            else {
                continue;
            };
            let annotations =
                job.snapshot.annotations(range, AnnotateOptions { tier, callbacks: true })?;
            let edit = Some(WorkspaceEdit::new(
                [(uri.clone(), job.document.edits(&annotations.insertions))].into(),
            ));
            let is_repeat =
                kind == FOR_PLACES && actions.last().is_some_and(|last| last.edit == edit);
            if let Some(title) = title(&annotations, scope).filter(|_| !is_repeat) {
                actions.push(CodeAction { title, kind: Some(kind), edit, ..Default::default() });
            }
        }
        Ok(Some(actions.into_iter().map(Into::into).collect()))
    });
    actions.await
}

/// `None` where there is nothing to write.
fn title(annotations: &Annotations, scope: Option<&str>) -> Option<String> {
    let written = annotations.places.iter().filter_map(Examined::written);
    let (count, (hint, ty)) = (written.clone().count(), written.clone().next()?);
    Some(match scope {
        Some(scope) => {
            format!("Annotate this {scope} ({count} type{})", if count == 1 { "" } else { "s" })
        }
        None if hint.place == PlaceKind::Return => format!("Annotate the return type as {ty}"),
        None => format!("Annotate {} as {ty}", hint.name),
    })
}
