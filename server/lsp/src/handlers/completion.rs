//! `textDocument/completion` and `completionItem/resolve`

use ls_types::*;
use phog_ide::{Completions, Explanation, Item, ItemKind, Line, LineOptions};
use serde_json::Value;
use tower_lsp_server::jsonrpc::Result;

use crate::{
    documents::Document,
    markdown::{Markup, percent},
    server::{Server, lock},
    settings::Settings,
};

/// Beside another server, only so many items are offered, each at least this likely.
const MOST_STARRED: usize = 4;
const LEAST_STARRED: f32 = 0.08;
const MOST_SIGHTS: usize = 4;

pub struct Origin {
    document: Document,
    cursor: u32,
}

pub async fn handle(
    server: &Server,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let TextDocumentPositionParams { text_document, position } = params.text_document_position;
    let document = server.documents.get(&text_document.uri);
    *lock(&server.last_completion) =
        document.clone().map(|document| Origin { cursor: document.offset(position), document });
    let settings = server.settings();
    let is_triggered = params
        .context
        .is_some_and(|context| context.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER);
    let has_ghost_text = server
        .session()
        .capabilities
        .text_document
        .as_ref()
        .is_some_and(|text| text.inline_completion.is_some());
    let list = server.compute(document, move |job| {
        let cursor = job.document.offset(position);
        // A dot in a string or a spread asks for no menu.
        let completions = job
            .snapshot
            .completions(cursor)?
            .filter(|completions| completions.is_member || !is_triggered);
        let Some(completions) = completions else { return Ok(None) };
        let mut lines =
            if settings.inline.calls { job.snapshot.next_calls(cursor)? } else { Vec::new() };
        if !has_ghost_text
            && let Some(line) =
                job.snapshot.line(cursor, LineOptions { text: false, ..settings.inline })?
        {
            lines.retain(|call| !line.text.starts_with(&call.text));
            lines.insert(0, line);
        }
        let mut items = items(&completions, job.document, settings);
        let after_first = items.len().min(1);
        items.splice(
            after_first..after_first,
            lines
                .into_iter()
                .enumerate()
                .map(|(place, line)| line_item(place, line, job.document, cursor)),
        );
        // Each keystroke must ask again: the list is cut short, and the editor's own matching would reorder it.
        Ok(Some(CompletionResponse::List(CompletionList { is_incomplete: true, items })))
    });
    list.await
}

pub async fn resolve(server: &Server, item: CompletionItem) -> Result<CompletionItem> {
    let (document, cursor) = lock(&server.last_completion)
        .as_ref()
        .map(|origin| (origin.document.clone(), origin.cursor))
        .unzip();
    let capabilities = server
        .session()
        .capabilities
        .text_document
        .as_ref()
        .and_then(|text| text.completion.as_ref()?.completion_item.as_ref());
    let is_markdown = capabilities
        .and_then(|item| item.documentation_format.as_ref())
        .is_some_and(|formats| formats.contains(&MarkupKind::Markdown));
    let explanation = server
        .compute(document, move |job| job.snapshot.explanation(cursor.unwrap_or_default()))
        .await?;
    let documentation = explanation.zip(item.data.as_ref().and_then(Value::as_f64)).map(
        |(explanation, probability)| {
            Documentation::MarkupContent(describe(
                &explanation,
                probability as f32 / 1000.0,
                Markup::new(is_markdown),
            ))
        },
    );
    Ok(CompletionItem { documentation, ..item })
}

