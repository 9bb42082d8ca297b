//! Measures where the wanted word stands in the list, with the whole ranker and with parts of it removed.

use std::collections::BTreeMap;

use anyhow::Result;
use phog_completion::{
    CompletionModel,
    rank::{self, Facts, Ranker},
    view::Slot,
};
use serde::Serialize;

use super::{
    cuts::{self, Mix},
    groups::Group,
    pipeline::{self, Settings},
    ranking,
};
use crate::{Package, corpus::rng_for, run::progress};

const MIXES: [Mix; 6] = [
    Mix { slot: Some(Slot::Member), share: 0.4, typed: &[0] },
    Mix { slot: Some(Slot::Name), share: 0.3, typed: &[1] },
    Mix { slot: None, share: 0.1, typed: &[1] },
    Mix { slot: Some(Slot::Key), share: 0.1, typed: &[1] },
    Mix { slot: Some(Slot::Type), share: 0.05, typed: &[1] },
    Mix { slot: Some(Slot::Text), share: 0.05, typed: &[0] },
];

/// What is removed, as tests of a fact's name. Context 0 is the plain frequency, 1 the main program, and 6 the n-gram.
type Removal = (&'static str, fn(&str) -> bool);
const REMOVALS: [Removal; 11] = [
    ("nothing", |_| false),
    ("all learned programs", |name| is_learned(name) || name.ends_with("KindProbability")),
    ("the token n-gram", |name| name.starts_with("context 6")),
    ("shipped counts", |name| name.contains("/shipped")),
    ("workspace counts", |name| name.contains("/workspace")),
    ("file counts", |name| name.contains("/file")),
    ("semantics", |name| name.starts_with("semantics")),
    ("recency", |name| name.starts_with("recency")),
    ("call histories", |name| name.starts_with("calls")),
    ("shared words", |name| name.starts_with("words")),
    ("all but the learned programs", |name| {
        !is_learned(name) && !name.starts_with("place") && !name.starts_with("text")
    }),
];

#[derive(Clone, Copy, Default, Serialize)]
pub struct Ranks {
    pub queries: usize,
    pub top1: f64,
    pub top5: f64,
    pub mrr: f64,
    /// The share of queries whose answer is in the list at all.
    pub offered: f64,
}

/// By the kind of word.
pub type RankTable = BTreeMap<&'static str, Ranks>;

fn is_learned(name: &str) -> bool {
    name.starts_with("context") && !name.starts_with("context 0") && !name.starts_with("context 6")
}

/// `queries` is the number for each package.
pub fn evaluate(
    model: &CompletionModel,
    packages: &[Package],
    queries: usize,
    seed: u64,
) -> Result<RankTable> {
    Ok(measure(model, std::slice::from_ref(&model.ranker), packages, queries, seed)?.remove(0))
}

/// Fits the ranker again without each group of facts, on the model's own programs. The candidates stay the same.
pub fn ablate(
    model: &CompletionModel,
    train: &[Package],
    test: &[Package],
    settings: &Settings,
    queries: usize,
) -> Result<Vec<(&'static str, RankTable)>> {
    let (lessons, counted) =
        pipeline::lessons(&Group::all(train, settings.seed), model.contexts.clone(), settings)?;
    let rankers = REMOVALS.map(|(_, removes)| {
        ranking::fit(
            &lessons,
            Facts::names().map(|name| !removes(&name)),
            settings.epochs,
            rng_for(settings.seed, "ranker", 0),
        )
        .0
    });
    Ok(REMOVALS
        .iter()
        .map(|&(name, _)| name)
        .zip(measure(&counted, &rankers, test, queries, settings.seed)?)
        .collect())
}

fn measure(
    model: &CompletionModel,
    rankers: &[Ranker],
    packages: &[Package],
    queries: usize,
    seed: u64,
) -> Result<Vec<RankTable>> {
    let bar = progress("asking for completions", packages.len());
    let mut tables = vec![RankTable::new(); rankers.len()];
    for package in packages {
        let modules: Vec<_> = package.modules.iter().map(|module| &**module).collect();
        let outcomes =
            cuts::ask(model, package, &modules, (&MIXES, queries, seed), |mut asked| {
                let mut rank_by = |ranker| {
                    rank::order(ranker, asked.typed, &mut asked.candidates);
                    let rank = asked
                        .candidates
                        .iter()
                        .position(|candidate| candidate.text == asked.answer);
                    if rank != Some(0) {
                        tracing::debug!(
                            "{:?} {} → {} at {rank:?}, not {:?}",
                            asked.slot,
                            asked.line,
                            asked.answer,
                            asked.candidates.first().map(|first| (first.text, first.is_certain))
                        );
                    }
                    rank
                };
                (asked.slot, rankers.iter().map(&mut rank_by).collect::<Vec<_>>())
            })?;
        for (slot, ranks) in outcomes {
            let kind = slot.map_or("keyword", |slot| {
                ["member", "name", "type", "key", "string", "tag"][slot as usize]
            });
            tables
                .iter_mut()
                .zip(ranks)
                .for_each(|(table, rank)| table.entry(kind).or_default().count(rank));
        }
        bar.inc(1);
    }
    Ok(tables)
}

impl Ranks {
    fn count(&mut self, rank: Option<usize>) {
        self.queries += 1;
        let within = |places: usize| f64::from(rank.is_some_and(|rank| rank < places));
        let outcomes = [
            within(1),
            within(5),
            rank.map_or(0.0, |rank| 1.0 / (rank + 1) as f64),
            within(usize::MAX),
        ];
        for (mean, outcome) in [&mut self.top1, &mut self.top5, &mut self.mrr, &mut self.offered]
            .into_iter()
            .zip(outcomes)
        {
            *mean += (outcome - *mean) / self.queries as f64;
        }
    }
}
