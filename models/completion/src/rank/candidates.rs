//! Which labels are offered at all.

use phog_semantic::{MemberKind, is_specifier, library};
use phog_syntax::{Kind, PLACEHOLDER, Role, Symbol, is_word_char};
use rustc_hash::FxHashSet;

use super::{
    Candidate, Facts, ItemKind, Match, Query, counted::Counted, keywords, meaning::Meanings,
};
use crate::{CompletionModel, Contexts, counts::Bucket, view::Slot};

/// How many labels are taken on the word of the counts alone, and of classes that the receiver may be of.
const FROM_COUNTS: usize = 70;
const FROM_GUESSES: usize = 80;
const LEAST_SHARE: f32 = 0.002;
/// TypeScript's own, which have no members and so no place in the library table.
const UTILITY_TYPES: [&str; 15] = [
    "Awaited",
    "Exclude",
    "Extract",
    "InstanceType",
    "Iterable",
    "NonNullable",
    "Omit",
    "Parameters",
    "Partial",
    "Pick",
    "Readonly",
    "ReadonlyArray",
    "Record",
    "Required",
    "ReturnType",
];

struct Gathered<'q> {
    typed: &'q str,
    slot: Slot,
    seen: FxHashSet<Symbol>,
    list: Vec<Candidate>,
}

pub(super) fn gather(
    model: &CompletionModel,
    query: &Query,
    slot: Slot,
    meanings: &Meanings,
    counted: &Counted,
) -> Vec<Candidate> {
    let mut gathered =
        Gathered { typed: query.typed, slot, seen: FxHashSet::default(), list: Vec::new() };
    let is_member_slot = slot == Slot::Member;
    let holder = query.hole.ancestors().nth(1).map(|holder| holder.kind());
    let is_listed = matches!(holder, Some(Kind::NamedImports | Kind::ExportClause));
    // A key stands once, but for a getter and a setter, or overloads.
    if slot == Slot::Key
        && query.hole.parent_if(Kind::Method).is_none()
        && !matches!(holder, Some(Kind::ClassBody | Kind::ObjectType))
    {
        let siblings = meanings.used.iter().map(|key| key.value());
        gathered.seen.extend(siblings.filter(|key| key.as_str() != query.typed));
    }
    gathered.seen.extend((is_listed && query.typed.is_empty()).then(|| Symbol::new("default")));
    let is_closed =
        meanings.members.is_whole && (is_listed || matches!(slot, Slot::Member | Slot::Text));
    for member in &meanings.members.list {
        let kind = if slot == Slot::Text { ItemKind::Text } else { member.kind.into() };
        gathered.add(member.name, member.name.as_str(), kind, is_closed);
    }
    // What the user has already used on this receiver is no invention, whatever the rules know.
    for &name in meanings.used.iter().filter(|_| is_member_slot) {
        let kind = if name.parent().is_some_and(|access| access.role() == Role::Callee) {
            ItemKind::Method
        } else {
            ItemKind::Property
        };
        gathered.add(
            name.value(),
            name.value().as_str(),
            kind,
            meanings.members.is_whole && name.id() < query.hole.id(),
        );
    }
    for visible in meanings
        .scope
        .iter()
        .filter(|_| !matches!(slot, Slot::Member | Slot::Text) && meanings.takes_names)
    {
        gathered.add(
            visible.binding.value(),
            visible.binding.value().as_str(),
            visible.kind,
            false,
        );
    }
    for keyword in keywords::at(query.hole, slot) {
        // The ranker learns nothing of modifiers, which are no nodes.
        gathered.add(
            Symbol::new(keyword),
            keyword,
            ItemKind::Keyword,
            slot == Slot::Key && query.typed.len() > 1,
        );
    }
    if is_listed && is_closed {
        return gathered.list;
    }
    let most = gathered.list.len() + FROM_GUESSES;
    for member in &meanings.guessed {
        if gathered.list.len() < most {
            gathered.add(member.name, member.name.as_str(), member.kind.into(), false);
        }
    }

    // Where names must be in scope, the counts only add those that no scope declares.
    let needs_scope = matches!(slot, Slot::Name | Slot::Type | Slot::Tag);
    let [shipped, workspace, _] = counted.layers;
    let key =
        if needs_scope { Contexts::of_free_names(slot) } else { Contexts::of_slot(slot) }.keys[0];
    let is_global = |text: &str| match slot {
        Slot::Type => library::owner_named(text).is_some() || UTILITY_TYPES.contains(&text),
        _ => library::entries(library::GLOBALS, text).next().is_some() || text == "arguments",
    };
    let [own, common] = [workspace.bucket(key), shipped.bucket(key)];
    // Of the names that other projects leave undeclared, only the built-in ones exist here.
    let share = |label, text: &str| {
        let of = |bucket: Option<&Bucket>| {
            bucket.map_or(0.0, |bucket| bucket.weight(label) * bucket.scale)
        };
        let shipped = of(common.as_ref());
        let exists = shipped > 0.0 && (!matches!(slot, Slot::Name | Slot::Type) || is_global(text));
        of(own.as_ref()) + if exists { shipped } else { 0.0 }
    };

    let mut scores = counted.likely(LEAST_SHARE);
    let keys = workspace
        .bucket(Contexts::of_slot(Slot::Key).keys[0])
        .filter(|_| is_member_slot && !meanings.members.is_whole);
    for initial in Match::initials(query.typed) {
        let globals = library::members(library::GLOBALS, &initial)
            .filter(|_| matches!(slot, Slot::Name | Slot::Type) && query.typed.len() > 1);
        let globals = globals
            .map(|entry| entry.name)
            .chain(UTILITY_TYPES.into_iter().filter(|_| slot == Slot::Type))
            .filter(|name| name.starts_with(query.typed))
            .map(|name| (Symbol::new(name), 1e-9));
        let known =
            query.workspace.starting_with(&initial).chain(model.names.starting_with(&initial));
        let known = known.filter(|(_, text)| Match::of(query.typed, text).is_some());
        let known = known.map(|(label, text)| {
            (
                label,
                share(label, text) + keys.map_or(0.0, |keys| 0.5 * keys.weight(label) * keys.scale),
            )
        });
        for (label, score) in known.chain(globals).filter(|&(_, score)| score > 0.0) {
            *scores.entry(label).or_default() += score;
        }
    }
    let mut ranked: Vec<_> =
        scores.into_iter().filter(|(label, _)| !gathered.seen.contains(label)).collect();
    ranked.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
    let is_path = slot == Slot::Text && is_specifier(query.hole);
    let mut matching: Vec<_> = ranked
        .into_iter()
        .filter_map(|(label, _)| {
            model.text_of(label).and_then(|text| Some((label, text, Match::of(query.typed, text)?)))
        })
        // A private name that the class has not declared is a syntax error.
        .filter(|(_, text, _)| slot == Slot::Text || !text.starts_with('#'))
        // Another file's relative path may lead nowhere from here.
        .filter(|(_, text, _)| {
            !(is_path && text.starts_with('.'))
                || query.world.imported(query.world.current, text).is_some()
        })
        .take(4 * FROM_COUNTS)
        .collect();
    matching.sort_by_key(|&(.., matching)| matching != Match::Exact);

    let most = gathered.list.len() + FROM_COUNTS;
    for (label, text, _) in matching {
        if gathered.list.len() == most {
            break;
        } else if !needs_scope
            || share(label, text) > 0.0
            || meanings.is_free_here(label)
            || is_global(text)
        {
            gathered.add(label, text, guess_kind(query, slot, label, text), false);
        }
    }
    gathered.list
}

