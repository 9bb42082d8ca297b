//! One file for each LSP method, or small family of them.

pub mod completion;
pub mod configuration;
pub mod hover;
pub mod initialize;
pub mod inlay_hint;
pub mod sync;
