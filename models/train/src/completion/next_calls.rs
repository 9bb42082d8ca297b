//! Compares SLANG with a token n-gram at finding what a removed statement called.

use anyhow::Result;
use phog_completion::{
    CompletionModel,
    condgen::Context,
    counts::{Counts, Distribution, Layer, UNSEEN, Without},
    line::LineModel,
};
use phog_syntax::{Symbol, Token, mix, tokens};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{lines::over_packages, removal::removed_statements};
use crate::Package;

const ORDER: usize = 6;
const BEAM: usize = 12;
const LONGEST_CALLEE: usize = 9;

/// Shares of the calls whose callee is the first proposed, or among the first three.
#[derive(Serialize)]
pub struct CallRow {
    pub model: &'static str,
    pub calls: usize,
    pub top1: f64,
    pub top3: f64,
}

pub fn compare_calls(
    completion: &CompletionModel,
    model: &LineModel,
    packages: &[Package],
    how: (usize, u64),
) -> Result<[CallRow; 2]> {
    let mut ranks = Vec::new();
    for package in packages {
        let mut workspace = Counts::default();
        package.modules.iter().for_each(|module| count(module.tokens(), &mut workspace));
        ranks.extend(over_packages(
            completion,
            std::slice::from_ref(package),
            how,
            |mut sitting| {
                let mut own = Counts::default();
                count(sitting.module.tokens(), &mut own);
                let mut ranks = Vec::new();
                for removed in removed_statements(&mut sitting, 1.0, false) {
                    let Some((hole, module)) = sitting.hole(&removed.text, removed.cursor)? else {
                        continue;
                    };
                    let calls = model.next_calls(sitting.project, &module, &hole);
                    let by_slang =
                        calls.iter().map(|(call, share)| (call.callee.to_owned(), *share));
                    let [before, after] = <[_; 2]>::from(removed.text.split_at(removed.cursor))
                        .map(|text| tokens(text).map(|(token, _)| token).collect::<Vec<_>>());
                    let mut file = Counts::default();
                    [&before, &after].into_iter().for_each(|tokens| count(tokens, &mut file));
                    let by_ngram = callees([&Without(&workspace, &own), &file], &before);
                    ranks.push([by_slang.collect(), by_ngram].map(|found| {
                        in_order(found).iter().position(|callee| removed.calls(callee))
                    }));
                }
                Ok(ranks)
            },
        )?);
    }
    let within = |column: usize, places| {
        ranks.iter().filter(|ranks| ranks[column].is_some_and(|rank| rank < places)).count() as f64
            / ranks.len().max(1) as f64
    };
    Ok([(0, "SLANG"), (1, "token 6-gram")].map(|(column, model)| CallRow {
        model,
        calls: ranks.len(),
        top1: within(column, 1),
        top3: within(column, 3),
    }))
}

/// Sums the probabilities of each callee, and gives the likeliest first.
fn in_order(found: Vec<(String, f32)>) -> Vec<String> {
    let mut sums: FxHashMap<String, f32> = FxHashMap::default();
    found.into_iter().for_each(|(callee, share)| *sums.entry(callee).or_default() += share);
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
    sums.into_iter().map(|(callee, _)| callee).collect()
}

fn context(before: &[Token]) -> Context {
    Context::plain(before.iter().rev().take(ORDER - 1).scan(0, |key, token| {
        *key = mix(*key, token.0);
        Some(*key)
    }))
}

fn count(tokens: &[Token], counts: &mut Counts) {
    tokens
        .iter()
        .enumerate()
        .for_each(|(at, token)| counts.count(&context(&tokens[..at]), Symbol(token.0)));
}

/// Beam search for dotted names that are followed by a parenthesis, with the workspace and the file weighed alike.
fn callees(layers: [&dyn Layer; 2], before: &[Token]) -> Vec<(String, f32)> {
    let (dot, call) = (Token::mark('.'), Token::mark('('));
    let is_keyword = |token| {
        ["if", "for", "while", "switch", "return", "const", "let", "var", "function"]
            .map(Token::value)
            .contains(&token)
    };
    let mut beam =
        vec![(before[before.len().saturating_sub(ORDER)..].to_vec(), String::new(), 1.0)];
    let mut found = Vec::new();
    for _ in 0..LONGEST_CALLEE {
        let mut longer = Vec::new();
        for (tokens, text, probability) in beam {
            let context = context(&tokens);
            let distributions = layers.map(|layer| Distribution::new(layer, &context));
            let mut next: Vec<Token> = distributions
                .iter()
                .flat_map(|layer| layer.likely(0.002))
                .map(|(label, _)| Token(label.0))
                .collect();
            let wants_word = text.is_empty() || text.ends_with('.');
            next.retain(|&token| {
                if wants_word {
                    token.is_value() && !is_keyword(token)
                } else {
                    token == dot || token == call
                }
            });
            next.sort_unstable();
            next.dedup();
            for token in next {
                let probability = probability
                    * distributions
                        .iter()
                        .map(|layer| layer.probability(Symbol(token.0), UNSEEN).0 / 2.0)
                        .sum::<f32>();
                let added = if token == dot {
                    "."
                } else if token == Token::value("await") {
                    ""
                } else {
                    Symbol(token.0).as_str()
                };
                match token == call {
                    true => found.push((text.clone(), probability)),
                    false => longer.push((
                        [&tokens[..], &[token]].concat(),
                        text.clone() + added,
                        probability,
                    )),
                }
            }
        }
        longer.sort_by(|one, other| other.2.total_cmp(&one.2));
        longer.truncate(BEAM);
        beam = longer;
    }
    found
}
