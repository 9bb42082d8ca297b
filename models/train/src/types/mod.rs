//! Training and evaluation of the type model. The parts that need gradients need the `torch` feature.

pub mod adversary;
#[cfg(feature = "torch")]
mod calibration;
#[cfg(feature = "torch")]
mod cascade;
mod evaluation;
#[cfg_attr(not(feature = "torch"), expect(dead_code, reason = "parts serve only training"))]
mod examples;
#[cfg(feature = "torch")]
mod fitting;
mod plot;
#[cfg(feature = "torch")]
mod refinement;
#[cfg(feature = "torch")]
mod study;

#[cfg(feature = "torch")]
pub use self::{
    cascade::{Settings, Training, train},
    study::{StudyRow, study},
};
pub use self::{
    evaluation::{Figures, Report, evaluate},
    plot::plot,
};
