//! Lowers a tree-sitter tree to the flat tree, copying the statements that an edit left alone.

use std::ops::Range;

use tree_sitter::TreeCursor;

use crate::{
    Comment, Flags, Kind, LineIndex, MAX_DEPTH, ParseError, Role, Symbol, Tree,
    edits::{self, Edit},
    grammar::{Field, Grammar, Rule},
    tree::NodeData,
};

/// Longer literals are prose or data, which no model predicts.
const LONGEST_VALUE: usize = 120;

/// The tree of an earlier text, and the edits that led from it to this one.
pub struct Earlier<'a> {
    pub tree: &'a Tree,
    pub edits: &'a [Edit],
}

/// `text` is what tree-sitter parsed, from the offset `origin` on.
pub fn lower(
    node: tree_sitter::Node,
    origin: usize,
    grammar: &Grammar,
    text: &str,
    earlier: Option<Earlier>,
) -> Result<Tree, ParseError> {
    let capacity = earlier.as_ref().map_or(text.len() / 8, |earlier| earlier.tree.nodes.len() + 64);
    let root = NodeData {
        kind: Kind::Program,
        role: Role::None,
        flags: Flags::default(),
        value: Symbol::NONE,
        up: 0,
        size: 1,
        start: 0,
        end: text.len() as u32,
    };
    let mut nodes = Vec::with_capacity(capacity);
    nodes.push(root);
    let mut lowering = Lowering {
        grammar,
        text,
        origin,
        earlier,
        nodes,
        comments: Vec::new(),
        open: Vec::new(),
        after_dot: false,
    };
    lowering.walk(node.walk())?;
    let Lowering { mut nodes, comments, .. } = lowering;
    nodes[0].size = nodes.len() as u32;
    nodes.shrink_to_fit();
    Ok(Tree { nodes, comments, lines: LineIndex::new(text) })
}

struct Lowering<'a> {
    grammar: &'a Grammar,
    text: &'a str,
    origin: usize,
    earlier: Option<Earlier<'a>>,
    nodes: Vec<NodeData>,
    comments: Vec<Comment>,
    /// One frame for each tree-sitter node that the cursor is inside.
    open: Vec<Frame>,
    after_dot: bool,
}

#[derive(Clone, Copy)]
struct Frame {
    /// The flat node that children join.
    parent: usize,
    /// The first flat node that this tree-sitter node made; closing it closes those from `parent` up to this one.
    first: usize,
    /// The role that the children of an inlined node take over.
    inherited: Option<Role>,
    /// Whether this is a pattern whose names are being declared.
    declares: bool,
}

