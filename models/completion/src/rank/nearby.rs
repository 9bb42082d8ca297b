//! The facts that come from the text around a hole: its syntax, what was written lately, and shared words.

use phog_semantic::{Code, Meaning, assignment_to, function_name, parameters, resolve};
use phog_syntax::{Dialect, Kind, Role, Symbol, sub_words};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Candidate, Fact, Facts, Query,
    facts::{amount, nearness},
    meaning::Meanings,
};
use crate::view::{Slot, View};

/// In nodes.
const RECENT: u32 = 80;
const OCCURRENCES_READ: usize = 300;
const PLACES_COMPARED: usize = 12;
/// In bytes.
const COMMENT_REACH: u32 = 240;

type Words = SmallVec<[u32; 8]>;

pub(super) fn describe(
    query: &Query,
    slot: Slot,
    meanings: &Meanings,
    candidates: &mut [Candidate],
) {
    let hole = query.hole;
    let function = hole.ancestors().find(|outer| outer.kind().is_function());
    let named_function = hole
        .ancestors()
        .filter(|outer| outer.kind().is_function())
        .find_map(function_name)
        .map(Code::value);
    let class = hole
        .ancestors()
        .find(|outer| outer.kind().is_class())
        .and_then(function_name)
        .map(Code::value);
    let statement = hole
        .ancestors()
        .find(|outer| outer.parent().is_some_and(|parent| parent.kind().holds_statements()))
        .unwrap_or(hole);
    let function_start = function.map_or(0, Code::id);

    let recent_from = hole.id().saturating_sub(RECENT);
    let words_since = |start: u32| {
        words_of(
            (start..hole.id())
                .map(|id| hole.to(id))
                .filter(|node| node.first_child().is_none())
                .map(Code::value),
        )
    };
    let surroundings = [
        (Fact::SharesWithExpectedName, words_of([meanings.expected_name])),
        (Fact::SharesWithFunction, words_of(named_function)),
        (Fact::SharesWithComment, comment_words(query)),
        (Fact::SharesWithClass, words_of(class)),
        (Fact::SharesWithReceiver, words_of(meanings.receiver.map(Code::name))),
        (Fact::SharesWithStatement, words_since(statement.id().max(recent_from))),
        (Fact::SharesWithRecent, words_since(recent_from)),
        (
            Fact::SharesWithParameters,
            words_of(function.into_iter().flat_map(parameters).map(Code::name)),
        ),
    ];
    let expected_words: Words = sub_words(meanings.expected_name.as_str()).collect();
    let [questions, getters]: [Words; 2] = ["is has can should includes", "get find create to"]
        .map(|words| sub_words(words).collect());
    let own_place = place_of(meanings.expression);
    let shared = place_facts(query, slot, meanings);

    let mut on_receiver: FxHashMap<Symbol, Vec<Code>> = FxHashMap::default();
    meanings
        .used
        .iter()
        .filter(|_| slot == Slot::Member)
        .for_each(|&name| on_receiver.entry(name.value()).or_default().push(name));
    let last_used =
        meanings.used.iter().rfind(|name| name.id() < hole.id()).map(|name| name.value());

    for Candidate { label, text, facts, .. } in candidates {
        facts.0.iter_mut().zip(shared.0).for_each(|(own, shared)| *own += shared);
        facts[Fact::Length] = amount(text.len());
        facts.set(Fact::IsCapitalised, text.starts_with(char::is_uppercase));
        facts.set(Fact::IsPrivate, text.starts_with(['_', '#']));
        facts.set(Fact::IsOwnFunction, named_function == Some(*label));

        let words: Words = sub_words(text).collect();
        for (fact, around) in &surroundings {
            facts[*fact] = words.iter().filter(|word| around.binary_search(word).is_ok()).count()
                as f32
                / words.len().max(1) as f32;
        }
        facts
            .set(Fact::SoundsBoolean, words.first().is_some_and(|first| questions.contains(first)));
        facts.set(
            Fact::SoundsLikeGetter,
            words.first().is_some_and(|first| getters.contains(first)),
        );
        facts.set(Fact::SoundsPlural, text.ends_with('s'));
        facts.set(Fact::IsExpectedName, !words.is_empty() && words == expected_words);
        facts.set(
            Fact::HasExpectedName,
            !expected_words.is_empty() && expected_words.iter().all(|word| words.contains(word)),
        );
        facts.set(
            Fact::IsNameInScope,
            slot == Slot::Member && resolve(hole, *label, Meaning::Value).is_some(),
        );

        let (mut in_file, mut in_function, mut in_like_place, mut called, mut last) =
            (0, 0, 0, 0, None);
        let mut distances = [u32::MAX; 3];
        for other in hole.owner().occurrences(*label).take(OCCURRENCES_READ) {
            let is_alike = other.kind() == hole.kind()
                || slot == Slot::Name && matches!(other.kind(), Kind::This | Kind::Super);
            let side = if !is_alike { 2 } else { usize::from(other.id() > hole.id()) };
            distances[side] = distances[side].min(other.id().abs_diff(hole.id()));
            if is_alike && in_file < PLACES_COMPARED {
                let whole =
                    if slot == Slot::Member { other.parent().unwrap_or(other) } else { other };
                in_like_place +=
                    usize::from(place_of(View::for_value(other).place(whole)) == own_place);
                called += usize::from(whole.role() == Role::Callee);
            }
            in_file += usize::from(is_alike);
            if side == 0 && other.id() > function_start {
                in_function += 1;
                last = last.or(Some(other));
            }
        }
        for (fact, distance) in
            [Fact::NearnessBefore, Fact::NearnessAfter, Fact::NearnessAsOtherKind]
                .into_iter()
                .zip(distances)
        {
            facts[fact] = if distance == u32::MAX { 0.0 } else { nearness(distance) };
        }
        facts[Fact::InLikePlace] = in_like_place as f32 / (in_file.min(PLACES_COMPARED) + 1) as f32;
        facts[Fact::IsMostlyCalled] = called as f32 / in_file.clamp(1, PLACES_COMPARED) as f32;
        facts[Fact::TimesInFile] = amount(in_file);
        facts[Fact::TimesInFunction] = amount(in_function);
        if let Some(last) = last {
            let whole = if slot == Slot::Member { last.parent().unwrap_or(last) } else { last };
            facts.set(Fact::InStatement, last.id() > statement.id());
            facts.set(Fact::WasJustAssigned, assignment_to(whole).is_some());
            facts.set(
                Fact::WasJustTested,
                whole.and_ancestors().take(4).any(|outer| outer.role() == Role::Condition),
            );
            let is_sibling = whole.parent() == meanings.expression.parent()
                && whole.parent_if(Kind::Arguments).is_some();
            facts[Fact::IsAlreadyThere] += f32::from(is_sibling);
        }
        if let Some(uses) = on_receiver.get(label) {
            facts[Fact::TimesOnReceiver] = amount(uses.len());
            facts[Fact::NearnessOnReceiver] =
                nearness(uses.iter().map(|name| name.id().abs_diff(hole.id())).min().unwrap_or(0));
            facts.set(Fact::IsLastOnReceiver, last_used == Some(*label));
            facts.set(
                Fact::OnReceiverInFunction,
                uses.iter().any(|name| (function_start..hole.id()).contains(&name.id())),
            );
        }
    }
}

