//! Which declaration a name refers to.

use std::ops::Range;

use phog_syntax::{Flags, Kind, NodeId, Role, Symbol};
use rustc_hash::FxHashMap;

use crate::{Code, Module};

pub struct Declaration {
    pub name: Symbol,
    pub binding: NodeId,
    /// The nodes that can see it.
    pub scope: Range<NodeId>,
    is_value: bool,
    is_type: bool,
    /// The index of the previous declaration of the same name.
    previous: Option<u32>,
}

/// TypeScript lets a value and a type share a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Value,
    Type,
}

pub(crate) struct Scopes {
    declarations: Vec<Declaration>,
    last: FxHashMap<Symbol, u32>,
}

impl Declaration {
    pub fn has(&self, meaning: Meaning) -> bool {
        if meaning == Meaning::Value { self.is_value } else { self.is_type }
    }
}

impl Scopes {
    pub fn new(module: &Module) -> Scopes {
        let mut scopes = Scopes { declarations: Vec::new(), last: FxHashMap::default() };
        for binding in module.root().and_descendants().filter(|node| node.kind() == Kind::Binding) {
            use Kind::*;
            let declaration = declaration_of(binding);
            let kind = declaration.kind();
            scopes.declarations.push(Declaration {
                name: binding.value(),
                binding: binding.id(),
                scope: scope_of(declaration).subtree(),
                is_value: !matches!(kind, Interface | TypeAlias | TypeParameter),
                is_type: !matches!(
                    kind,
                    Declarator
                        | Parameter
                        | Catch
                        | ForIn
                        | ForOf
                        | FunctionDeclaration
                        | Function
                        | Signature
                ),
                previous: scopes.last.insert(binding.value(), scopes.declarations.len() as u32),
            });
        }
        scopes
    }

    pub fn all(&self) -> &[Declaration] {
        &self.declarations
    }

    fn named(&self, name: Symbol) -> impl Iterator<Item = &Declaration> {
        let at = |index: u32| &self.declarations[index as usize];
        std::iter::successors(self.last.get(&name).copied().map(at), move |declaration| {
            declaration.previous.map(at)
        })
    }
}

/// The binding that `name` means at `at`.
pub fn resolve(at: Code<'_>, name: Symbol, meaning: Meaning) -> Option<Code<'_>> {
    let visible = at
        .owner()
        .scopes()
        .named(name)
        .filter(|declaration| declaration.scope.contains(&at.id()) && declaration.has(meaning));
    // Of several in one scope the first counts, unless it is only an overload's signature.
    let is_overload = |binding| at.to(binding).parent_if(Kind::Signature).is_some();
    let innermost = visible.min_by_key(|declaration| {
        (declaration.scope.len(), is_overload(declaration.binding), declaration.binding)
    });
    innermost.map(|declaration| at.to(declaration.binding))
}

/// The identifiers that read or assign a binding, in the order of the text.
pub fn references(binding: Code<'_>) -> Vec<Code<'_>> {
    let (module, name) = (binding.owner(), binding.value());
    let scope = scope_of(declaration_of(binding)).subtree();
    let is_inner = |other: &&Declaration| {
        other.is_value
            && other.scope != scope
            && scope.contains(&other.scope.start)
            && other.scope.end <= scope.end
    };
    let shadows: Vec<_> = module.scopes().named(name).filter(is_inner).collect();
    let in_scope = module
        .occurrences(name)
        .skip_while(|node| node.id() >= scope.end)
        .take_while(|node| node.id() >= scope.start);
    let mut found: Vec<_> = in_scope
        .filter(|node| {
            node.kind() == Kind::Identifier
                && !shadows.iter().any(|shadow| shadow.scope.contains(&node.id()))
        })
        .collect();
    found.reverse();
    found
}

/// The node that declares a binding, past any pattern that the binding is part of.
pub fn declaration_of(binding: Code<'_>) -> Code<'_> {
    use Kind::*;
    let is_pattern = |node: &Code| {
        matches!(node.kind(), ObjectPattern | ArrayPattern | PatternPair | Defaulted | Rest)
    };
    binding.ancestors().find(|node| !is_pattern(node)).unwrap_or(binding)
}

/// Whether the binding is a whole parameter, and not a part unpacked from one.
pub fn is_parameter(binding: Code<'_>) -> bool {
    binding.parent_if(Kind::Parameter).is_some()
}

/// Whether a binding can be renamed without a look beyond its function.
pub fn is_local(binding: Code<'_>) -> bool {
    let declaration = declaration_of(binding);
    matches!(declaration.kind(), Kind::Parameter | Kind::Catch)
        || declaration
            .ancestors()
            .any(|node| node.kind().is_function() || node.kind() == Kind::StaticBlock)
}

fn scope_of(declaration: Code<'_>) -> Code<'_> {
    use Kind::*;
    let hoists = declaration.has(Flags::HOISTS) || declaration.parent_if(Var).is_some();
    let scope = match declaration.kind() {
        _ if hoists => declaration.ancestors().find(|node| {
            node.kind().is_function() || matches!(node.kind(), StaticBlock | Namespace)
        }),
        Function | Class | Catch | ForIn | ForOf => Some(declaration),
        // In a function's head that is left unclosed, the parameters belong to whatever the parser made of it.
        Parameter | TypeParameter => declaration.ancestors().nth(1),
        _ => declaration
            .ancestors()
            .find(|node| matches!(node.kind(), Block | For | SwitchBody))
            .map(|block| {
                // A function's parameters and the top of its body are one scope.
                block
                    .parent()
                    .filter(|parent| parent.kind().is_function() && block.role() == Role::Body)
                    .unwrap_or(block)
            }),
    };
    scope.unwrap_or(declaration.to(0))
}
