//! Labelled places, as graphs.

use std::{fs, sync::Arc};

use anyhow::{Context, Result};
use fastrand::Rng;
use phog_semantic::{Code, Module, Revealed, Rules, World, sources};
use phog_syntax::{Kind, Parser};
use phog_types::{
    graph::{self, Graph},
    label,
    place::{Place, PlaceKind},
    stage::Choice,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::adversary::{self, Modification};
use crate::{
    Package,
    corpus::{rng_for, text_of},
    run::progress,
};

/// The labeller's words for an interface or object type, and for a type parameter or `unknown`.
const SHAPE: &str = "shape";
pub const GENERIC: &str = "generic";
/// How often a training example sees some of the other annotations.
const PARTLY_TYPED: f32 = 0.25;

pub struct Example {
    pub truth: Arc<str>,
    /// The place as it is written, then as the adversary changed it.
    pub versions: Vec<Version>,
    pub package: usize,
}

pub struct Version {
    pub graph: Graph,
    /// The names of the candidates, by node.
    pub classes: Vec<(u16, Box<str>)>,
    /// The true types of the other places in the graph, by node.
    pub others: Vec<(u16, Arc<str>)>,
    /// What the rules alone would answer.
    pub by_rules: Option<Box<str>>,
}

#[derive(Clone, Copy)]
pub struct Selection<'s> {
    /// The most places of each kind that one package gives.
    pub limits: &'s [(PlaceKind, usize)],
    /// Whether to take them as an evaluation does: with no annotation revealed, and only the parameters and returns
    /// whose authors wrote a type.
    pub held_out: bool,
    /// How many changed versions each gets.
    pub modified: usize,
    pub seed: u64,
}

/// The labels of one package.
pub struct Labels<'p> {
    pub places: Vec<Labelled<'p>>,
    by_place: FxHashMap<Place<'p>, Arc<str>>,
}

#[derive(Clone)]
pub struct Labelled<'p> {
    pub place: Place<'p>,
    pub truth: Arc<str>,
    is_written: bool,
}

impl<'p> Labels<'p> {
    pub fn read(package: &'p Package) -> Result<Self> {
        let path = package.root.join("labels.tsv");
        let text = fs::read_to_string(&path).with_context(|| {
            format!("cannot read {}; models/train/corpus/prepare writes it", path.display())
        })?;
        let root = sources::key_of(&package.root);
        let parse = |line: &str| {
            let [file, kind, start, end, origin, truth] = line.split('\t').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let module = package.workspace.get(&format!("{root}/{file}"))?;
            let kind = PlaceKind::ALL.into_iter().find(|other| other.name() == kind)?;
            let place = find_place(module, kind, start.parse().ok()?, end.parse().ok()?)?;
            Some(Labelled { place, truth: truth.into(), is_written: origin == "written" })
        };
        let places: Vec<_> = text.lines().filter_map(parse).collect();
        Ok(Labels {
            by_place: places
                .iter()
                .map(|labelled| (labelled.place, labelled.truth.clone()))
                .collect(),
            places,
        })
    }

    /// In the order of the files.
    pub fn select(&self, selection: Selection, rng: &mut Rng) -> Vec<Labelled<'p>> {
        let mut chosen = Vec::new();
        for &(kind, limit) in selection.limits {
            let needs_written =
                selection.held_out && matches!(kind, PlaceKind::Parameter | PlaceKind::Return);
            let mut fitting: Vec<_> = (0..self.places.len())
                .filter(|&at| {
                    self.places[at].place.kind == kind
                        && (self.places[at].is_written || !needs_written)
                })
                .collect();
            // What an author wrote is what a hint is to match, so it is taken three times as readily.
            fitting.sort_by_cached_key(|&at| {
                rng.u32(..1 << 28) * if self.places[at].is_written { 1 } else { 3 }
            });
            chosen.extend(fitting.into_iter().take(limit));
        }
        chosen.sort_unstable();
        chosen.into_iter().map(|at| self.places[at].clone()).collect()
    }
}

fn find_place(module: &Module, kind: PlaceKind, start: u32, end: u32) -> Option<Place<'_>> {
    let innermost = module.node(module.tree().node_at(start));
    match kind {
        PlaceKind::Expression => innermost
            .and_ancestors()
            .find(|node| node.range() == (start..end) && node.kind() != Kind::Binding)
            .map(|node| Place { kind, node }),
        PlaceKind::Return => innermost
            .and_ancestors()
            .take(2)
            .filter_map(Place::of)
            .find(|place| place.kind == kind && place.offset() == end),
        _ => Place::of(innermost).filter(|place| place.kind == kind),
    }
}

