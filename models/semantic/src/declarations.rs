//! The types of variables, parameters and members, from what is written for them or flows into them.

use phog_syntax::{Flags, Kind, Role, symbol};

use crate::{
    Certainty, Code, Rules, Type, argument, argument_of, assigned_value, assignment_to,
    declaration_of, function_name, parameters, references,
};

const ASSIGNMENTS_READ: usize = 6;
const CALLERS_READ: usize = 3;
const DEEPEST_CALLERS: u32 = 2;

impl<'w> Rules<'w> {
    /// The type that a callback's parameter gets from the function that it is passed to.
    pub fn contextual_type(&mut self, parameter: Code<'w>) -> Option<Type<'w>> {
        let function = parameter.ancestors().nth(1)?;
        let index = parameters(function).position(|other| other == parameter)?;
        let expected = self.expected_type(function)?;
        self.parameter_type(&expected, index).filter(Type::is_known)
    }

    /// The types that a parameter gets where its function is handed over by name, as in `items.map(double)`, or
    /// implements an interface's method.
    pub fn handed_types(&mut self, function: Code<'w>, index: usize) -> Vec<Type<'w>> {
        let name = function_name(function).filter(|name| name.kind() == Kind::Binding);
        let handed =
            name.into_iter().flat_map(references).filter(|&used| argument_of(used).is_some());
        let mut expected: Vec<_> =
            handed.take(CALLERS_READ).filter_map(|used| self.expected_type(used)).collect();
        let class = function.parent_if(Kind::ClassBody).and_then(Code::parent);
        let clause = class.and_then(|class| class.child_of_kind(Kind::Implements));
        for interface in clause
            .filter(|&clause| self.revealed.shows(clause))
            .into_iter()
            .flat_map(Code::children)
        {
            let interface = self.denoted_type(interface);
            expected.push(self.member_type(&interface, function.name()));
        }
        expected
            .iter()
            .filter_map(|callee| self.parameter_type(callee, index))
            .filter(Type::is_known)
            .collect()
    }

    /// The value that a pattern, or a name in one, takes apart.
    pub fn unpacked_type(&mut self, pattern: Code<'w>) -> Option<Type<'w>> {
        let parent = pattern.parent()?;
        self.step(|rules| match parent.kind() {
            Kind::Declarator => rules
                .declared_type(parent)
                .or_else(|| Some(rules.type_of(parent.child(Role::Value)?))),
            Kind::Assign => Some(rules.type_of(parent.child(Role::Right)?)),
            Kind::Parameter => rules.declared_type(parent).or_else(|| rules.passed_type(parent)),
            Kind::ForIn => Some(Type::STRING),
            Kind::ForOf => {
                let iterable = rules.type_of(parent.child(Role::Right)?);
                Some(rules.element_type(&iterable).awaited())
            }
            Kind::Defaulted => Some(
                rules
                    .unpacked_type(parent)
                    .unwrap_or(Type::Unknown)
                    .join(rules.type_of(parent.child(Role::Right)?)),
            ),
            Kind::PatternPair => {
                let object = rules.unpacked_type(parent.parent()?)?;
                Some(rules.member_type(&object, parent.name()))
            }
            Kind::ArrayPattern => {
                let array = rules.unpacked_type(parent)?;
                let in_tuple = Some(array.argument(pattern.index() + 1)).filter(Type::is_known);
                let in_tuple = in_tuple.filter(|_| array.category() == "Array");
                Some(in_tuple.unwrap_or_else(|| rules.element_type(&array)))
            }
            Kind::Rest if parent.parent_if(Kind::ObjectPattern).is_some() => {
                rules.unpacked_type(parent.parent()?)
            }
            Kind::Rest => Some(
                rules.declared_type(parent.parent()?).unwrap_or_else(|| Type::library("Array")),
            ),
            _ => None,
        })?
    }

    pub(crate) fn binding_type(&mut self, binding: Code<'w>) -> Option<Type<'w>> {
        use Kind::*;
        let declaration = declaration_of(binding);
        match declaration.kind() {
            Declarator => Some(
                self.declared_type(binding.parent()?)
                    .unwrap_or_else(|| self.variable_type(binding, declaration)),
            ),
            Parameter | ForIn | ForOf => self.unpacked_type(binding),
            ImportClause | ImportSpecifier | NamespaceImport | ImportRequire => {
                self.import_type(declaration)
            }
            _ => Some(self.type_of(declaration)),
        }
    }

    /// The type that one definition gives a member. `name` is one of [`crate::Member::definition`].
    pub(crate) fn definition_type(&mut self, name: Code<'w>) -> Type<'w> {
        let Some(parent) = name.parent() else { return Type::Unknown };
        match parent.kind() {
            Kind::Method | Kind::Signature if parent.has(Flags::GETTER) => self.return_type(parent),
            Kind::Method | Kind::Signature if parent.has(Flags::SETTER) => Type::Never,
            Kind::Signature => Type::Function(parent),
            Kind::EnumBody => Type::NUMBER,
            Kind::ExportSpecifier => {
                parent.first_child().map_or(Type::Unknown, |local| self.type_of(local))
            }
            _ => self.declared_member_type(name).unwrap_or_else(|| {
                match assignment_to(parent).or_else(|| assigned_value(name)) {
                    Some(value) => self.type_of(value),
                    None => Type::Never,
                }
            }),
        }
    }

    /// The type written at a member's definition.
    pub(crate) fn declared_member_type(&mut self, name: Code<'w>) -> Option<Type<'w>> {
        let parent = name.parent()?;
        let is_data = matches!(parent.kind(), Kind::Field | Kind::Pair | Kind::Parameter);
        self.declared_type(if is_data { parent } else { assignment_to(parent)? })
    }

    fn variable_type(&mut self, binding: Code<'w>, declarator: Code<'w>) -> Type<'w> {
        let initial = match declarator.child(Role::Value) {
            Some(_) => self.unpacked_type(binding).unwrap_or(Type::Unknown),
            None => Type::Void,
        };
        let is_unfilled = initial == Type::array(Type::Never);
        if declarator.parent_if(Kind::Const).is_some() && !is_unfilled {
            return initial;
        }
        let changes = references(binding).into_iter().filter_map(|reference| {
            let pushed = || {
                argument(
                    reference
                        .parent_if(Kind::Member)
                        .filter(|member| member.name() == symbol!("push"))?
                        .parent_if(Kind::Call)?,
                    0,
                )
            };
            assignment_to(reference)
                .map(|assignment| (assignment, false))
                .or_else(|| Some((pushed().filter(|_| is_unfilled)?, true)))
        });
        let changed = |(value, is_element)| {
            if is_element { Type::array(self.type_of(value)) } else { self.type_of(value) }
        };
        initial.join(changes.take(ASSIGNMENTS_READ).map(changed).collect())
    }

    fn passed_type(&mut self, parameter: Code<'w>) -> Option<Type<'w>> {
        if let Some(contextual) = self.contextual_type(parameter) {
            return Some(contextual);
        }
        let default = parameter.child(Role::Value).map_or(Type::Void, |value| self.type_of(value));
        if matches!(default, Type::Primitive(_)) {
            return Some(default);
        }
        let mut passed = Type::Never;
        if self.caller_depth < DEEPEST_CALLERS {
            let function = parameter.ancestors().nth(1)?;
            let index = parameters(function).position(|other| other == parameter)?;
            self.caller_depth += 1;
            let sites = self.callers(function);
            let likely = sites.iter().filter(|site| site.certainty != Certainty::SharedName);
            passed =
                self.join_of(likely.filter_map(|site| site.argument(index)).take(CALLERS_READ));
            passed = self.handed_types(function, index).into_iter().fold(passed, Type::join);
            self.caller_depth -= 1;
        }
        // There may always be callers out of sight.
        Some(passed.join(default).join(Type::Unknown))
    }
}
