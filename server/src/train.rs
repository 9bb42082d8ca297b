//! `phog train`

use std::path::PathBuf;

use anyhow::Result;
use phog_train::{Checkpoints, Package, completion, save};

use crate::{
    models::{DeviceOption, ModelOptions, file_name},
    output::Format,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Learn completion programs, counts and a ranker from folders of code.
    Completion {
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        settings: CompletionSettings,
    },
    /// Learn to continue lines and to propose calls, on top of a completion model.
    Lines {
        #[command(flatten)]
        run: Run,
        /// The projects on which the thresholds are set.
        #[arg(long, required = true, num_args = 1.., value_name = "DIR")]
        validation: Vec<PathBuf>,
        #[command(flatten)]
        settings: LineSettings,
    },
    /// Learn a program over characters, for the text of comments and strings.
    Text {
        #[command(flatten)]
        run: Run,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// The most characters that the program search takes from one project.
        #[arg(long, default_value_t = 6_000, value_parser = at_least_one)]
        samples: usize,
    },
    /// Train the type networks on labelled packages. Needs a build with the `torch` feature.
    Types {
        #[command(flatten)]
        run: Run,
        /// The labelled packages on which the thresholds are set.
        #[arg(long, required = true, num_args = 1.., value_name = "DIR")]
        validation: Vec<PathBuf>,
        #[command(flatten)]
        settings: TypeSettings,
    },
}

#[derive(clap::Args)]
pub struct Run {
    /// One folder for each project.
    #[arg(required = true, value_name = "DIR")]
    packages: Vec<PathBuf>,
    /// Where the model and its checkpoints go. The same command again resumes from them.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct CompletionSettings {
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The most member accesses that the program search takes from one project.
    #[arg(long, default_value_t = 12_000, value_parser = at_least_one)]
    samples: usize,
    /// Choose branches with ID3+ instead of E13.
    #[arg(long)]
    id3: bool,
    /// How many completions the ranker learns from.
    #[arg(long, default_value_t = 320_000, value_parser = at_least_one)]
    queries: usize,
    /// How often it goes over them.
    #[arg(long, default_value_t = 6, value_parser = at_least_one)]
    epochs: usize,
}

#[derive(clap::Args)]
pub struct LineSettings {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many lines it learns from.
    #[arg(long, default_value_t = 60_000, value_parser = at_least_one)]
    queries: usize,
    /// How often it goes over them.
    #[arg(long, default_value_t = 8, value_parser = at_least_one)]
    epochs: usize,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(clap::Args)]
pub struct TypeSettings {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Passes over the examples for the first stage. Later phases take a fixed share of that.
    #[arg(long, default_value_t = 5, value_parser = at_least_one)]
    epochs: usize,
    /// The size of a node's state.
    #[arg(long, default_value_t = 64, value_parser = at_least_one)]
    width: usize,
    /// The most parameters that one package gives.
    #[arg(long, default_value_t = 10_000, value_parser = at_least_one)]
    places: usize,
    /// The most rounds of refinement and adversarial training for each robust stage.
    #[arg(long, default_value_t = 1)]
    rounds: usize,
    /// The most stages in the robust tier.
    #[arg(long, default_value_t = 1, value_parser = at_least_one)]
    robust_stages: usize,
    #[command(flatten)]
    pub device: DeviceOption,
}

fn at_least_one(text: &str) -> Result<usize, std::num::ParseIntError> {
    text.parse::<std::num::NonZeroUsize>().map(Into::into)
}

impl CompletionSettings {
    pub fn get(&self) -> completion::Settings {
        let &CompletionSettings { seed, samples, id3, queries, epochs } = self;
        let algorithm =
            if id3 { completion::Algorithm::Id3Plus } else { completion::Algorithm::E13 };
        completion::Settings { seed, samples, algorithm, queries, epochs }
    }
}

#[cfg(feature = "torch")]
impl TypeSettings {
    pub fn get(&self) -> phog_train::types::Settings {
        let &TypeSettings { seed, epochs, width, places, rounds, robust_stages, .. } = self;
        phog_train::types::Settings { seed, epochs, width, places, rounds, robust_stages }
    }
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Completion { run, settings } => train_completion(&run, &settings.get()),
        Command::Lines { run, validation, settings } => train_lines(&run, &validation, &settings),
        Command::Text { run, seed, samples } => train_text(&run, seed, samples),
        Command::Types { run, validation, settings } => train_types(&run, &validation, &settings),
    }
}

