//! The calls that could fill an empty line, each with the facts that its ranker weighs.

use phog_semantic::{Code, Meaning, is_local, library, resolve};
use phog_syntax::{Flags, Kind, Symbol, is_word_char, symbol};
use rustc_hash::FxHashMap;

use super::{
    Odds, contexts,
    history::{
        CALLED, Event, FUNCTION, Histories, Pasts, argument_label, count_histories, joined,
        path_of, shape_context, statement_of,
    },
};
use crate::{
    Project,
    counts::{Counts, Distribution, Layer, UNSEEN},
    rank::{amount, fact_list, log_scale, nearness},
    view::kind_symbol,
};

/// In nodes, on either side of the hole.
const FILE_REACH: u32 = 6_000;
const MOST_OBJECTS: usize = 32;
const MOST_CALLEES: usize = 40;
const LEAST_SHARE: f32 = 0.02;
/// Of the shipped counts, the workspace's and the file's.
const WEIGHTS: [f32; 3] = [0.2, 0.4, 0.4];

fact_list! {
    CallFact {
        /// Stands for every call that is not proposed.
        IsOther,
        ReceiverShipped, ReceiverWorkspace, ReceiverFile, ReceiverGoesOn,
        FunctionShipped, FunctionWorkspace, FunctionFile, FunctionGoesOn,
        ReceiverIsLocal, ReceiverIsThis, ReceiverIsCalled, ReceiverNearness, ReceiverEvents, ReceiverEventsAfter,
        MadeBefore, MadeAfter, MadeJustBefore, MadeJustAfter, NearnessInFile, TimesInFile,
        StartsBlock, EndsBlock, AfterCall, BeforeCall, ExpressionProbability, ShareOfCalls,
        IsFilled, CanBeFilled, Arity, ShapeProbability, ArgumentsFit, ArgumentsGoOn,
    }
}

pub struct Call {
    /// Such as `a.b.c`; empty for the one that stands for all others.
    pub callee: &'static str,
    pub is_awaited: bool,
    /// `None` where the call takes something other than the objects that were found for it.
    pub arguments: Option<Vec<&'static str>>,
    pub facts: [f32; CallFact::COUNT],
}

struct Proposer<'p> {
    hole: Code<'p>,
    /// The facts that all calls share.
    shared: [f32; CallFact::COUNT],
    histories: Histories<'p>,
    layers: [&'p dyn Layer; 3],
    /// For each event of being an argument, the object that most likely has it next.
    fillers: FxHashMap<Symbol, (Symbol, f32)>,
}

impl Call {
    /// Without a semicolon.
    pub fn text(&self) -> Option<String> {
        Some(format!(
            "{}{}({})",
            if self.is_awaited { "await " } else { "" },
            self.callee,
            self.arguments.as_ref()?.join(", ")
        ))
    }
}

/// `hole` is a name that is a statement by itself.
pub fn proposals(project: Project, hole: Code) -> Vec<Call> {
    let module = hole.owner();
    let near = hole.id().saturating_sub(FILE_REACH)
        ..module.tree().node_count().min(hole.id() + FILE_REACH);
    let mut file = Counts::default();
    count_histories(module, near.clone(), &mut file);
    let workspace = project.counts.without(project.own);
    let mut proposer = Proposer {
        hole,
        shared: shared_facts(project, hole),
        histories: Histories::around(hole),
        layers: [&project.model.table, &workspace, &file],
        fillers: FxHashMap::default(),
    };

    let mut in_file: FxHashMap<Symbol, (usize, u32)> = FxHashMap::default();
    for call in near
        .map(|id| hole.to(id))
        .filter(|node| node.kind() == Kind::Call && statement_of(*node).is_some())
    {
        if let Some((root, path)) = call.first_child().and_then(path_of) {
            let (times, distance) =
                in_file.entry(Symbol::new(&joined(root.as_str(), &path))).or_insert((0, u32::MAX));
            (*times, *distance) = (*times + 1, call.id().abs_diff(hole.id()).min(*distance));
        }
    }
    let mut callees = proposer.likely_callees(project);
    in_file.iter().for_each(|(&callee, &(_, distance))| {
        *callees.entry(callee).or_default() += 0.2 * nearness(distance)
    });
    let mut callees: Vec<_> = callees.into_iter().collect();
    callees.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));

    let mut other = Call { callee: "", is_awaited: false, arguments: None, facts: proposer.shared };
    other.facts[CallFact::IsOther as usize] = 1.0;
    let described = callees
        .into_iter()
        .filter_map(|(callee, _)| proposer.describe(callee, in_file.get(&callee).copied()));
    described.take(MOST_CALLEES).flatten().chain([other]).collect()
}

