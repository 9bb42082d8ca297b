//! The nodes for what holds a value: variables, fields and the results of functions.

use phog_semantic::{
    Certainty, Code, Meaning, Type, argument, argument_of, assigned_value, assignment_to,
    declaration_of, defining_class, function_name, parameter_position, parameters, references,
    resolve, returned_values, uses_of,
};
use phog_syntax::{Flags, Kind, Role, symbol};

use super::{
    Edge,
    builder::{Builder, Link, Subject},
    features::{Features, combine, lasting_name},
};

pub(super) const NAMESAKES: usize = 3;

impl<'w> Builder<'_, 'w> {
    pub(super) fn describe_variable(
        &mut self,
        binding: Code<'w>,
        depth: u8,
        features: &mut Features,
    ) -> Type<'w> {
        let declaration = declaration_of(binding);
        features.add(
            "declaration",
            combine(
                declaration.kind().code(),
                binding.parent().map_or(0, |parent| parent.kind().code()),
            ),
        );
        features.flag("constant", declaration.parent_if(Kind::Const).is_some());
        features.words("name", Some(binding));
        features.words(
            "member",
            binding
                .ancestors()
                .take(2)
                .find(|outer| outer.kind() == Kind::PatternPair)
                .and_then(Code::name_node),
        );
        features.flag("written", self.rules.declared_type(declaration).is_some());
        if let Some((function, index)) = parameter_position(binding) {
            let count = parameters(function).count();
            features.count("position", index);
            features.add("parameters", combine(index.min(5) as u32, count.min(5) as u32));
            features.name("parameter of", function_name(function), index as u32);
            features.flag("contextual", self.rules.contextual_type(declaration).is_some());
            describe_callback(function, index as u32, features);
            if depth == 0 {
                describe_function(function, "owner", features);
                let callers = self.rules.callers(function);
                features.count(
                    "callers",
                    callers.iter().filter(|site| site.certainty != Certainty::SharedName).count(),
                );
                features.flag(
                    "left out",
                    callers.iter().any(|site| {
                        site.certainty == Certainty::Resolved && site.argument(index).is_none()
                    }),
                );
                features.flag(
                    "unused",
                    !declaration.has(Flags::FIELD) && references(binding).is_empty(),
                );
            }
        }
        self.rules.type_of(binding)
    }

    pub(super) fn variable_links(&mut self, binding: Code<'w>, depth: u8) -> Vec<Vec<Link<'w>>> {
        let source = |edge, value: Code<'w>| Link::new(edge, Subject::Source(value.unwrapped()));
        let (mut sources, mut uses, mut namesakes) = (Vec::new(), Vec::new(), Vec::new());
        let Some(parent) = binding.parent() else { return Vec::new() };
        match parent.kind() {
            Kind::Declarator => {
                sources.extend(parent.child(Role::Value).map(|value| source(Edge::Assigned, value)))
            }
            Kind::Parameter => {
                sources.extend(parent.child(Role::Value).map(|value| source(Edge::Default, value)))
            }
            Kind::Defaulted => {
                sources.extend(parent.child(Role::Right).map(|value| source(Edge::Default, value)))
            }
            Kind::ForOf => {
                sources.extend(parent.child(Role::Right).map(|value| source(Edge::Element, value)))
            }
            Kind::PatternPair => sources.extend(
                parent.first_child().map(|key| Link::new(Edge::Reads, Subject::Field(key))),
            ),
            _ => {}
        }
        if let Some((function, index)) = parameter_position(binding) {
            // Where the author allows any type, one caller's says nothing.
            let is_generic = self.rules.declared_type(parent) == Some(Type::Unknown);
            for site in self.rules.callers(function).iter().filter(|_| !is_generic) {
                // A call that is only matched by name, and passes another number of arguments, is likely to something else.
                let passed =
                    site.call.child(Role::Arguments).map_or(0, |list| list.children().count());
                let arity = if site.certainty == Certainty::Resolved {
                    0
                } else {
                    passed.cmp(&parameters(function).count()) as i32 + 2
                };
                let detail = site.certainty as u32 + 4 * arity as u32;
                sources.extend(
                    site.argument(index)
                        .map(|value| Link { detail, ..source(Edge::Argument, value) }),
                );
            }
            let collection = argument_of(function)
                .and_then(|(call, _)| call.first_child())
                .filter(|callee| callee.kind() == Kind::Member);
            sources.extend(
                collection
                    .and_then(Code::first_child)
                    .filter(|_| index == 0)
                    .map(|value| source(Edge::Element, value)),
            );
            // TypeScript's `constructor(private a)` stands for `this.a = a`.
            uses.extend(
                parent.has(Flags::FIELD).then(|| Link::new(Edge::Use, Subject::Use(binding))),
            );
            if depth == 0 {
                for (other, relation) in self.namesake_functions(function) {
                    let peer = parameters(other)
                        .nth(index)
                        .and_then(|parameter| parameter.child_of_kind(Kind::Binding));
                    let detail = combine(
                        relation,
                        u32::from(parameters(other).count() == parameters(function).count()),
                    );
                    namesakes.extend(peer.map(|peer| Link {
                        edge: Edge::Namesake,
                        subject: Subject::Variable(peer),
                        detail,
                    }));
                }
            }
        }
        sort_accesses(references(binding), &mut sources, &mut uses);
        vec![sources, uses, namesakes]
    }

    pub(super) fn describe_field(&mut self, field: Code<'w>, features: &mut Features) -> Type<'w> {
        features.field_words("member", field.name_node().unwrap_or(field));
        match field.kind() {
            Kind::Key if field.parent_if(Kind::PatternPair).is_some() => Type::Unknown,
            _ => self.rules.type_of(field),
        }
    }

    pub(super) fn field_links(&mut self, field: Code<'w>) -> Vec<Vec<Link<'w>>> {
        let (mut sources, mut uses, mut namesakes) = (Vec::new(), Vec::new(), Vec::new());
        let name = field.name();
        let object = match field.kind() {
            Kind::Member => field.first_child().map(|object| self.rules.type_of(object)),
            Kind::Key if field.parent_if(Kind::PatternPair).is_some() => Some(Type::Unknown),
            _ => defining_class(field).map(Type::Instance),
        };
        let defined =
            object.map(|object| self.rules.members_named(&object, name)).unwrap_or_default();
        let definitions: Vec<_> = defined.iter().filter_map(|member| member.definition).collect();
        sources.extend(definitions.iter().filter_map(|&definition| definition_link(definition)));
        if definitions.is_empty() {
            let mut classes = Vec::new();
            for (definition, class) in
                self.rules.world.definitions(name, field.owner()).take(3 * NAMESAKES)
            {
                if !classes.contains(&class) && classes.len() < NAMESAKES {
                    classes.push(class);
                    namesakes.push(Link::new(Edge::Namesake, Subject::Field(definition)));
                }
            }
        }

        // Where the class defines it, `this.name` shows how it is used.
        let own_access = definitions.first().and_then(|definition| {
            let class = defining_class(*definition)?;
            let inside = class
                .owner()
                .occurrences(name)
                .filter(|other| class.subtree().contains(&other.id()));
            inside.filter_map(|other| other.parent_if(Kind::Member)).find(|access| {
                access.first_child().is_some_and(|object| object.kind() == Kind::This)
            })
        });
        let accesses = own_access
            .or(Some(field).filter(|field| field.kind() == Kind::Member))
            .map(uses_of)
            .unwrap_or_default();
        sort_accesses(accesses, &mut sources, &mut uses);
        vec![sources, uses, namesakes]
    }

    pub(super) fn describe_result(
        &mut self,
        function: Code<'w>,
        features: &mut Features,
    ) -> Type<'w> {
        describe_function(function, "function", features);
        describe_callback(function, u32::MAX, features);
        features.flag("written", self.rules.declared_type(function).is_some());
        let returns = returned_values(function);
        let bare = returns
            .iter()
            .filter(|statement| {
                statement.kind() == Kind::Return && statement.first_child().is_none()
            })
            .count();
        features.count("returns", returns.len() - bare);
        features.flag("bare return", bare > 0);
        features.flag(
            "throws",
            function
                .child(Role::Body)
                .and_then(Code::last_child)
                .is_some_and(|last| last.kind() == Kind::Throw),
        );
        self.rules.return_type(function)
    }

    pub(super) fn result_links(&mut self, function: Code<'w>, depth: u8) -> Vec<Vec<Link<'w>>> {
        if function.has(Flags::ASYNC) && depth == 0 {
            return Vec::new();
        }
        let values = returned_values(function).into_iter().filter_map(|value| {
            if value.kind() == Kind::Return { value.first_child() } else { Some(value) }
        });
        let sources = values
            .map(|value| Link::new(Edge::ReturnsTo, Subject::Source(value.unwrapped())))
            .collect();
        let (mut uses, mut namesakes) = (Vec::new(), Vec::new());
        if depth <= 2 && !matches!(self.rules.return_type(function), Type::Primitive(_)) {
            let use_of = |site: &phog_semantic::CallSite<'w>| Link {
                edge: Edge::Use,
                subject: Subject::Use(site.call),
                detail: 1 + site.certainty as u32,
            };
            uses.extend(self.rules.callers(function).iter().take(4).map(use_of));
        }
        if depth == 0 {
            let link = |(other, detail)| Link {
                edge: Edge::Namesake,
                subject: Subject::Result(other),
                detail,
            };
            namesakes.extend(self.namesake_functions(function).into_iter().map(link));
        }
        vec![sources, uses, namesakes]
    }

    /// Other classes' methods of the same name, each with how the two classes are related.
    fn namesake_functions(&mut self, function: Code<'w>) -> Vec<(Code<'w>, u32)> {
        let Some((name, class)) =
            function_name(function).and_then(|name| Some((name, defining_class(name)?)))
        else {
            return Vec::new();
        };
        if name.value() == symbol!("constructor") {
            return Vec::new();
        }
        let base_name = |class: Code| {
            class.child_of_kind(Kind::Extends).and_then(Code::first_child).map(lasting_name)
        };
        let own_name = |class| function_name(class).map(lasting_name);
        let related = |(definition, other): (Code<'w>, Code<'w>)| {
            let relation = match () {
                // A getter and its setter.
                () if other == class => 0,
                () if base_name(class).is_some() && base_name(class) == own_name(other) => 1,
                () if base_name(other).is_some() && base_name(other) == own_name(class) => 2,
                () if base_name(class).is_some() && base_name(class) == base_name(other) => 3,
                () => 4,
            };
            assigned_value(definition)
                .filter(|&value| value.kind().is_function() && value != function && relation > 0)
                .map(|value| (value, relation))
        };
        let mut others: Vec<_> = self
            .rules
            .world
            .definitions(name.value(), name.owner())
            .take(4 * NAMESAKES)
            .filter_map(related)
            .collect();
        others.sort_by_key(|&(_, relation)| relation);
        others.truncate(NAMESAKES);
        others
    }
}

/// Puts what is assigned to the accessed thing among the sources, and every other access among the uses.
fn sort_accesses<'w>(
    accesses: Vec<Code<'w>>,
    sources: &mut Vec<Link<'w>>,
    uses: &mut Vec<Link<'w>>,
) {
    for access in accesses {
        match assignment_to(access)
            .filter(|assignment| assignment.value() == symbol!("="))
            .and_then(Code::last_child)
        {
            Some(value) => {
                sources.push(Link::new(Edge::Assigned, Subject::Source(value.unwrapped())))
            }
            None => uses.push(Link::new(Edge::Use, Subject::Use(access))),
        }
    }
}