fn train_completion(run: &Run, settings: &completion::Settings) -> Result<()> {
    let packages = Package::load_all(&run.packages)?;
    let training = completion::train(
        &packages,
        settings,
        &Checkpoints::new(&run.out, &packages, &settings.of_search()),
    )?;
    let contexts = &training.model.contexts;
    for (index, program) in contexts.values.iter().enumerate() {
        save(
            &run.out.join(format!("programs/values-{index}.condgen")),
            program.to_string().as_bytes(),
        )?;
    }
    save(&run.out.join("programs/kinds.condgen"), contexts.kinds.to_string().as_bytes())?;
    let summary = format!(
        "{} leaves in the main program; ranker losses {:.3?}",
        contexts.values[0].leaves(),
        training.losses
    );
    finish(run, phog_completion::MODEL_NAME, &training.model.to_bytes(), &training, &summary)
}

fn train_lines(run: &Run, validation: &[PathBuf], options: &LineSettings) -> Result<()> {
    let LineSettings { seed, queries, epochs, ref models } = *options;
    let training = completion::train_lines(
        &models.completion()?.model,
        &Package::load_all(&run.packages)?,
        &Package::load_all(validation)?,
        &completion::LineSettings { seed, queries, epochs },
    )?;
    let summary = format!(
        "token losses {:.3?}; call losses {:.3?}; {:.2?}",
        training.token_losses, training.call_losses, training.thresholds
    );
    finish(run, phog_completion::line::MODEL_NAME, &training.model.to_bytes(), &training, &summary)
}

fn train_text(run: &Run, seed: u64, samples: usize) -> Result<()> {
    let packages = Package::load_all(&run.packages)?;
    let checkpoints = Checkpoints::new(&run.out, &packages, &format!("text {seed} {samples}"));
    let model = completion::train_text(&packages, samples, seed, &checkpoints)?;
    save(&run.out.join("programs/text.condgen"), model.program.to_string().as_bytes())?;
    let (leaves, counts) = (model.program.leaves(), model.table.entries().len());
    let report = serde_json::json!({ "leaves": leaves, "counts": counts });
    finish(
        run,
        phog_completion::text::MODEL_NAME,
        &model.to_bytes(),
        &report,
        &format!("{leaves} leaves, {counts} counts"),
    )
}

#[cfg(feature = "torch")]
fn train_types(run: &Run, validation: &[PathBuf], options: &TypeSettings) -> Result<()> {
    let (device, settings) = (options.device.resolve()?, options.get());
    let (packages, validation) =
        (Package::load_all(&run.packages)?, Package::load_all(validation)?);
    let checkpoints = Checkpoints::new(&run.out, &packages, &format!("{settings:?}"));
    let training =
        phog_train::types::train(&packages, &validation, &settings, device, &checkpoints)?;
    let summary = format!(
        "{} stages from {} examples; losses {:.3?}",
        training.model.stages.len(),
        training.examples,
        training.losses
    );
    finish(run, phog_types::MODEL_NAME, &training.model.to_bytes(), &training, &summary)
}

#[cfg(not(feature = "torch"))]
fn train_types(_: &Run, _: &[PathBuf], _: &TypeSettings) -> Result<()> {
    anyhow::bail!(NEEDS_TORCH)
}

#[cfg(not(feature = "torch"))]
pub const NEEDS_TORCH: &str = "training a type network needs libtorch; build phog with `--features torch` (see docs/training.md)";

fn finish(
    run: &Run,
    model: &str,
    bytes: &[u8],
    report: &impl serde::Serialize,
    summary: &str,
) -> Result<()> {
    let path = run.out.join(file_name(model));
    save(&path, bytes)?;
    run.format.print(report, || {
        format!(
            "{summary}\nWrote {}. Serve it with `--models {}`.\n",
            path.display(),
            run.out.display()
        )
    })
}
