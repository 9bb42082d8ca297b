//! One parsed file, with tables that are built when first asked for.

use std::{
    iter,
    sync::{Arc, OnceLock},
};

use phog_syntax::{Dialect, Flags, Kind, Node, NodeId, Role, Symbol, Token, Tree};
use rustc_hash::FxHashMap;

use crate::{
    owners::Attached,
    scopes::{Declaration, Scopes},
};

/// A node that knows its file.
pub type Code<'w> = Node<'w, Module>;

pub struct Module {
    path: Arc<str>,
    dialect: Dialect,
    tree: Arc<Tree>,
    occurrences: OnceLock<Occurrences>,
    scopes: OnceLock<Scopes>,
    attached: OnceLock<Attached>,
    entries: OnceLock<Vec<(NodeId, Symbol, NodeId)>>,
    tokens: OnceLock<Box<[Token]>>,
}

/// For each value, the nodes that have it, chained from last to first. The root has no value, so it ends a chain.
struct Occurrences {
    last: FxHashMap<Symbol, NodeId>,
    previous: Vec<NodeId>,
}

impl Module {
    /// `path` separates folders with `/`. A buffer that is no file may have any other unique name.
    pub fn new(path: Arc<str>, dialect: Dialect, tree: Arc<Tree>) -> Module {
        Module {
            path,
            dialect,
            tree,
            occurrences: OnceLock::new(),
            scopes: OnceLock::new(),
            attached: OnceLock::new(),
            entries: OnceLock::new(),
            tokens: OnceLock::new(),
        }
    }

    /// Another version of the same file.
    pub fn with_tree(&self, tree: Arc<Tree>) -> Module {
        Module::new(self.path.clone(), self.dialect, tree)
    }

    /// Keeps the tokens of the text that it was parsed from, as each module does that completions are counted from.
    pub fn keep_tokens(&self, text: &str) {
        self.tokens.get_or_init(|| phog_syntax::tokens(text).map(|(token, _)| token).collect());
    }

    pub fn tokens(&self) -> &[Token] {
        self.tokens.get().map_or(&[], |tokens| tokens)
    }

    pub fn path(&self) -> &Arc<str> {
        &self.path
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn tree(&self) -> &Arc<Tree> {
        &self.tree
    }

    pub fn root(&self) -> Code<'_> {
        self.node(0)
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Code<'_> {
        Node::new(self, id)
    }

    /// The nodes with this value, from the last to the first.
    pub fn occurrences(&self, value: Symbol) -> impl Iterator<Item = Code<'_>> {
        let last = self.occurrence_table().last.get(&value).map(|&id| self.node(id));
        iter::successors(last, |node| self.previous_occurrence(node.id()))
    }

    /// The nearest earlier node with the same value.
    #[inline]
    pub fn previous_occurrence(&self, id: NodeId) -> Option<Code<'_>> {
        Some(self.occurrence_table().previous[id as usize])
            .filter(|&id| id != 0)
            .map(|id| self.node(id))
    }

    /// The declarations that `at` can see, shadowed ones included.
    pub fn declarations_around(&self, at: NodeId) -> impl Iterator<Item = &Declaration> {
        self.scopes().all().iter().filter(move |declaration| declaration.scope.contains(&at))
    }

    pub fn classes(&self) -> impl Iterator<Item = Code<'_>> {
        self.attached().classes.iter().map(|&id| self.node(id))
    }

    #[inline]
    pub(crate) fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::new(self))
    }

    /// The entries of a class body, an object or the like that may declare a name.
    pub(crate) fn entries_named<'m>(
        &'m self,
        body: Code<'m>,
        name: Symbol,
    ) -> impl Iterator<Item = Code<'m>> {
        let entry_of = |name: Code| {
            let entry = match name.kind() {
                Kind::Key if name.parent_if(Kind::EnumBody).is_some() => name,
                Kind::Key | Kind::String if name.role() == Role::Name => name.parent()?,
                Kind::Binding if name.parent()?.has(Flags::FIELD) => name.ancestors().nth(2)?,
                _ => return None,
            };
            Some((entry.parent()?.id(), name.value(), entry.id()))
        };
        let table = self.entries.get_or_init(|| {
            let mut table: Vec<_> = self.root().and_descendants().filter_map(entry_of).collect();
            table.sort_unstable();
            table
        });
        let wanted = (body.id(), name);
        let from = &table[table.partition_point(|&(body, name, _)| (body, name) < wanted)..];
        from.iter()
            .take_while(move |&&(body, name, _)| (body, name) == wanted)
            .map(|&(.., entry)| self.node(entry))
    }

    pub(crate) fn attached(&self) -> &Attached {
        self.attached.get_or_init(|| Attached::new(self))
    }

    #[inline]
    fn occurrence_table(&self) -> &Occurrences {
        self.occurrences.get_or_init(|| {
            let mut last = FxHashMap::with_capacity_and_hasher(
                self.tree.node_count() as usize / 16,
                Default::default(),
            );
            let link = |node: Node| {
                if node.value().is_some() {
                    last.insert(node.value(), node.id()).unwrap_or(0)
                } else {
                    0
                }
            };
            let previous = self.tree.root().and_descendants().map(link).collect();
            Occurrences { last, previous }
        })
    }
}

impl AsRef<Tree> for Module {
    #[inline]
    fn as_ref(&self) -> &Tree {
        &self.tree
    }
}
