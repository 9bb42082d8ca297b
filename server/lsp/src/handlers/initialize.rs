//! `initialize`

use ls_types::*;
use phog_syntax::Encoding;

use super::code_action;
use crate::{
    indexer::{Event, Indexer},
    reporter::Reporter,
    server::{Server, Session, lock},
    settings::Settings,
    uri,
};

pub fn handle(server: &Server, params: InitializeParams) -> InitializeResult {
    #[expect(deprecated, reason = "a client without workspace folders sends only `rootUri`")]
    let roots = params.workspace_folders.map_or_else(
        || Vec::from_iter(params.root_uri),
        |folders| folders.into_iter().map(|folder| folder.uri).collect(),
    );
    let (encoding, position_encoding) = choose_encoding(&params.capabilities);
    let reporter = Reporter::start(server.client.clone(), &params.capabilities);
    let indexer = Indexer::start(server.host.clone(), reporter.clone());
    indexer.send(Event::Roots {
        added: roots.iter().filter_map(uri::path_of).collect(),
        removed: Vec::new(),
    });
    let options = params.initialization_options.unwrap_or_default();
    *lock(&server.settings) = Settings::read(&[&options]).0;
    server.session.get_or_init(|| Session {
        capabilities: params.capabilities,
        options,
        encoding,
        indexer,
        reporter,
    });

    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let capabilities = ServerCapabilities {
        position_encoding: Some(position_encoding),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            resolve_provider: Some(true),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Right(InlayHintServerCapabilities::Options(
            InlayHintOptions { resolve_provider: Some(true), ..Default::default() },
        ))),
        inline_completion_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(
            CodeActionOptions {
                code_action_kinds: Some(vec![code_action::FOR_PLACES, code_action::FOR_FILE]),
                ..Default::default()
            }
            .into(),
        ),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    };
    InitializeResult {
        capabilities,
        server_info: Some(ServerInfo {
            name: "phog".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
        ..Default::default()
    }
}

/// UTF-16 wherever it is offered: TypeScript's server has no other, and Neovim warns when two servers differ.
fn choose_encoding(capabilities: &ClientCapabilities) -> (Encoding, PositionEncodingKind) {
    let offered = capabilities
        .general
        .as_ref()
        .and_then(|general| general.position_encodings.as_deref())
        .unwrap_or_default();
    let known = [
        (Encoding::Utf16, PositionEncodingKind::UTF16),
        (Encoding::Utf8, PositionEncodingKind::UTF8),
        (Encoding::Utf32, PositionEncodingKind::UTF32),
    ];
    known.iter().find(|(_, kind)| offered.contains(kind)).unwrap_or(&known[0]).clone()
}
