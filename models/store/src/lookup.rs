//! Look-ups in a section that is sorted by hash.

const GUESSES: usize = 3;

/// The index of the row with this hash.
///
/// Hashes are spread evenly, so a hash tells about where its row is, and a few such guesses touch far fewer pages of
/// the file than a binary search does.
#[inline]
pub fn find_hash<T>(rows: &[T], hash: u32, hash_of: impl Fn(&T) -> u32) -> Option<usize> {
    let last = rows.len().checked_sub(1)?;
    let (mut at, mut found) = (0_usize, 0);
    for _ in 0..GUESSES {
        let rows_away = ((i64::from(hash) - i64::from(found)) * rows.len() as i64) >> 32;
        at = at.saturating_add_signed(rows_away as isize).min(last);
        found = hash_of(&rows[at]);
    }
    while found > hash {
        at = at.checked_sub(1)?;
        found = hash_of(&rows[at]);
    }
    rows[at..]
        .iter()
        .position(|row| hash_of(row) >= hash)
        .map(|ahead| at + ahead)
        .filter(|&at| hash_of(&rows[at]) == hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_binary_search() {
        let hash = |seed: u32| seed.wrapping_mul(seed).wrapping_mul(0x9e37_79b9);
        for count in [0, 1, 2, 500] {
            let mut rows: Vec<u32> = (0..count).map(hash).collect();
            rows.sort_unstable();
            for wanted in (0..600).map(hash).chain([u32::MAX]) {
                assert_eq!(find_hash(&rows, wanted, |&row| row), rows.binary_search(&wanted).ok());
            }
        }
    }
}
