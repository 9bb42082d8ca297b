//! What the three layers of counts say about a hole.

use phog_semantic::Code;
use phog_syntax::{Symbol, hash};
use rustc_hash::FxHashMap;

use super::{
    Candidate, Fact, Match, Query,
    facts::{log_scale, nearness},
};
use crate::{
    CompletionModel, Contexts,
    calls::{self, Histories, Odds},
    condgen::{Context, MOST_WRITES},
    counts::{Counts, Distribution, Layer, UNSEEN, Without},
    view::{Slot, View},
};

/// The file's layer counts this many places of the hole's kind, the nearest ones, so that a large file takes no longer.
const FILE_PLACES: usize = 1000;
/// With letters typed, only the places whose labels fit them compete, and fewer are needed.
const FITTING_PLACES: usize = 200;
/// In nodes, on either side: some 3,000 lines.
const FARTHEST: u32 = 20_000;

pub(super) struct Layers<'q> {
    /// The slot's context, then each value program's.
    contexts: Vec<Context>,
    shipped: &'q dyn Layer,
    workspace: Without<'q>,
    /// Only for the keys of `contexts`.
    file: Counts,
    /// By context and label: how far away the label last stood with the same first written value.
    distances: FxHashMap<(usize, Symbol), u32>,
}

pub(super) struct Counted<'c> {
    /// The shipped, the workspace's and the file's.
    pub layers: [&'c dyn Layer; 3],
    /// By layer and context.
    distributions: [Vec<Distribution<'c>>; 3],
    distances: &'c FxHashMap<(usize, Symbol), u32>,
}

impl<'q> Layers<'q> {
    pub fn new(model: &'q CompletionModel, query: &'q Query, slot: Slot) -> Self {
        let hole = query.hole;
        let contexts: Vec<_> =
            [Contexts::of_slot(slot)].into_iter().chain(model.contexts.of_value(hole)).collect();
        let (mut file, mut distances) = (Counts::default(), FxHashMap::default());

        let mut fitting = FxHashMap::default();
        let mut competes = |id: &u32| {
            let place = hole.to(*id);
            let fits = || Match::of(query.typed, place.value().as_str()).is_some();
            place.kind() == hole.kind()
                && Slot::of(place) == Some(slot)
                && (query.typed.is_empty() || *fitting.entry(place.value()).or_insert_with(fits))
        };
        let most = if query.typed.is_empty() { FILE_PLACES } else { FITTING_PLACES };
        let mut places: Vec<u32> = (hole.id().saturating_sub(FARTHEST)..hole.id())
            .rev()
            .filter(&mut competes)
            .take(most * 2 / 3)
            .collect();
        places.extend(
            (hole.id() + 1..hole.to(0).subtree().end.min(hole.id() + FARTHEST))
                .filter(&mut competes)
                .take(most - places.len()),
        );

        for place in places.into_iter().map(|id| hole.to(id)) {
            let (label, view) = (place.value(), View::for_value(place));
            file.change(contexts[0].keys[0], label, 1.0);
            for (index, (program, wanted)) in
                model.contexts.values.iter().zip(&contexts[1..]).enumerate()
            {
                let (leaf, branch) = program.branch(&view, Contexts::salt(index), |_, _, _| {});
                let skipped = Contexts::keys_skipped(index);
                let Some(shared) = leaf.run_while(&view, branch, skipped, &wanted.keys) else {
                    continue;
                };
                shared.keys.iter().for_each(|&key| file.change(key, shared.counted(label), 1.0));
                if skipped + shared.keys.len() > 1 {
                    let distance = distances.entry((index + 1, label)).or_insert(u32::MAX);
                    *distance = place.id().abs_diff(hole.id()).min(*distance);
                }
            }
        }
        Layers {
            contexts,
            shipped: &model.table,
            workspace: query.workspace.without(query.own),
            file,
            distances,
        }
    }
}

impl<'c> Counted<'c> {
    pub fn new(Layers { contexts, shipped, workspace, file, distances }: &'c Layers) -> Self {
        let layers: [&dyn Layer; 3] = [*shipped, workspace, file];
        Counted {
            layers,
            distributions: layers.map(|layer| {
                contexts.iter().map(|context| Distribution::new(layer, context)).collect()
            }),
            distances,
        }
    }

    /// The labels with at least this share in some context, each with a rough sum of its shares.
    pub fn likely(&self, least: f32) -> FxHashMap<Symbol, f32> {
        let mut sums = FxHashMap::default();
        for (distributions, weight) in self.distributions.iter().zip([0.5, 1.0, 1.5]) {
            for (label, share) in
                distributions.iter().flat_map(|distribution| distribution.likely(least))
            {
                *sums.entry(label).or_default() += weight * share;
            }
        }
        sums
    }

    pub fn describe(&self, candidates: &mut [Candidate]) {
        for Candidate { label, facts, .. } in candidates {
            for (layer, distributions) in self.distributions.iter().enumerate() {
                let mut base = UNSEEN;
                for (index, distribution) in distributions.iter().enumerate() {
                    let (probability, order) = distribution.probability(*label, base);
                    base = if index == 0 { probability } else { base };
                    facts.of_context(index)[2 * layer..][..2].copy_from_slice(&[
                        log_scale(probability),
                        order as f32 / (MOST_WRITES + 1) as f32,
                    ]);
                }
            }
            for index in 1..self.distributions[0].len() {
                facts.of_context(index)[6] = self
                    .distances
                    .get(&(index, *label))
                    .map_or(0.0, |&distance| nearness(distance));
            }
        }
    }

    /// Whether the history of the object that the receiver belongs to calls for each member.
    pub fn describe_calls(&self, receiver: Code, candidates: &mut [Candidate]) {
        let Some((object, path)) = calls::path_of(receiver) else { return };
        let contexts =
            calls::contexts(object, &Histories::around(receiver).pasts(object, receiver));
        let [shipped, workspace] =
            [self.layers[0], self.layers[1]].map(|layer| Odds::new(layer, &contexts));
        for Candidate { text, facts, .. } in candidates {
            let event = Symbol(hash(&calls::joined(&path, text)));
            facts[Fact::ShippedNextCall] = log_scale(shipped.of(event));
            facts[Fact::WorkspaceNextCall] = log_scale(workspace.of(event));
        }
    }
}
