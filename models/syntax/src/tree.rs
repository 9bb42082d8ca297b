//! The flat tree: nodes in pre-order, with links stored as distances so that a subtree can be copied as it is.

use std::{fmt, iter, ops::Range};

use crate::{Comment, DocTag, Flags, Kind, LineIndex, Role, Symbol};

/// A node's place in pre-order.
pub type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeData {
    pub kind: Kind,
    pub role: Role,
    pub flags: Flags,
    pub value: Symbol,
    /// How far back the parent is; zero for the root.
    pub up: u32,
    /// The number of nodes in the subtree, itself included.
    pub size: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, PartialEq)]
pub struct Tree {
    pub(crate) nodes: Vec<NodeData>,
    pub(crate) comments: Vec<Comment>,
    pub(crate) lines: LineIndex,
}

/// A node of the tree that `T` holds. Moving about keeps `T`, so higher layers can attach what they know of a file.
pub struct Node<'t, T = Tree> {
    owner: &'t T,
    id: NodeId,
}

impl NodeData {
    /// `bytes` wraps around to move it back.
    #[inline]
    pub fn shifted(&self, bytes: u32) -> NodeData {
        NodeData {
            start: self.start.wrapping_add(bytes),
            end: self.end.wrapping_add(bytes),
            ..*self
        }
    }
}

impl Tree {
    #[inline]
    pub fn node_count(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    pub fn lines(&self) -> &LineIndex {
        &self.lines
    }

    pub fn comments(&self) -> &[Comment] {
        &self.comments
    }

    /// The comment that the character at `offset` belongs to.
    pub fn comment_at(&self, offset: u32) -> Option<&Comment> {
        let after = self.comments.partition_point(|comment| comment.range.end <= offset);
        self.comments.get(after).filter(|comment| comment.range.start <= offset)
    }

    /// The nodes that start in `range`.
    pub fn starting_in(&self, range: Range<u32>) -> Range<NodeId> {
        let first_from = |offset| self.nodes.partition_point(|node| node.start < offset) as u32;
        first_from(range.start)..first_from(range.end)
    }

    /// The innermost node that holds the character at `offset`, or else the root.
    pub fn node_at(&self, offset: u32) -> NodeId {
        let last_started = Node::new(self, self.starting_in(0..offset + 1).end.saturating_sub(1));
        last_started.and_ancestors().find(|node| node.range().contains(&offset)).map_or(0, Node::id)
    }
}

impl AsRef<Tree> for Tree {
    #[inline]
    fn as_ref(&self) -> &Tree {
        self
    }
}

impl<'t, T: AsRef<Tree>> Node<'t, T> {
    pub fn new(owner: &'t T, id: NodeId) -> Self {
        Node { owner, id }
    }

    pub fn owner(self) -> &'t T {
        self.owner
    }

    pub fn id(self) -> NodeId {
        self.id
    }

    /// Another node of the same tree.
    pub fn to(self, id: NodeId) -> Self {
        Node { id, ..self }
    }

    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn role(self) -> Role {
        self.data().role
    }

    pub fn has(self, flag: Flags) -> bool {
        self.data().flags.0 & flag.0 != 0
    }

    /// The text of a name or short literal, or the operator of an operation.
    pub fn value(self) -> Symbol {
        self.data().value
    }

    pub fn range(self) -> Range<u32> {
        self.data().start..self.data().end
    }

    /// This node and all below it.
    pub fn subtree(self) -> Range<NodeId> {
        self.id..self.id + self.data().size
    }

