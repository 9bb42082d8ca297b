//! Finds the candidates for a hole, gathers the facts about each, and orders them.

mod candidates;
mod counted;
mod facts;
mod keywords;
mod matching;
mod meaning;
mod nearby;
mod ranker;

use phog_semantic::{Code, Revealed, Rules, Type, World};
use phog_syntax::Symbol;

use self::{counted::Counted, meaning::Meanings};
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
    /// Whether the rules vouch for it as a member of a receiver that they know in full.
    pub is_certain: bool,
    /// Its share among the candidates that match equally well.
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
    let counted = Counted::new(model, query, slot);
    let mut candidates = candidates::gather(model, query, slot, &meanings, &counted);
    counted.describe(&mut candidates);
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
    let scores = ranker
        .scores(&candidates.iter().map(|candidate| candidate.facts.0).collect::<Vec<_>>().concat());
    candidates.iter_mut().zip(scores).for_each(|(candidate, score)| candidate.probability = score);
    // A keyword that is already typed in full stays on top, so that Enter after `return` starts a new line.
    let group = |candidate: &Candidate| {
        (
            !(candidate.kind == ItemKind::Keyword && candidate.text == typed),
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
        let mut shares: Vec<f32> = alike.iter().map(|candidate| candidate.probability).collect();
        phog_store::softmax(&mut shares);
        alike.iter_mut().zip(shares).for_each(|(candidate, share)| candidate.probability = share);
    }
}
