//! The nodes for what is done with a value, and where it goes next.

use phog_semantic::{
    Code, Meaning, Type, argument, argument_of, assignment_to, parameters, resolve,
};
use phog_syntax::{Kind, Role, symbol};

use super::{
    Edge,
    builder::{Builder, Link, Subject, is_settled},
    features::{Features, combine},
    sources::receiver_name,
};

const KEYS_READ: usize = 4;

impl<'w> Builder<'_, 'w> {
    /// Returns the type that the use calls for.
    pub(super) fn describe_use(
        &mut self,
        expression: Code<'w>,
        features: &mut Features,
    ) -> Type<'w> {
        if expression.kind() == Kind::Binding {
            // The `this.a = a` that a parameter property stands for; the name is then the field's.
            features.add(
                "role",
                combine(combine(Kind::Assign.code(), Role::Right.code()), symbol!("=").0),
            );
            features.add("target", Kind::Member.code());
            features.field_words("member", expression);
            return Type::Unknown;
        }
        let outer = expression.wrapped();
        let Some(parent) = outer.parent() else { return Type::Unknown };
        features.add(
            "role",
            combine(combine(parent.kind().code(), outer.role().code()), parent.value().0),
        );
        match (parent.kind(), outer.role()) {
            (Kind::Member, _) => {
                let action = if parent.role() == Role::Callee {
                    1
                } else {
                    2 * u32::from(assignment_to(parent).is_some())
                };
                features.add("access", action);
                features.name("has", parent.last_child(), u32::from(action == 1));
                // What goes into a collection tells its element type.
                if let Some(first) =
                    parent.parent().filter(|_| action == 1).and_then(|call| argument(call, 0))
                {
                    features.fact("given", &self.rules.type_of(first));
                }
            }
            (Kind::Arguments, _) => {
                let Some((call, index)) = argument_of(outer) else { return Type::Unknown };
                let callee = call.name_node().filter(|name| name.kind() != Kind::String);
                features.add("argument", combine(call.kind().code(), index.min(4) as u32));
                features.name("argument of", callee, index as u32);
                features.name("argument of", callee, combine(receiver_name(call), index as u32));
                features.words("callee", callee.filter(|_| index == 0));
            }
            (Kind::Unary, _) if parent.value() == symbol!("typeof") => {
                let compared = parent
                    .parent_if(Kind::Binary)
                    .and_then(|test| test.child_of_kind(Kind::String));
                features.add("typeof", compared.map_or(0, |name| name.value().0));
            }
            (Kind::Binary, Role::Left) if parent.value() == symbol!("instanceof") => {
                let class =
                    parent.last_child().map_or(Type::Unknown, |class| self.rules.type_of(class));
                return self.rules.instance_of(&class);
            }
            (Kind::Assign, Role::Right) => {
                let Some(target) = parent.first_child() else { return Type::Unknown };
                features.add("target", target.kind().code());
                features.words(
                    if target.kind() == Kind::Identifier { "name" } else { "member" },
                    target.name_node(),
                );
            }
            (Kind::Declarator, _) => {
                let Some(target) = parent.first_child() else { return Type::Unknown };
                features.add("target", target.kind().code());
                target
                    .children()
                    .take(KEYS_READ)
                    .for_each(|pair| features.name("has", pair.child_of_kind(Kind::Key), 0));
            }
            (Kind::Pair | Kind::Field, Role::Value) => features.words("member", parent.name_node()),
            (Kind::JsxExpression, _) => features
                .words("member", parent.parent_if(Kind::JsxAttribute).and_then(Code::name_node)),
            (Kind::Call, Role::Callee) => features.count(
                "called with",
                parent.last_child().map_or(0, |list| list.children().count()),
            ),
            (Kind::Spread, _) => {
                features.add("spread in", parent.parent().map_or(0, |holder| holder.kind().code()))
            }
            _ => {}
        }
        if let Some(other) = counterpart(outer) {
            let ty = self.rules.type_of(other);
            features.add("beside", other.unwrapped().kind().code());
            features.fact("beside", &ty);
            features.words(
                "beside",
                other.name_node().filter(|name| name.kind() != Kind::String && !is_settled(&ty)),
            );
        }
        self.rules.expected_type(expression).unwrap_or(Type::Unknown)
    }

    pub(super) fn use_links(&mut self, expression: Code<'w>, depth: u8) -> Vec<Link<'w>> {
        let flows_to = |subject| Link::new(Edge::FlowsTo, subject);
        if expression.kind() == Kind::Binding {
            return vec![flows_to(Subject::Field(expression))];
        }
        let outer = expression.wrapped();
        let Some(parent) = outer.parent() else { return Vec::new() };
        let onward = Link::new(Edge::Parent, Subject::Use(parent));
        let mut links = Vec::new();
        match (parent.kind(), outer.role()) {
            (Kind::Arguments, _) => {
                let Some((call, index)) = argument_of(outer) else { return links };
                for (function, detail) in self.called_functions(call) {
                    let binding = parameters(function)
                        .nth(index)
                        .and_then(|parameter| parameter.child_of_kind(Kind::Binding));
                    links.extend(
                        binding
                            .map(|binding| Link { detail, ..flows_to(Subject::Variable(binding)) }),
                    );
                }
            }
            (Kind::Assign, Role::Right) | (Kind::Declarator, _) => {
                links.extend(parent.first_child().and_then(holder).map(flows_to))
            }
            (Kind::Return, _) | (Kind::Arrow, Role::Body) => {
                links.extend(
                    outer
                        .ancestors()
                        .find(|node| node.kind().is_function())
                        .map(|function| flows_to(Subject::Result(function))),
                );
            }
            (Kind::Binary, _) if [symbol!("||"), symbol!("??")].contains(&parent.value()) => {
                links.push(onward)
            }
            (Kind::Binary, _) if parent.value() == symbol!("+") => {
                links.push(Link { edge: Edge::Operand, ..onward })
            }
            (Kind::Ternary, Role::Consequence | Role::Alternative) | (Kind::Await, _) => {
                links.push(onward)
            }
            (Kind::Subscript, Role::Object) => links.push(Link { edge: Edge::Element, ..onward }),
            (Kind::Subscript, Role::Index) => {
                links.extend(parent.first_child().map(|collection| {
                    Link::new(Edge::Operand, Subject::Source(collection.unwrapped()))
                }))
            }
            (Kind::ForOf, Role::Right) => links.extend(
                parent
                    .child_of_kind(Kind::Binding)
                    .map(|element| Link::new(Edge::Element, Subject::Variable(element))),
            ),
            (Kind::Member, _) if depth <= 2 => {
                let first = parent
                    .parent_if(Kind::Call)
                    .and_then(|call| argument(call, 0))
                    .map(Code::unwrapped);
                let element = match first {
                    Some(callback) if callback.kind().is_function() => {
                        parameters(callback).next().and_then(Code::first_child).and_then(holder)
                    }
                    _ => first.filter(|_| parent.name() == symbol!("push")).map(Subject::Source),
                };
                links.extend(element.map(|element| Link::new(Edge::Element, element)));
            }
            _ => {}
        }
        if let Some(other) =
            counterpart(outer).filter(|&other| !is_settled(&self.rules.type_of(other)))
        {
            let is_alike = [symbol!("==="), symbol!("!=="), symbol!("||"), symbol!("??")]
                .contains(&parent.value());
            links.push(Link::new(
                if is_alike { Edge::Child } else { Edge::Operand },
                Subject::Source(other.unwrapped()),
            ));
        }
        links
    }
}

/// What the target of an assignment or declaration stands for.
fn holder(target: Code<'_>) -> Option<Subject<'_>> {
    match target.kind() {
        Kind::Binding => Some(Subject::Variable(target)),
        Kind::Identifier => resolve(target, target.value(), Meaning::Value).map(Subject::Variable),
        Kind::Member => Some(Subject::Field(target)),
        _ => None,
    }
}

/// The expression that a value is compared, combined or indexed with.
fn counterpart(expression: Code<'_>) -> Option<Code<'_>> {
    let parent = expression.parent()?;
    match (parent.kind(), expression.role()) {
        (Kind::Binary, _) if parent.value() == symbol!("&&") => None,
        (Kind::Binary | Kind::Assign, Role::Left)
        | (Kind::Subscript, Role::Object)
        | (Kind::Ternary, Role::Consequence) => expression.next_sibling(),
        (Kind::Binary, Role::Right) | (Kind::Ternary, Role::Alternative) => {
            expression.previous_sibling()
        }
        (Kind::Switch, _) => parent.child(Role::Body)?.child_of_kind(Kind::Case)?.first_child(),
        _ => None,
    }
}
