//! The built-in methods whose first argument, a string, decides a type.

use phog_syntax::{Kind, Symbol};

use crate::{Code, Rules, Type, accessed_name, argument};

/// Library types with a member for each name of a tag or an event.
pub const TAGS: &str = "HTMLElementTagNameMap";
pub const EVENTS: &str = "WindowEventMap";
const ELEMENT_EVENTS: &str = "HTMLElementEventMap";

/// Whether a call's first argument names an event of the browser's.
pub fn takes_event_name(call: Code) -> bool {
    let name = call.first_child().and_then(accessed_name);
    name.is_some_and(|name| {
        matches!(name.value().as_str(), "addEventListener" | "removeEventListener")
    })
}

impl<'w> Rules<'w> {
    /// The element that a tag's name stands for.
    pub fn element_named(&mut self, tag: Symbol) -> Option<Type<'w>> {
        self.library_member(&Type::library(TAGS), tag.as_str())
    }

    /// For a call such as `createElement("input")`, whose callee is built in.
    pub(crate) fn named_result(&mut self, call: Code<'w>) -> Option<Type<'w>> {
        let name = first_string(call)?;
        match accessed_name(call.first_child()?)?.value().as_str() {
            "createElement" | "querySelector" | "closest" => self.element_named(name),
            "querySelectorAll" => {
                Some(Type::Library("NodeListOf", [self.element_named(name)?].into()))
            }
            "getContext" if name.as_str() == "2d" => {
                Some(Type::library("CanvasRenderingContext2D"))
            }
            _ => None,
        }
    }

    /// The listener that a call such as `addEventListener("keydown", …)` takes.
    pub(crate) fn named_listener(&mut self, call: Code<'w>) -> Option<Type<'w>> {
        let name = first_string(call).filter(|_| takes_event_name(call))?.as_str();
        let mut tables = [ELEMENT_EVENTS, EVENTS].into_iter().map(Type::library);
        let event = tables.find_map(|table| self.library_member(&table, name))?;
        Some(Type::Builtin("($0)=>?", [event].into()))
    }
}

fn first_string(call: Code) -> Option<Symbol> {
    argument(call, 0).filter(|first| first.kind() == Kind::String).map(Code::value)
}
