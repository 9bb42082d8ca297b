//! Finds the candidates for a hole, gathers the facts about each, and orders them.

mod candidates;
mod counted;
mod facts;
mod keywords;
mod known;
mod matching;
mod meaning;
mod nearby;
mod ranker;
mod scope;

use phog_semantic::{Code, Revealed, Rules, Type, World};
use phog_syntax::Symbol;

pub(crate) use self::facts::{amount, fact_list, log_scale, nearness};
use self::{
    counted::{Counted, Layers},
    meaning::Meanings,
};
pub use self::{
    facts::{Fact, Facts},
    keywords::keyword_of,
    matching::Match,
    ranker::{Dense, Ranker},
};
use crate::{CompletionModel, FileCounts, LocalCounts, view::Slot};

pub struct Query<'q> {
    /// Its current module holds the hole.
    pub world: World<'q>,
    pub hole: Code<'q>,
    /// The text up to the word at the cursor, and that word up to the cursor.
    pub before: &'q str,
    pub typed: &'q str,
    pub workspace: &'q LocalCounts,
    /// What the workspace's counts have from this file, which is left out so that no text counts twice.
    pub own: &'q FileCounts,
    /// The receiver's type, where the type model knows it and the rules do not.
    pub receiver: Option<Type<'q>>,
}

#[derive(Clone)]
pub struct Candidate {
    pub label: Symbol,
    pub text: &'static str,
    pub kind: ItemKind,
    pub matching: Match,
    /// Whether the rules vouch for it, as for a member of a receiver that they know in full.
    pub is_certain: bool,
    /// Its share beside the candidates that match equally well, and the words that are not offered.
    pub probability: f32,
    pub facts: Facts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    Method,
    Property,
    Function,
    Class,
    Interface,
    Enum,
    Module,
    Variable,
    Constant,
    Keyword,
    Text,
}

impl Candidate {
    /// Whether the rules know it as a member of the receiver.
    pub fn is_member(&self) -> bool {
        self.facts[Fact::IsMember] > 0.0
    }
}

/// The candidates with their facts, in no order.
pub fn candidates(model: &CompletionModel, query: &Query) -> Vec<Candidate> {
    let Some(slot) = Slot::of(query.hole) else { return Vec::new() };
    let mut rules = Rules::new(query.world, Revealed::ALL);
    let meanings = Meanings::new(&mut rules, query, slot);
    let layers = Layers::new(model, query, slot);
    let counted = Counted::new(&layers);
    let mut candidates = candidates::gather(model, query, slot, &meanings, &counted);
    counted.describe(&mut candidates);
    meanings
        .receiver
        .into_iter()
        .for_each(|receiver| counted.describe_calls(receiver, &mut candidates));
    meanings.describe(&mut rules, &mut candidates);
    nearby::describe(query, slot, &meanings, &mut candidates);
    keywords::describe(model, query.hole, slot, &mut candidates);
    candidates
}

/// The candidates, the best first.
pub fn rank(model: &CompletionModel, query: &Query) -> Vec<Candidate> {
    let mut candidates = candidates(model, query);
    order(&model.ranker, query.typed, &mut candidates);
    candidates
}

pub fn order(ranker: &Ranker, typed: &str, candidates: &mut [Candidate]) {
    let Some(other) = candidates.first().map(|first| first.facts.of_other()) else { return };
    let rows: Vec<_> =
        candidates.iter().map(|candidate| &candidate.facts.0[..]).chain([&other.0[..]]).collect();
    let scores = ranker.scores(&rows.concat());
    candidates
        .iter_mut()
        .zip(&scores)
        .for_each(|(candidate, &score)| candidate.probability = score);
    // A word that is already typed in full stays on top, so that Enter after `return` starts a new line.
    let group = |candidate: &Candidate| {
        let is_known = candidate.kind == ItemKind::Keyword
            || candidate.is_member()
            || candidate.facts[Fact::InScope] > 0.0;
        (
            !(is_known && candidate.text == typed && typed.len() > 1),
            !candidate.is_certain,
            candidate.matching,
        )
    };
    candidates.sort_by(|one, other| {
        let by_case = (one.matching != Match::Exact).cmp(&(other.matching != Match::Exact));
        by_case
            .then(group(one).cmp(&group(other)))
            .then(other.probability.total_cmp(&one.probability))
            .then(one.text.cmp(other.text))
    });
    for alike in candidates.chunk_by_mut(|one, other| {
        (one.matching == Match::Exact) == (other.matching == Match::Exact)
    }) {
        let mut shares: Vec<f32> = alike
            .iter()
            .map(|candidate| candidate.probability)
            .chain(scores.last().copied())
            .collect();
        phog_store::softmax(&mut shares);
        alike.iter_mut().zip(shares).for_each(|(candidate, share)| candidate.probability = share);
    }
}
