//! Documents being opened, saved and closed, and folders being added and removed.

use ls_types::{TextDocumentItem, Uri, WorkspaceFolder, WorkspaceFoldersChangeEvent};

use crate::{indexer::Event, server::Server, uri};

pub fn open(server: &Server, item: TextDocumentItem) {
    let on_disk = uri::path_of(&item.uri);
    if let Some(path) = server.documents.open(item, server.session().encoding) {
        server.host.open(path);
        on_disk.into_iter().for_each(|path| server.session().indexer.send(Event::Opened(path)));
    }
}

/// The watcher sees a save too, where the system has watches to spare.
pub fn save(server: &Server, uri: &Uri) {
    uri::path_of(uri)
        .into_iter()
        .for_each(|path| server.session().indexer.send(Event::Changed(path)));
}

pub fn close(server: &Server, uri: &Uri) {
    let Some(document) = server.documents.close(uri) else { return };
    server.host.close(document.file.path());
    if let Some(path) = uri::path_of(uri) {
        server.session().indexer.send(Event::Closed(path.clone()));
        // The index may hold edits that were never saved.
        if document.is_edited {
            server.session().indexer.send(Event::Changed(path));
        }
    }
}

pub fn change_folders(server: &Server, change: &WorkspaceFoldersChangeEvent) {
    let paths = |folders: &[WorkspaceFolder]| {
        folders.iter().filter_map(|folder| uri::path_of(&folder.uri)).collect()
    };
    server
        .session()
        .indexer
        .send(Event::Roots { added: paths(&change.added), removed: paths(&change.removed) });
}
