//! Learns simple and equality programs: enumeration of short ones, then genetic search (the thesis's section 2.3.1).

use std::hash::BuildHasher;

use fastrand::Rng;
use phog_completion::condgen::{Input, Instruction, Leaf, MOST_WRITES, Simple};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::scoring::{Protocol, Sample, bits, probabilities};

/// The regulariser: what one instruction must save, in bits over all samples and in bits per sample.
const INSTRUCTION_BITS: f64 = 9.0;
const INSTRUCTION_BITS_PER_SAMPLE: f64 = 0.002;
const LONGEST_PATH: usize = 5;
const POPULATION: usize = 25;
const CHILDREN: usize = 32;
/// The rise in cost, as a share, that the random walk takes one time in e.
const TEMPERATURE: f64 = 0.003;
const DRAWS: usize = 8;

/// Programs with one write each, of which longer ones are put together.
pub struct Blocks<I> {
    pub contexts: Vec<Simple<I>>,
    pub equalities: Vec<Simple<I>>,
    /// Those that write few different values.
    pub guards: Vec<Simple<I>>,
}

pub fn penalty(size: usize, samples: usize) -> f64 {
    size as f64 * (INSTRUCTION_BITS + INSTRUCTION_BITS_PER_SAMPLE * samples as f64)
}

impl<I: Instruction> Blocks<I> {
    /// Tries every path of moves with every write, level by level. Paths that lead to the same nodes count as one, and
    /// only the `beam` best of a level are made longer.
    pub fn enumerate<V: Input<Instruction = I> + Sync>(
        samples: &[Sample<V>],
        protocol: Protocol,
        beam: usize,
    ) -> Self {
        let (writes, moves): (Vec<I>, Vec<I>) = I::ALL
            .iter()
            .filter(|&&instruction| instruction != I::RETURN)
            .partition(|instruction| instruction.is_write());
        let cost = |leaf: &Leaf<I>| {
            bits(probabilities(leaf, samples, protocol, |_| 0))
                + penalty(leaf.size(), samples.len())
        };
        let mut level = vec![(
            Vec::new(),
            samples.iter().map(|sample| sample.input.hole()).collect::<Vec<u32>>(),
        )];
        let (mut seen_places, mut seen_values) = (FxHashSet::default(), FxHashSet::default());
        let mut found = Vec::new();
        for _ in 0..=LONGEST_PATH {
            level.retain(|(_, places)| seen_places.insert(FxBuildHasher.hash_one(places)));
            let column = |(index, write): (usize, I)| {
                let (path, places): &(Vec<I>, Vec<u32>) = &level[index];
                (
                    index,
                    Simple([&path[..], &[write]].concat()),
                    samples
                        .iter()
                        .zip(places)
                        .map(|(sample, &at)| sample.input.read(write, at, sample.input.hole()))
                        .collect::<Vec<_>>(),
                )
            };
            let pairs: Vec<_> = (0..level.len())
                .flat_map(|index| writes.iter().map(move |&write| (index, write)))
                .collect();
            let mut columns: Vec<_> = pairs.into_par_iter().map(column).collect();
            columns.retain(|(.., values)| seen_values.insert(FxBuildHasher.hash_one(values)));
            let rate = |(index, block, values): (usize, Simple<I>, Vec<_>)| {
                let hits: Vec<bool> = samples
                    .iter()
                    .zip(&values)
                    .map(|(sample, &value)| sample.label == value)
                    .collect();
                let distinct = values.iter().collect::<FxHashSet<_>>().len();
                Rated {
                    path: index,
                    cost: cost(&Leaf { context: block.clone(), ..Leaf::default() }),
                    block,
                    hits,
                    distinct,
                    values,
                }
            };
            let rated: Vec<_> = columns.into_par_iter().map(rate).collect();

            let mut promising = Vec::new();
            let by_cost = sorted(&rated, |one| one.cost);
            let by_hits =
                sorted(&rated, |one| -(one.hits.iter().filter(|&&hit| hit).count() as f64));
            for path in by_cost.iter().zip(&by_hits).flat_map(|(one, other)| [one.path, other.path])
            {
                if promising.len() < beam && !promising.contains(&path) {
                    promising.push(path);
                }
            }
            let extend = |(index, step): (usize, I)| {
                let (path, places) = &level[index];
                (
                    [&path[..], &[step]].concat(),
                    samples
                        .iter()
                        .zip(places)
                        .map(|(sample, &at)| sample.input.go(step, at).unwrap_or(at))
                        .collect(),
                )
            };
            let steps: Vec<_> = promising
                .into_iter()
                .flat_map(|index| moves.iter().map(move |&step| (index, step)))
                .collect();
            level = steps.into_par_iter().map(extend).collect();
            found.extend(rated);
        }
        let by_cost = sorted(&found, |one| one.cost);
        let coarse = by_cost.iter().copied().filter(|one| one.distinct <= 150);
        let contexts = varied(by_cost.iter().copied(), 50);
        let guards = [contexts[..contexts.len().min(20)].to_vec(), varied(coarse, 30)].concat();
        Blocks { contexts, equalities: covering(&found, 30), guards }
    }
}

