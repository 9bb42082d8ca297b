//! What the rules alone say of a place. It never makes an answer, but it weighs for or against the network's, or forbids it.

use phog_semantic::{Code, Primitive, Type};
use phog_syntax::{Kind, Role, hash};

use super::{
    Edge,
    builder::{Builder, Link, Subject},
    features::{Features, combine},
};
use crate::label;

/// Types are given by the hashes of their names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Verdicts {
    /// The type that flows into the place, and the one that its uses, or its own form, call for.
    flowing: Option<u32>,
    called_for: Option<u32>,
    /// The type of the elements of the array that flows in.
    element: Option<u32>,
    /// Whether the rules see all that flows in.
    is_whole: bool,
    /// The types found or guessed anywhere on the value's way.
    met: Vec<u32>,
    /// The built-in types that lack a member which is used on the place.
    unfit: Vec<u32>,
    /// Whether no one name can be right: a primitive and some other type both reach the place, or JSX, or only `null`.
    is_mixed: bool,
}

/// How the verdicts bear on one type.
#[derive(Clone, Copy)]
pub struct Agreement {
    pub flows_in: bool,
    pub is_all_that_flows_in: bool,
    pub has_its_element: bool,
    pub is_called_for: bool,
    pub is_met: bool,
    pub another_is_met: bool,
}

impl Agreement {
    pub fn has_support(&self) -> bool {
        self.flows_in || self.is_called_for || self.is_met
    }
}

impl Verdicts {
    pub fn allow(&self, name: u32) -> bool {
        !self.is_mixed && !self.unfit.contains(&name)
    }

    /// Sums up for the network what it would otherwise have to gather from all over the graph.
    pub(super) fn describe(&self, features: &mut Features) {
        let several = self.met.len().min(3) as u32;
        let known = |name: &u32| label::LABELS.iter().any(|label| hash(label) == *name);
        for name in &self.met {
            features.add("met", combine(if known(name) { *name } else { 0 }, several));
        }
        features.add("types met", several);
        features.add("called for", self.called_for.filter(known).unwrap_or_default());
    }

    pub fn agreement(&self, label: &str, is_meant: impl Fn(u32) -> bool) -> Agreement {
        let flows_in = self.flowing.is_some_and(&is_meant);
        Agreement {
            flows_in,
            is_all_that_flows_in: flows_in && self.is_whole,
            has_its_element: label
                .strip_suffix("[]")
                .is_some_and(|element| self.element == Some(hash(element))),
            is_called_for: self.called_for.is_some_and(&is_meant),
            is_met: self.met.iter().any(|&name| is_meant(name)),
            another_is_met: self.met.iter().any(|&name| !is_meant(name)),
        }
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
        let sources = near.clone().filter(|draft| is_source(&draft.link));
        let has_no_name = sources.clone().any(|draft| match draft.link.subject.code().kind() {
            Kind::JsxElement | Kind::JsxTag => true,
            kind => kind == Kind::Null && self.drafts[0].fact == Type::Void,
        });
        let sources = sources.flat_map(|draft| draft.fact.parts()).filter(|part| part.is_known());
        let primitive = sources.clone().find(|ty| matches!(ty, Type::Primitive(_)));

        let demands = near.filter_map(|draft| match draft.link.subject {
            Subject::Use(used) if draft.link.edge == Edge::Use => {
                demand_of(used).or_else(|| label::of_type(&draft.fact))
            }
            _ => None,
        });
        let mut demands = demands.chain(self.built_in_fit.only);
        let root = &self.drafts[0];
        let name_of = |ty: &Type<'w>| {
            label::of_type(ty).or(matches!(ty.parts(), [Type::Shape(_)]).then_some(label::OTHER))
        };
        let flowing = name_of(&root.fact);
        let on_the_way = self
            .drafts
            .iter()
            .filter(|draft| draft.is_same_value)
            .flat_map(|draft| draft.guess.as_ref().unwrap_or(&draft.fact).parts());
        let mut met: Vec<u32> =
            on_the_way.filter(|part| part.is_known()).filter_map(name_of).map(hash).collect();
        met.sort_unstable();
        met.dedup();
        let called_for = match root.link.subject {
            Subject::Source(expression) => flowing.filter(|_| shows_its_type(expression)),
            _ => demands.next().filter(|&first| demands.all(|other| other == first)),
        };
        Verdicts {
            flowing: flowing.map(hash),
            called_for: called_for.map(hash),
            element: root
                .fact
                .sole_part()
                .and_then(|array| label::of_type(&array.argument(0)))
                .map(hash),
            is_whole: !root.fact.parts().contains(&Type::Unknown),
            met,
            unfit: self.built_in_fit.unfit.iter().copied().map(hash).collect(),
            is_mixed: has_no_name
                || primitive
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
