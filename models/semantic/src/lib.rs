//! What names mean: scopes, modules, members and call sites, and the types that follow from them by rule.
//!
//! Nothing here is learned. Only [`sources`] and [`budget`] touch the disk.

mod assignable;
pub mod budget;
mod built_ins;
mod callers;
mod declarations;
pub mod dom;
mod expressions;
mod fine_print;
mod generics;
mod guesses;
mod imports;
pub mod library;
mod members;
mod module;
mod owners;
mod paths;
mod rules;
mod scopes;
mod shapes;
pub mod sources;
mod ty;
mod type_text;
mod workspace;
mod written;

pub use built_ins::{COMMON_TYPES, fitting_entries};
pub use callers::{CallSite, Certainty};
pub use fine_print::FinePrint;
pub use guesses::{used_members, uses_of};
pub use members::{Member, MemberKind, Members};
pub use module::{Code, Module};
pub use owners::{Side, defining_class, this_owner};
pub use paths::{Aliases, extension_at_run_time};
pub use rules::{Revealed, Rules};
pub use scopes::{
    Declaration, Meaning, declaration_of, is_local, is_parameter, references, resolve,
};
pub use shapes::{
    accessed_name, argument, argument_of, assigned_value, assignment_to, function_name,
    is_specifier, parameter_position, parameters, returned_values,
};
pub use ty::{Primitive, Type};
pub use workspace::{Indexed, Workspace, World};
pub use written::{Written, doc_holders, has_function_type, written_type};
