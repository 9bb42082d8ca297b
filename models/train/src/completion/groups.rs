//! The training code, parted into groups that stand for separate projects.

use fastrand::Rng;
use phog_completion::view::{Slot, View, kind_symbol};
use phog_semantic::{Code, Module};

use super::scoring::Sample;
use crate::{Package, corpus::rng_for};

/// With fewer packages than this, each is cut into several groups.
const FEWEST_GROUPS: usize = 8;
/// No group gives more nodes, so that no one package sets the tone.
const MOST_NODES: u32 = 600_000;

pub struct Group<'p> {
    pub package: &'p Package,
    /// Neighbours on disk are neighbours here.
    pub modules: Vec<&'p Module>,
}

/// What a program predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Value(Slot),
    Kind,
}

impl<'p> Group<'p> {
    pub fn all(packages: &'p [Package], seed: u64) -> Vec<Group<'p>> {
        let parts = FEWEST_GROUPS.div_ceil(packages.len());
        let mut groups = Vec::new();
        for package in packages {
            for modules in package.modules.chunks(package.modules.len().div_ceil(parts)) {
                let nodes: u32 = modules.iter().map(|module| module.tree().node_count()).sum();
                let mut rng = rng_for(seed, &package.name, groups.len());
                let runs = modules.chunks(8).filter(|_| rng.u32(..nodes) < MOST_NODES);
                groups.push(Group {
                    package,
                    modules: runs.flatten().map(|module| &**module).collect(),
                });
            }
        }
        rng_for(seed, "groups", 0).shuffle(&mut groups);
        groups
    }

    pub fn nodes(&self) -> impl Iterator<Item = Code<'p>> {
        self.modules.iter().flat_map(|module| module.root().and_descendants())
    }
}

impl Task {
    pub fn sample(self, node: Code<'_>, group: usize) -> Option<Sample<View<'_>>> {
        match self {
            Task::Value(slot) => (Slot::of(node) == Some(slot))
                .then(|| Sample::new(View::for_value(node), node.value(), group as u32)),
            Task::Kind => View::predicts_kind(node)
                .then(|| Sample::new(View::for_kind(node), kind_symbol(node.kind()), group as u32)),
        }
    }

    /// At most `most` samples from each group: scattered ones, or else a run of neighbours.
    pub fn samples<'p>(
        self,
        groups: &[Group<'p>],
        most: usize,
        is_run: bool,
        rng: &mut Rng,
    ) -> Vec<Sample<View<'p>>> {
        let mut chosen = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let all: Vec<_> = group.nodes().filter_map(|node| self.sample(node, index)).collect();
            if is_run {
                chosen.extend(
                    all.iter().skip(rng.usize(..=all.len().saturating_sub(most))).take(most),
                );
            } else {
                chosen.extend(all.iter().filter(|_| rng.usize(..all.len()) < most));
            }
        }
        chosen
    }
}
