//! Turns what a network says into a score that holds on code it has not seen, and the score into a verdict.
//!
//! On such code a network is too sure of what only it believes, and too modest where the rules agree with it.

use serde::{Deserialize, Serialize};

/// The log-odds of the choice and of not abstaining; then, as 0 or 1: whether the values that flow in are of this type,
/// whether the uses call for it, whether it is a primitive, and both the first and the last of those; and a constant 1.
pub type Cues = [f32; 7];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// Of a logistic regression.
    pub weights: Cues,
    /// The score from which the stage answers.
    pub threshold: f32,
    /// Rising scores, each with the share of held-out answers that were right from there to the next.
    pub accuracy: Vec<(f32, f32)>,
}

pub(crate) fn cues(
    probability: f32,
    willingness: f32,
    flows_in: bool,
    is_called_for: bool,
    is_primitive: bool,
) -> Cues {
    let [choice, answering] = [probability, willingness]
        .map(|share| share.clamp(1e-4, 1.0 - 1e-4))
        .map(|share| (share / (1.0 - share)).ln());
    [
        choice,
        answering,
        flows_in.into(),
        is_called_for.into(),
        is_primitive.into(),
        (flows_in && is_primitive).into(),
        1.0,
    ]
}

pub fn score(weights: &Cues, cues: &Cues) -> f32 {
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
