//! The types of expressions, and the types that their surroundings expect.

use phog_syntax::{Flags, Kind, Role, symbol};

use crate::{
    Code, Meaning, Primitive, Rules, Side, Type, accessed_name, argument, argument_of,
    fitting_entries, library, parameters, resolve, returned_values,
    rules::Question,
    shapes::{accesses, is_access, is_global},
    this_owner,
    type_text::{Names, signature_parts},
};

/// How many elements of an array, or returns of a function, stand for all of them.
const SAMPLE: usize = 8;
const FARTHEST_GUARD: usize = 10;
/// The methods that nearly always give a string, whatever they are called on, if their arguments fit.
const GIVE_STRINGS: [&str; 12] = [
    "toString",
    "toFixed",
    "toISOString",
    "toLowerCase",
    "toUpperCase",
    "padStart",
    "padEnd",
    "trim",
    "substring",
    "substr",
    "charAt",
    "join",
];

impl<'w> Rules<'w> {
    /// The type of an expression, of a binding, or of the name in a member's definition.
    pub fn type_of(&mut self, node: Code<'w>) -> Type<'w> {
        use Kind::*;
        match node.kind() {
            String if node.role() == Role::Source => self.imported(node),
            String | Template => Type::STRING,
            Number if node.value().as_str().ends_with('n') => Type::Primitive(Primitive::BigInt),
            Number | Update => Type::NUMBER,
            True | False => Type::BOOLEAN,
            Null | Undefined => Type::Void,
            Regex => Type::library("RegExp"),
            Object | Enum | Namespace => Type::Shape(node),
            Function | FunctionDeclaration | Arrow | Method | Signature => Type::Function(node),
            Class | ClassDeclaration => Type::Class(node),
            _ => self.remember(Question::Value, node, |rules| rules.evaluate(node)),
        }
    }

    /// What calling the function gives.
    pub fn return_type(&mut self, function: Code<'w>) -> Type<'w> {
        self.remember(Question::Return, function, |rules| {
            if let Some(written) = rules.declared_type(function) {
                return Some(written);
            }
            function.child(Role::Body)?;
            if function.has(Flags::GENERATOR) {
                return Some(Type::library(if function.has(Flags::ASYNC) {
                    "AsyncGenerator"
                } else {
                    "Generator"
                }));
            }
            let values = returned_values(function);
            let returned = if values.is_empty() {
                Type::Void
            } else {
                rules.join_of(values.into_iter().take(SAMPLE))
            };
            Some(if function.has(Flags::ASYNC) {
                Type::Library("Promise", [returned.awaited()].into())
            } else {
                returned
            })
        })
    }

    /// The type that is written for the place where an expression goes, or that a built-in function takes there.
    pub fn expected_type(&mut self, expression: Code<'w>) -> Option<Type<'w>> {
        self.step(|rules| rules.expectation(expression))?.filter(Type::is_known)
    }

    /// What `for…of` gives.
    pub fn element_type(&mut self, iterable: &Type<'w>) -> Type<'w> {
        let element = |part: &Type<'w>| match *part {
            Type::Library("Map", _) => Type::tuple([part.argument(0), part.argument(1)]),
            Type::Library(name, _)
                if name.ends_with("Iterator")
                    || matches!(name, "Set" | "Iterable" | "Generator") =>
            {
                part.argument(0)
            }
            _ => self.library_member(part, ":index").unwrap_or(Type::Unknown),
        };
        iterable.parts().iter().map(element).collect()
    }

    pub(crate) fn join_of(&mut self, nodes: impl IntoIterator<Item = Code<'w>>) -> Type<'w> {
        nodes.into_iter().map(|node| self.type_of(node)).collect()
    }

    /// The type that a function of type `callee` asks for as an argument.
    pub(crate) fn parameter_type(&mut self, callee: &Type<'w>, index: usize) -> Option<Type<'w>> {
        match callee.sole_part()? {
            Type::Builtin(signature, arguments) => {
                let (parameters, _) = signature_parts(signature)?;
                // The table does not mark rest parameters, and the last one is the best guess for any that follow.
                Some(self.read_type(
                    parameters.take(index + 1).last()?,
                    &Names::Library(arguments, None),
                ))
            }
            library @ Type::Library(..) => {
                let signature = self
                    .library_member(library, ":call")
                    .or_else(|| self.library_member(library, ":new"))?;
                self.parameter_type(&signature, index)
            }
            callable => {
                let parameter = parameters(self.function_of(callable)?).nth(index)?;
                self.declared_type(parameter)
                    .filter(|_| parameter.child_of_kind(Kind::Rest).is_none())
            }
        }
    }

    fn evaluate(&mut self, node: Code<'w>) -> Option<Type<'w>> {
        use Kind::*;
        Some(match node.kind() {
            Binding => self.binding_type(node)?,
            Key | Property => self.definition_type(node),
            Identifier => self.identifier_type(node)?,
            This => match this_owner(node)? {
                (class, Side::Instances) => Type::Instance(class),
                (owner, Side::Own) => self.type_of(owner),
            },
            Super => {
                let (class, side) = this_owner(node)?;
                let base = self.base_of(class)?;
                if side == Side::Own || node.role() == Role::Callee {
                    base
                } else {
                    self.instance_of(&base)
                }
            }
            Array => Type::array(
                node.children().take(SAMPLE).map(|element| self.type_of(element)).collect(),
            ),
            Spread => {
                let spread = self.type_of(node.first_child()?);
                self.element_type(&spread)
            }
            Member | Subscript => {
                let object = self.type_of(node.first_child()?);
                match accessed_name(node) {
                    _ if is_access(node, symbol!("module"), symbol!("exports")) => {
                        self.module_value(node.owner())
                    }
                    Some(name) => self.member_type(&object, name.value()),
                    None => self.indexed_type(&object),
                }
            }
            Call => self.call_type(node)?,
            New => self.new_type(node)?,
            Await => self.type_of(node.first_child()?).awaited(),
            Return => node.first_child().map_or(Type::Void, |value| self.type_of(value)),
            Cast => self.declared_type(node).unwrap_or_else(|| self.type_of(node.unwrapped())),
            Paren | Sequence | JsxExpression => self.type_of(node.last_child()?),
            Ternary => self.join_of(node.children().skip(1)),
            Unary => match node.value().as_str() {
                "!" | "delete" => Type::BOOLEAN,
                "typeof" => Type::STRING,
                "void" => Type::Void,
                "-" => self.numeric_type([node.first_child()?]),
                _ => Type::NUMBER,
            },
            Assign if node.value() == symbol!("=") => self.type_of(node.child(Role::Right)?),
            Assign => self.operation_type(node.value().as_str().strip_suffix('=')?, node)?,
            Binary => self.operation_type(node.value().as_str(), node)?,
            NamespaceExport => self.imported(node.parent()?.child(Role::Source)?),
            _ => return None,
        })
    }

    fn operation_type(&mut self, operator: &str, node: Code<'w>) -> Option<Type<'w>> {
        let (left, right) = (node.child(Role::Left)?, node.child(Role::Right)?);
        Some(match operator {
            "==" | "!=" | "===" | "!==" | "<" | ">" | "<=" | ">=" | "in" | "instanceof" => {
                Type::BOOLEAN
            }
            "&&" => self.type_of(right),
            "||" | "??" => self.join_of([left, right]),
            "+" => {
                // The right side first: it is the short one of a long chain, and a string settles it.
                let right = self.type_of(right);
                let left = if right == Type::STRING { Type::STRING } else { self.type_of(left) };
                match (left.sole_part(), right.sole_part()) {
                    (Some(&Type::Primitive(Primitive::String)), _)
                    | (_, Some(&Type::Primitive(Primitive::String))) => Type::STRING,
                    _ => left.join(right),
                }
            }
            _ => self.numeric_type([right, left]),
        })
    }

    /// Numbers and big integers never mix, so the first operand that is known decides.
    fn numeric_type(&mut self, operands: impl IntoIterator<Item = Code<'w>>) -> Type<'w> {
        let big = Type::Primitive(Primitive::BigInt);
        let known = operands.into_iter().map(|operand| self.type_of(operand)).find(Type::is_known);
        if known.is_some_and(|ty| ty.sole_part() == Some(&big)) { big } else { Type::NUMBER }
    }

    fn identifier_type(&mut self, identifier: Code<'w>) -> Option<Type<'w>> {
        if let Some(source) = identifier
            .parent_if(Kind::ExportSpecifier)
            .and_then(|specifier| specifier.ancestors().nth(1)?.child(Role::Source))
        {
            return Some(self.import_named(source, identifier.value()));
        }
        match resolve(identifier, identifier.value(), Meaning::Value) {
            Some(binding) => Some(
                self.guarded_type(identifier, binding).unwrap_or_else(|| self.type_of(binding)),
            ),
            None if identifier.value() == symbol!("exports") => {
                Some(self.module_value(identifier.owner()))
            }
            None => {
                self.library_member(&Type::library(library::GLOBALS), identifier.value().as_str())
            }
        }
    }

    /// The type that an enclosing `typeof`, `instanceof` or `Array.isArray` test gives a variable.
    fn guarded_type(&mut self, identifier: Code<'w>, binding: Code<'w>) -> Option<Type<'w>> {
        let is_and = |node: Code| node.kind() == Kind::Binary && node.value() == symbol!("&&");
        let branches = identifier
            .and_ancestors()
            .take(FARTHEST_GUARD)
            .take_while(|node| node.id() > binding.id());
        let guarded = branches.filter(|node| {
            node.role() == Role::Consequence
                || node.role() == Role::Right && node.parent().is_some_and(is_and)
        });
        let mut tests: Vec<_> =
            guarded.filter_map(|branch| branch.parent()?.first_child()).collect();
        let is_it = |node: Code| {
            node.kind() == Kind::Identifier
                && resolve(node, node.value(), Meaning::Value) == Some(binding)
        };
        tests.reverse();
        while let Some(test) = tests.pop().map(Code::unwrapped) {
            let (Some(left), Some(right)) = (test.first_child(), test.last_child()) else {
                continue;
            };
            let is_equality = test.value() == symbol!("===") || test.value() == symbol!("==");
            if is_and(test) {
                tests.extend([left, right]);
            } else if test.value() == symbol!("instanceof") && is_it(left) {
                let class = self.type_of(right);
                return Some(self.instance_of(&class));
            } else if is_equality
                && left.value() == symbol!("typeof")
                && left.first_child().is_some_and(is_it)
                && right.kind() == Kind::String
            {
                return Primitive::named(right.value().as_str()).map(Type::Primitive);
            } else if is_access(left, symbol!("Array"), symbol!("isArray"))
                && right.first_child().is_some_and(is_it)
            {
                return Some(Type::library("Array"));
            }
        }
        None
    }

    fn indexed_type(&mut self, object: &Type<'w>) -> Type<'w> {
        let indexed = |part: &Type<'w>| match part {
            Type::Library("Record", _) => part.argument(1),
            _ => self.library_member(part, ":index").unwrap_or(Type::Unknown),
        };
        object.parts().iter().map(indexed).collect()
    }

    fn call_type(&mut self, call: Code<'w>) -> Option<Type<'w>> {
        let callee = call.first_child()?;
        let first = argument(call, 0);
        if callee.kind() == Kind::DynamicImport {
            return Some(Type::Library("Promise", [self.imported(first?)].into()));
        } else if is_global(callee, symbol!("require")) {
            return Some(self.imported(first?));
        } else if [symbol!("freeze"), symbol!("assign"), symbol!("create")]
            .into_iter()
            .any(|name| is_access(callee, symbol!("Object"), name))
        {
            let objects = self.join_of(call.child(Role::Arguments)?.children());
            return Some(if objects == Type::Void { Type::library("Object") } else { objects });
        } else if accesses(callee, symbol!("bind")) {
            return Some(self.type_of(callee.first_child()?));
        }
        let method = accessed_name(callee);
        let gives_string = |name: Code<'w>| {
            let is_separator = |first: Code| matches!(first.kind(), Kind::String | Kind::Template);
            GIVE_STRINGS.contains(&name.value().as_str())
                && fitting_entries(name).next().is_some()
                && (name.value() != symbol!("join") || first.is_none_or(is_separator))
        };
        let callee = self.type_of(callee);
        if !callee.is_known() && method.is_some_and(gives_string) {
            return Some(Type::STRING.join(Type::Unknown));
        } else if matches!(callee, Type::Builtin(..))
            && let Some(named) = self.named_result(call)
        {
            return Some(named);
        }
        let mut bindings = match callee.parts() {
            &[Type::Function(function)] => self.call_bindings(function, call),
            _ => Vec::new(),
        };
        bindings.extend_from_slice(callee.bindings());
        Some(self.under(bindings, |rules| {
            callee
                .parts()
                .iter()
                .map(|part| rules.result_of(part, first).unwrap_or(Type::Unknown))
                .collect()
        }))
    }

    pub(crate) fn result_of(
        &mut self,
        callee: &Type<'w>,
        first_argument: Option<Code<'w>>,
    ) -> Option<Type<'w>> {
        match callee {
            Type::Never => Some(Type::Never),
            &Type::Function(function) => Some(self.return_type(function)),
            Type::Builtin(signature, arguments) => {
                let (_, result) = signature_parts(signature)?;
                let callback = first_argument
                    .filter(|_| result.contains("$r"))
                    .map(|callback| self.type_of(callback));
                let mapped = callback.and_then(|callback| self.result_of(&callback, None));
                Some(self.read_type(result, &Names::Library(arguments, mapped)))
            }
            _ => {
                let signature = self.library_member(callee, ":call")?;
                self.result_of(&signature, first_argument)
            }
        }
    }

    fn new_type(&mut self, new: Code<'w>) -> Option<Type<'w>> {
        let class = self.type_of(new.first_child()?);
        Some(match (self.instance_of(&class), new.child_of_kind(Kind::TypeArguments)) {
            (Type::Library(name, _), Some(written)) if self.revealed.shows(new) => Type::Library(
                name,
                written.children().map(|argument| self.denoted_type(argument)).collect(),
            ),
            (instance, _) => self.applied(instance, new),
        })
    }

    /// What `new` makes of a class.
    pub fn instance_of(&mut self, class: &Type<'w>) -> Type<'w> {
        let instance = |part: &Type<'w>| match *part {
            Type::Class(class) | Type::Function(class) => Some(Type::Instance(class)),
            // A module that is a class with further exports attached.
            Type::Shape(_) => Some(Type::Never),
            _ => self
                .library_member(part, ":new")
                .and_then(|signature| self.result_of(&signature, None)),
        };
        class.parts().iter().map(instance).map(|ty| ty.unwrap_or(Type::Unknown)).collect()
    }

    fn expectation(&mut self, expression: Code<'w>) -> Option<Type<'w>> {
        if let Some((call, index)) = argument_of(expression) {
            let callee = self.type_of(call.first_child()?);
            let listener = (index == 1).then(|| self.named_listener(call)).flatten();
            return listener.or_else(|| self.parameter_type(&callee, index));
        }
        let outer = expression.wrapped();
        let parent = outer.parent()?;
        match (parent.kind(), outer.role()) {
            (Kind::Declarator | Kind::Field | Kind::Parameter, Role::Value) => {
                self.declared_type(parent)
            }
            (Kind::Return, _) | (Kind::Arrow, Role::Body) => {
                let function = outer.ancestors().find(|node| node.kind().is_function())?;
                Some(self.declared_type(function)?.awaited())
            }
            (Kind::Pair, Role::Value) => {
                let object = self.expected_type(parent.parent()?)?;
                Some(self.member_type(&object, parent.name()))
            }
            (Kind::Array, _) => Some(self.expected_type(parent)?.argument(0)),
            (Kind::Ternary, Role::Consequence | Role::Alternative) => self.expected_type(parent),
            _ => None,
        }
    }
}
