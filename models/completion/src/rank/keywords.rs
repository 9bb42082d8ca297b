//! Keywords, and the node type model that ranks them against names.

use phog_semantic::Code;
use phog_syntax::{Kind, Role};

use super::{Candidate, Fact, ItemKind, facts::log_scale};
use crate::{
    CompletionModel,
    counts::{Distribution, UNSEEN},
    view::{Slot, View, kind_symbol},
};

/// Each with the kinds of node that it starts.
const STATEMENTS: &[(&str, &[Kind])] = &[
    ("const", &[Kind::Const]),
    ("let", &[Kind::Let]),
    ("var", &[Kind::Var]),
    ("return", &[Kind::Return]),
    ("if", &[Kind::If]),
    ("for", &[Kind::For, Kind::ForIn, Kind::ForOf]),
    ("while", &[Kind::While]),
    ("do", &[Kind::Do]),
    ("switch", &[Kind::Switch]),
    ("break", &[Kind::Break]),
    ("continue", &[Kind::Continue]),
    ("throw", &[Kind::Throw]),
    ("try", &[Kind::Try]),
    ("import", &[Kind::Import]),
    ("export", &[Kind::Export]),
    ("function", &[Kind::FunctionDeclaration]),
    ("class", &[Kind::ClassDeclaration]),
];
const TYPE_STATEMENTS: &[(&str, &[Kind])] =
    &[("interface", &[Kind::Interface]), ("type", &[Kind::TypeAlias]), ("enum", &[Kind::Enum])];
const EXPRESSIONS: &[(&str, &[Kind])] = &[
    ("this", &[Kind::This]),
    ("super", &[Kind::Super]),
    ("null", &[Kind::Null]),
    ("undefined", &[Kind::Undefined]),
    ("true", &[Kind::True]),
    ("false", &[Kind::False]),
    ("new", &[Kind::New]),
    ("await", &[Kind::Await]),
    ("yield", &[Kind::Yield]),
    ("function", &[Kind::Function]),
    ("async", &[Kind::Arrow]),
    ("typeof", &[Kind::Unary]),
    ("class", &[Kind::Class]),
    ("import", &[Kind::DynamicImport]),
    ("delete", &[]),
    ("void", &[]),
];
/// No kind of node tells of these.
const RARE_STATEMENTS: &[&str] = &["debugger"];
const RARE_TYPE_STATEMENTS: &[&str] = &["abstract", "declare", "namespace"];
const TYPES: &[&str] = &[
    "string",
    "number",
    "boolean",
    "void",
    "unknown",
    "any",
    "never",
    "object",
    "bigint",
    "symbol",
    "null",
    "undefined",
    "keyof",
    "typeof",
];
const MODIFIERS: &[&str] = &["constructor", "static", "async", "get", "set"];
const TYPE_MODIFIERS: &[&str] =
    &["private", "protected", "public", "readonly", "override", "abstract"];

/// The keyword that a node's text starts with, if it is one that is offered for its kind.
pub fn keyword_of(kind: Kind, text: &str) -> Option<&'static str> {
    let all = STATEMENTS.iter().chain(TYPE_STATEMENTS).chain(EXPRESSIONS);
    all.filter(|(keyword, kinds)| kinds.contains(&kind) && text.starts_with(keyword))
        .map(|&(keyword, _)| keyword)
        .next()
}

