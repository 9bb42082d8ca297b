//! Completion: learned CondGen programs, counts under their contexts in three layers, and a ranker over them.
//!
//! [`condgen`] and [`counts`] know nothing of JavaScript or of trees. What does is in [`view`] and [`rank`],
//! and in the models of more than one word: [`line`], [`calls`] and [`text`].

pub mod calls;
pub mod condgen;
pub mod counts;
mod forced;
mod hole;
pub mod line;
mod local;
mod model;
mod names;
mod project;
pub mod rank;
pub mod table;
pub mod text;
pub mod view;

pub use forced::Forced;
pub use hole::Hole;
pub use local::{FileCounts, LocalCounts};
pub use model::{CompletionModel, Contexts, MODEL_NAME};
pub use names::Names;
pub use project::Project;
