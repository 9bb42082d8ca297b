//! The contexts under which the shipped counts of marks are kept.

use phog_syntax::{Symbol, Token, mix};

use crate::{condgen::Context, counts::Counts};

pub const CONTEXTS: usize = 3;

/// A run of tokens, and where it stands among lines and brackets.
#[derive(Default)]
pub struct Progress {
    pub tokens: Vec<Token>,
    /// The indices of the brackets that are open, each with the number of commas in it so far.
    pub open: Vec<(usize, u32)>,
    line_start: usize,
}

impl Progress {
    pub fn push(&mut self, token: Token) {
        if token.closer().is_some() {
            self.open.push((self.tokens.len(), 0));
        } else if token.is_closer() {
            self.open.pop();
        } else if token == Token::NEWLINE {
            self.line_start = self.tokens.len() + 1;
        } else if let Some((_, commas)) = self.open.last_mut().filter(|_| token == Token::mark(','))
        {
            *commas += 1;
        }
        self.tokens.push(token);
    }

    /// The token so many places before the end; 1 is the last.
    pub fn back(&self, places: usize) -> Token {
        self.tokens.len().checked_sub(places).map_or(Token::NEWLINE, |at| self.tokens[at])
    }

    /// The bracket that may be closed next.
    pub fn closer(&self) -> Option<Token> {
        self.tokens[self.open.last()?.0].closer()
    }

    pub fn is_open_on_line(&self) -> bool {
        self.open.last().is_some_and(|&(at, _)| at >= self.line_start)
    }

    /// By the last tokens, by the shape of the line, and by what the open bracket belongs to.
    pub fn contexts(&self) -> [Context; CONTEXTS] {
        let (opener, commas) = self.open.last().map_or((0, 0), |&(at, commas)| (at, commas.min(3)));
        let owner = opener.checked_sub(1).map_or(Token::NEWLINE, |at| self.tokens[at]);
        let bracket =
            self.closer().map_or(0, |closer| closer.0 + 256 * u32::from(self.is_open_on_line()));
        let class = |places| self.back(places).class().0;
        let first = self.tokens.get(self.line_start).map_or(0, |token| token.0);
        let parts: [[&[u32]; 3]; CONTEXTS] = [
            [&[1, self.back(1).0], &[self.back(2).0], &[self.back(3).0]],
            [&[2, bracket, class(1), class(2)], &[class(3), class(4), owner.class().0], &[first]],
            [&[3, bracket, class(1), commas], &[owner.0], &[class(2), class(3)]],
        ];
        parts.map(|parts| {
            Context::plain(parts.into_iter().scan(7, |key, values| {
                *key = values.iter().fold(*key, |key, &value| mix(key, value));
                Some(*key)
            }))
        })
    }

    /// Whether a literal's mark waits for its value.
    pub fn is_in_literal(&self) -> bool {
        [Token::STRING, Token::NUMBER].contains(&self.back(1))
    }
}

pub fn count_tokens(tokens: &[Token], counts: &mut Counts) {
    let mut progress = Progress::default();
    for &token in tokens {
        if !progress.is_in_literal() {
            progress
                .contexts()
                .iter()
                .for_each(|context| counts.count(context, Symbol(token.class().0)));
        }
        progress.push(token);
    }
}
