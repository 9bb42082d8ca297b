//! Matrix products, on the vector instructions that the processor has.

/// A view of numbers as a matrix.
#[derive(Clone, Copy)]
pub struct MatrixRef<'a> {
    data: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> MatrixRef<'a> {
    /// Reads `data` row by row.
    pub fn new(data: &'a [f32], columns: usize) -> Self {
        MatrixRef {
            data,
            rows: data.len() / columns,
            columns,
            row_stride: columns,
            column_stride: 1,
        }
    }

    pub fn transposed(self) -> Self {
        MatrixRef {
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
            ..self
        }
    }
}

/// `left · right`, with `bias` added to each row if it is given.
pub fn multiply(left: MatrixRef, right: MatrixRef, bias: Option<&[f32]>) -> Vec<f32> {
    let (rows, columns, inner) = (left.rows, right.columns, left.columns);
    let mut product = bias.map_or_else(|| vec![0.0; rows * columns], |bias| bias.repeat(rows));
    assert!(
        inner == right.rows && product.len() == rows * columns,
        "the shapes of a product must fit"
    );
    // SAFETY: a `MatrixRef`'s shape and strides stay within its data, and `product` has `rows * columns` numbers.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            inner,
            product.as_mut_ptr(),
            1,
            columns as isize,
            true,
            left.data.as_ptr(),
            left.column_stride as isize,
            left.row_stride as isize,
            right.data.as_ptr(),
            right.column_stride as isize,
            right.row_stride as isize,
            1.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
    product
}

/// Turns scores into shares that sum to one.
pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplies_with_bias_and_transposition() {
        let matrix = MatrixRef::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3);
        assert_eq!(
            multiply(matrix, matrix.transposed(), Some(&[1.0, 0.0])),
            [15.0, 32.0, 33.0, 77.0]
        );
    }
}
