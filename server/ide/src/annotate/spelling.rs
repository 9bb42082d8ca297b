//! How a type is written so that TypeScript resolves it at a given place.

use std::path::{Path, PathBuf};

use phog_semantic::{Code, Meaning, Primitive, Rules, Type, extension_at_run_time, resolve};
use phog_syntax::{Kind, Symbol};

/// The types that need type arguments, of which nothing is known.
const GENERIC: [(&str, &str); 8] = [
    ("Array", "any[]"),
    ("Function", "(...args: any[]) => any"),
    ("Promise", "Promise<any>"),
    ("Map", "Map<any, any>"),
    ("Set", "Set<any>"),
    ("WeakMap", "WeakMap<any, any>"),
    ("WeakSet", "WeakSet<any>"),
    ("WeakRef", "WeakRef<any>"),
];

pub(super) fn spell<'w>(
    rules: &mut Rules<'w>,
    name: &str,
    ty: &Type<'w>,
    at: Code<'w>,
) -> Option<String> {
    let meaning = |meaning| resolve(at, Symbol::new(name), meaning);
    let declared = meaning(Meaning::Type).or_else(|| meaning(Meaning::Value));
    match *ty {
        // TypeScript 7 no longer takes a constructor function for a type.
        Type::Instance(class)
            if !class.kind().is_class() || class.child_of_kind(Kind::TypeParameters).is_some() =>
        {
            None
        }
        Type::Instance(class) => match declared {
            Some(binding) if names_class(rules, binding, class) => Some(name.into()),
            _ => imported(rules, class, name, at),
        },
        _ if Primitive::named(name.trim_end_matches("[]")).is_some()
            || name.contains('|')
            || name == "void" =>
        {
            Some(name.into())
        }
        // `Buffer` resolves only where Node's types are installed.
        _ if declared.is_some() || name == "Buffer" => None,
        _ => Some(
            GENERIC
                .iter()
                .find(|(generic, _)| *generic == name)
                .map_or(name, |(_, spelled)| spelled)
                .into(),
        ),
    }
}

/// Whether the binding is the class's declaration or an import of it. Any other variable names a value alone.
fn names_class<'w>(rules: &mut Rules<'w>, binding: Code<'w>, class: Code<'w>) -> bool {
    let declaration = phog_semantic::declaration_of(binding);
    let is_required = declaration
        .last_child()
        .is_some_and(|value| value.kind() == Kind::Call && value.name().as_str() == "require");
    let is_type = declaration.kind() != Kind::Declarator
        || is_required && class.owner().dialect() == phog_syntax::Dialect::JavaScript;
    is_type && rules.type_of(binding).parts().contains(&Type::Class(class))
}

/// `import("./x").Name`, if the class's file exports it.
fn imported<'w>(
    rules: &mut Rules<'w>,
    class: Code<'w>,
    name: &str,
    at: Code<'w>,
) -> Option<String> {
    let module = Some(class.owner()).filter(|module| module.path() != at.owner().path())?;
    let exports = rules.module_value(module);
    let is_class = |ty: &Type<'w>| ty.parts().contains(&Type::Class(class));
    let member = match [name, "default"]
        .into_iter()
        .find(|export| is_class(&rules.member_type(&exports, Symbol::new(export))))
    {
        _ if is_class(&exports) => String::new(),
        export => format!(".{}", export?),
    };
    let specifier = specifier(Path::new(&**at.owner().path()), Path::new(&**module.path()))?;
    Some(format!("import(\"{specifier}\"){member}"))
}

fn specifier(from: &Path, to: &Path) -> Option<String> {
    let folder = from.parent().filter(|folder| folder.has_root())?;
    let shared = folder.ancestors().position(|ancestor| to.starts_with(ancestor))?;
    let extension = extension_at_run_time(to.to_str()?).strip_prefix('.')?;
    let down: PathBuf =
        to.strip_prefix(folder.ancestors().nth(shared)?).ok()?.with_extension(extension);
    let specifier = if shared == 0 { "./".into() } else { "../".repeat(shared) } + down.to_str()?;
    // A name that could end the string or the comment, or unbalance its braces, is not written.
    (!specifier.contains(|char: char| "\"\\*{}@".contains(char) || char.is_control())
        && !specifier.contains(".d."))
    .then_some(specifier)
}
