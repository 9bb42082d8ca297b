//! `phog types`

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use phog_ide::{Hint, HintOptions, Host, PlaceKind, Tier, Verdict};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    models::ModelOptions,
    output::{FAILED, Format},
    project::{self, Failure, Location, Source},
};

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
    failures: Vec<Failure>,
    summary: Summary,
}

#[derive(Serialize)]
struct Found {
    /// Where the hint goes.
    #[serde(flatten)]
    location: Location,
    #[serde(flatten)]
    hint: Hint,
}

#[derive(Default, Serialize)]
struct Summary {
    files: usize,
    robust: usize,
    likely: usize,
    abstained: usize,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let host = Host::for_types(options.models.all()?);
    let (sources, failures) = project::load(&host, &options.paths);
    let shown = HintOptions {
        tier: if options.robust { Tier::Robust } else { Tier::Likely },
        ..HintOptions::default()
    };
    let mut summary = Summary { files: sources.len(), ..Summary::default() };
    let places_in = |source: Source| {
        let hints = source.snapshot(&host).hints(source.whole(), shown, || true)?;
        Ok(hints
            .into_iter()
            .map(|hint| Found { location: source.locate(hint.offset), hint })
            .collect())
    };
    let by_file = sources.into_par_iter().map(places_in).collect::<Result<Vec<Vec<_>>>>()?;
    let places: Vec<Found> = by_file.into_iter().flatten().collect();
    for found in &places {
        *match found.hint.verdict {
            Verdict::Answer { tier: Tier::Robust, .. } => &mut summary.robust,
            Verdict::Answer { tier: Tier::Likely, .. } => &mut summary.likely,
            Verdict::Abstention { .. } => &mut summary.abstained,
        } += 1;
    }
    failures.iter().for_each(Failure::print);
    let report = Report { places, failures, summary };
    options.format.print(&report, || describe(&report))?;
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { FAILED.into() })
}

/// What a hint is about, as the commands print it.
pub fn subject(hint: &Hint) -> String {
    format!("{}{}", hint.name, if hint.place == PlaceKind::Return { "()" } else { "" })
}

fn describe(Report { places, summary, .. }: &Report) -> String {
    let line = |Found { location, hint }: &Found| {
        let verdict = match &hint.verdict {
            Verdict::Answer { tier, confidence, .. } => format!(
                "{}  ({}, {:.2})",
                hint.verdict.label().unwrap_or_default(),
                tier.name(),
                // Rounding must not claim certainty.
                confidence.min(0.99)
            ),
            Verdict::Abstention { candidates } => {
                let listed: Vec<_> = candidates
                    .iter()
                    .map(|(name, probability)| {
                        format!("{} {probability:.2}", name.as_deref().unwrap_or("some other type"))
                    })
                    .collect();
                format!("  abstains ({})", listed.join(", "))
            }
        };
        format!("{location}  {}{verdict}\n", subject(hint))
    };
    let Summary { files, robust, likely, abstained } = summary;
    let plural = if *files == 1 { "" } else { "s" };
    places
        .iter()
        .map(line)
        .chain([format!(
            "{robust} robust, {likely} likely and {abstained} abstained in {files} file{plural}\n"
        )])
        .collect()
}
