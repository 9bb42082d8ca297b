//! Counts of labels by context, and the smoothed probabilities that they give.

use std::collections::hash_map::Entry as Slot;

use bytemuck::{Pod, Zeroable};
use phog_syntax::Symbol;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::condgen::{Context, MOST_WRITES};

/// The probability of a label that was never seen.
pub const UNSEEN: f32 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub label: u32,
    pub weight: f32,
}

/// One context's part of an interpolated distribution:
/// `P(label) = scale · weight(label) + backoff · P(label | shorter context)`.
#[derive(Clone, Copy)]
pub struct Bucket<'c> {
    /// Sorted by label.
    pub entries: &'c [Entry],
    /// Counts that are in `entries` but are to be left out.
    pub excluded: &'c [Entry],
    pub scale: f32,
    pub backoff: f32,
    /// The commonest label that is no equality label. Only a shipped table knows it.
    pub leader: Symbol,
}

/// Anything that has a bucket for some contexts.
pub trait Layer {
    fn bucket(&self, key: u64) -> Option<Bucket<'_>>;
}

/// Counts that can be changed.
#[derive(Clone, Default, PartialEq)]
pub struct Counts(FxHashMap<u64, Tally>);

#[derive(Clone, Default, PartialEq)]
struct Tally {
    total: u32,
    entries: SmallVec<[Entry; 1]>,
}

/// Counts less some that they contain.
pub struct Without<'c>(pub &'c Counts, pub &'c Counts);

/// The buckets of one position, from the shortest context to the longest.
pub struct Distribution<'c> {
    pub context: &'c Context,
    pub buckets: SmallVec<[Bucket<'c>; MOST_WRITES + 1]>,
}

/// Witten-Bell smoothing keeps back a share that grows with the number of different labels.
/// Returns the scale of the counts and the weight of the shorter context.
#[inline]
pub fn witten_bell(total: f32, distinct: f32) -> (f32, f32) {
    let scale = 1.0 / (total + distinct);
    (scale, distinct * scale)
}

impl Bucket<'_> {
    #[inline]
    pub fn weight(&self, label: Symbol) -> f32 {
        let weight = weight_in(self.entries, label.0);
        if weight > 0.0 { weight - weight_in(self.excluded, label.0) } else { 0.0 }
    }

    /// The labels that have at least this share, with their shares.
    pub fn likely(&self, least: f32) -> impl Iterator<Item = (Symbol, f32)> {
        let shares = self.entries.iter().filter(move |entry| entry.weight * self.scale >= least);
        shares
            .map(|entry| {
                (
                    Symbol(entry.label),
                    (entry.weight - weight_in(self.excluded, entry.label)) * self.scale,
                )
            })
            .filter(move |&(_, share)| share >= least && share > 0.0)
    }
}

#[inline]
fn weight_in(entries: &[Entry], label: u32) -> f32 {
    entries.binary_search_by_key(&label, |entry| entry.label).map_or(0.0, |at| entries[at].weight)
}

impl Counts {
    pub fn count(&mut self, context: &Context, label: Symbol) {
        let counted = context.counted(label);
        context.keys.iter().for_each(|&key| self.change(key, counted, 1.0));
    }

    pub fn change(&mut self, key: u64, label: Symbol, by: f32) {
        let tally = self.0.entry(key).or_default();
        tally.total = tally.total.wrapping_add_signed(by as i32);
        match tally.entries.binary_search_by_key(&label.0, |entry| entry.label) {
            Ok(at) if tally.entries[at].weight + by == 0.0 => drop(tally.entries.remove(at)),
            Ok(at) => tally.entries[at].weight += by,
            Err(at) => tally.entries.insert(at, Entry { label: label.0, weight: by }),
        }
        if tally.total == 0
            && let Slot::Occupied(empty) = self.0.entry(key)
        {
            empty.remove();
        }
    }

    /// Adds the other counts, times `sign`.
    pub fn merge(&mut self, other: &Counts, sign: f32) {
        for (key, entries) in other.iter() {
            entries
                .iter()
                .for_each(|entry| self.change(key, Symbol(entry.label), sign * entry.weight));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &[Entry])> {
        self.0.iter().map(|(&key, tally)| (key, tally.entries.as_slice()))
    }
}

impl Layer for Counts {
    fn bucket(&self, key: u64) -> Option<Bucket<'_>> {
        let tally = self.0.get(&key)?;
        let (scale, backoff) = witten_bell(tally.total as f32, tally.entries.len() as f32);
        Some(Bucket {
            entries: &tally.entries,
            excluded: &[],
            scale,
            backoff,
            leader: Symbol::NONE,
        })
    }
}

