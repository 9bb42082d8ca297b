//! `phog types`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use phog_ide::{Hint, HintOptions, Host, PlaceKind, Snapshot, Tier, Verdict};
use phog_semantic::sources::{self, ReadError};
use phog_syntax::Encoding;
use rayon::prelude::*;
use serde::Serialize;

use crate::{models::ModelOptions, output::Format, project};

#[derive(clap::Args)]
pub struct Options {
    /// Files, or folders to search. In a folder, what git ignores is left out, as are node_modules and bundles.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out the likely tier.
    #[arg(long)]
    robust: bool,
    #[command(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    places: Vec<Found>,
    summary: Summary,
}

#[derive(Serialize)]
struct Found {
    file: String,
    /// Where the hint goes. Both count from 1, the column in characters.
    line: u32,
    column: u32,
    #[serde(flatten)]
    hint: Hint,
}

#[derive(Default, Serialize)]
struct Summary {
    files: usize,
    robust: usize,
    likely: usize,
    abstained: usize,
    unreadable: usize,
}

/// A file by its absolute path and by the one to show, and whether it was named itself.
type Source = (PathBuf, PathBuf, bool);

pub fn run(options: &Options) -> Result<ExitCode> {
    let located =
        options.paths.iter().map(|path| project::locate(path)).collect::<Result<Vec<_>>>()?;
    let mut files: Vec<Source> = options
        .paths
        .iter()
        .zip(&located)
        .flat_map(|(shown, path)| sources_in(shown, path))
        .collect();
    files.sort();
    files.dedup_by(|one, other| one.0 == other.0);
    let host = Host::for_types(options.models.both()?);
    project::index(&host, &located);

    let hint_options = HintOptions {
        tier: if options.robust { Tier::Robust } else { Tier::Likely },
        ..HintOptions::default()
    };
    let results: Vec<_> =
        files.par_iter().map(|source| places_in(&host, source, hint_options)).collect();
    let mut report = Report { places: Vec::new(), summary: Summary::default() };
    for ((_, shown, _), result) in files.iter().zip(results) {
        match result {
            Ok(places) => {
                report.summary.files += usize::from(places.is_some());
                report.places.extend(places.into_iter().flatten());
            }
            Err(error) => {
                report.summary.unreadable += 1;
                eprintln!("phog: {}: {error}", shown.display());
            }
        }
    }
    for found in &report.places {
        *match found.hint.verdict {
            Verdict::Answer { tier: Tier::Robust, .. } => &mut report.summary.robust,
            Verdict::Answer { tier: Tier::Likely, .. } => &mut report.summary.likely,
            Verdict::Abstention { .. } => &mut report.summary.abstained,
        } += 1;
    }
    options.format.print(&report, || describe(&report))?;
    Ok(if report.summary.unreadable == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn sources_in(shown: &Path, path: &Path) -> Vec<Source> {
    if !path.is_dir() {
        return vec![(path.into(), shown.into(), true)];
    }
    let shown = shown.strip_prefix(".").unwrap_or(shown);
    sources::list(path)
        .files
        .into_iter()
        .map(|file| (file.clone(), shown.join(file.strip_prefix(path).unwrap_or(&file)), false))
        .collect()
}

/// `None` for a file that a tool wrote, unless it was named.
fn places_in(
    host: &Host,
    (path, shown, is_named): &Source,
    options: HintOptions,
) -> Result<Option<Vec<Found>>, ReadError> {
    let (file, text) = project::open(path)?;
    if !is_named && sources::looks_built(text.as_str()) {
        return Ok(None);
    }
    let hints = Snapshot { host, file: &file, text: &text }.hints(
        0..text.as_str().len() as u32,
        options,
        || true,
    )?;
    let found = |hint: Hint| {
        let position = text.position(hint.offset, Encoding::Utf32);
        Found {
            file: shown.display().to_string(),
            line: position.line + 1,
            column: position.column + 1,
            hint,
        }
    };
    Ok(Some(hints.into_iter().map(found).collect()))
}

fn describe(Report { places, summary }: &Report) -> String {
    let line = |Found { file, line, column, hint }: &Found| {
        let subject = if hint.place == PlaceKind::Return {
            format!("{}()", hint.name)
        } else {
            hint.name.into()
        };
        let verdict = match &hint.verdict {
            Verdict::Answer { tier, confidence, .. } => format!(
                "{}  ({}, {confidence:.2})",
                hint.verdict.label().unwrap_or_default(),
                tier.name()
            ),
            Verdict::Abstention { candidates } => {
                let listed: Vec<_> = candidates
                    .iter()
                    .map(|(name, probability)| {
                        format!("{} {probability:.2}", name.as_deref().unwrap_or("other"))
                    })
                    .collect();
                format!("  abstains ({})", listed.join(", "))
            }
        };
        format!("{file}:{line}:{column}  {subject}{verdict}\n")
    };
    let Summary { files, robust, likely, abstained, .. } = summary;
    let plural = if *files == 1 { "" } else { "s" };
    places
        .iter()
        .map(line)
        .chain([format!(
            "{robust} robust, {likely} likely and {abstained} abstained in {files} file{plural}\n"
        )])
        .collect()
}
