//! What imports and `require` bring in.

use phog_syntax::{Kind, Role, Symbol, symbol};

use crate::{Code, Module, Rules, Side, Type, library, rules::Question};

impl<'w> Rules<'w> {
    /// The value of the module that a string names.
    pub fn imported(&mut self, specifier: Code<'w>) -> Type<'w> {
        self.remember(Question::Imported, specifier, |rules| {
            (specifier.kind() == Kind::String)
                .then(|| rules.module_named(specifier.owner(), specifier.value().as_str()))?
        })
    }

    pub(crate) fn module_named(&mut self, importer: &Module, specifier: &str) -> Option<Type<'w>> {
        match self.world.imported(importer, specifier) {
            Some(module) => Some(self.module_value(module)),
            None => {
                library::owner_named(&format!("node:{}", specifier.trim_start_matches("node:")))
                    .map(Type::library)
            }
        }
    }

    /// What `module.exports` is.
    pub fn module_value(&mut self, module: &'w Module) -> Type<'w> {
        let exports = Type::Shape(module.root());
        let Some(value) = module.attached().exported_value else { return exports };
        let has_more = !module.attached().members((module.root(), Side::Own)).is_empty();
        self.type_of(module.node(value)).join(if has_more { exports } else { Type::Never })
    }

    pub(crate) fn import_type(&mut self, declaration: Code<'w>) -> Option<Type<'w>> {
        let (source, name) = imported_name(declaration)?;
        Some(match name {
            Some(name) => self.import_named(source, name),
            None => self.imported(source),
        })
    }

    /// Where the other module defines or exports what an import or a re-export names.
    pub fn imported_definition(&mut self, declaration: Code<'w>) -> Option<Code<'w>> {
        let (source, name) = imported_name(declaration)?;
        let module = self.imported(source);
        self.members_named(&module, name?).first()?.definition
    }

    pub(crate) fn import_named(&mut self, source: Code<'w>, name: Symbol) -> Type<'w> {
        let module = self.imported(source);
        // The default import of a CommonJS module is the module.
        if name == symbol!("default") && self.members_named(&module, name).is_empty() {
            module
        } else {
            self.member_type(&module, name)
        }
    }
}

/// The specifier that an import's declaration reads from, and the export, unless it takes the whole module.
pub(crate) fn imported_name(declaration: Code<'_>) -> Option<(Code<'_>, Option<Symbol>)> {
    let source = declaration.and_ancestors().take(4).find_map(|node| node.child(Role::Source))?;
    let name = match declaration.kind() {
        Kind::ImportClause => Some(symbol!("default")),
        Kind::ImportSpecifier | Kind::ExportSpecifier => Some(declaration.first_child()?.value()),
        _ => None,
    };
    Some((source, name))
}
