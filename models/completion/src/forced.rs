//! The places where the grammar leaves a few words and no name: after a whole operand, and in a closing tag.
//!
//! The parser decides: a word is offered if the text parses with it.

use std::ops::Range;

use phog_syntax::{Dialect, Kind, Node, ParseError, Parser, Role, Tree, is_word_char};

use crate::{
    hole::{is_in_open_comment, mended},
    rank::ItemKind,
};

/// The keywords that follow an operand, each before any that it is the start of.
const INFIXES: [&str; 9] =
    ["of", "in", "instanceof", "as", "satisfies", "extends", "implements", "is", "from"];
/// The keywords that a name follows. The grammar takes most of them for names too.
const LEADING: [&str; 15] = [
    "async",
    "await",
    "const",
    "declare",
    "export",
    "let",
    "module",
    "namespace",
    "new",
    "of",
    "return",
    "static",
    "type",
    "using",
    "yield",
];

pub struct Forced {
    /// The start of the word, up to the cursor.
    pub typed: Range<u32>,
    pub kind: ItemKind,
    pub words: Vec<String>,
}

impl Forced {
    pub fn at(parser: &mut Parser, text: &str, cursor: u32) -> Result<Option<Forced>, ParseError> {
        let (before, after) = text.split_at(cursor as usize);
        let is_tag_char = |char| is_word_char(char) || ".-".contains(char);
        let (head, kind, words) = match before.trim_end_matches(is_tag_char) {
            head if head.ends_with("</") => {
                let name = open_tag(parser, head, after.trim_start_matches(is_tag_char))?;
                (head, ItemKind::Property, Vec::from_iter(name))
            }
            _ => {
                let head = before.trim_end_matches(is_word_char);
                let tail = after.trim_start_matches(is_word_char);
                (head, ItemKind::Keyword, infixes(parser, head, &before[head.len()..], tail)?)
            }
        };
        let fitting = words.into_iter().filter(|word| word.starts_with(&before[head.len()..]));
        let forced = Forced {
            typed: head.len() as u32..cursor,
            kind,
            words: fitting.map(String::from).collect(),
        };
        Ok(Some(forced).filter(|forced| !forced.words.is_empty()))
    }
}

/// The name of the element that the `</` at the end of `head` closes.
fn open_tag<'t>(
    parser: &mut Parser,
    head: &'t str,
    tail: &str,
) -> Result<Option<&'t str>, ParseError> {
    let tree = mended(parser, head, &[">", tail.strip_prefix('>').unwrap_or(tail)].concat())?;
    let element = Node::new(&*tree, tree.node_at(head.len() as u32));
    let tag = element.first_child().filter(|_| element.kind() == Kind::JsxElement);
    let name = tag.and_then(|tag| tag.child(Role::Name)).map(Node::range);
    Ok(name.map(|name| &head[name.start as usize..name.end as usize]))
}

fn infixes(
    parser: &mut Parser,
    head: &str,
    typed: &str,
    tail: &str,
) -> Result<Vec<&'static str>, ParseError> {
    let mut fitting = Vec::new();
    for word in INFIXES
        .into_iter()
        .filter(|word| !typed.is_empty() && word.starts_with(typed) && may_follow_operand(head))
    {
        let is_continued = tail
            .trim_start_matches(' ')
            .starts_with(|next| is_word_char(next) || "'\"[".contains(next));
        let quote = if word == "from" { "'" } else { "" };
        let tree = if is_continued {
            parser.parse(&[head, word, tail].concat())?
        } else {
            mended(parser, &[head, word, " ", quote].concat(), &[quote, tail].concat())?
        };
        if is_keyword_at(&tree, head, parser.dialect()) {
            fitting.push(word);
        }
    }
    // An unfinished mapped type, `[K in T]`, does not parse. What is typed in full is left as it is.
    if typed == "in" && fitting == ["instanceof"] {
        fitting.insert(0, "in");
    }
    Ok(fitting)
}

/// This spares most keystrokes a parse.
fn may_follow_operand(head: &str) -> bool {
    let before = head.trim_end_matches([' ', '\t']);
    let outside = before.trim_end_matches(is_word_char);
    let is_leading = LEADING.contains(&&before[outside.len()..]) && !outside.ends_with('.');
    before.ends_with(|last| is_word_char(last) || ")]}>*'\"`".contains(last))
        && !before.ends_with("=>")
        && !is_leading
        && !is_in_open_comment(head)
}

/// Whether the word after `head` was read as a keyword, on a line without errors.
fn is_keyword_at(tree: &Tree, head: &str, dialect: Dialect) -> bool {
    use Kind::*;
    let (offset, line_start) =
        (head.len() as u32, head.rfind(['\n', '\r']).map_or(0, |at| at as u32));
    let node = Node::new(tree, tree.node_at(offset));
    let is_taken = match node.kind() {
        // The grammar allows any expression there.
        Binary | Cast if node.parent_if(Extends).is_some() => false,
        Binary | ForIn | ForOf | Extends | Import | ImportSpecifier | NamespaceImport | Export
        | ExportSpecifier | NamespaceExport => true,
        Cast | Implements | TypePredicate | OtherType | Other => dialect != Dialect::JavaScript,
        _ => false,
    };
    let on_line = tree.starting_in(line_start..offset).map(|id| node.to(id));
    is_taken
        && tree.comment_at(offset).is_none()
        && on_line.chain(node.ancestors()).all(|other| other.kind() != Error)
}
