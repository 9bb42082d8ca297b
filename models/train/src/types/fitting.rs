//! Fits one network with tch, under the abstain loss of the thesis's section 4.2.

use anyhow::Result;
use fastrand::Rng;
use phog_store::ModelFile;
use phog_types::{
    MODEL_NAME, TypeModel,
    backend::{Matrix, Torch},
    batch::Batch,
    embedding::Embedding,
    graph::{Feature, GraphNode, MOST_CANDIDATES, Purpose},
    network::{Network, Output, Shape},
    stage::{Annotations, Sight, Stage},
};
use rustc_hash::FxHashMap;
use tch::{
    Kind, Tensor,
    nn::{self, OptimizerConfig},
};

use super::examples::{Example, GENERIC, Version, label_for};
use crate::{Checkpoints, corpus::rng_for, run::progress};

const BATCH: usize = 256;
/// The weight of the other places in a graph, which are seen less fully than its root.
const OTHER_PLACES: f32 = 0.15;
/// The weight of a place whose author wrote a type parameter or `unknown`, which no hint contradicts.
const GENERIC_PLACES: f32 = 0.2;
/// Names differ between projects, so each graph loses up to this share of its own.
const NAME_DROPOUT: f32 = 0.9;
const STRUCTURE_DROPOUT: f32 = 0.03;
/// Half of the graphs lose up to this share of their branches, since young code has few callers and uses.
const BRANCH_DROPOUT: f32 = 0.3;
const WEIGHT_DECAY: f64 = 0.1;
const MASKED: f64 = -1e4;

/// An example, with what the earlier stages said of each version.
pub struct Item<'e> {
    pub example: &'e Example,
    pub annotations: Vec<Annotations>,
}

#[derive(Clone, Copy)]
pub struct Schedule<'s> {
    /// Names the checkpoint.
    pub name: &'s str,
    pub epochs: usize,
    pub learning_rate: f64,
    /// What a right answer pays against abstaining, at the start and at the end. `None` trains without abstaining.
    pub payoff: Option<(f64, f64)>,
    /// Whether each example is trained on in the version with the highest loss.
    pub is_adversarial: bool,
    pub seed: u64,
}

pub struct Learner<'l> {
    pub sight: Sight,
    labels: &'l [String],
    shape: Shape,
    torch: Torch,
    store: nn::VarStore,
    embedding: Tensor,
    network: Network<Tensor>,
}

/// One version of an item.
type Pick<'i> = (&'i Item<'i>, usize);

impl<'e> Item<'e> {
    pub fn new(example: &'e Example) -> Self {
        Item { example, annotations: vec![Annotations::new(); example.versions.len()] }
    }
}

/// The features that a tier sees in at least `packages` packages, and often enough to learn from.
pub fn vocabulary(items: &[Item], sight: &Sight, packages: usize) -> Vec<u32> {
    const FEWEST: u32 = 8;
    let mut seen: FxHashMap<Feature, (u32, usize, usize)> = FxHashMap::default();
    for item in items {
        let answers = item.annotations[0].iter().map(|(_, answer)| answer);
        for &feature in item.example.versions[0]
            .graph
            .features
            .iter()
            .chain(answers)
            .filter(|&&feature| sight.sees(feature))
        {
            let (count, distinct, last) = seen.entry(feature).or_insert((0, 0, usize::MAX));
            *count += 1;
            *distinct +=
                usize::from(std::mem::replace(last, item.example.package) != item.example.package);
        }
    }
    let mut features: Vec<u32> = seen
        .into_iter()
        .filter(|&(_, (count, distinct, _))| count >= FEWEST && distinct >= packages)
        .map(|(feature, _)| feature.0)
        .collect();
    features.sort_unstable();
    features
}

impl<'l> Learner<'l> {
    pub fn new(sight: Sight, labels: &'l [String], width: usize, torch: Torch, seed: u64) -> Self {
        let shape = Shape { features: sight.vocabulary.len(), width, labels: labels.len() };
        let store = nn::VarStore::new(torch.0);
        let mut rng = rng_for(seed, "weights", 0);
        let mut weight = |name: &str, rows: usize, columns: usize, bound: f32| {
            let start = (0..rows * columns).map(|_| bound * (2.0 * rng.f32() - 1.0)).collect();
            store.root().var_copy(name, &torch.upload(&Matrix::new(columns, start)))
        };
        let embedding = weight("embedding", shape.features, width, 0.1);
        let Ok(network) = Network::new(shape, |name, rows, columns| {
            let bound = if rows == 1 { 0.0 } else { (3.0 / rows as f32).sqrt() };
            Ok::<_, std::convert::Infallible>(weight(name, rows, columns, bound))
        });
        Learner { sight, labels, shape, torch, store, embedding, network }
    }

    pub fn stage(&self) -> Stage {
        Stage::new(
            self.sight.clone(),
            self.shape,
            Embedding::rounded(&Torch::download(&self.embedding)),
            self.network.map(self.shape, |_, weight| Torch::download(weight)),
        )
    }