impl Proposer<'_> {
    /// What the objects in scope expect next: to receive a call, or to be an argument.
    fn likely_callees(&mut self, project: Project) -> FxHashMap<Symbol, f32> {
        let hole = self.hole;
        let mut declared: Vec<_> = hole
            .owner()
            .declarations_around(hole.id())
            .filter(|declaration| {
                declaration.binding < hole.id() && declaration.has(Meaning::Value)
            })
            .collect();
        declared.sort_by_key(|declaration| std::cmp::Reverse(declaration.binding));
        let mut objects: Vec<Symbol> =
            declared.iter().take(MOST_OBJECTS).map(|declaration| declaration.name).collect();
        objects.extend(self.histories.events.keys().filter(|&&name| self.is_in_scope(name)));
        objects.push(FUNCTION);
        objects.extend(Some(symbol!("this")).filter(|&this| self.is_in_scope(this)));
        objects.sort_unstable();
        objects.dedup();

        let mut callees: FxHashMap<Symbol, f32> = FxHashMap::default();
        for object in objects {
            let pasts = self.histories.pasts(object, hole);
            let mut events: FxHashMap<Symbol, f32> = FxHashMap::default();
            for context in contexts(object, &pasts) {
                for (layer, weight) in self.layers.into_iter().zip(WEIGHTS) {
                    Distribution::new(layer, &context).likely(LEAST_SHARE).for_each(
                        |(event, share)| {
                            *events.entry(event).or_default() += weight * share / pasts.len() as f32
                        },
                    );
                }
            }
            for (event, share) in events {
                let text = project.model.text_of(event).unwrap_or("=");
                let callee =
                    match text.rsplit_once('#').filter(|(_, index)| index.parse::<usize>().is_ok())
                    {
                        Some((function, _)) => {
                            let best = self.fillers.entry(event).or_insert((object, 0.0));
                            *best = if share > best.1 { (object, share) } else { *best };
                            function.to_owned()
                        }
                        None if text.starts_with('=') => continue,
                        None => joined(object.as_str(), if text == CALLED { "" } else { text }),
                    };
                *callees.entry(Symbol::new(&callee)).or_default() += share;
            }
        }
        callees
    }

    /// The call with arguments from scope, if there are any that fit, and the call with other ones.
    fn describe(&self, callee: Symbol, in_file: Option<(usize, u32)>) -> Option<Vec<Call>> {
        use CallFact::*;
        let (hole, text) = (self.hole, callee.as_str());
        let (root, event) = text.split_once('.').unwrap_or((text, CALLED));
        let (root, event) = (Symbol::new(root), Symbol::new(event));
        if !self.is_in_scope(root) || !text.chars().all(|char| is_word_char(char) || char == '.') {
            return None;
        }
        let mut facts = self.shared;
        for (first, object, event) in
            [(ReceiverShipped, root, event), (FunctionShipped, FUNCTION, callee)]
        {
            let contexts = contexts(object, &self.histories.pasts(object, hole));
            let chances = self.layers.map(|layer| log_scale(Odds::new(layer, &contexts).of(event)));
            facts[first as usize..][..3].copy_from_slice(&chances);
            facts[first as usize + 3] = self.goes_on(object, event);
        }
        let binding = resolve(hole, root, Meaning::Value);
        let (before, after) = self.histories.split(root, hole);
        let (made_before, made_after) = self.histories.split(FUNCTION, hole);
        let is_same = |event: &Event| event.label == callee;
        let last_seen = before.last().map(|event| event.call).or(binding);
        for (fact, value) in [
            (ReceiverIsLocal, binding.is_some_and(is_local).into()),
            (ReceiverIsThis, (root == symbol!("this")).into()),
            (ReceiverIsCalled, (root == callee).into()),
            (
                ReceiverNearness,
                last_seen.map_or(0.0, |node| nearness(node.id().abs_diff(hole.id()))),
            ),
            (ReceiverEvents, amount(before.len())),
            (ReceiverEventsAfter, amount(after.len())),
            (MadeBefore, made_before.iter().any(is_same).into()),
            (MadeAfter, made_after.iter().any(is_same).into()),
            (MadeJustBefore, made_before.last().is_some_and(is_same).into()),
            (MadeJustAfter, made_after.first().is_some_and(is_same).into()),
            (NearnessInFile, in_file.map_or(0.0, |(_, distance)| nearness(distance))),
            (TimesInFile, amount(in_file.map_or(0, |(times, _)| times))),
        ] {
            facts[fact as usize] = value;
        }

        let method = text.rsplit('.').next()?;
        let (shape, probability) = self.shape(callee, Symbol::new(method)).unwrap_or(("0", 0.0));
        let arity = shape.trim_start_matches("await ").parse().ok()?;
        let filled = self.fill(method, arity, root);
        facts[Arity as usize] = amount(arity);
        facts[ShapeProbability as usize] = probability;
        if let Some((_, fit, goes_on)) = filled {
            facts[CanBeFilled as usize] = 1.0;
            facts[ArgumentsFit as usize..][..2].copy_from_slice(&[log_scale(fit), goes_on]);
        }
        let may_await = hole
            .ancestors()
            .find(|outer| outer.kind().is_function())
            .is_some_and(|function| function.has(Flags::ASYNC));
        let call = |arguments: Option<_>| {
            let mut facts = facts;
            facts[IsFilled as usize] = arguments.is_some().into();
            Call {
                callee: text,
                is_awaited: may_await && shape.starts_with("await"),
                arguments,
                facts,
            }
        };
        Some(
            filled
                .map(|(arguments, ..)| call(Some(arguments)))
                .into_iter()
                .chain([call(None)])
                .collect(),
        )
    }

    /// The likeliest shape of a call, with its probability.
    fn shape(&self, callee: Symbol, method: Symbol) -> Option<(&'static str, f32)> {
        let context = shape_context(callee, method);
        let distributions = self.layers.map(|layer| Distribution::new(layer, &context));
        let shapes = ["0", "1", "2", "3", "await 0", "await 1", "await 2", "await 3"];
        let probability = |shape| {
            distributions
                .iter()
                .fold(0.0, |base, layer| layer.probability(Symbol::new(shape), base).0)
        };
        shapes
            .into_iter()
            .map(|shape| (shape, probability(shape)))
            .filter(|&(_, share)| share > 0.0)
            .max_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// An object for each argument, how well they all fit, and how well their histories then go on.
    fn fill(
        &self,
        method: &str,
        arity: usize,
        receiver: Symbol,
    ) -> Option<(Vec<&'static str>, f32, f32)> {
        let (mut arguments, mut fit, mut goes_on) = (Vec::new(), 1.0, 0.0);
        for event in
            (0..arity).map(|index| Symbol(phog_syntax::hash(&argument_label(method, index))))
        {
            let &(object, share) = self.fillers.get(&event).filter(|(object, _)| {
                *object != receiver && !arguments.contains(&object.as_str())
            })?;
            arguments.push(object.as_str());
            fit *= share.min(1.0);
            goes_on += self.goes_on(object, event) / arity as f32;
        }
        Some((arguments, fit, goes_on))
    }

    /// How much likelier the object's first event after the hole becomes with this event before it; from -1 to 1.
    fn goes_on(&self, object: Symbol, event: Symbol) -> f32 {
        let Some(next) = self.histories.split(object, self.hole).1.first() else { return 0.0 };
        let without = self.histories.pasts(object, self.hole);
        let with: Pasts = without.iter().map(|&[last, _]| [event, last]).collect();
        let [with, without] = [with, without].map(|pasts| {
            let contexts = contexts(object, &pasts);
            let weighted = self
                .layers
                .into_iter()
                .zip(WEIGHTS)
                .map(|(layer, weight)| weight * Odds::new(layer, &contexts).of(next.label));
            log_scale(weighted.sum::<f32>() + UNSEEN)
        });
        with - without
    }

    fn is_in_scope(&self, name: Symbol) -> bool {
        let hole = self.hole;
        let is_free = |other: Code| {
            other != hole
                && matches!(other.kind(), Kind::Identifier | Kind::This | Kind::Super)
                && resolve(other, name, Meaning::Value).is_none()
        };
        resolve(hole, name, Meaning::Value).is_some()
            || hole.owner().occurrences(name).take(8).any(is_free)
            || library::entries(library::GLOBALS, name.as_str()).next().is_some()
    }
}

