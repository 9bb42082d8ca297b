//! The built binary, through its command line and through LSP.

mod annotate;
mod cli;
mod client;
mod lsp;
mod project;
mod soak;
mod training;
mod workspace;
