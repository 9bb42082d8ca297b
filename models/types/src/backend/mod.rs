//! The operations that the network needs, and the choice of where they run.

mod cpu;
#[cfg(feature = "torch")]
mod torch;

use std::{fmt, str::FromStr};

pub use cpu::{Cpu, Matrix};
#[cfg(feature = "torch")]
pub use torch::Torch;

use crate::{
    batch::Batch,
    embedding::Embedding,
    network::{Linear, Network, Shape},
};

/// Every tensor is a matrix.
pub trait Backend {
    type Tensor;
    type Table;

    /// Sums the table's `rows` in bags, each from its start to the next.
    fn embed(&self, table: &Self::Table, rows: &[u32], starts: &[u32]) -> Self::Tensor;
    fn linear(&self, input: &Self::Tensor, layer: &Linear<Self::Tensor>) -> Self::Tensor;
    fn tanh(&self, input: &Self::Tensor) -> Self::Tensor;
    fn relu(&self, input: Self::Tensor) -> Self::Tensor;
    /// `state + σ(z) · (tanh(c) − state)`, where `update` is `[z, c]`.
    fn gate(&self, state: &Self::Tensor, update: &Self::Tensor) -> Self::Tensor;
    /// For each of `count` groups, the maximum of its rows beside their mean; zeros if it has none.
    /// The rows are in the order of their groups, and no input is negative.
    fn pool(&self, input: &Self::Tensor, groups: &[u32], count: usize) -> Self::Tensor;
    fn gather(&self, input: &Self::Tensor, rows: &[u32]) -> Self::Tensor;
    fn beside(&self, left: &Self::Tensor, right: &Self::Tensor) -> Self::Tensor;
    fn stack(&self, parts: &[Self::Tensor]) -> Self::Tensor;
    fn split(&self, input: &Self::Tensor, rows: &[usize]) -> Vec<Self::Tensor>;
}

/// Where the type network runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// phog's own engine, which every build has.
    #[default]
    Native,
    /// libtorch on the processor.
    Cpu,
    Cuda,
    /// CUDA where there is one, and else the native engine.
    Auto,
}

#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    #[error(
        "this phog was built without libtorch; use `--device auto`, or build it with `--features torch` (see docs/training.md)"
    )]
    NoTorch,
    #[error(
        "no CUDA device was found; use `--device cpu`, or check `nvidia-smi` and put a libtorch with CUDA first on the library path (see docs/training.md)"
    )]
    NoCuda,
}

/// A network, ready on its device.
#[cfg_attr(
    feature = "torch",
    expect(clippy::large_enum_variant, reason = "there is one per model")
)]
pub(crate) enum Engine {
    Native(Embedding, Network<Matrix>),
    // A tensor cannot be shared between threads.
    #[cfg(feature = "torch")]
    Torch(Torch, std::sync::Mutex<(tch::Tensor, Network<tch::Tensor>)>),
}

impl Device {
    /// The device that will be used.
    pub fn resolve(self) -> Result<Device, DeviceError> {
        #[cfg(feature = "torch")]
        let has_cuda = || Ok::<_, DeviceError>(torch::has_cuda());
        #[cfg(not(feature = "torch"))]
        let has_cuda = || Err::<bool, _>(DeviceError::NoTorch);
        match self {
            Device::Cuda => has_cuda()?.then_some(self).ok_or(DeviceError::NoCuda),
            Device::Auto if has_cuda().is_ok_and(|found| found) => Ok(Device::Cuda),
            Device::Cpu if cfg!(feature = "torch") => Ok(self),
            _ => Ok(Device::Native),
        }
    }

    pub fn backend_name(self) -> &'static str {
        if self == Device::Native { "native" } else { "tch" }
    }
}

impl FromStr for Device {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Device, Self::Err> {
        match name {
            "cpu" => Ok(Device::Cpu),
            "cuda" => Ok(Device::Cuda),
            "auto" => Ok(Device::Auto),
            _ => Err("the devices are cpu, cuda and auto"),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["cpu", "cpu", "cuda", "auto"][*self as usize])
    }
}

impl Engine {
    /// `device` has been resolved.
    pub fn new(
        embedding: &Embedding,
        network: &Network<Matrix>,
        shape: Shape,
        device: Device,
    ) -> Engine {
        match device {
            #[cfg(feature = "torch")]
            Device::Cpu | Device::Cuda => {
                let torch = Torch::new(device);
                let network = network.map(shape, |_, matrix| torch.upload(matrix));
                Engine::Torch(torch, (torch.upload(&embedding.to_matrix()), network).into())
            }
            _ => Engine::Native(embedding.clone(), network.map(shape, |_, matrix| matrix.clone())),
        }
    }

    /// The logits of the places and of the candidates.
    pub fn run(&self, batch: &Batch) -> (Matrix, Matrix) {
        match self {
            Engine::Native(embedding, network) => {
                let output = network.forward(&Cpu::default(), embedding, batch);
                (output.places, output.candidates)
            }
            #[cfg(feature = "torch")]
            Engine::Torch(torch, weights) => {
                let (embedding, network) =
                    &*weights.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                let output = tch::no_grad(|| network.forward(torch, embedding, batch));
                (Torch::download(&output.places), Torch::download(&output.candidates))
            }
        }
    }
}
