//! The values of type parameters: written as type arguments, or taken from a call's arguments.

use phog_syntax::{Kind, Role};

use crate::{
    Code, Meaning, Rules, Type, argument, declaration_of, parameters, resolve, ty::Bindings,
};

impl<'w> Rules<'w> {
    /// A class's instance, an interface or an alias, with the type arguments that are written in `holder`.
    pub(crate) fn applied(&mut self, generic: Type<'w>, holder: Code<'w>) -> Type<'w> {
        let (Type::Instance(declaration) | Type::Shape(declaration)) = generic else {
            return generic;
        };
        let declaration = declaration.parent_if(Kind::TypeAlias).unwrap_or(declaration);
        let bindings = self.written_bindings(declaration, holder);
        generic.with(&bindings)
    }

    /// Those of a function's own type parameters in one call. Only `T` and `T[]` are inferred from arguments.
    pub(crate) fn call_bindings(&mut self, function: Code<'w>, call: Code<'w>) -> Bindings<'w> {
        let mut bindings = self.written_bindings(function, call);
        let Some(list) = function.child_of_kind(Kind::TypeParameters) else { return bindings };
        for (index, parameter) in parameters(function).enumerate() {
            let mut inferred = || {
                let written = parameter
                    .child(Role::Type)
                    .filter(|_| self.revealed.shows(parameter))?
                    .first_child()?;
                let name = if written.kind() == Kind::ArrayType {
                    written.first_child()?
                } else {
                    written
                };
                let variable = declaration_of(resolve(name, name.value(), Meaning::Type)?);
                let given = self
                    .type_of(argument(call, index).filter(|_| variable.parent() == Some(list))?);
                let is_whole = name == written || parameter.child_of_kind(Kind::Rest).is_some();
                let value = if is_whole { given } else { self.element_type(&given) };
                value.is_known().then_some((variable, value))
            };
            bindings.extend(inferred());
        }
        bindings
    }

    fn written_bindings(&mut self, declaration: Code<'w>, holder: Code<'w>) -> Bindings<'w> {
        let [variables, values] =
            [(declaration, Kind::TypeParameters), (holder, Kind::TypeArguments)]
                .map(|(node, kind)| node.child_of_kind(kind).into_iter().flat_map(Code::children));
        let is_shown = self.revealed.shows(holder);
        let pairs = variables.zip(values).filter(|_| is_shown);
        pairs
            .map(|(variable, value)| (variable, self.denoted_type(value)))
            .filter(|(_, value)| value.is_known())
            .collect()
    }
}