    /// Takes over the weights of a stage, feature by feature.
    pub fn start_from(&mut self, stage: &Stage) {
        let (given, mut embedding) =
            (stage.embedding().to_matrix(), Torch::download(&self.embedding));
        for (row, feature) in
            embedding.data.to_mut().chunks_mut(self.shape.width).zip(&*self.sight.vocabulary)
        {
            if let Ok(known) = stage.sight.vocabulary.binary_search(feature) {
                row.copy_from_slice(given.row(known));
            }
        }
        let pairs = self
            .network
            .weights()
            .zip(stage.network().weights())
            .chain([(&self.embedding, &embedding)]);
        tch::no_grad(|| {
            pairs.for_each(|(own, given)| own.shallow_clone().copy_(&self.torch.upload(given)))
        });
    }

    fn forward(&self, batch: &Batch) -> Output<Tensor> {
        self.network.forward(&self.torch, &self.embedding, batch)
    }

    /// Returns the mean cross-entropy of each epoch that it ran.
    pub fn fit(
        &mut self,
        items: &[Item],
        schedule: Schedule,
        checkpoints: &Checkpoints,
    ) -> Result<Vec<f64>> {
        let checkpoint = |epoch: usize| format!("{}-{epoch}.model", schedule.name);
        let saved = (1..=schedule.epochs)
            .rev()
            .find_map(|epoch| Some((epoch, checkpoints.read(&checkpoint(epoch))?)));
        let done = saved.as_ref().map_or(0, |&(epoch, _)| epoch);
        if let Some((_, bytes)) = saved {
            TypeModel::read(&ModelFile::from_bytes(&bytes, MODEL_NAME)?)?
                .stages
                .iter()
                .for_each(|stage| self.start_from(stage));
            tracing::info!("{}: resumed after epoch {done}", schedule.name);
        }

        let mut optimizer =
            nn::AdamW::default().wd(WEIGHT_DECAY).build(&self.store, schedule.learning_rate)?;
        let steps = items.len().div_ceil(BATCH);
        let bar =
            progress(schedule.name, steps * schedule.epochs).with_position((steps * done) as u64);
        let mut losses = Vec::new();
        for epoch in done..schedule.epochs {
            let mut rng = rng_for(schedule.seed, schedule.name, epoch);
            let mut order: Vec<&Item> = items.iter().collect();
            rng.shuffle(&mut order);
            let mut total = 0.0;
            for (step, chunk) in order.chunks(BATCH).enumerate() {
                let share = (epoch * steps + step + 1) as f64 / (steps * schedule.epochs) as f64;
                optimizer.set_lr(schedule.learning_rate * (share * 25.0).min(1.0) * (1.02 - share));
                let payoff = schedule
                    .payoff
                    .map(|(first, last)| first * (last / first).powf((share / 0.6).min(1.0)));
                let picks = if schedule.is_adversarial {
                    self.worst_versions(chunk)
                } else {
                    chunk.iter().map(|&item| (item, 0)).collect()
                };
                let batch = self.batch(&picks, Some(&mut rng));
                let (answering, abstaining, weights) =
                    self.losses(&batch, &self.forward(&batch), &picks, payoff);
                let mean = |losses: &Tensor| losses.dot(&weights) / weights.sum(Kind::Float);
                optimizer.backward_step_clip_norm(&mean(&(&answering + abstaining)), 1.0);
                total += mean(&answering).double_value(&[]);
                bar.inc(1);
            }
            losses.push(total / steps as f64);
            bar.suspend(|| {
                tracing::info!(
                    "{}: epoch {} of {}, loss {:.4}",
                    schedule.name,
                    epoch + 1,
                    schedule.epochs,
                    total / steps as f64
                )
            });
            checkpoints.write(
                &checkpoint(epoch + 1),
                &TypeModel { labels: self.labels.to_vec(), stages: vec![self.stage()] }.to_bytes(),
            )?;
        }
        Ok(losses)
    }

    /// Each node's share of the gradient of its graph's loss (the thesis's equation 4.10), graph by graph.
    pub fn attributions(&self, picks: &[Pick]) -> Vec<Vec<f32>> {
        let batch = self.batch(picks, None);
        let output = self.forward(&batch);
        let (answering, ..) = self.losses(&batch, &output, picks, None);
        let loss = answering.index_select(0, &self.root_rows(&batch)).sum(Kind::Float);
        let gradient = Tensor::run_backward(&[loss], &[&output.inputs], false, false).remove(0);
        let norms = Torch::download(&gradient.abs().sum_dim_intlist(1, true, Kind::Float));
        let mut shares: Vec<_> = picks
            .iter()
            .map(|&(item, version)| vec![0.0; item.example.versions[version].graph.nodes.len()])
            .collect();
        for (&(graph, node), &norm) in
            batch.layers.iter().flat_map(|layer| &layer.nodes).zip(&*norms.data)
        {
            shares[graph as usize][usize::from(node)] = norm;
        }
        for graph in &mut shares {
            let total = graph.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            graph.iter_mut().for_each(|share| *share /= total);
        }
        shares
    }

