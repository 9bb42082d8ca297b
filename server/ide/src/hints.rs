//! Type hints, and the places where phog abstains.

use std::{hash::BuildHasher, ops::Range};

use phog_semantic::{
    Code, Module, Primitive, Revealed, Rules, Type, World, function_name, library,
};
use phog_syntax::ParseError;
use phog_types::{
    Prediction, Tier,
    graph::{self, Graph, Origins},
    label,
    place::{Place, PlaceKind},
    stage::Choice,
};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::Snapshot;

/// Between batches the index may change, and a cancelled request stops.
const BATCH: usize = 64;
/// So many graphs go through the network together.
const CHUNK: usize = 8;
const MOST_REMEMBERED: usize = 20_000;
const LEAST_GUESS: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HintOptions {
    /// The last tier that is shown.
    pub tier: Tier,
    pub parameters: bool,
    pub returns: bool,
    pub variables: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Hint {
    /// Where the label goes.
    #[serde(skip)]
    pub offset: u32,
    pub place: PlaceKind,
    /// Empty for a function without a name.
    pub name: &'static str,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Verdict {
    Answer {
        #[serde(rename = "type")]
        ty: String,
        tier: Tier,
        confidence: f32,
    },
    /// With the leading choices and their probabilities. `None` is a type that phog has no name for.
    Abstention { candidates: Vec<(Option<String>, f32)> },
}

/// A hint, with the code that it is about.
pub(crate) struct Predicted<'w> {
    pub place: Place<'w>,
    pub hint: Hint,
    /// As in [`Rules::unwritten`].
    pub unwritten: Vec<Code<'w>>,
    /// The user's class that the answer points to.
    class: Option<Code<'w>>,
}

impl<'w> Predicted<'w> {
    /// The answer's name, and the type that the rules have for it.
    pub fn answer(&self) -> Option<(&str, Type<'w>)> {
        let Verdict::Answer { ty: name, .. } = &self.hint.verdict else { return None };
        let named = |name: &str| {
            Primitive::named(name)
                .map(Type::Primitive)
                .or_else(|| library::owner_named(name).map(Type::library))
                .unwrap_or(Type::Unknown)
        };
        let part = |name: &str| {
            name.strip_suffix("[]")
                .map_or_else(|| named(name), |element| Type::array(named(element)))
        };
        Some((
            name,
            self.class.map_or_else(|| name.split(" | ").map(part).collect(), Type::Instance),
        ))
    }
}

impl Default for HintOptions {
    fn default() -> Self {
        HintOptions { tier: Tier::Likely, parameters: true, returns: true, variables: true }
    }
}

impl Verdict {
    /// `: T` for a robust answer, and `: ~T` for a likely one.
    pub fn label(&self) -> Option<String> {
        let Verdict::Answer { ty, tier, .. } = self else { return None };
        Some(format!(": {}{ty}", if *tier == Tier::Likely { "~" } else { "" }))
    }
}