fn shared_facts(project: Project, hole: Code) -> [f32; CallFact::COUNT] {
    use CallFact::*;
    let statement = hole.parent().unwrap_or(hole);
    let is_call = |other: Code| {
        other
            .and_descendants()
            .take(3)
            .any(|node| node.kind() == Kind::Call && statement_of(node) == Some(other))
    };
    let context = project.model.contexts.of_kind(statement);
    let (probability, _) = Distribution::new(&project.model.table, &context)
        .probability(kind_symbol(Kind::ExpressionStatement), UNSEEN);
    let (calls, siblings) = statement
        .parent()
        .into_iter()
        .flat_map(Code::children)
        .fold((0, 0), |(calls, all), other| (calls + usize::from(is_call(other)), all + 1));
    let mut facts = [0.0; CallFact::COUNT];
    for (fact, value) in [
        (StartsBlock, statement.previous_sibling().is_none().into()),
        (EndsBlock, statement.next_sibling().is_none().into()),
        (AfterCall, statement.previous_sibling().is_some_and(is_call).into()),
        (BeforeCall, statement.next_sibling().is_some_and(is_call).into()),
        (ExpressionProbability, probability),
        (ShareOfCalls, calls as f32 / siblings.max(1) as f32),
    ] {
        facts[fact as usize] = value;
    }
    facts
}
