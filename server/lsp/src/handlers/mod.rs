//! One file for each LSP method, or small family of them.

pub mod code_action;
pub mod completion;
pub mod configuration;
pub mod hover;
pub mod initialize;
pub mod inlay_hint;
pub mod inline_completion;
pub mod sync;
