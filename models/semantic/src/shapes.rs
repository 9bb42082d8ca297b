//! Questions about a piece of syntax that several rules ask.

use phog_syntax::{Kind, Role, Symbol, symbol};

use crate::{Code, Meaning, is_local, is_parameter, resolve};

/// A function's parameters, without TypeScript's `this`.
pub fn parameters(function: Code<'_>) -> impl Iterator<Item = Code<'_>> {
    let all = function.child(Role::Parameters).into_iter().flat_map(Code::children);
    all.filter(|parameter| {
        parameter.kind() == Kind::Parameter && parameter.child_of_kind(Kind::This).is_none()
    })
}

/// A function's own `return` statements, or the expression that is an arrow's body.
pub fn returned_values(function: Code<'_>) -> Vec<Code<'_>> {
    let Some(body) = function.child(Role::Body) else { return Vec::new() };
    if body.kind() != Kind::Block {
        return vec![body];
    }
    let mut found = Vec::new();
    let mut id = body.id();
    while id < body.subtree().end {
        let node = body.to(id);
        if node.kind() == Kind::Return {
            found.push(node);
        }
        let holds_none = node.kind().is_function()
            || matches!(node.kind(), Kind::Return | Kind::ExpressionStatement | Kind::Declarator);
        id = if holds_none { node.subtree().end } else { id + 1 };
    }
    found
}

/// The name that a function or class is given: its own, or that of what it is assigned to.
pub fn function_name(function: Code<'_>) -> Option<Code<'_>> {
    let outer = function.wrapped();
    let holder = outer.parent().and_then(|parent| match (parent.kind(), outer.role()) {
        (Kind::Declarator | Kind::Pair | Kind::Field, Role::Value)
        | (Kind::Assign, Role::Right) => parent.name_node(),
        _ => None,
    });
    holder
        .filter(|name| name.kind() != Kind::Property || name.value() != symbol!("exports"))
        .or_else(|| function.child(Role::Name))
}

/// The assignment that has `target` on its left.
pub fn assignment_to(target: Code<'_>) -> Option<Code<'_>> {
    target.parent_if(Kind::Assign).filter(|_| target.role() == Role::Left)
}

/// What the definition of a variable or member gives it: `b` in `a = b`, `x.a = b` and `{a: b}`, or the method `a() {}`.
pub fn assigned_value(name: Code<'_>) -> Option<Code<'_>> {
    let parent = name.parent()?;
    match parent.kind() {
        Kind::Declarator | Kind::Pair | Kind::Field | Kind::Parameter => parent.child(Role::Value),
        Kind::Method
        | Kind::FunctionDeclaration
        | Kind::Function
        | Kind::ClassDeclaration
        | Kind::Class => Some(parent),
        Kind::Member | Kind::Subscript if name.role() != Role::Object => {
            assignment_to(parent)?.child(Role::Right)
        }
        _ => assignment_to(name)?.child(Role::Right),
    }
}

/// The call or `new` that an expression is an argument of, and which argument it is.
pub fn argument_of(expression: Code<'_>) -> Option<(Code<'_>, usize)> {
    let outer = expression.wrapped();
    Some((outer.parent_if(Kind::Arguments)?.parent()?, outer.index()))
}

pub fn argument(call: Code<'_>, index: usize) -> Option<Code<'_>> {
    call.child(Role::Arguments)?.children().nth(index)
}

/// The property of `a.b`, or the string of `a["b"]`.
pub fn accessed_name(access: Code<'_>) -> Option<Code<'_>> {
    let is_access = matches!(access.kind(), Kind::Member | Kind::Subscript);
    access.last_child().filter(|name| {
        is_access
            && matches!(name.kind(), Kind::Property | Kind::String)
            && name.role() != Role::Object
    })
}

/// Whether the expression is `object.property`, where `object` is not the name of a local.
pub fn is_access(expression: Code<'_>, object: Symbol, property: Symbol) -> bool {
    accesses(expression, property)
        && expression.first_child().is_some_and(|first| is_global(first, object))
}

/// Whether the expression reads this property of anything.
pub fn accesses(expression: Code<'_>, property: Symbol) -> bool {
    accessed_name(expression).is_some_and(|name| name.value() == property)
}

/// Whether the node is this name, and no local's. Rules must not hang on what a local is called.
pub fn is_global(node: Code<'_>, name: Symbol) -> bool {
    node.kind() == Kind::Identifier
        && node.value() == name
        && !resolve(node, name, Meaning::Value).is_some_and(is_local)
}

/// The function that a binding is a whole parameter of, and which one it is.
pub fn parameter_position(binding: Code<'_>) -> Option<(Code<'_>, usize)> {
    let function = binding.ancestors().nth(2).filter(|_| is_parameter(binding))?;
    Some((
        function,
        parameters(function).position(|parameter| binding.parent() == Some(parameter))?,
    ))
}

/// Whether a string names a module.
pub fn is_specifier(string: Code<'_>) -> bool {
    let callee = argument_of(string).and_then(|(call, _)| call.first_child());
    string.role() == Role::Source
        || callee.is_some_and(|callee| {
            callee.kind() == Kind::DynamicImport || is_global(callee, symbol!("require"))
        })
}
