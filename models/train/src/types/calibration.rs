//! Sets a stage's thresholds on held-out places, so that its answers reach a target precision.

use phog_types::stage::Calibration;

/// However precise the rest are, an answer is never shown with less.
const LOWEST_THRESHOLD: f32 = 0.3;
const BIN: usize = 60;

/// What a stage could show at one place, the most specific first: each score, with whether that answer is right.
pub type Offers = Vec<(f32, Option<bool>)>;

/// `earlier` is the number of right and of judged answers that count toward the same target.
pub fn calibrate(places: &[Offers], earlier: (usize, usize), target: f32) -> Calibration {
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
    Calibration { threshold, accuracy }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_is_the_lowest_that_meets_the_target() {
        let places: Vec<Offers> =
            (0..1000).map(|at| vec![(at as f32 / 1000.0, Some(at >= 800))]).collect();
        let calibration = calibrate(&places, (0, 0), 0.8);
        assert!((0.749..0.755).contains(&calibration.threshold), "{calibration:?}");
        assert!(calibration.confidence(0.76) < 0.3 && calibration.confidence(0.99) > 0.95);
        assert!(
            calibrate(&places[..800], (0, 0), 0.8).threshold > 1.0,
            "a stage that is never right never answers"
        );
    }
}
