//! The cascade: each stage answers where it can, and leaves the rest, with what it found out, to the next.

use phog_store::{ModelError, ModelFile, ModelWriter};

use crate::{
    Device, DeviceError, Tier,
    batch::Batch,
    calibration::score,
    graph::{Graph, Origins, Purpose},
    stage::{Annotations, Choice, Description, Opinion, Stage},
};

pub const MODEL_NAME: &str = "types";
const GUESSES_KEPT: usize = 3;

pub struct TypeModel {
    pub labels: Vec<String>,
    /// The robust ones first.
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// `None` where every stage abstains.
    pub answer: Option<Answer>,
    /// The leading choices of the last stage that was asked.
    pub guesses: Vec<Guess>,
    pub annotations: Annotations,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub choice: Choice,
    pub tier: Tier,
    /// The share of held-out answers with a like score that were right.
    pub confidence: f32,
    pub stage: usize,
}

pub type Guess = (Choice, f32);

impl TypeModel {
    pub fn read(file: &ModelFile) -> Result<TypeModel, ModelError> {
        let labels: Vec<String> = file.json("labels")?;
        let descriptions: Vec<Description> = file.json("stages")?;
        let stages: Vec<_> = descriptions
            .into_iter()
            .enumerate()
            .map(|(index, description)| Stage::read(file, index, description))
            .collect::<Result<_, _>>()?;
        if labels.is_empty() || stages.iter().any(|stage| stage.shape().labels != labels.len()) {
            return Err(ModelError::Damaged("its labels do not fit its networks".into()));
        }
        Ok(TypeModel { labels, stages })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = ModelWriter::new(MODEL_NAME);
        let descriptions: Vec<_> = self
            .stages
            .iter()
            .enumerate()
            .map(|(index, stage)| stage.write(&mut writer, index))
            .collect();
        writer.json("labels", &self.labels);
        writer.json("stages", &descriptions);
        writer.finish()
    }

    /// Returns the device that the request came to.
    pub fn move_to(&mut self, device: Device) -> Result<Device, DeviceError> {
        let device = device.resolve()?;
        self.stages.iter_mut().for_each(|stage| stage.move_to(device));
        Ok(device)
    }

    /// Asks the stages of the tiers up to `last`.
    pub fn predict(&self, graphs: &[&Graph], last: Tier) -> Vec<Prediction> {
        let mut predictions =
            vec![
                Prediction { answer: None, guesses: Vec::new(), annotations: Vec::new() };
                graphs.len()
            ];
        for (index, stage) in
            self.stages.iter().enumerate().filter(|(_, stage)| stage.sight.tier <= last)
        {
            let open: Vec<_> = graphs
                .iter()
                .zip(&mut predictions)
                .filter(|(_, prediction)| prediction.answer.is_none())
                .collect();
            let mut batch = Batch::default();
            open.iter().for_each(|(graph, prediction)| {
                stage.sight.push(&mut batch, graph, &prediction.annotations, |_| true, |_| true)
            });
            for ((graph, prediction), mut opinion) in
                open.into_iter().zip(stage.opinions(&batch, &self.labels))
            {
                prediction.answer = stage.calibrations.get(&graph.kind).and_then(|calibration| {
                    let (choice, score) = opinion
                        .offers(graph, &self.labels)
                        .into_iter()
                        .map(|(choice, cues)| (choice, score(&calibration.weights, &cues)))
                        .find(|&(_, score)| score >= calibration.threshold)?;
                    Some(Answer {
                        choice,
                        tier: stage.sight.tier,
                        confidence: calibration.confidence(score),
                        stage: index,
                    })
                });
                opinion.choices.truncate(GUESSES_KEPT);
                prediction.guesses = opinion.choices;
                if prediction.answer.is_none() {
                    opinion
                        .annotations
                        .retain(|annotation| !prediction.annotations.contains(annotation));
                    prediction.annotations.extend(opinion.annotations);
                }
            }
        }
        predictions
    }

    /// The root's children that speak for the answer, the strongest first: each is tried alone against none at all.
    pub fn evidence(&self, graph: &Graph, prediction: &Prediction) -> Vec<usize> {
        let Some(answer) = prediction.answer else { return Vec::new() };
        let stage = &self.stages[answer.stage];
        let is_branch = |index: usize| {
            graph.nodes[index].depth == 1
                && matches!(graph.nodes[index].purpose, Purpose::Evidence | Purpose::Place)
        };
        let branches: Vec<usize> = (0..graph.nodes.len())
            .filter(|&index| is_branch(index) && stage.sight.keeps(&graph.nodes[index]))
            .collect();
        let mut batch = Batch::default();
        for &kept in [0].iter().chain(&branches) {
            stage.sight.push(
                &mut batch,
                graph,
                &prediction.annotations,
                |index| index == kept || !is_branch(index),
                |_| true,
            );
        }
        let doubt = |opinion: &Opinion| {
            let is_answer = |choice| {
                choice == answer.choice
                    || opinion.choices[0].0 == choice
                        && opinion
                            .offers(graph, &self.labels)
                            .iter()
                            .any(|&(offer, _)| offer == answer.choice)
            };
            opinion
                .choices
                .iter()
                .filter(|&&(choice, _)| !is_answer(choice))
                .map(|(_, probability)| probability)
                .sum::<f32>()
        };
        let doubts: Vec<f32> = stage.opinions(&batch, &self.labels).iter().map(doubt).collect();
        let mut helpful: Vec<_> = branches
            .into_iter()
            .zip(&doubts[1..])
            .filter(|&(_, &doubt)| doubt < doubts[0])
            .collect();
        helpful.sort_by(|one, other| one.1.total_cmp(other.1));
        helpful.into_iter().map(|(branch, _)| branch).collect()
    }

    pub fn name<'a>(&'a self, choice: Choice, origins: &Origins<'a>) -> &'a str {
        match choice {
            Choice::Label(index) => &self.labels[index],
            Choice::Candidate(node) => origins.0[usize::from(node)].class.unwrap_or_default(),
        }
    }
}
