//! `phog annotate`

mod diff;
mod disk;
mod passes;

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Result;
use phog_ide::{Examined, Hint, Host, Outcome, Tier};
use rayon::prelude::*;
use serde::Serialize;

use self::passes::{Work, annotate_all};
use crate::{
    models::ModelOptions,
    output::{FAILED, Format},
    project::{self, Failure, Location, Source},
    types::subject,
};

#[derive(clap::Args)]
pub struct Options {
    /// Files, or folders to search. In a folder, what git ignores is left out, as are node_modules and bundles.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change the files, instead of printing a diff.
    #[arg(long)]
    write: bool,
    /// List what there is to add instead of printing a diff, and exit with 1 if there is any.
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Also write the likely tier's answers.
    #[arg(long)]
    likely: bool,
    #[command(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    format: Format,
}

#[derive(Default, Serialize)]
struct Report {
    places: Vec<Found>,
    diff: String,
    failures: Vec<Failure>,
    summary: Summary,
}

#[derive(Serialize)]
struct Found {
    /// In the file as it was read.
    #[serde(flatten)]
    location: Location,
    #[serde(flatten)]
    hint: Hint,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Default, Serialize)]
struct Summary {
    files: usize,
    files_changed: usize,
    annotated: usize,
    already_typed: usize,
    inferred: usize,
    abstained: usize,
    /// Predicted, but contradicted by some code or not writable.
    held_back: usize,
}

const SOMETHING_TO_ADD: u8 = 1;

pub fn run(options: &Options) -> Result<ExitCode> {
    let host = Host::for_types(options.models.all()?);
    let (mut sources, failures) = project::load(&host, &options.paths);
    sources.retain(|source| source.is_named || !is_off_limits(source.text.as_str()));
    let mut works: Vec<Work> =
        sources.into_par_iter().map(|source| Work::new(&host, source)).collect();
    annotate_all(&host, &mut works, if options.likely { Tier::Likely } else { Tier::Robust })?;

    let is_coloured = !options.format.is_json()
        && io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none();
    let finished: Vec<_> =
        works.into_par_iter().map(|work| finish(work, options.write, is_coloured)).collect();
    let mut report = Report { failures, ..Report::default() };
    for result in finished {
        match result {
            Ok(file) => report.add(file),
            Err(failure) => report.failures.push(failure),
        }
    }
    options.format.print(&report, || match (options.write, options.check) {
        (true, _) => String::new(),
        (_, true) => report.places.iter().filter_map(Found::addition).collect(),
        _ => report.diff.clone(),
    })?;
    report.failures.iter().for_each(Failure::print);
    if !options.format.is_json() {
        eprintln!("{}", report.summary.describe(options.write));
    }
    let has_more = options.check && report.summary.annotated > 0;
    Ok(if report.failures.is_empty() { SOMETHING_TO_ADD * u8::from(has_more) } else { FAILED }
        .into())
}

/// Whether the file's opening comments say that a tool writes it, or that Flow checks it.
fn is_off_limits(text: &str) -> bool {
    let head = &text[..phog_syntax::tokens(text).next().map_or(0, |(_, first)| first.start)];
    ["@generated", "DO NOT EDIT", "@flow"].iter().any(|mark| head.contains(mark))
}

/// The report on one file alone.
fn finish(work: Work, writes: bool, is_coloured: bool) -> Result<Report, Failure> {
    let Work { mut source, original, already_typed, places, failure, .. } = work;
    failure.map_or(Ok(()), Err)?;
    let annotated = std::mem::replace(&mut source.text, original);
    let Source { path, shown, text, .. } = &source;
    let mut diff = String::new();
    if !Arc::ptr_eq(text, &annotated) {
        let fail = |error: anyhow::Error| Failure::new(shown, error);
        let mark = disk::byte_order_mark(path, text.as_str()).map_err(fail)?;
        let [before, after] = [text, &annotated].map(|text| [mark, text.as_str()].concat());
        let here = std::env::current_dir().unwrap_or_default();
        let relative =
            Path::new(shown).strip_prefix(here).map_or(shown.into(), Path::to_string_lossy);
        diff = diff::unified(&relative, &before, &after, is_coloured);
        writes.then(|| disk::replace(path, &before, &after)).transpose().map_err(fail)?;
    }
    let inferred = places.values().filter(|place| place.finding.is_none()).count();
    let found = |(offset, place): (u32, Examined)| {
        place.finding.map(|(hint, outcome)| Found {
            location: source.locate(offset),
            hint,
            outcome,
        })
    };
    let summary = Summary { already_typed, inferred, ..Summary::default() };
    Ok(Report {
        places: places.into_iter().filter_map(found).collect(),
        diff,
        summary,
        ..Report::default()
    })
}

impl Found {
    fn addition(&self) -> Option<String> {
        let Outcome::Annotated(ty) = &self.outcome else { return None };
        Some(format!("{}  {}: {ty}\n", self.location, subject(&self.hint)))
    }
}

impl Report {
    fn add(&mut self, Report { places, diff, summary: own, .. }: Report) {
        let summary = &mut self.summary;
        summary.files += 1;
        summary.files_changed += usize::from(!diff.is_empty());
        summary.already_typed += own.already_typed;
        summary.inferred += own.inferred;
        for found in &places {
            *match found.outcome {
                Outcome::Annotated(_) => &mut summary.annotated,
                Outcome::Abstained => &mut summary.abstained,
                Outcome::Contradicted | Outcome::Unwritable => &mut summary.held_back,
            } += 1;
        }
        self.places.extend(places);
        self.diff.push_str(&diff);
    }
}

impl Summary {
    fn describe(&self, is_written: bool) -> String {
        let Summary {
            files,
            files_changed,
            annotated,
            already_typed,
            inferred,
            abstained,
            held_back,
        } = self;
        let verb = if is_written { "annotated" } else { "to annotate" };
        format!(
            "{annotated} {verb} in {files_changed} of {files} files; {already_typed} already typed, {inferred} inferred by TypeScript, {abstained} abstained, {held_back} held back"
        )
    }
}
