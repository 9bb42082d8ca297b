//! Measures a type model on labelled packages, with every annotation hidden.

use std::collections::BTreeMap;

use anyhow::Result;
use phog_types::{
    Prediction, Tier, TypeModel, batch::Batch, calibration::score, label, place::PlaceKind,
};
use serde::Serialize;

use super::examples::{self, Example, Selection, Version, is_nameable, judge};
use crate::Package;

const HINTED: [PlaceKind; 3] = [PlaceKind::Parameter, PlaceKind::Return, PlaceKind::Variable];

#[derive(Serialize)]
pub struct Report {
    /// By place, then by who answers: `rules`, `robust` or `both tiers`.
    pub places: BTreeMap<PlaceKind, BTreeMap<&'static str, Figures>>,
    /// Parameters and returns under both tiers. Precision is by the kind of the answer, and coverage by that of the truth.
    pub kinds_of_type: BTreeMap<&'static str, Figures>,
    /// For each stage, alone and with its threshold swept: coverage and precision.
    #[serde(skip)]
    pub curves: Vec<Curve>,
}

pub struct Curve {
    pub place: PlaceKind,
    pub tier: Tier,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Figures {
    pub right: usize,
    pub wrong: usize,
    /// The places whose type has a name in JavaScript.
    pub nameable: usize,
    pub precision: f64,
    pub coverage: f64,
}

impl Figures {
    fn count(&mut self, verdict: Option<bool>, is_nameable: bool) {
        self.right += usize::from(verdict == Some(true));
        self.wrong += usize::from(verdict == Some(false));
        self.nameable += usize::from(is_nameable);
        self.precision = self.right as f64 / (self.right + self.wrong).max(1) as f64;
        self.coverage = self.right as f64 / self.nameable.max(1) as f64;
    }
}

/// `places` is the most of each kind that one package gives.
pub fn evaluate(
    model: &TypeModel,
    packages: &[Package],
    places: usize,
    seed: u64,
) -> Result<Report> {
    let examples = examples::build(
        packages,
        Selection { limits: &HINTED.map(|kind| (kind, places)), held_out: true, modified: 0, seed },
    )?;
    let mut report =
        Report { places: BTreeMap::new(), kinds_of_type: BTreeMap::new(), curves: Vec::new() };
    for (example, prediction) in examples.iter().zip(predict_all(
        model,
        examples.iter().map(|example| &example.versions[0]),
        Tier::Likely,
    )) {
        let (version, truth) = (&example.versions[0], &*example.truth);
        let shown = |tier| {
            prediction
                .answer
                .filter(|answer| answer.tier <= tier)
                .map(|answer| version.name(answer.choice, &model.labels))
        };
        for (who, answer) in [
            ("rules", version.by_rules.as_deref()),
            ("robust", shown(Tier::Robust)),
            ("both tiers", shown(Tier::Likely)),
        ] {
            let figures =
                report.places.entry(version.graph.kind).or_default().entry(who).or_default();
            figures.count(answer.and_then(|answer| judge(answer, truth)), is_nameable(truth));
        }
        if version.graph.kind != PlaceKind::Variable {
            if let Some(answer) = shown(Tier::Likely) {
                tracing::debug!("{} {answer} for {truth}", version.graph.kind.name());
                report
                    .kinds_of_type
                    .entry(kind_of_type(answer))
                    .or_default()
                    .count(judge(answer, truth), false);
            }
            if is_nameable(truth) {
                report.kinds_of_type.entry(kind_of_type(truth)).or_default().count(None, true);
            }
        }
    }
    for place in [PlaceKind::Parameter, PlaceKind::Return] {
        report.curves.extend(curves(
            model,
            &examples
                .iter()
                .filter(|example| example.versions[0].graph.kind == place)
                .collect::<Vec<_>>(),
            place,
        ));
    }
    Ok(report)
}

pub fn predict_all<'v>(
    model: &TypeModel,
    versions: impl Iterator<Item = &'v Version>,
    last: Tier,
) -> Vec<Prediction> {
    let graphs: Vec<_> = versions.map(|version| &version.graph).collect();
    graphs.chunks(64).flat_map(|graphs| model.predict(graphs, last)).collect()
}

fn curves(model: &TypeModel, examples: &[&Example], place: PlaceKind) -> Vec<Curve> {
    let nameable = examples.iter().filter(|example| is_nameable(&example.truth)).count();
    let mut annotations = vec![Vec::new(); examples.len()];
    let curve = |stage: &phog_types::stage::Stage| {
        let mut batch = Batch::default();
        examples.iter().zip(&annotations).for_each(|(example, annotations)| {
            stage.sight.push(
                &mut batch,
                &example.versions[0].graph,
                annotations,
                |_| true,
                |_| true,
            )
        });
        let mut offers = Vec::new();
        for ((example, annotations), opinion) in
            examples.iter().zip(&mut annotations).zip(stage.opinions(&batch, &model.labels))
        {
            let verdict = |(choice, cues)| {
                (
                    stage
                        .calibrations
                        .get(&place)
                        .map_or(0.0, |calibration| score(&calibration.weights, &cues)),
                    judge(example.versions[0].name(choice, &model.labels), &example.truth),
                )
            };
            offers.push(
                opinion
                    .offers(&example.versions[0].graph, &model.labels)
                    .into_iter()
                    .map(verdict)
                    .collect::<Vec<_>>(),
            );
            annotations.extend(opinion.annotations);
        }
        let mut scores: Vec<f32> = offers.iter().flatten().map(|&(score, _)| score).collect();
        scores.sort_by(|one, other| other.total_cmp(one));
        let point = |&threshold: &f32| {
            let mut figures = Figures { nameable, ..Figures::default() };
            offers
                .iter()
                .filter_map(|offers| offers.iter().find(|(score, _)| *score >= threshold))
                .for_each(|&(_, verdict)| figures.count(verdict, false));
            (figures.coverage, figures.precision)
        };
        Curve {
            place,
            tier: stage.sight.tier,
            points: scores
                .chunks(scores.len().div_ceil(80).max(1))
                .filter_map(<[f32]>::last)
                .map(point)
                .collect(),
        }
    };
    model.stages.iter().map(curve).collect()
}

fn kind_of_type(name: &str) -> &'static str {
    let basic = ["string", "number", "boolean", "void", "Function", "Promise"];
    match basic.into_iter().find(|&basic| basic == name) {
        Some(basic) => basic,
        None if label::is_array(name) => "array",
        None if name.contains('|') => "union",
        None if phog_semantic::library::owner_named(name).is_some()
            || label::LABELS.contains(&name) =>
        {
            "library type"
        }
        None => "own class",
    }
}
