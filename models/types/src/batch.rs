//! Several graphs as the network takes them: the nodes of each depth together.

use crate::graph::{Feature, Graph, GraphNode, Purpose};

#[derive(Default)]
pub struct Batch {
    /// By depth.
    pub layers: Vec<Layer>,
    /// The nodes that are places, graph by graph, each graph's root first.
    pub places: Vec<Member>,
    pub candidates: Vec<Member>,
    graphs: u32,
}

#[derive(Default)]
pub struct Layer {
    /// Rows of the embedding table; node `i` has those from `starts[i]` to the next start.
    pub features: Vec<u32>,
    pub starts: Vec<u32>,
    /// Rows of the layer above.
    pub parents: Vec<u32>,
    /// The graph and the node that each row is.
    pub nodes: Vec<(u32, u16)>,
}

/// A node that the network answers for.
#[derive(Clone, Copy)]
pub struct Member {
    pub graph: u32,
    pub node: u16,
    depth: u8,
    row: u32,
}

impl Batch {
    /// Adds the nodes that `keeps` accepts and that are still connected to the root.
    /// `embed` appends the embedding rows of a node, given its index and features.
    pub fn push(
        &mut self,
        graph: &Graph,
        mut keeps: impl FnMut(usize, &GraphNode) -> bool,
        mut embed: impl FnMut(usize, &[Feature], &mut Vec<u32>),
    ) {
        let mut rows: Vec<Option<u32>> = Vec::with_capacity(graph.nodes.len());
        for (index, node) in graph.nodes.iter().enumerate() {
            let parent = if index == 0 {
                Some(0)
            } else {
                rows[usize::from(node.parent)].filter(|_| keeps(index, node))
            };
            rows.push(parent.map(|parent| {
                self.layers.resize_with(
                    self.layers.len().max(usize::from(node.depth) + 1),
                    Layer::default,
                );
                let layer = &mut self.layers[usize::from(node.depth)];
                let member = Member {
                    graph: self.graphs,
                    node: index as u16,
                    depth: node.depth,
                    row: layer.parents.len() as u32,
                };
                layer.starts.push(layer.features.len() as u32);
                layer.parents.push(parent);
                layer.nodes.push((member.graph, member.node));
                embed(index, graph.features_of(node), &mut layer.features);
                match node.purpose {
                    Purpose::Evidence => {}
                    Purpose::Place => self.places.push(member),
                    Purpose::Candidate | Purpose::NamedCandidate => self.candidates.push(member),
                }
                member.row
            }));
        }
        self.graphs += 1;
    }

    /// The features of all layers, and where each node's start.
    pub(crate) fn bags(&self) -> (Vec<u32>, Vec<u32>) {
        let (mut features, mut starts) = (Vec::new(), Vec::new());
        for layer in &self.layers {
            starts.extend(layer.starts.iter().map(|start| start + features.len() as u32));
            features.extend(&layer.features);
        }
        (features, starts)
    }

    /// The members' rows in the stack of all layers.
    pub(crate) fn rows(&self, members: &[Member]) -> Vec<u32> {
        let above = |depth: u8| {
            self.layers[..depth.into()].iter().map(|layer| layer.parents.len() as u32).sum::<u32>()
        };
        members.iter().map(|member| above(member.depth) + member.row).collect()
    }
}
