//! Trains the line model: counts of marks, a ranker of tokens, a ranker of calls, and the thresholds of both.

use anyhow::{Result, ensure};
use phog_completion::{
    CompletionModel,
    calls::{self, Call, CallFact},
    counts::Counts,
    line::{Line, LineModel, Start, Thresholds, TokenFact, Writer, count_tokens},
    table::Table,
    view::Slot,
};
use phog_semantic::Module;
use phog_syntax::{Token, tokens};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    cuts::{self, Sitting},
    groups::Group,
    ranking::{self, Lesson},
    removal::removed_statements,
    tables::{Observations, Smoothing},
};
use crate::{Package, corpus::rng_for, run::progress};

const FOLDS: usize = 2;
const FEWEST_GROUPS: usize = 6;
/// A lesson is drawn from no more steps into a line.
const MOST_STEPS: usize = 14;
/// The share of shown suggestions that are to be right on held-out code.
const PRECISION: f64 = 0.85;
const LOWEST_THRESHOLD: f32 = 0.51;
const FEWEST_JUDGED: f64 = 50.0;
const UNJUDGED_THRESHOLD: f32 = 0.7;
const HELD_OUT_PER_PACKAGE: usize = 1500;

#[derive(Clone, Copy, Debug)]
pub struct LineSettings {
    pub seed: u64,
    /// The number of lines that it learns from, and of empty ones.
    pub queries: usize,
    pub epochs: usize,
}

#[derive(Serialize)]
pub struct LineTraining {
    pub token_losses: Vec<f64>,
    pub call_losses: Vec<f64>,
    pub thresholds: Thresholds,
    #[serde(skip)]
    pub model: LineModel,
}

/// What could be shown at one place, the shortest first.
pub(super) type Offers = Vec<Offer>;

pub(super) struct Offer {
    pub probability: f32,
    pub is_right: bool,
    pub tokens: usize,
}

#[derive(Default, Serialize)]
pub struct Shown {
    pub places: usize,
    /// The share of places with a suggestion, the share of those that the author wrote, and their mean length.
    pub shown: f64,
    pub right: f64,
    pub tokens: f64,
}

pub fn train_lines(
    completion: &CompletionModel,
    packages: &[Package],
    validation: &[Package],
    settings: &LineSettings,
) -> Result<LineTraining> {
    let groups = Group::all(packages, settings.seed);
    let count = |group: &Group| {
        let mut counts = Counts::default();
        group.modules.iter().for_each(|module| count_tokens(module.tokens(), &mut counts));
        counts
    };
    let observations = Observations::new(groups.par_iter().map(count));
    let fewest = FEWEST_GROUPS.min(groups.len() / 4).max(2);

    let bar = progress("writing lines", groups.len());
    let (mut token_lessons, mut call_lessons) = (Vec::new(), Vec::new());
    for fold in 0..FOLDS {
        let table =
            observations.table(Smoothing::WittenBell, fewest, |group| group % FOLDS != fold);
        for (index, group) in groups.iter().enumerate().skip(fold).step_by(FOLDS) {
            let how = (settings.queries / groups.len(), settings.seed + index as u64);
            let lessons =
                cuts::sit(completion, group.package, &group.modules, how, |mut sitting| {
                    Ok(vec![(
                        line_lessons(&mut sitting, &table)?,
                        next_call_lessons(&mut sitting)?,
                    )])
                })?;
            for (of_tokens, of_calls) in lessons {
                token_lessons.extend(of_tokens);
                call_lessons.extend(of_calls);
            }
            bar.inc(1);
        }
    }
    drop(bar);
    ensure!(
        !token_lessons.is_empty() && !call_lessons.is_empty(),
        "there is too little code to train on"
    );
    let fit = |lessons, facts| {
        ranking::fit(
            lessons,
            std::iter::repeat_n(true, facts),
            settings.epochs,
            rng_for(settings.seed, "lines", facts),
        )
    };
    let ((tokens, token_losses), (calls, call_losses)) =
        (fit(&token_lessons, TokenFact::COUNT), fit(&call_lessons, CallFact::COUNT));

    let table = observations.table(Smoothing::WittenBell, fewest, |_| true);
    let mut model =
        LineModel { table, tokens, calls, thresholds: Thresholds { line: 1.0, call: 1.0 } };
    let [line, call] =
        offers(completion, &model, validation, (HELD_OUT_PER_PACKAGE, settings.seed))?
            .map(|places| threshold(&places));
    model.thresholds = Thresholds { line, call };
    Ok(LineTraining { token_losses, call_losses, thresholds: model.thresholds, model })
}

