//! Trains the character model, with the learner of the tree model, and measures it beside a 7-gram.

use anyhow::{Result, ensure};
use phog_completion::{
    condgen::Context,
    counts::Counts,
    text::{
        Cache, Chances, Passage, TextModel, UNIFORM, byte_label, byte_symbol, likeliest, refine,
    },
};
use phog_semantic::Module;
use phog_syntax::mix;
use rayon::prelude::*;
use serde::Serialize;

use super::{
    branches::{Algorithm, Budget, learn_program},
    groups::Group,
    pipeline::resumable,
    scoring::Sample,
    tables::{Observations, Smoothing},
};
use crate::{
    Checkpoints, Package,
    corpus::{rng_for, text_of},
    run::progress,
};

/// No group gives more text, in bytes.
const MOST_BYTES: usize = 700_000;
const FEWEST_GROUPS: usize = 3;
const NGRAM: usize = 7;

#[derive(Serialize)]
pub struct TextRow {
    pub model: &'static str,
    pub bits_per_character: f64,
    /// The share of characters that are not the likeliest one.
    pub error_rate: f64,
}

pub fn train_text(
    packages: &[Package],
    samples: usize,
    seed: u64,
    checkpoints: &Checkpoints,
) -> Result<TextModel> {
    let groups = passages(packages, seed)?;
    ensure!(groups.len() > 1, "training needs at least two files");
    let bar = progress("learning the character program", 1);
    let program = resumable(checkpoints, "text", || {
        let (mut rng, mut chosen) = (rng_for(seed, "text", 0), Vec::new());
        for (group, passages) in (0..).zip(&groups) {
            let total: usize = passages.iter().map(|passage| passage.bytes().len()).sum();
            for (passage, at, byte) in places(passages) {
                // Comments and strings are what it serves, so they are taken twice as readily.
                let before = passage.before(at);
                if rng.usize(..total) < samples * (1 + usize::from(before.is_in_text())) {
                    chosen.push(Sample::new(before, byte_symbol(byte), group));
                }
            }
        }
        // With tables far larger than the samples, longer contexts pay; so branches are kept large and searched on much.
        let budget = Budget {
            sample: 5 * samples,
            smallest_branch: (samples / 3).max(100),
            generations: 5,
            beam: 16,
            steps: 40,
        };
        vec![learn_program(chosen, Algorithm::E13, budget, rng)]
    })?
    .remove(0);
    drop(bar);
    let count = |passages: &Vec<Passage>| {
        counted(passages, |passage, at| TextModel::context(&program, passage.before(at)))
    };
    let table = Observations::new(groups.par_iter().map(count)).table(
        Smoothing::WittenBell,
        FEWEST_GROUPS.min(groups.len()),
        |_| true,
    );
    Ok(TextModel { program, table })
}

pub fn evaluate_text(
    model: &TextModel,
    train: &[Package],
    test: &[Package],
) -> Result<[TextRow; 3]> {
    let ngram_context = |passage: &Passage, at: usize| {
        let longer =
            passage.bytes()[..at].iter().rev().take(NGRAM - 1).scan(mix(0, 0), |key, &byte| {
                *key = mix(*key, byte.into());
                Some(*key)
            });
        Context::plain([mix(0, 0)].into_iter().chain(longer))
    };
    let mut ngram = Counts::default();
    passages(train, 1)?
        .iter()
        .for_each(|passages| ngram.merge(&counted(passages, ngram_context), 1.0));

    let measure = |module: &std::sync::Arc<Module>| {
        let (passage, mut cache) = (Passage::new(&text_of(module)?), Cache::default());
        let mut sums = [(0.0, 0); 3];
        for (_, at, byte) in places(std::slice::from_ref(&passage)) {
            let (before, mut by_ngram) = (passage.before(at), UNIFORM);
            refine(&mut by_ngram, &ngram, &ngram_context(&passage, at));
            let all: [Chances; 3] =
                [by_ngram, model.chances(before, &Cache::default()), model.chances(before, &cache)];
            for ((bits, errors), chances) in sums.iter_mut().zip(all) {
                *bits -= f64::from(chances[usize::from(byte)].max(f32::MIN_POSITIVE).log2());
                *errors += usize::from(likeliest(&chances).0 != byte);
            }
            cache.count(before, byte);
        }
        Ok((passage.bytes().len(), sums))
    };
    let files = test
        .par_iter()
        .flat_map(|package| &package.modules)
        .map(measure)
        .collect::<Result<Vec<_>>>()?;
    let length = files.iter().map(|(length, _)| length).sum::<usize>().max(1) as f64;
    Ok([(0, "7-gram"), (1, "CondGen without its cache"), (2, "CondGen")].map(|(column, model)| {
        TextRow {
            model,
            bits_per_character: files.iter().map(|(_, sums)| sums[column].0).sum::<f64>() / length,
            error_rate: files.iter().map(|(_, sums)| sums[column].1).sum::<usize>() as f64 / length,
        }
    }))
}

/// Files drawn at random from each group, up to its share.
fn passages(packages: &[Package], seed: u64) -> Result<Vec<Vec<Passage>>> {
    let read = |(index, mut group): (usize, Group)| {
        rng_for(seed, "passages", index).shuffle(&mut group.modules);
        let mut bytes = 0;
        let fitting = group.modules.into_iter().take_while(|module| {
            bytes += module.root().range().len();
            bytes - module.root().range().len() < MOST_BYTES
        });
        fitting.map(|module| Ok(Passage::new(&text_of(module)?))).collect()
    };
    Group::all(packages, seed).into_par_iter().enumerate().map(read).collect()
}

fn places(passages: &[Passage]) -> impl Iterator<Item = (&Passage, usize, u8)> {
    passages.iter().flat_map(|passage| {
        passage.bytes().iter().enumerate().map(move |(at, &byte)| (passage, at, byte))
    })
}

fn counted(passages: &[Passage], context: impl Fn(&Passage, usize) -> Context) -> Counts {
    let mut counts = Counts::default();
    places(passages)
        .for_each(|(passage, at, byte)| counts.count(&context(passage, at), byte_label(byte)));
    counts
}