struct Rated<I> {
    path: usize,
    block: Simple<I>,
    cost: f64,
    values: Vec<phog_syntax::Symbol>,
    distinct: usize,
    /// Where it writes the label itself.
    hits: Vec<bool>,
}

fn sorted<T>(items: &[T], key: impl Fn(&T) -> f64) -> Vec<&T> {
    let mut keyed: Vec<_> = items.iter().map(|item| (key(item), item)).collect();
    keyed.sort_by(|one, other| one.0.total_cmp(&other.0));
    keyed.into_iter().map(|(_, item)| item).collect()
}

/// The first few that do not say nearly the same as one before.
fn varied<'r, I: Instruction>(
    blocks: impl Iterator<Item = &'r Rated<I>>,
    count: usize,
) -> Vec<Simple<I>> {
    let mut chosen: Vec<&Rated<I>> = Vec::new();
    for block in blocks.filter(|block| block.distinct > 1) {
        let agreement = |other: &&Rated<I>| {
            block.values.iter().zip(&other.values).filter(|(one, other)| one == other).count()
        };
        if chosen.len() < count
            && chosen.iter().all(|other| agreement(other) * 4 < block.values.len() * 3)
        {
            chosen.push(block);
        }
    }
    chosen.into_iter().map(|rated| rated.block.clone()).collect()
}

/// Blocks that between them often write the label. A sample counts for less each time that it is covered.
fn covering<I: Instruction>(blocks: &[Rated<I>], count: usize) -> Vec<Simple<I>> {
    let mut worth = vec![1.0; blocks.first().map_or(0, |block| block.hits.len())];
    let mut left: Vec<&Rated<I>> =
        blocks.iter().filter(|block| block.hits.contains(&true)).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count && !left.is_empty() {
        let value = |block: &Rated<I>| {
            block
                .hits
                .iter()
                .zip(&worth)
                .filter(|(hit, _)| **hit)
                .map(|(_, worth)| worth)
                .sum::<f64>()
                - block.block.0.len() as f64 / 2.0
        };
        let best = (0..left.len())
            .map(|at| (at, value(left[at])))
            .max_by(|one, other| one.1.total_cmp(&other.1))
            .map_or(0, |(at, _)| at);
        let block = left.remove(best);
        worth
            .iter_mut()
            .zip(&block.hits)
            .filter(|(_, hit)| **hit)
            .for_each(|(worth, _)| *worth *= 0.3);
        chosen.push(block.block.clone());
    }
    chosen
}

/// Searches for the leaf with the lowest cost, starting from `seeds`, and gives it with that cost.
pub fn evolve<I: Instruction>(
    seeds: &[Leaf<I>],
    blocks: &Blocks<I>,
    generations: usize,
    rng: &mut Rng,
    cost: impl Fn(&Leaf<I>) -> f64 + Sync,
) -> (Leaf<I>, f64) {
    let mut tried = FxHashSet::default();
    let mut population: Vec<(Leaf<I>, f64)> = Vec::new();
    let mut children = [seeds, &[Leaf::default()]].concat();
    for _ in 0..=generations {
        children.retain(|child| is_valid(child) && tried.insert(child.clone()));
        population.par_extend(children.par_drain(..).map(|child| {
            let cost = cost(&child);
            (child, cost)
        }));
        while population.len() > POPULATION {
            let (one, other) = (rng.usize(..population.len()), rng.usize(..population.len() - 1));
            let other = other + usize::from(other >= one);
            population.swap_remove(if population[one].1 > population[other].1 {
                one
            } else {
                other
            });
        }
        population.sort_by(|one, other| one.1.total_cmp(&other.1));
        // The better a program, the more children it has.
        let parent =
            |rng: &mut Rng| &population[(rng.f32().powi(4) * population.len() as f32) as usize].0;
        children.extend((0..CHILDREN).map(|_| mutate(parent(rng), blocks, rng)));
    }
    population.swap_remove(0)
}

