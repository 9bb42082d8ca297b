//! What happens to each object of a function, in order and along its branches.

use phog_semantic::{Code, Module, argument_of, function_name};
use phog_syntax::{Kind, Role, Symbol, mix, symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{condgen::Context, counts::Counts};

/// The function itself counts as an object, whose events are its call statements.
pub const FUNCTION: Symbol = Symbol::NONE;
/// The event of an object that is itself called.
pub const CALLED: &str = "()";
const LONGEST_PATH: usize = 4;
const EVENTS_SEARCHED: usize = 12;
const MOST_PASTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Event<'m> {
    /// `a.b` for the receiver of `x.a.b()`, `b#0` for its first argument, and `=b` for its result.
    pub label: Symbol,
    pub call: Code<'m>,
}

/// The last two events on one way to a place, the later first. An object's name stands before its first event.
pub type Past = [Symbol; 2];
pub type Pasts = SmallVec<[Past; MOST_PASTS]>;

pub struct Histories<'m> {
    start: Symbol,
    /// By the object's name, in the order in which the calls are made.
    pub events: FxHashMap<Symbol, Vec<Event<'m>>>,
    aliases: FxHashMap<Symbol, Symbol>,
}

impl<'m> Histories<'m> {
    /// Those of the innermost function around a node, or of the top of its file.
    pub fn around(node: Code<'m>) -> Self {
        Histories::of(
            node.ancestors().find(|outer| outer.kind().is_function()).unwrap_or(node.to(0)),
        )
    }

    pub fn of(function: Code<'m>) -> Self {
        let name = function_name(function).or_else(|| argument_of(function)?.0.name_node());
        let start = name.map_or(symbol!("function"), Code::value);
        let mut histories =
            Histories { start, events: FxHashMap::default(), aliases: FxHashMap::default() };
        let mut id = function.id() + 1;
        while id < function.subtree().end {
            let node = function.to(id);
            match node.kind() {
                Kind::Call | Kind::New => drop(histories.add_call(node)),
                Kind::Declarator => drop(histories.add_alias(node)),
                _ => {}
            }
            id = if node.kind().is_function() { node.subtree().end } else { id + 1 };
        }
        histories
            .events
            .values_mut()
            .for_each(|events| events.sort_by_key(|event| event.call.range().end));
        histories
    }

    /// The ways in which an object can have come to a place.
    pub fn pasts(&self, name: Symbol, at: Code<'m>) -> Pasts {
        let (before, _) = self.split(name, at);
        self.pasts_among(self.object(name), before, at)
    }

    /// An object's events before a place, and those after it.
    pub fn split(&self, name: Symbol, at: Code<'m>) -> (&[Event<'m>], &[Event<'m>]) {
        let events = self.events.get(&self.object(name)).map_or(&[][..], Vec::as_slice);
        events.split_at(events.partition_point(|event| event.call.range().end <= at.range().start))
    }

    pub fn count(&self, counts: &mut Counts) {
        for (&object, events) in &self.events {
            for (index, Event { label, call }) in events.iter().enumerate() {
                for past in self.pasts_among(object, &events[..index], *call) {
                    counts.count(&context_of(object, past), *label);
                }
                if object == FUNCTION {
                    counts.count(&shape_context(*label, call.name()), shape_of(*call));
                }
            }
        }
    }

    fn object(&self, name: Symbol) -> Symbol {
        self.aliases.get(&name).copied().unwrap_or(name)
    }

