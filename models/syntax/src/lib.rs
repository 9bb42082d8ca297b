//! Text, incremental parsing, and the flat syntax tree that every other layer reads.
//!
//! This is the only crate that knows tree-sitter.

mod comment;
mod edits;
mod grammar;
mod kind;
mod lower;
mod parser;
mod splice;
mod symbol;
mod text;
mod token;
mod tree;

pub use comment::{Comment, DocTag, Tag, closing_brace};
pub use kind::{Flags, Kind, Role};
pub use parser::{Dialect, MAX_DEPTH, MAX_FILE_BYTES, ParseError, Parser};
pub use symbol::{PLACEHOLDER, Symbol, hash, is_word_char, mix, sub_words};
pub use text::{Encoding, LineIndex, Position, Text};
pub use token::{Token, tokens};
pub use tree::{Node, NodeId, Tree};
