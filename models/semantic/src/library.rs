//! The built-in objects of JavaScript, browsers and Node, looked up in a sorted table without decoding it.
//!
//! Each line of `library.tsv` is `owner, member, kind, type`. The owner is a type's name, `globalThis`,
//! `node:MODULE` or `typeof.VALUE`. The members `:extends`, `:call`, `:new` and `:index` give a base type, the two
//! signatures and the element type. In a type, `?` is unknown, `$0` is the owner's first type argument, and `$r`
//! is what the callback returns.

use std::cmp::Ordering;

use crate::MemberKind;

const TABLE: &str = include_str!("../library.tsv");

pub const GLOBALS: &str = "globalThis";

#[derive(Clone, Copy)]
pub struct Entry {
    pub owner: &'static str,
    pub name: &'static str,
    pub kind: MemberKind,
    pub ty: &'static str,
}

/// The table's own copy of a type's name, if the table has that type.
pub fn owner_named(name: &str) -> Option<&'static str> {
    entries_from(name, "").next().map(|entry| entry.owner).filter(|&owner| owner == name)
}

/// The entries of one member, without inherited ones.
pub fn entries(owner: &str, name: &str) -> impl Iterator<Item = Entry> {
    entries_from(owner, name).take_while(move |entry| entry.owner == owner && entry.name == name)
}

/// The members whose names start with `prefix`, without inherited ones.
pub fn members(owner: &str, prefix: &str) -> impl Iterator<Item = Entry> {
    let all = entries_from(owner, prefix)
        .take_while(move |entry| entry.owner == owner && entry.name.starts_with(prefix));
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

/// The entries from the first that is not before `(owner, name)`.
fn entries_from(owner: &str, name: &str) -> impl Iterator<Item = Entry> + use<> {
    let bytes = TABLE.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let start = memchr::memrchr(b'\n', &bytes[..low + (high - low) / 2])
            .map_or(0, |newline| newline + 1);
        let key = owner.bytes().chain([b'\t']).chain(name.bytes());
        let order = key
            .zip(&bytes[start..])
            .map(|(wanted, found)| found.cmp(&wanted))
            .find(|order| order.is_ne());
        if order == Some(Ordering::Less) {
            low = memchr::memchr(b'\n', &bytes[start..])
                .map_or(bytes.len(), |newline| start + newline + 1);
        } else {
            high = start;
        }
    }
    TABLE[low..].lines().filter_map(|line| {
        let mut fields = line.split('\t');
        let (owner, name, kind, ty) =
            (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        let kind = match kind {
            "method" => MemberKind::Method,
            "class" => MemberKind::Class,
            _ => MemberKind::Property,
        };
        Some(Entry { owner, name, kind, ty })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found() {
        for entry in entries_from("", "") {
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
