//! Everything that the ranker weighs about one candidate.
//!
//! A model stores the names of the facts that it was trained on, so facts can be added without breaking it.

use std::ops::{Index, IndexMut};

use crate::Contexts;

/// The contexts are the slot and each value program; the layers are shipped, workspace and file.
pub const CONTEXTS: usize = Contexts::VALUE_PROGRAMS + 1;
const PER_CONTEXT: [&str; 7] = [
    "shipped probability",
    "shipped order",
    "workspace probability",
    "workspace order",
    "file probability",
    "file order",
    "file nearness",
];

macro_rules! facts {
    ($($group:literal: [$($(#[$meta:meta])* $name:ident),* $(,)?],)*) => {
        /// Each is about 0 to 1, and 0 where it does not apply.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fact { $($($(#[$meta])* $name,)*)* }

        const NAMED: &[(&str, &str)] = &[$($(($group, stringify!($name)),)*)*];
    };
}

facts! {
    "place": [
        IsMemberSlot, IsNameSlot, IsTypeSlot, IsKeySlot, IsTextSlot, HasPrefix, InTypeScript,
        StartsStatement, InArguments, InCondition, AfterNew, InReturn, IsAssigned, IsOperand,
        ReceiverIsThis, ReceiverIsCall, ReceiverIsMember,
    ],
    "text": [Length, IsCapitalised, IsPrivate, IsKeyword, KindProbability],
    "semantics": [
        /// The rules know some members here, or all.
        HasMembers, HasAllMembers, ReceiverIsBuiltIn, ReceiverIsShape, MemberCount,
        IsMember, Inheritance, IsMethod, IsBuiltIn, Definitions, FollowsLastMember, DefinedNearby,
        /// A class that has the members used so far has it; or one that is named like the receiver.
        HasFitting, FittingClassHas, HasNamesake, NamesakeClassHas, ClassesDefining,
        InScope, ScopeDistance, IsParameter, IsVariable, IsImport, IsCallable, IsTopLevel, IsDeclaredLater, IsBeingDeclared,
        DeclarationNearness, IsUnusedSoFar, IsUnused, UsesOfBinding,
        ExpectsType, HasExpectedType, HasOtherType, IsAlreadyThere,
    ],
    "recency": [
        NearnessBefore, NearnessAfter, TimesInFile, TimesInFunction, InStatement, NearnessAsOtherKind, IsOwnFunction,
        ReceiverUses, TimesOnReceiver, NearnessOnReceiver, IsLastOnReceiver, OnReceiverInFunction, WasJustAssigned, WasJustTested,
    ],
    "words": [
        IsExpectedName, SharesWithExpectedName, SharesWithFunction, SharesWithReceiver, SharesWithStatement,
        SharesWithRecent, SharesWithParameters, SharesWithClass, IsNameInScope, HasExpectedName,
    ],
}

#[derive(Clone)]
pub struct Facts(pub [f32; Facts::COUNT]);

impl Facts {
    pub const COUNT: usize = NAMED.len() + CONTEXTS * PER_CONTEXT.len();

    /// Each fact's name, as `group/fact` or `context N/layer fact`.
    pub fn names() -> impl Iterator<Item = String> {
        let counted = (0..CONTEXTS)
            .flat_map(|context| PER_CONTEXT.map(|name| format!("context {context}/{name}")));
        NAMED.iter().map(|(group, name)| format!("{group}/{name}")).chain(counted)
    }

    pub(super) fn of_context(&mut self, context: usize) -> &mut [f32] {
        &mut self.0[NAMED.len() + context * PER_CONTEXT.len()..][..PER_CONTEXT.len()]
    }

    pub(super) fn set(&mut self, fact: Fact, holds: bool) {
        self[fact] = f32::from(holds);
    }
}

impl Default for Facts {
    fn default() -> Facts {
        Facts([0.0; Facts::COUNT])
    }
}

impl Index<Fact> for Facts {
    type Output = f32;

    fn index(&self, fact: Fact) -> &f32 {
        &self.0[fact as usize]
    }
}

impl IndexMut<Fact> for Facts {
    fn index_mut(&mut self, fact: Fact) -> &mut f32 {
        &mut self.0[fact as usize]
    }
}

/// 0 for none, and about 1 for fifty.
pub(super) fn amount(count: usize) -> f32 {
    (count as f32).ln_1p() / 4.0
}

/// 1 for the next node, falling to 0.1 at some thousands of nodes away.
pub(super) fn nearness(distance: u32) -> f32 {
    (1.0 - (distance as f32).ln_1p() / 10.0).max(0.1)
}

/// 1 for certainty, and 0 for a label that was never seen.
pub(super) fn log_scale(probability: f32) -> f32 {
    (1.0 + probability.ln() / 14.0).max(-0.25)
}
