//! Whether what is done with a value, here and where it goes next, would pass TypeScript's check for a type.

use std::iter::successors;

use phog_semantic::{
    Code, Primitive, Rules, Type, argument, argument_of, assigned_value, assignment_to, parameters,
    references, used_members, uses_of,
};
use phog_syntax::{Kind, Role};

/// How many variables, fields and callbacks a value is followed through.
const DEEPEST: u32 = 3;
const ON_EVERY_OBJECT: [&str; 4] = ["toString", "constructor", "valueOf", "hasOwnProperty"];
const ELEMENT_CALLBACKS: [&str; 8] =
    ["forEach", "map", "filter", "find", "findIndex", "some", "every", "flatMap"];

pub(super) fn fit<'w>(rules: &mut Rules<'w>, uses: &[Code<'w>], ty: &Type<'w>) -> bool {
    fit_within(rules, uses, ty, 0)
}

/// The `"x"` of `typeof used === "x"`.
pub(super) fn typeof_test(used: Code) -> Option<&'static str> {
    let operation = used.parent().filter(|operation| operation.value().as_str() == "typeof")?;
    Some(operation.parent_if(Kind::Binary)?.child_of_kind(Kind::String)?.value().as_str())
}

/// Where the member that an access reads is defined.
pub(super) fn definitions<'w>(
    rules: &mut Rules<'w>,
    access: Code<'w>,
) -> impl Iterator<Item = Code<'w>> + use<'w> {
    let object = access.first_child().map_or(Type::Unknown, |object| rules.type_of(object));
    rules.members_named(&object, access.name()).into_iter().filter_map(|member| member.definition)
}

fn fit_within<'w>(rules: &mut Rules<'w>, uses: &[Code<'w>], ty: &Type<'w>, depth: u32) -> bool {
    let mut has_member = |name: Code| {
        let is_empty = rules
            .members_named(ty, name.value())
            .iter()
            .filter_map(|member| member.definition)
            .any(is_declared_empty);
        !is_empty && ty.parts().iter().any(|part| rules.has_member(part, name.value()))
            || ON_EVERY_OBJECT.contains(&name.value().as_str())
    };
    depth > DEEPEST
        || !ty.is_known()
        || used_members(uses).into_iter().all(&mut has_member)
            && uses.iter().all(|used| {
                allows(rules, used.wrapped(), ty)
                    && goes_on(rules, used.wrapped(), ty, depth + 1).unwrap_or(true)
            })
}

fn allows<'w>(rules: &mut Rules<'w>, used: Code<'w>, ty: &Type<'w>) -> bool {
    let Some(parent) = used.parent() else { return true };
    match (parent.kind(), parent.value().as_str()) {
        (Kind::Binary, "instanceof") => {
            used.role() == Role::Right
                || !matches!(ty, Type::Primitive(_) | Type::Library("Array", _))
        }
        (Kind::Binary, "-" | "*" | "/" | "%" | "|" | "&" | "^" | "<<" | ">>" | ">>>")
        | (Kind::Update, _) => {
            matches!(ty, Type::Primitive(Primitive::Number | Primitive::BigInt))
        }
        (Kind::Member, _) if parent.name().as_str() == "push" && ty.argument(0).is_known() => {
            let pushed = parent.parent().and_then(|call| argument(call, 0));
            pushed
                .map(|value| rules.type_of(value))
                .is_none_or(|given| is_assignable(rules, &given, &ty.argument(0)))
        }
        (Kind::Unary, _) => match typeof_test(used) {
            Some("undefined") | None => true,
            Some("object") => !matches!(ty, Type::Primitive(_)),
            Some(name) => ty.parts().iter().any(|part| part.category().eq_ignore_ascii_case(name)),
        },
        (Kind::Arguments, _)
            if parent.parent().is_some_and(|call| call.name().as_str() == "isArray") =>
        {
            false
        }
        _ if rules.expected_fine_print(used).is_narrower => false,
        (Kind::Assign, "=")
            if let Some(wanted) =
                parent.first_child().and_then(|target| built_in_property(rules, target)) =>
        {
            is_assignable(rules, ty, &wanted)
        }
        _ => rules.expected_type(used).is_none_or(|expected| {
            expected.parts().contains(&Type::Unknown)
                || ty.parts().iter().all(|part| rules.is_assignable(part, &expected))
        }),
    }
}

