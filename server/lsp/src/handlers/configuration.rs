//! `workspace/didChangeConfiguration`, and the first reading of the settings.

use ls_types::ConfigurationItem;
use serde_json::Value;

use crate::{
    reporter::Report,
    server::{Server, lock},
    settings::Settings,
};

/// A client that can be asked is asked. Any other sends its settings along, as `pushed`.
pub async fn handle(server: &Server, pushed: Value) {
    let session = server.session();
    let can_be_asked =
        session.capabilities.workspace.as_ref().and_then(|workspace| workspace.configuration)
            == Some(true);
    let section = ConfigurationItem { scope_uri: None, section: Some("phog".into()) };
    let pulled = if can_be_asked {
        server.client.configuration(vec![section]).await.ok().and_then(|mut values| values.pop())
    } else {
        None
    };
    let (settings, complaints) = Settings::read(&[
        &session.options,
        &pulled.filter(|value| !value.is_null()).unwrap_or(pushed),
    ]);
    complaints.into_iter().for_each(|complaint| session.reporter.send(Report::Warning(complaint)));
    if std::mem::replace(&mut *lock(&server.settings), settings) != settings {
        session.reporter.send(Report::Changed);
    }
}
