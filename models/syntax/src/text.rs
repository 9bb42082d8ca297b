//! Source text, and conversion between byte offsets and editors' positions.

use std::ops::Range;

/// The unit in which a position counts the characters of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

/// A zero-based line and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Where each line starts. As in LSP, a line ends with `\n`, `\r\n` or `\r`, and nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineIndex(Vec<u32>);

#[derive(Clone, Debug)]
pub struct Text {
    string: String,
    lines: LineIndex,
}

impl Encoding {
    fn width(self, char: char) -> u32 {
        match self {
            Encoding::Utf8 => char.len_utf8() as u32,
            Encoding::Utf16 => char.len_utf16() as u32,
            Encoding::Utf32 => 1,
        }
    }
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        LineIndex(std::iter::once(0).chain(starts_after(text, 0..text.len())).collect())
    }

    /// Takes in that `old` was replaced. `text` is the result, and has the replacement at `new`.
    pub(crate) fn edit(&mut self, old: Range<usize>, new: Range<usize>, text: &str) {
        // The character before may be a `\r` that gains or loses its `\n`.
        let first = self.0.partition_point(|&start| (start as usize) < old.start.max(1));
        let past = self.0.partition_point(|&start| start as usize <= old.end);
        let more = (new.len() as u32).wrapping_sub(old.len() as u32);
        self.0[past..].iter_mut().for_each(|start| *start = start.wrapping_add(more));
        let starts = starts_after(text, new.start.saturating_sub(1)..new.end);
        self.0.splice(first..past, starts.map(|start| start + old.start as u32 - new.start as u32));
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32 - 1
    }
}

/// The starts of the lines whose line ends lie in `range`.
fn starts_after(text: &str, range: Range<usize>) -> impl Iterator<Item = u32> {
    let bytes = text.as_bytes();
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', &bytes[range.clone()]).map(move |at| range.start + at);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at as u32 + 1)
}

impl Text {
    pub fn new(string: String) -> Text {
        Text { lines: LineIndex::new(&string), string }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn replace(&mut self, range: Range<u32>, replacement: &str) {
        let (start, end) = (range.start as usize, range.end as usize);
        self.string.replace_range(start..end, replacement);
        self.lines.edit(start..end, start..start + replacement.len(), &self.string);
    }

    /// A line without its line end; `None` past the last.
    pub fn line(&self, line: u32) -> Option<&str> {
        let start = *self.lines.0.get(line as usize)? as usize;
        let end =
            self.lines.0.get(line as usize + 1).map_or(self.string.len(), |&end| end as usize);
        Some(self.string[start..end].trim_end_matches(['\n', '\r']))
    }

    /// Clamps to the end of the line, or of the text, as LSP asks.
    pub fn offset(&self, position: Position, encoding: Encoding) -> u32 {
        let Some(line) = self.line(position.line) else { return self.string.len() as u32 };
        let mut column = 0;
        let past = line.char_indices().find(|&(_, char)| {
            column += encoding.width(char);
            column > position.column
        });
        self.lines.0[position.line as usize] + past.map_or(line.len(), |(at, _)| at) as u32
    }

    pub fn position(&self, offset: u32, encoding: Encoding) -> Position {
        let line = self.lines.line_of(offset);
        let before = &self.string[self.lines.0[line as usize] as usize..offset as usize];
        let column = if before.is_ascii() {
            before.len() as u32
        } else {
            before.chars().map(|char| encoding.width(char)).sum()
        };
        Position { line, column }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_past_the_end_are_clamped() {
        let text = Text::new("ab\r\nc\rlet k = 1".into());
        let offset = |line, column| text.offset(Position { line, column }, Encoding::Utf16);
        assert_eq!([offset(0, 9), offset(1, 9), offset(2, 4), offset(5, 0)], [2, 5, 10, 15]);
    }

    #[test]
    fn a_column_inside_a_character_rounds_down() {
        let text = Text::new("a😀b".into());
        assert_eq!(text.offset(Position { line: 0, column: 2 }, Encoding::Utf16), 1);
        assert_eq!(text.offset(Position { line: 0, column: 3 }, Encoding::Utf16), 5);
    }

    #[test]
    fn offsets_survive_the_round_trip_after_random_edits() {
        let pieces = ["a", " ", "é", "日", "😀", "\n", "\r", "\r\n", "\u{2028}", ""];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = Text::new(String::new());
        for _ in 0..500 {
            let string = text.as_str();
            let splits_line_end =
                |at: usize| string[..at].ends_with('\r') && string[at..].starts_with('\n');
            let offsets: Vec<u32> = (0..=string.len())
                .filter(|&at| string.is_char_boundary(at) && !splits_line_end(at))
                .map(|at| at as u32)
                .collect();
            for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
                for &offset in &offsets {
                    assert_eq!(text.offset(text.position(offset, encoding), encoding), offset);
                }
            }
            let start = rng.usize(..offsets.len());
            let end = (start + rng.usize(..2)).min(offsets.len() - 1);
            text.replace(offsets[start]..offsets[end], rng.choice(pieces).unwrap());
            assert_eq!(text.lines, LineIndex::new(text.as_str()));
        }
    }
}
