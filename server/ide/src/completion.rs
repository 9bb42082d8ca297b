//! The completion list.

use std::ops::Range;

use phog_completion::{
    rank::{self, ItemKind, Match, Query},
    view::Slot,
};
use phog_semantic::{Code, Meaning, Revealed, Rules, Type, World, resolve};
use phog_syntax::{Kind, ParseError, Symbol};
use phog_types::{Tier, place::Place};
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
    /// Beside the items that match as well as this one, and the words that are not offered.
    pub probability: f32,
    /// Whether it starts with what is typed, in the same case.
    #[serde(skip)]
    pub is_exact: bool,
}

impl Snapshot<'_> {
    /// `None` where nothing is completed, as in a comment.
    pub fn completions(&self, cursor: u32) -> Result<Option<Completions>, ParseError> {
        if let Some(forced) = self.file.forced(self.text, cursor)? {
            let probability = 1.0 / forced.words.len() as f32;
            let item = |word: &String| Item {
                label: Symbol::new(word).as_str(),
                kind: forced.kind,
                probability,
                is_exact: true,
            };
            let items = forced.words.iter().map(item).collect();
            return Ok(Some(Completions { typed: forced.typed, is_member: false, items }));
        }
        let Some((hole, module)) = self.file.hole(self.text, cursor)? else { return Ok(None) };
        let index = self.host.read();
        let (world, node) = (index.world(&module), module.node(hole.node));
        let is_member = Slot::of(node) == Some(Slot::Member);
        let receiver = node
            .previous_sibling()
            .filter(|_| is_member)
            .and_then(|receiver| self.hinted_type(world, receiver));
        let candidates = self.host.with_project(&index, module.path(), |project| {
            rank::rank(
                project.model,
                &Query { receiver, ..project.query(&module, &hole, self.text.as_str()) },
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
        if Rules::new(world, Revealed::ALL).type_of(receiver).is_known() {
            return None;
        }
        let (_, ty) = self.predicted(world, &[place], Tier::Robust).first()?.answer()?;
        Some(ty).filter(Type::is_known)
    }
}
