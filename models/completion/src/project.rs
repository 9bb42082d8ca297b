//! What a request for completions reads beside its own file.

use phog_semantic::{Module, Workspace, World};

use crate::{CompletionModel, FileCounts, Hole, LocalCounts, rank::Query};

#[derive(Clone, Copy)]
pub struct Project<'p> {
    pub model: &'p CompletionModel,
    pub workspace: &'p Workspace,
    pub counts: &'p LocalCounts,
    /// What those counts have from this file, which is left out so that no text counts twice.
    pub own: &'p FileCounts,
}

impl<'p> Project<'p> {
    /// `module` has the tree of the hole, which was found in `text`.
    pub fn query(self, module: &'p Module, hole: &Hole, text: &'p str) -> Query<'p> {
        let (before, typed) = text[..hole.typed.end as usize].split_at(hole.typed.start as usize);
        Query {
            world: World { workspace: self.workspace, current: module },
            hole: module.node(hole.node),
            before,
            typed,
            workspace: self.counts,
            own: self.own,
            receiver: None,
        }
    }
}
