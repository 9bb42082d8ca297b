//! Which class, object or module an assignment or export adds a member to, as far as one file tells.

use phog_syntax::{Flags, Kind, NodeId, Role, Symbol, symbol};
use rustc_hash::FxHashMap;

use crate::{
    Code, Meaning, Module, argument_of, assigned_value, declaration_of, parameters, resolve,
    shapes::{accessed_name, accesses, argument, assignment_to, is_access, is_global},
};

const LONGEST_ALIAS_CHAIN: u32 = 6;

/// Whether a member belongs to a thing itself, or to the instances that `new` makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Own,
    Instances,
}

/// A class, function, object literal or namespace; the root stands for the module's exports.
pub type Owner<'w> = (Code<'w>, Side);

/// The members that are not declared in their owner's body.
#[derive(Default)]
pub(crate) struct Attached {
    members: FxHashMap<(NodeId, Side), Vec<(Symbol, NodeId)>>,
    /// Expressions whose members the owner has too: `export *`, `Object.assign` and `F.prototype = …`.
    mixins: FxHashMap<(NodeId, Side), Vec<NodeId>>,
    /// The right side of `module.exports = …`.
    pub exported_value: Option<NodeId>,
    pub classes: Vec<NodeId>,
}

impl Attached {
    pub fn new(module: &Module) -> Attached {
        let mut attached = Attached::default();
        for node in module.root().and_descendants() {
            attached.classes.extend(node.kind().is_class().then_some(node.id()));
            match node.kind() {
                Kind::Assign => attached.add_assignment(node),
                Kind::Export => attached.add_export(node),
                Kind::Call => attached.add_mixin_call(node),
                _ => None,
            };
        }
        attached
    }

    /// The names, each with the node that defines it.
    pub fn members(&self, (owner, side): Owner) -> &[(Symbol, NodeId)] {
        self.members.get(&(owner.id(), side)).map_or(&[], Vec::as_slice)
    }

    pub fn mixins(&self, (owner, side): Owner) -> &[NodeId] {
        self.mixins.get(&(owner.id(), side)).map_or(&[], Vec::as_slice)
    }

    fn add_member(&mut self, (owner, side): Owner, name: Symbol, definition: Code) {
        self.members.entry((owner.id(), side)).or_default().push((name, definition.id()));
    }

    fn add_mixin(&mut self, (owner, side): Owner, source: Code) {
        self.mixins.entry((owner.id(), side)).or_default().push(source.id());
    }

    fn add_assignment(&mut self, assignment: Code) -> Option<()> {
        let target = assignment.first_child()?;
        let name = accessed_name(target)?;
        if is_access(target, symbol!("module"), symbol!("exports")) {
            self.exported_value = Some(assignment.child(Role::Right)?.id());
        } else if name.value() == symbol!("prototype") {
            self.add_mixin(owner_of(target, 0)?, assignment.child(Role::Right)?);
        } else {
            self.add_member(owner_of(target.first_child()?, 0)?, name.value(), name);
        }
        Some(())
    }

    fn add_mixin_call(&mut self, call: Code) -> Option<()> {
        let callee = call.first_child()?;
        if is_access(callee, symbol!("Object"), symbol!("assign")) {
            let owner = owner_of(argument(call, 0)?, 0)?;
            call.child(Role::Arguments)?
                .children()
                .skip(1)
                .for_each(|source| self.add_mixin(owner, source));
        } else if accesses(callee, symbol!("inherits")) || is_global(callee, symbol!("inherits")) {
            self.add_mixin(
                (owner_of(argument(call, 0)?, 0)?.0, Side::Instances),
                argument(call, 1)?,
            );
        }
        Some(())
    }

    fn add_export(&mut self, export: Code) -> Option<()> {
        let owner = (
            export.ancestors().find(|node| node.kind() == Kind::Namespace).unwrap_or(export.to(0)),
            Side::Own,
        );
        let exported = export.children().find(|child| child.kind() != Kind::Decorator)?;
        match exported.kind() {
            _ if export.has(Flags::DEFAULT) => self.add_member(owner, symbol!("default"), exported),
            Kind::String => self.add_mixin(owner, exported),
            Kind::ExportClause => {
                for name in exported.children().filter_map(Code::last_child) {
                    self.add_member(owner, name.value(), name);
                }
            }
            Kind::NamespaceExport => {
                self.add_member(owner, exported.first_child()?.value(), exported)
            }
            Kind::Const | Kind::Let | Kind::Var => {
                let names = exported
                    .children()
                    .filter_map(Code::first_child)
                    .flat_map(Code::and_descendants);
                for binding in names.filter(|node| node.kind() == Kind::Binding) {
                    self.add_member(owner, binding.value(), binding);
                }
            }
            _ => self.add_member(owner, exported.name(), exported.child(Role::Name)?),
        }
        Some(())
    }
}

