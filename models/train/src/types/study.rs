//! The experiment of the thesis's tables 4.3 to 4.5: nine labels on expressions, under attack.

use anyhow::Result;
use phog_semantic::{Module, Revealed};
use phog_syntax::Parser;
use phog_types::{Device, Tier, TypeModel, backend::Torch, place::PlaceKind, stage::Choice};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    adversary::{self, Modification},
    cascade::{Cascade, Plan, Settings},
    evaluation::predict_all,
    examples::{self, Example, Labelled, Labels, Selection, Version},
    fitting::{Item, Learner},
};
use crate::{
    Checkpoints, Package,
    corpus::{rng_for, text_of},
    run::progress,
};

/// The thesis counts "unknown" as an answer, so here it is not the label that is never shown.
const UNKNOWN: &str = "unknown";
const NINE_LABELS: [&str; 9] = [
    UNKNOWN,
    "string",
    "number",
    "boolean",
    "void",
    "() => string",
    "() => number",
    "() => boolean",
    "() => void",
];
const ATTACKED_PER_PACKAGE: usize = 600;
/// Half of them are greedy, and half guided by the gradient.
const ATTEMPTS: usize = 100;
const NARROWING: f32 = 0.9;
const NARROWING_STEPS: usize = 60;
const HIDDEN: Revealed = Revealed { share: 0.0, seed: 0, except: None };

#[derive(Serialize)]
pub struct StudyRow {
    pub method: &'static str,
    /// Among the places that it answers.
    pub accuracy: f64,
    /// The share of all places where no attempt got a wrong answer out of it.
    pub robustness: f64,
    pub abstained: f64,
}

pub fn study(
    train: &[Package],
    validation: &[Package],
    test: &[Package],
    settings: &Settings,
    device: Device,
) -> Result<Vec<StudyRow>> {
    let torch = Torch::new(device.resolve()?);
    let build = |packages, held_out, modified| {
        let mut examples = examples::build(
            packages,
            Selection {
                limits: &[(PlaceKind::Expression, settings.places)],
                held_out,
                modified,
                seed: settings.seed,
            },
        )?;
        for example in &mut examples {
            example.truth = truth_of(&example.truth).into();
            example.versions.iter_mut().for_each(|version| version.others.clear());
        }
        anyhow::Ok(examples)
    };
    let (examples, held_out) = (build(train, false, 2)?, build(validation, true, 0)?);
    // As in the thesis, the networks see every name.
    let plan = |payoff, rounds, refines, target| Plan {
        tier: Tier::Likely,
        payoff,
        rounds,
        refines,
        targets: vec![(PlaceKind::Expression, target)],
    };
    let full = |target| plan(Some(1.1), settings.rounds, true, target);
    let methods = [
        ("standard training", vec![plan(None, 0, false, 0.0)], true),
        ("adversarial training", vec![plan(None, 1, false, 0.0)], true),
        (
            "full method, never abstaining",
            vec![full(0.999), plan(None, settings.rounds, true, 0.0)],
            true,
        ),
        ("full method, target 0.999", vec![full(0.999), full(0.999)], false),
        ("full method, target 1", vec![full(1.0), full(1.0)], false),
    ];
    let (mut rows, mut last) = (Vec::new(), None);
    for (method, plans, always_answers) in methods {
        let mut cascade =
            Cascade::new(settings, torch, &Checkpoints::NONE, &examples, &held_out, &NINE_LABELS);
        plans.iter().try_for_each(|plan| cascade.add_stage(plan).map(drop))?;
        let model = last.insert(cascade.training.model);
        rows.push(attack(method, model, always_answers, test, torch, settings.seed)?);
    }
    if let Some(mut model) = last {
        narrow(&mut model, &held_out);
        rows.push(attack("full method, surest third", &model, false, test, torch, settings.seed)?);
    }
    Ok(rows)
}

/// Raises the thresholds as far as still answers a third of the held-out places, which is near the thesis's share.
fn narrow(model: &mut TypeModel, held_out: &[Example]) {
    let scale_doubt = |model: &mut TypeModel, factor: f32| {
        for calibration in model.stages.iter_mut().flat_map(|stage| stage.calibrations.values_mut())
        {
            calibration.threshold = 1.0 - factor * (1.0 - calibration.threshold);
        }
    };
    for _ in 0..NARROWING_STEPS {
        scale_doubt(model, NARROWING);
        let versions = held_out.iter().map(|example| &example.versions[0]);
        let predictions = predict_all(model, versions, Tier::Likely);
        if 3 * predictions.iter().filter(|prediction| prediction.answer.is_some()).count()
            < held_out.len()
        {
            return scale_doubt(model, NARROWING.recip());
        }
    }
}

