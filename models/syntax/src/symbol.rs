//! Interned names, and the stable hashing that model files depend on.

use std::{fmt, sync::LazyLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

static NAMES: LazyLock<DashMap<u32, &'static str, FxBuildHasher>> = LazyLock::new(DashMap::default);

/// Stands for the word at the cursor. Without it, `user.` takes the next line's first word as its property, and a
/// name that starts like a keyword parses as one. With it, the tree stays the same while that word is typed.
pub const PLACEHOLDER: &str = "$phog";

/// A name, operator or short literal.
///
/// Its number is the [`hash`] of its text, so model files can hold symbols and be read in place.
/// A text whose hash is taken gets the next free number: equal symbols always mean equal texts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

/// The symbol of a string literal, interned once per call site.
#[macro_export]
macro_rules! symbol {
    ($text:literal) => {{
        static SYMBOL: std::sync::LazyLock<$crate::Symbol> =
            std::sync::LazyLock::new(|| $crate::Symbol::new($text));
        *SYMBOL
    }};
}

impl Symbol {
    pub const NONE: Symbol = Symbol(0);

    pub fn new(text: &str) -> Symbol {
        let mut number = hash(text);
        loop {
            let known = NAMES.get(&number).map(|name| *name);
            let name = known.unwrap_or_else(|| {
                *NAMES.entry(number).or_insert_with(|| String::leak(text.into()))
            });
            if name == text {
                return Symbol(number);
            }
            number = number.checked_add(1).unwrap_or(1);
        }
    }

    /// Empty for [`Symbol::NONE`], and for a number that nothing has interned.
    pub fn as_str(self) -> &'static str {
        NAMES.get(&self.0).map_or("", |name| *name)
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self != Symbol::NONE
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// FNV-1a, never zero. Model files depend on its values.
pub const fn hash(text: &str) -> u32 {
    let bytes = text.as_bytes();
    let mut hash = 0x811c_9dc5_u32;
    let mut at = 0;
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    if hash == 0 { 1 } else { hash }
}

/// Extends the hash of a sequence by one value. Model files depend on its values.
#[inline]
pub const fn mix(sequence: u64, value: u32) -> u64 {
    let product = (sequence.rotate_left(23) ^ value as u64 ^ 0x2545_f491_4f6c_dd1d)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

pub fn is_word_char(char: char) -> bool {
    char.is_alphanumeric() || matches!(char, '_' | '$' | '#')
}

/// The hashes of the lower-cased words of a name: `parseHTTP_date2` has `parse`, `http` and `date`.
pub fn sub_words(name: &str) -> impl Iterator<Item = u32> {
    let bytes = name.as_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_letter)?;
        let starts_word = |at: usize| {
            let lower_beside = bytes[at - 1].is_ascii_lowercase()
                || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            bytes[at].is_ascii_uppercase() && lower_beside
        };
        end = (start + 1..bytes.len())
            .find(|&at| !is_letter(&bytes[at]) || starts_word(at))
            .unwrap_or(bytes.len());
        Some(
            bytes[start..end]
                .iter()
                .fold(0, |word, byte| mix(word, byte.to_ascii_lowercase().into()))
                as u32,
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_texts_get_their_own_symbols() {
        assert_eq!(hash("costarring"), hash("liquid"));
        let (first, second) = (Symbol::new("costarring"), Symbol::new("liquid"));
        assert_ne!(first, second);
        assert_eq!((first.as_str(), second.as_str()), ("costarring", "liquid"));
    }

    #[test]
    fn names_split_at_case_and_punctuation() {
        let words = |name| sub_words(name).collect::<Vec<_>>();
        assert_eq!(words("parseHTTPDate2"), words("parse_http_date"));
        assert_eq!(words("#_max$Size").len(), 2);
        assert!(words("_$1").is_empty());
    }
}
