//! `phog eval`

use std::path::PathBuf;

use anyhow::Result;
use phog_train::{Package, completion, save, types};

use crate::{
    models::ModelOptions,
    output::{Format, table},
    train::{CompletionSettings, TypeSettings},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Where the wanted word stands in the list, on text that is cut at the cursor.
    Completion {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        sample: Sample,
    },
    /// The same, with the ranker fitted again without each group of its facts.
    Ablation {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        refit: Refit,
    },
    /// Programs alone, with only the training packages' counts: PCFG, 3-gram, ID3+ and E13.
    Programs {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        refit: Refit,
    },
    /// Precision and coverage of hints on labelled packages, beside the rules alone.
    Types {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        sample: Sample,
        /// Also draw precision against coverage into this SVG file.
        #[arg(long, value_name = "FILE")]
        plot: Option<PathBuf>,
    },
    /// Train small networks on nine labels in several ways, and attack each. Needs a build with the `torch` feature.
    Robustness(Robustness),
}

#[derive(clap::Args)]
pub struct Subject {
    /// One folder for each project.
    #[arg(required = true, value_name = "DIR")]
    packages: Vec<PathBuf>,
    #[command(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Sample {
    /// How many places to ask about in each project.
    #[arg(long, default_value_t = SAMPLE_SIZE)]
    size: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(clap::Args)]
pub struct Refit {
    /// The projects to train on.
    #[arg(long, required = true, num_args = 1.., value_name = "DIR")]
    train: Vec<PathBuf>,
    #[command(flatten)]
    settings: CompletionSettings,
}

#[derive(clap::Args)]
pub struct Robustness {
    /// The labelled packages to attack.
    #[arg(required = true, value_name = "DIR")]
    packages: Vec<PathBuf>,
    /// The labelled packages to train on.
    #[arg(long, required = true, num_args = 1.., value_name = "DIR")]
    train: Vec<PathBuf>,
    /// The labelled packages on which the thresholds are set.
    #[arg(long, required = true, num_args = 1.., value_name = "DIR")]
    validation: Vec<PathBuf>,
    #[command(flatten)]
    settings: TypeSettings,
    #[command(flatten)]
    format: Format,
}

const SAMPLE_SIZE: usize = 2_000;

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Completion { subject, sample } => {
            let ranks = completion::evaluate(
                &subject.models.completion()?.model,
                &Package::load_all(&subject.packages)?,
                sample.size,
                sample.seed,
            )?;
            let rows = ranks.iter().map(|(&kind, ranks)| {
                (
                    kind.into(),
                    [ranks.queries as f64, ranks.top1, ranks.top5, ranks.mrr, ranks.offered],
                )
            });
            subject.format.print(&ranks, || {
                table("word", ["queries", "top 1", "top 5", "MRR", "offered"], rows)
            })
        }
        Command::Ablation { subject, refit } => {
            let (train, test) =
                (Package::load_all(&refit.train)?, Package::load_all(&subject.packages)?);
            let tables = completion::ablate(
                &subject.models.completion()?.model,
                &train,
                &test,
                &refit.settings.get(),
                SAMPLE_SIZE,
            )?;
            let mrr = |ranks: &completion::RankTable| {
                ["member", "name", "key"].map(|kind| ranks.get(kind).map_or(0.0, |ranks| ranks.mrr))
            };
            let rows = tables.iter().map(|(removed, ranks)| (removed.to_string(), mrr(ranks)));
            subject
                .format
                .print(&tables, || table("removed", ["member MRR", "name MRR", "key MRR"], rows))
        }
        Command::Programs { subject, refit } => {
            let (train, test) =
                (Package::load_all(&refit.train)?, Package::load_all(&subject.packages)?);
            let models = completion::compare_programs(
                &subject.models.completion()?.model.contexts,
                &train,
                &test,
                &refit.settings.get(),
            )?;
            let rows = models.iter().map(|row| {
                (
                    row.model.into(),
                    [
                        row.types,
                        row.values,
                        row.api_names,
                        row.fields,
                        row.members,
                        row.queries_per_second,
                    ],
                )
            });
            subject.format.print(&models, || {
                table(
                    "model",
                    ["types", "values", "API names", "fields", "members", "queries/s"],
                    rows,
                )
            })
        }
        Command::Types { subject, sample, plot } => {
            let report = types::evaluate(
                &subject.models.types()?.model,
                &Package::load_all(&subject.packages)?,
                sample.size,
                sample.seed,
            )?;
            if let Some(path) = plot {
                save(&path, types::plot(&report)?.as_bytes())?;
            }
            let columns = ["nameable", "precision", "coverage"];
            let row = |name: String, figures: &types::Figures| {
                (name, [figures.nameable as f64, figures.precision, figures.coverage])
            };
            let places = report.places.iter().flat_map(|(place, all)| {
                all.iter()
                    .map(move |(who, figures)| row(format!("{}, {who}", place.name()), figures))
            });
            let kinds =
                report.kinds_of_type.iter().map(|(&kind, figures)| row(kind.into(), figures));
            subject.format.print(&report, || {
                table("place", columns, places) + "\n" + &table("type", columns, kinds)
            })
        }
        Command::Robustness(options) => robustness(&options),
    }
}

#[cfg(feature = "torch")]
fn robustness(options: &Robustness) -> Result<()> {
    let device = options.settings.device.resolve()?;
    let [train, validation, test] = [&options.train, &options.validation, &options.packages]
        .map(|folders| Package::load_all(folders));
    let methods = types::study(&train?, &validation?, &test?, &options.settings.get(), device)?;
    let rows = methods
        .iter()
        .map(|row| (row.method.into(), [row.accuracy, row.robustness, row.abstained]));
    options
        .format
        .print(&methods, || table("method", ["accuracy", "robustness", "abstained"], rows))
}

#[cfg(not(feature = "torch"))]
fn robustness(_: &Robustness) -> Result<()> {
    anyhow::bail!(crate::train::NEEDS_TORCH)
}
