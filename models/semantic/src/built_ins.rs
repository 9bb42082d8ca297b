//! Which of the commonest built-in types a value of unknown type may be, going by how a member of it is used.

use std::sync::LazyLock;

use phog_syntax::{Kind, Role};
use rustc_hash::FxHashMap;

use crate::{
    Code, MemberKind, Rules, Type, argument_of,
    library::{self, Entry},
    type_text::Names,
};

pub const COMMON_TYPES: [&str; 13] = [
    "String",
    "Number",
    "Boolean",
    "Array",
    "Function",
    "Map",
    "Set",
    "Promise",
    "RegExp",
    "Date",
    "Error",
    "Uint8Array",
    "URL",
];

static BY_NAME: LazyLock<FxHashMap<&str, Vec<Entry>>> = LazyLock::new(|| {
    let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for entry in COMMON_TYPES.into_iter().flat_map(|owner| library::members(owner, "")) {
        by_name.entry(entry.name).or_default().push(entry);
    }
    by_name
});

/// The common types' members that the name of an access may be. Where that is called, they must take its arguments.
pub fn fitting_entries(name: Code<'_>) -> impl Iterator<Item = Entry> {
    let call = name.parent().filter(|access| access.role() == Role::Callee).and_then(Code::parent);
    let arguments = call.and_then(|call| call.child_of_kind(Kind::Arguments));
    let entries = BY_NAME.get(name.value().as_str()).into_iter().flatten().copied();
    entries.filter(move |entry| arguments.is_none_or(|list| takes(entry, list)))
}

fn takes(entry: &Entry, arguments: Code) -> bool {
    let is_odd = arguments.first_child().is_some_and(|first| match entry.owner {
        "String" | "RegExp" => matches!(first.kind(), Kind::Object | Kind::Array),
        // The first argument of `call`, `apply` and `bind` becomes `this`.
        "Function" => matches!(first.kind(), Kind::String | Kind::Number),
        _ => false,
    });
    let is_counted = entry.takes(arguments.children().count())
        || arguments.child_of_kind(Kind::Spread).is_some();
    entry.kind == MemberKind::Method && is_counted && !is_odd
}

impl<'w> Rules<'w> {
    /// What an access or a call on an unknown receiver would give, if that is of a common type.
    pub fn guessed_type(&mut self, expression: Code<'w>) -> Option<Type<'w>> {
        let is_call = expression.kind() == Kind::Call;
        let access = if is_call { expression.first_child()? } else { expression };
        self.guess(access, |rules, member| match member {
            _ if is_call => rules.result_of(&member, None),
            // What is read and not called, as `options.filter`, is seldom a built-in method.
            Type::Builtin(..) => None,
            property => Some(property),
        })
    }

    /// What such a call would take as this argument.
    pub fn guessed_expectation(&mut self, argument: Code<'w>) -> Option<Type<'w>> {
        let (call, index) = argument_of(argument)?;
        self.guess(call.first_child()?, |rules, method| rules.parameter_type(&method, index))
    }

    /// `None` unless the entries agree.
    fn guess(
        &mut self,
        access: Code<'w>,
        read: impl Fn(&mut Self, Type<'w>) -> Option<Type<'w>>,
    ) -> Option<Type<'w>> {
        let name = access.child(Role::Property).filter(|_| access.kind() == Kind::Member)?;
        fitting_entries(name).next()?;
        if self.type_of(access.first_child()?).is_known() {
            return None;
        }
        // The methods of a typed array are named as an array's, and say less.
        let entries = fitting_entries(name).filter(|entry| entry.owner != "Uint8Array");
        let answer = |entry: Entry| {
            let member = self.read_type(entry.ty, &Names::Library(&[], None));
            read(self, member).unwrap_or(Type::Unknown)
        };
        Some(entries.map(answer).collect())
            .filter(|ty: &Type| ty.is_known() && ty.parts().len() == 1)
    }
}