    fn worst_versions<'i>(&self, items: &[&'i Item]) -> Vec<Pick<'i>> {
        let mut worst: Vec<(Pick, f32)> = items.iter().map(|&item| ((item, 0), f32::MIN)).collect();
        let contested =
            items.iter().enumerate().filter(|(_, item)| item.example.versions.len() > 1);
        let (owners, all): (Vec<usize>, Vec<Pick>) = contested
            .flat_map(|(at, &item)| {
                (0..item.example.versions.len()).map(move |version| (at, (item, version)))
            })
            .unzip();
        if !all.is_empty() {
            let batch = self.batch(&all, None);
            let (losses, ..) =
                tch::no_grad(|| self.losses(&batch, &self.forward(&batch), &all, None));
            let losses =
                Torch::download(&losses.index_select(0, &self.root_rows(&batch)).unsqueeze(1));
            for ((owner, pick), &loss) in owners.into_iter().zip(all).zip(&*losses.data) {
                if loss > worst[owner].1 {
                    worst[owner] = (pick, loss);
                }
            }
        }
        worst.into_iter().map(|(pick, _)| pick).collect()
    }

    fn batch(&self, picks: &[Pick], mut dropout: Option<&mut Rng>) -> Batch {
        let mut batch = Batch::default();
        for &(item, version) in picks {
            let graph = &item.example.versions[version].graph;
            let rate = dropout
                .as_mut()
                .map_or(0.0, |rng| f32::from(rng.bool()) * BRANCH_DROPOUT * rng.f32());
            let is_kept = |node: &GraphNode| {
                matches!(node.purpose, Purpose::Candidate | Purpose::NamedCandidate)
                    || dropout.as_mut().is_none_or(|rng| rng.f32() >= rate)
            };
            let kept: Vec<bool> = graph.nodes.iter().map(is_kept).collect();
            let name_rate = dropout.as_mut().map_or(0.0, |rng| NAME_DROPOUT * rng.f32());
            let uses = |feature: Feature| {
                dropout.as_mut().is_none_or(|rng| {
                    rng.f32() >= if feature.is_structural() { STRUCTURE_DROPOUT } else { name_rate }
                })
            };
            self.sight.push(&mut batch, graph, &item.annotations[version], |node| kept[node], uses);
        }
        batch
    }

    fn root_rows(&self, batch: &Batch) -> Tensor {
        self.torch.indices(
            &(0..)
                .zip(&batch.places)
                .filter(|(_, place)| place.node == 0)
                .map(|(row, _)| row)
                .collect::<Vec<_>>(),
        )
    }

    /// For each place of the batch: the cross-entropy given that it answers, the abstain loss, and its weight.
    ///
    /// The abstain loss alone says nothing about the choices where abstaining is best, and hovers show those.
    fn losses(
        &self,
        batch: &Batch,
        output: &Output<Tensor>,
        picks: &[Pick],
        payoff: Option<f64>,
    ) -> (Tensor, Tensor, Tensor) {
        let label_count = self.labels.len();
        let (mut targets, mut weights, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        let mut candidates = batch.candidates.iter().peekable();
        for (row, place) in batch.places.iter().enumerate() {
            let (item, version) = picks[place.graph as usize];
            let Version { classes, others, .. } = &item.example.versions[version];
            let truth = if place.node == 0 {
                Some(&item.example.truth)
            } else {
                others.iter().find(|(node, _)| *node == place.node).map(|(_, truth)| truth)
            };
            let mut target = truth.map_or(0, |truth| label_for(truth, self.labels));
            let own = std::iter::from_fn(|| {
                candidates.next_if(|candidate| place.node == 0 && candidate.graph == place.graph)
            });
            for (slot, candidate) in own.enumerate() {
                cells.push((row * MOST_CANDIDATES + slot) as u32);
                if classes
                    .iter()
                    .any(|(node, name)| *node == candidate.node && **name == *item.example.truth)
                {
                    target = label_count + slot;
                }
            }
            targets.push(target as u32);
            let weight =
                truth.map_or(0.0, |truth| if **truth == *GENERIC { GENERIC_PLACES } else { 1.0 });
            weights.push(if place.node == 0 { weight } else { weight * OTHER_PLACES });
        }

        let blank = Tensor::full(
            [(batch.places.len() * MOST_CANDIDATES) as i64],
            MASKED,
            (Kind::Float, self.torch.0),
        );
        let pointers = blank
            .index_copy(0, &self.torch.indices(&cells), &output.candidates.flatten(0, -1))
            .view([-1, MOST_CANDIDATES as i64]);
        let choices = Tensor::cat(&[output.places.narrow(1, 0, label_count as i64), pointers], 1);
        let abstain = output.places.select(1, label_count as i64);
        let right =
            choices.gather(1, &self.torch.indices(&targets).unsqueeze(1), false).squeeze_dim(1);
        let any = choices.logsumexp(1, false);
        // −log(p(right) + p(abstain) / payoff), which is the thesis's equation 4.7 plus a constant.
        let abstaining = payoff.map_or(right.zeros_like(), |payoff| {
            any.logaddexp(&abstain) - right.logaddexp(&(&abstain - payoff.ln()))
        });
        (any - right, abstaining, Tensor::from_slice(&weights).to(self.torch.0))
    }
}
