//! What phog can say about the name under the cursor.

use std::{ops::Range, sync::Arc};

use phog_semantic::{
    Code, Meaning, Revealed, Rules, Written, assigned_value, function_name, resolve, written_type,
};
use phog_syntax::{Kind, ParseError, Role};
use phog_types::{
    Tier,
    graph::{self, Edge, Origin},
    place::{Place, PlaceKind},
};

use crate::{Snapshot, Verdict, hints::name_of};

const MOST_EVIDENCE: usize = 3;

pub struct Hover {
    pub range: Range<u32>,
    pub place: PlaceKind,
    pub name: &'static str,
    pub ty: HoverType,
}

pub enum HoverType {
    /// An annotation or JSDoc type, which phog repeats and never second-guesses.
    Written(String),
    Predicted {
        verdict: Verdict,
        evidence: Vec<Evidence>,
    },
}

/// A place that an answer rests on.
#[derive(PartialEq)]
pub struct Evidence {
    /// What happens there, such as "passed".
    pub relation: &'static str,
    pub path: Arc<str>,
    /// One-based.
    pub line: u32,
    /// Only for the open file.
    pub code: Option<String>,
}

impl Snapshot<'_> {
    pub fn hover(&self, offset: u32, tier: Tier) -> Result<Option<Hover>, ParseError> {
        let module = self.file.module(self.text)?;
        let index = self.host.read();
        let world = index.world(&module);
        // A cursor just after a name is still on it.
        let mut nodes = [offset, offset.saturating_sub(1)]
            .into_iter()
            .map(|offset| module.node(module.tree().node_at(offset)));
        let Some((node, place)) = nodes.find_map(|node| {
            Some((node, place_meant(&mut Rules::new(world, Revealed::ALL), node)?))
        }) else {
            return Ok(None);
        };

        let ty = if place.is_typed() {
            // What is written for a pattern is not the type of a name in it.
            let is_whole =
                place.kind == PlaceKind::Return || place.node.parent() == Some(place.declaration());
            match written_type(place.declaration()).filter(|_| is_whole) {
                Some(Written::Doc(text)) => {
                    HoverType::Written(text.split_whitespace().collect::<Vec<_>>().join(" "))
                }
                Some(Written::Annotation(ty)) if ty.to(0) == module.root() => {
                    HoverType::Written(self.quote(ty.range()))
                }
                _ => return Ok(None),
            }
        } else {
            let (graph, origins) = graph::build(&mut Rules::new(world, Revealed::ALL), place);
            let prediction = self.predict(&[&graph], tier).remove(0);
            let mut evidence = Vec::new();
            for found in self
                .host
                .models
                .types
                .evidence(&graph, &prediction)
                .into_iter()
                .map(|node| self.evidence(origins.0[node]))
            {
                if evidence.len() < MOST_EVIDENCE && !evidence.contains(&found) {
                    evidence.push(found);
                }
            }
            HoverType::Predicted { verdict: self.verdict(&prediction, &origins), evidence }
        };
        Ok(Some(Hover { range: node.range(), place: place.kind, name: name_of(place), ty }))
    }

    fn evidence(&self, Origin { code, edge, .. }: Origin) -> Evidence {
        let (relation, shown) = match edge {
            Edge::Use => (
                "used",
                code.wrapped().parent().map(|parent| {
                    if parent.kind() == Kind::Arguments {
                        parent.parent().unwrap_or(parent)
                    } else {
                        parent
                    }
                }),
            ),
            Edge::Argument => ("passed", Some(code)),
            Edge::Default => ("defaults to", Some(code)),
            Edge::ReturnsTo => ("returns", Some(code)),
            Edge::Element => ("an element of", Some(code)),
            Edge::Namesake => ("like the method", None),
            _ => ("set to", Some(code)),
        };
        let module = code.owner();
        let quoted = shown
            .filter(|_| module.path() == self.file.path())
            .map(|shown| self.quote(shown.range()));
        Evidence {
            relation,
            path: module.path().clone(),
            line: module.tree().lines().line_of(code.range().start) + 1,
            code: quoted,
        }
    }
}

/// The variable that a name refers to; or, for a function's name or parentheses, what it returns.
fn place_meant<'w>(rules: &mut Rules<'w>, node: Code<'w>) -> Option<Place<'w>> {
    let name = match node.kind() {
        Kind::Identifier => resolve(node, node.value(), Meaning::Value)?,
        Kind::Binding | Kind::Key | Kind::Property => node,
        Kind::Parameters => return Place::of(node.parent()?),
        _ => return None,
    };
    let defined = assigned_value(name)
        .map(Code::unwrapped)
        .filter(|&value| value.kind().is_function() && function_name(value) == Some(name));
    let mut called = || {
        let callee = Some(
            node.parent_if(Kind::Member).filter(|_| node.role() == Role::Property).unwrap_or(node),
        )
        .filter(|callee| callee.role() == Role::Callee)?;
        let ty = rules.type_of(callee);
        rules.function_of(&ty)
    };
    let is_constructor = |function: &Code| {
        function.kind() == Kind::Method && function.name().as_str() == "constructor"
    };
    match defined {
        Some(function) => Place::of(function).filter(|_| !is_constructor(&function)),
        None => Place::of(name)
            .or_else(|| called().filter(|function| !is_constructor(function)).and_then(Place::of)),
    }
}
