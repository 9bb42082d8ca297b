//! The names that can be seen from a hole.

use phog_semantic::{Code, Meaning, Rules, Type, assigned_value, declaration_of};
use phog_syntax::Kind;
use rustc_hash::FxHashSet;

use super::{ItemKind, Match};
use crate::view::Slot;

pub(super) struct Visible<'q> {
    pub binding: Code<'q>,
    pub kind: ItemKind,
    /// How many scopes with declarations lie between.
    pub distance: usize,
}

pub(super) fn meaning_of(slot: Slot) -> Meaning {
    if slot == Slot::Type { Meaning::Type } else { Meaning::Value }
}

/// The innermost declaration of each name that fits what is typed, and can stand at the hole.
pub(super) fn visible<'q>(
    rules: &mut Rules<'q>,
    hole: Code<'q>,
    slot: Slot,
    typed: &str,
) -> Vec<Visible<'q>> {
    let is_exported = hole.parent_if(Kind::ExportSpecifier).is_some();
    let mut declarations: Vec<_> = hole
        .owner()
        .declarations_around(hole.id())
        .filter(|declaration| is_exported || declaration.has(meaning_of(slot)))
        .collect();
    declarations.sort_by_key(|declaration| declaration.scope.len());
    let mut seen = FxHashSet::default();
    let scopes = declarations.chunk_by(|one, other| one.scope == other.scope).enumerate();
    let all = scopes.flat_map(|(distance, scope)| {
        scope.iter().map(move |declaration| (distance, hole.to(declaration.binding)))
    });
    let fitting = all.filter(|(_, binding)| {
        Match::of(typed, binding.value().as_str()).is_some() && seen.insert(binding.value())
    });
    // Reading a variable in its own initialiser throws, unless a function puts that off.
    let unfinished = hole
        .ancestors()
        .take_while(|outer| !outer.kind().is_function() && !outer.kind().is_class());
    let unfinished: Vec<_> = unfinished
        .filter(|outer| outer.kind() == Kind::Declarator && outer.parent_if(Kind::Var).is_none())
        .collect();
    let can_stand = |Visible { binding, kind, .. }: &Visible| match slot {
        Slot::Type => *kind != ItemKind::Function,
        // In lower case, JSX takes it for an element, unless a dot follows.
        Slot::Tag => {
            binding.value().as_str().starts_with(char::is_uppercase)
                || is_import(declaration_of(*binding))
        }
        _ => !binding.parent().is_some_and(|declarator| unfinished.contains(&declarator)),
    };
    fitting
        .map(|(distance, binding)| Visible { binding, kind: kind_of(rules, binding), distance })
        .filter(can_stand)
        .collect()
}

pub(super) fn is_import(declaration: Code) -> bool {
    declaration.ancestors().take(3).any(|outer| outer.kind() == Kind::Import)
}

fn kind_of<'q>(rules: &mut Rules<'q>, binding: Code<'q>) -> ItemKind {
    let declaration = declaration_of(binding);
    let value = assigned_value(binding)
        .filter(|_| declaration.kind() != Kind::Parameter)
        .map(|value| value.unwrapped().kind());
    let is_required = || {
        declaration
            .last_child()
            .is_some_and(|call| call.kind() == Kind::Call && call.name().as_str() == "require")
    };
    match declaration.kind() {
        _ if value.is_some_and(Kind::is_function) => ItemKind::Function,
        _ if value.is_some_and(Kind::is_class) => ItemKind::Class,
        Kind::Signature => ItemKind::Function,
        Kind::Interface | Kind::TypeAlias | Kind::TypeParameter => ItemKind::Interface,
        Kind::Enum => ItemKind::Enum,
        Kind::Namespace | Kind::NamespaceImport => ItemKind::Module,
        _ if is_import(declaration) || is_required() => imported_kind(rules, binding),
        _ if declaration.parent_if(Kind::Const).is_some() => ItemKind::Constant,
        _ => ItemKind::Variable,
    }
}

fn imported_kind<'q>(rules: &mut Rules<'q>, binding: Code<'q>) -> ItemKind {
    let definition = rules.imported_definition(declaration_of(binding));
    match definition.map(declaration_of).map(Code::kind) {
        Some(Kind::Interface | Kind::TypeAlias) => ItemKind::Interface,
        Some(Kind::Enum) => ItemKind::Enum,
        _ => match rules.type_of(binding).parts()[0] {
            Type::Function(_) | Type::Builtin(..) => ItemKind::Function,
            Type::Class(_) => ItemKind::Class,
            _ => ItemKind::Constant,
        },
    }
}
