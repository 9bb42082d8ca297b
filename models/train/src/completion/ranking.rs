//! Fits a ranker: a softmax over each query's candidates, minimised with Adam.

use fastrand::Rng;
use phog_completion::rank::{Dense, Ranker};
use phog_store::{MatrixRef, multiply};
use rayon::prelude::*;

use crate::run::progress;

const WIDEST_LAYER: usize = 96;
const BATCH: usize = 96;
const CHUNK: usize = 8;
const LEARNING_RATE: f32 = 4e-3;
const WEIGHT_DECAY: f32 = 0.02;
/// Facts are stored as bytes, for some ten million candidates are held at once.
const STEPS_PER_UNIT: f32 = 80.0;

/// One query whose answer is among its candidates.
pub struct Lesson {
    facts: Vec<i8>,
    answer: usize,
}

impl Lesson {
    /// The first candidate that is marked is the answer. `None` where there is nothing to choose.
    pub fn new<'f>(candidates: impl Iterator<Item = (&'f [f32], bool)>) -> Option<Lesson> {
        let (rows, verdicts): (Vec<_>, Vec<_>) = candidates.unzip();
        let answer = verdicts.iter().position(|&is_answer| is_answer).filter(|_| rows.len() > 1)?;
        let facts = rows.into_iter().flatten().map(|fact| (fact * STEPS_PER_UNIT).round() as i8);
        Some(Lesson { facts: facts.collect(), answer })
    }
}

/// Returns the ranker and each epoch's mean loss. `uses` tells of each fact whether it may have a weight.
pub fn fit(
    lessons: &[Lesson],
    uses: impl Iterator<Item = bool>,
    epochs: usize,
    mut rng: Rng,
) -> (Ranker, Vec<f64>) {
    let scales: Vec<f32> = uses.map(|is_used| f32::from(is_used) / STEPS_PER_UNIT).collect();
    let widths = [scales.len(), WIDEST_LAYER.min(scales.len().next_multiple_of(32)), 32, 1];
    let mut layer = |sizes: &[usize]| {
        let bound = (3.0 / sizes[0] as f32).sqrt();
        Dense {
            weights: (0..sizes[0] * sizes[1]).map(|_| bound * (2.0 * rng.f32() - 1.0)).collect(),
            bias: vec![0.0; sizes[1]],
        }
    };
    let mut ranker = Ranker(widths.windows(2).map(&mut layer).collect());
    let mut moments = vec![(0.0_f32, 0.0_f32); parameters(&mut ranker).count()];

    let mut order: Vec<&Lesson> = lessons.iter().collect();
    let steps = epochs * order.len().div_ceil(BATCH);
    let bar = progress("fitting the ranker", steps);
    let (mut step, mut losses) = (0, Vec::new());
    for _ in 0..epochs {
        rng.shuffle(&mut order);
        let mut total = 0.0;
        for batch in order.chunks(BATCH) {
            let parts: Vec<_> =
                batch.par_chunks(CHUNK).map(|chunk| gradient(&ranker, chunk, &scales)).collect();
            total += parts.iter().map(|(loss, _)| loss).sum::<f64>();
            step += 1;
            let rate = LEARNING_RATE * (1.02 - step as f32 / steps as f32);
            let corrections = (1.0 - 0.9_f32.powi(step), 1.0 - 0.999_f32.powi(step));
            for (at, (weight, (mean, square))) in
                parameters(&mut ranker).zip(&mut moments).enumerate()
            {
                let gradient = parts.iter().map(|(_, gradient)| gradient[at]).sum::<f32>()
                    / batch.len() as f32;
                *mean = 0.9 * *mean + 0.1 * gradient;
                *square = 0.999 * *square + 0.001 * gradient * gradient;
                *weight -= rate
                    * (*mean / corrections.0 / ((*square / corrections.1).sqrt() + 1e-8)
                        + WEIGHT_DECAY * *weight);
            }
            bar.inc(1);
        }
        losses.push(total / lessons.len().max(1) as f64);
    }
    ranker.0[0]
        .weights
        .chunks_mut(widths[1])
        .zip(&scales)
        .filter(|(_, scale)| **scale == 0.0)
        .for_each(|(row, _)| row.fill(0.0));
    (ranker, losses)
}

fn parameters(ranker: &mut Ranker) -> impl Iterator<Item = &mut f32> {
    ranker.0.iter_mut().flat_map(|layer| layer.weights.iter_mut().chain(&mut layer.bias))
}

/// The summed loss of some lessons, and its gradient in the order of [`parameters`].
fn gradient(ranker: &Ranker, lessons: &[&Lesson], scales: &[f32]) -> (f64, Vec<f32>) {
    let mut facts = Vec::new();
    for row in lessons.iter().flat_map(|lesson| lesson.facts.chunks_exact(scales.len())) {
        facts.extend(row.iter().zip(scales).map(|(&fact, scale)| f32::from(fact) * scale));
    }
    let mut outputs = ranker.activations(&facts);
    let mut errors = outputs.pop().unwrap_or_default();
    let (mut loss, mut rest) = (0.0, &mut errors[..]);
    for lesson in lessons {
        let scores = rest.split_off_mut(..lesson.facts.len() / scales.len()).unwrap_or_default();
        phog_store::softmax(scores);
        loss -= f64::from(scores[lesson.answer].max(1e-9).ln());
        scores[lesson.answer] -= 1.0;
    }

    let mut gradients = Vec::new();
    for (index, layer) in ranker.0.iter().enumerate().rev() {
        let (inputs, width) =
            (index.checked_sub(1).map_or(&facts, |below| &outputs[below]), layer.bias.len());
        let mut bias = vec![0.0; width];
        errors
            .chunks_exact(width)
            .for_each(|row| bias.iter_mut().zip(row).for_each(|(sum, error)| *sum += error));
        gradients.extend([
            bias,
            multiply(
                MatrixRef::new(inputs, layer.weights.len() / width).transposed(),
                MatrixRef::new(&errors, width),
                None,
            ),
        ]);
        if index > 0 {
            errors = multiply(
                MatrixRef::new(&errors, width),
                MatrixRef::new(&layer.weights, width).transposed(),
                None,
            );
            errors
                .iter_mut()
                .zip(inputs)
                .for_each(|(error, &input)| *error *= f32::from(input > 0.0));
        }
    }
    gradients.reverse();
    (loss, gradients.concat())
}
