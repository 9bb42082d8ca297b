//! Reads the projects that a command's files belong to.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use phog_ide::{Host, OpenFile};
use phog_semantic::sources::{self, ReadError};
use phog_syntax::{Dialect, Text};
use rayon::prelude::*;

/// The absolute path, by which the index knows a file.
pub fn locate(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| path.display().to_string())
}

/// Indexes the project around each of the paths, as the server does its workspace.
pub fn index(host: &Host, paths: &[PathBuf]) {
    let roots: BTreeSet<&Path> = paths.iter().map(|path| sources::project_root(path)).collect();
    let (mut files, mut aliases) = (BTreeSet::new(), Vec::new());
    for listing in roots.into_iter().map(sources::list) {
        files.extend(listing.files);
        aliases.extend(listing.aliases);
    }
    host.set_aliases(aliases);
    let read = |path: PathBuf| {
        sources::read_module(&path)
            .inspect_err(|error| tracing::debug!("skipped {}: {error}", path.display()))
            .ok()?
    };
    files.into_par_iter().filter_map(read).for_each(|module| host.insert(Arc::new(module)));
}

pub fn open(path: &Path) -> Result<(OpenFile, Arc<Text>), ReadError> {
    let dialect = Dialect::of_path(path).ok_or(ReadError::NotSource)?;
    Ok((
        OpenFile::new(sources::key_of(path), dialect),
        Arc::new(Text::new(sources::read_text(path)?)),
    ))
}