/// For lines that are begun, and for empty ones.
pub fn evaluate_lines(
    completion: &CompletionModel,
    model: &LineModel,
    packages: &[Package],
    how: (usize, u64),
) -> Result<[Shown; 2]> {
    let [lines, calls] = offers(completion, model, packages, how)?;
    Ok([Shown::at(&lines, model.thresholds.line), Shown::at(&calls, model.thresholds.call)])
}

fn offers(
    completion: &CompletionModel,
    model: &LineModel,
    packages: &[Package],
    how: (usize, u64),
) -> Result<[Vec<Offers>; 2]> {
    let by_file = over_packages(completion, packages, how, |mut sitting| {
        Ok(vec![(line_offers(model, &mut sitting)?, call_offers(model, &mut sitting)?)])
    })?;
    let (lines, calls): (Vec<_>, Vec<_>) = by_file.into_iter().unzip();
    Ok([lines, calls].map(|offers| offers.into_iter().flatten().collect()))
}

pub(super) fn over_packages<T: Send>(
    completion: &CompletionModel,
    packages: &[Package],
    how: (usize, u64),
    work: impl Fn(Sitting) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let bar = progress("asking for lines", packages.len());
    let mut all = Vec::new();
    for package in packages {
        let modules: Vec<&Module> = package.modules.iter().map(|module| &**module).collect();
        all.extend(cuts::sit(completion, package, &modules, how, &work)?);
        bar.inc(1);
    }
    Ok(all)
}

impl Shown {
    pub(super) fn at(places: &[Offers], threshold: f32) -> Shown {
        let shown: Vec<&Offer> = places
            .iter()
            .filter_map(|offers| offers.iter().rfind(|offer| offer.probability >= threshold))
            .collect();
        let mean = |value: fn(&Offer) -> usize| {
            shown.iter().map(|offer| value(offer)).sum::<usize>() as f64 / shown.len().max(1) as f64
        };
        Shown {
            places: places.len(),
            shown: shown.len() as f64 / places.len().max(1) as f64,
            right: mean(|offer| offer.is_right.into()),
            tokens: mean(|offer| offer.tokens),
        }
    }
}

/// The lowest that is precise enough. Where too few are shown to tell, the ranker's own probabilities are trusted.
fn threshold(places: &[Offers]) -> f32 {
    let steps = (0..48).map(|step| LOWEST_THRESHOLD + step as f32 / 100.0);
    let mut judged = steps
        .map(|threshold| (threshold, Shown::at(places, threshold)))
        .filter(|(_, row)| row.shown * row.places as f64 >= FEWEST_JUDGED);
    judged
        .find(|(_, row)| row.right >= PRECISION)
        .map_or(UNJUDGED_THRESHOLD, |(threshold, _)| threshold)
}

/// Calls `work` with a writer at the start of some names, or a letter into them, and the text that really follows.
fn at_names<T>(sitting: &mut Sitting, work: impl Fn(Writer, &str) -> Result<T>) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for node in
        sitting.choose(1.0, |node| matches!(Slot::of(node), Some(Slot::Member | Slot::Name)))
    {
        let start = node.range().start as usize;
        let cursor = sitting.text.ceil_char_boundary(start + usize::from(sitting.rng.u8(..4) == 0));
        let text = sitting.cut(node, cursor);
        let Some((hole, module)) = sitting.hole(&text, cursor)? else { continue };
        if let Some(writer) = Writer::new(
            sitting.project,
            &module,
            sitting.parser.clone(),
            &text,
            &hole,
            Start::InWord,
        ) {
            results.push(work(writer, &sitting.text[start..])?);
        }
    }
    Ok(results)
}

