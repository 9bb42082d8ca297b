//! Trains a completion model: learns the programs, counts under them, and fits the ranker.

use anyhow::{Result, ensure};
use phog_completion::{
    CompletionModel, Contexts, FileCounts, Names,
    condgen::{Instruction, Leaf, Program, Simple, Switch},
    counts::Counts,
    rank::{Facts, Ranker},
    table::Table,
    view::{Op, Slot, View, kind_symbol},
};
use phog_syntax::{Kind, Symbol};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    branches::{Algorithm, Budget, learn_complements, learn_program},
    cuts::{self, Mix},
    groups::{Group, Task},
    ranking::{self, Lesson},
    tables::{Observations, Smoothing},
};
use crate::{Checkpoints, Package, corpus::rng_for, run::progress};

/// The one program that is not learned: the last three tokens that have a value.
pub(super) const TOKEN_NGRAM: &str =
    "PREV_LEAF WRITE_VALUE PREV_LEAF WRITE_VALUE PREV_LEAF WRITE_VALUE;";
/// Each kind of node whose value is predicted, with its share of the search. A JSX tag goes with other identifiers.
const SEARCHED: [(Kind, Slot, f32); 5] = [
    (Kind::Property, Slot::Member, 1.0),
    (Kind::Identifier, Slot::Name, 0.4),
    (Kind::Key, Slot::Key, 0.15),
    (Kind::TypeName, Slot::Type, 0.1),
    (Kind::String, Slot::Text, 0.1),
];
const FOLDS: usize = 4;
/// A keyword is short and typed by heart, so it is asked for less often than it occurs.
const MIXES: [Mix; 7] = [
    Mix { slot: Some(Slot::Member), share: 0.46, typed: &[0, 0, 0, 0, 0, 1, 1, 2] },
    Mix { slot: Some(Slot::Name), share: 0.31, typed: &[0, 1, 1, 1, 1, 1, 1, 2] },
    Mix { slot: None, share: 0.05, typed: &[1, 1, 2, 3] },
    Mix { slot: Some(Slot::Key), share: 0.08, typed: &[0, 1, 1, 2] },
    Mix { slot: Some(Slot::Type), share: 0.05, typed: &[0, 1, 1, 1] },
    Mix { slot: Some(Slot::Text), share: 0.04, typed: &[0, 0, 1] },
    Mix { slot: Some(Slot::Tag), share: 0.01, typed: &[0, 1] },
];

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub seed: u64,
    /// The most member accesses that the program search takes from one package; all other sizes of the search follow.
    pub samples: usize,
    pub algorithm: Algorithm,
    /// The number of completions that the ranker learns from.
    pub queries: usize,
    pub epochs: usize,
}

#[derive(Serialize)]
pub struct Training {
    pub queries: usize,
    /// The ranker's loss in each epoch.
    pub losses: Vec<f64>,
    #[serde(skip)]
    pub model: CompletionModel,
}

impl Settings {
    /// What the learned programs depend on.
    pub fn of_search(&self) -> String {
        format!("{} {} {:?}", self.seed, self.samples, self.algorithm)
    }

    fn budget(&self) -> Budget {
        let samples = self.samples;
        Budget {
            sample: samples.clamp(400, 12_000),
            smallest_branch: (samples / 24).max(100),
            generations: (samples / 100).clamp(3, 12),
            beam: (samples / 100).clamp(4, 40),
            steps: 0,
        }
    }
}

pub fn train(
    packages: &[Package],
    settings: &Settings,
    checkpoints: &Checkpoints,
) -> Result<Training> {
    let groups = Group::all(packages, settings.seed);
    ensure!(groups.len() > 1, "training needs at least two files");
    let contexts = learn_contexts(&groups, settings, checkpoints)?;
    let (lessons, mut model) = lessons(&groups, contexts, settings)?;
    ensure!(!lessons.is_empty(), "there is too little code to train on");
    let (ranker, losses) = ranking::fit(
        &lessons,
        Facts::names().map(|_| true),
        settings.epochs,
        rng_for(settings.seed, "ranker", 0),
    );
    model.ranker = ranker;
    Ok(Training { queries: lessons.len(), losses, model })
}

/// The main value program and the kind program.
pub(super) fn learn_main(
    groups: &[Group],
    settings: &Settings,
    checkpoints: &Checkpoints,
) -> Result<(Program<Op>, Program<Op>)> {
    let learn = |task: Task, share: f32| {
        let name = format!("main {task:?}");
        resumable(checkpoints, &name, || {
            let mut rng = rng_for(settings.seed, &name, 0);
            let samples =
                task.samples(groups, (settings.samples as f32 * share) as usize, false, &mut rng);
            vec![learn_program(samples, settings.algorithm, settings.budget(), rng)]
        })
    };
    let bar = progress("learning the main programs", SEARCHED.len() + 1);
    let values = SEARCHED
        .iter()
        .map(|&(_, slot, share)| {
            Ok(learn(Task::Value(slot), share).inspect(|_| bar.inc(1))?.remove(0))
        })
        .collect::<Result<Vec<_>>>()?;
    Ok((by_kind(values), learn(Task::Kind, 0.4)?.remove(0)))
}

