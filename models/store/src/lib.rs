//! What phog's models have in common: their file format, look-ups in it, and arithmetic on matrices.

mod file;
mod lookup;
mod matrix;

pub use file::{Aligned, FORMAT_VERSION, ModelError, ModelFile, ModelWriter};
pub use lookup::find_hash;
pub use matrix::{MatrixRef, multiply, softmax};
