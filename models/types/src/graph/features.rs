//! The attributes of a node, as hashes. Names enter the graph only through this module.

use phog_semantic::{Code, Meaning, Type, is_local, resolve};
use phog_syntax::{Kind, Symbol, hash, mix, sub_words};

const WORDS_KEPT: usize = 4;

/// A hash whose two lowest bits tell what sort of attribute it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(pub u32);

#[derive(Clone, Default, PartialEq)]
pub(super) struct Features(pub Vec<Feature>);

#[derive(Clone, Copy)]
enum Sort {
    Structural,
    /// From a name that renaming a local leaves alone.
    Lexical,
    /// From the name of a parameter or local.
    Local,
}

impl Feature {
    /// Tells a later stage what an earlier one answered.
    pub fn answer(label: &str) -> Feature {
        Feature::new(Sort::Structural, "answer", hash(label))
    }

    pub fn is_local_name(self) -> bool {
        self.0 & 3 == Sort::Local as u32
    }

    pub fn is_structural(self) -> bool {
        self.0 & 3 == Sort::Structural as u32
    }

    fn new(sort: Sort, tag: &str, value: u32) -> Feature {
        Feature(mix(hash(tag).into(), value) as u32 & !3 | sort as u32)
    }
}

impl Features {
    pub fn add(&mut self, tag: &str, value: u32) {
        self.0.push(Feature::new(Sort::Structural, tag, value));
    }

    pub fn flag(&mut self, tag: &str, holds: bool) {
        if holds {
            self.add(tag, 0);
        }
    }

    /// A number, told apart up to 3 and then by its power of two.
    pub fn count(&mut self, tag: &str, count: usize) {
        self.add(tag, if count < 4 { count as u32 } else { 2 + count.min(16).ilog2() });
    }

    /// What the rules know of a type.
    pub fn fact(&mut self, tag: &str, ty: &Type) {
        let is_partial = ty.parts().contains(&Type::Unknown);
        let is_mixed = ty.is_known() && ty.sole_part().is_none();
        for part in ty.parts().iter().filter(|part| part.is_known() || !ty.is_known()) {
            let category = hash(part.category());
            self.add(tag, category);
            self.add(tag, combine(category, u32::from(is_partial) + 2 * u32::from(is_mixed)));
            if let Type::Library("Array" | "Promise" | "Set", _) = part {
                let element = part.argument(0);
                self.add(
                    tag,
                    combine(category, hash(element.sole_part().unwrap_or(&element).category())),
                );
            }
        }
    }

    /// A name as a whole, told apart by `detail`.
    pub fn name(&mut self, tag: &str, name: Option<Code>, detail: u32) {
        if let Some(name) = name {
            self.0.push(Feature::new(sort_of(name), tag, combine(name.value().0, detail)));
        }
    }

    /// A name as a whole and word by word.
    pub fn words(&mut self, tag: &str, name: Option<Code>) {
        if let Some(name) = name {
            self.add_words(sort_of(name), tag, name);
        }
    }

    /// The words of a field's name, even if a parameter property gives it.
    pub fn field_words(&mut self, tag: &str, name: Code) {
        self.add_words(Sort::Lexical, tag, name);
    }

    fn add_words(&mut self, sort: Sort, tag: &str, name: Code) {
        let text = name.value().as_str();
        let words: Vec<u32> = sub_words(text).collect();
        let shape = u32::from(text.ends_with('s'))
            + 2 * u32::from(text.trim_start_matches(['_', '#']).starts_with(char::is_uppercase));
        let ends = [(1, words.first()), (2, words.last())]
            .into_iter()
            .filter_map(|(end, word)| Some(combine(*word?, end)));
        let whole = words.iter().fold(3, |whole, &word| combine(whole, word));
        let values = words.iter().copied().take(WORDS_KEPT).chain(ends).chain([whole, shape]);
        self.0.extend(values.map(|value| Feature::new(sort, tag, value)));
    }

    /// Something worked out from a name, which is hidden wherever that name is.
    pub fn about(&mut self, tag: &str, name: Code, value: u32) {
        self.0.push(Feature::new(sort_of(name), tag, value));
    }

    /// Whether the robust tier would take the two for the same.
    pub fn is_like(&self, other: &Features) -> bool {
        let is_robust = |feature: &&Feature| !feature.is_local_name();
        self.0.iter().filter(is_robust).eq(other.0.iter().filter(is_robust))
    }
}

pub(super) fn combine(one: u32, other: u32) -> u32 {
    mix(one.into(), other) as u32
}

/// The name of a node, or nothing if that is a local's.
pub(super) fn lasting_name(node: Code) -> Symbol {
    node.name_node().filter(|&name| !is_local_name(name)).map_or(Symbol::NONE, Code::value)
}

pub(super) fn is_local_name(name: Code) -> bool {
    match name.kind() {
        Kind::Binding => is_local(name),
        Kind::Identifier => resolve(name, name.value(), Meaning::Value).is_some_and(is_local),
        _ => false,
    }
}

fn sort_of(name: Code) -> Sort {
    if is_local_name(name) { Sort::Local } else { Sort::Lexical }
}
