//! Training and evaluation of the completion model.

mod branches;
mod comparison;
mod cuts;
mod evaluation;
mod groups;
mod pipeline;
mod ranking;
mod scoring;
mod search;
mod tables;

pub use self::{
    branches::{Algorithm, Budget, learn_program},
    comparison::{ProgramRow, compare_programs},
    evaluation::{RankTable, Ranks, ablate, evaluate},
    pipeline::{Settings, Training, train},
    scoring::{Sample, information_gain},
    tables::Smoothing,
};
