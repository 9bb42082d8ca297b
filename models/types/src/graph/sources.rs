//! The nodes for the expressions that values come from.

use phog_semantic::{
    Code, Meaning, Type, accessed_name, argument, assigned_value, references, resolve,
};
use phog_syntax::{Kind, symbol};

use super::{
    Edge,
    builder::{Builder, Link, Subject, is_settled},
    features::{Features, lasting_name},
    holders::NAMESAKES,
};

impl<'w> Builder<'_, 'w> {
    pub(super) fn describe_source(
        &mut self,
        expression: Code<'w>,
        features: &mut Features,
    ) -> Type<'w> {
        match expression.kind() {
            Kind::Binary | Kind::Unary | Kind::Assign => {
                features.add("operator", expression.value().0)
            }
            Kind::Identifier => features.words("name", Some(expression)),
            Kind::Member | Kind::Subscript => features
                .words("member", expression.name_node().filter(|name| name.kind() != Kind::String)),
            Kind::Call | Kind::New => {
                features.words(
                    "function",
                    expression.name_node().filter(|name| name.kind() != Kind::String),
                );
                features.name("call", expression.name_node(), receiver_name(expression));
            }
            Kind::Array | Kind::Object => {
                features.flag("empty", expression.first_child().is_none())
            }
            _ => {}
        }
        self.rules.type_of(expression)
    }

    pub(super) fn source_links(&mut self, expression: Code<'w>, node: usize) -> Vec<Link<'w>> {
        let part = |edge, value: Code<'w>| Link::new(edge, Subject::Source(value.unwrapped()));
        let draft = &self.drafts[node];
        let is_name = matches!(expression.kind(), Kind::Identifier | Kind::Member | Kind::Call);
        if is_settled(&draft.fact) && !(is_name && draft.depth <= 1) {
            return Vec::new();
        }
        let mut links = Vec::new();
        match expression.kind() {
            Kind::Identifier => {
                let Some(binding) = resolve(expression, expression.value(), Meaning::Value) else {
                    return links;
                };
                links.push(Link::new(Edge::Reads, Subject::Variable(binding)));
                let last_use =
                    references(binding).into_iter().rfind(|earlier| earlier.id() < expression.id());
                links.extend(
                    last_use
                        .filter(|_| draft.depth <= 1)
                        .map(|earlier| Link::new(Edge::LastUse, Subject::Use(earlier))),
                );
            }
            Kind::Member => links.push(Link::new(Edge::Reads, Subject::Field(expression))),
            Kind::Subscript | Kind::Spread => links
                .extend(expression.first_child().map(|collection| part(Edge::Element, collection))),
            Kind::Call => {
                let functions = self.called_functions(expression);
                let is_resolved = functions.iter().any(|&(_, detail)| detail == 0);
                links.extend(functions.into_iter().map(|(function, detail)| Link {
                    edge: Edge::Calls,
                    subject: Subject::Result(function),
                    detail,
                }));
                let receiver = expression
                    .first_child()
                    .filter(|callee| callee.kind() == Kind::Member)
                    .and_then(Code::first_child);
                links.extend(
                    receiver.filter(|_| !is_resolved).map(|receiver| part(Edge::Operand, receiver)),
                );
                // `reduce` gives what it starts from, and `map` an array of what its callback returns.
                links.extend(
                    argument(expression, 1)
                        .filter(|_| lasting_name(expression) == symbol!("reduce"))
                        .map(|start| part(Edge::Child, start)),
                );
                let callback =
                    argument(expression, 0).filter(|callback| callback.kind().is_function());
                links.extend(
                    callback.map(|callback| Link::new(Edge::Operand, Subject::Result(callback))),
                );
            }
            Kind::Ternary => {
                links.extend(expression.children().skip(1).map(|branch| part(Edge::Child, branch)))
            }
            Kind::Binary | Kind::Assign | Kind::Await | Kind::Sequence => {
                links.extend(
                    expression
                        .children()
                        .map(|side| Link { detail: side.role().code(), ..part(Edge::Child, side) }),
                );
            }
            Kind::Array => links
                .extend(expression.children().take(3).map(|element| part(Edge::Element, element))),
            _ => {}
        }
        links
    }

    /// The function that a call runs, with 0; or else the methods of that name, with how many there are.
    pub(super) fn called_functions(&mut self, call: Code<'w>) -> Vec<(Code<'w>, u32)> {
        let Some(callee) = call.first_child().map(Code::unwrapped) else { return Vec::new() };
        let ty = self.rules.type_of(callee);
        if let Some(function) = self.rules.function_of(&ty) {
            return vec![(function, 0)];
        }
        let Some(name) = accessed_name(callee).filter(|_| !ty.is_known()) else {
            return Vec::new();
        };
        let definitions = self
            .rules
            .world
            .definitions(name.value(), call.owner())
            .filter_map(|(definition, _)| assigned_value(definition));
        let methods: Vec<_> =
            definitions.filter(|value| value.kind().is_function()).take(NAMESAKES).collect();
        methods.iter().take(2).map(|&method| (method, methods.len() as u32)).collect()
    }
}

/// For `a.b()`, the name `a`, unless it is a local's.
pub(super) fn receiver_name(call: Code) -> u32 {
    let callee = call.first_child().filter(|callee| callee.kind() == Kind::Member);
    callee
        .and_then(Code::first_child)
        .filter(|receiver| receiver.kind() != Kind::String)
        .map_or(1, |receiver| lasting_name(receiver).0)
}
