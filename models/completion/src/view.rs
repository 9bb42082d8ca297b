//! CondGen's instructions on a syntax tree, which see only what is written before the hole.
//!
//! Training reads finished files and an editor has unfinished ones. So nothing after the hole can be reached, and
//! ancestors that the hole's text does not yet announce are passed over: at `b` in `a.b(x)`, there is no call.

use std::{iter, sync::LazyLock};

use phog_semantic::{Code, Meaning, resolve};
use phog_syntax::{Flags, Kind, Role, Symbol};

use crate::condgen::{Input, instructions};

/// How many earlier nodes a search for a type looks at, and how many earlier occurrences of a value.
const TYPE_REACH: u32 = 128;
const VALUE_REACH: usize = 24;
const LAST_POSITION: usize = 4;

instructions! {
    Op, returns with ToHole,
    moves {
        Left = "LEFT",
        Right = "RIGHT",
        Up = "UP",
        DownFirst = "DOWN_FIRST",
        DownLast = "DOWN_LAST",
        PrevDfs = "PREV_DFS",
        NextDfs = "NEXT_DFS",
        PrevLeaf = "PREV_LEAF",
        NextLeaf = "NEXT_LEAF",
        PrevNodeType = "PREV_NODE_TYPE",
        PrevNodeValue = "PREV_NODE_VALUE",
        PrevNodeContext = "PREV_NODE_CONTEXT",
        /// The previous node with the same name and role: from `a.b` in `a.b.c`, the last `x.b` that had a dot after it.
        PrevNodeName = "PREV_NODE_NAME",
        UpStatement = "UP_STATEMENT",
        UpFunction = "UP_FUNCTION",
        ToBinding = "TO_BINDING",
        ToHole = "TO_HOLE",
    }
    writes {
        WriteValue = "WRITE_VALUE",
        WriteType = "WRITE_TYPE",
        WritePos = "WRITE_POS",
        /// What a person would call the node: `c` for `a.b.c(x)`.
        WriteName = "WRITE_NAME",
    }
}

/// The kinds of place whose values are predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Member,
    Name,
    Type,
    Key,
    Text,
    /// The name of a JSX element.
    Tag,
}

#[derive(Clone, Copy)]
pub struct View<'m> {
    hole: Code<'m>,
    /// Whether the hole's kind is known, and only its value is asked for.
    shows_kind: bool,
}

impl Slot {
    pub const ALL: [Slot; 6] =
        [Slot::Member, Slot::Name, Slot::Type, Slot::Key, Slot::Text, Slot::Tag];

    #[inline]
    pub fn of(node: Code) -> Option<Slot> {
        let slot = match node.kind() {
            Kind::Property => Slot::Member,
            Kind::Identifier if node.has(Flags::IMPLIED) => return None,
            Kind::Identifier
                if node.role() == Role::Name && node.parent_if(Kind::JsxTag).is_some() =>
            {
                Slot::Tag
            }
            Kind::Identifier => Slot::Name,
            Kind::TypeName => Slot::Type,
            Kind::Key => Slot::Key,
            Kind::String => Slot::Text,
            _ => return None,
        };
        node.value().is_some().then_some(slot)
    }
}

impl<'m> View<'m> {
    pub fn for_value(hole: Code<'m>) -> Self {
        View { hole, shows_kind: true }
    }

    pub fn for_kind(hole: Code<'m>) -> Self {
        View { hole, shows_kind: false }
    }

    /// Whether the node type model predicts this node: whether its first token tells what it is.
    pub fn predicts_kind(node: Code) -> bool {
        node.id() > 0 && !node.kind().follows_first_child() && !node.has(Flags::IMPLIED)
    }

