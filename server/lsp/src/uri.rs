//! From the client's many spellings of a URI to the one name that the index has for a file, and back.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ls_types::Uri;
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use phog_semantic::sources;
use serde_json::Value;

/// What clients leave raw, as in `app/[id]/page.tsx`, and the URI type refuses.
const REFUSED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');
const IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Makes every URI in a message one that the URI type takes.
pub fn escape_all(message: &mut Value) {
    match message {
        Value::Array(items) => items.iter_mut().for_each(escape_all),
        Value::Object(fields) => {
            for (name, value) in fields {
                match value {
                    Value::String(uri) if name == "uri" || name == "rootUri" => {
                        *uri = utf8_percent_encode(uri, REFUSED).to_string()
                    }
                    _ => escape_all(value),
                }
            }
        }
        _ => {}
    }
}

/// `None` unless it is a `file:` URI.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().as_str().eq_ignore_ascii_case("file").then_some(())?;
    let path = percent_decode_str(uri.path().as_str()).decode_utf8().ok()?;
    let path = match path.as_bytes() {
        // Editors differ on the case of a drive letter.
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => format!(
            "{}{}{}",
            if cfg!(windows) { "" } else { "/" },
            drive.to_ascii_lowercase() as char,
            &path[2..]
        ),
        _ => match uri.authority().map(|authority| authority.as_str()) {
            None | Some("" | "localhost") => path.into_owned(),
            Some(host) => format!("//{host}{path}"),
        },
    };
    Some(Path::new(&path).components().collect())
}

pub fn key_of(uri: &Uri) -> Arc<str> {
    path_of(uri).map_or_else(|| uri.as_str().into(), |path| sources::key_of(&path))
}

/// A link to a line of a file that the index knows by this key, unless that is a buffer without a file.
pub fn link(key: &str, line: u32) -> Option<String> {
    Path::new(key).is_absolute().then(|| {
        format!("file:///{}#L{line}", utf8_percent_encode(key.trim_start_matches('/'), IN_LINKS))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn key(spelling: &str) -> Arc<str> {
        let mut message = json!({ "params": [{ "uri": spelling }] });
        escape_all(&mut message);
        key_of(&message["params"][0]["uri"].as_str().unwrap().parse().unwrap())
    }

    #[test]
    fn spellings_of_one_file_agree() {
        assert_eq!(key("file:///d%3A/my%20app/a.js"), key("file:///D:/my%20app/a.js"));
        assert_eq!(key("file:///app/[id]/café.tsx"), key("file:///app/%5Bid%5D/caf%C3%A9.tsx"));
        assert_eq!(&*key("untitled:Untitled-1"), "untitled:Untitled-1");
    }
}
