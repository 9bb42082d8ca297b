//! The members of a type, inherited ones included.

use phog_syntax::{Flags, Kind, Role, Symbol, symbol};
use smallvec::SmallVec;

use crate::{
    Code, Meaning, Rules, Side, Type, assigned_value, library,
    owners::Owner,
    parameters, resolve,
    ty::Bindings,
    type_text::{Names, documented_members},
};

const DEFINITIONS_READ: usize = 5;
const MOST_OWNERS: usize = 400;
/// In nodes. Such a body is searched faster than its file's table is built.
const SMALL_BODY: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    Method,
    Property,
    Class,
}

/// One definition of a member. A member that is assigned in several places has several.
#[derive(Clone, Copy)]
pub struct Member<'w> {
    pub name: Symbol,
    pub kind: MemberKind,
    /// The name where it is defined, or the value of a default export; `None` for a built-in member, or one of JSDoc.
    pub definition: Option<Code<'w>>,
    /// How many steps of inheritance away it is.
    pub distance: u32,
}

pub struct Members<'w> {
    pub list: Vec<Member<'w>>,
    /// Whether the type, and all that it takes members from, is known.
    pub is_whole: bool,
}

/// A walk over a type and all that it takes members from.
struct Search<'w> {
    wanted: Option<Symbol>,
    found: Vec<Member<'w>>,
    seen: Vec<Owner<'w>>,
    met_unknown: bool,
    /// The built-in types reached, whose members may depend on their type arguments.
    libraries: Vec<(Type<'w>, u32)>,
    /// The types of what was found in JSDoc, each with where its names are looked up.
    documented: Vec<(&'w str, Code<'w>)>,
    bindings: Bindings<'w>,
}

