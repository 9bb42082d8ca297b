//! What the three layers of counts say about a hole.

use phog_syntax::Symbol;
use rustc_hash::FxHashMap;

use super::{
    Candidate, Match, Query,
    facts::{log_scale, nearness},
};
use crate::{
    CompletionModel, Contexts,
    condgen::{Context, MOST_WRITES},
    counts::{Counts, Distribution, Layer, UNSEEN, Without},
    view::{Slot, View},
};

/// The file's layer counts this many places of the hole's kind, the nearest ones, so that a large file takes no longer.
const FILE_PLACES: usize = 1200;

pub(super) struct Counted<'q> {
    /// The slot's context, then each value program's.
    contexts: Vec<Context>,
    shipped: &'q dyn Layer,
    workspace: Without<'q>,
    /// Only for the keys of `contexts`.
    file: Counts,
    /// By context and label: how far away the label last stood in that context, with something written matching.
    distances: FxHashMap<(usize, Symbol), u32>,
}

impl<'q> Counted<'q> {
    pub fn new(model: &'q CompletionModel, query: &'q Query, slot: Slot) -> Self {
        let hole = query.hole;
        let contexts: Vec<_> =
            [Contexts::of_slot(slot)].into_iter().chain(model.contexts.of_value(hole)).collect();
        let (mut file, mut distances) = (Counts::default(), FxHashMap::default());

        let is_alike =
            |id: &u32| hole.to(*id).kind() == hole.kind() && Slot::of(hole.to(*id)) == Some(slot);
        let before: Vec<u32> =
            (0..hole.id()).rev().filter(is_alike).take(FILE_PLACES * 2 / 3).collect();
        let after = (hole.id() + 1..hole.to(0).subtree().end)
            .filter(is_alike)
            .take(FILE_PLACES - before.len());
        // With letters typed, only the labels that they allow compete.
        let mut allowed = FxHashMap::default();
        for place in before.into_iter().chain(after).map(|id| hole.to(id)) {
            let label = place.value();
            if !query.typed.is_empty()
                && !*allowed
                    .entry(label)
                    .or_insert_with(|| Match::of(query.typed, label.as_str()).is_some())
            {
                continue;
            }
            file.change(contexts[0].keys[0], label, 1.0);
            let view = View::for_value(place);
            for (index, (program, wanted)) in
                model.contexts.values.iter().zip(&contexts[1..]).enumerate()
            {
                let (leaf, branch) = program.branch(&view, Contexts::salt(index), |_, _, _| {});
                if branch != wanted.keys[0] {
                    continue;
                }
                let context = leaf.run(&view, branch);
                let shared = context
                    .keys
                    .iter()
                    .zip(&wanted.keys)
                    .take_while(|(own, wanted)| own == wanted)
                    .count();
                context.keys[..shared]
                    .iter()
                    .for_each(|&key| file.change(key, context.counted(label), 1.0));
                if shared > 1 {
                    let distance = distances.entry((index + 1, label)).or_insert(u32::MAX);
                    *distance = place.id().abs_diff(hole.id()).min(*distance);
                }
            }
        }
        Counted {
            contexts,
            shipped: &model.table,
            workspace: query.workspace.without(query.own),
            file,
            distances,
        }
    }

    /// The shipped, the workspace's and the file's.
    pub fn layers(&self) -> [&dyn Layer; 3] {
        [self.shipped, &self.workspace, &self.file]
    }

    /// The labels with at least this share in some context, each with a rough sum of its shares.
    pub fn likely(&self, least: f32) -> FxHashMap<Symbol, f32> {
        let mut sums = FxHashMap::default();
        for (layer, weight) in self.layers().into_iter().zip([0.5, 1.0, 1.5]) {
            for context in &self.contexts {
                for (label, share) in Distribution::new(layer, context).likely(least) {
                    *sums.entry(label).or_default() += weight * share;
                }
            }
        }
        sums
    }

    pub fn describe(&self, candidates: &mut [Candidate]) {
        for (position, layer) in self.layers().into_iter().enumerate() {
            let distributions: Vec<_> =
                self.contexts.iter().map(|context| Distribution::new(layer, context)).collect();
            for candidate in candidates.iter_mut() {
                let mut base = UNSEEN;
                for (index, distribution) in distributions.iter().enumerate() {
                    let (probability, order) = distribution.probability(candidate.label, base);
                    base = if index == 0 { probability } else { base };
                    let facts = candidate.facts.of_context(index);
                    facts[2 * position] = log_scale(probability);
                    facts[2 * position + 1] = order as f32 / (MOST_WRITES + 1) as f32;
                }
            }
        }
        for candidate in candidates {
            for index in 1..self.contexts.len() {
                candidate.facts.of_context(index)[6] = self
                    .distances
                    .get(&(index, candidate.label))
                    .map_or(0.0, |&distance| nearness(distance));
            }
        }
    }
}
