//! What the code asks of an annotation: whether all of it fits the type, and which absent values must be allowed.

use phog_semantic::{
    Certainty, Code, FinePrint, Meaning, Rules, Type, assigned_value, assignment_to,
    defining_class, parameter_position, references, resolve, returned_values, uses_of,
};
use phog_syntax::{Dialect, Flags, Kind, Role, symbol};

use super::{
    rivals::{has_unlike_override, is_called_indirectly, is_replaced},
    uses::{self, is_assignable},
};

/// How many variables and calls a value is followed through, in search of `null` and `undefined`.
const DEEPEST: u32 = 3;

#[derive(Clone, Copy, Default)]
pub(super) struct Contract {
    allows_null: bool,
    allows_undefined: bool,
    /// Whether an absent value may come by way of a variable, a field, or a call that is matched by name alone.
    may_be_absent: bool,
    pub is_left_out: bool,
    /// The fewest arguments that a call of a parameter's function passes.
    pub fewest_arguments: Option<usize>,
}

impl Contract {
    /// `None` if some code does not fit the type.
    pub fn of_parameter<'w>(
        rules: &mut Rules<'w>,
        binding: Code<'w>,
        function: Code<'w>,
        index: usize,
        ty: &Type<'w>,
    ) -> Option<Contract> {
        let mut contract = Contract::default();
        for site in rules.all_callers(function) {
            // Such a call may be to another class's method, so it only ever widens the type.
            if site.certainty == Certainty::SharedName {
                let absent = site.argument(index).filter(|&value| uses::is_absent(value));
                absent.into_iter().for_each(|value| contract.allow_absence(rules, value, 0));
                continue;
            }
            let passed = || site.call.child(Role::Arguments).into_iter().flat_map(Code::children);
            if passed().all(|argument| argument.kind() != Kind::Spread) {
                contract.fewest_arguments =
                    Some(passed().count().min(contract.fewest_arguments.unwrap_or(usize::MAX)));
                contract.may_be_absent |=
                    site.certainty != Certainty::Resolved && passed().count() <= index;
            } else if site.certainty == Certainty::Resolved {
                // TypeScript spreads only tuples over typed parameters.
                return None;
            }
            site.argument(index)
                .into_iter()
                .try_for_each(|value| contract.receive(rules, value, ty))?;
        }
        let handed = rules.handed_types(function, index);
        if !handed.iter().all(|given| is_assignable(rules, given, ty))
            || is_called_indirectly(function)
            || is_replaced(function)
        {
            return None;
        }
        contract.is_left_out = contract.fewest_arguments.is_some_and(|fewest| fewest <= index);
        contract.allows_undefined |= contract.is_left_out;

        let uses = references(binding);
        for value in uses
            .iter()
            .filter_map(|&used| assignment_to(used).or_else(|| compared_with(used)))
            .chain(assigned_value(binding))
        {
            contract.receive(rules, value, ty)?;
        }
        contract.allows_undefined |=
            uses.iter().any(|&used| uses::typeof_test(used) == Some("undefined"));
        // Whether such a value really arrives is beyond the rules, and either annotation would be wrong in one case.
        let counts_arguments =
            || function.and_descendants().any(|node| node.value() == symbol!("arguments"));
        let is_in_doubt = (contract.may_be_absent || contract.is_left_out && counts_arguments())
            && !uses.iter().any(|&used| is_test(used));
        (!is_in_doubt
            && uses::fit(rules, &uses, ty)
            && !has_unlike_override(rules, function, index, ty))
        .then_some(contract)
    }

    pub fn of_return<'w>(
        rules: &mut Rules<'w>,
        function: Code<'w>,
        ty: &Type<'w>,
    ) -> Option<Contract> {
        let body = function.child(Role::Body)?;
        let mut contract = Contract {
            allows_undefined: body.kind() == Kind::Block && !always_leaves(body),
            ..Contract::default()
        };
        for value in results(function) {
            match value {
                Some(value) => contract.receive(rules, value, ty)?,
                None => contract.allows_undefined = true,
            }
        }
        Some(contract)
    }

    /// `is_optional` tells that the place is marked as such, which already allows `undefined`.
    pub fn spell(&self, ty: &str, is_optional: bool) -> String {
        let absent = [
            (self.allows_null, " | null"),
            (self.allows_undefined && !is_optional, " | undefined"),
        ];
        let absent: String = absent
            .into_iter()
            .filter(|(is_allowed, _)| *is_allowed)
            .map(|(_, text)| text)
            .collect();
        if ty.contains("=>") && !absent.is_empty() {
            format!("({ty}){absent}")
        } else {
            format!("{ty}{absent}")
        }
    }

    fn receive<'w>(&mut self, rules: &mut Rules<'w>, value: Code<'w>, ty: &Type<'w>) -> Option<()> {
        self.allow_absence(rules, value, 0);
        let given = rules.type_of(value);
        let is_special = rules.fine_print(value).is_special && !is_narrowed(value);
        (!is_special && is_assignable(rules, &given, ty)).then_some(())
    }

    fn allow_absence<'w>(&mut self, rules: &mut Rules<'w>, value: Code<'w>, depth: u32) {
        let value = value.unwrapped();
        let is_chained = || {
            matches!(value.kind(), Kind::Member | Kind::Call)
                && value.and_descendants().take(3).any(|part| part.has(Flags::OPTIONAL))
        };
        let (sources, step): (Vec<Code<'w>>, u32) = match value.kind() {
            kind if matches!(kind, Kind::Null | Kind::Undefined) || is_chained() => {
                *if kind == Kind::Null {
                    &mut self.allows_null
                } else {
                    &mut self.allows_undefined
                } = true;
                self.may_be_absent |= depth > 0;
                return;
            }
            Kind::Ternary => (value.children().skip(1).collect(), 0),
            Kind::Assign | Kind::Binary
                if ["=", "||", "??", "&&"].contains(&value.value().as_str()) =>
            {
                (Vec::from_iter(value.last_child()), 0)
            }
            _ if depth == DEEPEST || is_narrowed(value) => return,
            _ if let FinePrint { has_null, has_undefined, .. } = rules.fine_print(value)
                && (has_null || has_undefined) =>
            {
                self.allows_null |= has_null;
                self.allows_undefined |= has_undefined;
                self.may_be_absent = true;
                return;
            }
            Kind::Identifier => {
                let Some(binding) = resolve(value, value.value(), Meaning::Value) else { return };
                let mut sources = Vec::from_iter(assigned_value(binding));
                if let Some((function, index)) =
                    parameter_position(binding).filter(|_| sources.is_empty())
                {
                    for site in rules
                        .callers(function)
                        .iter()
                        .filter(|site| site.certainty != Certainty::SharedName)
                    {
                        sources.extend(site.argument(index));
                        self.allows_undefined |= site.argument(index).is_none();
                        self.may_be_absent |= site.argument(index).is_none();
                    }
                }
                (sources, 1)
            }
            Kind::Member => {
                let definitions: Vec<_> = uses::definitions(rules, value).collect();
                let is_unset =
                    !definitions.is_empty() && definitions.iter().all(|&name| is_set_late(name));
                self.allows_undefined |= is_unset;
                self.may_be_absent |= is_unset;
                (definitions.into_iter().filter_map(assigned_value).collect(), 1)
            }
            Kind::Call => {
                let callee =
                    value.first_child().map_or(Type::Unknown, |callee| rules.type_of(callee));
                (rules.function_of(&callee).into_iter().flat_map(results).flatten().collect(), 1)
            }
            _ => return,
        };
        sources.into_iter().for_each(|source| self.allow_absence(rules, source, depth + step));
    }
}