    pub fn and_descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        self.subtree().map(move |id| self.to(id))
    }

    pub fn parent(self) -> Option<Self> {
        (self.id > 0).then(|| self.to(self.id - self.data().up))
    }

    /// The parent, if it is of this kind.
    pub fn parent_if(self, kind: Kind) -> Option<Self> {
        self.parent().filter(|parent| parent.kind() == kind)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        iter::successors(self.parent(), |node| node.parent())
    }

    pub fn and_ancestors(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |node| node.parent())
    }

    pub fn first_child(self) -> Option<Self> {
        (self.data().size > 1).then(|| self.to(self.id + 1))
    }

    pub fn last_child(self) -> Option<Self> {
        self.child_holding(self.subtree().end - 1)
    }

    /// The child whose subtree has the node `id`, which must be in this node's subtree.
    pub fn child_holding(self, id: NodeId) -> Option<Self> {
        self.to(id).and_ancestors().take_while(|node| node.id > self.id).last()
    }

    pub fn next_sibling(self) -> Option<Self> {
        let next = self.subtree().end;
        (next < self.parent()?.subtree().end).then(|| self.to(next))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        self.parent()?.child_holding(self.id - 1)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.subtree().end;
        iter::successors(self.first_child(), move |child| {
            Some(child.subtree().end).filter(|&next| next < end).map(|next| self.to(next))
        })
    }

    pub fn child(self, role: Role) -> Option<Self> {
        self.children().find(|child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The number of siblings before it.
    pub fn index(self) -> usize {
        iter::successors(self.previous_sibling(), |node| node.previous_sibling()).count()
    }

    /// The expression inside any parentheses and casts.
    pub fn unwrapped(self) -> Self {
        let inner = |node: &Self| {
            node.kind()
                .is_wrapper()
                .then(|| node.children().find(|child| child.kind() != Kind::TypeArguments))?
        };
        iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The outermost parentheses or cast around this expression, or else itself.
    pub fn wrapped(self) -> Self {
        self.ancestors().take_while(|node| node.kind().is_wrapper()).last().unwrap_or(self)
    }

    /// The leaf by which a person would call this node: `c` for `a.b.c`, `await a.c(x)`, `c[0]` and `function c() {}`.
    pub fn name_node(self) -> Option<Self> {
        let mut node = self;
        loop {
            node = match node.kind() {
                Kind::Identifier
                | Kind::Binding
                | Kind::Property
                | Kind::Key
                | Kind::TypeName
                | Kind::String => return Some(node),
                Kind::This | Kind::Super => return Some(node),
                Kind::Member | Kind::QualifiedType => node.last_child()?,
                Kind::Call
                | Kind::New
                | Kind::Subscript
                | Kind::Await
                | Kind::Paren
                | Kind::Cast
                | Kind::Unary
                | Kind::Spread => node.first_child()?,
                Kind::Annotation
                | Kind::GenericType
                | Kind::ArrayType
                | Kind::Assign
                | Kind::ExpressionStatement
                | Kind::JsxElement => node.first_child()?,
                Kind::Const | Kind::Let | Kind::Var | Kind::JsxExpression => node.first_child()?,
                _ => node.children().take(3).find(|child| child.role() == Role::Name)?,
            };
        }
    }

    pub fn name(self) -> Symbol {
        self.name_node().map_or(Symbol::NONE, Node::value)
    }

    /// The nearest JSDoc comment among those right before this node.
    #[inline]
    pub fn doc_comment(self) -> Option<&'t Comment> {
        let (comments, mut start) = (&self.owner.as_ref().comments, self.data().start);
        let before =
            comments[..comments.partition_point(|comment| comment.range.end <= start)].iter().rev();
        let mut adjacent = before.take_while(|comment| {
            comment.range.end + comment.gap == std::mem::replace(&mut start, comment.range.start)
        });
        adjacent.find(|comment| comment.is_doc)
    }

    /// Those of its tags that state a type.
    pub fn doc_tags(self) -> &'t [DocTag] {
        self.doc_comment().map_or(&[], Comment::tags)
    }

    fn data(self) -> &'t NodeData {
        &self.owner.as_ref().nodes[self.id as usize]
    }
}

impl<T> Clone for Node<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Node<'_, T> {}

impl<T> PartialEq for Node<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.owner, other.owner)
    }
}

impl<T> Eq for Node<'_, T> {}

impl<T> std::hash::Hash for Node<'_, T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.owner), self.id).hash(state);
    }
}

/// Prints the subtree, as in `Member(Identifier:a Property:b)`.
impl<T: AsRef<Tree>> fmt::Debug for Node<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind().name())?;
        if self.value().is_some() {
            write!(f, ":{}", self.value().as_str())?;
        }
        for (index, child) in self.children().enumerate() {
            write!(f, "{}{child:?}", if index == 0 { "(" } else { " " })?;
        }
        self.first_child().map_or(Ok(()), |_| f.write_str(")"))
    }
}
