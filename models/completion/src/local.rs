//! The counts of the user's own code.

use std::{collections::BTreeMap, ops::Bound};

use phog_semantic::{Meaning, Module, resolve};
use phog_syntax::{Kind, Symbol};

use crate::{
    Contexts,
    calls::count_histories,
    counts::{Counts, Layer, Without},
    view::Slot,
};

/// What one file adds to the workspace's counts.
#[derive(Default)]
pub struct FileCounts(pub Counts);

#[derive(Default)]
pub struct LocalCounts {
    counts: Counts,
    /// Each label, by text, with the number of files and slots that have it.
    names: BTreeMap<&'static str, (Symbol, u32)>,
}

impl FileCounts {
    pub fn new(contexts: &Contexts, module: &Module) -> FileCounts {
        let mut counts = Counts::default();
        for node in module.root().and_descendants() {
            let Some(slot) = Slot::of(node) else { continue };
            let label = node.value();
            let is_free = match slot {
                _ if node.parent_if(Kind::ExportSpecifier).is_some() => false,
                Slot::Name | Slot::Tag => resolve(node, label, Meaning::Value).is_none(),
                Slot::Type => resolve(node, label, Meaning::Type).is_none(),
                _ => false,
            };
            let plain =
                [Some(Contexts::of_slot(slot)), is_free.then(|| Contexts::of_free_names(slot))];
            plain
                .into_iter()
                .flatten()
                .chain(contexts.of_value(node))
                .for_each(|context| counts.count(&context, label));
        }
        count_histories(module, module.root().subtree(), &mut counts);
        FileCounts(counts)
    }

    fn labels(&self) -> impl Iterator<Item = Symbol> {
        let buckets =
            Slot::ALL.into_iter().filter_map(|slot| self.0.bucket(Contexts::of_slot(slot).keys[0]));
        buckets.flat_map(|bucket| bucket.entries).map(|entry| Symbol(entry.label))
    }
}

impl LocalCounts {
    pub fn add(&mut self, file: &FileCounts) {
        self.counts.merge(&file.0, 1.0);
        for label in file.labels() {
            self.names.entry(label.as_str()).or_insert((label, 0)).1 += 1;
        }
    }

    pub fn remove(&mut self, file: &FileCounts) {
        self.counts.merge(&file.0, -1.0);
        for text in file.labels().map(Symbol::as_str) {
            match self.names.get_mut(text) {
                Some((_, files @ 2..)) => *files -= 1,
                _ => drop(self.names.remove(text)),
            }
        }
    }

    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// The counts of all files but one that was added.
    pub(crate) fn without<'a>(&'a self, file: &'a FileCounts) -> Without<'a> {
        Without(&self.counts, &file.0)
    }

    pub(crate) fn starting_with<'a>(
        &'a self,
        prefix: &'a str,
    ) -> impl Iterator<Item = (Symbol, &'static str)> + 'a {
        let from = self.names.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from.map(|(&text, &(symbol, _))| (symbol, text))
            .take_while(move |(_, text)| text.starts_with(prefix))
    }
}
