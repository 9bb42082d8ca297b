//! Finds the type that is written for a declaration, and works out what an annotation stands for.

use std::ops::Range;

use phog_syntax::{DocTag, Kind, Role, Symbol, Tag, symbol};

use crate::{
    Code, Meaning, Rules, Type, declaration_of,
    imports::imported_name,
    library, resolve,
    rules::Question,
    type_text::{Names, basic_type},
};

#[derive(Clone, Copy)]
pub enum Written<'w> {
    /// A type in the tree.
    Annotation(Code<'w>),
    Doc(&'w str),
}

impl Written<'_> {
    /// Where its text is, unless it is in a comment.
    pub fn range(self) -> Option<Range<u32>> {
        match self {
            Written::Annotation(node) => Some(node.range()),
            Written::Doc(_) => None,
        }
    }
}

/// What is written for a parameter, declarator, field, pair, assignment or cast, or for what a function returns.
pub fn written_type(declaration: Code<'_>) -> Option<Written<'_>> {
    if declaration.kind() == Kind::Cast {
        let ty = declaration
            .child_of_kind(Kind::TypeArguments)
            .and_then(Code::first_child)
            .or_else(|| declaration.children().nth(1));
        return ty.map(Written::Annotation);
    }
    if let Some(annotation) = declaration.child(Role::Type) {
        return Some(Written::Annotation(if annotation.kind() == Kind::Annotation {
            annotation.first_child()?
        } else {
            annotation
        }));
    }
    doc_tag_for(declaration).map(|doc| Written::Doc(&doc.written))
}

/// Whether a parameter's JSDoc has its name in square brackets.
pub(crate) fn is_marked_optional(declaration: Code) -> bool {
    doc_tag_for(declaration).is_some_and(|doc| doc.is_optional)
}

/// The text of a `@typedef` in the file of `at`.
pub(crate) fn typedef(at: Code<'_>, name: Symbol) -> Option<&str> {
    let mut tags = at.owner().tree().comments().iter().flat_map(|comment| comment.tags());
    tags.find(|doc| doc.tag == Tag::Typedef && doc.name == name).map(|doc| &*doc.written)
}

fn doc_tag_for(declaration: Code<'_>) -> Option<&DocTag> {
    let tag = |node, tag, name| docs_of(node).iter().find(|doc| doc.tag == tag && doc.name == name);
    match declaration.kind() {
        Kind::Parameter => tag(declaration, Tag::Type, Symbol::NONE).or_else(|| {
            let name = declaration
                .child_of_kind(Kind::Rest)
                .and_then(Code::first_child)
                .or(declaration.child(Role::Name))?;
            tag(declaration.ancestors().nth(1)?, Tag::Param, name.value())
        }),
        kind if kind.is_function() => tag(declaration, Tag::Returns, Symbol::NONE),
        _ => tag(declaration, Tag::Type, Symbol::NONE),
    }
}

/// A node, and those around it whose JSDoc counts as its own.
pub fn doc_holders(node: Code<'_>) -> impl Iterator<Item = Code<'_>> {
    use Kind::*;
    std::iter::successors(Some(node), |inner| {
        // Of `const a = …, b = …`, only `a` has the statement's comment.
        let is_later = inner.kind() == Declarator && inner.previous_sibling().is_some();
        inner.parent().filter(|holder| {
            !is_later
                && matches!(
                    holder.kind(),
                    Declarator
                        | Const
                        | Let
                        | Var
                        | Export
                        | Assign
                        | ExpressionStatement
                        | Pair
                        | Field
                        | Paren
                )
        })
    })
}

fn docs_of(node: Code<'_>) -> &[DocTag] {
    doc_holders(node).map(Code::doc_tags).find(|tags| !tags.is_empty()).unwrap_or_default()
}

impl<'w> Rules<'w> {
    /// The type that is written for a declaration, if that is revealed.
    pub fn declared_type(&mut self, declaration: Code<'w>) -> Option<Type<'w>> {
        let written = self.revealed.shows(declaration).then(|| written_type(declaration))?;
        self.unwritten.extend(written.is_none().then_some(declaration));
        Some(match written? {
            Written::Annotation(node) => self.denoted_type(node),
            Written::Doc(text) => self.read_type(text, &Names::Scope(declaration)),
        })
    }

    /// The type that a type node stands for, or the declaration or export of a type.
    pub(crate) fn denoted_type(&mut self, node: Code<'w>) -> Type<'w> {
        self.remember(Question::Denoted, node, |rules| rules.denotation(node))
    }

    fn denotation(&mut self, node: Code<'w>) -> Option<Type<'w>> {
        use Kind::*;
        Some(match node.kind() {
            TypeName | Identifier if node.parent_if(ExportSpecifier).is_none() => {
                self.named_type(node.value().as_str(), Vec::new(), node)?
            }
            GenericType => {
                let arguments = node
                    .last_child()?
                    .children()
                    .map(|argument| self.denoted_type(argument))
                    .collect();
                let name = node.first_child()?;
                let generic = if name.kind() == TypeName {
                    self.named_type(name.value().as_str(), arguments, node)?
                } else {
                    self.denoted_type(name)
                };
                self.applied(generic, node)
            }
            QualifiedType => {
                let namespace = self.type_of(node.first_child()?);
                self.exported_type(&namespace, node.name())?
            }
            ArrayType => Type::array(self.denoted_type(node.first_child()?)),
            TupleType => Type::tuple(node.children().map(|element| self.denoted_type(element))),
            UnionType | IntersectionType => {
                node.children().map(|part| self.denoted_type(part)).collect()
            }
            FunctionType => Type::Function(node),
            ObjectType | Interface => Type::Shape(node),
            Class | ClassDeclaration => Type::Instance(node),
            LiteralType | TypeQuery => self.type_of(node.first_child()?),
            TypePredicate => Type::BOOLEAN,
            TypeAssertion => Type::Void,
            ThisType => Type::Instance(node.ancestors().find(|outer| outer.kind().is_class())?),
            Enum => node
                .child(Role::Body)?
                .first_child()?
                .child(Role::Value)
                .map_or(Type::NUMBER, |value| self.type_of(value)),
            TypeAlias => self.denoted_type(node.child(Role::Value)?),
            TypeParameter
                if let Some((_, value)) =
                    self.bindings.iter().find(|(variable, _)| *variable == node) =>
            {
                value.clone()
            }
            TypeParameter => self.denoted_type(node.children().nth(1)?.first_child()?),
            Binding => self.denoted_type(declaration_of(node)),
            Key | Identifier => self.denoted_type(node.parent()?),
            ImportClause | ImportSpecifier | ExportSpecifier => match imported_name(node) {
                Some((source, name)) => {
                    let module = self.imported(source);
                    self.exported_type(&module, name?)?
                }
                None => self.named_type(node.first_child()?.value().as_str(), Vec::new(), node)?,
            },
            _ => return None,
        })
    }

    pub(crate) fn exported_type(&mut self, module: &Type<'w>, name: Symbol) -> Option<Type<'w>> {
        let definitions =
            self.members_named(module, name).into_iter().filter_map(|member| member.definition);
        definitions.map(|definition| self.denoted_type(definition)).find(Type::is_known).or_else(
            || {
                let value = if name == symbol!("default") {
                    module.clone()
                } else {
                    self.member_type(module, name)
                };
                Some(if matches!(value, Type::Primitive(_)) {
                    value
                } else {
                    self.instance_of(&value)
                })
                .filter(Type::is_known)
            },
        )
    }

    pub(crate) fn named_type(
        &mut self,
        name: &str,
        mut arguments: Vec<Type<'w>>,
        at: Code<'w>,
    ) -> Option<Type<'w>> {
        if let Some(basic) = basic_type(name) {
            return Some(basic);
        }
        let symbol = Symbol::new(name);
        if let Some(binding) = resolve(at, symbol, Meaning::Type) {
            return Some(self.denoted_type(binding));
        }
        // In JSDoc a value that holds a class names it, and a comment may define a name.
        if let Some(binding) = resolve(at, symbol, Meaning::Value) {
            let class = self.type_of(binding);
            return Some(self.instance_of(&class));
        }
        if let Some(text) = typedef(at, symbol) {
            return Some(self.read_type(text, &Names::Scope(at)));
        }
        match name {
            "Partial" | "Readonly" | "Required" | "NonNullable" | "Omit" | "Pick" => {
                arguments.drain(..).next()
            }
            "Record" => Some(Type::Library("Record", arguments.into())),
            "String" | "Number" | "Boolean" => basic_type(&name.to_lowercase()),
            "object" => Some(Type::library("Object")),
            "function" => Some(Type::library("Function")),
            "array" => Some(Type::library("Array")),
            _ => Some(Type::Library(
                library::owner_named(name.trim_start_matches("Readonly"))?,
                arguments.into(),
            )),
        }
    }
}

/// Whether a function's JSDoc types it as a whole, with `@type`.
pub fn has_function_type(function: Code) -> bool {
    docs_of(function).iter().any(|doc| doc.tag == Tag::Type)
}
