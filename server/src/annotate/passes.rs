//! What one pass writes is evidence in the next, so passes go on until one adds nothing. A second run then does neither.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use anyhow::{Result, ensure};
use phog_ide::{AnnotateOptions, Examined, Host, Tier, is_same_program};
use phog_syntax::Text;
use rayon::prelude::*;

use crate::project::{Failure, Source};

/// A file on its way to being annotated.
pub struct Work {
    pub source: Source,
    pub original: Arc<Text>,
    pub already_typed: usize,
    /// By their offsets in the original.
    pub places: BTreeMap<u32, Examined>,
    pub failure: Option<Failure>,
    /// What each pass inserted, as offsets into the text of that pass and lengths.
    passes: Vec<Vec<(u32, u32)>>,
}

pub fn annotate_all(host: &Host, works: &mut [Work], tier: Tier) -> Result<()> {
    let mut written = HashSet::new();
    for pass in 1.. {
        let bar = phog_train::progress_bar(&format!("annotating, pass {pass}"), works.len());
        let is_concerned =
            |work: &Work| pass <= 2 || work.places.values().any(|place| is_stale(place, &written));
        let changed = works
            .par_iter_mut()
            .inspect(|_| bar.inc(1))
            .filter(|work| work.failure.is_none() && is_concerned(work))
            .filter_map(|work| {
                let keys =
                    work.annotate(host, AnnotateOptions { tier, callbacks: pass > 1 }, &written);
                let keys = keys
                    .map_err(|reason| work.failure = Some(Failure::new(&work.source.shown, reason)))
                    .ok()?;
                (!keys.is_empty()).then_some((&work.source, keys))
            });
        let (sources, keys): (Vec<_>, Vec<_>) = changed.unzip();
        if sources.is_empty() && pass > 1 {
            break;
        }
        // Only now, so that no file's outcome depends on which other was done first.
        sources
            .into_par_iter()
            .try_for_each(|source| host.insert_open(&source.file, &source.text))?;
        written = keys.into_iter().flatten().collect();
    }
    Ok(())
}

impl Work {
    pub fn new(host: &Host, source: Source) -> Work {
        let already_typed = source.snapshot(host).typed_places().unwrap_or(0);
        Work {
            original: source.text.clone(),
            source,
            already_typed,
            places: BTreeMap::new(),
            failure: None,
            passes: Vec::new(),
        }
    }

    /// Examines the places that are new, or rest on what the last pass wrote. Gives the keys of those that it annotates.
    fn annotate(
        &mut self,
        host: &Host,
        options: AnnotateOptions,
        written: &HashSet<u64>,
    ) -> Result<Vec<u64>> {
        let Work { source, places, passes, .. } = self;
        let in_original = |offset| {
            passes.iter().rev().fold(offset, |offset, inserted| offset_before(inserted, offset))
        };
        let is_open =
            |offset| places.get(&in_original(offset)).is_none_or(|place| is_stale(place, written));
        let annotations =
            source.snapshot(host).annotations_where(source.whole(), options, is_open)?;
        let keys: Vec<u64> = annotations
            .places
            .iter()
            .filter(|place| place.written().is_some())
            .map(|place| place.key)
            .collect();
        if !keys.is_empty() {
            let (before, typed_before) =
                (source.file.module(&source.text)?, source.snapshot(host).typed_places()?);
            source.text = Arc::new(Text::new(annotations.applied_to(source.text.as_str())));
            let after = source.file.module(&source.text)?;
            ensure!(
                is_same_program(before.tree(), after.tree()),
                "the annotations would change how the code parses, so none are written"
            );
            ensure!(
                source.snapshot(host).typed_places()? >= typed_before + keys.len(),
                "the annotations would not be read as types, so none are written"
            );
        }
        // A file that has changed is likely to change again, and by less.
        if keys.is_empty() {
            source.file.forget_parses();
        }
        let inserted = annotations
            .insertions
            .iter()
            .map(|insertion| (insertion.offset, insertion.text.len() as u32))
            .collect();
        places
            .extend(annotations.places.into_iter().map(|place| (in_original(place.offset), place)));
        passes.push(inserted);
        Ok(keys)
    }
}

fn is_stale(place: &Examined, written: &HashSet<u64>) -> bool {
    place.written().is_none() && place.rests_on.iter().any(|key| written.contains(key))
}

/// Where an offset was before some insertions. One inside an insertion was at its place.
fn offset_before(inserted: &[(u32, u32)], offset: u32) -> u32 {
    inserted
        .iter()
        .fold(offset, |offset, &(at, length)| offset - offset.saturating_sub(at).min(length))
}