impl Gathered<'_> {
    fn add(&mut self, label: Symbol, text: &'static str, kind: ItemKind, is_certain: bool) {
        let Some(matching) = Match::of(self.typed, text) else { return };
        let is_writable = match self.slot {
            Slot::Text => !text.contains(['"', '\'', '\n', '\r']),
            // JSX allows a dash in a name.
            Slot::Key | Slot::Tag => text.chars().all(|char| is_word_char(char) || char == '-'),
            _ => {
                text.chars().all(is_word_char)
                    && !text.starts_with(|first: char| first.is_ascii_digit())
            }
        };
        if is_writable && !text.is_empty() && !text.contains(PLACEHOLDER) && self.seen.insert(label)
        {
            self.list.push(Candidate {
                label,
                text,
                kind,
                matching,
                is_certain,
                probability: 0.0,
                facts: Facts::default(),
            });
        }
    }
}

impl From<MemberKind> for ItemKind {
    fn from(kind: MemberKind) -> ItemKind {
        match kind {
            MemberKind::Method => ItemKind::Method,
            MemberKind::Property => ItemKind::Property,
            MemberKind::Class => ItemKind::Class,
        }
    }
}

/// The kind of a label that only the counts know.
fn guess_kind(query: &Query, slot: Slot, label: Symbol, text: &str) -> ItemKind {
    let global = || library::entries(library::GLOBALS, text).next().map(|entry| entry.kind);
    match slot {
        Slot::Text => ItemKind::Text,
        Slot::Key => ItemKind::Property,
        Slot::Type => ItemKind::Interface,
        Slot::Tag if text.starts_with(char::is_uppercase) => ItemKind::Class,
        Slot::Tag => ItemKind::Property,
        Slot::Name if global() == Some(MemberKind::Class) => ItemKind::Class,
        Slot::Name if global() == Some(MemberKind::Method) => ItemKind::Function,
        Slot::Name => ItemKind::Variable,
        Slot::Member => {
            let access = query
                .world
                .mentions(label, query.world.current)
                .take(8)
                .find_map(|mention| mention.parent_if(Kind::Member));
            let is_called = access.map_or_else(
                || library::is_method_name(text),
                |access| access.role() == Role::Callee,
            );
            if is_called { ItemKind::Method } else { ItemKind::Property }
        }
    }
}
