//! Text as a sequence of tokens, for the models that continue a line. It needs no tree, so any half-written text does.

use std::ops::Range;

use crate::{hash, is_word_char};

const FIRST_OPERATOR: u32 = 128;
const FIRST_VALUE: u32 = 256;
/// Longer ones first. Model files depend on the order.
const OPERATORS: [&str; 22] = [
    "===", "!==", "...", "??=", "||=", "&&=", "=>", "==", "!=", "<=", ">=", "&&", "||", "??", "?.",
    "++", "--", "+=", "-=", "*=", "/=", "|=",
];

/// A mark, or a value: the number of a word's symbol, or of the text of the string or number whose mark it follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token(pub u32);

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    last: Token,
    /// The value that follows a literal's mark.
    value: Option<(Token, Range<usize>)>,
}

impl Token {
    pub const NEWLINE: Token = Token::mark('\n');
    pub const STRING: Token = Token::mark('"');
    pub const NUMBER: Token = Token::mark('0');
    /// A template or a regular expression, whatever it holds.
    pub const OPAQUE: Token = Token::mark('`');
    /// The class of all values. The lexer never gives it.
    pub const WORD: Token = Token::mark('w');

    pub const fn mark(char: char) -> Token {
        Token(char as u32)
    }

    pub const fn value(text: &str) -> Token {
        Token(hash(text))
    }

    #[inline]
    pub fn is_value(self) -> bool {
        self.0 >= FIRST_VALUE
    }

    #[inline]
    pub fn class(self) -> Token {
        if self.is_value() { Token::WORD } else { self }
    }

    /// The text of a mark.
    pub fn spelling(self) -> String {
        let operator = self.0.checked_sub(FIRST_OPERATOR).and_then(|at| OPERATORS.get(at as usize));
        operator.map_or_else(|| char::from(self.0 as u8).into(), |&operator| operator.into())
    }

    /// For an opening bracket, the one that closes it.
    pub fn closer(self) -> Option<Token> {
        let pair = [('(', ')'), ('[', ']'), ('{', '}')]
            .into_iter()
            .find(|&(opener, _)| self == Token::mark(opener));
        pair.map(|(_, closer)| Token::mark(closer))
    }

    pub fn is_closer(self) -> bool {
        [')', ']', '}'].map(Token::mark).contains(&self)
    }
}

/// Without comments, and with one newline for a run of them.
pub fn tokens(text: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    Lexer { text, at: 0, last: Token::NEWLINE, value: None }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let (token, range) = self.value.take().or_else(|| {
            loop {
                let start = self.at;
                let (token, length) = self.read()?;
                self.at = self.text.ceil_char_boundary(start + length);
                if let Some(token) = token {
                    break Some((token, start..self.at));
                }
            }
        })?;
        self.last = token;
        Some((token, range))
    }
}

impl Lexer<'_> {
    /// The token that starts here, if any does, and how far to go on.
    #[inline]
    fn read(&mut self) -> Option<(Option<Token>, usize)> {
        let rest = &self.text[self.at..];
        let word = || rest.find(|char| !is_word_char(char)).unwrap_or(rest.len());
        Some(match rest.as_bytes() {
            [] => return None,
            [b' ' | b'\t', ..] => {
                (None, rest.bytes().take_while(|byte| b" \t".contains(byte)).count())
            }
            [b'\n' | b'\r', ..] => ((self.last != Token::NEWLINE).then_some(Token::NEWLINE), 1),
            [b'/', b'/', ..] => {
                (None, memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len()))
            }
            [b'/', b'*', ..] => (None, rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            [b'`', ..] => (Some(Token::OPAQUE), template_length(rest)),
            [b'/', ..]
                if !self.follows_value()
                    && let Some(length) = quoted_length(rest) =>
            {
                (Some(Token::OPAQUE), length)
            }
            [b'"' | b'\'', ..] => match quoted_length(rest) {
                Some(length) => self.literal(Token::STRING, &rest[1..length - 1], length),
                None => (None, 1),
            },
            [b'0'..=b'9', ..] => self.literal(Token::NUMBER, &rest[..word()], word()),
            _ if let length @ 1.. = word() => (Some(Token::value(&rest[..length])), length),
            [_, b'=' | b'>' | b'&' | b'|' | b'?' | b'.' | b'+' | b'-', ..]
                if let Some(at) =
                    OPERATORS.iter().position(|operator| rest.starts_with(operator)) =>
            {
                (Some(Token(FIRST_OPERATOR + at as u32)), OPERATORS[at].len())
            }
            [byte, ..] => (byte.is_ascii_punctuation().then_some(Token((*byte).into())), 1),
        })
    }

    fn literal(&mut self, mark: Token, value: &str, length: usize) -> (Option<Token>, usize) {
        self.value = Some((Token::value(value), self.at..self.at + length));
        (Some(mark), length)
    }

    /// Whether a slash here divides, or closes a JSX tag.
    fn follows_value(&self) -> bool {
        self.last.is_value() && self.last != Token::value("return")
            || self.last.is_closer()
            || self.last == Token::OPAQUE
            || self.last == Token::mark('<')
    }
}

/// Up to where the first character comes again, if it does on that line.
fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\n' | b'\r') => return None,
            (_, b'\\') => drop(bytes.next()),
            (at, byte) if byte == text.as_bytes()[0] => return Some(at + 1),
            _ => {}
        }
    }
}

fn template_length(text: &str) -> usize {
    let (mut bytes, mut depth) = (text.bytes().enumerate().skip(1), 0);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'{' if depth > 0 || text.as_bytes()[at - 1] == b'$' => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b'`' if depth == 0 => return at + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Vec<&str> {
        tokens(text).map(|(_, range)| &text[range]).collect()
    }

    #[test]
    fn literals_and_comments_hide_their_brackets() {
        assert_eq!(
            pieces("a?.é === /[(']/ // (\r\n\n`${`(`}` / 2 /* ( */ + '('"),
            ["a", "?.", "é", "===", "/[(']/", "\r", "`${`(`}`", "/", "2", "2", "+", "'('", "'('"]
        );
    }

    #[test]
    fn the_kind_of_quote_makes_no_difference() {
        let of = |text| tokens(text).map(|(token, _)| token).collect::<Vec<_>>();
        assert_eq!(of("f('a')"), of("f(\"a\")"));
    }
}
