//! What each node and field of tree-sitter-typescript becomes in the flat tree.

use std::sync::LazyLock;

use tree_sitter::Language;

use crate::{Dialect, Flags, Kind, Role};

#[derive(Clone, Copy)]
pub enum Rule {
    Node(Kind),
    /// A node whose children are dropped.
    Leaf(Kind),
    /// Its children take its place.
    Inline,
    /// `{a}`: a pair of the key `a` and the name `a`.
    Shorthand(Kind),
    /// A keyword or modifier that marks its parent.
    Flag(Flags),
    /// A keyword that tells its parent's kind.
    Keyword(Kind),
    Comment,
    Bracket,
    Dot,
    Skip,
}

/// What a child's field says about it.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Role(Role),
    Operator,
}

pub struct Grammar {
    pub language: Language,
    rules: Vec<Rule>,
    fields: Vec<Field>,
}

impl Grammar {
    pub fn of(dialect: Dialect) -> &'static Grammar {
        static TYPESCRIPT: LazyLock<Grammar> =
            LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()));
        static TSX: LazyLock<Grammar> =
            LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into()));
        // JavaScript is parsed as TSX, so that the models see one shape of tree.
        if dialect == Dialect::TypeScript { &TYPESCRIPT } else { &TSX }
    }

    pub fn rule(&self, kind_id: u16) -> Rule {
        self.rules.get(usize::from(kind_id)).copied().unwrap_or(Rule::Node(Kind::Error))
    }

    pub fn field(&self, field_id: u16) -> Field {
        self.fields[usize::from(field_id)]
    }

    fn new(language: Language) -> Grammar {
        let rule = |id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            if language.node_kind_is_named(id) { node_rule(name) } else { token_rule(name) }
        };
        let rules = (0..language.node_kind_count() as u16).map(rule).collect();
        let fields = (0..=language.field_count() as u16)
            .map(|id| field(language.field_name_for_id(id).unwrap_or_default()))
            .collect();
        Grammar { language, rules, fields }
    }
}

fn field(name: &str) -> Field {
    Field::Role(match name {
        "operator" => return Field::Operator,
        "name" | "key" | "pattern" | "parameter" => Role::Name,
        "value" | "declaration" => Role::Value,
        "body" => Role::Body,
        "left" => Role::Left,
        "right" => Role::Right,
        "object" | "module" => Role::Object,
        "property" => Role::Property,
        "index" => Role::Index,
        "function" | "constructor" => Role::Callee,
        "arguments" => Role::Arguments,
        "argument" => Role::Operand,
        "condition" => Role::Condition,
        "consequence" => Role::Consequence,
        "alternative" => Role::Alternative,
        "initializer" => Role::Initializer,
        "increment" => Role::Increment,
        "parameters" => Role::Parameters,
        "type" | "return_type" => Role::Type,
        "source" => Role::Source,
        "alias" => Role::Alias,
        _ => Role::None,
    })
}

fn token_rule(name: &str) -> Rule {
    match name {
        "async" => Rule::Flag(Flags::ASYNC),
        "*" => Rule::Flag(Flags::GENERATOR),
        "static" => Rule::Flag(Flags::STATIC),
        "get" => Rule::Flag(Flags::GETTER),
        "set" => Rule::Flag(Flags::SETTER),
        "?" | "?." => Rule::Flag(Flags::OPTIONAL),
        "readonly" | "public" => Rule::Flag(Flags::FIELD),
        "private" => Rule::Flag(Flags(Flags::FIELD.0 | Flags::PRIVATE.0)),
        "protected" => Rule::Flag(Flags(Flags::FIELD.0 | Flags::PROTECTED.0)),
        "default" | "=" => Rule::Flag(Flags::DEFAULT),
        "const" => Rule::Keyword(Kind::Const),
        "let" => Rule::Keyword(Kind::Let),
        "var" => Rule::Keyword(Kind::Var),
        "of" => Rule::Keyword(Kind::ForOf),
        "(" | ")" | "[" | "]" | "{" | "}" | "${" => Rule::Bracket,
        "." => Rule::Dot,
        _ => Rule::Skip,
    }
}

