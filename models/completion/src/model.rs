//! A completion model, and its file.

use phog_semantic::Code;
use phog_store::{ModelError, ModelFile, ModelWriter};
use phog_syntax::{Symbol, mix};

use crate::{
    Names,
    condgen::{Context, Program},
    rank::{Facts, Ranker},
    table::Table,
    view::{Op, Slot, View},
};

pub const MODEL_NAME: &str = "completion";

#[derive(Clone)]
pub struct CompletionModel {
    pub contexts: Contexts,
    pub table: Table,
    pub names: Names,
    pub ranker: Ranker,
}

/// The programs under whose contexts labels are counted.
#[derive(Clone)]
pub struct Contexts {
    /// These predict values: first the main program, then the simpler ones that complement it.
    pub values: Vec<Program<Op>>,
    /// This predicts the kind of a node, and so ranks keywords.
    pub kinds: Program<Op>,
}

impl Contexts {
    pub const VALUE_PROGRAMS: usize = 6;

    /// The context that is no more than the kind of place. Every other one backs off to it.
    pub fn of_slot(slot: Slot) -> Context {
        Context::plain([mix(1, slot as u32)])
    }

    /// Where the names that no scope declares are counted.
    pub fn of_free_names(slot: Slot) -> Context {
        Context::plain([mix(2, slot as u32)])
    }

    pub fn of_value(&self, hole: Code) -> impl Iterator<Item = Context> {
        self.values.iter().enumerate().map(move |(index, program)| {
            let mut context = program.run(&View::for_value(hole), Contexts::salt(index));
            context.keys.drain(..Contexts::keys_skipped(index));
            context
        })
    }

    pub fn of_kind(&self, hole: Code) -> Context {
        self.kinds.run(&View::for_kind(hole), mix(4, 0))
    }

    /// Only the main program branches within a slot. For the others, the branch alone would repeat the slot's context.
    pub(crate) fn keys_skipped(program: usize) -> usize {
        usize::from(program > 0)
    }

    pub(crate) fn salt(program: usize) -> u64 {
        mix(3, program as u32)
    }
}

impl CompletionModel {
    /// The text of a label of the user's code or of the shipped counts.
    pub(crate) fn text_of(&self, label: Symbol) -> Option<&'static str> {
        Some(label.as_str()).filter(|text| !text.is_empty()).or_else(|| self.names.text(label))
    }

    pub fn read(file: &ModelFile) -> Result<CompletionModel, ModelError> {
        let values = (0..Contexts::VALUE_PROGRAMS)
            .map(|index| Program::read(file, &format!("values {index}")));
        let contexts = Contexts {
            values: values.collect::<Result<_, _>>()?,
            kinds: Program::read(file, "kinds")?,
        };
        Ok(CompletionModel {
            contexts,
            table: Table::read(file)?,
            names: Names::read(file)?,
            ranker: Ranker::read(file, "ranker", Facts::names())?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = ModelWriter::new(MODEL_NAME);
        for (index, program) in self.contexts.values.iter().enumerate() {
            writer.section(&format!("values {index}"), program.to_string().as_bytes());
        }
        writer.section("kinds", self.contexts.kinds.to_string().as_bytes());
        self.table.write(&mut writer);
        self.names.write(&mut writer);
        self.ranker.write(&mut writer, "ranker", Facts::names());
        writer.finish()
    }
}
