//! Which words keep company with those just written: what stands near them elsewhere in the file and the workspace.

use phog_semantic::{Code, function_name};
use phog_syntax::{Kind, Symbol};
use rustc_hash::FxHashMap;

use super::{Candidate, Fact, Query, facts::log_scale};

/// In nodes: how far back the recent words are taken from, and how far their company reaches.
const RECENT: u32 = 150;
const REACH: u32 = 90;
const WORDS_FOLLOWED: usize = 10;
/// For each word, in the file and again in the others.
const PLACES_READ: usize = 8;
const FILES_READ: usize = 4;

const FACTS: [Fact; 5] = [
    Fact::FollowsRecentInFile,
    Fact::PrecedesRecentInFile,
    Fact::FollowsRecentElsewhere,
    Fact::PrecedesRecentElsewhere,
    Fact::FollowsFunctionName,
];

pub(super) struct Company<'q> {
    hole: Code<'q>,
    weights: FxHashMap<Symbol, [f32; FACTS.len()]>,
    totals: [f32; FACTS.len()],
}

impl<'q> Company<'q> {
    pub fn new(query: &Query<'q>) -> Self {
        let hole = query.hole;
        let mut company = Company { hole, weights: FxHashMap::default(), totals: [0.0; _] };
        let named =
            hole.ancestors().filter(|outer| outer.kind().is_function()).find_map(function_name);
        let start = named.map_or(0, Code::id).max(hole.id().saturating_sub(RECENT));
        let elsewhere = |word| {
            let files = query.world.files_mentioning(word).take(FILES_READ);
            files
                .flat_map(move |module| module.occurrences(word).take(PLACES_READ / 2))
                .take(PLACES_READ)
        };
        let in_file = |word| {
            hole.owner()
                .occurrences(word)
                .filter(move |other| !(start..hole.id()).contains(&other.id()))
        };

        let mut words = Vec::new();
        for node in (start..hole.id()).rev().map(|id| hole.to(id)).filter(|&node| is_word(node)) {
            let word = node.value();
            if words.len() == WORDS_FOLLOWED {
                break;
            } else if words.contains(&word) {
                continue;
            }
            words.push(word);
            let weight = 1.0 / (words.len() as f32).sqrt();
            let mut places: Vec<_> = in_file(word).take(8 * PLACES_READ).collect();
            // A word that is everywhere tells little.
            let rarity = 1.0 / (places.len() as f32).max(1.0).sqrt();
            places.sort_by_key(|place| place.id().abs_diff(hole.id()));
            places.truncate(PLACES_READ);
            let gap = hole.id() - node.id();
            company.note(&places, gap, weight * rarity, 0, Some(1));
            if node.kind() != Kind::Identifier {
                company.note(&elsewhere(word).collect::<Vec<_>>(), gap, weight, 2, Some(3));
            }
        }
        if let Some(name) = named {
            let others =
                in_file(name.value()).filter(|&other| other != name).chain(elsewhere(name.value()));
            let namesakes: Vec<_> =
                others.filter(|other| other.kind() == name.kind()).take(PLACES_READ).collect();
            company.note(&namesakes, hole.id() - name.id(), 1.0, 4, None);
        }
        company
    }

    /// The words with a share of at least `least`, each with a rough sum of its shares.
    pub fn likely(&self, least: f32) -> impl Iterator<Item = (Symbol, f32)> {
        let sums =
            self.weights.iter().map(|(&word, weights)| (word, self.shares(weights).sum::<f32>()));
        sums.filter(move |&(_, sum)| sum >= least)
    }

    pub fn describe(&self, candidates: &mut [Candidate]) {
        for Candidate { label, facts, .. } in candidates {
            let shares =
                self.weights.get(label).into_iter().flat_map(|weights| self.shares(weights));
            for (fact, share) in FACTS.into_iter().zip(shares) {
                facts[fact] = (2.0 * log_scale(share) - 1.0).max(0.0);
            }
        }
    }

    fn shares(&self, weights: &[f32; FACTS.len()]) -> impl Iterator<Item = f32> {
        weights.iter().zip(self.totals).map(|(weight, total)| weight / (total + 0.05))
    }

    /// Credits the words around the places of one word, which here is `gap` nodes before the hole.
    fn note(
        &mut self,
        places: &[Code],
        gap: u32,
        weight: f32,
        after: usize,
        before: Option<usize>,
    ) {
        let receiver = |name: Code| {
            name.previous_sibling().filter(|_| name.kind() == Kind::Property).map(Code::name)
        };
        let (own_receiver, weight) = (receiver(self.hole), weight / places.len() as f32);
        for place in places {
            let first = place.id().saturating_sub(before.map_or(0, |_| REACH / 2));
            let end = place.to(0).subtree().end.min(place.id() + gap + REACH);
            for other in
                (first..end).map(|id| place.to(id)).filter(|other| other.kind() == self.hole.kind())
            {
                let (fact, distance) = match (other.id().checked_sub(place.id()), before) {
                    (Some(0), _) => continue,
                    (Some(ahead), _) => (after, ahead.abs_diff(gap)),
                    (None, before) => (before.unwrap_or(after), place.id() - other.id()),
                };
                let likeness = if receiver(other) == own_receiver { 1.0 } else { 0.1 };
                let credit = weight * likeness * 4.0 / (4 + distance) as f32;
                self.weights.entry(other.value()).or_default()[fact] += credit;
                self.totals[fact] += credit;
            }
        }
    }
}

fn is_word(node: Code) -> bool {
    use Kind::*;
    matches!(node.kind(), Identifier | Property | Key | String) && node.value().is_some()
}