fn node_rule(name: &str) -> Rule {
    use Kind::*;
    Rule::Node(match name {
        "comment" | "html_comment" | "hash_bang_line" => return Rule::Comment,
        "optional_chain" => return Rule::Flag(Flags::OPTIONAL),
        "accessibility_modifier" => return Rule::Inline,
        "override_modifier" => return Rule::Flag(Flags::FIELD),
        "empty_statement"
        | "string_fragment"
        | "escape_sequence"
        | "html_character_reference"
        | "statement_identifier"
        | "jsx_closing_element"
        | "import_attribute" => return Rule::Skip,
        "non_null_expression"
        | "class_heritage"
        | "ambient_declaration"
        | "parenthesized_type"
        | "readonly_type"
        | "optional_type"
        | "instantiation_expression" => return Rule::Inline,
        "shorthand_property_identifier" => return Rule::Shorthand(Pair),
        "shorthand_property_identifier_pattern" => return Rule::Shorthand(PatternPair),
        "string" => return Rule::Leaf(String),
        "regex" => return Rule::Leaf(Regex),
        "predefined_type" => return Rule::Leaf(TypeName),
        "jsx_namespace_name" => return Rule::Leaf(Key),
        "meta_property" => return Rule::Leaf(Other),

        "program" => Program,
        "statement_block" => Block,
        "expression_statement" => ExpressionStatement,
        "lexical_declaration" => Const,
        "variable_declaration" => Var,
        "variable_declarator" => Declarator,
        "return_statement" => Return,
        "if_statement" => If,
        "else_clause" => Else,
        "for_statement" => For,
        "for_in_statement" => ForIn,
        "while_statement" => While,
        "do_statement" => Do,
        "switch_statement" => Switch,
        "switch_body" => SwitchBody,
        "switch_case" => Case,
        "switch_default" => DefaultCase,
        "break_statement" => Break,
        "continue_statement" => Continue,
        "throw_statement" => Throw,
        "try_statement" => Try,
        "catch_clause" => Catch,
        "finally_clause" => Finally,
        "labeled_statement" => Labeled,
        "import_statement" => Import,
        "import_clause" => ImportClause,
        "named_imports" => NamedImports,
        "import_specifier" => ImportSpecifier,
        "namespace_import" => NamespaceImport,
        "import_require_clause" => ImportRequire,
        "export_statement" => Export,
        "export_clause" => ExportClause,
        "export_specifier" => ExportSpecifier,
        "namespace_export" => NamespaceExport,

        "function_declaration" | "generator_function_declaration" => FunctionDeclaration,
        "function_expression" | "generator_function" => Function,
        "arrow_function" => Arrow,
        "method_definition" => Method,
        "formal_parameters" => Parameters,
        "required_parameter" | "optional_parameter" => Parameter,
        "rest_pattern" => Rest,
        "object_pattern" => ObjectPattern,
        "array_pattern" => ArrayPattern,
        "pair_pattern" => PatternPair,
        "assignment_pattern" | "object_assignment_pattern" => Defaulted,
        "class_declaration" | "abstract_class_declaration" => ClassDeclaration,
        "class" => Class,
        "class_body" => ClassBody,
        "extends_clause" | "extends_type_clause" => Extends,
        "implements_clause" => Implements,
        "public_field_definition" | "property_signature" => Field,
        "class_static_block" => StaticBlock,
        "decorator" => Decorator,

        "identifier" => Identifier,
        "property_identifier" | "private_property_identifier" => Key,
        "type_identifier" => TypeName,
        "this" => This,
        "super" => Super,
        "null" => Null,
        "undefined" => Undefined,
        "true" => True,
        "false" => False,
        "number" => Number,
        "template_string" => Template,
        "template_substitution" => Substitution,
        "array" => Array,
        "object" => Object,
        "pair" | "enum_assignment" => Pair,
        "spread_element" => Spread,
        "computed_property_name" => Computed,
        "member_expression" | "nested_identifier" => Member,
        "subscript_expression" => Subscript,
        "call_expression" => Call,
        "new_expression" => New,
        "arguments" => Arguments,
        "import" => DynamicImport,
        "assignment_expression" | "augmented_assignment_expression" => Assign,
        "binary_expression" => Binary,
        "unary_expression" => Unary,
        "update_expression" => Update,
        "ternary_expression" => Ternary,
        "sequence_expression" => Sequence,
        "await_expression" => Await,
        "yield_expression" => Yield,
        "parenthesized_expression" => Paren,
        "as_expression" | "satisfies_expression" | "type_assertion" => Cast,
        "jsx_element" => JsxElement,
        "jsx_opening_element" | "jsx_self_closing_element" => JsxTag,
        "jsx_attribute" => JsxAttribute,
        "jsx_expression" => JsxExpression,
        "jsx_text" => JsxText,

        "type_annotation" | "type_predicate_annotation" | "asserts_annotation" => Annotation,
        "generic_type" => GenericType,
        "type_arguments" => TypeArguments,
        "nested_type_identifier" => QualifiedType,
        "array_type" => ArrayType,
        "tuple_type" => TupleType,
        "union_type" => UnionType,
        "intersection_type" => IntersectionType,
        "function_type" | "constructor_type" => FunctionType,
        "object_type" | "interface_body" => ObjectType,
        "literal_type" => LiteralType,
        "type_query" => TypeQuery,
        "type_predicate" => TypePredicate,
        "asserts" => TypeAssertion,
        "this_type" => ThisType,
        "conditional_type"
        | "lookup_type"
        | "index_type_query"
        | "template_literal_type"
        | "infer_type" => OtherType,
        "interface_declaration" => Interface,
        "type_alias_declaration" => TypeAlias,
        "enum_declaration" => Enum,
        "enum_body" => EnumBody,
        "internal_module" | "module" => Namespace,
        "type_parameters" => TypeParameters,
        "type_parameter" => TypeParameter,
        "function_signature"
        | "method_signature"
        | "abstract_method_signature"
        | "call_signature"
        | "construct_signature" => Signature,
        _ => Other,
    })
}
