//! Representation refinement (the thesis's section 4.4): finds the kinds of edge that answers rest on.
//!
//! Each node with a large share of the gradient is a source, and its graph's root the sink. In an unfolded graph a
//! source has one path, so the flow problem comes down to which paths to open: route nearly all of the supply over as
//! few edges as possible. That is solved as a linear program.

use std::collections::BTreeMap;

use anyhow::Result;
use good_lp::{Expression, ProblemVariables, Solution, SolverModel, microlp, variable};
use phog_types::graph::{Graph, Purpose};

use super::fitting::{Item, Learner};

const EXAMPLES: usize = 30_000;
const SOURCES: usize = 5;
const LEAST_ATTRIBUTION: f32 = 0.05;
/// The share of the supply that must reach the sinks.
const ROUTED: f64 = 0.99;

/// The kinds of edge to keep, sorted.
pub fn refine(learner: &Learner, items: &[Item]) -> Result<Vec<u32>> {
    let sample: Vec<_> =
        items.iter().step_by(items.len().div_ceil(EXAMPLES).max(1)).map(|item| (item, 0)).collect();
    let mut problem = FlowProblem::default();
    for picks in sample.chunks(256) {
        for ((item, _), shares) in picks.iter().zip(learner.attributions(picks)) {
            problem.add(&item.example.versions[0].graph, &shares);
        }
    }
    problem.solve()
}

#[derive(Default)]
struct FlowProblem {
    /// How many edges there are of each kind.
    frequencies: BTreeMap<u32, f64>,
    /// By the kinds of edge on the path.
    supplies: BTreeMap<Vec<u32>, f64>,
}

impl FlowProblem {
    fn add(&mut self, graph: &Graph, shares: &[f32]) {
        let mut sources: Vec<usize> = (1..shares.len())
            .filter(|&node| matches!(graph.nodes[node].purpose, Purpose::Evidence | Purpose::Place))
            .collect();
        sources
            .iter()
            .for_each(|&node| *self.frequencies.entry(graph.nodes[node].edge).or_default() += 1.0);
        sources.sort_by(|&one, &other| shares[other].total_cmp(&shares[one]));
        for source in
            sources.into_iter().take(SOURCES).filter(|&node| shares[node] > LEAST_ATTRIBUTION)
        {
            let way = std::iter::successors(Some(source), |&node| {
                Some(graph.nodes[node].parent.into()).filter(|&parent| parent != 0)
            });
            let mut path: Vec<u32> = way.map(|node| graph.nodes[node].edge).collect();
            path.sort_unstable();
            path.dedup();
            *self.supplies.entry(path).or_default() += f64::from(shares[source]);
        }
    }

    fn solve(self) -> Result<Vec<u32>> {
        let mut variables = ProblemVariables::new();
        let mut share = || variables.add(variable().clamp(0, 1));
        let capacities: BTreeMap<u32, _> =
            self.frequencies.keys().map(|&edge| (edge, share())).collect();
        let flows: Vec<_> =
            self.supplies.iter().map(|(path, &supply)| (path, supply, share())).collect();

        let edges: Expression =
            capacities.iter().map(|(edge, &capacity)| self.frequencies[edge] * capacity).sum();
        let routed: Expression = flows.iter().map(|&(_, supply, flow)| supply * flow).sum();
        let mut model = variables
            .minimise(edges)
            .using(microlp)
            .with(routed.geq(ROUTED * self.supplies.values().sum::<f64>()));
        for &(path, _, flow) in &flows {
            for edge in path {
                model.add_constraint((flow - capacities[edge]).leq(0));
            }
        }
        let solution = model.solve()?;
        Ok(capacities
            .into_iter()
            .filter(|&(_, capacity)| solution.value(capacity) > 1e-6)
            .map(|(edge, _)| edge)
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use phog_types::{graph::GraphNode, place::PlaceKind};

    use super::*;

    /// The thesis's figure 4.7: only the path from the one relevant node is kept.
    #[test]
    fn keeps_the_edges_that_carry_attribution() {
        let node = |(parent, edge)| GraphNode {
            parent,
            depth: 0,
            purpose: Purpose::Evidence,
            edge,
            features: 0..0,
            class: 0,
        };
        let graph = Graph {
            kind: PlaceKind::Variable,
            nodes: [(0, 0), (0, 1), (0, 3), (1, 5), (1, 3), (2, 7)].map(node).into(),
            features: Vec::new(),
            verdicts: Default::default(),
        };
        let mut problem = FlowProblem::default();
        problem.add(&graph, &[0.3, 0.0, 0.0, 0.0, 0.0, 0.7]);
        assert_eq!(problem.solve().unwrap(), [3, 7]);
    }
}