/// What `this` is at a node.
pub fn this_owner(at: Code<'_>) -> Option<Owner<'_>> {
    this_owner_within(at, 0)
}

/// The class, or constructor function, whose instances a definition gives a member.
pub fn defining_class(name: Code<'_>) -> Option<Code<'_>> {
    let parent = name.parent()?;
    let owner = match name.kind() {
        Kind::Key => member_owner(parent, 0),
        Kind::Binding if parent.kind() == Kind::Parameter && parent.has(Flags::FIELD) => {
            this_owner(name)
        }
        Kind::Property => assignment_to(parent).and_then(|_| owner_of(parent.first_child()?, 0)),
        _ => None,
    };
    owner.filter(|&(_, side)| side == Side::Instances).map(|(class, _)| class)
}

fn this_owner_within(at: Code<'_>, hops: u32) -> Option<Owner<'_>> {
    use Kind::*;
    let binder = at.ancestors().find(|node| {
        matches!(node.kind(), Method | Field | StaticBlock | Function | FunctionDeclaration)
    })?;
    if !matches!(binder.kind(), Function | FunctionDeclaration) {
        return member_owner(binder, hops);
    }
    let holder = binder.wrapped().parent()?;
    match holder.kind() {
        Pair => member_owner(holder, hops),
        // A callback's `this` is whatever its caller makes it.
        Arguments => None,
        Assign => {
            let target = holder.first_child()?;
            let is_method = accessed_name(target)
                .is_some_and(|name| !name.value().as_str().starts_with(char::is_uppercase))
                && !is_access(target, symbol!("module"), symbol!("exports"));
            if is_method {
                owner_of(target.first_child()?, hops + 1)
            } else {
                Some((binder, Side::Instances))
            }
        }
        _ => Some((binder, Side::Instances)),
    }
}

/// The owner of a member of a class body or object literal.
fn member_owner(member: Code<'_>, hops: u32) -> Option<Owner<'_>> {
    let body = member.parent()?;
    match body.kind() {
        Kind::ClassBody if member.has(Flags::STATIC) || member.kind() == Kind::StaticBlock => {
            Some((body.parent()?, Side::Own))
        }
        Kind::ClassBody => Some((body.parent()?, Side::Instances)),
        Kind::Object => {
            let target = match argument_of(body) {
                Some((call, 1..)) => argument(call, 0),
                _ => body.parent_if(Kind::Assign).and_then(Code::first_child),
            };
            let prototype = target.filter(|&target| accesses(target, symbol!("prototype")));
            prototype
                .and_then(|prototype| owner_of(prototype, hops + 1))
                .or(Some((body, Side::Own)))
        }
        _ => None,
    }
}

fn owner_of(expression: Code<'_>, hops: u32) -> Option<Owner<'_>> {
    if hops > LONGEST_ALIAS_CHAIN {
        return None;
    }
    let expression = expression.unwrapped();
    let exports = Some((expression.to(0), Side::Own));
    match expression.kind() {
        Kind::This => this_owner_within(expression, hops),
        Kind::Object
        | Kind::Function
        | Kind::FunctionDeclaration
        | Kind::Arrow
        | Kind::Class
        | Kind::ClassDeclaration => Some((expression, Side::Own)),
        Kind::Member if is_access(expression, symbol!("module"), symbol!("exports")) => exports,
        Kind::Member if expression.name() == symbol!("prototype") => {
            Some((owner_of(expression.first_child()?, hops + 1)?.0, Side::Instances))
        }
        // The second form is how a compiled enum or namespace is made: `E || (E = {})`.
        Kind::Assign | Kind::Binary => owner_of(expression.last_child()?, hops + 1),
        Kind::Identifier => match resolve(expression, expression.value(), Meaning::Value) {
            Some(binding) => {
                owner_of(immediate_argument(binding).or_else(|| assigned_value(binding))?, hops + 1)
            }
            None => exports.filter(|_| expression.value() == symbol!("exports")),
        },
        _ => None,
    }
}

/// What a function that is called where it stands gets for a parameter.
fn immediate_argument(binding: Code<'_>) -> Option<Code<'_>> {
    let parameter = Some(declaration_of(binding))
        .filter(|declaration| declaration.kind() == Kind::Parameter)?;
    let function = parameter.ancestors().nth(1)?;
    let callee = Some(function.wrapped()).filter(|callee| callee.role() == Role::Callee)?;
    argument(callee.parent()?, parameters(function).position(|other| other == parameter)?)
}
