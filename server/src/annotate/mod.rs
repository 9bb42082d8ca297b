//! `phog annotate`

mod diff;
mod disk;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use anyhow::Result;
use phog_ide::{AnnotateOptions, Hint, Host, Outcome, Tier, is_same_program};
use phog_semantic::sources::ReadError;
use phog_syntax::Text;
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
    /// Change the files, instead of printing a diff.
    #[arg(long)]
    write: bool,
    /// Print no diff, and exit with 1 if there is something to add.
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

/// A file on its way to being annotated.
struct Work {
    source: Source,
    original: Arc<Text>,
    already_typed: usize,
    inferred: usize,
    /// What each pass inserted, as offsets into the text of that pass and lengths.
    passes: Vec<Vec<(u32, u32)>>,
    /// At their offsets in the original.
    places: Vec<(Hint, Outcome)>,
    failure: Option<Failure>,
}

const SOMETHING_TO_ADD: u8 = 1;

pub fn run(options: &Options) -> Result<ExitCode> {
    let host = Host::for_types(options.models.all()?);
    let (sources, failures) = project::load(&host, &options.paths)?;
    let mut works: Vec<Work> =
        sources.into_par_iter().map(|source| Work::new(&host, source)).collect();
    annotate_all(&host, &mut works, if options.likely { Tier::Likely } else { Tier::Robust });

    let is_coloured = !options.format.is_json()
        && io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none();
    let finished: Vec<_> =
        works.into_par_iter().map(|work| work.finish(options.write, is_coloured)).collect();
    let mut report = Report { failures, ..Report::default() };
    for result in finished {
        match result {
            Ok(file) => report.add(file),
            Err(failure) => report.failures.push(failure),
        }
    }
    options.format.print(&report, || {
        if options.write || options.check { String::new() } else { report.diff.clone() }
    })?;
    report.failures.iter().for_each(Failure::print);
    if !options.format.is_json() {
        eprintln!("{}", report.summary.describe(options.write));
    }
    let has_more = options.check && report.summary.annotated > 0;
    Ok(if report.failures.is_empty() { SOMETHING_TO_ADD * u8::from(has_more) } else { FAILED }
        .into())
}

/// What one pass writes is evidence in the next, so passes go on until one adds nothing. A second run then does neither.
fn annotate_all(host: &Host, works: &mut [Work], tier: Tier) {
    let mut options = AnnotateOptions { tier, callbacks: false };
    for pass in 1.. {
        let bar = phog_train::progress_bar(&format!("annotating, pass {pass}"), works.len());
        let changed =
            works.par_iter_mut().filter(|work| work.failure.is_none()).filter_map(|work| {
                bar.inc(1);
                work.annotate(host, options).then_some(work)
            });
        // Only now, so that no file's outcome depends on which other was done first.
        let changed: Vec<_> = changed.collect();
        if changed.is_empty() && options.callbacks {
            break;
        }
        options.callbacks = true;
        changed.into_par_iter().for_each(|work| drop(work.source.index(host)));
    }
}

impl Work {
    fn new(host: &Host, source: Source) -> Work {
        let already_typed = source.snapshot(host).typed_places().unwrap_or(0);
        Work {
            original: source.text.clone(),
            source,
            already_typed,
            inferred: 0,
            passes: Vec::new(),
            places: Vec::new(),
            failure: None,
        }
    }

    /// Whether the text changed.
    fn annotate(&mut self, host: &Host, options: AnnotateOptions) -> bool {
        self.try_annotate(host, options).unwrap_or_else(|reason| {
            self.failure = Some(Failure::new(&self.source.shown, reason));
            false
        })
    }

    fn try_annotate(&mut self, host: &Host, options: AnnotateOptions) -> Result<bool> {
        let source = &mut self.source;
        let annotations = source.snapshot(host).annotations(source.whole(), options)?;
        let is_changed = !annotations.insertions.is_empty();
        if is_changed {
            let (before, text) = (
                source.file.module(&source.text)?,
                Arc::new(Text::new(annotations.applied_to(source.text.as_str()))),
            );
            let typed_before = source.snapshot(host).typed_places()?;
            let after = source.file.module(&text).map_err(ReadError::from)?;
            anyhow::ensure!(
                is_same_program(before.tree(), after.tree()),
                "the annotations would change how the code parses, so none are written"
            );
            source.text = text;
            anyhow::ensure!(
                source.snapshot(host).typed_places()? > typed_before,
                "the annotations would not be read as types, so none are written"
            );
        }
        self.inferred = annotations.inferred;
        self.places.retain(|(_, outcome)| matches!(outcome, Outcome::Annotated(_)));
        for (mut hint, outcome) in annotations.places {
            hint.offset = self
                .passes
                .iter()
                .rev()
                .fold(hint.offset, |offset, inserted| offset_before(inserted, offset));
            self.places.push((hint, outcome));
        }
        self.passes.push(
            annotations
                .insertions
                .iter()
                .map(|insertion| (insertion.offset, insertion.text.len() as u32))
                .collect(),
        );
        Ok(is_changed)
    }

    /// The report on this file alone.
    fn finish(mut self, writes: bool, is_coloured: bool) -> Result<Report, Failure> {
        self.failure.map_or(Ok(()), Err)?;
        let annotated = std::mem::replace(&mut self.source.text, self.original);
        let Source { path, shown, text, .. } = &self.source;
        let mut diff = String::new();
        if !Arc::ptr_eq(text, &annotated) {
            let fail = |error: anyhow::Error| Failure::new(shown, error);
            let mark = disk::byte_order_mark(path, text.as_str()).map_err(fail)?;
            let [before, after] = [text, &annotated].map(|text| [mark, text.as_str()].concat());
            diff = diff::unified(shown, &before, &after, is_coloured);
            writes.then(|| disk::replace(path, &before, &after)).transpose().map_err(fail)?;
        }
        self.places.sort_by_key(|(hint, _)| hint.offset);
        let found = |(hint, outcome): (Hint, Outcome)| Found {
            location: self.source.locate(hint.offset),
            hint,
            outcome,
        };
        let summary = Summary {
            already_typed: self.already_typed,
            inferred: self.inferred,
            ..Summary::default()
        };
        Ok(Report {
            places: self.places.into_iter().map(found).collect(),
            diff,
            summary,
            ..Report::default()
        })
    }
}

/// Where an offset was before some insertions. One inside an insertion was at its place.
fn offset_before(inserted: &[(u32, u32)], offset: u32) -> u32 {
    inserted
        .iter()
        .fold(offset, |offset, &(at, length)| offset - offset.saturating_sub(at).min(length))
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
