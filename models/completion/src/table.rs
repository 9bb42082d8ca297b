//! The shipped counts: smoothed once, sorted by context, and read in place.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use phog_store::{ModelError, ModelFile, ModelWriter};

use phog_syntax::Symbol;

use crate::{
    condgen::Context,
    counts::{Bucket, Entry, Fingerprint, Layer, fingerprint},
};

#[derive(Clone, Default)]
pub struct Table {
    rows: Cow<'static, [Row]>,
    entries: Cow<'static, [Entry]>,
}

/// A context. Its entries start where those of the row before end.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    fingerprint: Fingerprint,
    end: u32,
    backoff: f32,
    leader: u32,
}

impl Table {
    /// Takes each context, its backoff weight, and its labels with their shares, sorted by label.
    pub fn new(mut contexts: Vec<(Fingerprint, f32, Vec<Entry>)>) -> Table {
        contexts.sort_unstable_by_key(|&(fingerprint, ..)| fingerprint);
        let mut entries = Vec::new();
        let row = |(fingerprint, backoff, labels): (Fingerprint, f32, Vec<Entry>)| {
            let plain =
                labels.iter().filter(|entry| !Context::is_equality_label(Symbol(entry.label)));
            let leader = plain
                .max_by(|one, other| one.weight.total_cmp(&other.weight))
                .map_or(0, |entry| entry.label);
            entries.extend(labels);
            Row { fingerprint, end: entries.len() as u32, backoff, leader }
        };
        let rows = contexts.into_iter().map(row).collect();
        Table { rows, entries: entries.into() }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn read(file: &ModelFile) -> Result<Table, ModelError> {
        Ok(Table {
            rows: file.section("contexts")?.into(),
            entries: file.section("labels")?.into(),
        })
    }

    pub fn write(&self, writer: &mut ModelWriter) {
        writer.section("contexts", &self.rows);
        writer.section("labels", &self.entries);
    }
}

impl Layer for Table {
    fn bucket(&self, key: u64) -> Option<Bucket<'_>> {
        let at = phog_store::find_hash(&self.rows, fingerprint(key), |row| row.fingerprint)?;
        let start = at.checked_sub(1).map_or(0, |before| self.rows[before].end);
        let entries = self.entries.get(start as usize..self.rows[at].end as usize)?;
        Some(Bucket {
            entries,
            excluded: &[],
            scale: 1.0,
            backoff: self.rows[at].backoff,
            leader: Symbol(self.rows[at].leader),
        })
    }
}