/// What each `return` gives, if anything.
pub(super) fn results(function: Code<'_>) -> impl Iterator<Item = Option<Code<'_>>> {
    returned_values(function)
        .into_iter()
        .map(|value| if value.kind() == Kind::Return { value.first_child() } else { Some(value) })
}

fn compared_with(used: Code<'_>) -> Option<Code<'_>> {
    let test = used
        .parent_if(Kind::Binary)
        .filter(|test| ["==", "!=", "===", "!=="].contains(&test.value().as_str()))?;
    test.children().find(|&side| side != used)
}

fn is_test(used: Code) -> bool {
    let is_logical = |outer: Code| {
        ["||", "??", "&&", "!", "||=", "??="].contains(&outer.value().as_str())
            || outer.has(Flags::OPTIONAL)
    };
    used.wrapped().role() == Role::Condition
        || compared_with(used).is_some()
        || uses::typeof_test(used).is_some()
        || used.parent().is_some_and(is_logical)
}

/// Whether TypeScript has likely narrowed a variable or member by the time that it is used here.
fn is_narrowed(used: Code) -> bool {
    let function = used.ancestors().find(|outer| outer.kind().is_function()).map_or(0, Code::id);
    let narrows = |&earlier: &Code| {
        (function..used.id()).contains(&earlier.id())
            && (is_test(earlier) || assignment_to(earlier).is_some())
    };
    matches!(used.kind(), Kind::Identifier | Kind::Member) && uses_of(used).iter().any(narrows)
}

/// Whether a definition leaves a field of a JavaScript class undefined when the constructor ends.
fn is_set_late(name: Code) -> bool {
    let method = name.ancestors().find(|outer| outer.kind() == Kind::Method);
    name.owner().dialect() == Dialect::JavaScript
        && defining_class(name).is_some()
        && match name.kind() {
            Kind::Property => method.is_some_and(|method| method.name().as_str() != "constructor"),
            _ => assigned_value(name).is_none(),
        }
}

/// Whether no way leads past the end of a statement.
fn always_leaves(statement: Code) -> bool {
    let last_leaves =
        |node: Option<Code>| node.and_then(Code::last_child).is_some_and(always_leaves);
    let never_breaks = || statement.and_descendants().all(|node| node.kind() != Kind::Break);
    match statement.kind() {
        Kind::Return | Kind::Throw => true,
        Kind::Block => statement.children().any(always_leaves),
        Kind::If => {
            statement.child(Role::Consequence).is_some_and(always_leaves)
                && last_leaves(statement.child(Role::Alternative))
        }
        Kind::Try => {
            statement.child(Role::Body).is_some_and(always_leaves)
                && statement.child_of_kind(Kind::Catch).is_none_or(|catch| last_leaves(Some(catch)))
        }
        Kind::Switch => {
            statement.last_child().is_some_and(|body| {
                body.child_of_kind(Kind::DefaultCase).is_some() && last_leaves(body.last_child())
            }) && never_breaks()
        }
        Kind::While => {
            statement.first_child().is_some_and(|test| test.unwrapped().kind() == Kind::True)
                && never_breaks()
        }
        _ => false,
    }
}
