//! Continues a line token by token for as long as all of it stays likely, and proposes calls for an empty one.
//!
//! Names come from the completion ranker. The thresholds lie above one half, so at most one continuation can pass
//! them, and a search with a beam of one is exact.

mod contexts;
mod draft;
mod precedents;
mod style;
mod writer;

use std::ops::Range;

use phog_semantic::Module;
use phog_store::{ModelError, ModelFile, ModelWriter, softmax};
use phog_syntax::{Kind, ParseError, Parser, Token};
use serde::{Deserialize, Serialize};

pub use self::{
    contexts::count_tokens,
    style::{next_line, statement_end},
    writer::{Choice, Start, TokenFact, Writer},
};
use crate::{
    Hole, Project,
    calls::{self, Call, CallFact},
    rank::Ranker,
    table::Table,
};

pub const MODEL_NAME: &str = "lines";
const MOST_STEPS: usize = 32;
const LONGEST_RUN: usize = 3;

pub struct LineModel {
    /// The counts of marks after other tokens.
    pub table: Table,
    pub tokens: Ranker,
    pub calls: Ranker,
    pub thresholds: Thresholds,
}

/// The least probability with which a suggestion is shown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Thresholds {
    pub line: f32,
    pub call: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line {
    /// What it stands in place of: the start of the word before the cursor, and the closing brackets that it repeats.
    #[serde(skip)]
    pub replaced: Range<u32>,
    pub text: String,
    pub probability: f32,
}

impl LineModel {
    /// Each whole start of the likeliest continuation that is at least this likely, the shortest first.
    pub fn continuations(&self, mut writer: Writer, least: f32) -> Result<Vec<Line>, ParseError> {
        let (mut probability, mut lines) = (1.0, Vec::new());
        for _ in 0..MOST_STEPS {
            let choices = writer.choices(&self.table)?;
            let shares = shares(&self.tokens, choices.iter().map(|choice| &choice.facts[..]));
            let Some((choice, share)) =
                choices.iter().zip(shares).max_by(|one, other| one.1.total_cmp(&other.1))
            else {
                break;
            };
            probability *= share;
            match choice.token {
                Some(token)
                    if probability >= least && token != Token::NEWLINE && writer.push(token) =>
                {
                    lines.extend(writer.line(probability))
                }
                _ => break,
            }
        }
        Ok(lines)
    }

    /// The calls for the empty line that `hole` stands on, with their probabilities, the likeliest first.
    pub fn next_calls(&self, project: Project, module: &Module, hole: &Hole) -> Vec<(Call, f32)> {
        let node = module.node(hole.node);
        let is_alone = node
            .parent_if(Kind::ExpressionStatement)
            .is_some_and(|statement| statement.range() == node.range());
        if !is_alone || !hole.typed.is_empty() {
            return Vec::new();
        }
        let calls = calls::proposals(project, node);
        let shares = shares(&self.calls, calls.iter().map(|call| &call.facts[..]));
        let mut ranked: Vec<_> =
            calls.into_iter().zip(shares).filter(|(call, _)| !call.callee.is_empty()).collect();
        ranked.sort_by(|one, other| other.1.total_cmp(&one.1));
        ranked
    }

    /// The call, or short run of calls, for an empty line, where that is likely enough.
    pub fn run_of_calls(
        &self,
        project: Project,
        module: &Module,
        parser: &mut Parser,
        text: &str,
        cursor: u32,
    ) -> Result<Option<Line>, ParseError> {
        let (before, after) = text.split_at(cursor as usize);
        let Some(separator) = style::next_line(before, after) else { return Ok(None) };
        let end = style::statement_end(text);
        let (mut run, mut probability) = (String::new(), 1.0);
        for _ in 0..LONGEST_RUN {
            let written = [before, &run, if run.is_empty() { "" } else { &separator }].concat();
            let Some(hole) = Hole::at(parser, &[&written, after].concat(), written.len() as u32)?
            else {
                break;
            };
            let best = self
                .next_calls(project, &module.with_tree(hole.tree.clone()), &hole)
                .into_iter()
                .next();
            let Some((call, share)) = best.and_then(|(call, share)| Some((call.text()?, share)))
            else {
                break;
            };
            if probability * share < self.thresholds.call || run.contains(&call) {
                break;
            }
            probability *= share;
            run = [&written[before.len()..], &call, end].concat();
        }
        Ok((!run.is_empty()).then_some(Line { replaced: cursor..cursor, text: run, probability }))
    }

    pub fn read(file: &ModelFile) -> Result<LineModel, ModelError> {
        Ok(LineModel {
            table: Table::read(file)?,
            tokens: Ranker::read(file, "tokens", TokenFact::names())?,
            calls: Ranker::read(file, "calls", CallFact::names())?,
            thresholds: file.json("thresholds")?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = ModelWriter::new(MODEL_NAME);
        self.table.write(&mut writer);
        self.tokens.write(&mut writer, "tokens", TokenFact::names());
        self.calls.write(&mut writer, "calls", CallFact::names());
        writer.json("thresholds", &self.thresholds);
        writer.finish()
    }
}

fn shares<'f>(ranker: &Ranker, facts: impl Iterator<Item = &'f [f32]>) -> Vec<f32> {
    let mut scores = ranker.scores(&facts.collect::<Vec<_>>().concat());
    softmax(&mut scores);
    scores
}
