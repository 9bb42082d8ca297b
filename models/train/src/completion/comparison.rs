//! The experiment of the thesis's table 2.3: programs alone, with the counts of the training packages and no others.

use std::time::Instant;

use anyhow::Result;
use phog_completion::{
    Contexts,
    condgen::{Context, Program},
    counts::{Counts, Distribution, UNSEEN},
    table::Table,
    view::{Op, Slot, View, kind_symbol},
};
use phog_semantic::Code;
use phog_syntax::{Kind, Role, Symbol};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    branches::Algorithm,
    groups::Group,
    pipeline::{self, Settings},
    tables::{Observations, Smoothing},
};
use crate::{Checkpoints, Package, run::progress};

const PCFG: [&str; 2] = ["WRITE_TYPE UP WRITE_TYPE;", "UP WRITE_TYPE TO_HOLE WRITE_POS;"];
const TRIGRAM: [&str; 2] = [
    "WRITE_TYPE PREV_LEAF WRITE_VALUE PREV_LEAF WRITE_VALUE;",
    "PREV_DFS WRITE_TYPE PREV_DFS WRITE_TYPE;",
];

/// Shares of places where the likeliest label is the right one.
#[derive(Serialize)]
pub struct ProgramRow {
    pub model: &'static str,
    pub types: f64,
    /// Of names and strings. Nodes without a value are not counted.
    pub values: f64,
    /// Members that are called, members that are not, and both.
    pub api_names: f64,
    pub fields: f64,
    pub members: f64,
    /// Value queries over all nodes, on one thread.
    pub queries_per_second: f64,
}

/// `learned` has the E13 programs; the ID3+ ones are learned here, with `settings`.
pub fn compare_programs(
    learned: &Contexts,
    train: &[Package],
    test: &[Package],
    settings: &Settings,
) -> Result<Vec<ProgramRow>> {
    let groups = Group::all(train, settings.seed);
    let parsed = |[values, kinds]: [&str; 2]| anyhow::Ok((values.parse()?, kinds.parse()?));
    let e13 = (learned.values[0].clone(), learned.kinds.clone());
    let models = [
        ("PCFG", parsed(PCFG)?, Smoothing::WittenBell),
        ("3-gram", parsed(TRIGRAM)?, Smoothing::WittenBell),
        (
            "ID3+",
            pipeline::learn_main(
                &groups,
                &Settings { algorithm: Algorithm::Id3Plus, ..*settings },
                &Checkpoints::NONE,
            )?,
            Smoothing::WittenBell,
        ),
        ("E13", e13.clone(), Smoothing::WittenBell),
        ("E13, Kneser-Ney", e13, Smoothing::KneserNey),
    ];
    let bar = progress("counting and asking", models.len());
    let row = |(model, (values, kinds), smoothing): (_, (Program<Op>, Program<Op>), _)| {
        bar.inc(1);
        measure(model, &Contexts { values: vec![values], kinds }, smoothing, &groups, test)
    };
    Ok(models.into_iter().map(row).collect())
}

fn measure(
    model: &'static str,
    contexts: &Contexts,
    smoothing: Smoothing,
    groups: &[Group],
    test: &[Package],
) -> ProgramRow {
    let of_value = |node: Code| contexts.of_value(node).next().unwrap_or_default();
    let count = |group: &Group| {
        let mut counts = Counts::default();
        for node in group.nodes() {
            if Slot::of(node).is_some() {
                smoothing.count(&mut counts, &of_value(node), node.value());
            }
            if View::predicts_kind(node) {
                smoothing.count(&mut counts, &contexts.of_kind(node), kind_symbol(node.kind()));
            }
        }
        counts
    };
    let table = Observations::new(groups.par_iter().map(count)).table(smoothing, 1, |_| true);
    let nodes: Vec<Code> = test
        .iter()
        .flat_map(|package| &package.modules)
        .flat_map(|module| module.root().and_descendants())
        .collect();

    let started = Instant::now();
    let values: Vec<Symbol> =
        nodes.iter().map(|&node| likeliest(&table, &of_value(node))).collect();
    let queries_per_second = nodes.len() as f64 / started.elapsed().as_secs_f64();

    let share = |verdicts: Vec<bool>| {
        verdicts.iter().filter(|&&is_right| is_right).count() as f64 / verdicts.len().max(1) as f64
    };
    let accuracy = |counts: &dyn Fn(Code) -> bool| {
        share(
            nodes
                .iter()
                .zip(&values)
                .filter(|&(&node, _)| counts(node))
                .map(|(node, &value)| node.value() == value)
                .collect(),
        )
    };
    let is_member = |node: Code| Slot::of(node) == Some(Slot::Member);
    let is_called = |node: Code| {
        node.parent_if(Kind::Member).is_some_and(|access| access.role() == Role::Callee)
    };
    let kinds = nodes.par_iter().filter(|&&node| View::predicts_kind(node));
    ProgramRow {
        model,
        types: share(
            kinds
                .map(|&node| likeliest(&table, &contexts.of_kind(node)) == kind_symbol(node.kind()))
                .collect(),
        ),
        values: accuracy(&|node| Slot::of(node).is_some()),
        api_names: accuracy(&|node| is_member(node) && is_called(node)),
        fields: accuracy(&|node| is_member(node) && !is_called(node)),
        members: accuracy(&is_member),
        queries_per_second,
    }
}

/// The best of each context's commonest label and the values that the equality program wrote.
fn likeliest(table: &Table, context: &Context) -> Symbol {
    let distribution = Distribution::new(table, context);
    let commonest = distribution.buckets.iter().map(|bucket| bucket.leader);
    let labels = commonest.chain(context.equals.iter().copied()).filter(|label| label.is_some());
    labels
        .map(|label| (distribution.probability(label, UNSEEN).0, label))
        .max_by(|one, other| one.0.total_cmp(&other.0))
        .map_or(Symbol::NONE, |(_, label)| label)
}
