//! Turns hints into JSDoc and TypeScript annotations. Every edit is an insertion.

mod contract;
mod inferred;
mod jsdoc;
mod spelling;
mod typescript;
mod uses;

use std::ops::Range;

use phog_semantic::{Code, Revealed, Rules, World, argument_of, parameters};
use phog_syntax::{Dialect, Kind, Node, ParseError, Role, Tree};
use phog_types::{
    Tier,
    place::{Place, PlaceKind},
};
use serde::Serialize;

use self::contract::Contract;
use crate::{
    Hint, HintOptions, Snapshot,
    hints::{CHUNK, Predicted},
};

#[derive(Clone, Copy)]
pub struct AnnotateOptions {
    /// The last tier that is written.
    pub tier: Tier,
    /// Whether to annotate functions that are arguments. Annotating the others first may give these a context.
    pub callbacks: bool,
}

#[derive(Default)]
pub struct Annotations {
    /// Sorted by offset.
    pub insertions: Vec<Insertion>,
    /// Each parameter and return that needs a type, with what became of it.
    pub places: Vec<(Hint, Outcome)>,
    /// The number that need none, since TypeScript works it out from the context, a default value or the body.
    pub inferred: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Insertion {
    pub offset: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "outcome", content = "written", rename_all = "snake_case")]
pub enum Outcome {
    /// With the type as it is written.
    Annotated(String),
    Abstained,
    /// Some code does not fit the predicted type.
    Contradicted,
    /// The type has no name that resolves here, or there is no place to write it.
    Unwritable,
}

/// A type that is to be written.
struct Planned<'w> {
    place: Place<'w>,
    ty: String,
    contract: Contract,
}

impl Snapshot<'_> {
    /// For the parameters and returns whose hints would be in `range`.
    pub fn annotations(
        &self,
        range: Range<u32>,
        options: AnnotateOptions,
    ) -> Result<Annotations, ParseError> {
        let module = self.file.module(self.text)?;
        let (index, text) = (self.host.read(), self.text.as_str());
        let world = index.world(&module);
        let shown = HintOptions { tier: options.tier, variables: false, ..HintOptions::default() };
        let mut places = crate::hints::places_in(&module, range, shown);
        places.retain(|&place| options.callbacks || argument_of(function_of(place)).is_none());
        let untyped = places.len();
        places.retain(|&place| {
            let function = function_of(place);
            let has_room = place.kind != PlaceKind::Return
                || module.dialect() != Dialect::JavaScript
                || jsdoc::holder(function, text).is_some();
            has_room
                && !inferred::is_inferred(&mut Rules::new(world, Revealed::ALL), place, function)
        });
        places.sort_by_key(|&place| (function_of(place).id(), place.offset()));

        let mut annotations =
            Annotations { inferred: untyped - places.len(), ..Annotations::default() };
        let mut predictions =
            places.chunks(CHUNK).flat_map(|places| self.predicted(world, places, options.tier));
        for places in places.chunk_by(|&one, &other| function_of(one) == function_of(other)) {
            let (function, mut plans) = (function_of(places[0]), Vec::new());
            for predicted in predictions.by_ref().take(places.len()) {
                let plan = plan(world, &predicted);
                let outcome = plan.as_ref().map_or_else(Outcome::clone, |plan| {
                    Outcome::Annotated(plan.contract.spell(&plan.ty, false))
                });
                annotations.places.push((predicted.hint, outcome));
                plans.extend(plan.ok());
            }
            annotations.insertions.extend(match jsdoc::holder(function, text) {
                _ if plans.is_empty() => continue,
                _ if module.dialect() != Dialect::JavaScript => {
                    typescript::insertions(function, &plans)
                }
                Some(holder) => jsdoc::block(holder, function, &plans, text),
                None => jsdoc::inline(function, &plans),
            });
        }
        annotations.insertions.sort_by_key(|insertion| insertion.offset);
        annotations.places.sort_by_key(|(hint, _)| hint.offset);
        Ok(annotations)
    }

    /// The places of the parameter or return at `offset`, and of the head of the function around it.
    pub fn annotation_ranges(&self, offset: u32) -> Result<[Option<Range<u32>>; 2], ParseError> {
        let module = self.file.module(self.text)?;
        let node = module.node(module.tree().node_at(offset));
        let list = node
            .and_ancestors()
            .find(|outer| outer.kind().is_function())
            .and_then(|function| function.child(Role::Parameters));
        let mut touched =
            [node, module.node(module.tree().node_at(offset.saturating_sub(1)))].into_iter();
        let place = touched
            .find_map(|node| Place::of(node).filter(|place| place.kind == PlaceKind::Parameter))
            .map(Place::offset);
        let place = place
            .or(list.map(|list| list.range().end).filter(|end| (end - 1..=*end).contains(&offset)));
        Ok([place.map(|offset| offset..offset), list.map(Code::range)])
    }

    /// The number of parameters and returns that have a written type.
    pub fn typed_places(&self) -> Result<usize, ParseError> {
        let module = self.file.module(self.text)?;
        let places = module.root().and_descendants().filter_map(Place::of);
        Ok(places.filter(|place| place.kind != PlaceKind::Variable && place.is_typed()).count())
    }
}

