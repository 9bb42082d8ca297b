//! Reads the types that stand as text: those of JSDoc, and those of the library table.

use phog_syntax::{Symbol, is_word_char, symbol};

use crate::{Code, Module, Primitive, Rules, Type, written::typedef};

/// Where the names in a type's text are looked up.
pub(crate) enum Names<'a, 'w> {
    Scope(Code<'w>),
    /// With the values of `$0`, `$1`, … and of `$r`.
    Library(&'a [Type<'w>], Option<Type<'w>>),
}

impl<'w> Rules<'w> {
    /// Reads a type from JSDoc or from the library table.
    pub(crate) fn read_type(&mut self, text: &'w str, names: &Names<'_, 'w>) -> Type<'w> {
        let ty = match names {
            Names::Library(..) => self.read_union(text, names),
            // Unlike the table, a comment may nest without end or refer to itself.
            Names::Scope(_) => self.step(|rules| rules.read_union(text.trim(), names)).flatten(),
        };
        ty.unwrap_or(Type::Unknown)
    }

    fn read_union(&mut self, text: &'w str, names: &Names<'_, 'w>) -> Option<Type<'w>> {
        if signature_parts(text).is_some() {
            return Some(match names {
                Names::Library(arguments, _) => Type::Builtin(text, (*arguments).into()),
                Names::Scope(_) => Type::library("Function"),
            });
        }
        if split_outside_brackets(text, '|').nth(1).is_some() {
            return Some(
                split_outside_brackets(text, '|')
                    .filter(|part| !part.is_empty())
                    .map(|part| self.read_type(part, names))
                    .collect(),
            );
        }
        let text = text
            .trim_start_matches(['?', '!'])
            .trim_end_matches(['=', '?', '!'])
            .trim_start_matches("readonly ");
        if let Some(element) = text.strip_suffix("[]").or(text.strip_prefix("...")) {
            return Some(Type::array(self.read_type(element, names)));
        }
        match text.chars().next()? {
            '(' => return Some(self.read_type(text[1..].strip_suffix(')')?, names)),
            '{' if let Names::Scope(at) = *names => {
                return Some(Type::Documented(text[1..].strip_suffix('}')?, at));
            }
            '[' => return Some(Type::library("Array")),
            '"' | '\'' | '`' => return Some(Type::STRING),
            '0'..='9' | '-' => return Some(Type::NUMBER),
            _ => {}
        }
        let (name, arguments) =
            text.strip_suffix('>').and_then(|text| text.split_once('<')).unwrap_or((text, ""));
        let arguments: Vec<_> = split_outside_brackets(arguments, ',')
            .map(|argument| self.read_type(argument, names))
            .collect();
        match names {
            Names::Library(_, mapped) if name == "$r" => mapped.clone(),
            Names::Library(own, _) if name.starts_with('$') => {
                own.get(name[1..].parse::<usize>().ok()?).cloned()
            }
            Names::Library(..) => {
                basic_type(name).or_else(|| Some(Type::Library(name, arguments.into())))
            }
            &Names::Scope(at) => match name
                .strip_prefix("import(")
                .and_then(|rest| rest.split_once(')'))
            {
                Some((specifier, export)) => {
                    let specifier = specifier.trim_matches(['"', '\'']);
                    let export = export.strip_prefix('.').map_or(symbol!("default"), Symbol::new);
                    let root = self.world.imported(at.owner(), specifier).map(Module::root);
                    if let Some((root, text)) =
                        root.and_then(|root| Some((root, typedef(root, export)?)))
                    {
                        return Some(self.read_type(text, &Names::Scope(root)));
                    }
                    let module = self.module_named(at.owner(), specifier)?;
                    self.exported_type(&module, export)
                }
                None => {
                    self.named_type(name.split('(').next()?.trim_end_matches('.'), arguments, at)
                }
            },
        }
    }
}

pub(crate) fn basic_type<'w>(name: &str) -> Option<Type<'w>> {
    match name {
        "void" | "null" | "undefined" => Some(Type::Void),
        "true" | "false" => Some(Type::BOOLEAN),
        "any" | "unknown" | "never" | "*" | "this" => Some(Type::Unknown),
        _ => Primitive::named(name).map(Type::Primitive),
    }
}

/// The names and types of `a: string, b?: number; c(): void`. An entry that has no plain name is `None`.
pub(crate) fn documented_members(text: &str) -> impl Iterator<Item = Option<(&str, &str)>> {
    let entries = split_outside_brackets(text, ',')
        .flat_map(|part| split_outside_brackets(part, ';'))
        .flat_map(|part| split_outside_brackets(part, '\n'));
    entries.filter(|entry| !entry.is_empty()).map(|entry| {
        let entry = entry.trim_start_matches("readonly ");
        let (name, rest) =
            entry.split_at(entry.find(|char| !is_word_char(char)).filter(|&end| end > 0)?);
        let rest = rest.trim_start_matches(['?', ' ']);
        Some((name, if rest.starts_with('(') { "Function" } else { rest.strip_prefix(':')? }))
    })
}

/// The parameters and the result of `(a,b)=>c`.
pub(crate) fn signature_parts(text: &str) -> Option<(impl Iterator<Item = &str>, &str)> {
    let text = text.trim_start();
    let head = split_outside_brackets(text, '=').next()?;
    let result = text[head.len()..].trim_start().strip_prefix("=>")?;
    Some((split_outside_brackets(head.strip_prefix('(')?.strip_suffix(')')?, ','), result))
}

pub(crate) fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut depth, mut previous) = (0, ' ');
    let is_separator = move |char: char| {
        match char {
            '(' | '<' | '[' | '{' => depth += 1,
            '>' if previous == '=' => {}
            ')' | '>' | ']' | '}' => depth -= 1,
            _ => {}
        }
        previous = char;
        char == separator && depth == 0
    };
    text.split_terminator(is_separator).map(str::trim)
}
