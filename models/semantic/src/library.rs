//! The built-in objects of JavaScript, browsers and Node, from a sorted table whose owners are decoded when first asked for.
//!
//! Each line of `library.tsv` is `owner, member, kind, type`, and for a method how many arguments it takes, as `1-2`
//! or `1-`. The owner is a type's name, `globalThis`, `node:MODULE` or `typeof.VALUE`. The members `:extends`, `:call`,
//! `:new`, `:index` and `:key` give a base type, the two signatures, the element type and the type of any other member.
//! In a type, `?` is unknown, `$0` is the owner's first type argument, `$r` is what the callback returns, and
//! `Array<?,A,B>` is a pair.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::MemberKind;

const TABLE: &str = include_str!("../library.tsv");

pub const GLOBALS: &str = "globalThis";
pub(crate) const ANY_KEY: &str = ":key";

#[derive(Clone, Copy)]
pub struct Entry {
    pub owner: &'static str,
    pub name: &'static str,
    pub kind: MemberKind,
    pub ty: &'static str,
    arity: &'static str,
}

impl Entry {
    /// Whether it can be called with so many arguments.
    pub(crate) fn takes(&self, count: usize) -> bool {
        self.arity.split_once('-').is_some_and(|(fewest, most)| {
            (fewest.parse().unwrap_or(0)..=most.parse().unwrap_or(usize::MAX)).contains(&count)
        })
    }
}

/// Each owner's lines, and their entries once they are decoded.
type Owners = FxHashMap<&'static str, (&'static str, OnceLock<Vec<Entry>>)>;

static OWNERS: LazyLock<Owners> = LazyLock::new(|| {
    let (mut owners, mut rest) = (Owners::default(), TABLE);
    while let Some(tab) = rest.find('\t') {
        let mut ends = memchr::memchr_iter(b'\n', rest.as_bytes()).map(|newline| newline + 1);
        let end = ends.find(|&end| !rest[end..].starts_with(&rest[..=tab])).unwrap_or(rest.len());
        owners.insert(&rest[..tab], (&rest[..end], OnceLock::new()));
        rest = &rest[end..];
    }
    owners
});

/// The table's own copy of a type's name, if the table has that type.
pub fn owner_named(name: &str) -> Option<&'static str> {
    OWNERS.get_key_value(name).map(|(&owner, _)| owner)
}

/// The entries of one member, without inherited ones.
pub fn entries(owner: &str, name: &str) -> impl Iterator<Item = Entry> {
    entries_from(owner, name).take_while(move |entry| entry.name == name)
}

/// The members whose names start with `prefix`, without inherited ones.
pub fn members(owner: &str, prefix: &str) -> impl Iterator<Item = Entry> {
    let all = entries_from(owner, prefix).take_while(move |entry| entry.name.starts_with(prefix));
    all.filter(|entry| !entry.name.starts_with(':'))
}

/// Whether one of the commonest built-in types has a method of this name.
pub fn is_method_name(name: &str) -> bool {
    let owners =
        ["Array", "String", "Map", "Set", "Promise", "Function", "Node", "events.EventEmitter"];
    owners
        .into_iter()
        .any(|owner| entries(owner, name).any(|entry| entry.kind == MemberKind::Method))
}

/// An owner's entries, from the first that is not before `name`.
fn entries_from(owner: &str, name: &str) -> impl Iterator<Item = Entry> + use<> {
    let all = OWNERS.get(owner).map_or(&[][..], |(lines, entries)| {
        entries.get_or_init(|| lines.lines().filter_map(decode).collect())
    });
    all[all.partition_point(|entry| entry.name < name)..].iter().copied()
}

fn decode(line: &'static str) -> Option<Entry> {
    let mut fields = line.split('\t');
    let (owner, name, kind, ty) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
    let kind = match kind {
        "method" => MemberKind::Method,
        "class" => MemberKind::Class,
        _ => MemberKind::Property,
    };
    Some(Entry { owner, name, kind, ty, arity: fields.next().unwrap_or_default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found() {
        for entry in TABLE.lines().map(|line| decode(line).unwrap()) {
            assert!(
                entries(entry.owner, entry.name).any(|found| found.ty == entry.ty),
                "{}.{}",
                entry.owner,
                entry.name
            );
        }
        assert_eq!(owner_named("Arra"), None);
        assert_eq!(members("Array", "pu").map(|entry| entry.name).collect::<Vec<_>>(), ["push"]);
    }
}
