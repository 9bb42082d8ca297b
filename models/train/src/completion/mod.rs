//! Training and evaluation of the completion model, and of the line and text models.

mod branches;
mod comparison;
mod cuts;
mod evaluation;
mod groups;
mod lines;
mod next_calls;
mod pipeline;
mod ranking;
mod removal;
mod scoring;
mod search;
mod tables;
mod text;

pub use self::{
    branches::{Algorithm, Budget, learn_program},
    comparison::{ProgramRow, compare_programs},
    evaluation::{RankTable, Ranks, ablate, evaluate},
    lines::{LineSettings, LineTraining, Shown, evaluate_lines, train_lines},
    next_calls::{CallRow, compare_calls},
    pipeline::{Settings, Training, train},
    scoring::{Sample, information_gain},
    tables::Smoothing,
    text::{TextRow, evaluate_text, train_text},
};
