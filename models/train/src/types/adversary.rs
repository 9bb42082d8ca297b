//! Changes to a file that keep every type in it: tables 4.1 and 4.2 of the thesis.

use std::ops::Range;

use fastrand::Rng;
use phog_semantic::{
    Code, Module, World, declaration_of, defining_class, is_local, is_specifier, library,
    parameters, references,
};
use phog_syntax::{Flags, Kind, Role, Symbol};
use phog_types::place::Place;
use rustc_hash::{FxHashMap, FxHashSet};

/// Names that suggest a type, so as to mislead.
const NAMES: [&str; 12] = [
    "name", "count", "isOpen", "items", "callback", "index", "text", "options", "width", "enabled",
    "path", "handler",
];
const STRINGS: [&str; 5] = ["get", "load", "", "utf8", "0"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modification {
    RenameVariable,
    /// A member that a class's code assigns.
    RenameField,
    /// A key of an object literal.
    RenameProperty,
    Number,
    String,
    Boolean,
    NewParameter,
    NewArgument,
    Ternary,
    ArrayAccess,
    DeadExpression,
    DeadObject,
}

pub struct Modified {
    pub text: String,
    /// Sorted, and in the offsets of the original.
    edits: Vec<(Range<u32>, String)>,
}

impl Modification {
    pub const ALL: &[Modification] = {
        use Modification::*;
        &[
            RenameVariable,
            RenameField,
            RenameProperty,
            Number,
            String,
            Boolean,
            NewParameter,
            NewArgument,
            Ternary,
            ArrayAccess,
            DeadExpression,
            DeadObject,
        ]
    };
}

impl Modified {
    /// The same place in the module that was parsed from the changed text.
    pub fn find<'m>(&self, place: Place, module: &'m Module) -> Option<Place<'m>> {
        let shifted = |offset: u32, is_before: &dyn Fn(&Range<u32>) -> bool| {
            let before = self.edits.iter().filter(|(range, _)| is_before(range));
            before.fold(offset, |offset, (range, text)| {
                offset + text.len() as u32 - range.len() as u32
            })
        };
        let Range { start, end } = place.node.range();
        // The last character of a name stays inside it, even where `{a}` becomes `{a: b}`.
        let last = shifted(end, &|edit| edit.start < end) - 1;
        let first = if place.node.first_child().is_some() {
            shifted(start, &|edit| edit.end <= start)
        } else {
            last
        };
        let node = module.node(module.tree().node_at(last)).and_ancestors().find(|node| {
            node.range().start <= first && is_same_kind(node.kind(), place.node.kind())
        })?;
        Some(Place { node, ..place })
    }
}

fn is_same_kind(one: Kind, other: Kind) -> bool {
    one == other || [one, other].iter().all(|kind| matches!(kind, Kind::True | Kind::False))
}

