//! What is remembered of an open file between requests, so that each one redoes only what an edit changed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use phog_completion::{Forced, Hole};
use phog_semantic::Module;
use phog_syntax::{Dialect, ParseError, Parser, Text, Tree};
use phog_types::Prediction;
use rustc_hash::FxHashMap;

pub struct OpenFile {
    path: Arc<str>,
    dialect: Dialect,
    syntax: Mutex<Syntax>,
    /// By the hash of the graph and the tier asked for.
    predictions: Mutex<FxHashMap<u64, Prediction>>,
}

struct Syntax {
    parser: Parser,
    /// The module of the last text as it stands, and of the last text with a hole.
    plain: Option<(Arc<Text>, Arc<Module>)>,
    holed: Option<Arc<Module>>,
}

impl OpenFile {
    pub fn new(path: Arc<str>, dialect: Dialect) -> OpenFile {
        OpenFile {
            path,
            dialect,
            syntax: Mutex::new(Syntax { parser: Parser::new(dialect), plain: None, holed: None }),
            predictions: Mutex::default(),
        }
    }

    pub fn path(&self) -> &Arc<str> {
        &self.path
    }

    pub fn module(&self, text: &Arc<Text>) -> Result<Arc<Module>, ParseError> {
        let mut syntax = lock(&self.syntax);
        if let Some((_, module)) =
            syntax.plain.as_ref().filter(|(known, _)| Arc::ptr_eq(known, text))
        {
            return Ok(module.clone());
        }
        let tree = syntax.parser.parse(text.as_str())?;
        let module = self.module_of(tree, syntax.plain.as_ref().map(|(_, module)| module));
        syntax.plain = Some((text.clone(), module.clone()));
        Ok(module)
    }

    pub(crate) fn hole(
        &self,
        text: &Text,
        cursor: u32,
    ) -> Result<Option<(Hole, Arc<Module>)>, ParseError> {
        let mut syntax = lock(&self.syntax);
        let Some(hole) = Hole::at(&mut syntax.parser, text.as_str(), cursor)? else {
            return Ok(None);
        };
        let module = self.module_of(hole.tree.clone(), syntax.holed.as_ref());
        syntax.holed = Some(module.clone());
        Ok(Some((hole, module)))
    }

    pub(crate) fn forced(&self, text: &Text, cursor: u32) -> Result<Option<Forced>, ParseError> {
        Forced::at(&mut lock(&self.syntax).parser, text.as_str(), cursor)
    }

    /// Frees what only makes the next parse faster.
    pub fn forget_parses(&self) {
        lock(&self.syntax).parser = Parser::new(self.dialect);
    }

    pub(crate) fn parser(&self) -> Parser {
        lock(&self.syntax).parser.clone()
    }

    pub(crate) fn predictions(&self) -> MutexGuard<'_, FxHashMap<u64, Prediction>> {
        lock(&self.predictions)
    }

    /// Keeps the last module, with its tables, if the tree is the same.
    fn module_of(&self, tree: Arc<Tree>, last: Option<&Arc<Module>>) -> Arc<Module> {
        last.filter(|last| Arc::ptr_eq(last.tree(), &tree))
            .cloned()
            .unwrap_or_else(|| Arc::new(Module::new(self.path.clone(), self.dialect, tree)))
    }
}

/// These are caches, whole between any two statements, so a request that panicked does not spoil them.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