fn built_in_property<'w>(rules: &mut Rules<'w>, access: Code<'w>) -> Option<Type<'w>> {
    let object = rules.type_of(access.first_child().filter(|_| access.kind() == Kind::Member)?);
    Some(rules.type_of(access))
        .filter(|ty| matches!((&object, ty), (Type::Library(..), Type::Primitive(_))))
}

/// Whether the places that take their type from this use fit it too. `None` where there are none.
fn goes_on<'w>(rules: &mut Rules<'w>, used: Code<'w>, ty: &Type<'w>, depth: u32) -> Option<bool> {
    let parent = used.parent()?;
    let element = rules.element_type(ty);
    let (onward, ty) = match (parent.kind(), used.role()) {
        (Kind::Declarator, Role::Value) => (references(parent.child_of_kind(Kind::Binding)?), ty),
        (Kind::Assign, Role::Right) => {
            let target = parent.first_child().filter(|target| target.kind() == Kind::Member)?;
            let is_cleared = uses_of(target)
                .into_iter()
                .filter_map(|access| {
                    successors(assignment_to(access), |link| {
                        link.child(Role::Right).filter(|_| link.kind() == Kind::Assign)
                    })
                    .last()
                })
                .any(is_absent);
            if definitions(rules, target)
                .any(|name| is_declared_empty(name) || name.kind() == Kind::Key && is_cleared)
            {
                return Some(false);
            }
            (uses_of(target), ty)
        }
        (Kind::ForOf, Role::Right) => (references(parent.child_of_kind(Kind::Binding)?), &element),
        (Kind::Subscript, Role::Object) => (vec![parent], &element),
        (Kind::Member, Role::Object) if ELEMENT_CALLBACKS.contains(&parent.name().as_str()) => {
            let callback = argument(parent.parent_if(Kind::Call)?, 0)?;
            (references(parameters(callback).next()?.child_of_kind(Kind::Binding)?), &element)
        }
        // A function without annotations takes anything, but tells by its uses what it is really given.
        (Kind::Arguments, _) => {
            let (call, index) = argument_of(used)?;
            let callee = rules.type_of(call.first_child()?);
            let uses = references(
                parameters(rules.function_of(&callee)?).nth(index)?.child_of_kind(Kind::Binding)?,
            );
            let is_general = |&used: &Code| {
                typeof_test(used).is_some()
                    || used.parent().is_some_and(|test| test.value().as_str() == "instanceof")
                    || argument_of(used).is_some_and(|(call, _)| call.name().as_str() == "isArray")
            };
            (Some(uses).filter(|uses| !uses.iter().any(is_general))?, ty)
        }
        _ => return None,
    };
    Some(fit_within(rules, &onward, ty, depth))
}

/// A member that is declared with `null` has that for its type: it takes only `any`, and has no members.
fn is_declared_empty(name: Code) -> bool {
    name.kind() == Kind::Key && assigned_value(name).is_some_and(is_absent)
}

pub(super) fn is_absent(value: Code) -> bool {
    matches!(value.kind(), Kind::Null | Kind::Undefined)
}

/// Whether all that the rules know of a value fits.
pub(super) fn is_assignable<'w>(
    rules: &mut Rules<'w>,
    given: &Type<'w>,
    wanted: &Type<'w>,
) -> bool {
    given.parts().iter().all(|part| !part.is_known() || rules.is_assignable(part, wanted))
}