    fn pasts_among(&self, object: Symbol, before: &[Event<'m>], at: Code<'m>) -> Pasts {
        let start = if object == FUNCTION { self.start } else { object };
        let label = |index: Option<usize>| index.map_or(start, |index| before[index].label);
        let mut pasts = Pasts::new();
        for last in predecessors(before, at) {
            match last {
                Some(index) => pasts.extend(
                    predecessors(&before[..index], before[index].call)
                        .map(|earlier| [label(last), label(earlier)]),
                ),
                None => pasts.push([start, Symbol::NONE]),
            }
        }
        pasts.truncate(MOST_PASTS);
        pasts
    }

    fn add(&mut self, name: Symbol, label: &str, call: Code<'m>) {
        self.events
            .entry(self.object(name))
            .or_default()
            .push(Event { label: Symbol::new(label), call });
    }

    fn add_alias(&mut self, declarator: Code<'m>) -> Option<()> {
        let value = declarator.child(Role::Value).filter(|&value| is_object(value))?;
        self.aliases
            .insert(declarator.child_of_kind(Kind::Binding)?.value(), self.object(value.value()));
        Some(())
    }

    fn add_call(&mut self, call: Code<'m>) -> Option<()> {
        let method = call.name_node()?.value().as_str();
        if let Some((root, path)) =
            path_of(call.first_child()?).filter(|_| call.kind() == Kind::Call)
        {
            self.add(root, if path.is_empty() { CALLED } else { &path }, call);
            if statement_of(call).is_some() {
                self.add(FUNCTION, &joined(root.as_str(), &path), call);
            }
        }
        for (index, argument) in call.child(Role::Arguments)?.children().enumerate() {
            if is_object(argument) {
                self.add(argument.value(), &argument_label(method, index), call);
            }
        }
        let result = call.parent_if(Kind::Await).unwrap_or(call);
        let holder =
            result.parent().filter(|_| matches!(result.role(), Role::Value | Role::Right))?;
        let target = holder
            .first_child()
            .filter(|_| matches!(holder.kind(), Kind::Declarator | Kind::Assign))?;
        if matches!(target.kind(), Kind::Binding | Kind::Identifier) {
            self.add(target.value(), &format!("={method}"), call);
        }
        Some(())
    }
}

/// Counts the histories of the functions that start among these nodes.
pub fn count_histories(module: &Module, nodes: std::ops::Range<u32>, counts: &mut Counts) {
    let functions = nodes.map(|id| module.node(id)).filter(|node| node.kind().is_function());
    functions.chain([module.root()]).for_each(|function| Histories::of(function).count(counts));
}

pub fn context_of(object: Symbol, [last, earlier]: Past) -> Context {
    let first = mix(mix(5, u32::from(object == FUNCTION)), last.0);
    Context::plain([first, mix(first, earlier.0)])
}

/// Where the shapes of the calls of `callee`, whose last name is `method`, are counted.
pub fn shape_context(callee: Symbol, method: Symbol) -> Context {
    let first = mix(6, method.0);
    Context::plain([first, mix(first, callee.0)])
}

pub fn argument_label(method: &str, index: usize) -> String {
    format!("{method}#{index}")
}

pub fn joined(start: &str, end: &str) -> String {
    [start, if start.is_empty() || end.is_empty() { "" } else { "." }, end].concat()
}

/// For `a.b.c`, the object `a` and the path `b.c`.
pub fn path_of(expression: Code) -> Option<(Symbol, String)> {
    let (mut root, mut path) = (expression, String::new());
    for _ in 0..LONGEST_PATH {
        if root.kind() != Kind::Member {
            return is_object(root).then(|| (root.value(), path));
        }
        path = joined(root.name().as_str(), &path);
        root = root.first_child()?;
    }
    None
}

/// The statement that is no more than this call, awaited or not.
pub fn statement_of(call: Code<'_>) -> Option<Code<'_>> {
    call.parent_if(Kind::Await).unwrap_or(call).parent_if(Kind::ExpressionStatement)
}

/// The number of arguments, as in `2` or `await 2`.
fn shape_of(call: Code) -> Symbol {
    let count = call.child(Role::Arguments).map_or(0, |list| list.children().count());
    Symbol::new(&format!("{}{count}", call.parent_if(Kind::Await).map_or("", |_| "await ")))
}

fn is_object(node: Code) -> bool {
    matches!(node.kind(), Kind::Identifier | Kind::This | Kind::Super)
}

/// The events that can be the last before a place; `None` for a way on which there is none.
fn predecessors(events: &[Event], at: Code) -> impl Iterator<Item = Option<usize>> {
    let mut found = SmallVec::<[_; MOST_PASTS]>::new();
    for (index, event) in events.iter().enumerate().rev().take(EVENTS_SEARCHED) {
        let Some(is_certain) = leads_to(event.call, at) else { continue };
        found.push(Some(index));
        if is_certain || found.len() == MOST_PASTS {
            return found.into_iter();
        }
    }
    found.push(None);
    found.into_iter()
}

/// `None` if no way leads from the call to the place, and else whether every way to the place passes the call.
fn leads_to(call: Code, at: Code) -> Option<bool> {
    use Kind::*;
    let mut is_certain = true;
    for node in call.and_ancestors().take_while(|node| !node.subtree().contains(&at.id())) {
        let is_left = |last: Code| matches!(last.kind(), Return | Throw | Break | Continue);
        let holds_place = |outer: Code| outer.subtree().contains(&at.id());
        let is_other_branch = node.role() == Role::Consequence
            && node.parent().is_some_and(holds_place)
            || node.kind() == Case && node.parent().is_some_and(holds_place);
        if is_other_branch
            || is_left(node)
            || node.kind() == Block
                && node.last_child().is_some_and(|last| matches!(last.kind(), Return | Throw))
        {
            return None;
        }
        is_certain &= !matches!(node.role(), Role::Consequence | Role::Alternative)
            && !matches!(node.kind(), Case | DefaultCase | Catch | For | ForIn | ForOf | While);
    }
    Some(is_certain)
}

#[cfg(test)]
mod tests {
    use phog_syntax::{Dialect, Parser};

    use super::*;

    fn pasts(text: &str, name: &str) -> Vec<String> {
        let tree = Parser::new(Dialect::JavaScript).parse(text).unwrap();
        let module = Module::new("a.js".into(), Dialect::JavaScript, tree);
        let here = module.occurrences(Symbol::new("here")).next().unwrap();
        let pasts = Histories::around(here).pasts(Symbol::new(name), here);
        pasts
            .iter()
            .map(|[last, earlier]| format!("{} {}", earlier.as_str(), last.as_str()))
            .collect()
    }

    #[test]
    fn a_branch_gives_two_histories() {
        let text = "const door = new Door(), key = cut(); door.knock(); if (a) { door.wait(); } door.open(key); here";
        assert_eq!(pasts(text, "door"), ["wait open", "knock open"]);
        assert_eq!(pasts(text, "key"), ["=cut open#0"]);
    }

    #[test]
    fn an_alias_shares_its_objects_history() {
        assert_eq!(
            pasts("function f(a) { a.open(); const b = a; b.read(); here }", "a"),
            ["open read"]
        );
    }

    #[test]
    fn what_cannot_come_before_is_left_out() {
        let text =
            "function f(a) { if (x) { a.fail(); return; } if (y) { a.skip(); } else { here } }";
        assert_eq!(pasts(text, "a"), [" a"]);
    }
}
