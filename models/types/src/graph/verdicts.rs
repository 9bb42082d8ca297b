//! What the rules alone say of a place. It never makes an answer, but it weighs for or against the network's.

use phog_semantic::{Code, Primitive, Type};
use phog_syntax::{Kind, Role, hash};

use super::{
    Edge,
    builder::{Builder, Link, Subject},
};
use crate::label;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Verdicts {
    /// The hashes of the type that flows into the place, and of the one that its uses, or its own form, call for.
    flowing: Option<u32>,
    called_for: Option<u32>,
    /// Whether values of a primitive type and of some other type are both seen to reach the place.
    pub is_mixed: bool,
}

impl Verdicts {
    /// Whether each of the two types passes a test of its name's hash.
    pub fn agree(&self, is_meant: impl Fn(u32) -> bool) -> [bool; 2] {
        [self.flowing, self.called_for].map(|verdict| verdict.is_some_and(&is_meant))
    }
}

impl<'w> Builder<'_, 'w> {
    pub(super) fn verdicts(&self) -> Verdicts {
        let near = self.drafts.iter().filter(|draft| draft.depth == 1);
        // An argument's detail is zero where its call is surely to this function.
        let is_source = |link: &Link| {
            link.detail == 0
                && matches!(
                    link.edge,
                    Edge::Argument | Edge::Assigned | Edge::Default | Edge::ReturnsTo
                )
        };
        let sources = near
            .clone()
            .filter(|draft| is_source(&draft.link))
            .filter_map(|draft| draft.fact.sole_part());
        let primitive = sources.clone().find(|ty| matches!(ty, Type::Primitive(_)));

        let demands = near.filter_map(|draft| match draft.link.subject {
            Subject::Use(used) if draft.link.edge == Edge::Use => {
                demand_of(used).or_else(|| label::of_type(&draft.fact))
            }
            _ => None,
        });
        let mut demands = demands.chain(self.fitting_built_in);
        let root = &self.drafts[0];
        let flowing = label::of_type(&root.fact)
            .or(matches!(root.fact, Type::Shape(_)).then_some(label::OTHER));
        let called_for = match root.link.subject {
            Subject::Source(expression) => flowing.filter(|_| shows_its_type(expression)),
            _ => demands.next().filter(|&first| demands.all(|other| other == first)),
        };
        Verdicts {
            flowing: flowing.map(hash),
            called_for: called_for.map(hash),
            is_mixed: primitive
                .is_some_and(|primitive| sources.clone().any(|other| other != primitive)),
        }
    }
}

fn demand_of(used: Code) -> Option<&'static str> {
    let parent = used.wrapped().parent()?;
    match (parent.kind(), parent.value().as_str()) {
        (Kind::Binary, "-" | "*" | "/" | "%" | "**" | "<<" | ">>" | ">>>" | "&" | "|")
        | (Kind::Unary, "-")
        | (Kind::Update, _) => Some(Primitive::Number.name()),
        (Kind::Call, _) if used.role() == Role::Callee => Some("Function"),
        _ => None,
    }
}

fn shows_its_type(expression: Code) -> bool {
    use Kind::*;
    match expression.kind() {
        Binary => ["==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "instanceof"]
            .contains(&expression.value().as_str()),
        kind => matches!(
            kind,
            String
                | Template
                | Number
                | True
                | False
                | Null
                | Regex
                | Array
                | Object
                | New
                | This
                | Unary
        ),
    }
}
