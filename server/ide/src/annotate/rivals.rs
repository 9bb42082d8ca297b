//! The other calls and functions that a parameter's type would have to agree with.

use phog_semantic::{
    Code, Rules, Type, argument, assigned_value, assignment_to, defining_class, function_name,
    parameters, references,
};
use phog_syntax::Kind;

use super::uses;

const NAMESAKES_READ: usize = 64;

/// Through `call`, `apply` or `bind`, or as the tag of a template, whose arguments the rules do not follow.
pub(super) fn is_called_indirectly(function: Code) -> bool {
    let name = function_name(function).filter(|name| name.kind() == Kind::Binding);
    name.into_iter().flat_map(references).filter_map(Code::parent).any(|outer| match outer.kind() {
        Kind::Member => {
            let has_arguments = outer.parent().is_some_and(|call| argument(call, 1).is_some());
            has_arguments && ["call", "apply", "bind"].contains(&outer.name().as_str())
        }
        kind => kind == Kind::Call && outer.child_of_kind(Kind::Template).is_some(),
    })
}

/// Whether its file assigns something else to the variable or the key that holds it.
pub(super) fn is_replaced(function: Code) -> bool {
    let targets = match function_name(function) {
        Some(name) if name.kind() == Kind::Binding => references(name),
        Some(name)
            if name.ancestors().nth(1).is_some_and(|holder| holder.kind() == Kind::Object) =>
        {
            name.owner()
                .occurrences(name.value())
                .filter_map(|other| other.parent_if(Kind::Member))
                .collect()
        }
        _ => Vec::new(),
    };
    targets.into_iter().any(|target| assignment_to(target).is_some())
}

/// Without annotations, a method may override one with fewer parameters, or that uses this one as another type.
pub(super) fn has_unlike_override<'w>(
    rules: &mut Rules<'w>,
    function: Code<'w>,
    index: usize,
    ty: &Type<'w>,
) -> bool {
    let name = function_name(function).filter(|name| name.value().as_str() != "constructor");
    let Some((name, class)) = name.and_then(|name| Some((name, defining_class(name)?))) else {
        return false;
    };
    let mut namesakes = rules.world.definitions(name.value(), name.owner()).take(NAMESAKES_READ);
    namesakes.any(|(definition, other)| {
        let method = assigned_value(definition)
            .filter(|&value| value.kind().is_function() && other != class);
        let Some(method) = method else { return false };
        let [own, other] = [class, other].map(Type::Instance);
        let overrides = rules.is_assignable(&own, &other);
        let peer = parameters(method)
            .nth(index)
            .and_then(|parameter| parameter.child_of_kind(Kind::Binding));
        overrides && parameters(method).count() < parameters(function).count()
            || (overrides || rules.is_assignable(&other, &own))
                && peer.is_some_and(|peer| !uses::fit(rules, &references(peer), ty))
    })
}