    /// The parent that the node has while the hole is typed.
    pub fn parent(&self, node: Code<'m>) -> Option<Code<'m>> {
        self.place(node).parent()
    }

    /// The node whose place among its siblings this node holds while the hole is typed.
    #[inline]
    pub fn place(&self, mut node: Code<'m>) -> Code<'m> {
        while self.is_open(node) && node.id() > 0 && self.is_unannounced(node.to(node.id() - 1)) {
            node = node.to(node.id() - 1);
        }
        node
    }

    #[inline]
    fn is_open(&self, node: Code) -> bool {
        node.subtree().contains(&self.hole.id())
    }

    #[inline]
    fn is_unannounced(&self, node: Code) -> bool {
        node.kind().follows_first_child()
            && node.id() < self.hole.id()
            && node.first_child().is_some_and(|first| self.is_open(first))
    }

    /// The node, or the announced node that holds its place; `None` past the hole.
    #[inline]
    fn enter(&self, mut node: Code<'m>) -> Option<Code<'m>> {
        while self.is_unannounced(node) {
            node = node.to(node.id() + 1);
        }
        (node.id() <= self.hole.id()).then_some(node)
    }

    fn kind(&self, node: Code) -> Option<Kind> {
        if node.id() == self.hole.id() {
            return self.shows_kind.then_some(node.kind());
        }
        // While a key is typed, nothing tells whether it starts a method.
        let is_keyed = self.hole.kind() == Kind::Key
            && self.hole.parent() == Some(node)
            && matches!(node.kind(), Kind::Method | Kind::Field | Kind::Signature);
        Some(if is_keyed { Kind::Pair } else { node.kind() })
    }

    fn value(&self, node: Code) -> Symbol {
        if node.id() < self.hole.id() { node.value() } else { Symbol::NONE }
    }

    fn name_node(&self, mut node: Code<'m>) -> Option<Code<'m>> {
        while self.is_open(node)
            && node.id() < self.hole.id()
            && self.is_open(node.to(node.id() + 1))
        {
            node = node.to(node.id() + 1);
        }
        node.name_node().filter(|name| name.id() < self.hole.id())
    }

    fn earlier(node: Code<'m>) -> impl Iterator<Item = Code<'m>> {
        (node.id().saturating_sub(TYPE_REACH)..node.id()).rev().map(move |id| node.to(id))
    }

    fn earlier_occurrences(node: Code<'m>) -> impl Iterator<Item = Code<'m>> {
        let previous = |node: &Code<'m>| node.owner().previous_occurrence(node.id());
        iter::successors(previous(&node), previous).take(VALUE_REACH)
    }

    #[inline]
    fn step(&self, op: Op, node: Code<'m>) -> Option<Code<'m>> {
        let hole = self.hole.id();
        let is_leaf = |node: &Code| node.value().is_some() && node.first_child().is_none();
        match op {
            Op::Up => self.parent(node),
            Op::Left => self.place(node).previous_sibling(),
            Op::Right => self.enter(node.next_sibling()?),
            Op::DownFirst => self.enter(node.first_child()?),
            Op::DownLast => self.enter(node.child_holding(hole.min(node.subtree().end - 1))?),
            Op::PrevDfs => self.place(node).id().checked_sub(1).map(|id| node.to(id)),
            Op::NextDfs => (node.id() < hole).then(|| self.enter(node.to(node.id() + 1)))?,
            Op::PrevLeaf => (0..node.id()).rev().map(|id| node.to(id)).find(is_leaf),
            Op::NextLeaf => (node.id() + 1..hole).map(|id| node.to(id)).find(is_leaf),
            Op::PrevNodeType => {
                let kind = self.kind(node)?;
                Self::earlier(node)
                    .find(|&other| other.kind() == kind && !self.is_unannounced(other))
            }
            Op::PrevNodeValue if self.value(node).is_some() => {
                Self::earlier_occurrences(node).find(|&other| !self.is_unannounced(other))
            }
            Op::PrevNodeContext => {
                let parent_kind = |node| self.kind(self.parent(node)?);
                let (kind, parent) = (self.kind(node), parent_kind(node));
                let is_alike = |&other: &Code<'m>| {
                    kind.is_none_or(|kind| kind == other.kind())
                        && !self.is_unannounced(other)
                        && parent_kind(other) == parent
                };
                if self.value(node).is_some() {
                    Self::earlier_occurrences(node).find(is_alike)
                } else {
                    Self::earlier(node).find(is_alike)
                }
            }
            Op::PrevNodeName => {
                let name = self.name_node(node)?;
                let height = name
                    .ancestors()
                    .take_while(|outer| outer.id() >= node.id())
                    .filter(|&outer| !self.is_unannounced(outer))
                    .count();
                let role = self.place(node).role();
                let is_alike = |other: &Code| {
                    other.kind() == node.kind()
                        && !self.is_open(*other)
                        && other.role() == role
                        && other.name() == name.value()
                };
                Self::earlier_occurrences(name)
                    .filter_map(|other| other.and_ancestors().nth(height))
                    .find(is_alike)
            }
            Op::UpStatement => node.ancestors().find(|outer| {
                !self.is_unannounced(*outer)
                    && outer.parent().is_some_and(|parent| parent.kind().holds_statements())
            }),
            Op::UpFunction => {
                node.ancestors().find(|outer| self.kind(*outer).is_some_and(Kind::is_function))
            }
            Op::ToBinding if node.kind() == Kind::Identifier && node.id() < hole => {
                resolve(node, node.value(), Meaning::Value).filter(|binding| binding.id() < hole)
            }
            Op::ToHole => Some(self.hole),
            _ => None,
        }
    }
}

/// The symbol that `WRITE_TYPE` writes for a kind.
pub fn kind_symbol(kind: Kind) -> Symbol {
    static KINDS: LazyLock<Vec<Symbol>> =
        LazyLock::new(|| Kind::ALL.iter().map(|kind| Symbol::new(kind.name())).collect());
    KINDS[kind as usize]
}

impl Input for View<'_> {
    type Instruction = Op;

    #[inline]
    fn hole(&self) -> u32 {
        self.hole.id()
    }

    #[inline]
    fn go(&self, op: Op, at: u32) -> Option<u32> {
        self.step(op, self.hole.to(at)).map(Code::id)
    }

    #[inline]
    fn read(&self, op: Op, at: u32, _: u32) -> Symbol {
        static POSITIONS: LazyLock<[Symbol; LAST_POSITION + 1]> =
            LazyLock::new(|| std::array::from_fn(|index| Symbol::new(&index.to_string())));
        let node = self.hole.to(at);
        match op {
            Op::WriteValue => self.value(node),
            Op::WriteType => self.kind(node).map_or(Symbol::NONE, kind_symbol),
            Op::WriteName => self.name_node(node).map_or(Symbol::NONE, Code::value),
            Op::WritePos => {
                POSITIONS[iter::successors(self.place(node).previous_sibling(), |left| {
                    left.previous_sibling()
                })
                .take(LAST_POSITION)
                .count()]
            }
            _ => Symbol::NONE,
        }
    }
}
