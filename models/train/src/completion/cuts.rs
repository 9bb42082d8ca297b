//! Asks for completions as an editor would: on text that is cut at the cursor, with the package as the workspace.

use anyhow::Result;
use fastrand::Rng;
use phog_completion::{
    CompletionModel, FileCounts, Hole, LocalCounts,
    rank::{self, Candidate, Query, keyword_of},
    view::Slot,
};
use phog_semantic::{Code, Module};
use phog_syntax::{Kind, Parser, Role};
use rayon::prelude::*;

use crate::{
    Package,
    corpus::{rng_for, text_of},
};

const LONGEST_BODY: usize = 600;

/// How one kind of word is asked for.
pub struct Mix {
    /// `None` for keywords.
    pub slot: Option<Slot>,
    /// Its part of the queries.
    pub share: f32,
    /// The lengths of the typed start, each as likely as the next.
    pub typed: &'static [usize],
}

pub struct Asked<'a> {
    pub slot: Option<Slot>,
    pub typed: &'a str,
    pub answer: &'a str,
    /// The line up to the cursor.
    pub line: &'a str,
    pub candidates: Vec<Candidate>,
}

/// Asks about `count` places of the given modules, and returns what `take` makes of each.
pub fn ask<T: Send>(
    model: &CompletionModel,
    package: &Package,
    modules: &[&Module],
    (mixes, count, seed): (&[Mix], usize, u64),
    take: impl Fn(Asked) -> T + Sync,
) -> Result<Vec<T>> {
    let mut workspace = LocalCounts::default();
    for chunk in package.modules.chunks(64) {
        chunk
            .par_iter()
            .map(|module| FileCounts::new(&model.contexts, module))
            .collect::<Vec<_>>()
            .iter()
            .for_each(|counts| workspace.add(counts));
    }
    // A long file gets more queries, but not in proportion.
    let weight = |module: &Module| (module.tree().node_count() as f32).sqrt();
    let rate = count as f32 / modules.iter().map(|module| weight(module)).sum::<f32>();

    let ask_file = |(index, &module): (usize, &&Module)| {
        let mut rng = rng_for(seed, &package.name, index);
        let text = text_of(module)?;
        let word = |node: Code| {
            keyword_of(node.kind(), &text[node.range().start as usize..])
                .or(Slot::of(node).map(|_| node.value().as_str()))
        };
        let mut places = Vec::new();
        for mix in mixes {
            let fitting: Vec<_> = module
                .root()
                .and_descendants()
                .filter(|&node| {
                    Slot::of(node) == mix.slot && word(node).is_some_and(|word| word.len() > 1)
                })
                .collect();
            let wanted =
                ((rate * weight(module) * mix.share + rng.f32()) as usize).min(fitting.len() / 2);
            places.extend(rng.choose_multiple(fitting, wanted).into_iter().map(|node| (node, mix)));
        }
        if places.is_empty() {
            return Ok(Vec::new());
        }
        places.sort_by_key(|(node, _)| node.id());

        let own = FileCounts::new(&model.contexts, module);
        let mut parser = Parser::new(module.dialect());
        let mut taken = Vec::new();
        for (node, mix) in places {
            let answer = word(node).unwrap_or_default();
            let typed = &answer[..answer.floor_char_boundary(
                mix.typed[rng.usize(..mix.typed.len())].min(answer.len() - 1),
            )];
            let start = node.range().start as usize + usize::from(node.kind() == Kind::String);
            let cursor = start + typed.len();
            let cut = [&text[..cursor], &rest(node, &text, mix.slot.is_none(), &mut rng)].concat();
            let hole = Hole::at(&mut parser, &cut, cursor as u32)?;
            let candidates = hole.map(|hole| {
                let current = Module::new(module.path().clone(), module.dialect(), hole.tree);
                rank::candidates(
                    model,
                    &Query {
                        world: package.world(&current),
                        hole: current.node(hole.node),
                        typed,
                        workspace: &workspace,
                        own: &own,
                        receiver: None,
                    },
                )
            });
            let line = text[..cursor].rsplit('\n').next().unwrap_or_default().trim_start();
            taken.push(take(Asked {
                slot: mix.slot,
                typed,
                answer,
                line,
                candidates: candidates.unwrap_or_default(),
            }));
        }
        Ok(taken)
    };
    Ok(modules
        .par_iter()
        .enumerate()
        .map(ask_file)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

/// What follows the cursor. Mostly the rest of the function is not written yet; sometimes only the rest of the statement.
fn rest(node: Code, text: &str, is_keyword: bool, rng: &mut Rng) -> String {
    let is_body = |outer: &Code| {
        outer.kind() == Kind::Block
            && outer.parent().is_some_and(|parent| parent.kind().is_function())
    };
    let statement = node
        .and_ancestors()
        .find(|outer| outer.parent().is_some_and(|parent| parent.kind().holds_statements()));
    let bodies: Vec<_> = node
        .ancestors()
        .filter(is_body)
        .filter(|body| body.subtree().len() <= LONGEST_BODY)
        .take(2)
        .collect();
    let unwritten = rng.choice(bodies).filter(|_| rng.f32() < 0.8).or(statement).unwrap_or(node);

    let mut closers = String::new();
    if node.kind() == Kind::String && !is_keyword {
        closers.push_str(&text[node.range().start as usize..][..1]);
    }
    for (inner, outer) in
        node.and_ancestors().zip(node.ancestors()).take_while(|&(inner, _)| inner != unwritten)
    {
        use Kind::*;
        closers.push_str(match outer.kind() {
            Arguments | Paren => ")",
            Parameters if !outer.has(phog_syntax::Flags::IMPLIED) => ")",
            For | ForIn | ForOf if inner.role() != Role::Body => ")",
            Array | ArrayPattern | Computed | TupleType => "]",
            Subscript if inner.role() == Role::Index => "]",
            Object | ObjectPattern | ObjectType | NamedImports | ExportClause | JsxExpression
            | Substitution | EnumBody => "}",
            Block | SwitchBody | ClassBody => "\n}",
            Template => "`",
            TypeArguments | TypeParameters => ">",
            JsxTag => " />",
            _ => "",
        });
        if outer.kind() == JsxElement && outer.first_child() != Some(inner) {
            let element = &text[..outer.range().end as usize];
            closers.push_str(element.rfind("</").map_or("", |at| &element[at..]));
        }
    }
    // An import names its source last, but editors' snippets write that first.
    let end = unwritten.child(Role::Source).filter(|source| source.id() > node.id()).map_or(
        unwritten.range().end,
        |source| {
            closers.push_str(" from ");
            source.range().start
        },
    );
    closers + &text[end as usize..]
}