/// The facts that all candidates share.
fn place_facts(query: &Query, slot: Slot, meanings: &Meanings) -> Facts {
    let mut facts = Facts::default();
    let expression = meanings.expression;
    let parent = expression.parent().map(Code::kind);
    let receiver = meanings.receiver.map(Code::kind);
    for (fact, holds) in [
        (Fact::IsMemberSlot, slot == Slot::Member),
        (Fact::IsNameSlot, slot == Slot::Name),
        (Fact::IsTypeSlot, slot == Slot::Type),
        (Fact::IsKeySlot, slot == Slot::Key),
        (Fact::IsTextSlot, slot == Slot::Text),
        (Fact::HasPrefix, !query.typed.is_empty()),
        (Fact::InTypeScript, query.hole.owner().dialect() != Dialect::JavaScript),
        (Fact::StartsStatement, parent == Some(Kind::ExpressionStatement)),
        (Fact::InArguments, parent == Some(Kind::Arguments)),
        (
            Fact::InCondition,
            expression.ancestors().take(3).any(|outer| outer.role() == Role::Condition),
        ),
        (Fact::AfterNew, parent == Some(Kind::New)),
        (Fact::AfterAwait, parent == Some(Kind::Await)),
        (Fact::InForOf, parent == Some(Kind::ForOf)),
        (Fact::InReturn, parent == Some(Kind::Return)),
        (Fact::IsAssigned, matches!(parent, Some(Kind::Declarator | Kind::Assign | Kind::Pair))),
        (Fact::IsOperand, matches!(parent, Some(Kind::Binary | Kind::Unary))),
        (Fact::ReceiverIsThis, receiver == Some(Kind::This)),
        (Fact::ReceiverIsCall, receiver == Some(Kind::Call)),
        (Fact::ReceiverIsMember, receiver == Some(Kind::Member)),
    ] {
        facts.set(fact, holds);
    }
    facts[Fact::ReceiverUses] = amount(meanings.used.len());
    facts
}

fn place_of(expression: Code) -> (Option<Kind>, Role) {
    (expression.parent().map(Code::kind), expression.role())
}

/// The words of the comments just before the cursor.
fn comment_words(query: &Query) -> Vec<u32> {
    let (comments, cursor) = (query.hole.owner().tree().comments(), query.before.len() as u32);
    let before =
        comments[..comments.partition_point(|comment| comment.range.end <= cursor)].iter().rev();
    let near = before.take_while(|comment| comment.range.end + COMMENT_REACH > cursor);
    words_in(near.filter_map(|comment| {
        query.before.get(comment.range.start as usize..comment.range.end as usize)
    }))
}

fn words_of(names: impl IntoIterator<Item = Symbol>) -> Vec<u32> {
    words_in(names.into_iter().map(Symbol::as_str))
}

/// Sorted.
fn words_in<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<u32> {
    let mut words: Vec<u32> = texts.flat_map(sub_words).collect();
    words.sort_unstable();
    words.dedup();
    words
}
