//! The code that is trained or evaluated on: one package for each folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use phog_semantic::{Indexed, Module, Workspace, World, sources};
use rayon::prelude::*;

use crate::run::progress;

pub struct Package {
    pub name: String,
    pub root: PathBuf,
    /// Sorted by path.
    pub modules: Vec<Arc<Module>>,
    pub workspace: Workspace,
}

impl Package {
    pub fn load_all(folders: &[PathBuf]) -> Result<Vec<Package>> {
        let bar = progress("reading packages", folders.len());
        folders.par_iter().map(|folder| Package::load(folder).inspect(|_| bar.inc(1))).collect()
    }

    pub fn load(folder: &Path) -> Result<Package> {
        let root =
            folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
        let listing = sources::list(&root);
        let read = |path: &PathBuf| {
            sources::read_module(path, true)
                .inspect_err(|error| tracing::warn!("skipped {}: {error}", path.display()))
                .ok()?
        };
        let modules: Vec<_> = listing.files.par_iter().filter_map(read).map(Arc::new).collect();
        ensure!(!modules.is_empty(), "{} has no JavaScript or TypeScript files", folder.display());
        let mut workspace = Workspace::default();
        workspace.set_aliases(listing.aliases);
        for module in &modules {
            workspace.insert(Indexed::new(module.clone()));
        }
        Ok(Package {
            name: root.file_name().unwrap_or_default().to_string_lossy().into(),
            root,
            modules,
            workspace,
        })
    }

    pub fn world<'w>(&'w self, current: &'w Module) -> World<'w> {
        World { workspace: &self.workspace, current }
    }
}

/// The text that a module was parsed from.
pub(crate) fn text_of(module: &Module) -> Result<String> {
    sources::read_text(Path::new(&**module.path()))
        .with_context(|| format!("cannot read {} again", module.path()))
}

/// A generator of its own for each piece of work, so that the order in which threads take them does not matter.
pub(crate) fn rng_for(seed: u64, name: &str, index: usize) -> fastrand::Rng {
    fastrand::Rng::with_seed(phog_syntax::mix(
        phog_syntax::mix(seed, phog_syntax::hash(name)),
        index as u32,
    ))
}
