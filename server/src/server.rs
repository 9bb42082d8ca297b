//! `phog server`

use std::process::ExitCode;

use anyhow::Result;

use crate::models::ModelOptions;

#[derive(clap::Args)]
pub struct Options {
    /// Speak over standard input and output. This is the only way, and is accepted because editors pass it.
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    models: ModelOptions,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    Ok(phog_lsp::serve(options.models.all()?)?)
}
