//! The completion list.

use std::ops::Range;

use phog_completion::{
    rank::{self, ItemKind, Match, Query},
    view::Slot,
};
use phog_semantic::{Code, Meaning, Primitive, Revealed, Rules, Type, World, library, resolve};
use phog_syntax::{Kind, ParseError};
use phog_types::{Tier, graph, label, place::Place, stage::Choice};
use serde::Serialize;

use crate::Snapshot;

/// Past this many, only the members of a known receiver are listed.
const MOST_ITEMS: usize = 50;

pub struct Completions {
    /// The text that an item replaces: the start of the word, up to the cursor.
    pub typed: Range<u32>,
    pub is_member: bool,
    /// The best first.
    pub items: Vec<Item>,
}

#[derive(Serialize)]
pub struct Item {
    pub label: &'static str,
    pub kind: ItemKind,
    /// Among the items that match as well as this one.
    pub probability: f32,
    /// Whether it starts with what is typed, in the same case.
    #[serde(skip)]
    pub is_exact: bool,
}

impl Snapshot<'_> {
    /// `None` where nothing is completed, as in a comment.
    pub fn completions(&self, cursor: u32) -> Result<Option<Completions>, ParseError> {
        let Some((hole, module)) = self.file.hole(self.text, cursor)? else { return Ok(None) };
        let index = self.host.read();
        let (world, node) = (index.world(&module), module.node(hole.node));
        let is_member = Slot::of(node) == Some(Slot::Member);
        let receiver = node
            .previous_sibling()
            .filter(|_| is_member)
            .and_then(|receiver| self.hinted_type(world, receiver));
        let typed = &self.text.as_str()[hole.typed.start as usize..cursor as usize];
        let candidates = self.host.with_own_counts(&index, module.path(), |own| {
            rank::rank(
                &self.host.models.completion,
                &Query { world, hole: node, typed, workspace: &index.counts, own, receiver },
            )
        });
        let listed = candidates
            .into_iter()
            .enumerate()
            .filter(|(place, candidate)| *place < MOST_ITEMS || candidate.is_member());
        let items = listed.map(|(_, candidate)| Item {
            label: candidate.text,
            kind: candidate.kind,
            probability: candidate.probability,
            is_exact: candidate.matching == Match::Exact,
        });
        Ok(Some(Completions { typed: hole.typed, is_member, items: items.collect() }))
    }

    /// The robust hint of a variable about whose type the rules know nothing.
    fn hinted_type<'w>(&self, world: World<'w>, receiver: Code<'w>) -> Option<Type<'w>> {
        let binding = resolve(receiver, receiver.value(), Meaning::Value)
            .filter(|_| receiver.kind() == Kind::Identifier)?;
        let place = Place::of(binding).filter(|place| !place.is_typed())?;
        let mut rules = Rules::new(world, Revealed::ALL);
        if rules.type_of(receiver).is_known() {
            return None;
        }
        let (graph, origins) = graph::build(&mut rules, place);
        let choice = self.predict(&[&graph], Tier::Robust).pop()?.answer?.choice;
        let name = self.host.models.types.name(choice, &origins);
        match choice {
            Choice::Candidate(node) if origins.0[usize::from(node)].code != place.node => {
                Some(Type::Instance(origins.0[usize::from(node)].code))
            }
            _ if label::is_array(name) => Some(Type::library(label::ARRAY)),
            _ => Primitive::named(name)
                .map(Type::Primitive)
                .or_else(|| library::owner_named(name).map(Type::library)),
        }
    }
}
