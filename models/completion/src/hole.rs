//! Finds the node that the cursor is in, in text that is half written.

use std::{ops::Range, sync::Arc};

use phog_syntax::{Flags, Kind, Node, NodeId, PLACEHOLDER, ParseError, Parser, Tree, is_word_char};

/// In bytes: how far before the cursor the start of an unfinished construct is looked for.
const LONGEST_HEAD: usize = 200;
const LONGEST_OWN_ERROR: usize = 20_000;

pub struct Hole {
    /// The tree of the text with the placeholder. Its offsets hold for the real text up to `typed.start`.
    pub tree: Arc<Tree>,
    pub node: NodeId,
    /// The start of the word, or string, up to the cursor.
    pub typed: Range<u32>,
}

impl Hole {
    /// `None` where nothing is completed: in a comment, a number, a regular expression or plain text.
    pub fn at(parser: &mut Parser, text: &str, cursor: u32) -> Result<Option<Hole>, ParseError> {
        let (before, after) = text.split_at(cursor as usize);
        let (head, tail) =
            (before.trim_end_matches(is_word_char), after.trim_start_matches(is_word_char));
        let start = head.len() as u32;
        let tree = mended(parser, head, tail)?;
        if tree.comment_at(start).is_some() || is_in_open_comment(head) {
            return Ok(None);
        }

        let mut node = Node::new(&*tree, tree.node_at(start));
        if node.has(Flags::IMPLIED) {
            node = node.ancestors().find_map(|pair| pair.child_of_kind(Kind::Key)).unwrap_or(node);
        }
        let is_number = before[head.len()..].starts_with(|char: char| char.is_ascii_digit())
            || follows_whole_number(head);
        let typed = match node.kind() {
            Kind::String => node.range().start + 1..cursor,
            // The name of a JSX attribute or tag may have dashes.
            Kind::Key | Kind::Identifier if head.ends_with('-') && !is_number => {
                node.range().start.min(start)..cursor
            }
            Kind::Identifier | Kind::Property | Kind::Key | Kind::TypeName if !is_number => {
                start..cursor
            }
            _ => return Ok(None),
        };
        Ok(Some(Hole { node: node.id(), typed, tree }))
    }
}

/// The tree with the placeholder between the two parts, and with what an error around it lacks, if that can be found.
pub(crate) fn mended(parser: &mut Parser, head: &str, tail: &str) -> Result<Arc<Tree>, ParseError> {
    let start = head.len() as u32;
    let with = |closers: &str, offset: usize| {
        [head, PLACEHOLDER, &tail[..offset], closers, &tail[offset..]].concat()
    };
    let tree = parser.parse(&with("", 0))?;
    if let Some((closers, error_end)) =
        unclosed(&tree, start).filter(|_| tree.comment_at(start).is_none())
    {
        let after_error = (error_end as usize).saturating_sub(head.len() + PLACEHOLDER.len());
        for (closers, offset) in repairs(head, tail, &closers, after_error) {
            let repaired = parser.parse(&with(closers, offset))?;
            if unclosed(&repaired, start).is_none() {
                return Ok(repaired);
            }
        }
    }
    Ok(tree)
}

/// What may mend an error, each with where in `tail` it goes.
fn repairs<'c>(
    head: &str,
    tail: &str,
    closers: &'c str,
    after_error: usize,
) -> Vec<(&'c str, usize)> {
    let recent = &head[head.floor_char_boundary(head.len().saturating_sub(LONGEST_HEAD))..];
    let line = recent.rsplit('\n').next().unwrap_or_default().trim_start();
    let line_end = tail.find(['\n', '\r']).unwrap_or(tail.len());
    let after_closer = usize::from(tail.starts_with([')', ']']));
    let (in_ternary, in_for) = (recent.contains("? "), line.starts_with("for"));
    let starts_method =
        ["async ", "get ", "set ", "static "].iter().any(|modifier| line.ends_with(modifier));
    let candidates = [
        (in_ternary, " : 0", 0),
        (in_ternary, " : 0", after_closer),
        (in_ternary, " : 0", line_end),
        (in_for, if line.contains(';') { ";" } else { ";;" }, 0),
        (line.contains("class "), " {}", 0),
        (starts_method, "() {}", 0),
        (true, closers.trim_end_matches('}'), 0),
        (recent.contains('{'), "}", 0),
        (recent.contains('<'), "/>", 0),
        (true, closers, after_error),
        (true, closers, 0),
    ];
    let mut repairs = Vec::new();
    for (applies, text, offset) in candidates {
        if applies && !text.is_empty() && !repairs.contains(&(text, offset)) {
            repairs.push((text, offset));
        }
    }
    repairs
}

/// Whether the text ends on a line of a block comment that nothing closes yet, which the parser reads as code.
pub(crate) fn is_in_open_comment(text: &str) -> bool {
    let lines = text.rsplit(['\n', '\r']).map(str::trim_start).filter(|line| !line.is_empty());
    let mut unclosed = lines.take_while(|line| !line.contains("*/"));
    let is_on_its_line = !text.trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
    is_on_its_line
        && unclosed.find(|line| !line.starts_with('*')).is_some_and(|first| first.starts_with("/*"))
}

/// Whether the text ends like `12.`.
fn follows_whole_number(text: &str) -> bool {
    text.strip_suffix('.').is_some_and(|rest| {
        rest[rest.trim_end_matches(is_word_char).len()..]
            .starts_with(|char: char| char.is_ascii_digit())
    })
}

/// If the text at `offset` is part of a syntax error: what would close the brackets open there, and where the error ends.
fn unclosed(tree: &Tree, offset: u32) -> Option<(String, u32)> {
    let mut is_in_function = false;
    // A long error around a sound function comes from some other part of the file, and no repair here would mend it.
    let is_own = |node: &Node| {
        is_in_function |= node.kind().is_function();
        node.kind() == Kind::Error && !(is_in_function && node.range().len() > LONGEST_OWN_ERROR)
    };
    let error = Node::new(tree, tree.node_at(offset)).and_ancestors().filter(is_own).last()?;
    let mut open = Vec::new();
    for bracket in error
        .and_descendants()
        .filter(|node| node.kind() == Kind::Bracket && node.range().start < offset)
    {
        match bracket.value().as_str() {
            "(" => open.push(')'),
            "[" => open.push(']'),
            "{" | "${" => open.push('}'),
            _ => drop(open.pop()),
        }
    }
    Some((open.iter().rev().collect(), error.range().end))
}
