//! The words that the rules know for a hole that is no plain name: keys, strings and the names of tags.

use phog_semantic::{
    Code, Member, MemberKind, Members, Rules, Type, argument_of, dom, extension_at_run_time,
    is_specifier, parameters, references, this_owner, used_members,
};
use phog_syntax::{Flags, Kind, Role, Symbol};

/// Those of the attributes below that an element has as properties, in whatever case, are offered in its tag.
const ATTRIBUTES: &str = "accept action alt autoComplete autoFocus autoPlay checked className cols colSpan controls \
    defaultChecked defaultValue disabled download draggable height hidden href htmlFor id loading loop max maxLength method \
    min minLength multiple name onBlur onChange onClick onFocus onInput onKeyDown onKeyUp onMouseDown onMouseEnter \
    onMouseLeave onMouseUp onSubmit pattern placeholder readOnly rel required role rows rowSpan selected src srcSet step \
    style tabIndex target title type value width";

/// A private member can only be named inside its class, and a protected one also on a subclass's `this`.
pub(super) fn is_reachable(member: &Member, hole: Code) -> bool {
    let Some(entry) = member.definition.and_then(Code::parent) else { return true };
    let is_inside = || {
        let class = entry.ancestors().find(|outer| outer.kind().is_class());
        hole.ancestors().any(|outer| Some(outer) == class)
    };
    let is_inherited = hole
        .previous_sibling()
        .is_none_or(|receiver| matches!(receiver.kind(), Kind::This | Kind::Super));
    let is_hidden = member.name.as_str().starts_with('#')
        || entry.has(Flags::PRIVATE)
        || entry.has(Flags::PROTECTED) && !is_inherited;
    !is_hidden || is_inside()
}

/// Those of the type that the object, pattern, import or tag around a key is to have, and those that its function takes.
pub(super) fn keys<'q>(rules: &mut Rules<'q>, key: Code<'q>) -> (Type<'q>, Members<'q>) {
    let owner = keyed_type(rules, key).unwrap_or(Type::Unknown);
    let mut members = rules.members(&owner);
    members.list.extend(unpacked_keys(rules, key).unwrap_or_default());
    members.list.extend(attributes(rules, key).unwrap_or_default());
    (owner, members)
}

pub(super) fn sibling_keys(key: Code<'_>) -> Vec<Code<'_>> {
    let entries = key.ancestors().nth(1).into_iter().flat_map(Code::children);
    entries.filter_map(|entry| entry.child_of_kind(Kind::Key)).collect()
}

/// The paths of modules, the members for `a["…"]`, the names of events, or the literals of a written type.
pub(super) fn strings<'q>(rules: &mut Rules<'q>, string: Code<'q>, typed: &str) -> Members<'q> {
    let whole = |names: Vec<&str>| Members {
        is_whole: !names.is_empty(),
        list: names.into_iter().map(word).collect(),
    };
    if is_specifier(string) {
        return whole(paths(rules, string, typed).iter().map(String::as_str).collect());
    } else if let Some(object) = string.previous_sibling().filter(|_| string.role() == Role::Index)
    {
        let object = rules.type_of(object);
        return Members { is_whole: false, ..rules.members(&object) };
    } else if argument_of(string)
        .is_some_and(|(call, index)| index == 0 && dom::takes_event_name(call))
    {
        return Members { is_whole: false, ..rules.members(&Type::library(dom::EVENTS)) };
    }
    let print = match counterpart(string) {
        Some(other) => rules.fine_print(other),
        None => rules.expected_fine_print(string),
    };
    whole(print.literals)
}

pub(super) fn tags<'q>(rules: &mut Rules<'q>) -> Members<'q> {
    Members { is_whole: false, ..rules.members(&Type::library(dom::TAGS)) }
}

/// The module that `export { … } from` reads from, if the name is one of that list.
pub(super) fn re_exported<'q>(rules: &mut Rules<'q>, name: Code<'q>) -> Option<Type<'q>> {
    let export = name.parent_if(Kind::ExportSpecifier)?.ancestors().nth(1)?;
    Some(rules.imported(export.child(Role::Source)?))
}

