//! Takes statements out of files, to ask what belongs on the empty line.

use phog_completion::calls::{self, Call};
use phog_semantic::Code;
use phog_syntax::{Kind, Role};

use super::cuts::Sitting;

/// A statement, and the file without it.
pub struct Removed<'s> {
    /// `None` unless it is a call.
    pub callee: Option<String>,
    pub arguments: Vec<&'s str>,
    pub is_awaited: bool,
    pub text: String,
    pub cursor: usize,
}

/// Takes some statements out of functions, one at a time.
///
/// As an editor meets them, they are of any kind, and half also lose the rest of their function. Otherwise they are calls.
pub fn removed_statements<'s>(
    sitting: &mut Sitting<'s>,
    share: f32,
    as_in_editor: bool,
) -> Vec<Removed<'s>> {
    let text = sitting.text;
    let source = |node: Code| &text[node.range().start as usize..node.range().end as usize];
    let is_removable = |node: Code| {
        node.parent_if(Kind::Block).is_some()
            && (as_in_editor || call_in(node).is_some())
            && node.ancestors().any(|outer| outer.kind().is_function())
    };
    let chosen = sitting.choose(share, is_removable);
    let remove = |statement: Code<'s>| {
        let (cursor, end) = (statement.range().start as usize, statement.range().end as usize);
        let (call, callee) = call_in(statement).unzip();
        Removed {
            callee,
            arguments: call
                .and_then(|call| call.child(Role::Arguments))
                .into_iter()
                .flat_map(Code::children)
                .map(source)
                .collect(),
            is_awaited: call.and_then(|call| call.parent_if(Kind::Await)).is_some(),
            text: if as_in_editor && sitting.rng.bool() {
                sitting.cut(statement, cursor)
            } else {
                [&text[..cursor], &text[end..]].concat()
            },
            cursor,
        }
    };
    chosen.into_iter().map(remove).collect()
}

/// The call that is all of a statement, and what it calls.
fn call_in(statement: Code<'_>) -> Option<(Code<'_>, String)> {
    let call = statement
        .and_descendants()
        .take(3)
        .find(|&node| node.kind() == Kind::Call && calls::statement_of(node) == Some(statement))?;
    let (root, path) = calls::path_of(call.first_child()?)?;
    Some((call, calls::joined(root.as_str(), &path)))
}

impl Removed<'_> {
    pub fn calls(&self, callee: &str) -> bool {
        self.callee.as_deref() == Some(callee)
    }

    pub fn is(&self, call: &Call) -> bool {
        self.calls(call.callee)
            && call.is_awaited == self.is_awaited
            && call.arguments.as_ref() == Some(&self.arguments)
    }
}
