//! Turns the counts of many groups into one smoothed table.

use phog_completion::{
    condgen::Context,
    counts::{Counts, Entry, Fingerprint, Layer, witten_bell},
    table::Table,
};
use phog_syntax::Symbol;
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    WittenBell,
    /// Modified Kneser-Ney, with three discounts.
    KneserNey,
}

/// How often each group saw each label in each context, sorted by context and label.
pub struct Observations(Vec<Observation>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Observation {
    key: Fingerprint,
    label: u32,
    group: u16,
    count: u16,
}

impl Smoothing {
    pub fn count(self, counts: &mut Counts, context: &Context, label: Symbol) {
        let counted = context.counted(label);
        for &key in context.keys.iter().rev() {
            // Kneser-Ney counts, for a shorter context, the number of longer ones that had the label.
            let is_repeat = self == Smoothing::KneserNey
                && counts.bucket(key).is_some_and(|bucket| bucket.weight(counted) > 0.0);
            counts.change(key, counted, 1.0);
            if is_repeat {
                break;
            }
        }
    }
}

impl Observations {
    /// What a group repeats says less about other groups than its count suggests, so the square root of that is kept.
    pub fn new(groups: impl IndexedParallelIterator<Item = Counts>) -> Observations {
        let observe = |(group, counts): (usize, Counts)| {
            let entries = counts
                .iter()
                .flat_map(|(key, entries)| entries.iter().map(move |entry| (key, entry)));
            entries
                .map(|(key, entry)| Observation {
                    key,
                    label: entry.label,
                    group: group as u16,
                    count: entry.weight.sqrt().round() as u16,
                })
                .collect::<Vec<_>>()
        };
        let mut all: Vec<_> = groups.enumerate().flat_map_iter(observe).collect();
        all.par_sort_unstable();
        Observations(all)
    }

    /// The table of the groups that `includes` accepts, with the labels that `fewest_groups` of them saw in a context.
    pub fn table(
        &self,
        smoothing: Smoothing,
        fewest_groups: usize,
        includes: impl Fn(usize) -> bool + Sync,
    ) -> Table {
        let totals = |label: &[Observation]| {
            let included = label.iter().filter(|observation| includes(observation.group.into()));
            included.fold((0, 0), |(count, groups), observation| {
                (count + usize::from(observation.count), groups + 1)
            })
        };
        let is_same_label = |one: &Observation, other: &Observation| {
            (one.key, one.label) == (other.key, other.label)
        };
        let discounts = (smoothing == Smoothing::KneserNey)
            .then(|| discounts(self.0.chunk_by(is_same_label).map(|label| totals(label).0)));
        let smooth = |context: &[Observation]| {
            let labels = || {
                context
                    .chunk_by(is_same_label)
                    .map(|label| (label[0].label, totals(label)))
                    .filter(|&(_, (count, _))| count > 0)
            };
            let discount =
                |count: usize| discounts.map_or(0.0, |discounts| discounts[count.min(3) - 1]);
            let (total, distinct, discounted) =
                labels().fold((0.0, 0.0, 0.0), |(total, distinct, discounted), (_, (count, _))| {
                    (total + count as f32, distinct + 1.0, discounted + discount(count))
                });
            let (scale, backoff) = if discounts.is_some() {
                (1.0 / total, discounted / total)
            } else {
                witten_bell(total, distinct)
            };
            let kept = labels().filter(|&(_, (_, groups))| groups >= fewest_groups);
            let entries: Vec<_> = kept
                .map(|(label, (count, _))| Entry {
                    label,
                    weight: scale * (count as f32 - discount(count)),
                })
                .collect();
            (!entries.is_empty()).then_some((context[0].key, backoff, entries))
        };
        Table::new(
            self.0.par_chunk_by(|one, other| one.key == other.key).filter_map(smooth).collect(),
        )
    }
}

/// Chen and Goodman's estimates of the discounts for counts of one, two, and three or more.
fn discounts(counts: impl Iterator<Item = usize>) -> [f32; 3] {
    let mut with_count = [1.0_f32; 5];
    counts.filter(|count| (1..5).contains(count)).for_each(|count| with_count[count] += 1.0);
    let ratio = with_count[1] / (with_count[1] + 2.0 * with_count[2]);
    [1, 2, 3].map(|count| {
        (count as f32 - (count + 1) as f32 * ratio * with_count[count + 1] / with_count[count])
            .clamp(0.1, count as f32 - 0.05)
    })
}

#[cfg(test)]
mod tests {
    use phog_completion::counts::Distribution;

    use super::*;

    fn table(smoothing: Smoothing, fewest_groups: usize) -> Table {
        let groups = [vec![(2, "a"), (2, "a"), (3, "a"), (3, "b")], vec![(2, "a"), (2, "c")]];
        let count = |seen: Vec<(u64, &str)>| {
            let mut counts = Counts::default();
            seen.into_iter().for_each(|(key, label)| {
                smoothing.count(&mut counts, &context(key), Symbol::new(label))
            });
            counts
        };
        Observations::new(groups.into_par_iter().map(count))
            .table(smoothing, fewest_groups, |_| true)
    }

    fn context(key: u64) -> Context {
        Context { keys: [1 << 32, key << 32][..].into(), equals: Default::default() }
    }

    #[test]
    fn both_smoothings_give_distributions() {
        for smoothing in [Smoothing::WittenBell, Smoothing::KneserNey] {
            let (table, context) = (table(smoothing, 1), context(2));
            let [a, b, c, d] = ["a", "b", "c", "d"].map(|label| {
                Distribution::new(&table, &context).probability(Symbol::new(label), 0.25).0
            });
            assert!(
                (a + b + c + d - 1.0).abs() < 1e-5 && a.min(c) > b && b > d,
                "{smoothing:?}: {a} {b} {c} {d}"
            );
        }
    }

    #[test]
    fn a_label_of_one_group_is_not_shipped() {
        assert!(
            table(Smoothing::WittenBell, 2)
                .entries()
                .iter()
                .all(|entry| entry.label == Symbol::new("a").0)
        );
    }
}
