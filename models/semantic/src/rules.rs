//! The evaluator that the rules in the other modules extend: its memory and its limits.

use phog_syntax::{hash, mix};
use rustc_hash::FxHashMap;

use crate::{CallSite, Code, Type, World, ty::Bindings};

/// How many steps one question may take, the questions that it raises included.
const FUEL: u32 = 250;
const DEEPEST: u32 = 40;
const USUAL_ANSWERS: usize = 100;

/// Works out types on demand, across files.
///
/// An answer that meets a limit is cut short and still remembered, so answers depend on the order of the questions.
/// Use a fresh one for each result that must stand on its own.
pub struct Rules<'w> {
    pub world: World<'w>,
    /// The declarations that were found to have no written type. Writing one may change the answers.
    pub unwritten: Vec<Code<'w>>,
    pub(crate) revealed: Revealed<'w>,
    answers: FxHashMap<(Question, Code<'w>), Type<'w>>,
    pub(crate) call_sites: FxHashMap<Code<'w>, std::rc::Rc<[CallSite<'w>]>>,
    /// How many parameters are being inferred from their callers, one for the sake of the other.
    pub(crate) caller_depth: u32,
    pub(crate) bindings: Bindings<'w>,
    depth: u32,
    fuel: u32,
}

/// Which written types the rules may read. Serving reads all; training hides some, to learn from typed code.
#[derive(Clone, Copy)]
pub struct Revealed<'w> {
    pub share: f32,
    pub seed: u32,
    /// A declaration whose type is hidden in any case.
    pub except: Option<Code<'w>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Value,
    Return,
    Denoted,
    Imported,
}

impl Revealed<'_> {
    pub const ALL: Self = Revealed { share: 1.0, seed: 0, except: None };

    pub(crate) fn shows(&self, declaration: Code) -> bool {
        if self.except.is_some_and(|hidden| hidden == declaration) {
            return false;
        }
        let lot = || {
            let file = hash(declaration.owner().path().rsplit('/').next().unwrap_or_default());
            mix(mix(self.seed.into(), file), declaration.id()) as u16
        };
        self.share >= 1.0 || self.share > 0.0 && f32::from(lot()) < self.share * 65536.0
    }
}

impl<'w> Rules<'w> {
    pub fn new(world: World<'w>, revealed: Revealed<'w>) -> Self {
        Rules {
            world,
            revealed,
            unwritten: Vec::new(),
            answers: FxHashMap::with_capacity_and_hasher(USUAL_ANSWERS, Default::default()),
            call_sites: FxHashMap::default(),
            caller_depth: 0,
            bindings: Bindings::new(),
            depth: 0,
            fuel: FUEL,
        }
    }

    /// Answers each question once. A question that its own answer raises again gets `Never`.
    pub(crate) fn remember(
        &mut self,
        question: Question,
        about: Code<'w>,
        answer: impl FnOnce(&mut Self) -> Option<Type<'w>>,
    ) -> Type<'w> {
        if let Some(known) = self.answers.get(&(question, about)) {
            return known.clone();
        }
        let answered = self.step(|rules| {
            rules.answers.insert((question, about), Type::Never);
            let ty = answer(rules).unwrap_or(Type::Unknown);
            rules.answers.insert((question, about), ty.clone());
            ty
        });
        answered.unwrap_or(Type::Unknown)
    }

    /// Answers a question while type parameters have these values. What is remembered holds only without them.
    pub(crate) fn under(
        &mut self,
        bindings: Bindings<'w>,
        answer: impl FnOnce(&mut Self) -> Type<'w>,
    ) -> Type<'w> {
        if bindings.is_empty() {
            return answer(self);
        }
        let outer =
            (std::mem::replace(&mut self.bindings, bindings), std::mem::take(&mut self.answers));
        let ty = self.step(answer).unwrap_or(Type::Unknown).with(&self.bindings);
        (self.bindings, self.answers) = outer;
        ty
    }

    /// Does one step of work, unless a limit is reached.
    pub(crate) fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == 0 {
            self.fuel = FUEL;
        } else if self.depth == DEEPEST {
            return None;
        }
        self.fuel = self.fuel.checked_sub(1)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }
}
