//! Learns branch programs as decision trees: ID3+ and E13 (the thesis's section 2.3.3).

use fastrand::Rng;
use phog_completion::condgen::{Input, Leaf, Program, Simple, Switch};
use phog_syntax::Symbol;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    scoring::{Protocol, Sample, bits, probabilities, set_bases},
    search::{Blocks, evolve, penalty, representative, wander},
};

const MOST_CASES: usize = 32;
const DEEPEST: usize = 8;
const PROTOCOL: Protocol = Protocol::AcrossGroups;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Chooses branches as if the leaves were empty, and then learns the leaves.
    Id3Plus,
    /// Chooses branches by what they add to the best program without them.
    E13,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// How many samples stand for a branch's while it is searched.
    pub sample: usize,
    pub smallest_branch: usize,
    pub generations: usize,
    pub beam: usize,
    /// The length of the random walk that follows the genetic search.
    pub steps: usize,
}

struct Learner<'l, I> {
    algorithm: Algorithm,
    budget: Budget,
    blocks: &'l Blocks<I>,
}

pub fn learn_program<V: Input + Copy + Send + Sync>(
    mut samples: Vec<Sample<V>>,
    algorithm: Algorithm,
    budget: Budget,
    mut rng: Rng,
) -> Program<V::Instruction> {
    set_bases(&mut samples, PROTOCOL);
    let bases = vec![samples.iter().map(|sample| sample.base).collect()];
    let blocks = Blocks::enumerate(
        &representative(&samples, &bases, budget.sample / 2, &mut rng),
        PROTOCOL,
        budget.beam,
    );
    Learner { algorithm, budget, blocks: &blocks }.grow(samples, &Leaf::default(), 0, rng).0
}

