//! The members that are used on a place, and the built-in types that have them.

use phog_semantic::{COMMON_TYPES, Code, Type, fitting_entries, used_members, uses_of};
use phog_syntax::{Symbol, hash};

use super::{
    Edge,
    builder::{Builder, Subject},
    features::combine,
};
use crate::label::{self, LABELS};

const MOST_MEMBERS: usize = 12;
/// People give these members of their own.
const EXTENSIBLE: [&str; 2] = ["Error", "Uint8Array"];
const ON_EVERY_OBJECT: [&str; 3] = ["toString", "constructor", "hasOwnProperty"];

/// How the commonest built-in types fit the members used on the place itself, by their labels.
#[derive(Default)]
pub(super) struct BuiltInFit {
    /// The only one that has them all.
    pub only: Option<&'static str>,
    pub unfit: Vec<&'static str>,
}

impl<'w> Builder<'_, 'w> {
    /// Returns the members used on the place itself; and those, with the ones used where its value flows.
    pub(super) fn describe_members(&mut self) -> (Vec<Symbol>, Vec<Symbol>) {
        let (carried, own) = self.members_used();
        let fitting = self.describe_fit("own members fit", &carried[..own]);
        self.describe_fit("carried members fit", &carried);
        self.drafts[0].features.count("members used", own);

        let label =
            |owner: &&str| LABELS.iter().copied().find(|label| label.eq_ignore_ascii_case(owner));
        let is_unfit =
            |owner: &&&str| own > 0 && !fitting.contains(owner) && !EXTENSIBLE.contains(owner);
        self.built_in_fit = BuiltInFit {
            only: fitting.first().filter(|_| fitting.len() == 1).and_then(label),
            unfit: COMMON_TYPES.iter().filter(is_unfit).filter_map(label).collect(),
        };
        // Where the rules are sure of the type, a member that it lacks is the author's own doing.
        let known = label::of_type(&self.drafts[0].fact)
            .filter(|_| !self.drafts[0].fact.parts().contains(&Type::Unknown));
        self.built_in_fit.unfit.retain(|&label| Some(label) != known);
        let names: Vec<Symbol> = carried.into_iter().map(Code::value).collect();
        (names[..own].to_vec(), names)
    }

    /// Which of the types have all of these members: each by itself, and all as a set.
    fn describe_fit(&mut self, tag: &str, members: &[Code<'w>]) -> Vec<&'static str> {
        let mut fitting = if members.is_empty() { Vec::new() } else { COMMON_TYPES.to_vec() };
        for &name in members.iter().filter(|name| !ON_EVERY_OBJECT.contains(&name.value().as_str()))
        {
            let owners: Vec<_> = fitting_entries(name).map(|entry| entry.owner).collect();
            fitting.retain(|owner| owners.contains(owner));
        }
        let features = &mut self.drafts[0].features;
        fitting.iter().for_each(|owner| features.add(tag, hash(owner)));
        let all = fitting.iter().fold(0, |all, owner| combine(all, hash(owner)));
        features.add(tag, combine(all, members.len().min(2) as u32));
        fitting
    }

    /// One use of each, those on the place itself first, and how many those are.
    fn members_used(&self) -> (Vec<Code<'w>>, usize) {
        let (mut names, mut own) = (Vec::<Code>::new(), 0);
        let holders = self.drafts.iter().filter(|draft| {
            draft.is_same_value
                && draft.depth <= 2
                && matches!(draft.link.edge, Edge::Root | Edge::FlowsTo | Edge::Reads)
        });
        for draft in holders {
            if let Subject::Variable(code) | Subject::Field(code) = draft.link.subject {
                for name in used_members(&uses_of(code)) {
                    if names.len() < MOST_MEMBERS
                        && names.iter().all(|other| other.value() != name.value())
                    {
                        names.push(name);
                    }
                }
            }
            own = if draft.depth == 0 { names.len() } else { own };
        }
        (names, own)
    }
}
