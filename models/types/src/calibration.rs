//! Turns what a network says into a score that holds on code it has not seen, and the score into a verdict.
//!
//! On such code a network is too sure of what only it believes, and too modest where the rules agree with it.

use phog_semantic::Primitive;
use serde::{Deserialize, Serialize};

use crate::{graph::Agreement, label::ARRAY};

/// What speaks for or against a choice. A new cue goes at the end, where an older model has no weight for it.
pub type Cues = [f32; 15];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// Of a logistic regression.
    pub weights: Vec<f32>,
    /// The score from which the stage answers.
    pub threshold: f32,
    /// Rising scores, each with the share of held-out answers that were right from there to the next.
    pub accuracy: Vec<(f32, f32)>,
}

/// `probability` is that of the choice, and `willingness` that of not abstaining. A class has an empty label.
pub(crate) fn cues(probability: f32, willingness: f32, rules: Agreement, label: &str) -> Cues {
    let [choice, answering] = [probability, willingness]
        .map(|share| share.clamp(1e-4, 1.0 - 1e-4))
        .map(|share| (share / (1.0 - share)).ln());
    let is_primitive =
        label == "void" || Primitive::named(label).is_some() || rules.has_its_element;
    [
        choice,
        answering,
        rules.flows_in.into(),
        rules.is_called_for.into(),
        is_primitive.into(),
        (rules.flows_in && is_primitive).into(),
        1.0,
        rules.is_all_that_flows_in.into(),
        rules.is_met.into(),
        rules.another_is_met.into(),
        (!rules.has_support()).into(),
        label.is_empty().into(),
        (label.is_empty() && rules.flows_in).into(),
        (label.ends_with("[]") && !rules.has_its_element).into(),
        (label == ARRAY).into(),
    ]
}

pub fn score(weights: &[f32], cues: &Cues) -> f32 {
    let odds: f32 = weights.iter().zip(cues).map(|(weight, cue)| weight * cue).sum();
    1.0 / (1.0 + (-odds).exp())
}

impl Calibration {
    pub fn confidence(&self, score: f32) -> f32 {
        self.accuracy
            .iter()
            .rfind(|&&(from, _)| from <= score)
            .map_or(0.0, |&(_, accuracy)| accuracy)
    }
}
