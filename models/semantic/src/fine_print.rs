//! What a written type says beyond [`Type`], which has no `null`, no literals and no `readonly`.

use phog_syntax::{Flags, Kind, Role, Symbol, symbol};

use crate::{
    Code, Meaning, Rules, Type, Written, argument_of, assignment_to, declaration_of,
    imports::imported_name,
    library, parameters, resolve,
    type_text::{signature_parts, split_outside_brackets},
    written::{is_marked_optional, typedef},
    written_type,
};

#[derive(Default)]
pub struct FinePrint<'w> {
    pub has_null: bool,
    pub has_undefined: bool,
    /// The strings that it names.
    pub literals: Vec<&'w str>,
    /// Whether it takes fewer values than its [`Type`]: literals, a tuple, an enum or a type parameter.
    pub is_narrower: bool,
    /// Whether its [`Type`] is no good name for it: it is `unknown`, read-only or an enum's member.
    pub is_special: bool,
}

impl<'w> Rules<'w> {
    /// Of the type that is written for what an expression reads or calls.
    pub fn fine_print(&mut self, expression: Code<'w>) -> FinePrint<'w> {
        let mut print = FinePrint::default();
        self.note_expression(expression, &mut print);
        print
    }

    /// Of the type that is written for the place where an expression goes.
    pub fn expected_fine_print(&mut self, expression: Code<'w>) -> FinePrint<'w> {
        let mut print = FinePrint::default();
        self.note_destination(expression.wrapped(), &mut print);
        print
    }

    fn note_expression(&mut self, expression: Code<'w>, print: &mut FinePrint<'w>) -> Option<()> {
        match expression.kind() {
            Kind::Identifier => {
                let declaration =
                    resolve(expression, expression.value(), Meaning::Value)?.parent()?;
                print.is_special |= declaration.kind() == Kind::Catch;
                let is_data = matches!(declaration.kind(), Kind::Parameter | Kind::Declarator);
                self.note_declaration(is_data.then_some(declaration)?, print).or_else(|| {
                    let value = declaration
                        .child(Role::Value)
                        .filter(|_| declaration.parent_if(Kind::Const).is_some())?;
                    self.step(|rules| rules.note_expression(value, print))?
                })
            }
            // `as const` has no type to name.
            Kind::Cast | Kind::Call
                if expression.children().count() == 1 || expression.name() == symbol!("freeze") =>
            {
                print.is_special |= self.type_of(expression).category() == "Array";
                Some(())
            }
            Kind::Member => {
                let object = self.type_of(expression.first_child()?);
                print.is_special |=
                    matches!(object, Type::Shape(owner) if owner.kind() == Kind::Enum);
                self.note_member(&object, expression.name(), print)
            }
            Kind::Call => match *self.type_of(expression.first_child()?).sole_part()? {
                Type::Function(function) => self.note_declaration(function, print),
                Type::Builtin(signature, _) => {
                    self.note_text(signature_parts(signature)?.1, None, print)
                }
                _ => None,
            },
            Kind::Cast => self.note_declaration(expression, print),
            Kind::Paren => self.note_expression(expression.first_child()?, print),
            _ => None,
        }
    }

    fn note_destination(&mut self, value: Code<'w>, print: &mut FinePrint<'w>) -> Option<()> {
        let parent = value.parent()?;
        match (parent.kind(), value.role()) {
            (Kind::Arguments, _) => {
                let (call, index) = argument_of(value)?;
                let callee = self.type_of(call.first_child()?);
                let parameter = parameters(self.function_of(&callee)?).nth(index)?;
                self.note_declaration(parameter, print)
            }
            (Kind::Declarator | Kind::Field | Kind::Parameter, Role::Value) => {
                self.note_declaration(parent, print)
            }
            (Kind::Return, _) => self.note_declaration(
                value.ancestors().find(|outer| outer.kind().is_function())?,
                print,
            ),
            (Kind::Assign, Role::Right) => self.note_expression(parent.first_child()?, print),
            (Kind::Pair, Role::Value) => {
                let object = self.expected_type(parent.parent()?)?;
                self.note_member(&object, parent.name(), print)
            }
            (Kind::JsxAttribute, _) => {
                let component = self.type_of(parent.parent()?.first_child()?);
                let properties = self.parameter_type(&component, 0)?;
                self.note_member(&properties, parent.name(), print)
            }
            (Kind::Ternary, Role::Consequence | Role::Alternative) => {
                self.note_destination(parent.wrapped(), print)
            }
            _ => None,
        }
    }

    fn note_member(
        &mut self,
        object: &Type<'w>,
        name: Symbol,
        print: &mut FinePrint<'w>,
    ) -> Option<()> {
        let definition =
            self.members_named(object, name).into_iter().find_map(|member| member.definition);
        match definition.and_then(Code::parent) {
            Some(holder) => self.note_declaration(assignment_to(holder).unwrap_or(holder), print),
            None => {
                let owner = object.sole_part()?;
                let mut entry = |name| Some(self.library_entry(owner, name)?.0);
                let entry = entry(name.as_str()).or_else(|| entry(library::ANY_KEY))?;
                self.note_text(entry.ty, None, print)
            }
        }
    }

    /// `None` if no type is written for it.
    fn note_declaration(&mut self, declaration: Code<'w>, print: &mut FinePrint<'w>) -> Option<()> {
        self.declared_type(declaration)?;
        let is_optional = declaration.has(Flags::OPTIONAL) || is_marked_optional(declaration);
        print.has_undefined |= is_optional && declaration.child(Role::Value).is_none();
        match written_type(declaration)? {
            Written::Annotation(node) => self.note_node(node, print),
            Written::Doc(text) => self.note_text(text, Some(declaration), print),
        };
        Some(())
    }

    /// `node` is a type, or what declares, imports or exports one.
    fn note_node(&mut self, node: Code<'w>, print: &mut FinePrint<'w>) -> Option<()> {
        use Kind::*;
        // The word `readonly` marks the node around the type.
        print.is_special |= node.parent().is_some_and(|outer| outer.has(Flags::FIELD));
        let next = match node.kind() {
            UnionType | LiteralType => {
                node.children().for_each(|part| _ = self.note_node(part, print));
                return None;
            }
            Null => return self.note_text("null", None, print),
            Undefined => return self.note_text("undefined", None, print),
            TypeName | Identifier => {
                return self.note_text(node.value().as_str(), Some(node), print);
            }
            String | Number | True | False | TupleType | Enum | TypeParameter | OtherType => {
                print.literals.extend((node.kind() == String).then(|| node.value().as_str()));
                print.is_narrower = true;
                return None;
            }
            GenericType => node.first_child()?,
            TypeAlias => node.child(Role::Value)?,
            ImportSpecifier | ExportSpecifier if imported_name(node).is_some() => {
                declaration_of(self.imported_definition(node)?)
            }
            ExportSpecifier => node.first_child()?,
            _ => return None,
        };
        self.step(|rules| rules.note_node(next, print))?
    }

    /// The names in the text are looked up at `at`. Those of the library table have no such place.
    fn note_text(
        &mut self,
        text: &'w str,
        at: Option<Code<'w>>,
        print: &mut FinePrint<'w>,
    ) -> Option<()> {
        let text = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
        for part in split_outside_brackets(text, '|').filter(|_| signature_parts(text).is_none()) {
            print.has_null |= part == "null" || part.len() > 1 && part.starts_with('?');
            print.has_undefined |= part == "undefined" || part.ends_with('=');
            print.is_special |=
                part == "unknown" || part.starts_with("readonly ") || part.starts_with("ReadonlyA");
            print.is_narrower |=
                part.starts_with(|first: char| "'\"[".contains(first) || first.is_ascii_digit());
            print.literals.extend(
                part.strip_prefix(['\'', '"']).and_then(|rest| rest.strip_suffix(['\'', '"'])),
            );
            let Some(at) = at else { continue };
            let name = Symbol::new(part);
            self.step(|rules| match resolve(at, name, Meaning::Type) {
                Some(binding) => rules.note_node(declaration_of(binding), print),
                None => rules.note_text(typedef(at, name)?, Some(at), print),
            });
        }
        Some(())
    }
}