/// Follows what the author wrote, up to the first token that is not offered.
fn line_lessons(sitting: &mut Sitting, table: &Table) -> Result<Vec<Lesson>> {
    let lessons = at_names(sitting, |mut writer, written| {
        // Every lesson starts at a name, so that the first token is one teaches nothing.
        writer.push(Token::WORD);
        let mut lessons = Vec::new();
        let (mut upcoming, mut is_in_literal) =
            (tokens(written).map(|(token, _)| token).peekable(), false);
        while let Some(&next) = upcoming.peek().filter(|_| lessons.len() < MOST_STEPS) {
            let answer = if writer.wants_word() || is_in_literal { next } else { next.class() };
            upcoming.next_if(|_| answer == next);
            is_in_literal = [Token::STRING, Token::NUMBER].contains(&answer);
            let choices = writer.choices(table)?;
            let offered =
                choices.iter().find_map(|choice| choice.token.filter(|&token| token == answer));
            lessons.push(Lesson::new(
                choices.iter().map(|choice| (&choice.facts[..], choice.token == offered)),
            ));
            if offered.is_none_or(|token| token == Token::NEWLINE || !writer.push(token)) {
                break;
            }
        }
        Ok(lessons)
    })?;
    Ok(lessons.into_iter().flatten().flatten().collect())
}

fn line_offers(model: &LineModel, sitting: &mut Sitting) -> Result<Vec<Offers>> {
    at_names(sitting, |writer, written| {
        let offer = |Line { text, probability, .. }: Line| {
            let offered: Vec<_> = tokens(&text).map(|(token, _)| token).collect();
            let literals = offered
                .iter()
                .filter(|token| [Token::STRING, Token::NUMBER].contains(token))
                .count();
            let is_right = tokens(written)
                .map(|(token, _)| token)
                .take(offered.len())
                .eq(offered.iter().copied());
            Offer { probability, is_right, tokens: offered.len() - literals }
        };
        Ok(model.continuations(writer, LOWEST_THRESHOLD)?.into_iter().map(offer).collect())
    })
}

fn next_call_lessons(sitting: &mut Sitting) -> Result<Vec<Lesson>> {
    let mut lessons = Vec::new();
    for removed in removed_statements(sitting, 1.0, true) {
        let Some((hole, module)) = sitting.hole(&removed.text, removed.cursor)? else { continue };
        // Each callee's filled call comes before its open one, and the one for all others comes last.
        let calls = calls::proposals(sitting.project, module.node(hole.node));
        let is_answer = |call: &Call| {
            removed.is(call)
                || removed.calls(call.callee) && call.arguments.is_none()
                || call.callee.is_empty()
        };
        lessons.extend(Lesson::new(calls.iter().map(|call| (&call.facts[..], is_answer(call)))));
    }
    Ok(lessons)
}

fn call_offers(model: &LineModel, sitting: &mut Sitting) -> Result<Vec<Offers>> {
    let mut places = Vec::new();
    for removed in removed_statements(sitting, 1.0, true) {
        let Some((hole, module)) = sitting.hole(&removed.text, removed.cursor)? else { continue };
        let best = model.next_calls(sitting.project, &module, &hole).into_iter().next();
        let offer = |(call, probability): (Call, f32)| {
            Some(Offer {
                probability,
                is_right: removed.is(&call),
                tokens: tokens(&call.text()?).count(),
            })
        };
        places.push(best.and_then(offer).into_iter().collect());
    }
    Ok(places)
}