fn items(
    completions: &Completions,
    document: &Document,
    settings: Settings,
) -> Vec<CompletionItem> {
    let (text, typed) = (document.text.as_str(), &completions.typed);
    // TypeScript's member items cover the dot, and editors mix two servers' items well only if ours do as theirs.
    let covers_dot = settings.is_beside
        && completions.is_member
        && (typed.is_empty() || settings.always_includes_dot);
    let before = &text[..typed.start as usize];
    let before_dot = before
        .trim_end_matches([' ', '\t'])
        .strip_suffix('.')
        .map(|rest| rest.strip_suffix('?').unwrap_or(rest));
    let start = before_dot.filter(|_| covers_dot).unwrap_or(before).len();
    let (dot, replaced) = (&before[start..], &text[start..typed.end as usize]);
    let range = document.range(start as u32..typed.end);

    let is_starred = |(place, item): &(usize, &Item)| {
        *place < MOST_STARRED && item.is_exact && item.probability >= LEAST_STARRED
    };
    let offered = completions
        .items
        .iter()
        .enumerate()
        .filter(|offer| !settings.is_beside || is_starred(offer));
    let item = |(place, item): (usize, &Item)| CompletionItem {
        label: format!("{}{}", if settings.is_beside { "★ " } else { "" }, item.label),
        kind: Some(kind_of(item.kind)),
        // TypeScript's run from "10" to "18".
        sort_text: Some(format!("{place:04}")),
        // Where all items match alike, editors keep the order of `sortText`.
        filter_text: if typed.is_empty() {
            settings.is_beside.then(|| format!("{dot}{}", item.label))
        } else {
            Some(replaced.into())
        },
        preselect: (place == 0 || settings.is_beside).then_some(true),
        text_edit: Some(TextEdit { range, new_text: format!("{dot}{}", item.label) }.into()),
        // In thousandths: Neovim cannot send a fraction back.
        data: Some(((item.probability * 1000.0).round() as u32).into()),
        ..Default::default()
    };
    offered.map(item).collect()
}

/// It comes after the best word and is never preselected, so that Enter does not write a line unasked.
fn line_item(
    place: usize,
    Line { replaced, text, .. }: Line,
    document: &Document,
    cursor: u32,
) -> CompletionItem {
    let typed = &document.text.as_str()[replaced.start as usize..cursor as usize];
    CompletionItem {
        label: text.lines().map(str::trim).collect::<Vec<_>>().join(" "),
        kind: Some(CompletionItemKind::SNIPPET),
        sort_text: Some(format!("0000{place}")),
        filter_text: (!typed.is_empty()).then(|| typed.into()),
        text_edit: Some(TextEdit { range: document.range(replaced), new_text: text }.into()),
        // The text has its indentation already.
        insert_text_mode: Some(InsertTextMode::AS_IS),
        ..Default::default()
    }
}

fn kind_of(kind: ItemKind) -> CompletionItemKind {
    match kind {
        ItemKind::Method => CompletionItemKind::METHOD,
        ItemKind::Property => CompletionItemKind::FIELD,
        ItemKind::Function => CompletionItemKind::FUNCTION,
        ItemKind::Class => CompletionItemKind::CLASS,
        ItemKind::Interface => CompletionItemKind::INTERFACE,
        ItemKind::Enum => CompletionItemKind::ENUM,
        ItemKind::Module => CompletionItemKind::MODULE,
        ItemKind::Variable => CompletionItemKind::VARIABLE,
        ItemKind::Constant => CompletionItemKind::CONSTANT,
        ItemKind::Keyword => CompletionItemKind::KEYWORD,
        ItemKind::Text => CompletionItemKind::VALUE,
    }
}

fn describe(explanation: &Explanation, probability: f32, mut markup: Markup) -> MarkupContent {
    markup.paragraph(&format!("phog: {} likely.", percent(probability)));
    let sights: Vec<_> = explanation
        .looked_at
        .iter()
        .rev()
        .take(MOST_SIGHTS)
        .rev()
        .map(|sight| format!("{} on line {}", markup.code(&sight.text), sight.line))
        .collect();
    markup.list("The learned program looked at:", sights);
    // The program at the end of the branch is too long for a pop-up; `phog complete --explain` has it.
    let branch: Vec<_> = explanation.branch.iter().map(|test| markup.code(test)).collect();
    markup.paragraph(&format!("It took this branch: {}.", branch.join(", then ")));
    markup.finish()
}
