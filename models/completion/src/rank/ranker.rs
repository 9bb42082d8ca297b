//! The ranker: a small network from a candidate's facts to its score.

use phog_store::{MatrixRef, ModelError, ModelFile, ModelWriter, multiply};

/// Dense layers with ReLU between them; the last has one output.
#[derive(Clone, Default)]
pub struct Ranker(pub Vec<Dense>);

#[derive(Clone)]
pub struct Dense {
    /// `[inputs, outputs]`
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Ranker {
    /// `facts` has one row for each candidate.
    pub fn scores(&self, facts: &[f32]) -> Vec<f32> {
        self.activations(facts).pop().unwrap_or_default()
    }

    /// The output of each layer.
    pub fn activations(&self, facts: &[f32]) -> Vec<Vec<f32>> {
        let mut outputs: Vec<Vec<f32>> = Vec::new();
        for (index, Dense { weights, bias }) in self.0.iter().enumerate() {
            let input = MatrixRef::new(
                outputs.last().map_or(facts, Vec::as_slice),
                weights.len() / bias.len(),
            );
            let mut output = multiply(input, MatrixRef::new(weights, bias.len()), Some(bias));
            if index + 1 < self.0.len() {
                output.iter_mut().for_each(|value| *value = value.max(0.0));
            }
            outputs.push(output);
        }
        outputs
    }

    /// `facts` has the names of the facts that it will be given.
    pub(crate) fn read(
        file: &ModelFile,
        section: &str,
        facts: impl Iterator<Item = String>,
    ) -> Result<Ranker, ModelError> {
        let (names, layers): (Vec<String>, usize) = file.json(section)?;
        let mut inputs = names.len();
        let mut ranker = Ranker::default();
        for index in 0..layers {
            let (weights, bias): (&[f32], &[f32]) = (
                file.section(&format!("{section} weights {index}"))?,
                file.section(&format!("{section} bias {index}"))?,
            );
            if bias.is_empty() || weights.len() != inputs * bias.len() {
                break;
            }
            inputs = bias.len();
            ranker.0.push(Dense { weights: weights.to_vec(), bias: bias.to_vec() });
        }
        let is_whole = ranker.0.len() == layers && inputs == 1;
        let first = ranker
            .0
            .first_mut()
            .filter(|_| is_whole)
            .ok_or_else(|| ModelError::Damaged("its ranker's layers do not fit".into()))?;
        // A fact that the model was not trained on gets no weight.
        let width = first.bias.len();
        let row = |name| {
            names
                .iter()
                .position(|known| *known == name)
                .map_or(vec![0.0; width], |at| first.weights[at * width..][..width].to_vec())
        };
        first.weights = facts.flat_map(row).collect();
        Ok(ranker)
    }

    pub(crate) fn write(
        &self,
        writer: &mut ModelWriter,
        section: &str,
        facts: impl Iterator<Item = String>,
    ) {
        writer.json(section, &(facts.collect::<Vec<_>>(), self.0.len()));
        for (index, layer) in self.0.iter().enumerate() {
            writer.section(&format!("{section} weights {index}"), &layer.weights);
            writer.section(&format!("{section} bias {index}"), &layer.bias);
        }
    }
}
