//! `phog eval`

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use phog_completion::CompletionModel;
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
    /// How often a line, or a call on an empty line, is suggested, and how often it is what the author wrote.
    Lines {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        sample: Sample,
    },
    /// Take call statements out of functions, and see whether SLANG and a token n-gram find them again.
    Calls {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        sample: Sample,
    },
    /// Bits per character and error rate on source text, beside a 7-gram.
    Text {
        #[command(flatten)]
        subject: Subject,
        /// The projects that the 7-gram is counted on.
        #[arg(long, required = true, num_args = 1.., value_name = "DIR")]
        train: Vec<PathBuf>,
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
        Command::Completion { subject, sample } => ranks(&subject, &sample),
        Command::Ablation { subject, refit } => ablation(&subject, &refit),
        Command::Programs { subject, refit } => programs(&subject, &refit),
        Command::Lines { subject, sample } => lines(&subject, &sample),
        Command::Calls { subject, sample } => calls(&subject, &sample),
        Command::Text { subject, train } => text(&subject, &train),
        Command::Types { subject, sample, plot } => hints(&subject, &sample, plot),
        Command::Robustness(options) => robustness(&options),
    }
}

impl Subject {
    fn packages(&self) -> Result<Vec<Package>> {
        Package::load_all(&self.packages)
    }

    fn completion(&self) -> Result<CompletionModel> {
        Ok(self.models.completion()?.model)
    }
}

fn ranks(subject: &Subject, sample: &Sample) -> Result<()> {
    let ranks = completion::evaluate(
        &subject.completion()?,
        &subject.packages()?,
        sample.size,
        sample.seed,
    )?;
    let rows = ranks.iter().map(|(&kind, ranks)| {
        (kind.into(), [ranks.queries as f64, ranks.top1, ranks.top5, ranks.mrr, ranks.offered])
    });
    subject
        .format
        .print(&ranks, || table("word", ["queries", "top 1", "top 5", "MRR", "offered"], rows))
}

fn ablation(subject: &Subject, refit: &Refit) -> Result<()> {
    let (train, settings) = (Package::load_all(&refit.train)?, refit.settings.get());
    let tables = completion::ablate(
        &subject.completion()?,
        &train,
        &subject.packages()?,
        &settings,
        SAMPLE_SIZE,
    )?;
    let mrr = |ranks: &completion::RankTable| {
        ["member", "name", "key"].map(|kind| ranks.get(kind).map_or(0.0, |ranks| ranks.mrr))
    };
    let rows = tables.iter().map(|(removed, ranks)| (removed.to_string(), mrr(ranks)));
    subject.format.print(&tables, || table("removed", ["member MRR", "name MRR", "key MRR"], rows))
}

fn programs(subject: &Subject, refit: &Refit) -> Result<()> {
    let (train, settings) = (Package::load_all(&refit.train)?, refit.settings.get());
    let models = completion::compare_programs(
        &subject.completion()?.contexts,
        &train,
        &subject.packages()?,
        &settings,
    )?;
    let rows = models.iter().map(|row| {
        (
            row.model.into(),
            [row.types, row.values, row.api_names, row.fields, row.members, row.queries_per_second],
        )
    });
    let columns = ["types", "values", "API names", "fields", "members", "queries/s"];
    subject.format.print(&models, || table("model", columns, rows))
}

fn lines(subject: &Subject, sample: &Sample) -> Result<()> {
    let (model, how) = (subject.models.lines()?.model, (sample.size, sample.seed));
    let [begun, empty] =
        completion::evaluate_lines(&subject.completion()?, &model, &subject.packages()?, how)?;
    let all = BTreeMap::from([("begun", begun), ("empty", empty)]);
    let rows = all
        .iter()
        .map(|(&name, row)| (name.into(), [row.places as f64, row.shown, row.right, row.tokens]));
    subject.format.print(&all, || table("line", ["places", "shown", "right", "tokens"], rows))
}

fn calls(subject: &Subject, sample: &Sample) -> Result<()> {
    let (model, how) = (subject.models.lines()?.model, (sample.size, sample.seed));
    let models =
        completion::compare_calls(&subject.completion()?, &model, &subject.packages()?, how)?;
    let rows = models.iter().map(|row| (row.model.into(), [row.calls as f64, row.top1, row.top3]));
    subject.format.print(&models, || table("model", ["calls", "top 1", "top 3"], rows))
}

fn text(subject: &Subject, train: &[PathBuf]) -> Result<()> {
    let models = completion::evaluate_text(
        &subject.models.text()?.model,
        &Package::load_all(train)?,
        &subject.packages()?,
    )?;
    let rows =
        models.iter().map(|row| (row.model.into(), [row.bits_per_character, row.error_rate]));
    subject.format.print(&models, || table("model", ["bits", "errors"], rows))
}

fn hints(subject: &Subject, sample: &Sample, plot: Option<PathBuf>) -> Result<()> {
    let report = types::evaluate(
        &subject.models.types()?.model,
        &subject.packages()?,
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
        all.iter().map(move |(who, figures)| row(format!("{}, {who}", place.name()), figures))
    });
    let kinds = report.kinds_of_type.iter().map(|(&kind, figures)| row(kind.into(), figures));
    subject
        .format
        .print(&report, || table("place", columns, places) + "\n" + &table("type", columns, kinds))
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
