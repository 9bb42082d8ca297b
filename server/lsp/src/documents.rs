//! The documents that the client has open.

use std::{path::Path, sync::Arc};

use dashmap::DashMap;
use ls_types::{self as lsp, TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use phog_ide::{Insertion, OpenFile};
use phog_syntax::{Dialect, Encoding, Position, Text};

use crate::uri;

#[derive(Default)]
pub struct Documents(DashMap<Arc<str>, Document>);

/// Cloning one takes a snapshot of its text.
#[derive(Clone)]
pub struct Document {
    pub file: Arc<OpenFile>,
    pub text: Arc<Text>,
    pub encoding: Encoding,
    /// Whether it has changed since it was opened.
    pub is_edited: bool,
}

impl Documents {
    /// `None` for a language that phog does not serve.
    pub fn open(&self, item: TextDocumentItem, encoding: Encoding) -> Option<Arc<str>> {
        let path = uri::key_of(&item.uri);
        let dialect = Dialect::of_path(Path::new(&*path)).or(match item.language_id.as_str() {
            "javascript" | "javascriptreact" | "jsx" => Some(Dialect::JavaScript),
            "typescript" => Some(Dialect::TypeScript),
            "typescriptreact" | "tsx" => Some(Dialect::Tsx),
            _ => None,
        })?;
        let file = Arc::new(OpenFile::new(path.clone(), dialect));
        self.0.insert(
            path.clone(),
            Document { file, text: Arc::new(Text::new(item.text)), encoding, is_edited: false },
        );
        Some(path)
    }

    pub fn change(&self, uri: &Uri, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some(mut document) = self.0.get_mut(&uri::key_of(uri)) else { return };
        document.is_edited = true;
        for change in changes {
            match change.range.map(|range| document.offsets(range)) {
                Some(range) => Arc::make_mut(&mut document.text).replace(range, &change.text),
                None => document.text = Arc::new(Text::new(change.text)),
            }
        }
    }

    pub fn close(&self, uri: &Uri) -> Option<Document> {
        self.0.remove(&uri::key_of(uri)).map(|(_, document)| document)
    }

    pub fn get(&self, uri: &Uri) -> Option<Document> {
        self.0.get(&uri::key_of(uri)).map(|document| document.clone())
    }

    /// The other documents that may differ from their files.
    pub fn edited_beside(&self, document: &Document) -> Vec<Document> {
        self.0
            .iter()
            .filter(|other| other.is_edited && !Arc::ptr_eq(&other.file, &document.file))
            .map(|other| other.clone())
            .collect()
    }
}

impl Document {
    pub fn offset(&self, position: lsp::Position) -> u32 {
        self.text
            .offset(Position { line: position.line, column: position.character }, self.encoding)
    }

    pub fn offsets(&self, range: lsp::Range) -> std::ops::Range<u32> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: u32) -> lsp::Position {
        let Position { line, column } = self.text.position(offset, self.encoding);
        lsp::Position { line, character: column }
    }

    /// Insertions at one offset become one edit, since not every editor keeps them in order.
    pub fn edits(&self, insertions: &[Insertion]) -> Vec<lsp::TextEdit> {
        let edit = |alike: &[Insertion]| lsp::TextEdit {
            range: self.range(alike[0].offset..alike[0].offset),
            new_text: alike.iter().map(|insertion| insertion.text.as_str()).collect(),
        };
        insertions.chunk_by(|one, other| one.offset == other.offset).map(edit).collect()
    }

    pub fn range(&self, offsets: std::ops::Range<u32>) -> lsp::Range {
        lsp::Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }
}
