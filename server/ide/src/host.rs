//! The models and the index of the workspace, which requests read while the indexer writes.

use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use dashmap::DashMap;
use phog_completion::{
    CompletionModel, FileCounts, LocalCounts, Project, line::LineModel, text::TextModel,
};
use phog_semantic::{Aliases, Indexed, Module, Workspace, World};
use phog_syntax::{ParseError, Text};
use phog_types::TypeModel;

use crate::OpenFile;

pub struct Models {
    pub completion: CompletionModel,
    pub lines: LineModel,
    pub text: TextModel,
    pub types: TypeModel,
}

pub struct Host {
    pub(crate) models: Models,
    index: RwLock<Index>,
    /// For each open file, what the index has counted of it. Requests leave that out, and count the buffer instead.
    counted: DashMap<Arc<str>, Arc<OnceLock<FileCounts>>>,
    counts_code: bool,
}

#[derive(Default)]
pub(crate) struct Index {
    workspace: Workspace,
    counts: LocalCounts,
}

/// One version of one file, in its workspace. The features are its methods.
#[derive(Clone, Copy)]
pub struct Snapshot<'s> {
    pub host: &'s Host,
    pub file: &'s OpenFile,
    pub text: &'s Arc<Text>,
}

impl Host {
    pub fn new(models: Models) -> Host {
        Host { models, index: RwLock::default(), counted: DashMap::new(), counts_code: true }
    }

    /// A host that indexes faster, for callers that ask for no completions.
    pub fn for_types(models: Models) -> Host {
        Host { counts_code: false, ..Host::new(models) }
    }

    /// Puts a module in the index, in place of any with its path, and counts it if it has its tokens.
    /// Most of the work is done before the lock is taken.
    pub fn insert(&self, module: Arc<Module>) {
        let path = module.path().clone();
        let old = self.read().workspace.get(&path).cloned();
        let is_same = |old: &Arc<Module>| {
            Arc::ptr_eq(old, &module)
                || old.tree() == module.tree() && old.tokens() == module.tokens()
        };
        if old.as_ref().is_some_and(is_same) {
            return;
        }
        let counts = self.count(&module);
        let indexed = Indexed::new(module);
        let old = old.map(|old| (self.count(&old), old));

        let mut index = self.write();
        if let Some(replaced) = index.workspace.insert(indexed) {
            let counted = old
                .filter(|(_, old)| Arc::ptr_eq(old, &replaced))
                .map_or_else(|| self.count(&replaced), |(counts, _)| counts);
            index.counts.remove(&counted);
        }
        index.counts.add(&counts);
        self.counted.alter(&path, |_, _| Arc::new(counts.into()));
    }

    /// The same, for a file that is open.
    pub fn insert_open(&self, file: &OpenFile, text: &Arc<Text>) -> Result<(), ParseError> {
        let module = file.module(text)?;
        if self.counts_code {
            module.keep_tokens(text.as_str());
        }
        self.insert(module);
        Ok(())
    }

    pub fn remove(&self, path: &str) {
        let mut index = self.write();
        if let Some(removed) = index.workspace.remove(path) {
            index.counts.remove(&self.count(&removed));
            self.counted.alter(path, |_, _| Arc::default());
        }
    }

    pub fn counts_code(&self) -> bool {
        self.counts_code
    }

    pub fn contains(&self, path: &str) -> bool {
        self.read().workspace.get(path).is_some()
    }

    pub fn set_aliases(&self, aliases: Vec<Aliases>) {
        self.write().workspace.set_aliases(aliases);
    }

    pub fn open(&self, path: Arc<str>) {
        self.counted.entry(path).or_default();
    }

    pub fn close(&self, path: &str) {
        self.counted.remove(path);
    }

    /// Does ahead of time what the first completion in an open file would have to.
    pub fn warm_up(&self, path: &str) {
        if self.counted.contains_key(path) {
            self.with_project(&self.read(), path, |_| ());
        }
    }

    pub(crate) fn with_project<T>(
        &self,
        index: &Index,
        path: &str,
        work: impl FnOnce(Project) -> T,
    ) -> T {
        let cell = self.counted.get(path).map(|cell| cell.clone()).unwrap_or_default();
        let own = cell.get_or_init(|| {
            index.workspace.get(path).map(|module| self.count(module)).unwrap_or_default()
        });
        work(Project {
            model: &self.models.completion,
            workspace: &index.workspace,
            counts: &index.counts,
            own,
        })
    }

    pub(crate) fn read(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Index> {
        self.index.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn count(&self, module: &Module) -> FileCounts {
        if module.tokens().is_empty() {
            FileCounts::default()
        } else {
            FileCounts::new(&self.models.completion.contexts, module)
        }
    }
}

impl Index {
    pub fn world<'w>(&'w self, current: &'w Module) -> World<'w> {
        World { workspace: &self.workspace, current }
    }
}
