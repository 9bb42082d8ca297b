//! Where the wanted word stands, in a committed table, so that a change of ranking shows in the diff.

use std::{env, fs};

use crate::fixture::Fixture;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/features/ranks.tsv");

#[test]
fn ranks_are_those_of_the_table() {
    let table = fs::read_to_string(TABLE).unwrap();
    let rank_again = |line: &str| {
        let [_, wanted, source] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let rank = Fixture::new(source).labels().iter().position(|&label| label == wanted);
        format!("{}\t{wanted}\t{source}\n", rank.map_or("-".into(), |rank| (rank + 1).to_string()))
    };
    let found: String = table.lines().map(rank_again).collect();
    if env::var_os("UPDATE_RANKS").is_some() {
        fs::write(TABLE, &found).unwrap();
    }
    assert_eq!(
        found,
        fs::read_to_string(TABLE).unwrap(),
        "set UPDATE_RANKS=1 to accept the new ranks"
    );
}
