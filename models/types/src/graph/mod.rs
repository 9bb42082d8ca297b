//! The program graph, unfolded around one place.
//!
//! Starting from the place, the builder follows syntax, last-use and returns-to edges, and the flow of values through
//! assignments, arguments and fields, across files. Each node keeps the one edge by which it was reached, so messages
//! run toward the place and every node is computed once. Code that no such path reaches cannot change an answer.

mod builder;
mod candidates;
mod features;
mod holders;
mod members;
mod sources;
mod uses;
mod verdicts;

use std::ops::Range;

pub use builder::build;
pub use candidates::MOST_CANDIDATES;
pub use features::Feature;
use phog_semantic::Code;
pub use verdicts::{Agreement, Verdicts};

use crate::place::{Place, PlaceKind};

/// What the network reads. Nodes are in order of depth, and the first is the place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Graph {
    pub kind: PlaceKind,
    pub nodes: Vec<GraphNode>,
    pub features: Vec<Feature>,
    pub verdicts: Verdicts,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GraphNode {
    pub parent: u16,
    pub depth: u8,
    pub purpose: Purpose,
    /// The kinds of its edge and of the nodes at both ends, by which refinement keeps or drops the edge.
    pub edge: u32,
    pub features: Range<u32>,
    /// The hash of a candidate's name.
    pub class: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Evidence,
    /// A place of its own, which the network also answers for, so that later stages can read that.
    Place,
    /// A class that the answer may point to.
    Candidate,
    /// The same, but suggested by the name of a local, so hidden from the robust tier.
    NamedCandidate,
}

/// Where each node of a graph came from.
pub struct Origins<'w>(pub Vec<Origin<'w>>);

#[derive(Clone, Copy)]
pub struct Origin<'w> {
    pub code: Code<'w>,
    pub edge: Edge,
    pub place: Option<Place<'w>>,
    /// The name of a candidate.
    pub class: Option<&'w str>,
}

/// How a node bears on its parent. Models refer to edges by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Root,
    /// A part of the parent expression that gives it its value.
    Child,
    /// Any other part, or the other side of an operator.
    Operand,
    /// The use of an expression that hands the value on.
    Parent,
    Use,
    LastUse,
    /// The variable or field that an expression reads.
    Reads,
    Assigned,
    Default,
    Argument,
    /// The variable, field, parameter or result that a use hands the value to.
    FlowsTo,
    ReturnsTo,
    /// The function whose result a call has.
    Calls,
    /// An element of the value, or the collection that the value is an element of.
    Element,
    /// The same place in another class's member of the same name.
    Namesake,
    Candidate,
}

impl Graph {
    pub fn features_of(&self, node: &GraphNode) -> &[Feature] {
        &self.features[node.features.start as usize..node.features.end as usize]
    }
}

impl Edge {
    pub fn name(self) -> &'static str {
        match self {
            Edge::Root => "root",
            Edge::Child => "child",
            Edge::Operand => "operand",
            Edge::Parent => "parent",
            Edge::Use => "use",
            Edge::LastUse => "last use",
            Edge::Reads => "reads",
            Edge::Assigned => "assigned",
            Edge::Default => "default",
            Edge::Argument => "argument",
            Edge::FlowsTo => "flows to",
            Edge::ReturnsTo => "returns to",
            Edge::Calls => "calls",
            Edge::Element => "element",
            Edge::Namesake => "namesake",
            Edge::Candidate => "candidate",
        }
    }

    /// Whether both ends hold the same value.
    fn keeps_value(self) -> bool {
        !matches!(self, Edge::Operand | Edge::Element)
    }
}
