//! Parses successive versions of one file, reusing what did not change.

use std::{
    borrow::Cow,
    cell::RefCell,
    ops::ControlFlow,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use tree_sitter::{InputEdit, ParseOptions, Point};

use crate::{
    Tree,
    grammar::Grammar,
    lower::{Earlier, lower},
};

pub const MAX_FILE_BYTES: usize = 4 << 20;
pub const MAX_DEPTH: usize = 2_000;
const DEADLINE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// With or without JSX.
    JavaScript,
    TypeScript,
    Tsx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("the file is larger than {} MB, which is the most that phog reads", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("the code nests more than {MAX_DEPTH} levels deep, which is the most that phog reads")]
    TooDeep,
    #[error("parsing took more than {} seconds, so phog gave up on this text", DEADLINE.as_secs())]
    TooSlow,
}

/// Remembers the last text that it parsed, and finds the edit by comparing: callers need not track edits,
/// and may parse variants of the text, such as one with a placeholder at the cursor, in any order.
pub struct Parser {
    dialect: Dialect,
    last: Option<Parsed>,
}

struct Parsed {
    text: String,
    concrete: tree_sitter::Tree,
    tree: Result<Arc<Tree>, ParseError>,
}

impl Dialect {
    pub fn of_path(path: &Path) -> Option<Dialect> {
        match path.extension()?.to_str()? {
            "js" | "jsx" | "mjs" | "cjs" => Some(Dialect::JavaScript),
            "ts" | "mts" | "cts" => Some(Dialect::TypeScript),
            "tsx" => Some(Dialect::Tsx),
            _ => None,
        }
    }
}

impl Parser {
    pub fn new(dialect: Dialect) -> Parser {
        Parser { dialect, last: None }
    }

    pub fn parse(&mut self, text: &str) -> Result<Arc<Tree>, ParseError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(ParseError::TooLarge);
        }
        let text = without_lone_carriage_returns(text);
        if let Some(last) = self.last.as_ref().filter(|last| last.text == text) {
            return last.tree.clone();
        }
        let grammar = Grammar::of(self.dialect);
        let mut last = self.last.take();
        let edit = last.as_mut().map(|last| {
            let edit = difference(&last.text, &text);
            last.concrete.edit(&edit);
            edit
        });
        let concrete = parse_in_time(grammar, &text, last.as_ref().map(|last| &last.concrete))?;
        let earlier = last.as_ref().and_then(|last| last.tree.as_deref().ok()).zip(edit).map(
            |(tree, edit)| Earlier {
                tree,
                edit_start: edit.start_byte,
                old_end: edit.old_end_byte,
                new_end: edit.new_end_byte,
            },
        );
        let tree = lower(&concrete, grammar, &text, earlier).map(Arc::new);
        self.last = Some(Parsed { text: text.into_owned(), concrete, tree: tree.clone() });
        tree
    }
}

fn parse_in_time(
    grammar: &Grammar,
    text: &str,
    old: Option<&tree_sitter::Tree>,
) -> Result<tree_sitter::Tree, ParseError> {
    thread_local!(static PARSER: RefCell<tree_sitter::Parser> = RefCell::default());
    PARSER.with_borrow_mut(|parser| {
        // This also resets a parser that was stopped at its deadline.
        parser.set_language(&grammar.language).expect("the grammar matches tree-sitter's version");
        let started = Instant::now();
        let mut check = |_: &_| {
            if started.elapsed() < DEADLINE {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let mut read = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser
            .parse_with_options(
                &mut read,
                old,
                Some(ParseOptions::new().progress_callback(&mut check)),
            )
            .ok_or(ParseError::TooSlow)
    })
}

/// The grammar inserts semicolons only at `\n`, where JavaScript also does at `\r`.
fn without_lone_carriage_returns(text: &str) -> Cow<'_, str> {
    let is_lone = |at: usize| !text[at..].starts_with("\r\n");
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return text.into();
    }
    text.char_indices()
        .map(|(at, char)| if char == '\r' && is_lone(at) { '\n' } else { char })
        .collect()
}

/// The one smallest replacement that turns `old` into `new`.
fn difference(old: &str, new: &str) -> InputEdit {
    const CHUNK: usize = 64;
    let (old_bytes, new_bytes) = (old.as_bytes(), new.as_bytes());
    let chunks = old_bytes
        .chunks_exact(CHUNK)
        .zip(new_bytes.chunks_exact(CHUNK))
        .take_while(|(a, b)| a == b)
        .count()
        * CHUNK;
    let same =
        old_bytes[chunks..].iter().zip(&new_bytes[chunks..]).take_while(|(a, b)| a == b).count();
    let start = old.floor_char_boundary(chunks + same);

    let (old_rest, new_rest) = (&old_bytes[start..], &new_bytes[start..]);
    let chunks = old_rest
        .rchunks_exact(CHUNK)
        .zip(new_rest.rchunks_exact(CHUNK))
        .take_while(|(a, b)| a == b)
        .count()
        * CHUNK;
    let same = old_rest
        .iter()
        .rev()
        .skip(chunks)
        .zip(new_rest.iter().rev().skip(chunks))
        .take_while(|(a, b)| a == b)
        .count();
    let old_end = old.ceil_char_boundary(old.len() - chunks - same);
    let new_end = new.len() - (old.len() - old_end);

    let start_position = advance(Point::default(), &old_bytes[..start]);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position,
        old_end_position: advance(start_position, &old_bytes[start..old_end]),
        new_end_position: advance(start_position, &new_bytes[start..new_end]),
    }
}

/// In tree-sitter, columns are bytes and only `\n` starts a row.
fn advance(from: Point, over: &[u8]) -> Point {
    match memchr::memrchr(b'\n', over) {
        Some(last) => {
            Point::new(from.row + memchr::memchr_iter(b'\n', over).count(), over.len() - last - 1)
        }
        None => Point::new(from.row, from.column + over.len()),
    }
}