fn definition_link(definition: Code<'_>) -> Option<Link<'_>> {
    if definition.kind() == Kind::Binding {
        return Some(Link::new(Edge::Assigned, Subject::Variable(definition)));
    }
    let value = assigned_value(definition)?.unwrapped();
    let subject = match value.kind() {
        Kind::Method if value.has(Flags::GETTER) => Subject::Result(value),
        Kind::Method if value.has(Flags::SETTER) => {
            Subject::Variable(parameters(value).next()?.child_of_kind(Kind::Binding)?)
        }
        // Straight to the variable, as for TypeScript's `constructor(private a)`.
        Kind::Identifier => Subject::Variable(resolve(value, value.value(), Meaning::Value)?),
        _ => Subject::Source(value),
    };
    Some(Link::new(Edge::Assigned, subject))
}

fn describe_function(function: Code, tag: &str, features: &mut Features) {
    let holder = function.wrapped().parent().map_or(0, |parent| parent.kind().code());
    features.add("form", combine(function.kind().code(), holder));
    for (name, flag) in [
        ("async", Flags::ASYNC),
        ("generator", Flags::GENERATOR),
        ("getter", Flags::GETTER),
        ("setter", Flags::SETTER),
    ] {
        features.flag(name, function.has(flag));
    }
    features.words(tag, function_name(function));
}

/// What a function is handed to. `detail` tells which of its places is described.
fn describe_callback(function: Code, detail: u32, features: &mut Features) {
    if let Some((call, index)) = argument_of(function) {
        features.name("callback of", call.name_node(), combine(index as u32, detail));
        features.name(
            "event",
            argument(call, 0).filter(|event| event.kind() == Kind::String),
            detail,
        );
    }
    let attribute = function
        .parent_if(Kind::JsxExpression)
        .and_then(|holder| holder.parent_if(Kind::JsxAttribute));
    features.name("parameter of", attribute.and_then(Code::name_node), detail);
}
