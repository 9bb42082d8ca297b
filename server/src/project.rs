//! Reads the files that a command is given, and the projects that they belong to.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use phog_ide::{Host, OpenFile, Snapshot};
use phog_semantic::{
    budget::{self, Plan},
    sources::{self, ReadError},
};
use phog_syntax::{Dialect, Encoding, Text};
use rayon::prelude::*;
use serde::Serialize;

pub struct Source {
    pub path: PathBuf,
    /// The path as the user would write it.
    pub shown: String,
    /// Whether the command was given the file itself, and not a folder around it.
    pub is_named: bool,
    pub file: OpenFile,
    pub text: Arc<Text>,
}

/// A file that a command had to leave out.
#[derive(Serialize)]
pub struct Failure {
    pub file: String,
    pub reason: String,
}

/// Both numbers count from 1, the column in characters.
#[derive(Serialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn snapshot<'s>(&'s self, host: &'s Host) -> Snapshot<'s> {
        Snapshot { host, file: &self.file, text: &self.text }
    }

    pub fn whole(&self) -> std::ops::Range<u32> {
        0..self.text.as_str().len() as u32
    }

    pub fn locate(&self, offset: u32) -> Location {
        let position = self.text.position(offset, Encoding::Utf32);
        Location { file: self.shown.clone(), line: position.line + 1, column: position.column + 1 }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Failure {
    pub fn new(file: &str, reason: impl ToString) -> Failure {
        Failure { file: file.into(), reason: reason.to_string() }
    }

    pub fn print(&self) {
        eprintln!("phog: {}: {}", self.file, self.reason);
    }
}

/// Reads the files at or under the paths, and indexes the project around each, as the server does its workspace.
pub fn load(host: &Host, paths: &[PathBuf]) -> (Vec<Source>, Vec<Failure>) {
    let (mut wanted, mut roots, mut missing) = (Vec::new(), BTreeSet::new(), Vec::new());
    for shown in paths {
        match shown.canonicalize() {
            Ok(path) => {
                roots.insert(sources::project_root(&path).to_owned());
                wanted.extend(files_at(shown, &path));
            }
            Err(error) => missing.push(Failure::new(&shown.display().to_string(), error)),
        }
    }
    wanted.sort_by(|one, other| (&one.0, !one.2).cmp(&(&other.0, !other.2)));
    wanted.dedup_by(|one, other| one.0 == other.0);

    let (mut others, mut aliases) = (BTreeSet::new(), Vec::new());
    for listing in roots.iter().map(|root| sources::list(root)) {
        others.extend(
            listing
                .files
                .into_iter()
                .filter(|path| wanted.binary_search_by(|(other, ..)| other.cmp(path)).is_err()),
        );
        aliases.extend(listing.aliases);
    }
    host.set_aliases(aliases);
    let read = |(path, plan): (PathBuf, Plan)| {
        let module = sources::read_module(&path, plan.is_counted && host.counts_code());
        module.inspect_err(|error| tracing::debug!("skipped {}: {error}", path.display())).ok()?
    };
    let others =
        budget::nearest(others, &Vec::from_iter(wanted.first().map(|(path, ..)| path.as_path())));
    others.into_par_iter().filter_map(read).for_each(|module| host.insert(Arc::new(module)));

    let open = |(path, shown, is_named): (PathBuf, String, bool)| {
        open(host, path, &shown, is_named).map_err(|error| Failure::new(&shown, error)).transpose()
    };
    let (sources, unread): (_, Vec<_>) =
        wanted.into_par_iter().filter_map(open).partition_map(|opened| {
            opened.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left)
        });
    missing.extend(unread);
    (sources, missing)
}

/// Each by its absolute path and by the one to show, and whether it was named itself.
fn files_at(shown: &Path, path: &Path) -> Vec<(PathBuf, String, bool)> {
    if !path.is_dir() {
        return vec![(path.into(), shown.display().to_string(), true)];
    }
    let folder = shown.strip_prefix(".").unwrap_or(shown);
    let found = |file: PathBuf| {
        let shown = folder.join(file.strip_prefix(path).unwrap_or(&file));
        (file, shown.display().to_string(), false)
    };
    sources::list(path).files.into_iter().map(found).collect()
}

/// `None` for a file that a tool wrote, unless it was named.
fn open(
    host: &Host,
    path: PathBuf,
    shown: &str,
    is_named: bool,
) -> Result<Option<Source>, ReadError> {
    let dialect = Dialect::of_path(&path).ok_or(ReadError::NotSource)?;
    let text = sources::read_text(&path)?;
    if !is_named && sources::looks_built(&text) {
        return Ok(None);
    }
    let source = Source {
        file: OpenFile::new(sources::key_of(&path), dialect),
        text: Arc::new(Text::new(text)),
        shown: shown.into(),
        is_named,
        path,
    };
    host.insert_open(&source.file, &source.text)?;
    source.file.forget_parses();
    Ok(Some(source))
}
