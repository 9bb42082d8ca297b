//! One network of the cascade: what it sees of a graph, and when it answers.

use std::{borrow::Cow, collections::BTreeMap};

use phog_store::{ModelError, ModelFile, ModelWriter};
use phog_syntax::hash;
use serde::{Deserialize, Serialize};

use crate::{
    backend::{Device, Engine, Matrix},
    batch::Batch,
    calibration::{Calibration, Cues, cues},
    embedding::Embedding,
    graph::{Feature, Graph, GraphNode, Purpose},
    label,
    network::{Network, Shape},
    place::PlaceKind,
};

/// An answer about another place is passed on to later stages from this score.
const SURE: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// Blind to the names of parameters and locals.
    Robust,
    Likely,
}

pub struct Stage {
    pub sight: Sight,
    pub calibrations: BTreeMap<PlaceKind, Calibration>,
    shape: Shape,
    embedding: Embedding,
    network: Network<Matrix>,
    engine: Engine,
}

/// The part of a graph that a stage is given.
#[derive(Clone)]
pub struct Sight {
    pub tier: Tier,
    /// Sorted; a feature's place here is its row of the embedding table.
    pub vocabulary: Cow<'static, [u32]>,
    /// The edges that refinement has kept, sorted; without refinement, all are.
    pub edges: Option<Vec<u32>>,
}

/// What earlier stages answered: a feature for some nodes of a graph.
pub type Annotations = Vec<(u16, Feature)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Label(usize),
    /// The class at this node of the graph.
    Candidate(u16),
}

/// What a stage makes of one graph.
pub struct Opinion {
    /// The choices with their probabilities given that it answers, the likeliest first.
    pub choices: Vec<(Choice, f32)>,
    /// The probability that it does not abstain.
    pub willingness: f32,
    pub annotations: Annotations,
    tier: Tier,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    tier: Tier,
    shape: Shape,
    embedding_scale: f32,
    edges: Option<Vec<u32>>,
    calibrations: BTreeMap<PlaceKind, Calibration>,
}

impl Tier {
    pub fn name(self) -> &'static str {
        ["robust", "likely"][self as usize]
    }
}

impl Sight {
    pub fn keeps(&self, node: &GraphNode) -> bool {
        match node.purpose {
            Purpose::NamedCandidate => self.tier == Tier::Likely,
            Purpose::Candidate => true,
            _ => self.edges.as_ref().is_none_or(|edges| edges.binary_search(&node.edge).is_ok()),
        }
    }

    pub fn sees(&self, feature: Feature) -> bool {
        self.tier == Tier::Likely || !feature.is_local_name()
    }

    /// Adds a graph to a batch, without the nodes that `keeps` refuses or the features that `uses` does.
    pub fn push(
        &self,
        batch: &mut Batch,
        graph: &Graph,
        annotations: &Annotations,
        keeps: impl Fn(usize) -> bool,
        mut uses: impl FnMut(Feature) -> bool,
    ) {
        batch.push(
            graph,
            |index, node| self.keeps(node) && keeps(index),
            |index, features, rows| {
                let answers = annotations
                    .iter()
                    .filter(|&&(node, _)| usize::from(node) == index)
                    .map(|(_, answer)| answer);
                let seen = features
                    .iter()
                    .chain(answers)
                    .filter(|&&feature| self.sees(feature) && uses(feature));
                rows.extend(
                    seen.filter_map(|feature| {
                        phog_store::find_hash(&self.vocabulary, feature.0, |&known| known)
                    })
                    .map(|row| row as u32),
                );
            },
        );
    }
}

impl Opinion {
    /// The choices that could be shown, each with its cues: first the likeliest, then any array if that is an array.
    /// None is one that the rules forbid.
    pub fn offers(&self, graph: &Graph, labels: &[String]) -> Vec<(Choice, Cues)> {
        let label_of =
            |choice| if let Choice::Label(index) = choice { labels[index].as_str() } else { "" };
        let (best, probability) = self.choices[0];
        let any_array = labels
            .iter()
            .position(|label| label == label::ARRAY)
            .filter(|_| label::is_array(label_of(best)))
            .map(|array| {
                (
                    Choice::Label(array),
                    self.choices
                        .iter()
                        .filter(|&&(choice, _)| label::is_array(label_of(choice)))
                        .map(|(_, share)| share)
                        .sum(),
                )
            });
        let exact = (label::is_shown(label_of(best)) && label_of(best) != label::ARRAY)
            .then_some((best, probability));
        exact
            .into_iter()
            .chain(any_array)
            .filter_map(|(choice, probability)| {
                let label = label_of(choice);
                let name = match choice {
                    Choice::Candidate(node) => graph.nodes[usize::from(node)].class,
                    Choice::Label(_) => {
                        hash(if label::is_array(label) { label::ARRAY } else { label })
                    }
                };
                let agreement = graph.verdicts.agreement(label, |verdict| match choice {
                    // The first label stands for every type that has none. Functions may have several.
                    Choice::Label(0) => labels[1..]
                        .iter()
                        .map(String::as_str)
                        .chain(["Function"])
                        .all(|label| hash(label) != verdict),
                    _ => verdict == name,
                });
                // A function's name alone may suggest what it returns, but that is a guess.
                let is_guess = graph.kind == PlaceKind::Return && !agreement.has_support();
                let is_allowed = (graph.verdicts.allow(name) || label.contains('|'))
                    && !(is_guess && self.tier == Tier::Robust);
                is_allowed.then(|| (choice, cues(probability, self.willingness, agreement, label)))
            })
            .collect()
    }
}

