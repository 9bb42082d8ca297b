//! Turns an import's specifier into the paths that it may mean, without touching the disk.

/// The non-relative specifiers that one `tsconfig.json`, `jsconfig.json` or `package.json` defines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aliases {
    /// The folder whose files may use them.
    pub folder: String,
    /// A pattern with at most one `*`, and an absolute path that it stands for.
    pub patterns: Vec<(String, String)>,
}

impl Aliases {
    pub(crate) fn expand(&self, importer: &str, specifier: &str) -> impl Iterator<Item = String> {
        let applies = importer.strip_prefix(&self.folder).is_some_and(|rest| rest.starts_with('/'));
        self.patterns.iter().filter(move |_| applies).filter_map(move |(pattern, target)| {
            match pattern.split_once('*') {
                Some((before, after)) => Some(target.replacen(
                    '*',
                    specifier.strip_prefix(before)?.strip_suffix(after)?,
                    1,
                )),
                None => (pattern == specifier).then(|| target.clone()),
            }
        })
    }
}

/// Appends a relative path to a folder, resolving `.` and `..`.
pub(crate) fn join(folder: &str, relative: &str) -> String {
    let mut path = folder.to_owned();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => path.truncate(folder_of(&path).len()),
            _ => path.extend(["/", part]),
        }
    }
    path
}

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// An import may leave the extension out, or write `.js` for a `.ts` file.
pub(crate) fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts")) => {
            stem.strip_suffix(".d").unwrap_or(stem)
        }
        _ => path,
    }
}

/// With its dot. An import names the file that will be run, which resolves under every `moduleResolution`.
pub fn extension_at_run_time(path: &str) -> &str {
    match &path[path.rfind('.').unwrap_or(path.len())..] {
        ".ts" | ".tsx" => ".js",
        ".mts" => ".mjs",
        ".cts" => ".cjs",
        other => other,
    }
}
