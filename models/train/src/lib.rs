//! Training and evaluation of both models. The same seed, settings and data give the same model.

pub mod completion;
mod corpus;
mod run;
pub mod types;

pub use corpus::Package;
pub use run::{Checkpoints, progress_bar, save};
