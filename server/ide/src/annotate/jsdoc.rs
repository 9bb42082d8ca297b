//! Writes JSDoc: a block above a function that starts its line, or else a comment before each parameter.

use std::ops::Range;

use phog_semantic::{Code, doc_holders, parameters};
use phog_syntax::{Flags, Kind, Role, is_word_char};
use phog_types::place::PlaceKind;

use super::{Insertion, Planned, has_default, insert, parenthesised};

/// A block with one of these defines a type, and its other tags are that type's.
const DEFINING_TAGS: [&str; 3] = ["typedef", "callback", "overload"];
const FILE_TAGS: [&str; 7] =
    ["license", "copyright", "file", "fileoverview", "overview", "module", "import"];
const PARAMETER_TAGS: [&str; 3] = ["param", "arg", "argument"];

/// A tag of an existing block.
struct Tag<'t> {
    kind: &'t str,
    start: u32,
    /// Where its type goes, and the name of the parameter that it is about, if any.
    after_kind: u32,
    name: Option<(&'t str, Range<u32>)>,
}

/// The node before which a function's block stands, if it can have one.
pub(super) fn holder<'w>(function: Code<'w>, text: &str) -> Option<Code<'w>> {
    // TypeScript matches a pattern with the tag at its position, so a tag for another parameter would be taken for its.
    if parameters(function).any(|parameter| {
        parameter
            .first_child()
            .is_some_and(|name| matches!(name.kind(), Kind::ObjectPattern | Kind::ArrayPattern))
    }) {
        return None;
    }
    let is_bare = function.child(Role::Parameters)?.has(Flags::IMPLIED);
    let documented = doc_holders(function).find(|holder| holder.doc_comment().is_some());
    let holder = documented.or(doc_holders(function).last().filter(|_| !is_bare))?;
    let is_entry = holder
        .parent()
        .is_some_and(|parent| parent.kind().holds_statements() || parent.kind() == Kind::Object);
    // TypeScript would apply the block to each of the variables.
    let is_shared = doc_holders(function)
        .any(|inner| inner.kind() == Kind::Declarator && inner.next_sibling().is_some());
    // New tags would stand beside those that name no parameter, as `@param string name` does.
    let comment = holder
        .doc_comment()
        .map_or("", |comment| &text[comment.range.start as usize..comment.range.end as usize]);
    let is_stray = |tag: &Tag| {
        tag.name.as_ref().is_some_and(|(name, _)| {
            !name.contains('.')
                && parameters(function).all(|parameter| parameter.name().as_str() != *name)
        })
    };
    let is_loose = is_about_function(comment, "") && tags_of(comment, 0).iter().any(is_stray);
    let is_decorated =
        holder.previous_sibling().is_some_and(|before| before.kind() == Kind::Decorator);
    let before = &text[..holder.range().start as usize];
    // Such a comment is about the next line, so nothing may come between.
    let line_above = before.trim_end().rsplit(['\n', '\r']).next()?;
    let is_bound = ["next-line", "@ts-", "-ignore", " ignore next"]
        .iter()
        .any(|directive| line_above.contains(directive));
    (is_entry
        && !is_shared
        && !is_loose
        && !is_decorated
        && indentation(before).is_some()
        && (documented.is_some() || !is_bound))
        .then_some(holder)
}

pub(super) fn inline(function: Code, plans: &[Planned]) -> Vec<Insertion> {
    let comment = |plan: &Planned| {
        insert(
            plan.place.node.range().start,
            format!("/** @type {{{}}} */ ", plan.contract.spell(&plan.ty, false)),
        )
    };
    parenthesised(function, plans.iter().map(comment).collect())
}

