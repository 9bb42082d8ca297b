//! Why the completion model expects what it does at a place.

use phog_completion::view::View;
use phog_syntax::ParseError;
use serde::Serialize;

use crate::Snapshot;

const LONGEST_QUOTE: usize = 48;

/// The way that the main learned program took.
#[derive(Serialize)]
pub struct Explanation {
    /// Each test on the way, as `guard is "value"` or `guard is none of the cases`.
    pub branch: Vec<String>,
    /// The program at the end of it, in CondGen's text form.
    pub program: String,
    pub looked_at: Vec<Sight>,
}

#[derive(Serialize, PartialEq)]
pub struct Sight {
    /// One-based.
    pub line: u32,
    pub text: String,
}

impl Snapshot<'_> {
    pub fn explanation(&self, cursor: u32) -> Result<Option<Explanation>, ParseError> {
        let Some((hole, module)) = self.file.hole(self.text, cursor)? else { return Ok(None) };
        let trace = self.host.models.completion.contexts.values[0]
            .trace(&View::for_value(module.node(hole.node)));
        let test = |&(guard, value, matched): &(_, phog_syntax::Symbol, bool)| match (
            matched,
            value.is_some(),
        ) {
            (true, true) => format!("{guard} is {:?}", value.as_str()),
            (true, false) => format!("{guard} is empty"),
            (false, _) => format!("{guard} is none of the cases"),
        };
        let mut places: Vec<_> = trace
            .read
            .iter()
            .filter(|&&id| id != hole.node)
            .map(|&id| module.node(id).range())
            .collect();
        places.sort_by_key(|range| (range.start, range.end));
        // Past the hole, the tree's offsets are not the text's.
        let sight = |range: std::ops::Range<u32>| Sight {
            line: module.tree().lines().line_of(range.start) + 1,
            text: self.quote(range.start..range.end.min(hole.typed.start)),
        };
        let mut looked_at: Vec<_> =
            places.into_iter().map(sight).filter(|sight| !sight.text.is_empty()).collect();
        looked_at.dedup();
        Ok(Some(Explanation {
            branch: trace.guards.iter().map(test).collect(),
            program: trace.leaf.to_string(),
            looked_at,
        }))
    }

    /// The start of a piece of the text, on one line.
    pub(crate) fn quote(&self, range: std::ops::Range<u32>) -> String {
        let whole = self
            .text
            .as_str()
            .get(range.start as usize..range.end as usize)
            .unwrap_or_default()
            .trim();
        let shown: String =
            whole.chars().take_while(|&char| !char.is_control()).take(LONGEST_QUOTE).collect();
        if shown.len() < whole.len() { shown + "…" } else { shown }
    }
}
