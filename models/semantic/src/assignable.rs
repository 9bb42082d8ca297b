//! Whether a value of one type may stand where another is asked for.

use crate::{Rules, Type};

impl<'w> Rules<'w> {
    /// `given` is no union. Object types are taken to fit each other, since the rules know too little of them.
    pub fn is_assignable(&mut self, given: &Type<'w>, wanted: &Type<'w>) -> bool {
        let given = &given.parts()[0];
        wanted.parts().iter().any(|wanted| match (given, wanted) {
            (Type::Primitive(_), _) | (_, Type::Primitive(_)) => given == wanted,
            (_, Type::Shape(_) | Type::Documented(..) | Type::Library("Object" | "Record", _)) => {
                true
            }
            (Type::Library("Array", _), Type::Library("Array", _)) => {
                let (elements, wanted) = (given.argument(0), wanted.argument(0));
                !wanted.is_known()
                    || elements
                        .parts()
                        .iter()
                        .all(|element| !element.is_known() || self.is_assignable(element, &wanted))
            }
            (Type::Class(_), Type::Library("Function", _)) => false,
            (Type::Library(one, _), Type::Library(other, _)) if one == other => true,
            (Type::Library(..), Type::Library(..)) => {
                self.library_bases(given).iter().any(|base| self.is_assignable(base, wanted))
            }
            (&Type::Instance(class), _) => {
                let inherits = |rules: &mut Self| {
                    let base = rules.base_of(class)?;
                    let instance = rules.instance_of(&base);
                    Some(instance.parts().iter().any(|base| rules.is_assignable(base, wanted)))
                };
                given == wanted || self.step(inherits).flatten().unwrap_or(false)
            }
            _ => given.category() == "Function" && wanted.category() == "Function",
        })
    }
}