/// Applies each allowed modification to each node of the current module with the chance that `rate` gives that node.
pub fn modify(
    world: World,
    text: &str,
    allowed: &[Modification],
    rate: impl Fn(Code) -> f32,
    rng: &mut Rng,
) -> Modified {
    let root = world.current.root();
    let mut spellings: FxHashMap<u32, String> = FxHashMap::default();
    let mut wrapped = Vec::new();
    let mut edits = Vec::new();
    let mut renamed_members = FxHashSet::default();
    let insert = |offset: u32, text: String| (offset..offset, text);

    for node in root.and_descendants() {
        let rate = rate(node);
        for &modification in allowed.iter().filter(|_| rate > 0.0) {
            if !applies(modification, node, text) || rng.f32() >= rate {
                continue;
            }
            let fresh =
                |rng: &mut Rng| format!("{}{}", NAMES[rng.usize(..NAMES.len())], 100 + node.id());
            match modification {
                Modification::RenameVariable => {
                    let binding = if node.kind() == Kind::Binding {
                        Some(node)
                    } else {
                        phog_semantic::resolve(node, node.value(), phog_semantic::Meaning::Value)
                    };
                    let Some(binding) = binding.filter(|&binding| {
                        can_rename(binding) && !spellings.contains_key(&binding.id())
                    }) else {
                        continue;
                    };
                    let name = fresh(rng);
                    spellings.extend(
                        references(binding)
                            .into_iter()
                            .chain([binding])
                            .map(|use_| (use_.id(), name.clone())),
                    );
                }
                Modification::RenameField | Modification::RenameProperty => {
                    if renamed_members.insert(node.value())
                        && is_private_to_file(world, node.value())
                    {
                        let name = fresh(rng);
                        let members = world
                            .current
                            .occurrences(node.value())
                            .filter(|other| matches!(other.kind(), Kind::Key | Kind::Property));
                        spellings.extend(members.map(|member| (member.id(), name.clone())));
                    }
                }
                Modification::Number => {
                    drop(spellings.insert(node.id(), rng.u32(..100).to_string()))
                }
                Modification::String => drop(
                    spellings
                        .insert(node.id(), format!("\"{}\"", STRINGS[rng.usize(..STRINGS.len())])),
                ),
                Modification::Boolean => {
                    drop(spellings.insert(node.id(), (node.kind() == Kind::False).to_string()))
                }
                Modification::NewParameter | Modification::NewArgument => {
                    let added = if modification == Modification::NewParameter {
                        fresh(rng)
                    } else {
                        constant(rng, 2)
                    };
                    edits.push(
                        node.last_child()
                            .map_or(insert(node.range().start + 1, added.clone()), |last| {
                                insert(last.range().end, format!(", {added}"))
                            }),
                    );
                }
                Modification::Ternary | Modification::ArrayAccess
                    if wrapped.last().is_none_or(|&(last, _)| last != node) =>
                {
                    wrapped.push((node, modification))
                }
                Modification::Ternary | Modification::ArrayAccess => {}
                Modification::DeadExpression => {
                    edits.push(insert(node.range().start + 1, format!(" {};", constant(rng, 3))))
                }
                Modification::DeadObject => edits.push(insert(
                    node.range().start + 1,
                    format!(" ({{ {}: {} }});", fresh(rng), constant(rng, 2)),
                )),
            }
        }
    }

    let original = |node: Code| &text[node.range().start as usize..node.range().end as usize];
    let spelling = |node: Code| spellings.get(&node.id()).map_or(original(node), String::as_str);
    for (node, modification) in wrapped {
        let (before, after) = match modification {
            Modification::Ternary => {
                (format!("({} ? ", constant(rng, 1)), format!(" : {})", spelling(node)))
            }
            _ => ("[".to_owned(), format!(", {}][{}]", spelling(node), rng.u32(..2))),
        };
        // First, so that they stand inside what else is inserted there.
        edits.insert(0, insert(node.range().end, after));
        edits.push(insert(node.range().start, before));
    }
    for node in spellings.keys().map(|&id| root.to(id)) {
        let implied = node
            .and_descendants()
            .chain(
                node.next_sibling().into_iter().flat_map(|value| value.and_descendants().take(2)),
            )
            .find(|other| other.has(Flags::IMPLIED) && other.range() == node.range());
        match implied {
            Some(name) => {
                let key =
                    name.ancestors().find_map(|pair| pair.child_of_kind(Kind::Key)).unwrap_or(name);
                edits.push((name.range(), format!("{}: {}", spelling(key), spelling(name))));
            }
            None => edits.push((node.range(), spelling(node).to_owned())),
        }
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.dedup_by(|one, other| one == other && !one.0.is_empty());

    let (mut changed, mut done) = (String::new(), 0);
    for (range, replacement) in &edits {
        changed.extend([&text[done..range.start as usize], replacement]);
        done = range.end as usize;
    }
    Modified { text: changed + &text[done..], edits }
}

fn applies(modification: Modification, node: Code, text: &str) -> bool {
    let ends_with_rest = || {
        node.last_child().is_some_and(|last| {
            last.and_descendants()
                .take(2)
                .any(|part| matches!(part.kind(), Kind::Rest | Kind::Spread))
        })
    };
    let is_literal_value = |kind| node.kind() == kind && is_value(node);
    match modification {
        Modification::RenameVariable => matches!(node.kind(), Kind::Binding | Kind::Identifier),
        Modification::RenameField => {
            node.kind() == Kind::Property && defining_class(node).is_some()
        }
        Modification::RenameProperty => {
            node.kind() == Kind::Key && node.parent_if(Kind::Pair).is_some()
        }
        Modification::Number => {
            is_literal_value(Kind::Number) && !text[..node.range().end as usize].ends_with('n')
        }
        Modification::String => is_literal_value(Kind::String),
        Modification::Boolean => is_literal_value(Kind::True) || is_literal_value(Kind::False),
        Modification::NewParameter => {
            let is_plain = |function: Code| {
                function.kind().is_function()
                    && !function.has(Flags::GETTER)
                    && !function.has(Flags::SETTER)
            };
            node.kind() == Kind::Parameters
                && !node.has(Flags::IMPLIED)
                && node.parent().is_some_and(is_plain)
                && !ends_with_rest()
        }
        // Only where the function is in sight, and would ignore it.
        Modification::NewArgument => {
            node.kind() == Kind::Arguments
                && !ends_with_rest()
                && takes_no_more(node).unwrap_or(false)
        }
        Modification::Ternary | Modification::ArrayAccess => {
            matches!(node.kind(), Kind::Identifier | Kind::Number | Kind::String) && is_value(node)
        }
        Modification::DeadExpression | Modification::DeadObject => {
            node.kind() == Kind::Block
                && node.parent().is_some_and(|parent| parent.kind().is_function())
        }
    }
}

/// Whether any other expression of the same type could stand there.
fn is_value(node: Code) -> bool {
    let Some(parent) = node.parent().filter(|_| !node.has(Flags::IMPLIED)) else { return false };
    match (parent.kind(), node.role()) {
        (Kind::Arguments, _) => !is_specifier(node),
        (Kind::Binary, Role::Right) => {
            parent.first_child().is_some_and(|left| left.kind() != Kind::Unary)
        }
        (Kind::Return | Kind::Array | Kind::Substitution, _)
        | (Kind::Declarator | Kind::Pair, Role::Value)
        | (Kind::Assign, Role::Right) => true,
        _ => false,
    }
}

fn takes_no_more(arguments: Code) -> Option<bool> {
    let callee = arguments.previous_sibling().filter(|callee| callee.kind() == Kind::Identifier)?;
    let function = phog_semantic::assigned_value(phog_semantic::resolve(
        callee,
        callee.value(),
        phog_semantic::Meaning::Value,
    )?)?;
    let has_rest =
        parameters(function).any(|parameter| parameter.child_of_kind(Kind::Rest).is_some());
    Some(
        function.kind().is_function()
            && !has_rest
            && parameters(function).count() <= arguments.children().count(),
    )
}

fn can_rename(binding: Code) -> bool {
    let declaration = declaration_of(binding);
    // JSX tells components from tags by their case, and a `var` may be declared twice.
    let is_declared_once = declaration.parent_if(Kind::Var).is_none()
        && !declaration.has(Flags::HOISTS)
        || binding
            .owner()
            .occurrences(binding.value())
            .filter(|other| other.kind() == Kind::Binding)
            .count()
            == 1;
    is_local(binding)
        && is_declared_once
        && matches!(
            declaration.kind(),
            Kind::Declarator | Kind::Parameter | Kind::ForOf | Kind::ForIn | Kind::Catch
        )
        && !declaration.has(Flags::FIELD)
        && !binding.value().as_str().starts_with(char::is_uppercase)
}

/// Whether renaming a member in this file alone renames all of it.
fn is_private_to_file(world: World, name: Symbol) -> bool {
    let is_built_in = library::is_method_name(name.as_str()) || name.as_str() == "length";
    !is_built_in
        && world.mentions(name, world.current).all(|mention| {
            mention.to(0) == world.current.root()
                && !mention.parent().is_some_and(|parent| {
                    parent.has(Flags::FIELD)
                        || matches!(parent.kind(), Kind::ImportSpecifier | Kind::ExportSpecifier)
                })
        })
}

/// An expression over constants, at most `depth` deep.
fn constant(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..if depth == 0 { 3 } else { 5 }) {
        0 => rng.u32(..100).to_string(),
        1 => format!("\"{}\"", STRINGS[rng.usize(..STRINGS.len())]),
        2 => rng.bool().to_string(),
        _ => format!(
            "({} {} {})",
            constant(rng, depth - 1),
            ["+", "*", "<", "||"][rng.usize(..4)],
            constant(rng, depth - 1)
        ),
    }
}
