//! Asks for completions as an editor would: on text that is cut at the cursor, with the package as the workspace.

use anyhow::Result;
use fastrand::Rng;
use phog_completion::{
    CompletionModel, FileCounts, Hole, LocalCounts, Project,
    rank::{self, Candidate, Match, keyword_of},
    view::Slot,
};
use phog_semantic::{Code, Module};
use phog_syntax::{Kind, Parser, Role};
use rayon::prelude::*;

use super::ranking::Lesson;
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

/// A file of a package, ready to be asked about.
pub struct Sitting<'s> {
    pub project: Project<'s>,
    pub module: &'s Module,
    pub text: &'s str,
    pub parser: Parser,
    pub rng: Rng,
    /// Its part of the package's queries.
    pub quota: f32,
}

impl Asked<'_> {
    pub fn lesson(&self) -> Option<Lesson> {
        let rivals = self.candidates.iter().filter(|candidate| candidate.matching == Match::Exact);
        let other = self.candidates.first()?.facts.of_other();
        let rows = rivals.map(|candidate| (&candidate.facts.0[..], candidate.text == self.answer));
        Lesson::new(rows.chain([(&other.0[..], true)]))
    }
}

impl<'s> Sitting<'s> {
    /// Some of the nodes that fit, as many as this share of the quota, in the order of the text.
    pub fn choose(&mut self, share: f32, fits: impl Fn(Code<'s>) -> bool) -> Vec<Code<'s>> {
        let fitting: Vec<_> =
            self.module.root().and_descendants().filter(|&node| fits(node)).collect();
        let wanted =
            ((self.quota * share + self.rng.f32()) as usize).min(fitting.len().div_ceil(2));
        let mut chosen = self.rng.choose_multiple(fitting, wanted);
        chosen.sort_by_key(|node| node.id());
        chosen
    }

    /// The text as it was when the cursor had come so far into the node.
    pub fn cut(&mut self, node: Code, cursor: usize) -> String {
        [&self.text[..cursor], &rest(node, self.text, &mut self.rng)].concat()
    }

    pub fn hole(&mut self, text: &str, cursor: usize) -> Result<Option<(Hole, Module)>> {
        let hole = Hole::at(&mut self.parser, text, cursor as u32)?;
        Ok(hole.map(|hole| {
            let module = self.module.with_tree(hole.tree.clone());
            (hole, module)
        }))
    }
}

/// Shares out about `count` queries among the modules, and joins what `work` makes of each.
pub fn sit<T: Send>(
    model: &CompletionModel,
    package: &Package,
    modules: &[&Module],
    (count, seed): (usize, u64),
    work: impl Fn(Sitting) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let mut counts = LocalCounts::default();
    for chunk in package.modules.chunks(64) {
        let counted: Vec<_> =
            chunk.par_iter().map(|module| FileCounts::new(&model.contexts, module)).collect();
        counted.iter().for_each(|file| counts.add(file));
    }
    // A long file gets more queries, but not in proportion.
    let weight = |module: &Module| (module.tree().node_count() as f32).sqrt();
    let rate = count as f32 / modules.iter().map(|module| weight(module)).sum::<f32>();
    let work = |(index, &module): (usize, &&Module)| {
        work(Sitting {
            project: Project {
                model,
                workspace: &package.workspace,
                counts: &counts,
                own: &FileCounts::new(&model.contexts, module),
            },
            module,
            text: &text_of(module)?,
            parser: Parser::new(module.dialect()),
            rng: rng_for(seed, &package.name, index),
            quota: rate * weight(module),
        })
    };
    Ok(modules
        .par_iter()
        .enumerate()
        .map(work)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

/// Asks about `count` places of the given modules, and returns what `take` makes of each.
pub fn ask<T: Send>(
    model: &CompletionModel,
    package: &Package,
    modules: &[&Module],
    (mixes, count, seed): (&[Mix], usize, u64),
    take: impl Fn(Asked) -> T + Sync,
) -> Result<Vec<T>> {
    sit(model, package, modules, (count, seed), |mut sitting| {
        let text = sitting.text;
        let word = |node: Code| {
            keyword_of(node.kind(), &text[node.range().start as usize..])
                .or(Slot::of(node).map(|_| node.value().as_str()))
        };
        let mut places = Vec::new();
        for mix in mixes {
            let fits =
                |node| Slot::of(node) == mix.slot && word(node).is_some_and(|word| word.len() > 1);
            places.extend(sitting.choose(mix.share, fits).into_iter().map(|node| (node, mix)));
        }
        places.sort_by_key(|(node, _)| node.id());

        let ask = |(node, mix): (Code, &Mix)| {
            let answer = word(node).unwrap_or_default();
            let length = mix.typed[sitting.rng.usize(..mix.typed.len())].min(answer.len() - 1);
            let typed = &answer[..answer.floor_char_boundary(length)];
            let cursor = node.range().start as usize
                + usize::from(node.kind() == Kind::String)
                + typed.len();
            let cut = sitting.cut(node, cursor);
            let candidates = sitting.hole(&cut, cursor)?.map(|(hole, module)| {
                rank::candidates(model, &sitting.project.query(&module, &hole, &cut))
            });
            let line = text[..cursor].rsplit('\n').next().unwrap_or_default().trim_start();
            Ok(take(Asked {
                slot: mix.slot,
                typed,
                answer,
                line,
                candidates: candidates.unwrap_or_default(),
            }))
        };
        places.into_iter().map(ask).collect()
    })
}

/// What follows the cursor. Mostly the rest of the function is not written yet; sometimes only the rest of the statement.
fn rest(node: Code, text: &str, rng: &mut Rng) -> String {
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
    if node.kind() == Kind::String {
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
