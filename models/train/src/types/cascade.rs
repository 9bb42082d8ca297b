//! Trains the cascade: the thesis's algorithms 3 and 4.

use anyhow::{Result, ensure};
use phog_types::{
    Device, Tier, TypeModel,
    backend::Torch,
    batch::Batch,
    calibration::score,
    label::LABELS,
    place::PlaceKind,
    stage::{Sight, Stage},
};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    calibration::{Offers, calibrate},
    evaluation::predict_all,
    examples::{self, Example, GENERIC, Selection, judge},
    fitting::{Item, Learner, Schedule, vocabulary},
    refinement::refine,
};
use crate::{Checkpoints, Package};

/// A stage is kept if it answers this share of the held-out places that were open.
const LEAST_GAIN: f32 = 0.03;

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    pub epochs: usize,
    pub width: usize,
    /// The most parameters that one package gives; returns and variables are in proportion.
    pub places: usize,
    /// The most rounds of refinement and adversarial training for a robust stage.
    pub rounds: usize,
    pub robust_stages: usize,
}

#[derive(Serialize)]
pub struct Training {
    pub examples: usize,
    /// The loss of each epoch, by phase.
    pub losses: Vec<(String, Vec<f64>)>,
    #[serde(skip)]
    pub model: TypeModel,
}

/// What one stage is to be.
pub struct Plan {
    pub tier: Tier,
    /// The last payoff of the abstain loss; `None` for a stage that always answers.
    pub payoff: Option<f64>,
    pub rounds: usize,
    pub refines: bool,
    /// The precision to reach on held-out places of each kind, with the earlier stages' answers.
    pub targets: Vec<(PlaceKind, f32)>,
}

pub struct Cascade<'c> {
    pub settings: &'c Settings,
    pub torch: Torch,
    pub checkpoints: &'c Checkpoints,
    pub examples: &'c [Example],
    pub held_out: &'c [Example],
    pub training: Training,
}

pub fn train(
    packages: &[Package],
    validation: &[Package],
    settings: &Settings,
    device: Device,
    checkpoints: &Checkpoints,
) -> Result<Training> {
    use PlaceKind::*;
    let torch = Torch::new(device.resolve()?);
    let Settings { seed, places, rounds, .. } = *settings;
    let limits = [(Parameter, places), (Return, places / 2), (Variable, places / 4)];
    let examples = examples::build(
        packages,
        Selection { limits: &limits, held_out: false, modified: rounds.min(1), seed },
    )?;
    let held_out = examples::build(
        validation,
        Selection {
            limits: &[(Parameter, 1500), (Return, 1500), (Variable, 1500)],
            held_out: true,
            modified: 0,
            seed,
        },
    )?;
    ensure!(!examples.is_empty() && !held_out.is_empty(), "the packages have no labelled places");

    let mut cascade = Cascade::new(settings, torch, checkpoints, &examples, &held_out, LABELS);
    let robust = Plan {
        tier: Tier::Robust,
        payoff: Some(1.3),
        rounds,
        refines: true,
        targets: vec![(Parameter, 0.975), (Return, 0.993), (Variable, 0.985)],
    };
    for _ in 0..settings.robust_stages {
        if !cascade.add_stage(&robust)? {
            break;
        }
    }
    cascade.add_stage(&Plan {
        tier: Tier::Likely,
        payoff: Some(2.0),
        rounds: 0,
        refines: false,
        targets: vec![(Parameter, 0.925), (Return, 0.98), (Variable, 0.97)],
    })?;
    Ok(cascade.training)
}

impl<'c> Cascade<'c> {
    pub fn new(
        settings: &'c Settings,
        torch: Torch,
        checkpoints: &'c Checkpoints,
        examples: &'c [Example],
        held_out: &'c [Example],
        labels: &[&str],
    ) -> Self {
        let model = TypeModel {
            labels: labels.iter().map(|&label| label.into()).collect(),
            stages: Vec::new(),
        };
        Cascade {
            settings,
            torch,
            checkpoints,
            examples,
            held_out,
            training: Training { examples: examples.len(), losses: Vec::new(), model },
        }
    }