impl Layer for Without<'_> {
    fn bucket(&self, key: u64) -> Option<Bucket<'_>> {
        let Some(part) = self.1.0.get(&key) else { return self.0.bucket(key) };
        let all = self.0.0.get(&key).filter(|all| all.total > part.total)?;
        let vanished = part
            .entries
            .iter()
            .filter(|entry| weight_in(&all.entries, entry.label) == entry.weight)
            .count();
        let (scale, backoff) =
            witten_bell((all.total - part.total) as f32, (all.entries.len() - vanished) as f32);
        Some(Bucket {
            entries: &all.entries,
            excluded: &part.entries,
            scale,
            backoff,
            leader: Symbol::NONE,
        })
    }
}

impl<'c> Distribution<'c> {
    pub fn new(layer: &'c (impl Layer + ?Sized), context: &'c Context) -> Self {
        Distribution {
            context,
            buckets: context.keys.iter().map_while(|&key| layer.bucket(key)).collect(),
        }
    }

    /// The label's probability, given the one that it has without any context, and the number of contexts that saw it.
    #[inline]
    pub fn probability(&self, label: Symbol, base: f32) -> (f32, usize) {
        let mut result = self.interpolate(label, base);
        for (slot, _) in
            self.context.equals.iter().enumerate().filter(|&(_, &value)| value == label)
        {
            let (probability, seen) = self.interpolate(Context::equality_label(slot), 0.0);
            result = (result.0 + probability, result.1.max(seen));
        }
        result
    }

    /// The labels with at least this share in some context, with that share. They may repeat.
    pub fn likely(&self, least: f32) -> impl Iterator<Item = (Symbol, f32)> {
        let counted = self.buckets.iter().flat_map(move |bucket| bucket.likely(least));
        counted
            .map(|(label, share)| (self.context.meant(label), share))
            .filter(|(label, _)| label.is_some())
    }

    #[inline]
    fn interpolate(&self, label: Symbol, base: f32) -> (f32, usize) {
        let (mut probability, mut seen) = (base, 0);
        for (order, bucket) in self.buckets.iter().enumerate() {
            // What a context never saw, no longer one did.
            let weight = if seen == order { bucket.weight(label) } else { 0.0 };
            seen += usize::from(weight > 0.0);
            probability = bucket.scale * weight + bucket.backoff * probability;
        }
        (probability, seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn context(keys: &[u64], equals: &[Symbol]) -> Context {
        Context { keys: keys.into(), equals: equals.into() }
    }

    #[test]
    fn probabilities_sum_to_one_with_equality_labels() {
        let labels = ["a", "b", "c", "d"].map(Symbol::new);
        let mut counts = Counts::default();
        for (keys, label) in [([1, 2], 0), ([1, 2], 0), ([1, 3], 1), ([1, 2], 2)] {
            counts.count(&context(&keys, &labels[2..3]), labels[label]);
        }
        let query = context(&[1, 2], &labels[3..]);
        let probabilities =
            labels.map(|label| Distribution::new(&counts, &query).probability(label, 0.25).0);
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-6);
        assert!(
            probabilities[3] > probabilities[2],
            "the equal value is predicted though it was never seen"
        );
    }

    #[test]
    fn leaving_counts_out_equals_removing_them() {
        let [a, b] = ["a", "b"].map(Symbol::new);
        let query = context(&[1, 2], &[]);
        let (mut rest, mut part) = (Counts::default(), Counts::default());
        rest.count(&query, a);
        part.count(&query, a);
        part.count(&query, b);
        let mut all = rest.clone();
        all.merge(&part, 1.0);
        for label in [a, b] {
            assert_eq!(
                Distribution::new(&Without(&all, &part), &query).probability(label, 0.1),
                Distribution::new(&rest, &query).probability(label, 0.1)
            );
        }
        all.merge(&part, -1.0);
        assert!(all == rest);
    }
}