impl Snapshot<'_> {
    /// The hints and abstentions whose places are in `range`, both ends included, in the order of the text.
    /// Stops early once `is_wanted` turns false.
    pub fn hints(
        &self,
        range: Range<u32>,
        options: HintOptions,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Vec<Hint>, ParseError> {
        let module = self.file.module(self.text)?;
        let places = places_in(&module, range, options);
        let mut hints = Vec::new();
        for batch in places.chunks(BATCH).take_while(|_| is_wanted()) {
            let index = self.host.read();
            let world = index.world(&module);
            hints.par_extend(
                batch
                    .par_chunks(CHUNK.min(batch.len().div_ceil(rayon::current_num_threads())))
                    .flat_map_iter(|places| {
                        self.predicted(world, places, options.tier)
                            .into_iter()
                            .map(|predicted| predicted.hint)
                    }),
            );
        }
        Ok(hints)
    }

    pub(crate) fn predicted<'w>(
        &self,
        world: World<'w>,
        places: &[Place<'w>],
        tier: Tier,
    ) -> Vec<Predicted<'w>> {
        let build = |&place: &Place<'w>| {
            let mut rules = Rules::new(world, Revealed::ALL);
            let (graph, origins) = graph::build(&mut rules, place);
            (graph, (place, origins, rules.unwritten))
        };
        let (graphs, built): (Vec<Graph>, Vec<_>) = places.iter().map(build).unzip();
        let predictions = self.predict(&graphs.iter().collect::<Vec<_>>(), tier);
        let mut all = Vec::new();
        for ((place, origins, unwritten), prediction) in built.into_iter().zip(predictions) {
            let class = prediction.answer.and_then(|answer| match answer.choice {
                Choice::Candidate(node) => {
                    Some(origins.0[usize::from(node)].code).filter(|&class| class != place.node)
                }
                Choice::Label(_) => None,
            });
            let verdict = self.verdict(&prediction, &origins);
            all.push(Predicted {
                place,
                hint: Hint {
                    offset: place.offset(),
                    place: place.kind,
                    name: name_of(place),
                    verdict,
                },
                unwritten,
                class,
            });
        }
        all
    }

    /// Runs the networks only on the graphs that they have not seen.
    pub(crate) fn predict(&self, graphs: &[&Graph], tier: Tier) -> Vec<Prediction> {
        let keys: Vec<u64> =
            graphs.iter().map(|graph| FxBuildHasher.hash_one((graph, tier as u8))).collect();
        let known: Vec<Option<Prediction>> = {
            let remembered = self.file.predictions();
            keys.iter().map(|key| remembered.get(key).cloned()).collect()
        };
        let new: Vec<&Graph> = graphs
            .iter()
            .zip(&known)
            .filter(|(_, known)| known.is_none())
            .map(|(&graph, _)| graph)
            .collect();
        let mut fresh = self.host.models.types.predict(&new, tier).into_iter();
        let predictions: Vec<_> =
            known.into_iter().filter_map(|known| known.or_else(|| fresh.next())).collect();
        if !new.is_empty() {
            let mut remembered = self.file.predictions();
            if remembered.len() > MOST_REMEMBERED {
                remembered.clear();
            }
            remembered.extend(keys.into_iter().zip(predictions.iter().cloned()));
        }
        predictions
    }

    pub(crate) fn verdict(&self, prediction: &Prediction, origins: &Origins) -> Verdict {
        let name = |choice| self.host.models.types.name(choice, origins);
        if let Some(answer) = prediction.answer {
            return Verdict::Answer {
                ty: name(answer.choice).into(),
                tier: answer.tier,
                confidence: answer.confidence,
            };
        }
        let mut candidates: Vec<(Option<String>, f32)> = Vec::new();
        for &(choice, probability) in
            prediction.guesses.iter().filter(|(_, probability)| *probability >= LEAST_GUESS)
        {
            let shown = Some(name(choice)).filter(|name| label::is_shown(name)).map(String::from);
            match candidates.iter_mut().find(|(other, _)| *other == shown) {
                Some((_, sum)) => *sum += probability,
                None => candidates.push((shown, probability)),
            }
        }
        candidates.sort_by(|one, other| other.1.total_cmp(&one.1));
        Verdict::Abstention { candidates }
    }
}

/// The places whose hints would be in `range`, both ends included, in the order of the text.
pub(crate) fn places_in(
    module: &Module,
    range: Range<u32>,
    options: HintOptions,
) -> Vec<Place<'_>> {
    let shows = |kind| match kind {
        PlaceKind::Parameter => options.parameters,
        PlaceKind::Return => options.returns,
        PlaceKind::Variable | PlaceKind::Expression => options.variables,
    };
    // A name or a function that starts before the range may end, or close its parameters, inside it.
    let first = module.node(module.tree().node_at(range.start.saturating_sub(1)));
    let around = first.and_ancestors().filter(|node| node.range().start < range.start);
    let nodes = around
        .chain(module.tree().starting_in(range.start..range.end + 1).map(|id| module.node(id)));
    let is_asked = |place: &Place| {
        shows(place.kind)
            && (range.start..=range.end).contains(&place.offset())
            && place.wants_hint()
    };
    let mut places: Vec<_> = nodes.filter_map(Place::of).filter(is_asked).collect();
    places.sort_by_key(|place| place.offset());
    places
}

pub(crate) fn name_of(place: Place) -> &'static str {
    let name =
        if place.kind == PlaceKind::Return { function_name(place.node) } else { Some(place.node) };
    name.map_or("", |name| name.value().as_str())
}
