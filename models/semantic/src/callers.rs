//! Where a function is called.

use std::rc::Rc;

use phog_syntax::{Kind, Role, symbol};

use crate::{
    Code, Meaning, Rules, Type, argument, defining_class, function_name, is_local, library,
    references, resolve,
};

const MOST_CALLERS: usize = 8;
const MOST_EXAMINED: usize = 20;
const MOST_EXAMINED_FOR_ALL: usize = 2_000;

#[derive(Clone, Copy)]
pub struct CallSite<'w> {
    /// A call or a `new`.
    pub call: Code<'w>,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Resolved,
    /// The receiver is unknown, but no other class has a method of this name.
    UniqueName,
    /// The receiver is unknown, and other classes have such a method too.
    SharedName,
}

impl<'w> CallSite<'w> {
    /// `None` if the call leaves the argument out, or a spread hides which one it is.
    pub fn argument(&self, index: usize) -> Option<Code<'w>> {
        let is_spread =
            |at| argument(self.call, at).is_some_and(|argument| argument.kind() == Kind::Spread);
        argument(self.call, index).filter(|_| !(0..=index).any(is_spread))
    }
}

impl<'w> Rules<'w> {
    /// A few of a function's callers, the surest first.
    pub fn callers(&mut self, function: Code<'w>) -> Rc<[CallSite<'w>]> {
        if let Some(sites) = self.call_sites.get(&function) {
            return sites.clone();
        }
        self.call_sites.insert(function, Rc::default());
        let mut sites =
            self.find_callers(function, MOST_CALLERS, MOST_EXAMINED).unwrap_or_default();
        sites.sort_by_key(|site| site.certainty);
        sites.truncate(MOST_CALLERS);
        let sites: Rc<[_]> = sites.into();
        self.call_sites.insert(function, sites.clone());
        sites
    }

    pub fn all_callers(&mut self, function: Code<'w>) -> Vec<CallSite<'w>> {
        self.find_callers(function, usize::MAX, MOST_EXAMINED_FOR_ALL).unwrap_or_default()
    }

    fn find_callers(
        &mut self,
        function: Code<'w>,
        mut wanted: usize,
        examined: usize,
    ) -> Option<Vec<CallSite<'w>>> {
        let resolved = |call| CallSite { call, certainty: Certainty::Resolved };
        if let Some(call) = call_of(function) {
            return Some(vec![resolved(call)]);
        }
        let is_constructor =
            function.kind() == Kind::Method && function.name() == symbol!("constructor");
        let name =
            function_name(if is_constructor { function.ancestors().nth(1)? } else { function })?;
        // The name of a local is never searched for, so that renaming it changes nothing.
        let binding = |name: Code<'w>| match name.kind() {
            Kind::Binding => Some(name),
            Kind::Identifier => resolve(name, name.value(), Meaning::Value),
            _ => None,
        };
        if let Some(local) = binding(name).filter(|&binding| is_local(binding)) {
            return Some(references(local).into_iter().filter_map(call_of).map(resolved).collect());
        }

        let world = self.world;
        let with_heir = |mention: Code<'w>| {
            let heir = if is_constructor { heir_name(mention) } else { None };
            let of_heir =
                heir.into_iter().flat_map(move |heir| world.mentions(heir.value(), heir.owner()));
            std::iter::once(mention).chain(of_heir)
        };
        let mentions = world.mentions(name.value(), function.owner()).flat_map(with_heir);
        let callees = mentions.filter_map(|mention| match mention.kind() {
            Kind::Property => mention.parent(),
            Kind::Identifier => Some(mention),
            _ => None,
        });
        let calls = callees
            .filter_map(|callee| Some((callee, call_of(callee).or_else(|| super_call(callee))?)));
        let mut sites = Vec::new();
        let mut by_name = None;
        for (callee, call) in
            calls.filter(|&(callee, _)| !binding(callee).is_some_and(is_local)).take(examined)
        {
            let ty = self.type_of(callee);
            if ty.parts().iter().any(|part| self.function_of(part) == Some(function)) {
                sites.push(resolved(call));
                wanted -= 1;
            } else if callee.kind() == Kind::Member
                && name.kind() != Kind::Binding
                && !matches!(ty, Type::Builtin(..))
            {
                let certainty = *by_name.get_or_insert_with(|| self.certainty_by_name(name));
                // Resolved to a namesake, it may still be to a method that this one overrides.
                sites.push(CallSite {
                    call,
                    certainty: if ty.is_known() { Certainty::SharedName } else { certainty },
                });
            }
            if wanted == 0 {
                break;
            }
        }
        Some(sites)
    }

    fn certainty_by_name(&self, name: Code<'w>) -> Certainty {
        let class = defining_class(name);
        let is_built_in = library::is_method_name(name.value().as_str());
        let is_shared = is_built_in
            || self
                .world
                .definitions(name.value(), name.owner())
                .any(|(_, other)| Some(other) != class);
        if is_shared { Certainty::SharedName } else { Certainty::UniqueName }
    }
}

fn call_of(callee: Code<'_>) -> Option<Code<'_>> {
    let call = Some(callee.wrapped()).filter(|outer| outer.role() == Role::Callee)?.parent();
    // A tagged template has no list of arguments.
    call.filter(|call| call.last_child().is_some_and(|last| last.kind() != Kind::Template))
}

/// For the `B` of `class A extends B`, the name `A`, if that class has no constructor of its own.
fn heir_name(base: Code<'_>) -> Option<Code<'_>> {
    let class = base.parent_if(Kind::Extends)?.parent()?;
    let mut members = class.child(Role::Body)?.children();
    function_name(class).filter(|&name| {
        !is_local(name) && members.all(|member| member.name() != symbol!("constructor"))
    })
}

/// For the `B` of `class A extends B`, the call of `super` in `A`.
fn super_call(base: Code<'_>) -> Option<Code<'_>> {
    let class = base.parent_if(Kind::Extends)?.parent()?;
    class
        .owner()
        .occurrences(symbol!("super"))
        .filter(|node| class.subtree().contains(&node.id()))
        .find_map(call_of)
}