impl Annotations {
    pub fn applied_to(&self, text: &str) -> String {
        let (mut changed, mut done) = (String::new(), 0);
        for Insertion { offset, text: inserted } in &self.insertions {
            changed.extend([&text[done..*offset as usize], inserted]);
            done = *offset as usize;
        }
        changed + &text[done..]
    }
}

/// Whether two trees are the same once their annotations are taken out. Comments are no part of a tree.
pub fn is_same_program(one: &Tree, other: &Tree) -> bool {
    fn is_same(one: Node, other: Node) -> bool {
        let code = |node| Node::children(node).filter(|child| child.kind() != Kind::Annotation);
        (one.kind(), one.role(), one.value(), code(one).count())
            == (other.kind(), other.role(), other.value(), code(other).count())
            && code(one).zip(code(other)).all(|(one, other)| is_same(one, other))
    }
    is_same(one.root(), other.root())
}

fn plan<'w>(world: World<'w>, predicted: &Predicted<'w>) -> Result<Planned<'w>, Outcome> {
    let (place, function) = (predicted.place, function_of(predicted.place));
    let rules = &mut Rules::new(world, Revealed::ALL);
    let (name, ty) = predicted.answer().ok_or(Outcome::Abstained)?;
    let spelled = spelling::spell(rules, name, &ty, function)
        .filter(|_| function.ancestors().all(|outer| outer.kind() != Kind::Error));
    let spelled = spelled.ok_or(Outcome::Unwritable)?;
    let contract = match parameters(function).position(|parameter| place.declaration() == parameter)
    {
        Some(index) => Contract::of_parameter(rules, place.node, function, index, &ty),
        None => Contract::of_return(rules, function, &ty),
    };
    Ok(Planned { place, ty: spelled, contract: contract.ok_or(Outcome::Contradicted)? })
}

fn function_of(place: Place<'_>) -> Code<'_> {
    place.node.and_ancestors().find(|node| node.kind().is_function()).unwrap_or(place.node)
}

fn insert(offset: u32, text: impl Into<String>) -> Insertion {
    Insertion { offset, text: text.into() }
}

/// Puts the insertions inside the parentheses that `a => …` leaves out.
fn parenthesised(function: Code, insertions: Vec<Insertion>) -> Vec<Insertion> {
    match function.child(Role::Parameters).filter(|list| list.has(phog_syntax::Flags::IMPLIED)) {
        Some(list) => {
            [vec![insert(list.range().start, "(")], insertions, vec![insert(list.range().end, ")")]]
                .concat()
        }
        None => insertions,
    }
}
