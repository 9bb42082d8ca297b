//! The engine on libtorch, which trains the network and can serve it on a GPU.

use std::sync::LazyLock;

use tch::Tensor;

use super::{Backend, Device, Matrix};
use crate::network::Linear;

/// The modes of `embedding_bag`.
const SUM: i64 = 0;
const MEAN: i64 = 1;
const MAXIMUM: i64 = 2;

#[derive(Clone, Copy)]
pub struct Torch(pub tch::Device);

pub fn has_cuda() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        // The CUDA half of libtorch registers itself when it is loaded, which must be before the first question.
        // SAFETY: this is libtorch's own library, whose initialisers are made to run in a process that has libtorch.
        let library =
            unsafe { libloading::Library::new(libloading::library_filename("torch_cuda")) };
        std::mem::forget(library);
        tch::Cuda::is_available()
    });
    *FOUND
}

impl Torch {
    pub fn new(device: Device) -> Torch {
        Torch(if device == Device::Cuda { tch::Device::Cuda(0) } else { tch::Device::Cpu })
    }

    pub fn upload(&self, matrix: &Matrix) -> Tensor {
        Tensor::from_slice(&matrix.data)
            .reshape([matrix.rows().len() as i64, matrix.columns as i64])
            .to(self.0)
    }

    pub fn download(tensor: &Tensor) -> Matrix {
        let data = Vec::try_from(tensor.detach().flatten(0, -1).to(tch::Device::Cpu))
            .expect("a flat tensor of floats");
        Matrix::new(tensor.size()[1] as usize, data)
    }

    pub fn indices(&self, indices: &[u32]) -> Tensor {
        Tensor::from_slice(&indices.iter().map(|&index| i64::from(index)).collect::<Vec<_>>())
            .to(self.0)
    }
}

impl Backend for Torch {
    type Tensor = Tensor;
    type Table = Tensor;

    fn embed(&self, table: &Tensor, rows: &[u32], starts: &[u32]) -> Tensor {
        bags(table, &self.indices(rows), &self.indices(starts), SUM)
    }

    fn linear(&self, input: &Tensor, Linear { weight, bias }: &Linear<Tensor>) -> Tensor {
        bias.addmm(input, weight)
    }

    fn tanh(&self, input: &Tensor) -> Tensor {
        input.tanh()
    }

    fn relu(&self, input: Tensor) -> Tensor {
        input.relu()
    }

    fn gate(&self, state: &Tensor, update: &Tensor) -> Tensor {
        let halves = update.chunk(2, 1);
        state.lerp_tensor(&halves[1].contiguous().tanh(), &halves[0].sigmoid())
    }

    fn pool(&self, input: &Tensor, groups: &[u32], count: usize) -> Tensor {
        let rows = self.indices(&(0..groups.len() as u32).collect::<Vec<_>>());
        let starts = self.indices(
            &(0..count as u32)
                .map(|group| groups.partition_point(|&other| other < group) as u32)
                .collect::<Vec<_>>(),
        );
        Tensor::cat(&[MAXIMUM, MEAN].map(|mode| bags(input, &rows, &starts, mode)), 1)
    }

    fn gather(&self, input: &Tensor, rows: &[u32]) -> Tensor {
        input.index_select(0, &self.indices(rows))
    }

    fn beside(&self, left: &Tensor, right: &Tensor) -> Tensor {
        Tensor::cat(&[left, right], 1)
    }

    fn split(&self, input: &Tensor, rows: &[usize]) -> Vec<Tensor> {
        input.split_with_sizes(rows.iter().map(|&count| count as i64).collect::<Vec<_>>(), 0)
    }

    fn stack(&self, parts: &[Tensor]) -> Tensor {
        Tensor::cat(parts, 0)
    }
}

fn bags(table: &Tensor, rows: &Tensor, starts: &Tensor, mode: i64) -> Tensor {
    Tensor::embedding_bag(table, rows, starts, false, mode, false, None::<Tensor>, false).0
}