pub fn build(packages: &[Package], selection: Selection) -> Result<Vec<Example>> {
    let bar = progress("building graphs", packages.len());
    let mut examples = Vec::new();
    for (index, package) in packages.iter().enumerate() {
        let labels = Labels::read(package)?;
        let chosen = labels.select(selection, &mut rng_for(selection.seed, &package.name, 0));
        let files: Vec<_> =
            chosen.chunk_by(|one, other| one.place.node.to(0) == other.place.node.to(0)).collect();
        let build_file = |(at, places): (usize, &&[Labelled])| {
            file_examples(
                package,
                index,
                &labels,
                places,
                selection,
                rng_for(selection.seed, &package.name, at + 1),
            )
        };
        examples.extend(
            files
                .par_iter()
                .enumerate()
                .map(build_file)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten(),
        );
        bar.inc(1);
    }
    Ok(examples)
}

fn file_examples<'p>(
    package: &'p Package,
    index: usize,
    labels: &Labels<'p>,
    places: &[Labelled<'p>],
    selection: Selection,
    mut rng: Rng,
) -> Result<Vec<Example>> {
    let module = places[0].place.node.owner();
    let mut modified = Vec::new();
    for _ in 0..selection.modified {
        let rate = 0.3 * rng.f32();
        let changed = adversary::modify(
            package.world(module),
            &text_of(module)?,
            Modification::ALL,
            |_| rate,
            &mut rng,
        );
        let tree = Parser::new(module.dialect()).parse(&changed.text)?;
        modified.push((Module::new(module.path().clone(), module.dialect(), tree), changed));
    }
    let example = |labelled: &Labelled<'p>| {
        let share = if !selection.held_out && rng.f32() < PARTLY_TYPED { rng.f32() } else { 0.0 };
        let revealed = Revealed { share, seed: rng.u32(..), except: None };
        let mut versions =
            vec![Version::new(package.world(module), labelled.place, revealed, |place| {
                labels.by_place.get(&place).cloned()
            })];
        for (module, changed) in &modified {
            let version = changed
                .find(labelled.place, module)
                .map(|place| Version::new(package.world(module), place, revealed, |_| None));
            versions.extend(version.filter(|version| version.graph != versions[0].graph));
        }
        Example { truth: labelled.truth.clone(), versions, package: index }
    };
    Ok(places.iter().map(example).collect())
}

impl Version {
    pub fn new<'w>(
        world: World<'w>,
        place: Place<'w>,
        revealed: Revealed<'w>,
        truth_of: impl Fn(Place<'w>) -> Option<Arc<str>>,
    ) -> Version {
        Version::with_code(world, place, revealed, truth_of).0
    }

    /// Also gives the code that each node stands for.
    pub fn with_code<'w>(
        world: World<'w>,
        place: Place<'w>,
        revealed: Revealed<'w>,
        truth_of: impl Fn(Place<'w>) -> Option<Arc<str>>,
    ) -> (Version, Vec<Code<'w>>) {
        let mut rules =
            Rules::new(world, Revealed { except: Some(place.declaration()), ..revealed });
        let (mut graph, origins) = graph::build(&mut rules, place);
        graph.features.shrink_to_fit();
        let nodes = || (0..).zip(&origins.0);
        let fact = if place.kind == PlaceKind::Return {
            rules.return_type(place.node)
        } else {
            rules.type_of(place.node)
        };
        let version = Version {
            graph,
            classes: nodes()
                .filter_map(|(node, origin)| Some((node, origin.class?.into())))
                .collect(),
            others: nodes()
                .skip(1)
                .filter_map(|(node, origin)| Some((node, truth_of(origin.place?)?)))
                .collect(),
            by_rules: label::of_type(&fact).map(Into::into),
        };
        (version, origins.0.iter().map(|origin| origin.code).collect())
    }

    pub fn name<'a>(&'a self, choice: Choice, labels: &'a [String]) -> &'a str {
        match choice {
            Choice::Label(index) => &labels[index],
            Choice::Candidate(node) => {
                self.classes.iter().find(|&&(other, _)| other == node).map_or("", |(_, name)| name)
            }
        }
    }
}

/// The label that stands for a true type where no candidate does.
pub fn label_for(truth: &str, labels: &[String]) -> usize {
    let position = |name: &str| labels.iter().position(|label| label == name);
    let is_class = !truth.contains('|') && truth != SHAPE && truth != GENERIC;
    let fallback = if truth.split(" | ").all(label::is_array) {
        label::ARRAY
    } else if is_class {
        label::INSTANCE
    } else {
        label::OTHER
    };
    position(truth).or(position(fallback)).unwrap_or(0)
}

/// Whether a shown answer is right. There is no verdict where the author's type is generic, or where it is an interface
/// and the answer a class, which may well implement it.
pub fn judge(answer: &str, truth: &str) -> Option<bool> {
    let is_class = !label::LABELS[..label::BASIC].contains(&answer);
    if truth == GENERIC || is_class && truth.split(" | ").any(|part| part == SHAPE) {
        return None;
    }
    Some(answer == truth || answer == label::ARRAY && truth.split(" | ").all(label::is_array))
}

/// Whether JavaScript has a name for the type.
pub fn is_nameable(truth: &str) -> bool {
    truth != GENERIC && !truth.split(" | ").any(|part| part == SHAPE)
}
