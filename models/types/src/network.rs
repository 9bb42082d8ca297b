//! The gated graph network, written once for every back end.
//!
//! With `d` the width, for the nodes of one depth, from the deepest to the place:
//!
//! ```text
//! x = tanh(Σ embedding[feature])                   [nodes, d]
//! a = [max m, mean m] over each node's children    [nodes, 2d]
//! z, c = update([x, a])                            [nodes, d] each
//! h = x + σ(z) · (tanh(c) − x)                     [nodes, d]
//! m = relu(message(h))                             [nodes, d]
//! ```
//!
//! A place's logits are `labels(relu(hidden(h)))`, of which the last is for abstaining. A candidate's logit is
//! `pointer(relu(pairing([h of the root, h])))`. All depths share their weights.

use crate::{backend::Backend, batch::Batch};

/// The weights other than the embedding table, each as a `T`.
#[derive(Clone)]
pub struct Network<T> {
    pub update: Linear<T>,
    pub message: Linear<T>,
    pub hidden: Linear<T>,
    pub labels: Linear<T>,
    pub pairing: Linear<T>,
    pub pointer: Linear<T>,
}

#[derive(Clone)]
pub struct Linear<T> {
    /// `[inputs, outputs]`
    pub weight: T,
    /// `[1, outputs]`
    pub bias: T,
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Shape {
    pub features: usize,
    pub width: usize,
    pub labels: usize,
}

pub struct Output<T> {
    /// `[places, labels + 1]`
    pub places: T,
    /// `[candidates, 1]`
    pub candidates: T,
    /// Each node's sum of embeddings, layer after layer, for attribution.
    pub inputs: T,
}

impl<T> Network<T> {
    /// Makes each weight from its name, rows and columns.
    pub fn new<E>(
        shape: Shape,
        mut make: impl FnMut(&str, usize, usize) -> Result<T, E>,
    ) -> Result<Self, E> {
        let Shape { width, labels, .. } = shape;
        let mut linear = |name: &str, inputs, outputs| {
            Ok(Linear {
                weight: make(&format!("{name} weight"), inputs, outputs)?,
                bias: make(&format!("{name} bias"), 1, outputs)?,
            })
        };
        Ok(Network {
            update: linear("update", 3 * width, 2 * width)?,
            message: linear("message", width, width)?,
            hidden: linear("hidden", width, 2 * width)?,
            labels: linear("labels", 2 * width, labels + 1)?,
            pairing: linear("pairing", 2 * width, width)?,
            pointer: linear("pointer", width, 1)?,
        })
    }

    /// The weights, in the order in which [`Network::new`] makes them.
    pub fn weights(&self) -> impl Iterator<Item = &T> {
        let linears =
            [&self.update, &self.message, &self.hidden, &self.labels, &self.pairing, &self.pointer];
        linears.into_iter().flat_map(|linear| [&linear.weight, &linear.bias])
    }

    pub fn map<U>(&self, shape: Shape, mut convert: impl FnMut(&str, &T) -> U) -> Network<U> {
        let mut weights = self.weights();
        Network::new(shape, |name, _, _| {
            weights.next().map(|weight| convert(name, weight)).ok_or(())
        })
        .expect("every network has the same weights")
    }

    /// The batch must not be empty.
    pub fn forward<B: Backend<Tensor = T>>(
        &self,
        backend: &B,
        embedding: &B::Table,
        batch: &Batch,
    ) -> Output<T> {
        let (features, starts) = batch.bags();
        let inputs = backend.embed(embedding, &features, &starts);
        let sizes: Vec<_> = batch.layers.iter().map(|layer| layer.parents.len()).collect();
        let mut states = Vec::new();
        for (depth, own) in
            backend.split(&backend.tanh(&inputs), &sizes).into_iter().enumerate().rev()
        {
            let (children, parents) = match states.last() {
                Some(below) => (
                    backend.relu(backend.linear(below, &self.message)),
                    batch.layers[depth + 1].parents.as_slice(),
                ),
                None => (backend.gather(&own, &[]), &[][..]),
            };
            let pooled = backend.pool(&children, parents, sizes[depth]);
            let update = backend.linear(&backend.beside(&own, &pooled), &self.update);
            states.push(backend.gate(&own, &update));
        }
        states.reverse();
        let states = backend.stack(&states);

        let places = backend.gather(&states, &batch.rows(&batch.places));
        let hidden = backend.relu(backend.linear(&places, &self.hidden));
        // The first layer holds the roots, in the order of their graphs.
        let roots = backend.gather(
            &states,
            &batch.candidates.iter().map(|candidate| candidate.graph).collect::<Vec<_>>(),
        );
        let pairs =
            backend.beside(&roots, &backend.gather(&states, &batch.rows(&batch.candidates)));
        let paired = backend.relu(backend.linear(&pairs, &self.pairing));
        Output {
            places: backend.linear(&hidden, &self.labels),
            candidates: backend.linear(&paired, &self.pointer),
            inputs,
        }
    }
}
