//! The command line: one small file for each subcommand.

mod annotate;
mod complete;
mod eval;
mod info;
mod models;
mod output;
mod project;
mod server;
mod train;
mod types;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Learned completions and type hints for JavaScript and TypeScript.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How much to log on standard error: off, error, warn, info, debug or trace.
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
}

#[derive(Subcommand)]
enum Command {
    /// Run the language server.
    Server(server::Options),
    /// Show the completions at a place in a file.
    Complete(complete::Options),
    /// List type hints and abstentions.
    Types(types::Options),
    /// Write hints down as JSDoc or TypeScript annotations.
    Annotate(annotate::Options),
    /// Show the version, the models, the back end and the device.
    Info(info::Options),
    /// Train a model.
    #[command(subcommand)]
    Train(train::Command),
    /// Measure a model.
    #[command(subcommand)]
    Eval(eval::Command),
    /// Print a shell's completion script for this command.
    ShellCompletions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(cli.log)
        .with_target(false)
        .init();
    match run(cli.command) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("phog: {error:#}");
            output::FAILED.into()
        }
    }
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Server(options) => return server::run(&options),
        Command::Complete(options) => complete::run(&options)?,
        Command::Types(options) => return types::run(&options),
        Command::Annotate(options) => return annotate::run(&options),
        Command::Info(options) => info::run(&options)?,
        Command::Train(command) => train::run(command)?,
        Command::Eval(command) => eval::run(command)?,
        Command::ShellCompletions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "phog", &mut script);
            output::print(&script)?
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// MKL, inside libtorch, takes its slow path on AMD processors unless the program exports this.
#[cfg(feature = "torch")]
#[unsafe(no_mangle)]
extern "C" fn mkl_serv_intel_cpu_true() -> i32 {
    1
}
