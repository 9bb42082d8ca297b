//! Completion: learned CondGen programs, counts under their contexts in three layers, and a ranker over them.
//!
//! [`condgen`] and [`counts`] know nothing of JavaScript or of trees. What does is in [`view`] and [`rank`].

pub mod condgen;
pub mod counts;
mod hole;
mod local;
mod model;
mod names;
pub mod rank;
pub mod table;
pub mod view;

pub use hole::{Hole, PLACEHOLDER};
pub use local::{FileCounts, LocalCounts};
pub use model::{CompletionModel, Contexts, MODEL_NAME};
pub use names::Names;