impl Lowering<'_> {
    fn walk(&mut self, mut cursor: TreeCursor) -> Result<(), ParseError> {
        self.open.push(Frame { parent: 0, first: 1, inherited: None, declares: false });
        loop {
            match self.enter(&cursor) {
                Some(frame) if cursor.goto_first_child() => {
                    self.open.push(frame);
                    if self.open.len() > MAX_DEPTH {
                        return Err(ParseError::TooDeep);
                    }
                    continue;
                }
                Some(frame) => self.close(frame),
                None => {}
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                let frame = self.open.pop().expect("a frame for each level");
                self.close(frame);
            }
        }
    }

    /// Returns a frame if the node's children are to be lowered.
    fn enter(&mut self, cursor: &TreeCursor) -> Option<Frame> {
        let node = cursor.node();
        let rule = self.grammar.rule(node.kind_id());
        let outer = *self.open.last().expect("the root's frame");
        let parent_kind = self.nodes[outer.parent].kind;
        let after_dot = std::mem::replace(&mut self.after_dot, matches!(rule, Rule::Dot))
            && parent_kind == Kind::Error;
        let field = || self.grammar.field(cursor.field_id().map_or(0, Into::into));
        let role = || match (outer.inherited, field()) {
            (Some(role), _) | (None, Field::Role(role)) => role,
            (None, Field::Operator) => Role::None,
        };
        let first = self.nodes.len();
        let range = node.start_byte() - self.origin..node.end_byte() - self.origin;

        match rule {
            Rule::Comment => self.comments.push(Comment::new(self.text, range)),
            Rule::Node(Kind::Program) => return Some(outer),
            Rule::Inline => return Some(Frame { first, inherited: Some(role()), ..outer }),
            // What the parser made up to recover from an error has no text.
            _ if range.is_empty() => {}
            Rule::Node(kind) | Rule::Leaf(kind) => {
                let role = role();
                let stands_alone = parent_kind.holds_statements() && role != Role::Value
                    || kind == Kind::Method
                    || kind == Kind::Pair;
                if stands_alone
                    && !node.has_error()
                    && self.copy_earlier(kind, &range, outer.parent, role)
                {
                    return None;
                }
                let declares = self.declares(&outer, role);
                let (kind, role) =
                    if role == Role::Property && self.split_dangling_access(outer.parent) {
                        (Kind::Identifier, Role::None)
                    } else {
                        (kind, role)
                    };
                let kind = if after_dot && matches!(kind, Kind::Identifier | Kind::Key) {
                    Kind::Property
                } else {
                    refine(kind, parent_kind, role, declares)
                };
                let role = if parent_kind == Kind::JsxAttribute && kind == Kind::Key {
                    Role::Name
                } else {
                    role
                };
                let parent = self.push_node(kind, role, outer.parent, range);

                let frame = Frame { parent, first, inherited: None, declares };
                if matches!(rule, Rule::Node(_)) {
                    return Some(frame);
                }
                self.close(frame);
            }
            Rule::Shorthand(pair) => self.push_shorthand(pair, &outer, range),
            Rule::Bracket if parent_kind == Kind::Error => {
                self.push(Kind::Bracket, Role::None, outer.parent, range);
            }
            _ if matches!(
                parent_kind,
                Kind::Binary | Kind::Unary | Kind::Update | Kind::Assign
            ) =>
            {
                if field() == Field::Operator || &self.text[range.clone()] == "=" {
                    self.nodes[outer.parent].value = Symbol::new(&self.text[range]);
                }
            }
            // The hole of `[, b]`, so that each element keeps its index.
            Rule::Skip
                if parent_kind == Kind::ArrayPattern
                    && self.text[..range.start].trim_end().ends_with(['[', ',']) =>
            {
                self.push(Kind::Other, Role::None, outer.parent, range);
            }
            Rule::Flag(flag) => self.mark(outer.parent, flag),
            Rule::Keyword(keyword) => self.apply_keyword(keyword, outer.parent),
            Rule::Bracket | Rule::Dot | Rule::Skip => {}
        }
        None
    }

    fn close(&mut self, frame: Frame) {
        let node = self.nodes[frame.parent];
        // `import {a}` declares the name that it imports.
        if node.kind == Kind::ImportSpecifier && self.nodes.len() == frame.parent + 2 {
            let name = self.nodes[frame.parent + 1];
            let binding = self.push(
                Kind::Binding,
                Role::Alias,
                frame.parent,
                name.start as usize..name.end as usize,
            );
            self.mark(binding, Flags::IMPLIED);
        }
        let mut id = frame.parent;
        while id >= frame.first {
            self.nodes[id].size = (self.nodes.len() - id) as u32;
            id -= self.nodes[id].up as usize;
        }
    }

    /// The parser reads `a.; b` as `a.b` with a stray semicolon. It is two expressions, and `b` is a name.
    fn split_dangling_access(&mut self, access: usize) -> bool {
        let last = self.nodes.len() - 1;
        let is_dangling =
            self.nodes[last].kind == Kind::Error && last - self.nodes[last].up as usize == access;
        if is_dangling {
            self.nodes[access].kind = Kind::Sequence;
        }
        is_dangling
    }

    /// Whether names in this position are declared.
    fn declares(&self, outer: &Frame, role: Role) -> bool {
        use Kind::*;
        let parent = &self.nodes[outer.parent];
        match parent.kind {
            Declarator | Parameter | Catch | FunctionDeclaration | Function | Arrow
            | ClassDeclaration | Class | Signature | Interface | TypeAlias | Enum | Namespace
            | TypeParameter => role == Role::Name,
            ForIn | ForOf => role == Role::Left && parent.flags.0 & Flags::DECLARES.0 != 0,
            ImportClause | NamespaceImport | ImportRequire => true,
            ImportSpecifier => role == Role::Alias,
            ObjectPattern | ArrayPattern | Rest => outer.declares,
            PatternPair => outer.declares && role == Role::Value,
            Defaulted => outer.declares && role == Role::Left,
            _ => false,
        }
    }

    /// Pushes a node, inside the parameter list that `a => …` leaves out where that applies.
    fn push_node(
        &mut self,
        kind: Kind,
        role: Role,
        mut parent: usize,
        range: Range<usize>,
    ) -> usize {
        if kind == Kind::Binding && self.nodes[parent].kind == Kind::Arrow {
            parent = self.push(Kind::Parameters, Role::Parameters, parent, range.clone());
            self.mark(parent, Flags::IMPLIED);
            parent = self.push(Kind::Parameter, Role::None, parent, range.clone());
        }
        self.push(kind, role, parent, range)
    }

    /// Lowers `{a}` as `{a: a}` and `{a = 1}` as `{a: a = 1}`, so that renaming `a` keeps the tree's shape.
    fn push_shorthand(&mut self, pair: Kind, outer: &Frame, range: Range<usize>) {
        let name_kind = if pair == Kind::PatternPair && outer.declares {
            Kind::Binding
        } else {
            Kind::Identifier
        };
        let default = self.nodes[outer.parent];
        let name = if default.kind == Kind::Defaulted && outer.parent + 1 == self.nodes.len() {
            self.nodes[outer.parent].kind = pair;
            self.push(Kind::Key, Role::Name, outer.parent, range.clone());
            let default = self.push(
                Kind::Defaulted,
                Role::Value,
                outer.parent,
                default.start as usize..default.end as usize,
            );
            self.open.last_mut().expect("the default's frame").parent = default;
            self.push(name_kind, Role::Left, default, range)
        } else {
            let pair = self.push(pair, Role::None, outer.parent, range.clone());
            self.nodes[pair].size = 3;
            self.push(Kind::Key, Role::Name, pair, range.clone());
            self.push(name_kind, Role::Value, pair, range)
        };
        self.mark(name, Flags::IMPLIED);
    }

    fn apply_keyword(&mut self, keyword: Kind, parent: usize) {
        match (self.nodes[parent].kind, keyword) {
            (Kind::Const, Kind::Let) | (Kind::ForIn, Kind::ForOf) => {
                self.nodes[parent].kind = keyword
            }
            (Kind::ForIn, Kind::Var) => {
                self.mark(parent, Flags(Flags::DECLARES.0 | Flags::HOISTS.0))
            }
            (Kind::ForIn, _) => self.mark(parent, Flags::DECLARES),
            _ => {}
        }
    }

    fn push(&mut self, kind: Kind, role: Role, parent: usize, range: Range<usize>) -> usize {
        use Kind::*;
        let value = match kind {
            Identifier | Binding | Property | Key | TypeName | This | Super | Number | Bracket => {
                self.text.get(range.clone())
            }
            String => self.text.get(range.start + 1..range.end - 1),
            _ => None,
        };
        let value = value
            .filter(|value| kind != String || value.len() <= LONGEST_VALUE)
            .map_or(Symbol::NONE, Symbol::new);
        let id = self.nodes.len();
        let (start, end) = (range.start as u32, range.end as u32);
        self.nodes.push(NodeData {
            kind,
            role,
            flags: Flags::default(),
            value,
            up: (id - parent) as u32,
            size: 1,
            start,
            end,
        });
        id
    }

    fn mark(&mut self, id: usize, flag: Flags) {
        self.nodes[id].flags.0 |= flag.0;
    }

    /// Copies the earlier lowering of the same text as the same kind of statement or member, if there is one.
    fn copy_earlier(
        &mut self,
        kind: Kind,
        range: &Range<usize>,
        parent: usize,
        role: Role,
    ) -> bool {
        let Some(earlier) = &self.earlier else { return false };
        let Some(start) = edits::unchanged_from(earlier.edits, range).map(|start| start as u32)
        else {
            return false;
        };
        let (end, shift) = (start + range.len() as u32, (range.start as u32).wrapping_sub(start));
        let Tree { nodes, comments, .. } = earlier.tree;
        let is_same = |old: &NodeData| {
            let old_kind = match old.kind {
                Kind::Let => Kind::Const,
                Kind::ForOf => Kind::ForIn,
                other => other,
            };
            old_kind == kind && old.end == end
        };
        let Some(old) = earlier
            .tree
            .starting_in(start..start + 1)
            .map(|id| id as usize)
            .find(|&id| is_same(&nodes[id]))
        else {
            return false;
        };

        let subtree = &nodes[old..old + nodes[old].size as usize];
        if subtree
            .iter()
            .chain([&nodes[old - nodes[old].up as usize]])
            .any(|node| node.kind == Kind::Error)
        {
            return false;
        }
        let id = self.nodes.len();
        self.nodes.extend(subtree.iter().map(|node| node.shifted(shift)));
        self.nodes[id] = NodeData { role, up: (id - parent) as u32, ..self.nodes[id] };
        let inside =
            comments[comments.partition_point(|comment| comment.range.start < start)..].iter();
        self.comments.extend(
            inside
                .take_while(|comment| comment.range.start < end)
                .map(|comment| comment.shifted(shift)),
        );
        true
    }
}

/// The grammar has three kinds of name; where a name stands tells which of the flat tree's five it is.
fn refine(kind: Kind, parent: Kind, role: Role, declares: bool) -> Kind {
    use Kind::*;
    match (kind, parent, role) {
        (Identifier | TypeName, ..) if declares => Binding,
        (Key, Member, _) | (TypeName, QualifiedType, Role::Name) => Property,
        (Identifier, ImportSpecifier | NamespaceExport, _)
        | (Identifier, ExportSpecifier, Role::Alias) => Key,
        _ => kind,
    }
}
