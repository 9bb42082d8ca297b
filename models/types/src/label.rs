//! What the network can answer. A model stores its own list of labels; this is the one that new models get.

use phog_semantic::Type;

/// Any type that has no name in JavaScript, or no label. Never shown.
pub const OTHER: &str = "other";
/// A class that is not among the graph's candidates. Never shown.
pub const INSTANCE: &str = "instance";
/// An array of anything. It also covers the arrays whose element has a label, when that is in doubt.
pub const ARRAY: &str = "Array";

pub const LABELS: &[&str] = &[
    OTHER,
    INSTANCE,
    "void",
    "string",
    "number",
    "boolean",
    "bigint",
    "symbol",
    "number | string",
    ARRAY,
    "string[]",
    "number[]",
    "boolean[]",
    "Function",
    "Promise",
    "Map",
    "Set",
    "Date",
    "RegExp",
    "Error",
    "URL",
    "Uint8Array",
    "ArrayBuffer",
    "Buffer",
    "Node",
    "Element",
    "HTMLElement",
    "Event",
    "MouseEvent",
    "KeyboardEvent",
    "AbortSignal",
];

/// How many of the first labels are no class of the user or the library.
pub const BASIC: usize = 15;

pub fn is_shown(label: &str) -> bool {
    label != OTHER && label != INSTANCE
}

pub fn is_array(label: &str) -> bool {
    label == ARRAY || label.ends_with("[]") && !label.contains('|')
}

/// The answer that a type of the rules comes to. Every array is `Array`.
pub fn of_type<'w>(fact: &Type<'w>) -> Option<&'w str> {
    match fact.sole_part().unwrap_or(fact) {
        Type::Unknown
        | Type::Never
        | Type::Union(_)
        | Type::Shape(_)
        | Type::Documented(..)
        | Type::Library("Object", _) => None,
        Type::Class(_) => Some("Function"),
        part => part.class_name().or(Some(part.category())),
    }
}
