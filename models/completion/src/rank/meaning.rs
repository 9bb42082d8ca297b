//! What the rules say about a hole: the names in scope, the members that may stand there, and what is expected.

use phog_semantic::{
    Code, Meaning, Member, MemberKind, Members, Rules, Type, assigned_value, declaration_of,
    parameters, references, resolve, used_members, uses_of,
};
use phog_syntax::{Flags, Kind, Role, Symbol};
use rustc_hash::FxHashMap;

use super::{
    Candidate, Fact, Facts, ItemKind, Match, Query,
    facts::{amount, nearness},
    known::{self, counterpart, is_reachable, receiving_parameter},
    scope::{Visible, is_import, meaning_of, visible},
};
use crate::view::{Slot, View};

const GUESSED_CLASSES: usize = 3;
/// Working out a type takes time, so only this many candidates are checked against the expected one.
const TYPES_CHECKED: usize = 48;

pub(super) struct Meanings<'q> {
    hole: Code<'q>,
    slot: Slot,
    /// The expression that the hole is the end of, as far as it is typed.
    pub expression: Code<'q>,
    pub receiver: Option<Code<'q>>,
    owner: Type<'q>,
    /// Those of the receiver; or the keys, strings or tags that the rules know here.
    pub members: Members<'q>,
    /// The names of the members that the file uses on the same receiver; or, for a key, the keys beside it.
    pub used: Vec<Code<'q>>,
    /// The members of classes that an unknown receiver may be of: first by the members used, then by its name.
    pub guessed: Vec<Member<'q>>,
    fitting: usize,
    pub scope: Vec<Visible<'q>>,
    pub takes_names: bool,
    expected: Option<Type<'q>>,
    /// The name of the parameter, key or variable that the expression is for.
    pub expected_name: Symbol,
}

impl<'q> Meanings<'q> {
    pub fn new(rules: &mut Rules<'q>, query: &Query<'q>, slot: Slot) -> Self {
        let hole = query.hole;
        let receiver =
            hole.previous_sibling().filter(|_| slot == Slot::Member).map(Code::unwrapped);
        let expression = if slot == Slot::Member { hole.parent().unwrap_or(hole) } else { hole };
        let placed = View::for_value(hole).place(expression);
        let expected = rules
            .expected_type(placed)
            .or_else(|| Some(rules.type_of(counterpart(placed)?)))
            .filter(Type::is_known);

        let re_exported = known::re_exported(rules, hole);
        let of_type =
            |rules: &mut Rules<'q>, owner: Type<'q>| (owner.clone(), rules.members(&owner));
        let (owner, mut members) = match (slot, &re_exported) {
            (_, Some(module)) => of_type(rules, module.clone()),
            (Slot::Member, _) => {
                // A cast is part of the receiver's type.
                let written = || Some(rules.type_of(hole.previous_sibling()?));
                let owner = query.receiver.clone().or_else(written).unwrap_or(Type::Unknown);
                of_type(rules, owner)
            }
            (Slot::Key, _) => known::keys(rules, hole),
            (Slot::Text, _) => (Type::Unknown, known::strings(rules, hole, query.typed)),
            (Slot::Tag, _) => (Type::Unknown, known::tags(rules)),
            _ => of_type(rules, Type::Unknown),
        };
        let mut used = match receiver {
            Some(receiver) => used_members(&uses_of(receiver)),
            None if slot == Slot::Key => known::sibling_keys(hole),
            None => Vec::new(),
        };
        used.retain(|&name| name != hole);
        members.list.retain(|member| member.definition != Some(hole) && is_reachable(member, hole));

        let (mut guessed, mut fitting) = (Vec::new(), 0);
        if let Some(receiver) = receiver.filter(|_| !members.is_whole) {
            let mut names: Vec<_> = used.iter().map(|name| name.value()).collect();
            names.sort_unstable();
            names.dedup();
            let by_members = rules.classes_with(&names);
            let by_name = rules.classes_named_like(receiver.name());
            for (index, &class) in by_members
                .iter()
                .take(GUESSED_CLASSES)
                .chain(by_name.iter().take(GUESSED_CLASSES - 1).map(|(class, _)| class))
                .enumerate()
            {
                guessed.extend(
                    rules
                        .members(&Type::Instance(class))
                        .list
                        .into_iter()
                        .filter(|member| is_reachable(member, hole)),
                );
                fitting = if index < by_members.len().min(GUESSED_CLASSES) {
                    guessed.len()
                } else {
                    fitting
                };
            }
        }

        let takes_names = slot != Slot::Key
            || hole.ancestors().nth(1).is_some_and(|object| object.kind() == Kind::Object);
        let scope = if matches!(slot, Slot::Member | Slot::Text) || re_exported.is_some() {
            Vec::new()
        } else {
            visible(rules, hole, slot, query.typed)
        };
        let expected_name = expected_name(rules, placed).unwrap_or_default();
        Meanings {
            hole,
            slot,
            expression: placed,
            receiver,
            owner,
            members,
            used,
            guessed,
            fitting,
            scope,
            takes_names,
            expected,
            expected_name,
        }
    }

