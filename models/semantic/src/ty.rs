//! The types that rules can work out.

use std::rc::Rc;

use crate::{Code, function_name};

const WIDEST_UNION: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Type<'w> {
    /// No value reaches here, as far as is known yet; it leaves no trace in a union.
    Never,
    /// `null` or `undefined`; it leaves no trace beside another type.
    Void,
    Unknown,
    Primitive(Primitive),
    /// A type of [`crate::library`], with its type arguments.
    Library(&'w str, Rc<[Type<'w>]>),
    /// A built-in function: its signature, and the type arguments of its receiver.
    Builtin(&'w str, Rc<[Type<'w>]>),
    Function(Code<'w>),
    Class(Code<'w>),
    /// An instance of a class or of a constructor function.
    Instance(Code<'w>),
    /// An object literal, interface, object type, enum, namespace or whole module.
    Shape(Code<'w>),
    /// An object type of JSDoc: the text between its braces, and where its names are looked up.
    Documented(&'w str, Code<'w>),
    /// An instance, a shape or a function, with values for the type parameters that it mentions. It is no part of a union.
    Applied(Rc<(Type<'w>, Bindings<'w>)>),
    /// A part that is `Unknown` stays, to tell that the others may not be all.
    Union(Rc<[Type<'w>]>),
}

/// Type parameters with their values. Of two for the same one, the first counts.
pub type Bindings<'w> = Vec<(Code<'w>, Type<'w>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    String,
    Number,
    Boolean,
    BigInt,
    Symbol,
}

impl Primitive {
    pub fn named(name: &str) -> Option<Primitive> {
        use Primitive::*;
        [String, Number, Boolean, BigInt, Symbol]
            .into_iter()
            .find(|primitive| primitive.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["string", "number", "boolean", "bigint", "symbol"][self as usize]
    }

    /// The library type that has its methods.
    pub fn wrapper(self) -> &'static str {
        ["String", "Number", "Boolean", "BigInt", "Symbol"][self as usize]
    }
}

impl<'w> Type<'w> {
    pub const STRING: Self = Type::Primitive(Primitive::String);
    pub const NUMBER: Self = Type::Primitive(Primitive::Number);
    pub const BOOLEAN: Self = Type::Primitive(Primitive::Boolean);

    pub fn library(name: &'static str) -> Self {
        Type::Library(name, Rc::default())
    }

    pub fn array(element: Self) -> Self {
        Type::Library("Array", [element].into())
    }

    /// An array whose elements have no one type. Their own types follow as further arguments.
    pub fn tuple(elements: impl IntoIterator<Item = Self>) -> Self {
        Type::Library("Array", [Type::Unknown].into_iter().chain(elements).collect())
    }

    pub(crate) fn with(self, bindings: &Bindings<'w>) -> Self {
        match self {
            Type::Instance(_) | Type::Shape(_) | Type::Function(_) if !bindings.is_empty() => {
                Type::Applied(Rc::new((self, bindings.clone())))
            }
            _ => self,
        }
    }

    pub(crate) fn bindings(&self) -> &[(Code<'w>, Self)] {
        if let Type::Applied(applied) = self { &applied.1 } else { &[] }
    }

    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Type::Never, other)
            | (other, Type::Never)
            | (Type::Void, other)
            | (other, Type::Void) => other,
            (one, other) if one == other => one,
            (one, other) => {
                let mut parts = one.parts().to_vec();
                for part in other.parts() {
                    let part = if parts.len() < WIDEST_UNION { part } else { &Type::Unknown };
                    match parts.iter_mut().find(|known| known.is_like(part)) {
                        Some(known) => known.merge_arguments(part),
                        None => parts.push(part.clone()),
                    }
                }
                if parts.len() == 1 { parts.remove(0) } else { Type::Union(parts.into()) }
            }
        }
    }

    /// The members of a union, or else the type itself.
    pub fn parts(&self) -> &[Self] {
        match self {
            Type::Union(parts) => parts,
            Type::Applied(applied) => applied.0.parts(),
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Type::Never | Type::Void | Type::Unknown)
    }

    /// The one part that is known, if there is just one.
    pub fn sole_part(&self) -> Option<&Self> {
        let mut known = self.parts().iter().filter(|part| part.is_known());
        known.next().filter(|_| known.next().is_none())
    }

    pub fn argument(&self, index: usize) -> Self {
        match self {
            Type::Library(_, arguments) => arguments.get(index).cloned().unwrap_or(Type::Unknown),
            _ => Type::Unknown,
        }
    }

    /// What `await` makes of it.
    pub fn awaited(&self) -> Self {
        match self {
            Type::Union(parts) => parts.iter().map(Type::awaited).collect(),
            Type::Library("Promise", _) => self.argument(0),
            _ => self.clone(),
        }
    }

    /// A coarse name that holds no name from the user's code.
    pub fn category(&self) -> &'w str {
        match self {
            Type::Never | Type::Void => "void",
            Type::Unknown => "unknown",
            Type::Primitive(primitive) => primitive.name(),
            Type::Library(name, _) => name,
            Type::Builtin(..) | Type::Function(_) => "Function",
            Type::Class(_) => "class",
            Type::Instance(_) => "instance",
            Type::Shape(_) => "object",
            Type::Documented(..) => "Object",
            Type::Applied(applied) => applied.0.category(),
            Type::Union(_) => "union",
        }
    }

    /// The name of the class or library type that this is an instance of.
    pub fn class_name(&self) -> Option<&'w str> {
        match *self.sole_part().filter(|_| self.parts().len() == 1)? {
            Type::Library(name, _) => Some(name),
            Type::Instance(class) => Some(function_name(class)?.value().as_str()),
            _ => None,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self == other
            || matches!((self, other), (Type::Library(one, _), Type::Library(other, _)) if one == other)
    }

    fn merge_arguments(&mut self, other: &Self) {
        if let (Type::Library(_, mine), Type::Library(_, theirs)) = (&mut *self, other) {
            let argument = |arguments: &[Self], index: usize| {
                arguments.get(index).cloned().unwrap_or(Type::Unknown)
            };
            *mine = (0..mine.len().max(theirs.len()))
                .map(|index| argument(mine, index).join(argument(theirs, index)))
                .collect();
        }
    }
}

/// Joins the types.
impl<'w> FromIterator<Type<'w>> for Type<'w> {
    fn from_iter<I: IntoIterator<Item = Type<'w>>>(types: I) -> Self {
        types.into_iter().fold(Type::Never, Type::join)
    }
}
