//! Sets a stage's scores and thresholds on held-out places, so that its answers reach a target precision.

use phog_types::calibration::{Calibration, Cues, score};

/// However precise the rest are, an answer is never shown with less.
const LOWEST_THRESHOLD: f32 = 0.5;
const BIN: usize = 60;
/// The weights that take the network at its word, and how many wrong answers it takes to move one of them by one.
const PRIOR: Cues = {
    let mut weights = [0.0; _];
    weights[0] = 1.0;
    weights
};
const PRIOR_STRENGTH: f32 = 2.0;
const SWEEPS: usize = 400;

/// What a stage could show at one place, the most specific first: the cues of each, and whether that answer is right.
pub type Offers = Vec<(Cues, Option<bool>)>;

/// `earlier` is the number of right and of judged answers that count toward the same target.
pub fn calibrate(places: &[Offers], earlier: (usize, usize), target: f32) -> Calibration {
    let weights = regression(
        &places
            .iter()
            .flatten()
            .filter_map(|&(cues, is_right)| Some((cues, is_right?)))
            .collect::<Vec<_>>(),
    );
    let scored = |offers: &Offers| {
        offers.iter().map(|(cues, is_right)| (score(&weights, cues), *is_right)).collect::<Vec<_>>()
    };
    let places = &places.iter().map(scored).collect::<Vec<_>>();
    let answers = |threshold: f32| {
        let shown = places
            .iter()
            .filter_map(move |offers| offers.iter().find(|&&(score, _)| score >= threshold));
        shown.filter_map(|&(score, is_right)| Some((score, is_right?)))
    };
    let is_precise = |&threshold: &f32| {
        let (right, judged) = answers(threshold).fold(earlier, |(right, judged), (_, is_right)| {
            (right + usize::from(is_right), judged + 1)
        });
        judged > earlier.1 && right as f32 >= target * judged as f32
    };
    // Scores crowd toward one, so the steps shrink there.
    let thresholds = (0..900).map(|step| 1.0 - (1.0 - LOWEST_THRESHOLD) * 0.99_f32.powi(step));
    let threshold = thresholds.into_iter().find(is_precise).unwrap_or(2.0);

    let mut shown: Vec<_> = answers(threshold).collect();
    shown.sort_by(|one, other| one.0.total_cmp(&other.0));
    // Bins are pooled until accuracy rises with the score. Each has a right and a wrong answer added, so none claims certainty.
    let accuracy_of =
        |&(_, right, count): &(f32, usize, usize)| (right + 1) as f32 / (count + 2) as f32;
    let mut bins: Vec<(f32, usize, usize)> = Vec::new();
    for chunk in shown.chunks(BIN) {
        let mut bin =
            (chunk[0].0, chunk.iter().filter(|(_, is_right)| *is_right).count(), chunk.len());
        while let Some(lower) = bins.pop_if(|lower| accuracy_of(lower) >= accuracy_of(&bin)) {
            bin = (lower.0, lower.1 + bin.1, lower.2 + bin.2);
        }
        bins.push(bin);
    }
    let accuracy = bins
        .iter()
        .enumerate()
        .map(|(index, bin)| (if index == 0 { threshold } else { bin.0 }, accuracy_of(bin)))
        .collect();
    Calibration { weights: weights.into(), threshold, accuracy }
}

/// Logistic regression, by Newton's method on one weight at a time.
fn regression(answers: &[(Cues, bool)]) -> Cues {
    let mut weights = PRIOR;
    for at in (0..weights.len()).cycle().take(SWEEPS * weights.len()) {
        let (mut slope, mut curvature) =
            (PRIOR_STRENGTH * (weights[at] - PRIOR[at]), PRIOR_STRENGTH);
        for (cues, is_right) in answers {
            let score = score(&weights, cues);
            slope += (score - f32::from(*is_right)) * cues[at];
            curvature += score * (1.0 - score) * cues[at] * cues[at];
        }
        weights[at] -= (slope / curvature).clamp(-0.2, 0.2);
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The network is right from a log-odds of 3 on, and wherever the values that flow in agree.
    fn places() -> Vec<Offers> {
        let place = |at: u32| {
            let (odds, flows_in) = (at as f32 / 200.0, at.is_multiple_of(10));
            let mut cues = Cues::default();
            (cues[0], cues[2], cues[6]) = (odds, flows_in.into(), 1.0);
            vec![(cues, Some(odds >= 3.0 || flows_in))]
        };
        (0..1000).map(place).collect()
    }

    #[test]
    fn the_threshold_is_the_lowest_that_meets_the_target() {
        let (places, calibration) = (places(), calibrate(&places(), (0, 0), 0.98));
        let shown: Vec<_> = places
            .iter()
            .flatten()
            .filter(|(cues, _)| score(&calibration.weights, cues) >= calibration.threshold)
            .collect();
        let right = shown.iter().filter(|(_, is_right)| *is_right == Some(true)).count();
        assert!((0.98..0.99).contains(&(right as f32 / shown.len() as f32)), "{calibration:?}");
        assert!(right > 420, "the rules' agreement lifts some of the modest answers: {right}");
    }

    #[test]
    fn a_stage_that_is_never_right_never_answers() {
        let wrong: Vec<_> =
            places().into_iter().filter(|offers| offers[0].1 == Some(false)).collect();
        assert!(calibrate(&wrong, (0, 0), 0.8).threshold > 1.0);
    }
}
