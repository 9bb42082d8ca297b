//! The places that are left to TypeScript's own inference.

use phog_semantic::{Code, Rules, Type, argument_of, parameters};
use phog_syntax::{Flags, Kind, Role};
use phog_types::place::{Place, PlaceKind};

use super::{contract::results, uses::is_absent};

pub(super) fn is_inferred<'w>(rules: &mut Rules<'w>, place: Place<'w>, function: Code<'w>) -> bool {
    let has_own_type = if place.kind == PlaceKind::Return {
        // A written return type that differs from the inferred one causes errors, and helps nobody.
        let is_plain = !function.has(Flags::ASYNC)
            && !function.has(Flags::GENERATOR)
            && argument_of(function).is_none();
        // `a => …` has no place for one, and must not gain one with its parentheses.
        let may_be_bare = function.kind() == Kind::Arrow && parameters(function).count() == 1;
        !is_plain
            || may_be_bare
            || !rules.return_type(function).is_known()
            || is_inferred_more_finely(function)
            || !results(function).flatten().all(|value| is_evident(rules, value))
    } else {
        let says_nothing = |value: Code| {
            is_absent(value) || value.kind() == Kind::Array && value.first_child().is_none()
        };
        place.declaration().child(Role::Value).is_some_and(|default| !says_nothing(default))
    };
    has_own_type
        || function.wrapped().role() == Role::Callee
        || rules.expected_type(function).is_some()
}

/// Whether TypeScript may infer a union of literals or a type predicate, which `string` or `boolean` would lose.
fn is_inferred_more_finely(function: Code) -> bool {
    fn branches(value: Code<'_>) -> Vec<Code<'_>> {
        match value.unwrapped() {
            ternary if ternary.kind() == Kind::Ternary => {
                ternary.children().skip(1).flat_map(branches).collect()
            }
            other => vec![other],
        }
    }
    let narrows = |node: Code| {
        ["instanceof", "in", "isArray", "===", "!==", "==", "!="].contains(&node.value().as_str())
    };
    let mut values: Vec<_> = results(function).flatten().flat_map(branches).collect();
    values.retain(|&value| !is_absent(value));
    match values[..] {
        [test] => parameters(function).next().is_some() && test.and_descendants().any(narrows),
        _ => values.iter().all(|value| matches!(value.kind(), Kind::String | Kind::Number)),
    }
}

/// Whether an expression's own form tells its type, absent values included.
fn is_evident<'w>(rules: &mut Rules<'w>, value: Code<'w>) -> bool {
    match value.kind() {
        Kind::Paren => value.first_child().is_some_and(|inner| is_evident(rules, inner)),
        Kind::String
        | Kind::Template
        | Kind::Number
        | Kind::True
        | Kind::False
        | Kind::Null
        | Kind::Undefined
        | Kind::Unary
        | Kind::Update => true,
        Kind::Ternary => value.children().skip(1).all(|branch| is_evident(rules, branch)),
        // An operand of unknown type may make a sum a string.
        Kind::Binary if value.value().as_str() == "+" => {
            matches!(rules.type_of(value), Type::Primitive(_))
        }
        Kind::Binary => {
            !["||", "??", "&&"].contains(&value.value().as_str())
                || value.children().all(|side| is_evident(rules, side))
        }
        Kind::Call => value.first_child().is_some_and(|callee| {
            let is_chained = callee.and_descendants().any(|part| part.has(Flags::OPTIONAL));
            !is_chained
                && !matches!(rules.type_of(callee), Type::Function(_) | Type::Union(_))
                && matches!(rules.type_of(value), Type::Primitive(_))
        }),
        _ => false,
    }
}
