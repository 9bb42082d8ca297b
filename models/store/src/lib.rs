//! What phog's models have in common: their file format, and the product of their matrices.

mod file;
mod matrix;

pub use file::{Aligned, FORMAT_VERSION, ModelError, ModelFile, ModelWriter};
pub use matrix::{MatrixRef, multiply};
