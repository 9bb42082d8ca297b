//! How well a name fits what is typed.

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    /// The name starts with what is typed.
    Exact,
    /// The same, but for case, or a leading `_` or `#`.
    Loose,
    /// What is typed strings together the starts of the name's words, as `gEBI` does for `getElementById`.
    Abbreviation,
}

/// Longer input is no abbreviation, and the search for one takes time.
const LONGEST_ABBREVIATION: usize = 12;

impl Match {
    pub fn of(typed: &str, name: &str) -> Option<Match> {
        if name.starts_with(typed) {
            return Some(Match::Exact);
        }
        let (typed, name) = (typed.as_bytes(), name.trim_start_matches(['_', '#']).as_bytes());
        if !name.first()?.eq_ignore_ascii_case(&typed[0]) {
            None
        } else if name.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed)) {
            Some(Match::Loose)
        } else {
            (typed.len() <= LONGEST_ABBREVIATION && abbreviates(typed, name))
                .then_some(Match::Abbreviation)
        }
    }

    /// The starts of all the names that can match.
    pub(super) fn initials(typed: &str) -> Vec<String> {
        let Some(first) = typed.chars().next() else { return Vec::new() };
        let mut cases = vec![first.to_ascii_lowercase(), first.to_ascii_uppercase()];
        cases.dedup();
        cases
            .into_iter()
            .flat_map(|first| ["", "_", "#"].map(|mark| format!("{mark}{first}")))
            .collect()
    }
}

/// The first letters are known to match.
fn abbreviates(typed: &[u8], name: &[u8]) -> bool {
    // Bit `i` is set while the first `i + 1` typed letters can be matched: anywhere so far, or ending just here.
    let (mut so_far, mut here) = (1_u32, 1_u32);
    for pair in name.windows(2) {
        let starts_word = !pair[0].is_ascii_alphanumeric()
            || pair[1].is_ascii_uppercase() && !pair[0].is_ascii_uppercase();
        let fitting = typed
            .iter()
            .enumerate()
            .filter(|(_, letter)| letter.eq_ignore_ascii_case(&pair[1]))
            .fold(0, |bits, (at, _)| bits | 1 << at);
        here = (if starts_word { so_far } else { here }) << 1 & fitting;
        so_far |= here;
    }
    so_far >> (typed.len() - 1) == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_kinds_of_match_apart() {
        let of = |typed| Match::of(typed, "getElementById");
        assert_eq!(
            [of(""), of("getE"), of("gete"), of("gEBI"), of("gelid")].map(Option::unwrap),
            [Match::Exact, Match::Exact, Match::Loose, Match::Abbreviation, Match::Abbreviation]
        );
        assert_eq!([of("gl"), of("Element"), of("é")], [None; 3]);
        assert_eq!(Match::of("pri", "#private"), Some(Match::Loose));
    }
}
