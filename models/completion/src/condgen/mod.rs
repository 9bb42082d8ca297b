//! CondGen: programs that walk over an input and write down the context of a prediction.
//!
//! From Bielik, *Machine Learning and Synthesis of Robust Programs* (2021), section 2.1.

mod text;

use std::{fmt::Debug, hash::Hash};

use phog_syntax::{Symbol, mix};
use smallvec::SmallVec;
pub use text::SyntaxError;

/// The most values that a context, or an equality program, may write.
pub const MOST_WRITES: usize = 3;

pub trait Instruction: Copy + Eq + Hash + Debug + Send + Sync + 'static {
    const ALL: &[Self];
    /// The move back to the position of the prediction, by which two programs can be joined.
    const RETURN: Self;

    fn name(self) -> &'static str;
    fn is_write(self) -> bool;
}

/// What is known when one position is to be predicted.
pub trait Input {
    type Instruction: Instruction;

    fn hole(&self) -> u32;
    /// `None` where the move cannot be made; the program then stays where it is.
    fn go(&self, instruction: Self::Instruction, at: u32) -> Option<u32>;
    /// `last_write` is where the write before was made, or else the hole.
    fn read(&self, instruction: Self::Instruction, at: u32, last_write: u32) -> Symbol;
}

/// Declares a set of instructions, each with its name in the text form.
macro_rules! instructions {
    (
        $set:ident, returns with $return:ident,
        moves { $($(#[$move_meta:meta])* $move:ident = $move_name:literal,)* }
        writes { $($(#[$write_meta:meta])* $write:ident = $write_name:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $set { $($(#[$move_meta])* $move,)* $($(#[$write_meta])* $write,)* }

        impl $crate::condgen::Instruction for $set {
            const ALL: &[$set] = &[$($set::$move,)* $($set::$write,)*];
            const RETURN: $set = $set::$return;

            fn name(self) -> &'static str {
                [$($move_name,)* $($write_name,)*][self as usize]
            }

            #[inline]
            fn is_write(self) -> bool {
                matches!(self, $($set::$write)|*)
            }
        }
    };
}
pub(crate) use instructions;

/// Moves and writes, without branches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Simple<I>(pub Vec<I>);

/// A context program with an equality program. Where the latter is empty, this is a plain simple program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leaf<I> {
    pub context: Simple<I>,
    /// Writes values that the label may be equal to.
    pub equality: Simple<I>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Program<I> {
    Leaf(Leaf<I>),
    Switch(Box<Switch<I>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switch<I> {
    /// Writes one value.
    pub guard: Simple<I>,
    pub cases: Vec<(Vec<Symbol>, Program<I>)>,
    pub default: Program<I>,
}

/// What a program makes of one position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Context {
    /// The hash of the branch taken, then of the branch and each longer start of the written values.
    pub keys: SmallVec<[u64; MOST_WRITES + 1]>,
    pub equals: SmallVec<[Symbol; MOST_WRITES]>,
}

/// How a program came to its context.
pub struct Trace<'p, I> {
    /// Each guard, with what it wrote and whether a case matched that.
    pub guards: Vec<(&'p Simple<I>, Symbol, bool)>,
    pub leaf: &'p Leaf<I>,
    /// The positions that were written from.
    pub read: Vec<u32>,
}

impl<I: Instruction> Simple<I> {
    /// Each written value with its position. The program runs only as far as they are taken.
    #[inline]
    pub fn run(&self, input: &impl Input<Instruction = I>) -> impl Iterator<Item = (Symbol, u32)> {
        let (mut at, mut last_write) = (input.hole(), input.hole());
        self.0.iter().filter_map(move |&instruction| {
            if instruction.is_write() {
                return Some((
                    input.read(instruction, at, std::mem::replace(&mut last_write, at)),
                    at,
                ));
            }
            at = input.go(instruction, at).unwrap_or(at);
            last_write = if instruction == I::RETURN { at } else { last_write };
            None
        })
    }

    /// The last value that it writes.
    pub fn value(&self, input: &impl Input<Instruction = I>) -> Symbol {
        self.run(input).last().map_or(Symbol::NONE, |(value, _)| value)
    }

    pub fn writes(&self) -> usize {
        self.0.iter().filter(|instruction| instruction.is_write()).count()
    }

    /// This program, then the other from the start.
    pub fn then(&self, other: &Self) -> Self {
        let joint = (!self.0.is_empty() && !other.0.is_empty()).then_some(I::RETURN);
        Simple(self.0.iter().copied().chain(joint).chain(other.0.iter().copied()).collect())
    }
}

impl<I> Default for Simple<I> {
    fn default() -> Self {
        Simple(Vec::new())
    }
}

impl<I> Default for Leaf<I> {
    fn default() -> Self {
        Leaf { context: Simple::default(), equality: Simple::default() }
    }
}

impl<I: Instruction> Leaf<I> {
    #[inline]
    pub fn run(&self, input: &impl Input<Instruction = I>, branch: u64) -> Context {
        Context {
            keys: self.keys(input, branch).collect(),
            equals: self.equality.run(input).map(|(value, _)| value).collect(),
        }
    }

    /// The start that its context, less the first `skipped` keys, has in common with `wanted`; `None` if that is empty.
    #[inline]
    pub fn run_while(
        &self,
        input: &impl Input<Instruction = I>,
        branch: u64,
        skipped: usize,
        wanted: &[u64],
    ) -> Option<Context> {
        let shared = wanted
            .iter()
            .zip(self.keys(input, branch).skip(skipped))
            .take_while(|&(&wanted, key)| wanted == key)
            .count();
        (shared > 0).then(|| Context {
            keys: wanted[..shared].into(),
            equals: self.equality.run(input).map(|(value, _)| value).collect(),
        })
    }

    #[inline]
    fn keys(&self, input: &impl Input<Instruction = I>, branch: u64) -> impl Iterator<Item = u64> {
        let longer = self.context.run(input).scan(branch, |key, (value, _)| {
            *key = mix(*key, value.0);
            Some(*key)
        });
        std::iter::once(branch).chain(longer)
    }

    pub fn size(&self) -> usize {
        self.context.0.len() + self.equality.0.len()
    }
}

impl<I: Instruction> Program<I> {
    /// `salt` keeps apart the contexts of programs that share a table.
    pub fn run(&self, input: &impl Input<Instruction = I>, salt: u64) -> Context {
        let (leaf, branch) = self.branch(input, salt, |_, _, _| {});
        leaf.run(input, branch)
    }

    pub fn trace(&self, input: &impl Input<Instruction = I>) -> Trace<'_, I> {
        let mut guards = Vec::new();
        let (leaf, _) =
            self.branch(input, 0, |guard, value, matched| guards.push((guard, value, matched)));
        let programs =
            guards.iter().map(|&(guard, ..)| guard).chain([&leaf.context, &leaf.equality]);
        let read = programs.flat_map(|program| program.run(input)).map(|(_, at)| at).collect();
        Trace { guards, leaf, read }
    }

    /// The leaf that an input reaches, and the hash of the way there. `passed` sees each guard, as in [`Trace::guards`].
    #[inline]
    pub fn branch<'p>(
        &'p self,
        input: &impl Input<Instruction = I>,
        salt: u64,
        mut passed: impl FnMut(&'p Simple<I>, Symbol, bool),
    ) -> (&'p Leaf<I>, u64) {
        let (mut program, mut branch) = (self, salt);
        loop {
            let switch = match program {
                Program::Leaf(leaf) => return (leaf, branch),
                Program::Switch(switch) => switch,
            };
            let value = switch.guard.value(input);
            let case = switch.cases.iter().position(|(constants, _)| constants.contains(&value));
            passed(&switch.guard, value, case.is_some());
            program = case.map_or(&switch.default, |case| &switch.cases[case].1);
            branch = mix(branch, case.map_or(0, |case| case as u32 + 1));
        }
    }

    /// The number of instructions and constants, which is what the learner's regulariser counts.
    pub fn size(&self) -> usize {
        match self {
            Program::Leaf(leaf) => leaf.size(),
            Program::Switch(switch) => {
                let cases: usize = switch
                    .cases
                    .iter()
                    .map(|(constants, program)| constants.len() + program.size())
                    .sum();
                switch.guard.0.len() + cases + switch.default.size()
            }
        }
    }

    pub fn leaves(&self) -> usize {
        match self {
            Program::Leaf(_) => 1,
            Program::Switch(switch) => {
                switch.default.leaves()
                    + switch.cases.iter().map(|(_, program)| program.leaves()).sum::<usize>()
            }
        }
    }
}

impl Context {
    /// One without equality values.
    pub fn plain(keys: impl IntoIterator<Item = u64>) -> Context {
        Context { keys: keys.into_iter().collect(), equals: SmallVec::new() }
    }

    /// What a label is counted as: itself, or "the first (second, …) value that the equality program wrote".
    #[inline]
    pub fn counted(&self, label: Symbol) -> Symbol {
        self.equals.iter().position(|&value| value == label).map_or(label, Context::equality_label)
    }

    /// The value that a counted label stands for here.
    pub fn meant(&self, counted: Symbol) -> Symbol {
        if Context::is_equality_label(counted) {
            self.equals.get(counted.0 as usize - 1).copied().unwrap_or_default()
        } else {
            counted
        }
    }

    pub fn equality_label(slot: usize) -> Symbol {
        Symbol(slot as u32 + 1)
    }

    pub fn is_equality_label(label: Symbol) -> bool {
        (1..=MOST_WRITES as u32).contains(&label.0)
    }
}
