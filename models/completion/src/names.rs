//! The texts of the shipped labels, found by symbol or by first letters.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use phog_store::{ModelError, ModelFile, ModelWriter};
use phog_syntax::Symbol;

#[derive(Clone, Default)]
pub struct Names {
    text: &'static str,
    by_text: Cow<'static, [Name]>,
    by_symbol: Cow<'static, [Name]>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Name {
    symbol: u32,
    start: u32,
    end: u32,
}

impl Names {
    pub fn new(symbols: impl IntoIterator<Item = Symbol>) -> Names {
        let mut sorted: Vec<_> = symbols
            .into_iter()
            .map(|symbol| (symbol.as_str(), symbol))
            .filter(|(text, _)| !text.is_empty())
            .collect();
        sorted.sort_unstable();
        sorted.dedup();
        let mut text = String::new();
        let append = |(name, symbol): (&str, Symbol)| {
            text.push_str(name);
            Name {
                symbol: symbol.0,
                start: (text.len() - name.len()) as u32,
                end: text.len() as u32,
            }
        };
        let by_text: Vec<_> = sorted.into_iter().map(append).collect();
        let mut by_symbol = by_text.clone();
        by_symbol.sort_unstable_by_key(|name| name.symbol);
        Names { text: text.leak(), by_text: by_text.into(), by_symbol: by_symbol.into() }
    }

    pub fn text(&self, symbol: Symbol) -> Option<&'static str> {
        phog_store::find_hash(&self.by_symbol, symbol.0, |name| name.symbol)
            .map(|at| self.text_of(&self.by_symbol[at]))
    }

    pub fn starting_with<'a>(
        &'a self,
        prefix: &'a str,
    ) -> impl Iterator<Item = (Symbol, &'static str)> + 'a {
        let from =
            &self.by_text[self.by_text.partition_point(|name| self.text_of(name) < prefix)..];
        from.iter()
            .map(|name| (Symbol(name.symbol), self.text_of(name)))
            .take_while(move |(_, text)| text.starts_with(prefix))
    }

    pub(crate) fn read(file: &ModelFile) -> Result<Names, ModelError> {
        Ok(Names {
            text: file.text("names")?,
            by_text: file.section("names by text")?.into(),
            by_symbol: file.section("names by symbol")?.into(),
        })
    }

    pub(crate) fn write(&self, writer: &mut ModelWriter) {
        writer.section("names", self.text.as_bytes());
        writer.section("names by text", &self.by_text);
        writer.section("names by symbol", &self.by_symbol);
    }

    fn text_of(&self, name: &Name) -> &'static str {
        self.text.get(name.start as usize..name.end as usize).unwrap_or_default()
    }
}
