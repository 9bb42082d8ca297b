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

/// Declares the facts of one of the smaller rankers, which are indices into a plain array.
macro_rules! fact_list {
    ($list:ident { $($(#[$meta:meta])* $name:ident),* $(,)? }) => {
        #[derive(Clone, Copy)]
        pub enum $list { $($(#[$meta])* $name),* }

        impl $list {
            pub const COUNT: usize = [$($list::$name),*].len();

            pub fn names() -> impl Iterator<Item = String> {
                [$(stringify!($name)),*].into_iter().map(String::from)
            }
        }
    };
}
pub(crate) use fact_list;

facts! {
    "place": [
        /// Stands for every word that is not offered.
        IsOther,
        IsMemberSlot, IsNameSlot, IsTypeSlot, IsKeySlot, IsTextSlot, HasPrefix, InTypeScript,
        StartsStatement, InArguments, InCondition, AfterNew, AfterAwait, InForOf, InReturn, IsAssigned, IsOperand,
        ReceiverIsThis, ReceiverIsCall, ReceiverIsMember,
    ],
    "text": [Length, IsCapitalised, IsPrivate, SoundsBoolean, SoundsPlural, SoundsLikeGetter, IsKeyword, KindProbability],
    "semantics": [
        /// The rules know some members here, or all.
        HasMembers, HasAllMembers, ReceiverIsBuiltIn, ReceiverIsShape, MemberCount,
        IsMember, Inheritance, IsMethod, IsBuiltIn, Definitions, FollowsLastMember, DefinedNearby, IsDefinedLater,
        IsAsync, ReturnsValue, ParameterCount, TakesNamesInScope,
        /// A class that has the members used so far has it; or one that is named like the receiver.
        HasFitting, FittingClassHas, HasNamesake, NamesakeClassHas, ClassesDefining,
        InScope, ScopeDistance, IsParameter, IsVariable, IsImport, IsCallable, IsTopLevel, IsDeclaredLater, IsBeingDeclared,
        DeclarationNearness, IsUnusedSoFar, IsUnused, UsesOfBinding,
        ExpectsType, HasExpectedType, HasOtherType, IsAlreadyThere,
    ],
    "recency": [
        NearnessBefore, NearnessAfter, TimesInFile, TimesInFunction, InStatement, NearnessAsOtherKind, IsOwnFunction, InLikePlace, IsMostlyCalled,
        ReceiverUses, TimesOnReceiver, NearnessOnReceiver, IsLastOnReceiver, OnReceiverInFunction, WasJustAssigned, WasJustTested,
    ],
    "calls": [
        /// How likely the receiver's history is to go on with a call of it, by the shipped counts and by the workspace's.
        ShippedNextCall, WorkspaceNextCall,
    ],
    "words": [
        IsExpectedName, SharesWithExpectedName, SharesWithFunction, SharesWithReceiver, SharesWithStatement,
        SharesWithRecent, SharesWithParameters, SharesWithClass, SharesWithComment, IsNameInScope, HasExpectedName,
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

    /// The facts of the word that is not offered: what these tell of the place alone.
    pub fn of_other(&self) -> Facts {
        use Fact::*;
        let mut other = Facts::default();
        let of_place = (0..NAMED.len()).filter(|&at| NAMED[at].0 == "place");
        let of_receiver = [
            HasMembers,
            HasAllMembers,
            ReceiverIsBuiltIn,
            ReceiverIsShape,
            MemberCount,
            HasFitting,
            ReceiverUses,
        ];
        of_place
            .chain(of_receiver.map(|fact| fact as usize))
            .for_each(|at| other.0[at] = self.0[at]);
        other.set(IsOther, true);
        other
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
pub(crate) fn amount(count: usize) -> f32 {
    (count as f32).ln_1p() / 4.0
}

/// 1 for the next node, falling to 0.1 at some thousands of nodes away.
pub(crate) fn nearness(distance: u32) -> f32 {
    (1.0 - (distance as f32).ln_1p() / 10.0).max(0.1)
}

/// 1 for certainty, and 0 for a label that was never seen.
pub(crate) fn log_scale(probability: f32) -> f32 {
    (1.0 + probability.ln() / 14.0).max(-0.25)
}
