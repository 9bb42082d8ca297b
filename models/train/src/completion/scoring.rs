//! How well a simple program predicts samples.
//!
//! Every sample is predicted from counts that do not hold it yet, so a program gains nothing by remembering.

use std::cell::RefCell;

use phog_completion::{
    condgen::{Context, Input, Leaf, Program},
    counts::{UNSEEN, witten_bell},
};
use phog_syntax::{Symbol, mix};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Sample<V> {
    pub input: V,
    pub label: Symbol,
    /// Samples are ordered by group, which is as a rule their package.
    pub group: u32,
    /// The label's probability without any context.
    pub base: f32,
}

/// Which counts a sample is predicted from.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    /// Those of the earlier groups, as shipped counts predict a new project.
    AcrossGroups,
    /// Those of the earlier samples of its own group, as a workspace's counts predict that workspace.
    WithinGroups,
}

#[derive(Default)]
struct Tallies {
    /// The total, and the number of different labels.
    contexts: FxHashMap<u64, (f32, f32)>,
    labels: FxHashMap<u64, f32>,
}

impl<V> Sample<V> {
    pub fn new(input: V, label: Symbol, group: u32) -> Self {
        Sample { input, label, group, base: UNSEEN }
    }
}

impl Tallies {
    fn probability(&self, context: &Context, label: Symbol, base: f32) -> f32 {
        let counted = context.counted(label);
        let mut probability = base;
        for key in &context.keys {
            let Some(&(total, distinct)) = self.contexts.get(key) else { break };
            let count =
                |label: Symbol| self.labels.get(&mix(*key, label.0)).copied().unwrap_or(0.0);
            let (scale, backoff) = witten_bell(total, distinct);
            probability = scale
                * (count(label) + if counted == label { 0.0 } else { count(counted) })
                + backoff * probability;
        }
        probability
    }

    fn count(&mut self, context: &Context, label: Symbol) {
        let counted = context.counted(label);
        for &key in &context.keys {
            let count = self.labels.entry(mix(key, counted.0)).or_default();
            let (total, distinct) = self.contexts.entry(key).or_default();
            *distinct += f32::from(*count == 0.0);
            *total += 1.0;
            *count += 1.0;
        }
    }

    fn clear(&mut self) {
        self.contexts.clear();
        self.labels.clear();
    }
}

/// The probability that the leaf gives each sample's label. `branch_of` parts the samples, by index, into separate models.
pub fn probabilities<V: Input>(
    leaf: &Leaf<V::Instruction>,
    samples: &[Sample<V>],
    protocol: Protocol,
    branch_of: impl Fn(usize) -> u32,
) -> Vec<f32> {
    thread_local!(static TALLIES: RefCell<Tallies> = RefCell::default());
    TALLIES.with_borrow_mut(|tallies| {
        tallies.clear();
        // A table far larger than needed is slow to clear, and misses the cache.
        tallies.contexts.shrink_to(2 * samples.len());
        tallies.labels.shrink_to(4 * samples.len());
        let mut found = Vec::with_capacity(samples.len());
        let mut pending: Vec<(Context, Symbol)> = Vec::new();
        for group in samples.chunk_by(|one, other| one.group == other.group) {
            for sample in group {
                let context = leaf.run(&sample.input, mix(0, branch_of(found.len())));
                found.push(tallies.probability(&context, sample.label, sample.base));
                match protocol {
                    Protocol::AcrossGroups => pending.push((context, sample.label)),
                    Protocol::WithinGroups => tallies.count(&context, sample.label),
                }
            }
            pending.drain(..).for_each(|(context, label)| tallies.count(&context, label));
            if protocol == Protocol::WithinGroups {
                tallies.clear();
            }
        }
        found
    })
}

pub fn bits(probabilities: impl IntoIterator<Item = f32>) -> f64 {
    probabilities.into_iter().map(|probability| -f64::from(probability.log2())).sum()
}

/// Sets each sample's base to what the empty program gives it.
pub fn set_bases<V: Input>(samples: &mut [Sample<V>], protocol: Protocol) {
    let bases = probabilities(&Leaf::default(), samples, protocol, |_| 0);
    samples.iter_mut().zip(bases).for_each(|(sample, base)| sample.base = base);
}

/// The bits per sample that knowing its branch saves, with unsmoothed counts: the thesis's equation 2.8.
/// The learner goes by the same difference with the counts of other groups, which does not reward tiny branches.
pub fn information_gain<V: Input>(program: &Program<V::Instruction>, samples: &[Sample<V>]) -> f64 {
    let entropy = |key: &dyn Fn(u64, u32) -> u64| {
        let mut counts: FxHashMap<u64, f64> = FxHashMap::default();
        for sample in samples {
            *counts
                .entry(key(program.branch(&sample.input, 0, |_, _, _| {}).1, sample.label.0))
                .or_default() += 1.0;
        }
        counts
            .values()
            .map(|count| count / samples.len() as f64)
            .map(|share| -share * share.log2())
            .sum::<f64>()
    };
    entropy(&|_, label| label.into()) + entropy(&|branch, _| branch) - entropy(&mix)
}
