//! Keeps the index in step with the files of the workspace's folders.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use phog_ide::Host;
use phog_semantic::{
    budget::{self, Plan},
    sources::{self, ReadError},
};
use phog_syntax::Dialect;
use rayon::prelude::*;

use crate::reporter::{Report, Reporter};

const FILES_PER_REPORT: usize = 100;

pub struct Watched {
    pub roots: Vec<PathBuf>,
    /// The paths of the open documents.
    pub open: BTreeSet<PathBuf>,
    host: Arc<Host>,
    reporter: Reporter,
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    /// Each listed file, as it was when it was read.
    files: BTreeMap<PathBuf, Plan>,
    /// Whether some files are left out, or not counted.
    is_over_budget: bool,
    has_warned: bool,
}

impl Watched {
    pub fn new(
        host: Arc<Host>,
        reporter: Reporter,
        watcher: Option<RecommendedWatcher>,
    ) -> Watched {
        Watched {
            roots: Vec::new(),
            open: BTreeSet::new(),
            host,
            reporter,
            watcher,
            folders: BTreeSet::new(),
            files: BTreeMap::new(),
            is_over_budget: false,
            has_warned: false,
        }
    }

    /// Notes an open document, and returns whether the files nearest to the open ones are now others.
    pub fn opened(&mut self, path: PathBuf) -> bool {
        let is_listed = path.parent().is_some_and(|folder| self.folders.contains(folder));
        let is_far = self.is_over_budget
            && is_listed
            && self.files.get(&path).is_none_or(|plan| !plan.is_counted);
        self.open.insert(path);
        is_far
    }

    /// Takes in changes to these paths, and returns whether any was of interest. `pause` is called between files.
    pub fn update(&mut self, paths: BTreeSet<PathBuf>, pause: &(dyn Fn() + Sync)) -> bool {
        let (known, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| {
            self.files.contains_key(path)
                && path.symlink_metadata().is_ok_and(|file| file.is_file())
        });
        let may_change_listing = |path: &PathBuf| {
            let is_rule = sources::is_configuration(path)
                || path.ends_with(".gitignore")
                || path.ends_with(".ignore");
            let is_new_source = Dialect::of_path(path).is_some() && path.exists();
            is_rule
                || is_new_source
                || self.files.contains_key(path)
                || self.folders.contains(path)
                || path.is_dir()
        };
        let needs_listing = others.iter().any(may_change_listing);
        let is_of_interest = needs_listing || !known.is_empty();
        let plans: Vec<_> =
            known.iter().map(|path| Plan::new(path, self.files[path].is_counted)).collect();
        self.read(known.into_iter().zip(plans).collect(), pause);
        if needs_listing {
            // A folder that was replaced has lost its watch.
            others.iter().for_each(|path| self.folders.retain(|folder| !folder.starts_with(path)));
            self.rescan(pause);
        }
        is_of_interest
    }

    /// Lists the roots again, and reads what is new or changed.
    pub fn rescan(&mut self, pause: &(dyn Fn() + Sync)) {
        let (mut files, mut aliases) = (BTreeSet::new(), Vec::new());
        let mut folders = BTreeSet::new();
        for listing in self.roots.iter().map(|root| sources::list(root)) {
            files.extend(listing.files);
            folders.extend(listing.folders);
            aliases.extend(listing.aliases);
        }
        self.host.set_aliases(aliases);
        let has_new_folders = self.watch(folders);

        let total = files.len();
        let mut listed =
            budget::nearest(files, &self.open.iter().map(PathBuf::as_path).collect::<Vec<_>>());
        let (kept, counted) =
            (listed.len(), listed.iter().filter(|(_, plan)| plan.is_counted).count());
        self.is_over_budget = counted < total;
        if self.is_over_budget && !std::mem::replace(&mut self.has_warned, true) {
            tracing::info!(
                "completions are counted from the {counted} files nearest to the open ones, of {total}"
            );
            if kept < total {
                self.reporter.send(Report::Warning(format!("phog indexes at most {} MB of code, so it keeps the {kept} files nearest to the open ones, of {total}.", budget::MOST_INDEXED >> 20)));
            }
        }

        let present: BTreeSet<&PathBuf> = listed.iter().map(|(path, _)| path).collect();
        self.files
            .extract_if(.., |path, _| !present.contains(path))
            .for_each(|(path, _)| self.host.remove(&sources::key_of(&path)));
        listed.retain(|(path, plan)| self.files.get(path) != Some(plan));
        self.read(listed, pause);
        // A file may have come between the listing of its folder and the start of the watch.
        if has_new_folders {
            self.rescan(pause);
        }
    }

    /// Each folder is watched by itself: a recursive watch would take in `node_modules`.
    fn watch(&mut self, folders: BTreeSet<PathBuf>) -> bool {
        let old = std::mem::replace(&mut self.folders, folders);
        let Some(watcher) = &mut self.watcher else { return false };
        for gone in old.difference(&self.folders) {
            // This fails where the folder no longer exists, which has ended the watch already.
            let _ = watcher.unwatch(gone);
        }
        let results: Vec<_> = self
            .folders
            .difference(&old)
            .map(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
            .collect();
        if let Some(Err(error)) = results.iter().find(|result| result.is_err()) {
            tracing::warn!(
                "some folders are not watched, so changes to their files are seen only when those are saved in the editor: {error}"
            );
        }
        !results.is_empty()
    }

    fn read(&mut self, files: Vec<(PathBuf, Plan)>, pause: &(dyn Fn() + Sync)) {
        let (total, done) = (files.len(), AtomicUsize::new(0));
        let is_reported = total > FILES_PER_REPORT || self.files.is_empty() && total > 0;
        if is_reported {
            self.reporter.send(Report::Indexing { done: 0, total });
        }
        files.iter().par_bridge().for_each(|(path, plan)| {
            pause();
            let module = sources::read_module(path, plan.is_counted).unwrap_or_else(|error| {
                if !matches!(&error, ReadError::Io(cause) if cause.kind() == std::io::ErrorKind::NotFound) {
                    tracing::warn!("skipped {}: {error}", path.display());
                }
                None
            });
            match module {
                Some(module) => self.host.insert(Arc::new(module)),
                None => self.host.remove(&sources::key_of(path)),
            }
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done % FILES_PER_REPORT == 0 && is_reported {
                self.reporter.send(Report::Indexing { done, total });
            }
        });
        if is_reported {
            self.reporter.send(Report::Indexed);
            tracing::info!("indexed {total} files");
        }
        self.files.extend(files);
    }
}
