//! Finds the edits between two versions of a text.

use std::ops::Range;

/// Unchanged text shorter than this does not part two edits.
const ANCHOR: usize = 128;
const DEEPEST_SPLIT: u32 = 3;
const CHUNK: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Replacements that turn `old` into `new`, in order. A few edits that lie far apart, as after a jump of the cursor,
/// are found one by one.
pub fn between(old: &str, new: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    collect(old, new, Edit { old: 0..old.len(), new: 0..new.len() }, 0, &mut edits);
    edits
}

/// Where a range of the new text was in the old one, if no edit touches it.
pub fn unchanged_from(edits: &[Edit], range: &Range<usize>) -> Option<usize> {
    let passed = edits.partition_point(|edit| edit.new.end <= range.start);
    let is_clear = edits.get(passed).is_none_or(|next| range.end <= next.new.start);
    is_clear.then(|| {
        edits[..passed].last().map_or(range.start, |last| range.start - last.new.end + last.old.end)
    })
}

fn collect(old_text: &str, new_text: &str, within: Edit, depth: u32, edits: &mut Vec<Edit>) {
    let Edit { old, new } = trimmed(old_text, new_text, within);
    if old.is_empty() && new.is_empty() {
        return;
    }
    let anchor = || {
        let start = old_text.ceil_char_boundary(old.start + old.len() / 2);
        let piece = &old_text.as_bytes()[start..start + ANCHOR];
        let found = memchr::memmem::find_iter(new_text[new.clone()].as_bytes(), piece).take(8);
        Some((start, new.start + found.min_by_key(|at| at.abs_diff(start - old.start))?))
    };
    match (depth < DEEPEST_SPLIT && old.len() > 4 * ANCHOR).then(anchor).flatten() {
        Some((old_middle, new_middle)) => {
            collect(
                old_text,
                new_text,
                Edit { old: old.start..old_middle, new: new.start..new_middle },
                depth + 1,
                edits,
            );
            collect(
                old_text,
                new_text,
                Edit { old: old_middle..old.end, new: new_middle..new.end },
                depth + 1,
                edits,
            );
        }
        None => edits.push(Edit { old, new }),
    }
}

/// Without what both sides start and end with.
fn trimmed(old_text: &str, new_text: &str, Edit { old, new }: Edit) -> Edit {
    let (before, after) = (old_text[old.clone()].as_bytes(), new_text[new.clone()].as_bytes());
    let head = before
        .chunks_exact(CHUNK)
        .zip(after.chunks_exact(CHUNK))
        .take_while(|(a, b)| a == b)
        .count()
        * CHUNK;
    let head = head + before[head..].iter().zip(&after[head..]).take_while(|(a, b)| a == b).count();
    let head = old_text.floor_char_boundary(old.start + head) - old.start;

    let (before, after) = (&before[head..], &after[head..]);
    let tail = before
        .rchunks_exact(CHUNK)
        .zip(after.rchunks_exact(CHUNK))
        .take_while(|(a, b)| a == b)
        .count()
        * CHUNK;
    let tail = tail
        + before
            .iter()
            .rev()
            .skip(tail)
            .zip(after.iter().rev().skip(tail))
            .take_while(|(a, b)| a == b)
            .count();
    let tail = old.end - old_text.ceil_char_boundary(old.end - tail);
    Edit { old: old.start + head..old.end - tail, new: new.start + head..new.end - tail }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distant_edits_stay_apart() {
        let middle: String = (0..400).map(|number| format!("{number} ")).collect();
        let edits = between(&format!("é{middle}b."), &format!("è{middle}cd."));
        let end = middle.len() + 2;
        assert_eq!(
            edits,
            [Edit { old: 0..2, new: 0..2 }, Edit { old: end..end + 1, new: end..end + 2 }]
        );
        assert_eq!(
            [2..9, end..end + 3, end + 2..end + 3].map(|range| unchanged_from(&edits, &range)),
            [Some(2), None, Some(end + 1)]
        );
    }
}
