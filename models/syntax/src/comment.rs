//! Comments, and the tags of JSDoc comments that state a type.

use std::{ops::Range, sync::Arc};

use crate::{Symbol, is_word_char};

#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    pub range: Range<u32>,
    /// The length of the white space after it.
    pub(crate) gap: u32,
    pub(crate) is_doc: bool,
    tags: Option<Arc<[DocTag]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Param,
    Returns,
    Type,
    Typedef,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DocTag {
    pub tag: Tag,
    /// The parameter or type that it names.
    pub name: Symbol,
    /// Whether that name is in square brackets.
    pub is_optional: bool,
    /// The text between the braces; for a typedef with properties, the object type that they make.
    pub written: Box<str>,
}

impl Comment {
    pub(crate) fn new(text: &str, range: Range<usize>) -> Comment {
        let (body, after) = (&text[range.clone()], &text[range.end..]);
        let tags: Vec<DocTag> = match body.strip_prefix("/**") {
            Some(doc) => {
                let tags =
                    doc.match_indices('@').filter_map(|(at, _)| DocTag::parse(&doc[at + 1..]));
                // The parameters of a callback or an overload are not those of the function after it.
                let is_foreign = doc.contains("@callback") || doc.contains("@overload");
                tags.filter(|tag| !is_foreign || tag.tag == Tag::Typedef).collect()
            }
            None => Vec::new(),
        };
        Comment {
            range: range.start as u32..range.end as u32,
            gap: (after.len() - after.trim_start().len()) as u32,
            is_doc: body.starts_with("/**") && body != "/**/",
            tags: (!tags.is_empty()).then(|| tags.into()),
        }
    }

    /// `bytes` wraps around to move it back.
    pub(crate) fn shift(&mut self, bytes: u32) {
        self.range = self.range.start.wrapping_add(bytes)..self.range.end.wrapping_add(bytes);
    }

    pub(crate) fn shifted(&self, bytes: u32) -> Comment {
        let mut comment = self.clone();
        comment.shift(bytes);
        comment
    }

    pub fn tags(&self) -> &[DocTag] {
        self.tags.as_deref().unwrap_or_default()
    }
}

impl DocTag {
    /// Reads what follows an `@`.
    fn parse(text: &str) -> Option<DocTag> {
        if let Some(rest) = text.strip_prefix("callback ") {
            let name = Symbol::new(rest.trim_start().split(|char| !is_word_char(char)).next()?);
            return Some(DocTag {
                tag: Tag::Typedef,
                name,
                is_optional: false,
                written: "Function".into(),
            });
        }
        let (head, rest) = text.split_at(text.find(['{', '@'])?);
        let rest = rest.strip_prefix('{')?;
        let mut words = head.split_whitespace();
        let tag = match words.next()? {
            "param" | "arg" | "argument" => Tag::Param,
            "returns" | "return" => Tag::Returns,
            "type" => Tag::Type,
            "satisfies" if rest.trim_start().starts_with(['(', '<']) => Tag::Type,
            "typedef" => Tag::Typedef,
            _ => return None,
        };
        // TypeScript also takes `@param name {type}`; after more words, the brace is prose.
        let early_name = words.next();
        if early_name.is_some() && (tag != Tag::Param || words.next().is_some()) {
            return None;
        }
        let close = closing_brace(rest)?;
        let (written, after) = (&rest[..close], &rest[close + 1..]);
        let name = match tag {
            Tag::Param | Tag::Typedef => {
                let from_name = early_name
                    .unwrap_or(after)
                    .trim_start_matches(|char: char| char.is_whitespace() || "[*".contains(char));
                Symbol::new(from_name.split(|char| !is_word_char(char) && char != '.').next()?)
            }
            Tag::Returns | Tag::Type => Symbol::NONE,
        };
        let is_optional = early_name.unwrap_or(after).trim_start().starts_with('[');
        let properties = (tag == Tag::Typedef).then(|| properties(after)).flatten();
        let lines = properties.as_deref().unwrap_or(written).trim().lines().enumerate();
        // After the first, a line starts with the comment's margin.
        let lines: Vec<_> = lines
            .map(
                |(at, line)| if at == 0 { line } else { line.trim_start().trim_start_matches('*') },
            )
            .collect();
        Some(DocTag { tag, name, is_optional, written: lines.join("\n").trim().into() })
    }
}

/// The `@property` tags that follow a `@typedef`, as one object type.
fn properties(text: &str) -> Option<String> {
    let property = |tag: &str| {
        let rest = tag
            .strip_prefix("property")
            .or(tag.strip_prefix("prop"))?
            .trim_start()
            .strip_prefix('{')?;
        let (ty, after) = rest.split_at(closing_brace(rest)?);
        let name = after[1..]
            .trim_start()
            .trim_start_matches('[')
            .split(|char| !is_word_char(char) && char != '.')
            .next()?;
        Some(format!("{name}:{ty},"))
    };
    let own = text.split('@').skip(1).take_while(|tag| !tag.starts_with("typedef"));
    Some(format!("{{{}}}", own.filter_map(property).collect::<String>()))
        .filter(|object| object != "{}")
}

/// Where the brace is that closes one just before the text.
pub fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.find(|char| {
        depth += i32::from(char == '{') - i32::from(char == '}');
        depth == 0
    })
}