    /// Whether the file uses the name somewhere without declaring it.
    pub fn is_free_here(&self, name: Symbol) -> bool {
        let meaning = meaning_of(self.slot);
        self.hole.owner().occurrences(name).take(8).any(|other| {
            other.kind() == self.hole.kind()
                && other.parent_if(Kind::ExportSpecifier).is_none()
                && resolve(other, name, meaning).is_none()
        })
    }

    pub fn describe(&self, rules: &mut Rules<'q>, candidates: &mut [Candidate]) {
        let hole = self.hole;
        let index: FxHashMap<Symbol, usize> =
            candidates.iter().enumerate().map(|(at, candidate)| (candidate.label, at)).collect();
        let last_used =
            self.used.iter().rfind(|name| name.id() < hole.id()).map(|name| name.value());
        let mut previous = None;
        for member in &self.members.list {
            if let Some(&at) = index.get(&member.name) {
                let facts = &mut candidates[at].facts;
                if facts[Fact::IsMember] == 0.0 {
                    facts.set(Fact::IsMember, true);
                    facts[Fact::Inheritance] = amount(member.distance as usize);
                    facts.set(Fact::IsMethod, member.kind == MemberKind::Method);
                    facts.set(Fact::IsBuiltIn, member.definition.is_none());
                    facts.set(
                        Fact::FollowsLastMember,
                        previous == last_used && member.definition.is_some(),
                    );
                    let here =
                        member.definition.filter(|definition| definition.to(0) == hole.to(0));
                    facts.set(
                        Fact::IsDefinedLater,
                        here.is_some_and(|definition| definition.id() > hole.id()),
                    );
                    facts[Fact::DefinedNearby] = here
                        .map_or(0.0, |definition| nearness(definition.id().abs_diff(hole.id())));
                }
                member
                    .definition
                    .and_then(assigned_value)
                    .into_iter()
                    .for_each(|value| describe_function(value, hole, facts));
                facts[Fact::Definitions] = (facts[Fact::Definitions] + 0.2).min(1.0);
            }
            previous = Some(member.name);
        }
        for (position, member) in self.guessed.iter().enumerate() {
            let Some(&at) = index.get(&member.name) else { continue };
            candidates[at].facts.set(
                if position < self.fitting {
                    Fact::FittingClassHas
                } else {
                    Fact::NamesakeClassHas
                },
                true,
            );
            candidates[at].facts.set(Fact::IsMethod, member.kind == MemberKind::Method);
        }
        for name in self.used.iter().filter(|_| self.slot == Slot::Key) {
            index
                .get(&name.value())
                .into_iter()
                .for_each(|&at| candidates[at].facts.set(Fact::IsAlreadyThere, true));
        }

        let mut checks = if self.expected.is_some() { TYPES_CHECKED } else { 0 };
        for visible in &self.scope {
            let Some(&at) = index.get(&visible.binding.value()) else { continue };
            let candidate = &mut candidates[at];
            self.describe_binding(visible, candidate);
            if checks > 0 && self.slot == Slot::Name && candidate.matching == Match::Exact {
                checks -= 1;
                self.describe_fit(&rules.type_of(visible.binding), candidate);
            }
        }
        for candidate in candidates {
            if checks > 0 && candidate.facts[Fact::IsMember] > 0.0 && self.slot == Slot::Member {
                checks -= 1;
                let ty = match rules.member_type(&self.owner, candidate.label) {
                    Type::Function(function)
                        if !matches!(
                            self.expected,
                            Some(Type::Function(_) | Type::Builtin(..))
                        ) =>
                    {
                        rules.return_type(function)
                    }
                    ty => ty,
                };
                self.describe_fit(&ty, candidate);
            }
            let facts = &mut candidate.facts;
            facts.set(Fact::HasMembers, !self.members.list.is_empty());
            facts.set(Fact::HasAllMembers, self.members.is_whole);
            facts[Fact::MemberCount] = amount(self.members.list.len());
            facts.set(
                Fact::ReceiverIsBuiltIn,
                matches!(self.owner.sole_part(), Some(Type::Library(..) | Type::Primitive(_))),
            );
            facts
                .set(Fact::ReceiverIsShape, matches!(self.owner.sole_part(), Some(Type::Shape(_))));
            facts.set(Fact::HasFitting, self.fitting > 0);
            facts.set(Fact::HasNamesake, self.guessed.len() > self.fitting);
            facts.set(Fact::ExpectsType, self.expected.is_some());
            facts[Fact::ClassesDefining] = amount(rules.world.files_defining(candidate.label));
        }
    }