impl<I: phog_completion::condgen::Instruction> Learner<'_, I> {
    /// The program for these samples, and its bits on them with its regulariser.
    fn grow<V: Input<Instruction = I> + Copy + Send + Sync>(
        &self,
        samples: Vec<Sample<V>>,
        inherited: &Leaf<I>,
        depth: usize,
        mut rng: Rng,
    ) -> (Program<I>, f64) {
        let known = [inherited, &Leaf::default()]
            .map(|leaf| probabilities(leaf, &samples, PROTOCOL, |_| 0));
        let sample = representative(&samples, &known, self.budget.sample, &mut rng);
        let cost = |leaf: &Leaf<I>, samples: &[Sample<V>]| {
            bits(probabilities(leaf, samples, PROTOCOL, |_| 0))
                + penalty(leaf.size(), samples.len())
        };
        let generations = self.budget.generations * if depth == 0 { 3 } else { 1 };
        let evolved =
            evolve(std::slice::from_ref(inherited), self.blocks, generations, &mut rng, |leaf| {
                cost(leaf, &sample)
            });
        let leaf =
            wander(evolved, self.blocks, self.budget.steps, &mut rng, |leaf| cost(leaf, &sample));
        let leaf_cost = cost(&leaf, &samples);

        let can_split = depth < DEEPEST && samples.len() >= 2 * self.budget.smallest_branch;
        // Cases are rarer than programs, so they are judged on more samples.
        let split = can_split
            .then(|| {
                self.best_split(
                    &representative(&samples, &known, 4 * self.budget.sample, &mut rng),
                    samples.len(),
                    &leaf,
                )
            })
            .flatten();
        let Some((guard, constants)) = split else { return (Program::Leaf(leaf), leaf_cost) };

        let mut parts = vec![Vec::new(); constants.len() + 1];
        for sample in samples {
            let value = guard.value(&sample.input);
            parts[constants
                .iter()
                .position(|&constant| constant == value)
                .unwrap_or(constants.len())]
            .push(sample);
        }
        let jobs: Vec<_> = parts.into_iter().map(|part| (part, rng.fork())).collect();
        let (mut programs, costs): (Vec<_>, Vec<f64>) =
            jobs.into_par_iter().map(|(part, rng)| self.grow(part, &leaf, depth + 1, rng)).unzip();
        let switch_cost = costs.iter().sum::<f64>() + penalty(guard.0.len() + constants.len(), 0);
        match programs.pop().filter(|_| switch_cost < leaf_cost) {
            Some(default) => {
                let cases =
                    constants.into_iter().map(|constant| vec![constant]).zip(programs).collect();
                (Program::Switch(Box::new(Switch { guard, cases, default })), switch_cost)
            }
            None => (Program::Leaf(leaf), leaf_cost),
        }
    }

    /// The guard that gains most, with the values that are worth a case. `total` is how many samples these stand for.
    fn best_split<V: Input<Instruction = I> + Sync>(
        &self,
        samples: &[Sample<V>],
        total: usize,
        leaf: &Leaf<I>,
    ) -> Option<(Simple<I>, Vec<Symbol>)> {
        let empty = Leaf::default();
        let leaves =
            if self.algorithm == Algorithm::E13 { vec![leaf, &empty] } else { vec![&empty] };
        let before = probabilities(leaves[0], samples, PROTOCOL, |_| 0);
        let smallest = self.budget.smallest_branch * samples.len() / total;
        let rate = |guard: &Simple<I>| {
            let values: Vec<Symbol> =
                samples.iter().map(|sample| guard.value(&sample.input)).collect();
            let mut members: FxHashMap<Symbol, Vec<usize>> = FxHashMap::default();
            values
                .iter()
                .enumerate()
                .for_each(|(at, &value)| members.entry(value).or_default().push(at));
            // A constant is shipped, so like a label it must occur in two groups. A hash has no text to ship.
            members.retain(|value, members| {
                (!value.is_some() || !value.as_str().is_empty())
                    && (smallest..=samples.len() - smallest).contains(&members.len())
                    && samples[members[0]].group != samples[members[members.len() - 1]].group
            });
            if members.is_empty() {
                return None;
            }
            let after: Vec<_> = leaves
                .iter()
                .map(|leaf| probabilities(leaf, samples, PROTOCOL, |at| values[at].0))
                .collect();
            let gain = |members: &[usize]| {
                let bits_of = |all: &Vec<f32>| bits(members.iter().map(|&at| all[at]));
                bits_of(&before)
                    - after.iter().map(bits_of).fold(f64::MAX, f64::min)
                    - penalty(2, 0)
            };
            let mut cases: Vec<(Symbol, f64)> = members
                .iter()
                .map(|(&value, members)| (value, gain(members)))
                .filter(|&(_, gain)| gain > 0.0)
                .collect();
            cases.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
            cases.truncate(MOST_CASES);
            let total_gain =
                cases.iter().map(|(_, gain)| gain).sum::<f64>() - penalty(guard.0.len(), 0);
            (total_gain > 0.0).then(|| {
                (total_gain, guard.clone(), cases.into_iter().map(|(value, _)| value).collect())
            })
        };
        let rated: Vec<_> = self.blocks.guards.par_iter().filter_map(rate).collect();
        rated
            .into_iter()
            .max_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, guard, constants)| (guard, constants))
    }
}

/// Learns simple programs for the user's own counts, one after another, each to make up for what the others miss.
pub fn learn_complements<V: Input + Copy + Send + Sync>(
    mut samples: Vec<Sample<V>>,
    given: &Leaf<V::Instruction>,
    count: usize,
    budget: Budget,
    mut rng: Rng,
) -> Vec<Leaf<V::Instruction>> {
    let protocol = Protocol::WithinGroups;
    set_bases(&mut samples, protocol);
    // Local counts need runs of neighbouring samples, so the first part of each group stands for it.
    let starts = samples
        .chunk_by(|one, other| one.group == other.group)
        .flat_map(|group| &group[..group.len().div_ceil(6)]);
    let blocks = Blocks {
        equalities: Vec::new(),
        ..Blocks::enumerate(&starts.copied().collect::<Vec<_>>(), protocol, budget.beam)
    };
    let seeds: Vec<_> = blocks
        .contexts
        .iter()
        .map(|block| Leaf { context: block.clone(), ..Leaf::default() })
        .collect();

    let mut sums = probabilities(given, &samples, protocol, |_| 0);
    let learn = |_| {
        let mixed = |leaf: &Leaf<_>| {
            probabilities(leaf, &samples, protocol, |_| 0)
                .into_iter()
                .zip(&sums)
                .map(|(own, others)| own + others)
                .collect::<Vec<_>>()
        };
        let (leaf, _) = evolve(&seeds, &blocks, budget.generations, &mut rng, |leaf| {
            bits(mixed(leaf)) + penalty(leaf.size(), samples.len() / 4)
        });
        sums = mixed(&leaf);
        leaf
    };
    (0..count).map(learn).collect()
}
