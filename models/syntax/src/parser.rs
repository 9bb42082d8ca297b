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
    Kind, Tree,
    edits::{self, Edit},
    grammar::Grammar,
    lower::{Earlier, lower},
    splice::{splice, stale_blocks},
};

pub const MAX_FILE_BYTES: usize = 4 << 20;
pub const MAX_DEPTH: usize = 2_000;
/// Past this, tree-sitter's own reuse of the whole file's tree is faster than parsing a block afresh.
const LARGEST_BLOCK: usize = 10_000;
const BLOCK_OPENER: &str = "function f()";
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

/// Remembers the last text that it parsed, and finds the edits by comparing: callers need not track edits, and may
/// parse variants of the text, such as one with a placeholder at the cursor, in any order.
///
/// An edit inside a block has only that block parsed again. Any other has tree-sitter update its tree of the file.
#[derive(Clone)]
pub struct Parser {
    dialect: Dialect,
    last: Option<Parsed>,
    /// The last text that was parsed as a whole.
    whole: Option<(Parsed, tree_sitter::Tree)>,
}

#[derive(Clone)]
struct Parsed {
    text: Arc<str>,
    tree: Result<Arc<Tree>, ParseError>,
}

impl Dialect {
    pub fn of_path(path: &Path) -> Option<Dialect> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "js" | "jsx" | "mjs" | "cjs" => Some(Dialect::JavaScript),
            "ts" | "mts" | "cts" => Some(Dialect::TypeScript),
            "tsx" => Some(Dialect::Tsx),
            _ => None,
        }
    }
}

impl Parser {
    pub fn new(dialect: Dialect) -> Parser {
        Parser { dialect, last: None, whole: None }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn parse(&mut self, text: &str) -> Result<Arc<Tree>, ParseError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(ParseError::TooLarge);
        }
        let text = without_lone_carriage_returns(text);
        if let Some(last) = self.last.as_ref().filter(|last| *last.text == *text) {
            return last.tree.clone();
        }
        let text: Arc<str> = text.into();
        let tree = self
            .parse_blocks(&text)
            .map_or_else(|| self.parse_whole(&text), |tree| Ok(Arc::new(tree)));
        self.last = Some(Parsed { text, tree: tree.clone() });
        tree
    }

    /// A block parses the same wherever it stands, so if each edited one is still a block, the rest is as it was.
    fn parse_blocks(&self, text: &str) -> Option<Tree> {
        let (last, grammar) = (self.last.as_ref()?, Grammar::of(self.dialect));
        let tree = last.tree.as_ref().ok()?;
        let edits = edits::between(&last.text, text);
        if may_mend_earlier_error(tree, &edits, text) {
            return None;
        }
        let stale = stale_blocks(tree, &edits)?;
        let parts = stale.into_iter().map(|stale| {
            // By itself, `{ a }` could also be an object.
            let block = text.get(stale.new.clone()).filter(|block| block.len() <= LARGEST_BLOCK)?;
            let concrete = parse_in_time(grammar, &format!("{BLOCK_OPENER}{block}"), None).ok()?;
            let node = concrete.root_node().child(0)?.child_by_field_name("body")?;
            let is_closed = node
                .child(node.child_count().checked_sub(1)?)
                .is_some_and(|last| last.kind() == "}" && !last.is_missing());
            // A comment or a template that the block leaves open may be closed after it.
            let may_run_on = || {
                block.rfind("/*").is_some_and(|at| !block[at..].contains("*/"))
                    || block.matches('`').count() % 2 == 1
            };
            let is_whole = is_closed
                && !(node.has_error() && may_run_on())
                && node.byte_range() == (BLOCK_OPENER.len()..BLOCK_OPENER.len() + block.len());
            let part =
                is_whole.then(|| lower(node, BLOCK_OPENER.len(), grammar, block, None))?.ok()?;
            (part.root().first_child()?.kind() == Kind::Block).then_some((stale, part))
        });
        Some(splice(tree, &parts.collect::<Option<Vec<_>>>()?, text))
    }

    fn parse_whole(&mut self, text: &Arc<str>) -> Result<Arc<Tree>, ParseError> {
        let grammar = Grammar::of(self.dialect);
        let (base, mut old) = self.whole.take().unzip();
        let edits = base.as_ref().map_or(Vec::new(), |base| edits::between(&base.text, text));
        let is_misleading = |base: &Parsed| {
            base.tree.as_ref().is_ok_and(|tree| may_mend_earlier_error(tree, &edits, text))
        };
        old.take_if(|_| base.as_ref().is_some_and(is_misleading));
        if let Some((base, old)) = base.as_ref().zip(old.as_mut()) {
            edits.iter().rev().for_each(|edit| old.edit(&input_edit(edit, &base.text, text)));
        }
        let concrete = parse_in_time(grammar, text, old.as_ref())?;
        let earlier = base
            .as_ref()
            .and_then(|base| base.tree.as_deref().ok())
            .map(|tree| Earlier { tree, edits: &edits });
        let tree = lower(concrete.root_node(), 0, grammar, text, earlier).map(Arc::new);
        self.whole = Some((Parsed { text: text.clone(), tree: tree.clone() }, concrete));
        tree
    }
}

/// An edit may close a comment or a template that was opened anywhere before it, and so far read as an error.
fn may_mend_earlier_error(tree: &Tree, edits: &[Edit], text: &str) -> bool {
    let may_close = |edit: &Edit| {
        let around =
            &text.as_bytes()[edit.new.start.saturating_sub(1)..text.len().min(edit.new.end + 1)];
        around.contains(&b'`') || around.windows(2).any(|pair| pair == b"*/")
    };
    edits.iter().any(may_close)
        && tree.root().and_descendants().any(|node| node.kind() == Kind::Error)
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

/// For edits that are applied from the last to the first, so that what lies before each is still the old text.
fn input_edit(Edit { old, new }: &Edit, old_text: &str, new_text: &str) -> InputEdit {
    let start_position = advance(Point::default(), &old_text.as_bytes()[..old.start]);
    InputEdit {
        start_byte: old.start,
        old_end_byte: old.end,
        new_end_byte: old.start + new.len(),
        start_position,
        old_end_position: advance(start_position, &old_text.as_bytes()[old.clone()]),
        new_end_position: advance(start_position, &new_text.as_bytes()[new.clone()]),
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
