//! Turns hints into JSDoc and TypeScript annotations. Every edit is an insertion.

mod contract;
mod inferred;
mod jsdoc;
mod rivals;
mod spelling;
mod typescript;
mod uses;

use std::ops::Range;

use phog_semantic::{Code, Revealed, Rules, World, argument_of, function_name, parameters};
use phog_syntax::{Dialect, Kind, Node, ParseError, Role, Tree, hash, mix};
use phog_types::{
    Tier,
    place::{Place, PlaceKind},
};
use rayon::prelude::*;
use serde::Serialize;

use self::contract::Contract;
use crate::{Hint, HintOptions, Snapshot, hints::Predicted};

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
    /// Each parameter and return that has no written type, sorted by offset.
    pub places: Vec<Examined>,
}

pub struct Examined {
    /// Where its hint goes.
    pub offset: u32,
    /// `None` where TypeScript works the type out from the context, a default value or the body.
    pub finding: Option<(Hint, Outcome)>,
    /// The finding stands until a place with one of the keys in `rests_on` is annotated. Places may share a key.
    pub key: u64,
    pub rests_on: Vec<u64>,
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
        self.annotations_where(range, options, |_| true)
    }

    /// The same, for only those whose offsets are accepted.
    pub fn annotations_where(
        &self,
        range: Range<u32>,
        options: AnnotateOptions,
        accepts: impl Fn(u32) -> bool,
    ) -> Result<Annotations, ParseError> {
        let module = self.file.module(self.text)?;
        let index = self.host.read();
        let world = index.world(&module);
        let shown = HintOptions { tier: options.tier, variables: false, ..HintOptions::default() };
        let mut places = crate::hints::places_in(&module, range, shown);
        places.retain(|&place| {
            accepts(place.offset())
                && (options.callbacks || argument_of(function_of(place)).is_none())
        });
        places.sort_by_key(|&place| (function_of(place).id(), place.offset()));

        let functions: Vec<_> =
            places.chunk_by(|&one, &other| function_of(one) == function_of(other)).collect();
        let (insertions, places): (Vec<_>, Vec<_>) = functions
            .into_par_iter()
            .map(|places| self.annotate_function(world, places, options.tier))
            .unzip();
        let mut annotations = Annotations {
            insertions: insertions.concat(),
            places: places.into_iter().flatten().collect(),
        };
        annotations.insertions.sort_by_key(|insertion| insertion.offset);
        annotations.places.sort_by_key(|place| place.offset);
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

    fn annotate_function<'w>(
        &self,
        world: World<'w>,
        places: &[Place<'w>],
        tier: Tier,
    ) -> (Vec<Insertion>, Vec<Examined>) {
        let (function, text) = (function_of(places[0]), self.text.as_str());
        let (is_javascript, holder) =
            (function.owner().dialect() == Dialect::JavaScript, jsdoc::holder(function, text));
        let (mut examined, mut needing, mut unwritten) = (Vec::new(), Vec::new(), Vec::new());
        for &place in places {
            let mut rules = Rules::new(world, Revealed::ALL);
            let has_room = place.kind != PlaceKind::Return || !is_javascript || holder.is_some();
            if has_room && !inferred::is_inferred(&mut rules, place, function) {
                needing.push(place);
                unwritten.push(rules.unwritten);
            } else {
                examined.push(Examined::new(place, None, &rules.unwritten));
            }
        }
        let mut plans = Vec::new();
        for (predicted, unwritten) in
            self.predicted(world, &needing, tier).into_iter().zip(unwritten)
        {
            let mut rules = Rules::new(world, Revealed::ALL);
            // An inline comment makes every parameter required, and cannot mark one as optional.
            let is_writable = |plan: &Planned| {
                !is_javascript
                    || holder.is_some()
                    || plan.contract.fewest_arguments.is_none_or(|fewest| {
                        parameters(function)
                            .skip(fewest)
                            .all(|left_out| left_out.child(Role::Value).is_some())
                    })
            };
            let plan = plan(&mut rules, &predicted).and_then(|plan| {
                if is_writable(&plan) { Ok(plan) } else { Err(Outcome::Unwritable) }
            });
            let outcome = plan.as_ref().map_or_else(Outcome::clone, |plan| {
                Outcome::Annotated(plan.contract.spell(&plan.ty, false))
            });
            let unwritten = [unwritten, predicted.unwritten, rules.unwritten].concat();
            examined.push(Examined::new(
                predicted.place,
                Some((predicted.hint, outcome)),
                &unwritten,
            ));
            plans.extend(plan.ok());
        }
        let insertions = match holder {
            _ if plans.is_empty() => Vec::new(),
            _ if !is_javascript => typescript::insertions(function, &plans),
            Some(holder) => jsdoc::block(holder, function, &plans, text),
            None => jsdoc::inline(function, &plans),
        };
        (insertions, examined)
    }

    /// The number of parameters and returns that have a written type.
    pub fn typed_places(&self) -> Result<usize, ParseError> {
        let module = self.file.module(self.text)?;
        let places = module.root().and_descendants().filter_map(Place::of);
        Ok(places.filter(|place| place.kind != PlaceKind::Variable && place.is_typed()).count())
    }
}

impl Examined {
    fn new(place: Place, finding: Option<(Hint, Outcome)>, unwritten: &[Code]) -> Examined {
        // Names stay the same from one version of a file to the next, where nodes and offsets do not.
        let key_of = |declaration: Code| {
            let function =
                declaration.and_ancestors().take(3).find(|node| node.kind().is_function());
            let names = [
                declaration.name(),
                function.and_then(function_name).map(Code::value).unwrap_or_default(),
            ];
            let file = declaration.owner().path().rsplit('/').next().unwrap_or_default();
            names.into_iter().fold(hash(file).into(), |key, name| mix(key, name.0))
        };
        let can_be_annotated = |declaration: &Code| {
            declaration.kind() == Kind::Parameter || declaration.kind().is_function()
        };
        let mut rests_on: Vec<_> =
            unwritten.iter().copied().filter(can_be_annotated).map(key_of).collect();
        rests_on.sort_unstable();
        rests_on.dedup();
        Examined { offset: place.offset(), finding, key: key_of(place.declaration()), rests_on }
    }

    /// The hint and the type as it is written, if it is annotated.
    pub fn written(&self) -> Option<(&Hint, &str)> {
        let Some((hint, Outcome::Annotated(ty))) = &self.finding else { return None };
        Some((hint, ty))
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

fn plan<'w>(rules: &mut Rules<'w>, predicted: &Predicted<'w>) -> Result<Planned<'w>, Outcome> {
    let (place, function) = (predicted.place, function_of(predicted.place));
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

/// Whether a default stands in for `undefined`.
fn has_default(parameter: Code) -> bool {
    parameter.child(Role::Value).is_some_and(|value| value.kind() != Kind::Undefined)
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