pub(super) fn block(holder: Code, function: Code, plans: &[Planned], text: &str) -> Vec<Insertion> {
    let start = holder.range().start;
    let first_break = text
        .find(['\n', '\r'])
        .map_or("\n", |at| if text[at..].starts_with("\r\n") { "\r\n" } else { &text[at..=at] });
    let new_line = [first_break, indentation(&text[..start as usize]).unwrap_or_default()].concat();
    let source = |range: &Range<u32>| &text[range.start as usize..range.end as usize];
    let comment = holder.doc_comment().map(|comment| comment.range.clone());
    let comment =
        comment.filter(|range| is_about_function(source(range), source(&(range.end..start))));
    let tags = comment.as_ref().map_or(Vec::new(), |range| tags_of(source(range), range.start));

    // Each new tag, with the first existing one that it must stand before.
    let (mut insertions, mut new_tags) = (Vec::new(), Vec::new());
    let names: Vec<&str> =
        parameters(function).map(|parameter| parameter.name().as_str()).collect();
    let fewest = plans.iter().filter_map(|plan| plan.contract.fewest_arguments).min();
    for (index, parameter) in parameters(function)
        .enumerate()
        .filter(|(_, parameter)| parameter.child_of_kind(Kind::Binding).is_some())
    {
        let plan = plans.iter().find(|plan| plan.place.declaration() == parameter);
        // Once one parameter has a tag, TypeScript takes all that are not marked for required.
        let is_optional =
            fewest.is_some_and(|fewest| index >= fewest) && parameter.child(Role::Value).is_none();
        let ty = plan.map(|plan| {
            format!(" {{{}}}", plan.contract.spell(&plan.ty, is_optional || has_default(parameter)))
        });
        let is_later = |tag: &&Tag| {
            tag.is_return()
                || tag.name.as_ref().is_some_and(|(name, _)| names[index + 1..].contains(name))
        };
        match tags.iter().find_map(|tag| {
            Some((tag, tag.name.as_ref().filter(|(name, _)| *name == names[index])?))
        }) {
            Some((tag, (_, name))) => {
                insertions.extend(ty.map(|ty| insert(tag.after_kind, ty)));
                if is_optional && !text[..name.start as usize].ends_with('[') {
                    insertions.extend([insert(name.start, "["), insert(name.end, "]")]);
                }
            }
            None if ty.is_some() || is_optional => {
                let name = if is_optional {
                    format!("[{}]", names[index])
                } else {
                    names[index].to_owned()
                };
                new_tags.push((
                    tags.iter().find(is_later),
                    format!("@param{} {name}", ty.unwrap_or_default()),
                ));
            }
            None => {}
        }
    }
    if let Some(plan) = plans.iter().find(|plan| plan.place.kind == PlaceKind::Return) {
        let ty = format!(" {{{}}}", plan.contract.spell(&plan.ty, false));
        match tags.iter().find(|tag| tag.is_return()) {
            Some(tag) => insertions.push(insert(tag.after_kind, ty)),
            None => new_tags.push((None, format!("@returns{ty}"))),
        }
    }

    let line = |tag: &str| format!("{new_line} * {tag}");
    let Some(comment) = comment else {
        let lines: String = new_tags.iter().map(|(_, tag)| line(tag)).collect();
        return vec![insert(start, format!("/**{lines}{new_line} */{new_line}"))];
    };
    // The tags go after the last word. Stars that end a word are Markdown's.
    let body = source(&comment).trim_end_matches("*/");
    let prose = body.trim_end_matches(|char: char| char.is_whitespace() || char == '*');
    let body = &body[..body.len() - body[prose.len()..].trim_start_matches('*').len()];
    let end = comment.start + body.len().max(3) as u32;
    let is_one_line = !source(&comment).contains(['\n', '\r']) && !new_tags.is_empty();
    if is_one_line {
        insertions.insert(0, insert(comment.start + 3, format!("{new_line} *")));
    }
    insertions.extend(new_tags.iter().map(|(before, tag)| {
        before.map_or_else(
            || insert(end, line(tag)),
            |later| insert(later.start, format!("{tag}{}", line(""))),
        )
    }));
    insertions.extend(is_one_line.then(|| insert(end, &new_line)));
    insertions
}

impl Tag<'_> {
    fn is_return(&self) -> bool {
        matches!(self.kind, "returns" | "return")
    }
}

/// Whether a block describes the function that follows it after `gap`, and not a type, the file or a section of it.
fn is_about_function(comment: &str, gap: &str) -> bool {
    let tags = tags_of(comment, 0);
    let has_any = |kinds: &[&str]| tags.iter().any(|tag| kinds.contains(&tag.kind));
    let stands_apart = gap.trim().is_empty() && gap.matches('\n').count() > 1;
    let is_heading = comment.starts_with("/****") || stands_apart || has_any(&FILE_TAGS);
    !has_any(&DEFINING_TAGS)
        && (!is_heading || tags.iter().any(|tag| tag.is_return() || tag.name.is_some()))
}

fn tags_of(comment: &str, start: u32) -> Vec<Tag<'_>> {
    let word = |text: &'_ str| {
        text.len() - text.trim_start_matches(|char| is_word_char(char) || char == '.').len()
    };
    let tag = |(at, _): (usize, &str)| {
        let after_kind = at + 1 + word(&comment[at + 1..]);
        let (kind, rest) = (&comment[at + 1..after_kind], comment[after_kind..].trim_start());
        let past_type = match rest.strip_prefix('{') {
            Some(inside) => &inside[phog_syntax::closing_brace(inside)? + 1..],
            None => rest,
        };
        let from_name = past_type.trim_start().trim_start_matches('[');
        let name_start = start + (comment.len() - from_name.len()) as u32;
        let name = PARAMETER_TAGS.contains(&kind).then(|| {
            (&from_name[..word(from_name)], name_start..name_start + word(from_name) as u32)
        });
        Some(Tag { kind, start: start + at as u32, after_kind: start + after_kind as u32, name })
    };
    let starts_tag = |&(at, _): &(usize, &str)| {
        comment[..at].ends_with(|char: char| char.is_whitespace() || char == '*')
    };
    comment.match_indices('@').filter(starts_tag).filter_map(tag).collect()
}

/// The white space that starts the last line, if that has nothing else.
fn indentation(before: &str) -> Option<&str> {
    before.rsplit(['\n', '\r', '\u{feff}']).next().filter(|line| line.trim().is_empty())
}