impl Stage {
    /// Without calibrations, it abstains everywhere.
    pub fn new(
        sight: Sight,
        shape: Shape,
        embedding: Embedding,
        network: Network<Matrix>,
    ) -> Stage {
        Stage {
            sight,
            calibrations: BTreeMap::new(),
            shape,
            engine: Engine::new(&embedding, &network, shape, Device::Native),
            embedding,
            network,
        }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn embedding(&self) -> &Embedding {
        &self.embedding
    }

    pub fn network(&self) -> &Network<Matrix> {
        &self.network
    }

    /// One opinion for each graph of the batch.
    pub fn opinions(&self, batch: &Batch, labels: &[String]) -> Vec<Opinion> {
        if batch.places.is_empty() {
            return Vec::new();
        }
        let (places, pointers) = self.engine.run(batch);
        let mut candidates = batch.candidates.iter().zip(&*pointers.data).peekable();
        let mut opinions: Vec<Opinion> = Vec::new();
        for (place, logits) in batch.places.iter().zip(places.rows()) {
            let (&abstain, logits) = logits.split_last().expect("the last logit is for abstaining");
            let mut choices: Vec<_> = logits
                .iter()
                .enumerate()
                .map(|(index, &logit)| (Choice::Label(index), logit))
                .collect();
            while let Some((candidate, &logit)) = candidates
                .next_if(|(candidate, _)| place.node == 0 && candidate.graph == place.graph)
            {
                choices.push((Choice::Candidate(candidate.node), logit));
            }
            let (best, highest) = choices
                .iter()
                .copied()
                .max_by(|one, other| one.1.total_cmp(&other.1))
                .expect("a model has labels");
            choices.iter_mut().for_each(|(_, logit)| *logit = (*logit - highest).exp());
            let total: f32 = choices.iter().map(|(_, weight)| weight).sum();
            let willingness = total / (total + (abstain - highest).exp());

            if place.node == 0 {
                choices.iter_mut().for_each(|(_, weight)| *weight /= total);
                choices.sort_by(|one, other| other.1.total_cmp(&one.1));
                opinions.push(Opinion {
                    choices,
                    willingness,
                    annotations: Vec::new(),
                    tier: self.sight.tier,
                });
            } else if let (Choice::Label(index), Some(opinion)) = (best, opinions.last_mut())
                && willingness / total >= SURE
            {
                opinion.annotations.push((place.node, Feature::answer(&labels[index])));
            }
        }
        opinions
    }

    pub(crate) fn move_to(&mut self, device: Device) {
        self.engine = Engine::new(&self.embedding, &self.network, self.shape, device);
    }

    pub(crate) fn read(
        file: &ModelFile,
        index: usize,
        description: Description,
    ) -> Result<Stage, ModelError> {
        let Description { tier, shape, embedding_scale, edges, calibrations } = description;
        let vocabulary = sized(file, &format!("{index} vocabulary"), shape.features, 1)?;
        let steps = sized(file, &format!("{index} embedding"), shape.features, shape.width)?;
        let embedding = Embedding { width: shape.width, scale: embedding_scale, steps };
        let network = Network::new(shape, |name, rows, columns| {
            sized(file, &format!("{index} {name}"), rows, columns)
                .map(|data| Matrix { columns, data })
        })?;
        let stage = Stage::new(Sight { tier, vocabulary, edges }, shape, embedding, network);
        Ok(Stage { calibrations, ..stage })
    }

    pub(crate) fn write(&self, writer: &mut ModelWriter, index: usize) -> Description {
        writer.section(&format!("{index} vocabulary"), &self.sight.vocabulary);
        writer.section(&format!("{index} embedding"), &self.embedding.steps);
        self.network.map(self.shape, |name, matrix| {
            writer.section(&format!("{index} {name}"), &matrix.data)
        });
        Description {
            tier: self.sight.tier,
            shape: self.shape,
            embedding_scale: self.embedding.scale,
            edges: self.sight.edges.clone(),
            calibrations: self.calibrations.clone(),
        }
    }
}

fn sized<T: bytemuck::Pod>(
    file: &ModelFile,
    name: &str,
    rows: usize,
    columns: usize,
) -> Result<Cow<'static, [T]>, ModelError> {
    let data = file.section(name)?;
    let fits = columns > 0 && Some(data.len()) == rows.checked_mul(columns);
    fits.then_some(data.into())
        .ok_or_else(|| ModelError::Damaged(format!("its part `{name}` has the wrong size")))
}