fn truth_of(label: &str) -> &str {
    if NINE_LABELS.contains(&label) { label } else { UNKNOWN }
}

fn attack(
    method: &'static str,
    model: &TypeModel,
    always_answers: bool,
    test: &[Package],
    torch: Torch,
    seed: u64,
) -> Result<StudyRow> {
    let first = &model.stages[0];
    let mut learner =
        Learner::new(first.sight.clone(), &model.labels, first.shape().width, torch, seed);
    learner.start_from(first);
    let answer = |version: &Version| {
        let prediction = model.predict(&[&version.graph], Tier::Likely).remove(0);
        let choice = prediction.answer.map(|answer| answer.choice).or(prediction
            .guesses
            .first()
            .filter(|_| always_answers)
            .map(|&(choice, _)| choice));
        choice.map(|choice| {
            if let Choice::Label(index) = choice { model.labels[index].as_str() } else { UNKNOWN }
        })
    };

    let bar = progress(&format!("attacking: {method}"), test.len());
    let mut outcomes: Vec<(Option<bool>, bool)> = Vec::new();
    for package in test {
        let labels = Labels::read(package)?;
        let selection = Selection {
            limits: &[(PlaceKind::Expression, ATTACKED_PER_PACKAGE)],
            held_out: true,
            modified: 0,
            seed,
        };
        let mut targets = Vec::new();
        for labelled in labels.select(selection, &mut rng_for(seed, &package.name, 0)) {
            let (version, code) = Version::with_code(
                package.world(labelled.place.node.owner()),
                labelled.place,
                HIDDEN,
                |_| None,
            );
            let example = Example {
                truth: truth_of(&labelled.truth).into(),
                versions: vec![version],
                package: 0,
            };
            let shares = learner.attributions(&[(&Item::new(&example), 0)]).remove(0);
            targets.push((labelled, example, code.into_iter().zip(shares).collect::<Vec<_>>()));
        }
        let outcome =
            |(index, (labelled, example, shares)): (usize, &(Labelled, Example, Vec<_>))| {
                let is_right =
                    |version: &Version| answer(version).map(|answer| answer == &*example.truth);
                let plain = is_right(&example.versions[0]);
                let is_broken = plain == Some(false)
                    || search(
                        package,
                        labelled,
                        shares,
                        rng_for(seed, &package.name, index + 1),
                        |version| is_right(version) == Some(false),
                    )?;
                anyhow::Ok((plain, is_broken))
            };
        outcomes.extend(targets.par_iter().enumerate().map(outcome).collect::<Result<Vec<_>>>()?);
        bar.inc(1);
    }
    let share = |holds: fn(Option<bool>, bool) -> bool| {
        outcomes.iter().filter(|&&(plain, is_broken)| holds(plain, is_broken)).count() as f64
            / outcomes.len() as f64
    };
    let abstained = share(|plain, _| plain.is_none());
    Ok(StudyRow {
        method,
        accuracy: share(|plain, _| plain == Some(true)) / (1.0 - abstained),
        robustness: share(|_, is_broken| !is_broken),
        abstained,
    })
}

/// Whether some change of the place's file makes `is_wrong` hold. `shares` has each graph node's code and attribution.
fn search(
    package: &Package,
    labelled: &Labelled,
    shares: &[(phog_semantic::Code, f32)],
    mut rng: fastrand::Rng,
    is_wrong: impl Fn(&Version) -> bool,
) -> Result<bool> {
    let module = labelled.place.node.owner();
    let text = text_of(module)?;
    // A node stands for the few tokens around it, and a change of those is what can reach it.
    let mut importance: FxHashMap<u32, f32> = FxHashMap::default();
    for &(code, share) in shares.iter().filter(|(code, _)| code.to(0) == module.root()) {
        let around = code.parent().unwrap_or(code).and_descendants().take(8).chain([code]);
        around.for_each(|node| *importance.entry(node.id()).or_default() += share);
    }
    let mut parser = Parser::new(module.dialect());
    for attempt in 0..ATTEMPTS {
        let strength = 0.1 + 0.6 * rng.f32();
        let rate = |node: phog_semantic::Code| {
            importance.get(&node.id()).map_or(0.0, |share| {
                if attempt % 2 == 0 { strength } else { 4.0 * strength * share }
            })
        };
        let changed =
            adversary::modify(package.world(module), &text, Modification::ALL, rate, &mut rng);
        let changed_module =
            Module::new(module.path().clone(), module.dialect(), parser.parse(&changed.text)?);
        if changed.find(labelled.place, &changed_module).is_some_and(|place| {
            is_wrong(&Version::new(package.world(&changed_module), place, HIDDEN, |_| None))
        }) {
            return Ok(true);
        }
    }
    Ok(false)
}
