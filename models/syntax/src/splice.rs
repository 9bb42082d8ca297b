//! Puts the tree of one reparsed block into the tree of its file.

use std::ops::Range;

use crate::{Comment, Kind, Node, NodeId, Tree, edits::Edit, tree::NodeData};

/// A block around some edits: its node and range in the old tree, and its range in the new text.
pub struct Stale {
    block: NodeId,
    old: Range<usize>,
    pub new: Range<usize>,
}

/// The innermost block around each edit, in order; `None` if an edit is in no block, or touches a block's braces.
pub fn stale_blocks(tree: &Tree, edits: &[Edit]) -> Option<Vec<Stale>> {
    let span = |node: Node| node.range().start as usize..node.range().end as usize;
    let mut blocks: Vec<Node> = Vec::new();
    for Edit { old, .. } in edits {
        let inner = Node::new(tree, tree.node_at(old.start as u32));
        let block = inner.and_ancestors().find(|&node| {
            node.kind() == Kind::Block && span(node).start < old.start && old.end < span(node).end
        })?;
        // An error around the block may hang on one inside it.
        let is_error = |node: Node| node.kind() == Kind::Error;
        if block.ancestors().any(is_error) && block.and_descendants().any(is_error) {
            return None;
        }
        blocks.retain(|earlier| !block.subtree().contains(&earlier.id()));
        if blocks.last().is_none_or(|last| !last.subtree().contains(&block.id())) {
            blocks.push(block);
        }
    }
    let moved = |offset: usize| {
        edits
            .iter()
            .rfind(|edit| edit.old.end <= offset)
            .map_or(offset, |edit| offset - edit.old.end + edit.new.end)
    };
    Some(
        blocks
            .into_iter()
            .map(|block| Stale {
                block: block.id(),
                old: span(block),
                new: moved(span(block).start)..moved(span(block).end),
            })
            .collect(),
    )
}

/// The tree with each stale block replaced by the one block that is all of its part.
pub fn splice(tree: &Tree, parts: &[(Stale, Tree)], text: &str) -> Tree {
    let mut nodes: Vec<NodeData> = Vec::with_capacity(
        tree.nodes.len() + parts.iter().map(|(_, part)| part.nodes.len()).sum::<usize>(),
    );
    nodes.extend(&tree.nodes);
    let (mut comments, mut lines) = (tree.comments.clone(), tree.lines.clone());
    // From the last, so that the nodes and offsets of those before still hold.
    for (Stale { block, old, new }, part) in parts.iter().rev() {
        let (id, replaced) = (*block as usize, nodes[*block as usize]);
        let more_nodes = (part.nodes.len() as u32 - 1).wrapping_sub(replaced.size);
        let more_bytes = (new.len() as u32).wrapping_sub(old.len() as u32);
        let after = id + replaced.size as usize;
        for (later, node) in nodes.iter_mut().enumerate().skip(after) {
            let spans_block = later - (node.up as usize) < id;
            *node = NodeData {
                up: node.up.wrapping_add(if spans_block { more_nodes } else { 0 }),
                ..node.shifted(more_bytes)
            };
        }
        let mut outer = id;
        while outer > 0 {
            outer -= nodes[outer].up as usize;
            nodes[outer].size = nodes[outer].size.wrapping_add(more_nodes);
            nodes[outer].end = nodes[outer].end.wrapping_add(more_bytes);
        }
        nodes.splice(id..after, part.nodes[1..].iter().map(|node| node.shifted(old.start as u32)));
        nodes[id] = NodeData { role: replaced.role, up: replaced.up, ..nodes[id] };

        lines.edit(old.clone(), new.clone(), text);
        let [first, past] = [old.start, old.end].map(|offset| {
            comments.partition_point(|comment| (comment.range.start as usize) < offset)
        });
        comments[past..].iter_mut().for_each(|comment| comment.shift(more_bytes));
        comments.splice(
            first..past,
            part.comments.iter().map(|comment| Comment::shifted(comment, old.start as u32)),
        );
    }
    Tree { nodes, comments, lines }
}
