//! Grows the graph breadth first, within a budget.

use phog_semantic::{Code, Rules, Type};
use phog_syntax::{Kind, hash};
use rustc_hash::FxHashSet;

use super::{
    Edge, Graph, GraphNode, Origin, Origins, Purpose,
    features::{Features, combine},
    members::BuiltInFit,
};
use crate::place::{Place, PlaceKind};

const MOST_NODES: usize = 56;
const DEEPEST: u8 = 6;

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject<'w> {
    /// A variable or parameter, by its binding.
    Variable(Code<'w>),
    /// A member, by an access to it or by the name in one of its definitions.
    Field(Code<'w>),
    /// What a function returns.
    Result(Code<'w>),
    /// An expression, for where its value comes from.
    Source(Code<'w>),
    /// An expression, for what is done with its value; or a parameter property, for its assignment to the field.
    Use(Code<'w>),
}

/// A node that may join the graph.
pub(super) struct Link<'w> {
    pub edge: Edge,
    pub subject: Subject<'w>,
    /// Tells apart edges of one kind.
    pub detail: u32,
}

pub(super) struct Draft<'w> {
    pub link: Link<'w>,
    pub parent: usize,
    pub depth: u8,
    pub features: Features,
    /// What the rules know of the value here.
    pub fact: Type<'w>,
    /// What it would be if an unknown receiver were of a common built-in type.
    pub guess: Option<Type<'w>>,
    /// Whether that value is the place's own.
    pub is_same_value: bool,
    pub class: Option<(&'w str, Purpose)>,
}

pub(super) struct Builder<'r, 'w> {
    pub rules: &'r mut Rules<'w>,
    pub drafts: Vec<Draft<'w>>,
    pub built_in_fit: BuiltInFit,
    seen: FxHashSet<Subject<'w>>,
}

pub fn build<'w>(rules: &mut Rules<'w>, place: Place<'w>) -> (Graph, Origins<'w>) {
    let subject = match place.kind {
        PlaceKind::Parameter | PlaceKind::Variable => Subject::Variable(place.node),
        PlaceKind::Return => Subject::Result(place.node),
        PlaceKind::Expression => Subject::Source(place.node),
    };
    let mut builder = Builder {
        rules,
        drafts: Vec::new(),
        built_in_fit: BuiltInFit::default(),
        seen: FxHashSet::default(),
    };
    let root = builder.draft(Link::new(Edge::Root, subject), 0, 0);
    builder.seen.insert(subject);
    builder.drafts.push(root);
    let mut next = 0;
    while next < builder.drafts.len() && builder.drafts.len() < MOST_NODES {
        builder.expand(next);
        next += 1;
    }
    builder.add_candidates();
    builder.finish(place)
}

impl<'w> Link<'w> {
    pub fn new(edge: Edge, subject: Subject<'w>) -> Self {
        Link { edge, subject, detail: 0 }
    }
}

impl<'w> Subject<'w> {
    pub fn code(self) -> Code<'w> {
        let (Subject::Variable(code)
        | Subject::Field(code)
        | Subject::Result(code)
        | Subject::Source(code)
        | Subject::Use(code)) = self;
        code
    }

    /// The sort of node, with the kind of syntax that decides how it is described.
    fn kind(self) -> u32 {
        match self {
            Subject::Variable(_) => hash("variable"),
            Subject::Field(_) => hash("field"),
            Subject::Result(_) => hash("result"),
            Subject::Source(code) => combine(hash("source"), code.kind().code()),
            Subject::Use(code) if code.kind() == Kind::Binding => {
                combine(hash("use"), Kind::Assign.code())
            }
            Subject::Use(code) => combine(
                hash("use"),
                code.wrapped().parent().map_or(0, |parent| parent.kind().code()),
            ),
        }
    }
}

impl<'w> Builder<'_, 'w> {
    fn expand(&mut self, parent: usize) {
        let Draft { link: Link { subject, .. }, depth, .. } = self.drafts[parent];
        if depth == DEEPEST {
            return;
        }
        let groups = match subject {
            Subject::Variable(binding) => self.variable_links(binding, depth),
            Subject::Field(access) => self.field_links(access),
            Subject::Result(function) => self.result_links(function, depth),
            Subject::Source(expression) => vec![self.source_links(expression, parent)],
            Subject::Use(expression) => vec![self.use_links(expression, depth)],
        };
        // The place itself is looked at closely, and what lies beyond by a few examples.
        let (most_read, most_kept) = match depth {
            0 => (24, 10),
            1 | 2 => (8, 4),
            _ => (4, 3),
        };
        for group in groups {
            let first = self.drafts.len();
            let unseen: Vec<_> = group
                .into_iter()
                .filter(|link| !self.seen.contains(&link.subject))
                .take(most_read)
                .collect();
            for link in unseen {
                if self.drafts.len() == MOST_NODES.min(first + most_kept) {
                    break;
                }
                self.seen.insert(link.subject);
                let draft = self.draft(link, parent, depth + 1);
                // A repeat adds nothing, unless it is an unknown value that may lead somewhere else.
                let leads_on =
                    matches!(draft.link.subject, Subject::Source(_)) && !is_settled(&draft.fact);
                if leads_on
                    || !self.drafts[first..].iter().any(|other| {
                        other.features.is_like(&draft.features) && other.fact == draft.fact
                    })
                {
                    self.drafts.push(draft);
                }
            }
        }
    }

    fn draft(&mut self, link: Link<'w>, parent: usize, depth: u8) -> Draft<'w> {
        let mut features = Features::default();
        features.add("edge", combine(hash(link.edge.name()), link.detail));
        features.add("subject", link.subject.kind());
        let fact = match link.subject {
            Subject::Variable(binding) => self.describe_variable(binding, depth, &mut features),
            Subject::Field(access) => self.describe_field(access, &mut features),
            Subject::Result(function) => self.describe_result(function, &mut features),
            Subject::Source(expression) => self.describe_source(expression, &mut features),
            Subject::Use(expression) => self.describe_use(expression, &mut features),
        };
        features
            .fact(if matches!(link.subject, Subject::Use(_)) { "expected" } else { "fact" }, &fact);
        let guess = match link.subject {
            _ if fact.is_known() => None,
            Subject::Source(expression) => self.rules.guessed_type(expression),
            Subject::Use(expression) => self.rules.guessed_expectation(expression),
            _ => None,
        };
        guess.iter().for_each(|guess| features.fact("guess", guess));
        let is_same_value = link.edge.keeps_value()
            && self.drafts.get(parent).is_none_or(|parent| parent.is_same_value);
        Draft { link, parent, depth, features, fact, guess, is_same_value, class: None }
    }

    fn finish(mut self, place: Place<'w>) -> (Graph, Origins<'w>) {
        let verdicts = self.verdicts();
        verdicts.describe(&mut self.drafts[0].features);
        let mut order: Vec<usize> = (0..self.drafts.len()).collect();
        order.sort_by_key(|&index| self.drafts[index].depth);
        let mut position = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| position[old] = new as u16);

        let mut graph = Graph {
            kind: place.kind,
            nodes: Vec::with_capacity(order.len()),
            features: Vec::new(),
            verdicts,
        };
        let mut origins = Vec::with_capacity(order.len());
        for draft in order.into_iter().map(|index| &self.drafts[index]) {
            let Link { edge, subject, .. } = draft.link;
            let own_place = match subject {
                _ if edge == Edge::Root => Some(place),
                Subject::Variable(code) | Subject::Result(code) if draft.class.is_none() => {
                    Place::of(code)
                }
                _ => None,
            };
            let start = graph.features.len() as u32;
            graph.features.extend(&draft.features.0);
            graph.nodes.push(GraphNode {
                parent: position[draft.parent],
                depth: draft.depth,
                purpose: draft.class.map_or(
                    own_place.map_or(Purpose::Evidence, |_| Purpose::Place),
                    |(_, purpose)| purpose,
                ),
                edge: combine(
                    combine(hash(edge.name()), subject.kind()),
                    self.drafts[draft.parent].link.subject.kind(),
                ),
                features: start..graph.features.len() as u32,
                class: draft.class.map_or(0, |(name, _)| hash(name)),
            });
            origins.push(Origin {
                code: subject.code(),
                edge,
                place: own_place,
                class: draft.class.map(|(name, _)| name),
            });
        }
        (graph, Origins(origins))
    }
}

/// Whether the rules leave nothing to find out.
pub(super) fn is_settled(ty: &Type) -> bool {
    match ty {
        Type::Library("Array", _) => ty.argument(0).sole_part().is_some(),
        Type::Union(_) | Type::Unknown | Type::Never => false,
        _ => true,
    }
}
