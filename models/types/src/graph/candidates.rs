//! The classes that an answer may point to, and what speaks for each.

use phog_semantic::{MemberKind, Type, function_name, library};
use phog_syntax::{Kind, hash, sub_words};

use super::{
    Edge, Purpose,
    builder::{Builder, Draft, Link, Subject},
    features::{Features, combine, is_local_name},
};
use crate::label::LABELS;

/// With a base class and the class around the place.
pub const MOST_CANDIDATES: usize = FROM_FLOW + FROM_MEMBERS + FROM_NAME + 2;
const FROM_FLOW: usize = 3;
const FROM_MEMBERS: usize = 2;
const FROM_NAME: usize = 2;

impl<'w> Builder<'_, 'w> {
    pub(super) fn add_candidates(&mut self) {
        let root = self.drafts[0].link.subject;
        let name = match root {
            Subject::Variable(binding) => Some(binding),
            Subject::Result(function) => function_name(function),
            _ => None,
        };
        let (own, carried) = self.describe_members();
        let mut types: Vec<(Type<'w>, Purpose)> = Vec::new();
        let mut offer = |ty: &Type<'w>, purpose, most: usize| {
            let is_new = ty.class_name().is_some_and(|name| {
                !LABELS.contains(&name)
                    && is_nameable(ty, name)
                    && types.iter().all(|(other, _)| other.class_name() != Some(name))
            });
            if is_new && types.len() < most {
                types.push((ty.clone(), purpose));
            }
            types.len()
        };

        let flowing: Vec<Type<'w>> = self
            .drafts
            .iter()
            .filter(|draft| draft.is_same_value)
            .flat_map(|draft| draft.fact.parts())
            .cloned()
            .collect();
        let mut count =
            flowing.iter().map(|ty| offer(ty, Purpose::Candidate, FROM_FLOW)).max().unwrap_or(0);
        // What is passed is often a subclass of what is asked for.
        let first_class = flowing.iter().find(|ty| matches!(ty, Type::Instance(_)));
        if let Some(base) = first_class.and_then(|ty| self.base_instance(ty)) {
            count = offer(&base, Purpose::Candidate, count + 1);
        }
        let own_class =
            root.code().ancestors().find(|outer| outer.kind().is_class()).map(Type::Instance);
        if let Some(own) = own_class.as_ref().filter(|&ty| {
            !carried.is_empty() && carried.iter().all(|&name| self.rules.has_member(ty, name))
        }) {
            count = offer(own, Purpose::Candidate, count + 1);
        }
        let fitting = if matches!(self.drafts[0].fact, Type::Primitive(_)) {
            Vec::new()
        } else {
            self.rules.classes_with(&carried)
        };
        count = fitting
            .iter()
            .map(|&class| offer(&Type::Instance(class), Purpose::Candidate, count + FROM_MEMBERS))
            .max()
            .unwrap_or(count);
        if let Some(name) = name {
            let purpose =
                if is_local_name(name) { Purpose::NamedCandidate } else { Purpose::Candidate };
            for (class, _) in self.rules.classes_named_like(name.value()) {
                offer(&Type::Instance(class), purpose, count + FROM_NAME);
            }
        }

        self.drafts[0].features.count("classes that fit", fitting.len());
        let flow_count = self.drafts.len();
        for (ty, purpose) in &types {
            let Some(class) = ty.class_name() else { continue };
            let mut features = Features::default();
            features.add("candidate", hash(ty.category()));
            features.flag("own class", own_class.as_ref() == Some(ty));
            features.flag(
                "base of own class",
                own_class.as_ref().and_then(|own| self.base_instance(own)).as_ref() == Some(ty),
            );
            if let Type::Instance(class) = *ty {
                let is_exported = class.parent_if(Kind::Export).is_some();
                features.add(
                    "class",
                    u32::from(class.child_of_kind(Kind::Extends).is_some())
                        + 2 * u32::from(is_exported)
                        + 4 * u32::from(class.kind().is_class()),
                );
            }
            self.describe_support(ty, flow_count, &mut features);
            for (tag, members) in [("has own members", &own), ("has carried members", &carried)] {
                let found =
                    members.iter().filter(|&&member| self.rules.has_member(ty, member)).count();
                features
                    .add(tag, combine(found.min(5) as u32, (members.len() - found).min(2) as u32));
            }
            if fitting.iter().any(|&class| Type::Instance(class) == *ty) {
                features.count("fits among", fitting.len());
            }
            if let Some(name) = name {
                let (wanted, given): (Vec<_>, Vec<_>) =
                    (sub_words(name.value().as_str()).collect(), sub_words(class).collect());
                let shared = given.iter().filter(|word| wanted.contains(word)).count();
                features.about(
                    "name match",
                    name,
                    combine(
                        combine(shared.min(3) as u32, (given.len() - shared).min(2) as u32),
                        u32::from(wanted.last() == given.last()),
                    ),
                );
            }
            let code = if let Type::Instance(class) = *ty { class } else { root.code() };
            let link = Link::new(Edge::Candidate, Subject::Field(code));
            self.drafts.push(Draft {
                link,
                parent: 0,
                depth: 1,
                features,
                fact: ty.clone(),
                guess: None,
                is_same_value: false,
                class: Some((class, *purpose)),
            });
        }
    }

    /// Which nodes have the class, or a subclass, as their type.
    fn describe_support(&mut self, ty: &Type<'w>, nodes: usize, features: &mut Features) {
        let (mut own, mut others) = (0, 0);
        for index in 0..nodes {
            let Draft {
                is_same_value: true, ref fact, depth, link: Link { edge, detail, .. }, ..
            } = self.drafts[index]
            else {
                continue;
            };
            let fact = fact.clone();
            for part in fact.parts().iter().filter(|part| part.is_known()) {
                let is_own = part.class_name() == ty.class_name();
                let relation = if is_own {
                    Some("support")
                } else {
                    self.base_instance(part).filter(|base| base == ty).map(|_| "subclass support")
                };
                if let Some(tag) = relation {
                    let whole =
                        u32::from(fact.parts().len() > 1) + u32::from(fact.sole_part().is_none());
                    features.add(
                        tag,
                        combine(
                            combine(
                                hash(edge.name()),
                                if edge == Edge::Argument { detail } else { 0 },
                            ),
                            combine(depth.min(3).into(), whole),
                        ),
                    );
                }
                *if is_own { &mut own } else { &mut others } += 1;
            }
        }
        features.0.sort_unstable();
        features.0.dedup();
        features.count("supporters", own);
        features.count("opponents", others);
    }

    fn base_instance(&mut self, instance: &Type<'w>) -> Option<Type<'w>> {
        let Type::Instance(class) = *instance else { return None };
        let base = self.rules.base_of(class)?;
        Some(self.rules.instance_of(&base))
    }
}

/// Whether a person would write the name as a type.
fn is_nameable(ty: &Type, name: &str) -> bool {
    match *ty {
        Type::Instance(_) => name.trim_start_matches('_').starts_with(char::is_uppercase),
        _ => {
            name != "Object"
                && library::entries(library::GLOBALS, name)
                    .any(|entry| entry.kind == MemberKind::Class)
        }
    }
}
