//! The embedding table. It is nearly all of a model's size, so each number is stored in one byte.

use std::borrow::Cow;

use crate::backend::Matrix;

#[derive(Clone)]
pub struct Embedding {
    pub width: usize,
    /// What one step is worth.
    pub scale: f32,
    pub steps: Cow<'static, [i8]>,
}

impl Embedding {
    pub fn rounded(Matrix { columns, data }: &Matrix) -> Embedding {
        let largest = data.iter().fold(f32::EPSILON, |largest, value| largest.max(value.abs()));
        let scale = largest / f32::from(i8::MAX);
        let steps = data.iter().map(|value| (value / scale).round() as i8).collect();
        Embedding { width: *columns, scale, steps }
    }

    pub fn to_matrix(&self) -> Matrix {
        Matrix::new(
            self.width,
            self.steps.iter().map(|&steps| f32::from(steps) * self.scale).collect(),
        )
    }
}
