//! Writes annotations in TypeScript's own syntax.

use phog_semantic::{Code, parameters};
use phog_syntax::{Flags, Kind, Role};
use phog_types::place::PlaceKind;

use super::{Insertion, Planned, has_default, insert, parenthesised};

pub(super) fn insertions(function: Code, plans: &[Planned]) -> Vec<Insertion> {
    let plan_of = |parameter| plans.iter().find(|plan| plan.place.declaration() == parameter);
    let is_optional = |parameter: Code| {
        parameter.has(Flags::OPTIONAL)
            || parameter.child(Role::Value).is_some()
            || parameter.child_of_kind(Kind::Rest).is_some()
    };
    let annotate = |Planned { place, ty, contract }: &Planned| {
        let parameter = place.declaration();
        if place.kind == PlaceKind::Return || parameter.child(Role::Value).is_some() {
            let spelled = contract.spell(ty, has_default(parameter));
            return insert(place.offset(), format!(": {spelled}"));
        }
        // No required parameter may follow an optional one.
        let mut later = parameters(function).skip_while(|&other| other != parameter);
        let can_be_optional = later.all(|other| {
            is_optional(other) || plan_of(other).is_some_and(|plan| plan.contract.is_left_out)
        });
        let mark = if can_be_optional && !parameter.has(Flags::OPTIONAL) { "?" } else { "" };
        insert(
            parameter.range().end,
            format!(
                "{mark}: {}",
                contract.spell(ty, can_be_optional || parameter.has(Flags::OPTIONAL))
            ),
        )
    };
    parenthesised(function, plans.iter().map(annotate).collect())
}