/// Walks at random from a leaf, by Metropolis's rule, and gives the best that it passed (the thesis's MCMC search).
pub fn wander<I: Instruction>(
    start: (Leaf<I>, f64),
    blocks: &Blocks<I>,
    steps: usize,
    rng: &mut Rng,
    cost: impl Fn(&Leaf<I>) -> f64,
) -> Leaf<I> {
    let temperature = TEMPERATURE * start.1;
    let (mut current, mut best) = (start.clone(), start);
    for _ in 0..steps {
        let next = mutate(&current.0, blocks, rng);
        let Some(next_cost) = is_valid(&next).then(|| cost(&next)) else { continue };
        if rng.f64() < ((current.1 - next_cost) / temperature).exp() {
            current = (next, next_cost);
        }
        if current.1 < best.1 {
            best = current.clone();
        }
    }
    best.0
}

fn is_valid<I: Instruction>(leaf: &Leaf<I>) -> bool {
    leaf.context.writes() <= MOST_WRITES && leaf.equality.writes() <= MOST_WRITES
}

fn mutate<I: Instruction>(parent: &Leaf<I>, blocks: &Blocks<I>, rng: &mut Rng) -> Leaf<I> {
    let mut child = parent.clone();
    let (program, pool) = if !blocks.equalities.is_empty() && rng.bool() {
        (&mut child.equality, &blocks.equalities)
    } else {
        (&mut child.context, &blocks.contexts)
    };
    let mut parts: Vec<Simple<I>> = program
        .0
        .split(|&instruction| instruction == I::RETURN)
        .filter(|part| !part.is_empty())
        .map(|part| Simple(part.to_vec()))
        .collect();
    let block =
        pool.get((rng.f32().powi(2) * pool.len() as f32) as usize).cloned().unwrap_or_default();
    let instruction = I::ALL[rng.usize(..I::ALL.len())];
    let (part, choice) = (rng.usize(..parts.len().max(1)), rng.u32(..12));
    let at = parts.get(part).map_or(0, |part| rng.usize(..part.0.len()));
    match choice {
        _ if parts.is_empty() => parts.push(block),
        0..=3 if program.writes() < MOST_WRITES => parts.insert(rng.usize(..=parts.len()), block),
        0..=5 => parts[part] = block,
        6 => drop(parts.remove(part)),
        7 => parts.rotate_left(part),
        8 => drop(parts[part].0.drain(at..=at)),
        9 | 10 => parts[part].0.insert(at, instruction),
        _ => parts[part].0[at] = instruction,
    }
    // Moves after the last write do nothing.
    parts.iter_mut().for_each(|part| {
        part.0.truncate(
            part.0
                .iter()
                .rposition(|instruction| instruction.is_write())
                .map_or(0, |last| last + 1),
        )
    });
    *program = parts.iter().fold(Simple::default(), |joined, part| joined.then(part));
    child
}

/// About `size` of the samples. Of several draws, it is the one on which the programs so far, whose probabilities on
/// all samples are given, do most nearly as they do on all.
pub fn representative<V: Copy>(
    samples: &[Sample<V>],
    known: &[Vec<f32>],
    size: usize,
    rng: &mut Rng,
) -> Vec<Sample<V>> {
    if samples.len() <= size {
        return samples.to_vec();
    }
    let means: Vec<f64> =
        known.iter().map(|all| bits(all.iter().copied()) / all.len() as f64).collect();
    let error = |draw: &Vec<usize>| {
        known
            .iter()
            .zip(&means)
            .map(|(all, mean)| {
                (bits(draw.iter().map(|&at| all[at])) / draw.len() as f64 - mean).abs()
            })
            .fold(0.0, f64::max)
    };
    let draws: Vec<Vec<usize>> = (0..DRAWS)
        .map(|_| (0..samples.len()).filter(|_| rng.usize(..samples.len()) < size).collect())
        .collect();
    sorted(&draws, error)[0].iter().map(|&at| samples[at]).collect()
}
