//! CondGen's instructions on text, byte by byte, and the state program that tells code from comments and strings.

use std::sync::LazyLock;

use phog_syntax::{Symbol, mix};

use crate::condgen::{Input, Program, instructions};

/// How far back a move searches, and the most bytes that a write takes in.
const REACH: usize = 120;
const LONGEST_SPAN: u32 = 16;

instructions! {
    CharOp, returns with ToHole,
    moves {
        Left = "LEFT",
        Right = "RIGHT",
        /// The previous place with the same character.
        PrevChar = "PREV_CHAR",
        PrevSpace = "PREV_SPACE",
        PrevNewline = "PREV_NEWLINE",
        PrevDot = "PREV_DOT",
        PrevParen = "PREV_PAREN",
        PrevBrace = "PREV_BRACE",
        /// The previous character that is no part of a word.
        PrevBreak = "PREV_BREAK",
        ToHole = "TO_HOLE",
        /// These two change the state, and only in the state program.
        Increment = "INC",
        Decrement = "DEC",
    }
    writes {
        WriteChar = "WRITE_CHAR",
        /// The text from here to the last write, or to the hole.
        WriteHash = "WRITE_HASH",
        WriteDist = "WRITE_DIST",
        WriteState = "WRITE_STATE",
    }
}

/// The states are code, the three kinds of string, a line comment and a block comment. The hole is after the character.
const STATE_PROGRAM: &str = r#"switch WRITE_STATE {
  case "0": switch LEFT WRITE_CHAR {
    case "'": INC;
    case "\"": INC INC;
    case "`": INC INC INC;
    case "/": switch LEFT LEFT WRITE_CHAR { case "/": INC INC INC INC; default: ; }
    case "*": switch LEFT LEFT WRITE_CHAR { case "/": INC INC INC INC INC; default: ; }
    default: ;
  }
  case "1": switch LEFT WRITE_CHAR { case "'" "\n": DEC; default: ; }
  case "2": switch LEFT WRITE_CHAR { case "\"" "\n": DEC DEC; default: ; }
  case "3": switch LEFT WRITE_CHAR { case "`": DEC DEC DEC; default: ; }
  case "4": switch LEFT WRITE_CHAR { case "\n": DEC DEC DEC DEC; default: ; }
  default: switch LEFT WRITE_CHAR {
    case "/": switch LEFT LEFT WRITE_CHAR { case "*": DEC DEC DEC DEC DEC; default: ; }
    default: ;
  }
}"#;

/// Some text, with the state before each of its bytes and after the last.
pub struct Passage {
    bytes: Vec<u8>,
    states: Vec<u8>,
}

/// A passage up to one of its bytes.
#[derive(Clone, Copy)]
pub struct Characters<'p> {
    before: &'p [u8],
    state: u8,
}

impl Passage {
    /// Lines end with `\n` alone, as the model has learned them.
    pub fn new(text: &str) -> Passage {
        let mut passage = Passage { bytes: Vec::with_capacity(text.len()), states: vec![0] };
        text.bytes().filter(|&byte| byte != b'\r').for_each(|byte| passage.push(byte));
        passage
    }

    pub fn push(&mut self, byte: u8) {
        static UPDATE: LazyLock<Program<CharOp>> =
            LazyLock::new(|| STATE_PROGRAM.parse().expect("a valid program"));
        let state = self.states[self.bytes.len()];
        self.bytes.push(byte);
        let (leaf, _) = UPDATE.branch(&Characters { before: &self.bytes, state }, 0, |_, _, _| {});
        self.states.push(leaf.context.0.iter().fold(state, |state, &step| {
            if step == CharOp::Increment { state + 1 } else { state - 1 }
        }));
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn before(&self, at: usize) -> Characters<'_> {
        Characters { before: &self.bytes[..at], state: self.states[at] }
    }
}

impl Characters<'_> {
    /// Whether the hole is in a comment or a string.
    pub fn is_in_text(self) -> bool {
        self.state > 0
    }
}

/// A byte past ASCII is written as the Latin-1 character of its number.
#[inline]
pub fn byte_symbol(byte: u8) -> Symbol {
    static BYTES: LazyLock<[Symbol; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| Symbol::new(&char::from(byte as u8).to_string()))
    });
    BYTES[usize::from(byte)]
}

impl Input for Characters<'_> {
    type Instruction = CharOp;

    #[inline]
    fn hole(&self) -> u32 {
        self.before.len() as u32
    }

    #[inline]
    fn go(&self, op: CharOp, at: u32) -> Option<u32> {
        let from = (at as usize).saturating_sub(REACH);
        let earlier = &self.before[from..at as usize];
        let previous = |wanted: u8| earlier.iter().rposition(|&byte| byte == wanted);
        let found = match op {
            CharOp::Left => return at.checked_sub(1),
            CharOp::Right => return Some(self.hole().min(at + 1)),
            CharOp::ToHole => return Some(self.hole()),
            CharOp::PrevChar => previous(*self.before.get(at as usize)?),
            CharOp::PrevSpace => previous(b' '),
            CharOp::PrevNewline => previous(b'\n'),
            CharOp::PrevDot => previous(b'.'),
            CharOp::PrevParen => previous(b'('),
            CharOp::PrevBrace => previous(b'{'),
            CharOp::PrevBreak => earlier.iter().rposition(|byte| !byte.is_ascii_alphanumeric()),
            _ => None,
        };
        found.map(|found| (from + found) as u32)
    }

    #[inline]
    fn read(&self, op: CharOp, at: u32, last_write: u32) -> Symbol {
        static NUMBERS: LazyLock<[Symbol; LONGEST_SPAN as usize + 1]> =
            LazyLock::new(|| std::array::from_fn(|number| Symbol::new(&number.to_string())));
        let (start, length) =
            (at.min(last_write) as usize, at.abs_diff(last_write).min(LONGEST_SPAN) as usize);
        match op {
            CharOp::WriteChar => {
                self.before.get(at as usize).map_or(Symbol::NONE, |&byte| byte_symbol(byte))
            }
            CharOp::WriteHash => Symbol(
                self.before[start..start + length]
                    .iter()
                    .fold(0, |hash, &byte| mix(hash, byte.into())) as u32,
            ),
            CharOp::WriteDist => NUMBERS[length],
            CharOp::WriteState => NUMBERS[usize::from(self.state)],
            _ => Symbol::NONE,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_state_follows_comments_and_strings() {
        let passage = Passage::new("a'/*'/*'*/b//\"\nc");
        assert_eq!(passage.states, [0, 0, 1, 1, 1, 0, 0, 5, 5, 5, 0, 0, 0, 4, 4, 0, 0]);
    }
}
