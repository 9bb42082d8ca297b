//! The worked examples of Bielik's thesis.

use phog_completion::{
    condgen::Program,
    counts::{Counts, Distribution},
    text::{CharOp, Characters, Passage, byte_symbol},
};
use phog_train::completion::{Algorithm, Budget, Sample, information_gain, learn_program};

fn samples(passage: &Passage, group: u32) -> Vec<Sample<Characters<'_>>> {
    let sample =
        |(at, &byte): (usize, &u8)| Sample::new(passage.before(at), byte_symbol(byte), group);
    passage.bytes().iter().enumerate().map(sample).collect()
}

fn branching_on(cases: &str, program: &str) -> Program<CharOp> {
    format!("switch LEFT WRITE_CHAR {{ case {cases}: {program}; default: ; }}").parse().unwrap()
}

#[test]
fn figure_2_14_estimates_a_model_for_each_branch() {
    let (passage, program) =
        (Passage::new("a1a2b1b2"), branching_on(r#""a" "b""#, "LEFT LEFT WRITE_CHAR"));
    let (samples, mut counts) = (samples(&passage, 0), Counts::default());
    samples.iter().for_each(|sample| counts.count(&program.run(&sample.input, 0), sample.label));
    let unsmoothed = |position: usize, label: u8| {
        let context = program.run(&samples[position - 1].input, 0);
        let longest = *Distribution::new(&counts, &context).buckets.last().unwrap();
        longest.weight(byte_symbol(label))
            / longest.entries.iter().map(|entry| entry.weight).sum::<f32>()
    };
    assert_eq!([unsmoothed(8, b'2'), unsmoothed(6, b'1'), unsmoothed(6, b'2')], [1.0, 1.0, 0.0]);
    assert_eq!([unsmoothed(7, b'a'), unsmoothed(7, b'b')], [0.5, 0.5]);
}

#[test]
fn figure_2_16_prefers_the_branch_that_gains_more() {
    let passage = Passage::new("a1a2b1b2");
    let gain =
        |cases| (100.0 * information_gain(&branching_on(cases, ""), &samples(&passage, 0))).round();
    assert_eq!([gain(r#""a" "b""#), gain(r#""a""#)], [100.0, 31.0]);
}

#[test]
fn both_algorithms_find_what_predicts_a_label() {
    let mut rng = fastrand::Rng::with_seed(1);
    // After `=` comes the letter before it, and after `>` the next letter of the alphabet.
    let mut entry = |_| match (rng.char('a'..='h'), rng.bool()) {
        (letter, true) => format!("{letter}={letter} "),
        (letter, false) => format!("{letter}>{} ", char::from(letter as u8 + 1)),
    };
    let passages: Vec<_> =
        (0..5).map(|_| Passage::new(&(0..300).map(&mut entry).collect::<String>())).collect();
    let all: Vec<_> =
        (0..).zip(&passages[1..]).flat_map(|(group, passage)| samples(passage, group)).collect();
    for algorithm in [Algorithm::Id3Plus, Algorithm::E13] {
        let budget =
            Budget { sample: 2000, smallest_branch: 200, generations: 4, beam: 6, steps: 10 };
        let program = learn_program(all.clone(), algorithm, budget, fastrand::Rng::with_seed(1));
        let mut counts = Counts::default();
        all.iter().for_each(|sample| counts.count(&program.run(&sample.input, 0), sample.label));
        let held_out = samples(&passages[0], 0);
        let predictable = held_out.iter().skip(2).step_by(4);
        let total: f32 = predictable
            .map(|sample| {
                Distribution::new(&counts, &program.run(&sample.input, 0))
                    .probability(sample.label, 0.0)
                    .0
            })
            .sum();
        assert!(total > 0.9 * 300.0, "{algorithm:?}: {total}\n{program}");
    }
}
