//! What a node is, and what it is to its parent.
//!
//! Models refer to kinds and roles by name, so their order here is free to change.

use crate::hash;

macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_meta])* $variant),* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn name(self) -> &'static str {
                [$(stringify!($variant)),*][self as usize]
            }

            /// The hash of the name.
            pub fn code(self) -> u32 {
                const CODES: &[u32] = &[$(hash(stringify!($variant))),*];
                CODES[self as usize]
            }
        }
    };
}

named_enum! {
    Kind {
        Program, Other, Error,
        /// A bracket that the parser could not place; only inside an `Error`.
        Bracket,

        Block, ExpressionStatement, Const, Let, Var, Declarator, Return, If, Else, For, ForIn, ForOf, While, Do,
        Switch, SwitchBody, Case, DefaultCase, Break, Continue, Throw, Try, Catch, Finally, Labeled,
        Import, ImportClause, NamedImports, ImportSpecifier, NamespaceImport, ImportRequire,
        Export, ExportClause, ExportSpecifier, NamespaceExport,

        FunctionDeclaration, Function, Arrow, Method, Parameters, Parameter,
        Rest, ObjectPattern, ArrayPattern, PatternPair,
        /// A pattern with a default value.
        Defaulted,
        ClassDeclaration, Class, ClassBody, Extends, Implements, Field, StaticBlock, Decorator,

        /// A name that is read or assigned.
        Identifier,
        /// A name that is declared.
        Binding,
        /// The name after a dot.
        Property,
        /// The name of a member where it is defined, unpacked or imported, or of a JSX attribute.
        Key,
        TypeName,
        This, Super, Null, Undefined, True, False, Number, String, Template, Substitution, Regex,
        Array, Object, Pair, Spread, Computed, Member, Subscript, Call, New, Arguments, DynamicImport,
        Assign, Binary, Unary, Update, Ternary, Sequence, Await, Yield, Paren,
        /// `as`, `satisfies` or `<T>value`.
        Cast,
        JsxElement, JsxTag, JsxAttribute, JsxExpression, JsxText,

        Annotation, GenericType, TypeArguments, QualifiedType, ArrayType, TupleType, UnionType, IntersectionType,
        FunctionType, ObjectType, LiteralType, TypeQuery, TypePredicate, TypeAssertion, ThisType, OtherType,
        Interface, TypeAlias, Enum, EnumBody, Namespace, TypeParameters, TypeParameter,
        /// A function or method without a body.
        Signature,
    }
}

named_enum! {
    Role {
        None, Name, Value, Body, Left, Right, Object, Property, Index, Callee, Arguments, Operand,
        Condition, Consequence, Alternative, Initializer, Increment, Parameters, Type, Source, Alias,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub(crate) u16);

impl Flags {
    pub const ASYNC: Flags = Flags(1);
    pub const GENERATOR: Flags = Flags(1 << 1);
    pub const STATIC: Flags = Flags(1 << 2);
    pub const GETTER: Flags = Flags(1 << 3);
    pub const SETTER: Flags = Flags(1 << 4);
    /// `a?.b`, or a parameter or field with `?`.
    pub const OPTIONAL: Flags = Flags(1 << 5);
    /// On a constructor's parameter, a modifier that also makes it a field.
    pub const FIELD: Flags = Flags(1 << 6);
    /// `export default`, or `export =`.
    pub const DEFAULT: Flags = Flags(1 << 7);
    /// A `for…in` or `for…of` that declares its variable.
    pub const DECLARES: Flags = Flags(1 << 8);
    /// The same, with `var`.
    pub const HOISTS: Flags = Flags(1 << 9);
    /// Not written out: the second `a` of `{a}`, or the parentheses of `a => …`.
    pub const IMPLIED: Flags = Flags(1 << 10);
    pub const PRIVATE: Flags = Flags(1 << 11);
    pub const PROTECTED: Flags = Flags(1 << 12);
}

impl Kind {
    /// A function of any form that has a body.
    #[inline]
    pub fn is_function(self) -> bool {
        matches!(self, Kind::FunctionDeclaration | Kind::Function | Kind::Arrow | Kind::Method)
    }

    #[inline]
    pub fn is_class(self) -> bool {
        matches!(self, Kind::ClassDeclaration | Kind::Class)
    }

    /// Whether the node's children are statements or class members.
    #[inline]
    pub fn holds_statements(self) -> bool {
        matches!(
            self,
            Kind::Program | Kind::Block | Kind::Case | Kind::DefaultCase | Kind::ClassBody
        )
    }

    /// Whether the node begins with its first child, so that while that child is typed nothing tells of it yet.
    #[inline]
    pub fn follows_first_child(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Member
                | Subscript
                | Call
                | Assign
                | Binary
                | Update
                | Ternary
                | Sequence
                | Cast
                | Defaulted
                | JsxElement
                | GenericType
                | QualifiedType
                | ArrayType
                | UnionType
                | IntersectionType
                | TypePredicate
        )
    }

    /// Whether the node has the value of its first child.
    #[inline]
    pub fn is_wrapper(self) -> bool {
        matches!(self, Kind::Paren | Kind::Cast)
    }
}