/// The keywords that can stand at a hole.
pub(super) fn at(hole: Code, slot: Slot) -> Vec<&'static str> {
    let is_typed = hole.owner().dialect() != phog_syntax::Dialect::JavaScript;
    let names =
        |table: &'static [(&'static str, &[Kind])]| table.iter().map(|&(keyword, _)| keyword);
    let mut keywords = Vec::new();
    match slot {
        Slot::Type => {
            keywords.extend(TYPES.iter().chain(hole.parent_if(Kind::Cast).map(|_| &"const")))
        }
        Slot::Key if is_typed && hole.parent_if(Kind::ImportSpecifier).is_some() => {
            keywords.push("type")
        }
        Slot::Key
            if hole.ancestors().nth(1).is_some_and(|body| body.kind() == Kind::ObjectType) =>
        {
            keywords.push("readonly")
        }
        Slot::Name if hole.parent_if(Kind::ExportSpecifier).is_some() => {}
        Slot::Key if hole.ancestors().nth(1).is_some_and(|body| body.kind() == Kind::ClassBody) => {
            keywords.extend(MODIFIERS.iter().chain(TYPE_MODIFIERS.iter().filter(|_| is_typed)));
        }
        Slot::Name => {
            keywords.extend(names(EXPRESSIONS));
            match View::for_value(hole).parent(hole) {
                Some(statement) if statement.kind() == Kind::ExpressionStatement => {
                    keywords.extend(
                        names(STATEMENTS).chain(names(TYPE_STATEMENTS).filter(|_| is_typed)),
                    );
                    keywords.extend(
                        RARE_STATEMENTS
                            .iter()
                            .chain(RARE_TYPE_STATEMENTS.iter().filter(|_| is_typed)),
                    );
                    keywords.extend(continuations(statement));
                }
                Some(head) if head.kind() == Kind::For => keywords.extend(["const", "let", "var"]),
                // In broken text, any statement may start or go on.
                Some(error) if error.kind() == Kind::Error => keywords.extend(
                    names(STATEMENTS).chain(["default", "else", "case", "catch", "finally"]),
                ),
                _ => {}
            }
        }
        _ => {}
    }
    keywords
}

/// The keywords that go on with the statement before this one, or with the one around it.
fn continuations(statement: Code) -> &'static [&'static str] {
    let before = statement.previous_sibling();
    match before.map(Code::kind) {
        Some(Kind::If) => &["else"],
        Some(Kind::Try) => &["catch", "finally"],
        _ if statement
            .parent()
            .is_some_and(|parent| matches!(parent.kind(), Kind::Case | Kind::DefaultCase)) =>
        {
            &["case", "default"]
        }
        _ => &[],
    }
}

pub(super) fn describe(
    model: &CompletionModel,
    hole: Code,
    slot: Slot,
    candidates: &mut [Candidate],
) {
    let statement = View::for_value(hole)
        .parent(hole)
        .filter(|parent| parent.kind() == Kind::ExpressionStatement && slot == Slot::Name);
    let contexts =
        [Some(hole), statement].map(|node| node.map(|node| model.contexts.of_kind(node)));
    let [as_expression, as_statement] = contexts
        .each_ref()
        .map(|context| context.as_ref().map(|context| Distribution::new(&model.table, context)));
    let chance = |distribution: &Option<Distribution>, kinds: &[Kind]| {
        distribution.as_ref().map(|distribution| {
            kinds
                .iter()
                .map(|&kind| distribution.probability(kind_symbol(kind), 1e-3).0)
                .sum::<f32>()
        })
    };
    let of_expression = |kinds: &[Kind]| {
        chance(&as_statement, &[Kind::ExpressionStatement]).unwrap_or(1.0)
            * chance(&as_expression, kinds).unwrap_or(0.0)
    };
    let of_name = of_expression(&[hole.kind()][..]);
    let is_in_head = hole.role() == Role::Initializer;

    for candidate in candidates {
        let is_keyword = candidate.kind == ItemKind::Keyword && slot == Slot::Name;
        let kinds_in = |table: &[(&str, &'static [Kind])]| {
            table
                .iter()
                .find(|(keyword, _)| *keyword == candidate.text)
                .map_or(&[][..], |&(_, kinds)| kinds)
        };
        let probability = if is_keyword {
            let statement_kinds = [kinds_in(STATEMENTS), kinds_in(TYPE_STATEMENTS)].concat();
            let as_start =
                chance(if is_in_head { &as_expression } else { &as_statement }, &statement_kinds)
                    .unwrap_or(0.0);
            let is_rare = RARE_STATEMENTS.contains(&candidate.text)
                || RARE_TYPE_STATEMENTS.contains(&candidate.text);
            // The model has no node for a keyword that goes on with a statement; where one is offered it is plausible.
            let is_continuation = statement_kinds.is_empty()
                && !is_rare
                && !EXPRESSIONS.iter().any(|(keyword, _)| *keyword == candidate.text);
            if is_continuation { 0.1 } else { as_start + of_expression(kinds_in(EXPRESSIONS)) }
        } else {
            of_name
        };
        candidate.facts.set(Fact::IsKeyword, is_keyword);
        candidate.facts[Fact::KindProbability] = log_scale(probability + UNSEEN);
    }
}
