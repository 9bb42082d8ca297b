//! The engine of the default build. Its loops are compiled for each set of vector instructions, and chosen at run time.

use std::borrow::Cow;

use phog_store::{MatrixRef, multiply};

use super::Backend;
use crate::{embedding::Embedding, network::Linear};

#[derive(Clone, Copy)]
pub struct Cpu(pulp::Arch);

#[derive(Clone, Debug)]
pub struct Matrix {
    pub columns: usize,
    pub data: Cow<'static, [f32]>,
}

impl Default for Cpu {
    fn default() -> Cpu {
        Cpu(pulp::Arch::new())
    }
}

impl Matrix {
    pub fn new(columns: usize, data: Vec<f32>) -> Matrix {
        Matrix { columns, data: data.into() }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.data[row * self.columns..][..self.columns]
    }

    #[inline(always)]
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.data.chunks_exact(self.columns)
    }
}

impl Cpu {
    /// A matrix of zeros, which `fill` then changes.
    #[inline(always)]
    fn filled(&self, rows: usize, columns: usize, fill: impl FnOnce(&mut [f32])) -> Matrix {
        let mut data = vec![0.0; rows * columns];
        self.0.dispatch(
            #[inline(always)]
            || fill(&mut data),
        );
        Matrix::new(columns, data)
    }
}

impl Backend for Cpu {
    type Tensor = Matrix;
    type Table = Embedding;

    fn embed(&self, table: &Embedding, rows: &[u32], starts: &[u32]) -> Matrix {
        let (width, scale, table) = (table.width, table.scale, &*table.steps);
        self.filled(
            starts.len(),
            width,
            #[inline(always)]
            |sums| {
                for (bag, sum) in sums.chunks_exact_mut(width).enumerate() {
                    let end = starts.get(bag + 1).map_or(rows.len(), |&end| end as usize);
                    for &row in &rows[starts[bag] as usize..end] {
                        for (sum, &steps) in
                            sum.iter_mut().zip(&table[row as usize * width..][..width])
                        {
                            *sum += f32::from(steps) * scale;
                        }
                    }
                }
            },
        )
    }

    fn linear(&self, input: &Matrix, Linear { weight, bias }: &Linear<Matrix>) -> Matrix {
        let product = multiply(
            MatrixRef::new(&input.data, input.columns),
            MatrixRef::new(&weight.data, weight.columns),
            Some(&bias.data),
        );
        Matrix::new(weight.columns, product)
    }

    fn tanh(&self, input: &Matrix) -> Matrix {
        self.filled(
            input.rows().len(),
            input.columns,
            #[inline(always)]
            |output| {
                for (output, &input) in output.iter_mut().zip(&*input.data) {
                    *output = tanh(input);
                }
            },
        )
    }

    fn relu(&self, mut input: Matrix) -> Matrix {
        input.data.to_mut().iter_mut().for_each(|value| *value = value.max(0.0));
        input
    }

    fn gate(&self, state: &Matrix, update: &Matrix) -> Matrix {
        self.filled(
            state.rows().len(),
            state.columns,
            #[inline(always)]
            |output| {
                for ((output, state), update) in
                    output.chunks_exact_mut(state.columns).zip(state.rows()).zip(update.rows())
                {
                    let (gates, proposals) = update.split_at(state.len());
                    for (((output, &state), &gate), &proposal) in
                        output.iter_mut().zip(state).zip(gates).zip(proposals)
                    {
                        let sigmoid = 0.5 + 0.5 * tanh(0.5 * gate);
                        *output = state + sigmoid * (tanh(proposal) - state);
                    }
                }
            },
        )
    }

    fn pool(&self, input: &Matrix, groups: &[u32], count: usize) -> Matrix {
        let mut sizes = vec![0.0_f32; count];
        groups.iter().for_each(|&group| sizes[group as usize] += 1.0);
        let width = input.columns;
        self.filled(
            count,
            2 * width,
            #[inline(always)]
            |output| {
                for (row, &group) in input.rows().zip(groups) {
                    let (maxima, means) =
                        output[group as usize * 2 * width..][..2 * width].split_at_mut(width);
                    let share = sizes[group as usize].recip();
                    for ((maximum, mean), &value) in maxima.iter_mut().zip(means).zip(row) {
                        *maximum = maximum.max(value);
                        *mean += share * value;
                    }
                }
            },
        )
    }

    fn gather(&self, input: &Matrix, rows: &[u32]) -> Matrix {
        Matrix::new(
            input.columns,
            rows.iter().map(|&row| input.row(row as usize)).collect::<Vec<_>>().concat(),
        )
    }

    fn beside(&self, left: &Matrix, right: &Matrix) -> Matrix {
        Matrix::new(
            left.columns + right.columns,
            left.rows().zip(right.rows()).flat_map(<[_; 2]>::from).collect::<Vec<_>>().concat(),
        )
    }

    fn split(&self, input: &Matrix, rows: &[usize]) -> Vec<Matrix> {
        let mut rest = &*input.data;
        let part =
            |count: &usize| rest.split_off(..count * input.columns).unwrap_or_default().to_vec();
        rows.iter().map(part).map(|data| Matrix::new(input.columns, data)).collect()
    }

    fn stack(&self, parts: &[Matrix]) -> Matrix {
        Matrix::new(
            parts[0].columns,
            parts.iter().map(|part| &*part.data).collect::<Vec<_>>().concat(),
        )
    }
}

/// The [9/8] Padé approximant, which has no branch or call and so vectorises. It is within 1e-5 of the real one.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    let x = x.clamp(-6.3, 6.3);
    let square = x * x;
    let numerator =
        (((square + 990.0) * square + 135_135.0) * square + 4_729_725.0) * square + 34_459_425.0;
    let denominator = (((45.0 * square + 13_860.0) * square + 945_945.0) * square + 16_216_200.0)
        * square
        + 34_459_425.0;
    x * numerator / denominator
}

#[cfg(test)]
mod tests {
    #[test]
    fn tanh_is_close() {
        for step in -2000..=2000 {
            let x = step as f32 / 100.0;
            assert!((super::tanh(x) - x.tanh()).abs() < 1e-5, "at {x}");
        }
    }
}
