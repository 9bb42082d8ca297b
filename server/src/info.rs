//! `phog info`

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::{
    models::{Loaded, ModelOptions},
    output::Format,
};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Info {
    version: &'static str,
    model_format: u32,
    completion_model: ModelInfo,
    line_model: ModelInfo,
    text_model: ModelInfo,
    type_model: ModelInfo,
    backend: &'static str,
    device: String,
    has_torch: bool,
}

#[derive(Serialize)]
struct ModelInfo {
    /// `None` for a shipped model.
    path: Option<PathBuf>,
    bytes: usize,
    summary: String,
}

pub fn run(options: &Options) -> Result<()> {
    let device = options.models.device.resolve()?;
    let info = Info {
        version: env!("CARGO_PKG_VERSION"),
        model_format: phog_store::FORMAT_VERSION,
        completion_model: describe(options.models.completion()?, |model| {
            format!(
                "{} leaves in the main program, {} counts",
                model.contexts.values[0].leaves(),
                model.table.entries().len()
            )
        }),
        line_model: describe(options.models.lines()?, |model| {
            format!("{} counts", model.table.entries().len())
        }),
        text_model: describe(options.models.text()?, |model| {
            format!("{} leaves, {} counts", model.program.leaves(), model.table.entries().len())
        }),
        type_model: describe(options.models.types()?, |model| {
            format!(
                "stages: {}",
                model
                    .stages
                    .iter()
                    .map(|stage| stage.sight.tier.name())
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }),
        backend: device.backend_name(),
        device: device.to_string(),
        has_torch: cfg!(feature = "torch"),
    };
    options.format.print(&info, || {
        let model = |ModelInfo { path, bytes, summary }: &ModelInfo| {
            format!(
                "{}, {:.1} MB, {summary}",
                path.as_ref().map_or("shipped".into(), |path| path.display().to_string()),
                *bytes as f64 / 1e6
            )
        };
        let rows = [
            ("version", format!("{} (model format {})", info.version, info.model_format)),
            ("completion model", model(&info.completion_model)),
            ("line model", model(&info.line_model)),
            ("text model", model(&info.text_model)),
            ("type model", model(&info.type_model)),
            (
                "back end",
                format!(
                    "{} (built {} libtorch)",
                    info.backend,
                    if info.has_torch { "with" } else { "without" }
                ),
            ),
            ("device", info.device.clone()),
        ];
        rows.map(|(name, value)| format!("{name:18}{value}\n")).concat()
    })
}

fn describe<T>(
    Loaded { model, path, bytes }: Loaded<T>,
    summarise: impl FnOnce(&T) -> String,
) -> ModelInfo {
    ModelInfo { path, bytes, summary: summarise(&model) }
}
