//! The places whose types are predicted.

use phog_semantic::{Code, is_parameter, written_type};
use phog_syntax::{Flags, Kind, Role, symbol};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlaceKind {
    Parameter,
    Return,
    Variable,
    /// Never hinted; the comparison with the thesis is made on these.
    Expression,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'w> {
    pub kind: PlaceKind,
    /// The binding, the function or the expression.
    pub node: Code<'w>,
}

impl PlaceKind {
    pub const ALL: [PlaceKind; 4] =
        [PlaceKind::Parameter, PlaceKind::Return, PlaceKind::Variable, PlaceKind::Expression];

    pub fn name(self) -> &'static str {
        ["parameter", "return", "variable", "expression"][self as usize]
    }
}

impl<'w> Place<'w> {
    /// The place that a binding or a function is.
    pub fn of(node: Code<'w>) -> Option<Place<'w>> {
        let kind = match node.kind() {
            Kind::Binding
                if is_parameter(node) && node.ancestors().nth(2)?.kind().is_function() =>
            {
                PlaceKind::Parameter
            }
            Kind::Binding
                if matches!(
                    node.parent()?.kind(),
                    Kind::Declarator
                        | Kind::ForOf
                        | Kind::PatternPair
                        | Kind::ArrayPattern
                        | Kind::Defaulted
                ) =>
            {
                PlaceKind::Variable
            }
            kind if kind.is_function() && node.child(Role::Parameters).is_some() => {
                PlaceKind::Return
            }
            _ => return None,
        };
        Some(Place { kind, node })
    }

    /// The node on which its type would be written.
    pub fn declaration(self) -> Code<'w> {
        match self.kind {
            PlaceKind::Parameter | PlaceKind::Variable => phog_semantic::declaration_of(self.node),
            PlaceKind::Return | PlaceKind::Expression => self.node,
        }
    }

    /// Where a hint goes: at the end of the name, or after the closing parenthesis.
    pub fn offset(self) -> u32 {
        self.node
            .child(Role::Parameters)
            .filter(|_| self.kind == PlaceKind::Return)
            .unwrap_or(self.node)
            .range()
            .end
    }

    /// Whether a type is written for it, or for the function that it belongs to as a whole.
    pub fn is_typed(self) -> bool {
        let function = match self.kind {
            PlaceKind::Return => Some(self.node),
            _ => self.declaration().parent_if(Kind::Parameters).and_then(Code::parent),
        };
        let holder = function
            .map(Code::wrapped)
            .filter(|function| matches!(function.role(), Role::Value | Role::Right))
            .and_then(Code::parent);
        let whole = function.is_some_and(|function| phog_semantic::has_function_type(function));
        written_type(self.declaration()).is_some()
            || whole
            || holder.and_then(written_type).is_some()
    }

    /// Whether a hint here would tell the reader something, and has a place to stand.
    pub fn wants_hint(self) -> bool {
        let node = self.node;
        let has_room = match self.kind {
            PlaceKind::Parameter => true,
            PlaceKind::Return => {
                let is_bare =
                    node.child(Role::Parameters).is_some_and(|list| list.has(Flags::IMPLIED));
                let is_constructor =
                    node.kind() == Kind::Method && node.name() == symbol!("constructor");
                !(is_bare || is_constructor || node.has(Flags::SETTER))
            }
            // In a pattern, `a: T` would read as renaming.
            PlaceKind::Variable => node.parent().is_some_and(|parent| match parent.kind() {
                Kind::Declarator => {
                    parent.child(Role::Value).is_none_or(|value| !is_obvious(value))
                }
                kind => kind == Kind::ForOf,
            }),
            PlaceKind::Expression => false,
        };
        has_room && !self.is_typed()
    }
}

fn is_obvious(value: Code) -> bool {
    use Kind::*;
    match value.kind() {
        String | Template | Number | True | False | Regex | Object | Array | New | Cast
        | JsxElement | JsxTag | Class | This => true,
        Unary => value.first_child().is_some_and(|operand| operand.kind() == Number),
        Call | Member => {
            value.and_descendants().take(3).any(|node| node.value() == symbol!("require"))
        }
        Paren => value.first_child().is_some_and(is_obvious),
        kind => kind.is_function(),
    }
}
