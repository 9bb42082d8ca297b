//! Prints a result as text or as JSON.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

/// The exit status of every failure, as for a wrong argument. 1 is an answer: that of `annotate --check`.
pub const FAILED: u8 = 2;

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl Format {
    pub fn is_json(self) -> bool {
        self.json
    }

    pub fn print(self, value: &impl Serialize, as_text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string_pretty(value)? + "\n" } else { as_text() };
        print(text.as_bytes())
    }
}

/// A reader that has seen enough, as in `phog types . | head`, is no failure.
pub fn print(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Lines up a heading and rows of a name and numbers.
pub fn table<const N: usize>(
    heading: &str,
    columns: [&str; N],
    rows: impl IntoIterator<Item = (String, [f64; N])>,
) -> String {
    let cell = |number: f64| {
        if number > 1.0 && (number.fract() == 0.0 || number > 100.0) {
            format!("{number:.0}")
        } else {
            format!("{number:.3}")
        }
    };
    let rows = rows.into_iter().map(|(name, numbers)| (name, numbers.map(cell)));
    let lines: Vec<_> =
        [(heading.to_owned(), columns.map(str::to_owned))].into_iter().chain(rows).collect();
    let width = lines.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    lines
        .iter()
        .map(|(name, cells)| {
            format!(
                "{name:width$}{}\n",
                cells.each_ref().map(|cell| format!("{cell:>12}")).concat()
            )
        })
        .collect()
}
