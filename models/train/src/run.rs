//! What a long run needs: progress bars and checkpoints.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use phog_syntax::{hash, mix};

use crate::Package;

/// A folder of finished steps. Its name is a hash of the data and settings, so a different run never resumes from it.
pub struct Checkpoints(Option<PathBuf>);

impl Checkpoints {
    pub const NONE: Checkpoints = Checkpoints(None);

    pub fn new(out: &Path, packages: &[Package], settings: &str) -> Checkpoints {
        let modules = packages.iter().flat_map(|package| &package.modules);
        let key = modules.fold(hash(settings).into(), |key, module| {
            mix(mix(key, module.tree().node_count()), module.root().range().end)
        });
        Checkpoints(Some(out.join("checkpoints").join(format!("{key:016x}"))))
    }

    pub(crate) fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.as_ref()?.join(name)).ok()
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |folder| save(&folder.join(name), bytes))
    }
}

/// Replaces a file at once, so that a run that is stopped leaves no half of one.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(&partial, bytes)?;
        fs::rename(&partial, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn progress(task: &str, steps: usize) -> ProgressBar {
    tracing::info!("{task}");
    progress_bar(task, steps)
}

/// Drawn on standard error, if that is a terminal.
pub fn progress_bar(task: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:28} {bar:30} {percent:>3}% {eta:>4} {msg}")
        .expect("a valid template");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_prefix(task.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