fn learn_contexts(
    groups: &[Group],
    settings: &Settings,
    checkpoints: &Checkpoints,
) -> Result<Contexts> {
    let (main, kinds) = learn_main(groups, settings, checkpoints)?;
    let ngram: Program<Op> = TOKEN_NGRAM.parse()?;
    let given = if let Program::Leaf(leaf) = &ngram { leaf.clone() } else { Leaf::default() };
    let count = Contexts::VALUE_PROGRAMS - 2;
    let bar = progress("learning their complements", SEARCHED.len());
    let learn = |&(_, slot, share): &(Kind, Slot, f32)| {
        let name = format!("complements {slot:?}");
        let programs = resumable(checkpoints, &name, || {
            let mut rng = rng_for(settings.seed, &name, 0);
            let run = (settings.samples as f32 * share.sqrt() / 4.0) as usize;
            let samples =
                Task::Value(slot).samples(&groups[..groups.len().min(16)], run, true, &mut rng);
            learn_complements(samples, &given, count, settings.budget(), rng)
                .into_iter()
                .map(Program::Leaf)
                .collect()
        });
        bar.inc(1);
        programs
    };
    let by_slot = SEARCHED.iter().map(learn).collect::<Result<Vec<_>>>()?;
    let complements = (0..count)
        .map(|index| by_kind(by_slot.iter().map(|programs| programs[index].clone()).collect()));
    Ok(Contexts {
        values: [main]
            .into_iter()
            .chain(complements)
            .chain([by_kind(vec![ngram; SEARCHED.len()])])
            .collect(),
        kinds,
    })
}

/// A switch on the hole's kind, with one program for each entry of [`SEARCHED`].
fn by_kind(programs: Vec<Program<Op>>) -> Program<Op> {
    let cases = SEARCHED.iter().map(|&(kind, ..)| vec![kind_symbol(kind)]).zip(programs).collect();
    Program::Switch(Box::new(Switch {
        guard: Simple(vec![Op::WriteType]),
        cases,
        default: Program::Leaf(Leaf::default()),
    }))
}

pub(super) fn resumable<I: Instruction>(
    checkpoints: &Checkpoints,
    name: &str,
    learn: impl FnOnce() -> Vec<Program<I>>,
) -> Result<Vec<Program<I>>> {
    if let Some(saved) = checkpoints.read(name) {
        tracing::info!("resumed {name}");
        return Ok(serde_json::from_slice::<Vec<String>>(&saved)?
            .iter()
            .map(|text| text.parse())
            .collect::<Result<_, _>>()?);
    }
    let programs = learn();
    tracing::info!(
        "learned {name}: {} leaves",
        programs.iter().map(Program::leaves).sum::<usize>()
    );
    checkpoints.write(
        name,
        &serde_json::to_vec(&programs.iter().map(Program::to_string).collect::<Vec<_>>())?,
    )?;
    Ok(programs)
}

/// What the ranker learns from, and the model without its ranker.
///
/// Each group is asked with a table that leaves it out, or the ranker would trust the shipped counts too much.
pub(super) fn lessons(
    groups: &[Group],
    contexts: Contexts,
    settings: &Settings,
) -> Result<(Vec<Lesson>, CompletionModel)> {
    let bar = progress("counting", groups.len());
    let count = |group: &Group| {
        let mut counts = Counts::default();
        group
            .modules
            .iter()
            .for_each(|module| counts.merge(&FileCounts::new(&contexts, module).0, 1.0));
        group
            .nodes()
            .filter(|&node| View::predicts_kind(node))
            .for_each(|node| counts.count(&contexts.of_kind(node), kind_symbol(node.kind())));
        bar.inc(1);
        counts
    };
    let observations = Observations::new(groups.par_iter().map(count));
    drop(bar);
    let model_of = |table: Table| {
        let names = Names::new(table.entries().iter().map(|entry| Symbol(entry.label)));
        CompletionModel { contexts: contexts.clone(), table, names, ranker: Ranker::default() }
    };

    let bar = progress("asking for completions", groups.len());
    let mut lessons = Vec::new();
    for fold in 0..FOLDS {
        let model =
            model_of(observations.table(Smoothing::WittenBell, 2, |group| group % FOLDS != fold));
        for (index, group) in groups.iter().enumerate().skip(fold).step_by(FOLDS) {
            let how = (&MIXES[..], settings.queries / groups.len(), settings.seed + index as u64);
            lessons.extend(
                cuts::ask(&model, group.package, &group.modules, how, |asked| asked.lesson())?
                    .into_iter()
                    .flatten(),
            );
            bar.inc(1);
        }
    }
    Ok((lessons, model_of(observations.table(Smoothing::WittenBell, 2, |_| true))))
}
