//! Type hints: a graph of what flows into and out of a place, and a cascade of networks that name its type or abstain.
//!
//! What is particular to JavaScript is in [`place`], [`label`] and [`graph`].

pub mod backend;
pub mod batch;
pub mod calibration;
pub mod embedding;
pub mod graph;
pub mod label;
mod model;
pub mod network;
pub mod place;
pub mod stage;

pub use backend::{Device, DeviceError};
pub use model::{Answer, Guess, MODEL_NAME, Prediction, TypeModel};
pub use stage::Tier;