impl<'w> Rules<'w> {
    pub fn members(&mut self, ty: &Type<'w>) -> Members<'w> {
        let Search { mut found, mut libraries, mut met_unknown, .. } = self.search(ty, None);
        // Such a value is nearly always of some subtype.
        met_unknown |= matches!(ty.sole_part(), Some(Type::Library("Element" | "EventTarget", _)));
        while let Some((ty, distance)) = libraries.pop() {
            let Type::Library(owner, _) = ty else { continue };
            let member = |entry: library::Entry| Member {
                name: Symbol::new(entry.name),
                kind: entry.kind,
                definition: None,
                distance,
            };
            found.extend(library::members(owner, "").map(member));
            met_unknown |= library::entries(owner, library::ANY_KEY).next().is_some();
            libraries.extend(self.library_bases(&ty).into_iter().map(|base| (base, distance + 1)));
        }
        Members { is_whole: !met_unknown && !found.is_empty(), list: found }
    }

    /// The definitions of one member in the user's code.
    pub fn members_named(&mut self, ty: &Type<'w>, name: Symbol) -> Vec<Member<'w>> {
        self.search(ty, Some(name)).found
    }

    pub fn has_member(&mut self, ty: &Type<'w>, name: Symbol) -> bool {
        let search = self.search(ty, Some(name));
        !search.found.is_empty()
            || search
                .libraries
                .iter()
                .any(|(library, _)| self.library_member(library, name.as_str()).is_some())
    }

    pub fn member_type(&mut self, ty: &Type<'w>, name: Symbol) -> Type<'w> {
        match *ty {
            Type::Never => return Type::Never,
            Type::Class(class) | Type::Function(class) if name == symbol!("prototype") => {
                return Type::Instance(class);
            }
            Type::Instance(class) if name == symbol!("constructor") => return self.type_of(class),
            _ => {}
        }
        let mut search = self.search(ty, Some(name));
        self.under(std::mem::take(&mut search.bindings), |rules| rules.found_type(ty, name, search))
    }

    fn found_type(&mut self, ty: &Type<'w>, name: Symbol, search: Search<'w>) -> Type<'w> {
        let Search { found, libraries, documented, .. } = search;
        if let Some(&(text, at)) = documented.first() {
            return self.read_type(text, &Names::Scope(at));
        }
        let definitions =
            || found.iter().filter_map(|member| member.definition).take(DEFINITIONS_READ);
        if let Some(written) =
            definitions().find_map(|definition| self.declared_member_type(definition))
        {
            return written;
        }
        let defined = definitions().map(|definition| match definition.role() {
            Role::Index => self.definition_type(definition),
            _ => self.type_of(definition),
        });
        let defined: Type = defined.collect();
        let built_in = libraries.iter().filter_map(|(library, _)| {
            self.library_member(library, name.as_str())
                .or_else(|| self.library_member(library, library::ANY_KEY))
        });
        let joined = defined
            .join(built_in.collect())
            .join(if ty.parts().contains(&Type::Unknown) { Type::Unknown } else { Type::Never });
        // A member that is only ever cleared here is set somewhere out of sight.
        if joined == Type::Void || joined == Type::Never && found.len() < 2 {
            Type::Unknown
        } else {
            joined
        }
    }

    /// The class that a class extends.
    pub fn base_of(&mut self, class: Code<'w>) -> Option<Type<'w>> {
        Some(self.type_of(class.child_of_kind(Kind::Extends)?.first_child()?))
    }

    /// The function that runs when a value of this type is called or constructed.
    pub fn function_of(&mut self, callee: &Type<'w>) -> Option<Code<'w>> {
        match *callee
            .parts()
            .iter()
            .find(|part| matches!(part, Type::Function(_) | Type::Class(_)))?
        {
            Type::Class(class) => {
                let own = class.child(Role::Body)?.children().find(|member| {
                    member.kind() == Kind::Method && member.name() == symbol!("constructor")
                });
                own.or_else(|| {
                    self.step(|rules| {
                        rules.base_of(class).and_then(|base| rules.function_of(&base))
                    })?
                })
            }
            Type::Function(function) => Some(function),
            _ => None,
        }
    }

    /// A built-in type's own or inherited member, with the type that defines it.
    pub(crate) fn library_entry(
        &mut self,
        ty: &Type<'w>,
        name: &str,
    ) -> Option<(library::Entry, Type<'w>)> {
        let owner = match ty {
            Type::Library(owner, _) => owner,
            Type::Primitive(primitive) => primitive.wrapper(),
            _ => return None,
        };
        match library::entries(owner, name).next() {
            Some(entry) => Some((entry, ty.clone())),
            None => self.library_bases(ty).iter().find_map(|base| self.library_entry(base, name)),
        }
    }

    pub(crate) fn library_member(&mut self, ty: &Type<'w>, name: &str) -> Option<Type<'w>> {
        let (entry, owner) = self.library_entry(ty, name)?;
        let arguments = if let Type::Library(_, arguments) = &owner { &**arguments } else { &[] };
        Some(if entry.ty.ends_with("=>this") {
            Type::Builtin("()=>$0", [ty.clone()].into())
        } else {
            self.read_type(entry.ty, &Names::Library(arguments, None))
        })
    }

    pub(crate) fn library_bases(&mut self, ty: &Type<'w>) -> Vec<Type<'w>> {
        let Type::Library(owner, arguments) = ty else { return Vec::new() };
        library::entries(owner, ":extends")
            .map(|entry| self.read_type(entry.ty, &Names::Library(arguments, None)))
            .filter(|base| base != ty)
            .collect()
    }

    fn search(&mut self, ty: &Type<'w>, wanted: Option<Symbol>) -> Search<'w> {
        let mut search = Search {
            wanted,
            found: Vec::new(),
            seen: Vec::new(),
            met_unknown: false,
            libraries: Vec::new(),
            documented: Vec::new(),
            bindings: Bindings::new(),
        };
        self.search_type(ty, 0, &mut search);
        search
    }

    fn search_type(&mut self, ty: &Type<'w>, distance: u32, search: &mut Search<'w>) {
        search.bindings.extend_from_slice(ty.bindings());
        for part in ty.parts() {
            match *part {
                Type::Documented(text, at) => {
                    search.met_unknown |= documented_members(text).any(|entry| entry.is_none());
                    for (name, ty) in documented_members(text).flatten() {
                        let name = Symbol::new(name);
                        if search.wanted.is_none_or(|wanted| wanted == name) {
                            search.found.push(Member {
                                name,
                                kind: MemberKind::Property,
                                definition: None,
                                distance,
                            });
                            search.documented.push((ty, at));
                        }
                    }
                }
                Type::Instance(class) => {
                    self.search_owner((class, Side::Instances), distance, search)
                }
                Type::Shape(owner) | Type::Class(owner) => {
                    self.search_owner((owner, Side::Own), distance, search)
                }
                Type::Function(function) => {
                    self.search_owner((function, Side::Own), distance, search);
                    search.libraries.push((Type::library("Function"), distance + 1));
                }
                Type::Builtin(..) => search.libraries.push((Type::library("Function"), distance)),
                Type::Primitive(primitive) => {
                    search.libraries.push((Type::library(primitive.wrapper()), distance))
                }
                // The first two say no more than that the value is no primitive.
                Type::Library("Object" | "Record", _) | Type::Unknown => search.met_unknown = true,
                Type::Library(..) => search.libraries.push((part.clone(), distance)),
                _ => {}
            }
        }
    }

    fn search_owner(&mut self, owner: Owner<'w>, distance: u32, search: &mut Search<'w>) {
        if search.seen.len() > MOST_OWNERS || search.seen.contains(&owner) {
            return;
        }
        search.seen.push(owner);
        let (node, side) = owner;
        let attached = node.owner().attached();
        let body = node.child(Role::Body).filter(|_| {
            node.kind().is_class() || matches!(node.kind(), Kind::Interface | Kind::Enum)
        });
        let body = body
            .or(Some(node).filter(|node| matches!(node.kind(), Kind::Object | Kind::ObjectType)));
        let before = search.found.len();

        let entries: SmallVec<[Code; 2]> = match (body, search.wanted) {
            (Some(body), Some(name)) if body.subtree().len() > SMALL_BODY => {
                body.owner().entries_named(body, name).collect()
            }
            _ => body.into_iter().flat_map(Code::children).collect(),
        };
        let declared = entries
            .into_iter()
            .flat_map(|member| self.declared_names(member, node.kind().is_class().then_some(side)));
        let assigned = attached.members(owner).iter().map(|&(name, id)| (name, node.to(id)));
        for (name, definition) in declared.map(|name| (name.value(), name)).chain(assigned) {
            if search.wanted.is_none_or(|wanted| wanted == name) {
                search.found.push(Member {
                    name,
                    kind: kind_of(definition),
                    definition: Some(definition),
                    distance,
                });
            }
        }
        // A declaration hides what it would inherit. A mere assignment may be to an inherited member.
        let is_declared =
            |member: &Member| member.definition.is_some_and(|name| name.kind() != Kind::Property);
        if search.wanted.is_some() && search.found[before..].iter().any(is_declared) {
            return;
        }

        let spreads = body
            .filter(|body| body.kind() == Kind::Object)
            .into_iter()
            .flat_map(Code::children)
            .filter(|member| member.kind() == Kind::Spread)
            .filter_map(Code::first_child);
        let mixins = attached.mixins(owner).iter().map(|&id| node.to(id));
        let bases = node
            .child_of_kind(Kind::Extends)
            .into_iter()
            .flat_map(Code::children)
            .filter(|base| base.kind() != Kind::TypeArguments);
        for (source, step) in
            spreads.chain(mixins).map(|source| (source, 0)).chain(bases.map(|base| (base, 1)))
        {
            let ty = if node.kind() == Kind::Interface {
                self.denoted_type(source)
            } else {
                self.type_of(source)
            };
            let is_constructor = step == 1 || matches!(ty, Type::Class(_) | Type::Function(_));
            let ty =
                if side == Side::Instances && is_constructor { self.instance_of(&ty) } else { ty };
            let ty = match source.parent_if(Kind::Extends).filter(|_| node.kind().is_class()) {
                Some(clause) => self.applied(ty, clause),
                None => ty,
            };
            self.search_type(&ty, distance + step, search);
        }
    }

    /// The names that one entry of a body declares, on the given side if the body is a class's.
    fn declared_names(
        &self,
        member: Code<'w>,
        side: Option<Side>,
    ) -> impl Iterator<Item = Code<'w>> + use<'w> {
        let is_here = side.is_none_or(|side| member.has(Flags::STATIC) == (side == Side::Own));
        let is_shown =
            member.kind() != Kind::Signature || side.is_none() || self.revealed.shows(member);
        let name = if member.kind() == Kind::Key { Some(member) } else { member.child(Role::Name) };
        let name = name
            .filter(|name| is_here && is_shown && matches!(name.kind(), Kind::Key | Kind::String));
        let is_constructor =
            side.is_some() && name.is_some_and(|name| name.value() == symbol!("constructor"));
        let fields = is_constructor.then(|| {
            parameters(member)
                .filter(|parameter| parameter.has(Flags::FIELD))
                .filter_map(|field| field.child(Role::Name))
        });
        name.filter(|_| !is_constructor).into_iter().chain(fields.into_iter().flatten())
    }
}

fn kind_of(definition: Code) -> MemberKind {
    let value =
        assigned_value(definition).or(definition.parent()).map_or(definition, Code::unwrapped);
    // As in `module.exports = { connect }`.
    let named =
        (value.kind() == Kind::Identifier).then(|| resolve(value, value.value(), Meaning::Value));
    let value = named.flatten().and_then(assigned_value).unwrap_or(value);
    match value.kind() {
        _ if value.has(Flags::GETTER) || value.has(Flags::SETTER) => MemberKind::Property,
        kind if kind.is_function() || kind == Kind::Signature => MemberKind::Method,
        kind if kind.is_class() => MemberKind::Class,
        _ => MemberKind::Property,
    }
}