    fn describe_binding(&self, visible: &Visible<'q>, Candidate { facts, .. }: &mut Candidate) {
        let (hole, binding) = (self.hole, visible.binding);
        let declaration = declaration_of(binding);
        let uses = if self.slot == Slot::Type {
            binding.owner().occurrences(binding.value()).filter(|&other| other != binding).collect()
        } else {
            references(binding)
        };
        assigned_value(binding).into_iter().for_each(|value| describe_function(value, hole, facts));
        facts.set(Fact::InScope, true);
        facts[Fact::ScopeDistance] = amount(visible.distance);
        facts.set(Fact::IsParameter, declaration.kind() == Kind::Parameter);
        facts.set(Fact::IsVariable, visible.kind == ItemKind::Variable);
        facts.set(Fact::IsImport, is_import(declaration));
        facts.set(Fact::IsCallable, matches!(visible.kind, ItemKind::Function | ItemKind::Class));
        facts.set(Fact::IsTopLevel, !phog_semantic::is_local(binding));
        facts.set(Fact::IsDeclaredLater, binding.id() > hole.id());
        facts.set(
            Fact::IsBeingDeclared,
            declaration.subtree().contains(&hole.id())
                && !matches!(declaration.kind(), Kind::ForOf | Kind::ForIn | Kind::Catch),
        );
        facts[Fact::DeclarationNearness] = nearness(binding.id().abs_diff(hole.id()));
        facts.set(Fact::IsUnusedSoFar, uses.iter().all(|other| other.id() > hole.id()));
        facts.set(Fact::IsUnused, uses.is_empty());
        facts[Fact::UsesOfBinding] = amount(uses.len());
    }

    fn describe_fit(&self, ty: &Type<'q>, Candidate { facts, .. }: &mut Candidate) {
        let Some(expected) = self.expected.as_ref().filter(|_| ty.is_known()) else { return };
        let is_alike = |one: &Type<'q>, other: &Type<'q>| {
            one == other
                || one.category() == other.category()
                    && !matches!(one, Type::Instance(_) | Type::Shape(_))
        };
        let fits = ty.parts().iter().any(|part| {
            part.is_known() && expected.parts().iter().any(|wanted| is_alike(part, wanted))
        });
        facts.set(if fits { Fact::HasExpectedType } else { Fact::HasOtherType }, true);
    }
}

/// What a glance at a function tells, if the value is one.
fn describe_function(value: Code, hole: Code, facts: &mut Facts) {
    let Some(body) = value.child(Role::Body).filter(|_| value.kind().is_function()) else { return };
    let in_scope = |parameter: &Code| resolve(hole, parameter.name(), Meaning::Value).is_some();
    let count = parameters(value).count();
    facts.set(Fact::IsAsync, value.has(Flags::ASYNC));
    facts.set(
        Fact::ReturnsValue,
        body.kind() != Kind::Block
            || body.last_child().is_some_and(|last| last.kind() == Kind::Return),
    );
    facts[Fact::ParameterCount] = amount(count);
    facts[Fact::TakesNamesInScope] =
        parameters(value).filter(in_scope).count() as f32 / count.max(1) as f32;
}

fn expected_name<'q>(rules: &mut Rules<'q>, expression: Code<'q>) -> Option<Symbol> {
    let parent = expression.parent()?;
    match parent.kind() {
        Kind::Arguments => Some(receiving_parameter(rules, expression)?.name()),
        Kind::Declarator | Kind::Pair | Kind::Field
            if expression.role() == Role::Value && !expression.has(Flags::IMPLIED) =>
        {
            Some(parent.name())
        }
        Kind::JsxExpression => Some(parent.parent_if(Kind::JsxAttribute)?.name()),
        Kind::ForOf => Some(parent.first_child()?.name()),
        Kind::Await | Kind::Paren | Kind::New | Kind::Unary => {
            expected_name(rules, View::for_value(expression).place(parent))
        }
        _ => counterpart(expression).map(Code::name),
    }
}
