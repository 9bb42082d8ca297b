//! Words and phrases in comments and strings, from CondGen over characters (the thesis's sections 2.1.1.2 and 2.5).
//!
//! A cache of the text just before the cursor backs off to the learned program's shipped counts.

mod characters;

use std::sync::LazyLock;

use phog_store::{ModelError, ModelFile, ModelWriter};
use phog_syntax::{Symbol, is_word_char};

pub use self::characters::{CharOp, Characters, Passage, byte_symbol};
use crate::{
    condgen::{Context, Program},
    counts::{Counts, Distribution, Layer},
    table::Table,
};

pub const MODEL_NAME: &str = "text";
/// In bytes: how much of the text before the cursor is read.
pub const WINDOW: usize = 12_000;
/// The last 3, 6 and 12 characters.
const CACHE_PROGRAM: &str =
    "LEFT LEFT LEFT WRITE_HASH LEFT LEFT LEFT WRITE_HASH LEFT LEFT LEFT LEFT LEFT LEFT WRITE_HASH;";
const LEAST_PROBABILITY: f32 = 0.6;
const SHORTEST: usize = 3;
const LONGEST: usize = 60;

pub struct TextModel {
    pub program: Program<CharOp>,
    pub table: Table,
}

/// The counts of the text that has been read.
#[derive(Default)]
pub struct Cache(Counts);

/// The probability of each byte.
pub type Chances = [f32; 256];

impl Cache {
    pub fn count(&mut self, before: Characters, byte: u8) {
        self.0.count(&Cache::context(before), byte_label(byte));
    }

    fn context(before: Characters) -> Context {
        static PROGRAM: LazyLock<Program<CharOp>> =
            LazyLock::new(|| CACHE_PROGRAM.parse().expect("a valid program"));
        let mut context = PROGRAM.run(&before, 0);
        context.keys.remove(0);
        context
    }
}

impl TextModel {
    /// The context under which a byte is counted. Its equality values are labels, as [`byte_label`] gives them.
    pub fn context(program: &Program<CharOp>, before: Characters) -> Context {
        let mut context = program.run(&before, 0);
        for value in &mut context.equals {
            let char =
                value.as_str().chars().next().filter(|&char| byte_symbol(char as u8) == *value);
            *value = char.map_or(Symbol::NONE, |char| byte_label(char as u8));
        }
        context
    }

    pub fn chances(&self, before: Characters, cache: &Cache) -> Chances {
        let mut chances = UNIFORM;
        refine(&mut chances, &self.table, &TextModel::context(&self.program, before));
        refine(&mut chances, &cache.0, &Cache::context(before));
        chances
    }

    /// The words that likely follow `before`, which starts in code and ends in a comment or a string.
    pub fn continuation(&self, before: &str) -> Option<(String, f32)> {
        let (mut passage, mut cache) = (Passage::new(before), Cache::default());
        passage
            .bytes()
            .iter()
            .enumerate()
            .for_each(|(at, &byte)| cache.count(passage.before(at), byte));
        self.continue_passage(&mut passage, &cache)
    }

    /// The same, for a passage that the cache has counted. The passage is left longer.
    pub fn continue_passage(&self, passage: &mut Passage, cache: &Cache) -> Option<(String, f32)> {
        let (mut text, mut probability, mut found) = (String::new(), 1.0, None);
        while text.len() < LONGEST {
            let chances = self.chances(passage.before(passage.bytes().len()), cache);
            let goes_on: f32 = (0..=u8::MAX)
                .zip(chances)
                .filter(|&(byte, _)| is_word_char(byte.into()))
                .map(|(_, chance)| chance)
                .sum();
            if text.len() >= SHORTEST
                && text.ends_with(is_word_char)
                && probability * (1.0 - goes_on) >= LEAST_PROBABILITY
            {
                found = Some((text.clone(), probability * (1.0 - goes_on)));
            }
            let (byte, chance) = likeliest(&chances);
            probability *= chance;
            // Nothing that could end the comment or the string, or open something, is ever written.
            if probability < LEAST_PROBABILITY
                || !(byte.is_ascii_alphanumeric() || b" _-.,:@".contains(&byte))
            {
                break;
            }
            text.push(byte.into());
            passage.push(byte);
        }
        found
    }

    pub fn read(file: &ModelFile) -> Result<TextModel, ModelError> {
        Ok(TextModel { program: Program::read(file, "program")?, table: Table::read(file)? })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = ModelWriter::new(MODEL_NAME);
        writer.section("program", self.program.to_string().as_bytes());
        self.table.write(&mut writer);
        writer.finish()
    }
}

pub const UNIFORM: Chances = [1.0 / 256.0; 256];
/// Labels below this are equality labels.
const FIRST_BYTE_LABEL: u32 = 256;

pub fn byte_label(byte: u8) -> Symbol {
    Symbol(FIRST_BYTE_LABEL + u32::from(byte))
}

/// Takes the chances as those that a context backs off to, and turns them into its own.
pub fn refine(chances: &mut Chances, layer: &impl Layer, context: &Context) {
    for bucket in Distribution::new(layer, context).buckets {
        chances.iter_mut().for_each(|chance| *chance *= bucket.backoff);
        for entry in bucket.entries {
            let byte = context.meant(Symbol(entry.label)).0.wrapping_sub(FIRST_BYTE_LABEL);
            chances
                .get_mut(byte as usize)
                .into_iter()
                .for_each(|chance| *chance += bucket.scale * entry.weight);
        }
    }
}

pub fn likeliest(chances: &Chances) -> (u8, f32) {
    (0..=u8::MAX)
        .zip(*chances)
        .fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}