/// The parameter that an argument, or a JSX tag's attributes, go to.
pub(super) fn receiving_parameter<'q>(rules: &mut Rules<'q>, value: Code<'q>) -> Option<Code<'q>> {
    let (call, index) = if value.kind() == Kind::JsxTag { (value, 0) } else { argument_of(value)? };
    let callee = rules.type_of(call.first_child()?);
    parameters(rules.function_of(&callee)?).nth(index)
}

/// What an expression is assigned to or compared with.
pub(super) fn counterpart(expression: Code<'_>) -> Option<Code<'_>> {
    let parent = expression.parent()?;
    match parent.kind() {
        Kind::Case if expression.role() == Role::Value => {
            Some(parent.ancestors().nth(1)?.first_child()?.unwrapped())
        }
        Kind::Assign | Kind::Binary
            if expression.role() == Role::Right && parent.value().as_str() != "&&" =>
        {
            parent.first_child()
        }
        _ => None,
    }
}

fn word<'q>(text: &str) -> Member<'q> {
    Member { name: Symbol::new(text), kind: MemberKind::Property, definition: None, distance: 0 }
}

fn keyed_type<'q>(rules: &mut Rules<'q>, key: Code<'q>) -> Option<Type<'q>> {
    let holder = key.ancestors().nth(1)?;
    match holder.kind() {
        Kind::Object => rules.expected_type(holder),
        Kind::ObjectPattern => rules.unpacked_type(holder),
        Kind::NamedImports => Some(rules.imported(holder.ancestors().nth(1)?.child(Role::Source)?)),
        Kind::ClassBody => rules.base_of(this_owner(key)?.0).map(|base| rules.instance_of(&base)),
        Kind::JsxTag => {
            let parameter = receiving_parameter(rules, holder)?;
            rules.declared_type(parameter)
        }
        _ => None,
    }
}

/// The keys that the function which gets this object, or these attributes, takes from it.
fn unpacked_keys<'q>(rules: &mut Rules<'q>, key: Code<'q>) -> Option<Vec<Member<'q>>> {
    let target = receiving_parameter(rules, key.ancestors().nth(1)?)?.child(Role::Name)?;
    let names = match target.kind() {
        Kind::Binding => used_members(&references(target)),
        _ => target.children().filter_map(|pair| pair.child_of_kind(Kind::Key)).collect(),
    };
    let member = |name: Code<'q>| Member { definition: Some(name), ..word(name.value().as_str()) };
    Some(names.into_iter().map(member).collect())
}

fn attributes<'q>(rules: &mut Rules<'q>, key: Code<'q>) -> Option<Vec<Member<'q>>> {
    let element = rules.element_named(key.parent_if(Kind::JsxAttribute)?.parent()?.name())?;
    let properties: Vec<_> =
        rules.members(&element).list.iter().map(|member| member.name.as_str()).collect();
    let is_property =
        |attribute: &&str| properties.iter().any(|name| name.eq_ignore_ascii_case(attribute));
    Some(ATTRIBUTES.split_whitespace().filter(is_property).map(word).collect())
}

/// Files get their extensions where the dot is typed, or the file's other relative imports have theirs.
fn paths<'q>(rules: &mut Rules<'q>, specifier: Code<'q>, typed: &str) -> Vec<String> {
    let strings = specifier
        .to(0)
        .and_descendants()
        .filter(|&node| node.kind() == Kind::String && node != specifier);
    let mut others = strings.filter(|&node| is_specifier(node)).map(|node| node.value().as_str());
    let world = rules.world;
    let is_in_extension = typed.rsplit_once('.').is_some_and(|(stem, rest)| {
        !rest.contains('/') && stem.contains('/') && world.imported(world.current, stem).is_some()
    });
    let has_extension = is_in_extension
        || others.any(|other| {
            other.starts_with('.')
                && [".js", ".mjs", ".cjs", ".jsx"].iter().any(|end| other.ends_with(end))
        });
    let spell = |(path, is_folder): (String, bool)| match (is_folder, has_extension) {
        (false, true) => {
            let module = world.imported(world.current, &path);
            path + module.map_or(".js", |module| extension_at_run_time(module.path()))
        }
        (true, false) if world.imported(world.current, &path).is_some() => path,
        (true, _) => path + "/",
        (false, false) => path,
    };
    world.specifiers_beside(typed).into_iter().map(spell).collect()
}