    /// Trains and calibrates one more stage, and returns whether it was worth keeping.
    pub fn add_stage(&mut self, plan: &Plan) -> Result<bool> {
        let mut stage = self.fit_stage(plan)?;
        let model = &mut self.training.model;
        let predictions = predict_all(
            model,
            self.held_out.iter().map(|example| &example.versions[0]),
            Tier::Likely,
        );
        let (mut open, mut answered) = (0, 0);
        for &(kind, target) in &plan.targets {
            let of_kind = || {
                self.held_out
                    .iter()
                    .zip(&predictions)
                    .filter(|(example, _)| example.versions[0].graph.kind == kind)
            };
            let verdict = |example: &Example, choice| {
                let verdict =
                    judge(example.versions[0].name(choice, &model.labels), &example.truth);
                // A class may or may not implement the interface that the author wrote, and no chance is taken.
                verdict.or((*example.truth != *GENERIC).then_some(false))
            };
            let verdicts: Vec<bool> = of_kind()
                .filter_map(|(example, prediction)| verdict(example, prediction.answer?.choice))
                .collect();
            let unanswered: Vec<_> =
                of_kind().filter(|(_, prediction)| prediction.answer.is_none()).collect();
            let mut batch = Batch::default();
            unanswered.iter().for_each(|(example, prediction)| {
                stage.sight.push(
                    &mut batch,
                    &example.versions[0].graph,
                    &prediction.annotations,
                    |_| true,
                    |_| true,
                )
            });
            let offers =
                |((example, _), opinion): (&(&Example, _), phog_types::stage::Opinion)| -> Offers {
                    opinion
                        .offers(&example.versions[0].graph, &model.labels)
                        .into_iter()
                        .map(|(choice, cues)| (cues, verdict(example, choice)))
                        .collect()
                };
            let places: Vec<Offers> =
                unanswered.iter().zip(stage.opinions(&batch, &model.labels)).map(offers).collect();
            let calibration = calibrate(
                &places,
                (verdicts.iter().filter(|&&is_right| is_right).count(), verdicts.len()),
                target,
            );
            tracing::debug!(
                "{}: {:.2?}, from {:.3}",
                kind.name(),
                calibration.weights,
                calibration.threshold
            );
            open += places.len();
            answered += places
                .iter()
                .filter(|offers| {
                    offers
                        .iter()
                        .any(|(cues, _)| score(&calibration.weights, cues) >= calibration.threshold)
                })
                .count();
            stage.calibrations.insert(kind, calibration);
        }
        tracing::info!(
            "stage {} answers {answered} of {open} open held-out places",
            model.stages.len()
        );
        let is_kept = model.stages.last().is_none_or(|last| last.sight.tier != plan.tier)
            || answered as f32 >= LEAST_GAIN * open as f32;
        model.stages.extend(is_kept.then_some(stage));
        Ok(is_kept)
    }

    fn fit_stage(&mut self, plan: &Plan) -> Result<Stage> {
        let Training { model, losses, .. } = &mut self.training;
        let Settings { seed, epochs, width, .. } = *self.settings;
        let follows_own_tier = model.stages.last().is_some_and(|last| last.sight.tier == plan.tier);
        let annotate = |examples: &'c [Example]| {
            let mut predictions = predict_all(
                model,
                examples.iter().flat_map(|example| &example.versions),
                Tier::Likely,
            )
            .into_iter();
            let item = |example: &'c Example| {
                let own: Vec<_> = predictions.by_ref().take(example.versions.len()).collect();
                // A stage that sees no more than the one before learns only what that one left. One that sees names learns them everywhere.
                let is_wanted = !follows_own_tier || own[0].answer.is_none();
                is_wanted.then(|| Item {
                    example,
                    annotations: own.into_iter().map(|prediction| prediction.annotations).collect(),
                })
            };
            examples.iter().filter_map(item).collect::<Vec<_>>()
        };
        let items: Vec<Item> = self.examples.par_chunks(4096).flat_map_iter(annotate).collect();

        let packages = self.examples.last().map_or(0, |example| example.package) + 1;
        let mut sight = Sight { tier: plan.tier, vocabulary: Vec::new().into(), edges: None };
        sight.vocabulary = vocabulary(&items, &sight, packages.div_ceil(2).min(3)).into();
        tracing::info!(
            "stage {}: {} examples, {} features",
            model.stages.len(),
            items.len(),
            sight.vocabulary.len()
        );
        let mut learner = Learner::new(sight, &model.labels, width, self.torch, seed);
        // Starting from the stage before takes half the epochs.
        let epochs = model.stages.last().map_or(epochs, |last| {
            learner.start_from(last);
            epochs.div_ceil(2)
        });

        let name = format!("stage-{}", model.stages.len());
        let first = Schedule {
            name: &name,
            epochs,
            learning_rate: 4e-3,
            payoff: plan.payoff.map(|last| (model.labels.len() as f64, last)),
            is_adversarial: false,
            seed,
        };
        losses.push((name.clone(), learner.fit(&items, first, self.checkpoints)?));
        for round in 1..=plan.rounds {
            if plan.refines {
                let edges = refine(&learner, &items)?;
                tracing::info!("{name}: refinement keeps {} kinds of edge", edges.len());
                if learner.sight.edges.as_ref().is_some_and(|last| edges.len() >= last.len()) {
                    break;
                }
                learner.sight.edges = Some(edges);
            }
            let name = format!("{name}-adversarial-{round}");
            let again = Schedule {
                name: &name,
                epochs: epochs.div_ceil(4),
                learning_rate: 1e-3,
                payoff: plan.payoff.map(|last| (2.0, last)),
                is_adversarial: true,
                seed,
            };
            losses.push((name.clone(), learner.fit(&items, again, self.checkpoints)?));
        }
        Ok(learner.stage())
    }
}
