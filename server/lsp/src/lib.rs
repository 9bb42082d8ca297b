//! The Language Server Protocol: lifecycle, synchronisation, settings, and conversion to and from LSP's types.
//!
//! This is the only crate that knows LSP, JSON-RPC and tokio. The features themselves are in `phog_ide`.

mod documents;
mod framing;
mod handlers;
mod indexer;
mod markdown;
mod reporter;
mod server;
mod settings;
mod transport;
mod uri;
mod watched;

pub use transport::serve;
