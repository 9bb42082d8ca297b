//! `phog complete`

use std::{
    fmt::Write,
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    str::FromStr,
};

use anyhow::{Result, bail, ensure};
use phog_ide::{Explanation, Host, Item, Line, LineOptions};
use phog_syntax::{Encoding, Position};
use serde::Serialize;

use crate::{models::ModelOptions, output::Format, project};

#[derive(clap::Args)]
pub struct Options {
    /// Where the cursor is: before the character at this line and column, both counted from 1.
    #[arg(value_name = "FILE:LINE:COL")]
    cursor: Cursor,
    /// Also show the branch that the learned program took, and the code that it looked at.
    #[arg(long)]
    explain: bool,
    /// Show the rest of the line, as an editor would in ghost text, instead of the menu.
    #[arg(long, conflicts_with_all = ["explain", "limit"])]
    line: bool,
    /// The most items to show, of those that an editor would get.
    #[arg(long, default_value = "10")]
    limit: NonZeroUsize,
    #[command(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone)]
struct Cursor {
    file: PathBuf,
    position: Position,
}

#[derive(Serialize)]
struct Answer {
    items: Vec<Item>,
    /// Only on an empty line.
    calls: Vec<Line>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
}

impl FromStr for Cursor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Cursor, Self::Err> {
        let mut parts = text.rsplitn(3, ':');
        let mut number = || Some(parts.next()?.parse::<NonZeroU32>().ok()?.get() - 1);
        let position = number().zip(number()).map(|(column, line)| Position { line, column });
        let cursor = position
            .zip(parts.next())
            .map(|(position, file)| Cursor { file: file.into(), position });
        cursor.ok_or("expected a file, a line and a column, as in src/app.js:12:8")
    }
}

pub fn run(options: &Options) -> Result<()> {
    let Cursor { file, position } = &options.cursor;
    ensure!(!file.is_dir(), "{} is a folder; give a file", file.display());
    let host = Host::new(options.models.all()?);
    let (sources, failures) = project::load(&host, std::slice::from_ref(file));
    let [source] = &sources[..] else {
        bail!("{}: {}", file.display(), failures.first().map_or("", |failure| &failure.reason))
    };
    ensure!(
        source.text.line(position.line).is_some(),
        "{} has no line {}",
        source.shown,
        position.line + 1
    );

    let (snapshot, cursor) =
        (source.snapshot(&host), source.text.offset(*position, Encoding::Utf32));
    if options.line {
        let line = snapshot.line(cursor, LineOptions::ALL)?;
        let describe = |Line { text, probability, .. }: &Line| {
            format!("{:5.1}%  {text}\n", probability * 100.0)
        };
        return options.format.print(&serde_json::json!({ "line": line }), || {
            line.as_ref().map_or("No line is likely enough here.\n".into(), describe)
        });
    }
    let answer = Answer {
        items: snapshot
            .completions(cursor)?
            .into_iter()
            .flat_map(|completions| completions.items)
            .take(options.limit.get())
            .collect(),
        calls: snapshot.next_calls(cursor)?,
        explanation: if options.explain { snapshot.explanation(cursor)? } else { None },
    };
    options.format.print(&answer, || describe(&answer).unwrap_or_default())
}

fn describe(Answer { items, calls, explanation }: &Answer) -> Result<String> {
    let mut text = String::from(if items.is_empty() { "Nothing is completed here.\n" } else { "" });
    let width = items.iter().map(|item| item.label.chars().count()).max().unwrap_or(0);
    for Item { label, kind, probability, .. } in items {
        writeln!(
            text,
            "{:5.1}%  {:width$}  {}",
            probability * 100.0,
            label.replace(char::is_control, " "),
            format!("{kind:?}").to_lowercase()
        )?;
    }
    for Line { text: call, probability, .. } in calls {
        writeln!(text, "{:5.1}%  {call}  next call", probability * 100.0)?;
    }
    if let Some(Explanation { branch, program, looked_at }) = explanation {
        writeln!(text, "\nThe learned program took this branch:")?;
        branch.iter().try_for_each(|test| writeln!(text, "  if {test}"))?;
        writeln!(text, "  {program}\n\nIt looked at:")?;
        looked_at
            .iter()
            .try_for_each(|sight| writeln!(text, "  line {}: {}", sight.line, sight.text))?;
    }
    Ok(text)
}
