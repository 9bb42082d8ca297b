//! Which classes a value of unknown type may be an instance of.

use phog_syntax::{Kind, NodeId, PLACEHOLDER, Role, Symbol, hash, sub_words};

use crate::{Code, Meaning, Rules, Type, function_name, references, resolve, this_owner};

const CLASSES_EXAMINED: usize = 12;
const MEMBERS_CHECKED: usize = 8;
const ACCESSES_READ: usize = 400;

impl<'w> Rules<'w> {
    /// The classes whose instances have all of these members. Subclasses that only inherit them are left out.
    pub fn classes_with(&mut self, members: &[Symbol]) -> Vec<Code<'w>> {
        let world = self.world;
        let members = &members[..members.len().min(MEMBERS_CHECKED)];
        let mut by_rarity = members.to_vec();
        by_rarity.sort_by_key(|&name| world.files_defining(name));
        let definers = by_rarity.iter().flat_map(|&name| world.definitions(name, world.current));
        let mut examined = Vec::new();
        for (_, class) in definers {
            if examined.len() == CLASSES_EXAMINED {
                break;
            } else if !examined.contains(&class) && function_name(class).is_some() {
                examined.push(class);
            }
        }
        examined.retain(|&class| {
            by_rarity.iter().all(|&name| self.has_member(&Type::Instance(class), name))
        });
        examined
    }

    /// The classes whose names end as `name` does, each with the number of words that match, the best first.
    pub fn classes_named_like(&self, name: Symbol) -> Vec<(Code<'w>, usize)> {
        let words: Vec<u32> = sub_words(name.as_str()).collect();
        let Some(&last) = words.last() else { return Vec::new() };
        let compared =
            self.world.classes_ending_with(last).take(4 * CLASSES_EXAMINED).filter_map(|class| {
                let own: Vec<u32> = sub_words(function_name(class)?.value().as_str()).collect();
                let shared = own
                    .iter()
                    .rev()
                    .zip(words.iter().rev())
                    .take_while(|(one, other)| one == other)
                    .count();
                Some((class, shared, own.len()))
            });
        let mut classes: Vec<_> = compared.collect();
        classes.sort_by_key(|&(_, shared, length)| (std::cmp::Reverse(shared), length));
        classes.into_iter().map(|(class, shared, _)| (class, shared)).collect()
    }
}

/// The expressions of a file that stand for the same thing as a binding, a name, `this` or `a.b`, in the order of the text.
pub fn uses_of(expression: Code<'_>) -> Vec<Code<'_>> {
    let binding = match expression.kind() {
        Kind::Binding => Some(expression),
        Kind::Identifier => resolve(expression, expression.value(), Meaning::Value),
        _ => None,
    };
    if let Some(binding) = binding {
        return references(binding);
    }
    let Some(name) = expression.name_node() else { return Vec::new() };
    let height = name.ancestors().take_while(|node| node.id() >= expression.id()).count();
    let owner = (expression.kind() == Kind::This).then(|| this_owner(expression));
    let namesakes =
        expression.owner().occurrences(name.value()).filter(|other| other.kind() == name.kind());
    let wanted = base_of(expression);
    let is_same = |&other: &Code| {
        other.kind() == expression.kind()
            && other.name() == name.value()
            && base_of(other) == wanted
            && owner.is_none_or(|owner| owner == this_owner(other))
    };
    let mut uses: Vec<_> = namesakes
        .take(ACCESSES_READ)
        .filter_map(|other| other.and_ancestors().nth(height))
        .filter(is_same)
        .collect();
    uses.reverse();
    uses
}

/// What the `a` of `a.b` is: its binding if it has one, and else its name.
fn base_of(expression: Code) -> Option<Result<NodeId, Symbol>> {
    let name = expression.first_child()?.name_node()?;
    let binding = (name.kind() == Kind::Identifier)
        .then(|| resolve(name, name.value(), Meaning::Value))
        .flatten();
    Some(binding.map(Code::id).ok_or(name.value()))
}

/// The names of the members that these expressions have read or unpacked from them.
pub fn used_members<'w>(uses: &[Code<'w>]) -> Vec<Code<'w>> {
    let mut names = Vec::new();
    for outer in uses.iter().map(|used| used.wrapped()) {
        let Some(parent) = outer.parent() else { continue };
        match (parent.kind(), outer.role()) {
            (Kind::Member, Role::Object) => names.extend(parent.child(Role::Property)),
            (Kind::Declarator, Role::Value) => {
                let pairs =
                    parent.child_of_kind(Kind::ObjectPattern).into_iter().flat_map(Code::children);
                names.extend(pairs.filter_map(|pair| pair.child_of_kind(Kind::Key)));
            }
            _ => {}
        }
    }
    names.retain(|name| name.value().0 != const { hash(PLACEHOLDER) });
    names
}
