//! Next calls, after SLANG (Raychev, Vechev and Yahav, 2014): n-grams over the histories of a function's objects.

mod history;
mod proposal;

use phog_syntax::Symbol;

pub(crate) use self::history::{Histories, Pasts, count_histories};
pub use self::{
    history::{joined, path_of, statement_of},
    proposal::{Call, CallFact, proposals},
};
use crate::{
    condgen::Context,
    counts::{Distribution, Layer, UNSEEN},
};

/// What one layer of counts expects of an object next, on each of the ways that it may have come.
pub(crate) struct Odds<'c>(Vec<Distribution<'c>>);

impl<'c> Odds<'c> {
    pub fn new(layer: &'c dyn Layer, contexts: &'c [Context]) -> Self {
        Odds(contexts.iter().map(|context| Distribution::new(layer, context)).collect())
    }

    pub fn of(&self, event: Symbol) -> f32 {
        self.0.iter().map(|way| way.probability(event, UNSEEN).0).sum::<f32>() / self.0.len() as f32
    }
}

pub(crate) fn contexts(object: Symbol, pasts: &Pasts) -> Vec<Context> {
    pasts.iter().map(|&past| history::context_of(object, past)).collect()
}
