//! Suggestions of more than one word: the rest of a line, the calls for an empty one, and text.

use std::ops::Range;

use phog_completion::{
    line::{Line, Start, Writer, next_line, statement_end},
    text::WINDOW,
};
use phog_syntax::{Kind, ParseError, Text, is_word_char};

use crate::Snapshot;

const MOST_CALLS: usize = 3;
const LEAST_LISTED: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineOptions {
    pub lines: bool,
    pub calls: bool,
    pub text: bool,
}

impl LineOptions {
    pub const ALL: LineOptions = LineOptions { lines: true, calls: true, text: true };
}

impl Snapshot<'_> {
    /// `None` where nothing is likely enough.
    pub fn line(&self, cursor: u32, options: LineOptions) -> Result<Option<Line>, ParseError> {
        self.line_from(cursor, options, Start::InWord)
    }

    /// A line that starts with the menu item `word`, and replaces just what that does.
    pub fn line_after(
        &self,
        replaced: Range<u32>,
        word: &str,
        options: LineOptions,
    ) -> Result<Option<Line>, ParseError> {
        let mut text = Text::clone(self.text);
        text.replace(replaced.clone(), word);
        let accepted = Snapshot { text: &text.into(), ..*self };
        let line =
            accepted.line_from(replaced.start + word.len() as u32, options, Start::AfterWord)?;
        Ok(line.map(|line| Line { replaced, text: word.to_owned() + &line.text, ..line }))
    }

    /// For the menu on an empty line. A call whose arguments are not in scope is given without any.
    pub fn next_calls(&self, cursor: u32) -> Result<Vec<Line>, ParseError> {
        let text = self.text.as_str();
        let (before, after) = text.split_at(cursor as usize);
        let hole = if next_line(before, after).is_some() {
            self.file.hole(self.text, cursor)?
        } else {
            None
        };
        let Some((hole, module)) = hole else { return Ok(Vec::new()) };
        let calls = self.host.with_project(&self.host.read(), module.path(), |project| {
            self.host.models.lines.next_calls(project, &module, &hole)
        });
        let mut callees = Vec::new();
        let listed = calls.into_iter().filter(|(call, share)| {
            let is_listed = *share >= LEAST_LISTED
                && (call.arguments.is_some()
                    || call.callee.contains('.') && !callees.contains(&call.callee));
            callees.extend(is_listed.then_some(call.callee));
            is_listed
        });
        let line = |(call, probability): (phog_completion::calls::Call, f32)| Line {
            replaced: cursor..cursor,
            text: call.text().map_or(call.callee.into(), |call| call + statement_end(text)),
            probability,
        };
        Ok(listed.take(MOST_CALLS).map(line).collect())
    }

    fn line_from(
        &self,
        cursor: u32,
        options: LineOptions,
        start: Start,
    ) -> Result<Option<Line>, ParseError> {
        let (text, model) = (self.text.as_str(), &self.host.models.lines);
        let in_code = self
            .file
            .hole(self.text, cursor)?
            .filter(|(hole, module)| module.node(hole.node).kind() != Kind::String);
        let Some((hole, module)) = in_code else {
            return if options.text { self.words(cursor) } else { Ok(None) };
        };
        // A parser of its own, so that the menu never waits for this.
        let mut parser = self.file.parser();
        self.host.with_project(&self.host.read(), module.path(), |project| {
            if options.calls
                && let Some(run) =
                    model.run_of_calls(project, &module, &mut parser, text, cursor)?
            {
                return Ok(Some(run));
            }
            let writer = options
                .lines
                .then(|| Writer::new(project, &module, parser, text, &hole, start))
                .flatten();
            writer.map_or(Ok(None), |writer| {
                Ok(model.continuations(writer, model.thresholds.line)?.pop())
            })
        })
    }

    fn words(&self, cursor: u32) -> Result<Option<Line>, ParseError> {
        let (module, (before, after)) =
            (self.file.module(self.text)?, self.text.as_str().split_at(cursor as usize));
        let (tree, last) = (module.tree(), cursor.saturating_sub(1));
        let literal = module.node(tree.node_at(last));
        let is_in_string =
            matches!(literal.kind(), Kind::String | Kind::Template) && cursor < literal.range().end;
        let is_in_comment = tree.comment_at(last).is_some() && !before.ends_with("*/");
        if !(is_in_string || is_in_comment) || after.starts_with(is_word_char) {
            return Ok(None);
        }
        // The model tells text from code by what it has read, so it starts at a node.
        let earlier = tree.starting_in(0..cursor.saturating_sub(WINDOW as u32)).last();
        let start = earlier.map_or(0, |id| module.node(id).range().start as usize);
        let start = before.ceil_char_boundary(start.max(before.len().saturating_sub(2 * WINDOW)));
        let words = self.host.models.text.continuation(&before[start..]);
        Ok(words.map(|(text, probability)| Line { replaced: cursor..cursor, text, probability }))
    }
}
