//! Counts of labels by context, and the smoothed probabilities that they give.

use std::{collections::hash_map::Entry as Slot, slice};

use bytemuck::{Pod, Zeroable};
use phog_syntax::Symbol;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::condgen::{Context, MOST_WRITES};

/// The probability of a label that was never seen.
pub const UNSEEN: f32 = 1e-6;
const MANY_LABELS: usize = 64;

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

/// Counts that can be changed. Most contexts have one label, and those take 13 bytes each.
#[derive(Clone, Default, PartialEq)]
pub struct Counts {
    sole: FxHashMap<Fingerprint, Entry>,
    mixed: FxHashMap<Fingerprint, Tally>,
}

/// All that tables keep of a context's key.
pub type Fingerprint = u32;

#[derive(Clone, PartialEq)]
struct Tally {
    total: f32,
    entries: SmallVec<[Entry; 2]>,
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

#[inline]
pub fn fingerprint(key: u64) -> Fingerprint {
    (key >> 32) as u32
}

impl<'c> Bucket<'c> {
    #[inline]
    fn smoothed(total: f32, distinct: usize, entries: &'c [Entry], excluded: &'c [Entry]) -> Self {
        let (scale, backoff) = witten_bell(total, distinct as f32);
        Bucket { entries, excluded, scale, backoff, leader: Symbol::NONE }
    }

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
        self.add(fingerprint(key), Entry { label: label.0, weight: by });
    }

    /// Adds the other counts, times `sign`.
    pub fn merge(&mut self, other: &Counts, sign: f32) {
        for (context, entries) in other.iter() {
            entries.iter().for_each(|entry| {
                self.add(context, Entry { weight: sign * entry.weight, ..*entry })
            });
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Fingerprint, &[Entry])> {
        let sole = self.sole.iter().map(|(&context, entry)| (context, slice::from_ref(entry)));
        sole.chain(self.mixed.iter().map(|(&context, tally)| (context, tally.entries.as_slice())))
    }

    fn add(&mut self, context: Fingerprint, added: Entry) {
        if let Some(Tally { total, entries }) = self.mixed.get_mut(&context) {
            *total += added.weight;
            match entries.binary_search_by_key(&added.label, |entry| entry.label) {
                Ok(at) if entries[at].weight + added.weight == 0.0 => drop(entries.remove(at)),
                Ok(at) => entries[at].weight += added.weight,
                Err(at) => entries.insert(at, added),
            }
            if let [last] = entries[..] {
                self.mixed.remove(&context);
                self.sole.insert(context, last);
            }
            return;
        }
        match self.sole.entry(context) {
            Slot::Vacant(slot) => drop(slot.insert(added)),
            Slot::Occupied(slot) if slot.get().label != added.label => {
                let mut pair = [slot.remove(), added];
                pair.sort_by_key(|entry| entry.label);
                self.mixed.insert(
                    context,
                    Tally { total: pair[0].weight + pair[1].weight, entries: pair.into() },
                );
            }
            Slot::Occupied(slot) if slot.get().weight + added.weight == 0.0 => drop(slot.remove()),
            Slot::Occupied(slot) => slot.into_mut().weight += added.weight,
        }
    }

    /// A context's total, and its labels.
    #[inline]
    fn get(&self, key: u64) -> Option<(f32, &[Entry])> {
        let context = fingerprint(key);
        let mixed = self.mixed.get(&context).map(|tally| (tally.total, tally.entries.as_slice()));
        mixed
            .or_else(|| self.sole.get(&context).map(|entry| (entry.weight, slice::from_ref(entry))))
    }
}

impl Layer for Counts {
    fn bucket(&self, key: u64) -> Option<Bucket<'_>> {
        self.get(key).map(|(total, entries)| Bucket::smoothed(total, entries.len(), entries, &[]))
    }
}

impl Layer for Without<'_> {
    fn bucket(&self, key: u64) -> Option<Bucket<'_>> {
        let Some((part_total, part)) = self.1.get(key) else { return self.0.bucket(key) };
        let (total, all) = self.0.get(key).filter(|&(total, _)| total > part_total)?;
        // Among so many labels, those that only the left-out part has make no difference worth the search.
        let compared = if part.len() < MANY_LABELS { part } else { &[] };
        let vanished = compared.iter().filter(|entry| weight_in(all, entry.label) == entry.weight);
        Some(Bucket::smoothed(total - part_total, all.len() - vanished.count(), all, part))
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
        for (keys, label) in [
            ([1 << 32, 2 << 32], 0),
            ([1 << 32, 2 << 32], 0),
            ([1 << 32, 3 << 32], 1),
            ([1 << 32, 2 << 32], 2),
        ] {
            counts.count(&context(&keys, &labels[2..3]), labels[label]);
        }
        let query = context(&[1 << 32, 2 << 32], &labels[3..]);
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
        let query = context(&[1 << 32, 2 << 32], &[]);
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
