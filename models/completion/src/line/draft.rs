//! The text of a suggestion as it grows, kept in step with the brackets that already stand after the cursor.

use phog_syntax::{Symbol, Token, is_word_char, tokens};

use super::{
    Line,
    contexts::Progress,
    style::{Style, statement_end},
};

/// One word is the menu's business.
const FEWEST_TOKENS: usize = 2;
const UNFINISHED: [&str; 14] = [
    "new", "await", "typeof", "delete", "yield", "async", "function", "const", "let", "var", "if",
    "for", "throw", "return",
];

pub struct Draft<'t> {
    source: &'t str,
    /// The text that is replaced so far.
    start: usize,
    end: usize,
    cursor: usize,
    written: String,
    /// The file up to the cursor, and then what is written.
    pub progress: Progress,
    /// The file after the cursor's line.
    pub later: Vec<Token>,
    style: Style,
    pub has_semicolons: bool,
    /// How many of the open brackets were open at the cursor, and how many of those the file never closes.
    inherited: usize,
    unclosed: usize,
    tokens_written: usize,
    may_replace_tail: bool,
}

impl<'t> Draft<'t> {
    /// `None` unless the rest of the line only closes things, and the cursor is in no template.
    pub fn new(
        source: &'t str,
        start: usize,
        cursor: usize,
        may_replace_tail: bool,
    ) -> Option<Self> {
        let line_end =
            source[cursor..].find(['\n', '\r']).map_or(source.len(), |length| cursor + length);
        if !source[cursor..line_end].chars().all(|char| ")]};, \t".contains(char)) {
            return None;
        }
        let (mut progress, mut later, mut style) =
            (Progress::default(), Vec::new(), Style::default());
        let mut depth = 0_usize;
        for (token, range) in tokens(source) {
            style.note(token, source, range.start);
            depth = (depth + usize::from(token.closer().is_some()))
                .saturating_sub(token.is_closer().into());
            match range {
                _ if range.end <= start => progress.push(token),
                _ if range.start < start => return None,
                _ if range.start >= line_end => later.push(token),
                _ => {}
            }
        }
        Some(Draft {
            source,
            start,
            end: cursor,
            cursor,
            written: String::new(),
            inherited: progress.open.len(),
            progress,
            later,
            style,
            has_semicolons: !statement_end(source).is_empty(),
            unclosed: depth,
            tokens_written: 0,
            may_replace_tail,
        })
    }

    /// The start of a word that is typed and not yet written out.
    pub fn typed(&self) -> &'t str {
        if self.written.is_empty() { &self.source[self.start..self.cursor] } else { "" }
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    /// Whether the token already stands next after the cursor.
    pub fn is_next(&self, token: Token) -> bool {
        self.progress.open.len() <= self.inherited
            && self.source[self.end..]
                .trim_start_matches([' ', '\t'])
                .starts_with(&token.spelling())
    }

    /// Whether the token leaves the brackets matched, and the file's style as it is.
    pub fn allows(&self, token: Token) -> bool {
        match token {
            _ if token.is_closer() => self.progress.closer() == Some(token),
            _ if token == Token::mark(';') => self.has_semicolons,
            _ => true,
        }
    }

    /// False where the token cannot be written, which ends the suggestion.
    pub fn push(&mut self, token: Token, text: &str) -> bool {
        let is_repeat = !token.is_value() && self.is_next(token);
        let closes_inherited = token.is_closer() && self.progress.open.len() == self.inherited;
        if is_repeat && !self.may_replace_tail
            || closes_inherited && !is_repeat && self.unclosed == 0
            || token == Token::OPAQUE
        {
            return false;
        } else if is_repeat {
            self.end += self.source[self.end..].find(text).unwrap_or(0) + text.len();
        } else if closes_inherited {
            self.unclosed -= 1;
        }
        self.inherited -= usize::from(closes_inherited);

        match self.progress.back(1) {
            Token::STRING => {
                let quote = self.style.quote(&self.line_so_far());
                if text.contains(quote) {
                    return false;
                }
                self.written.extend([quote].into_iter().chain(text.chars()).chain([quote]));
            }
            Token::NUMBER => self.written.push_str(text),
            _ => {
                self.written.push_str(self.space_before(token));
                self.written.push_str(if [Token::STRING, Token::NUMBER].contains(&token) {
                    ""
                } else {
                    text
                });
                self.tokens_written += 1;
            }
        }
        self.progress.push(token);
        true
    }

    /// The file with the suggestion in it and its brackets closed, and the place of the next word.
    pub fn text_for_word(&self) -> (String, u32) {
        let own = self.progress.open[self.inherited..].iter().rev();
        let closers: String = own
            .filter_map(|&(at, _)| self.progress.tokens[at].closer())
            .map(Token::spelling)
            .collect();
        let head = [
            &self.source[..self.start],
            &self.written,
            self.space_before(Token::value("a")),
            self.typed(),
        ]
        .concat();
        ([&head, &closers, &self.source[self.end..]].concat(), head.len() as u32)
    }

    /// The suggestion so far, if it closes the brackets that it opens and ends on no operator.
    pub fn line(&self, probability: f32) -> Option<Line> {
        let last = self.progress.back(1);
        let is_finished =
            self.written.ends_with(|char| is_word_char(char) || ")]};'\"".contains(char))
                && !self.progress.is_in_literal()
                && !self.is_in_mid_construct()
                && !UNFINISHED.contains(&Symbol(last.0).as_str());
        let adds_something = self.written.len() > self.end - self.start;
        (is_finished
            && adds_something
            && self.progress.open.len() == self.inherited
            && self.tokens_written >= FEWEST_TOKENS)
            .then(|| Line {
                replaced: self.start as u32..self.end as u32,
                text: self.written.clone(),
                probability,
            })
    }

    fn line_so_far(&self) -> String {
        [self.source[..self.start].rsplit(['\n', '\r']).next().unwrap_or_default(), &self.written]
            .concat()
    }

    /// Whether it stops in type arguments, before the `:` of a ternary, after a key, or in or after an arrow's parameters.
    fn is_in_mid_construct(&self) -> bool {
        let is_any =
            |token: &Token, marks: &str| marks.chars().any(|mark| *token == Token::mark(mark));
        let written = self.written.as_str();
        let type_lists = written
            .match_indices('<')
            .filter(|&(at, _)| written[..at].ends_with(is_word_char))
            .count();
        let is_after_key = self.progress.closer() == Some(Token::mark('}'))
            && self.progress.back(1).is_value()
            && is_any(&self.progress.back(2), ",{");
        let earlier = self.progress.tokens.iter().rev().skip_while(|token| is_any(token, ")}"));
        let mut outside = earlier.skip_while(|token| token.is_value() || is_any(token, ",{"));
        let is_at_parameters = outside.next().is_some_and(|opener| is_any(opener, "("))
            && outside
                .next()
                .is_some_and(|before| *before == Token::value("async") || is_any(before, "(,=:{["));
        type_lists > written.matches('>').count() - written.matches("=>").count()
            || written.matches(" ? ").count() > written.matches(" : ").count()
            || is_after_key
            || is_at_parameters
    }

    /// Whether the brace that is open on this line has a space after it.
    fn is_padded(&self) -> Option<bool> {
        let (line, mut depth) = (self.line_so_far(), 0);
        let opener = line.rfind(|char| {
            depth += i32::from(char == '}') - i32::from(char == '{');
            depth < 0
        })?;
        Some(line[opener + 1..].starts_with(' '))
    }

    fn space_before(&self, token: Token) -> &'static str {
        let is_placed = self.written.is_empty()
            && (self.start < self.cursor
                || self.progress.back(1) == Token::NEWLINE
                || self.source[..self.start].ends_with(char::is_whitespace));
        let opens_types =
            self.written.strip_suffix('<').is_some_and(|name| name.ends_with(is_word_char));
        let as_opened =
            if token == Token::mark('}') { self.is_padded() } else { opens_types.then_some(false) };
        let as_usual =
            || self.style.has_space([self.progress.back(2), self.progress.back(1), token]);
        if !is_placed && as_opened.unwrap_or_else(as_usual) { " " } else { "" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `written` is a whole suggestion between the two parts of a line.
    fn is_whole(before: &str, written: &str, after: &str) -> bool {
        let source = [before, after].concat();
        let mut draft = Draft::new(&source, before.len(), before.len(), true).unwrap();
        tokens(written).for_each(|(token, _)| draft.progress.push(token));
        (draft.written, draft.tokens_written) = (written.into(), FEWEST_TOKENS);
        draft.line(1.0).is_some()
    }

    #[test]
    fn half_of_a_construct_is_no_suggestion() {
        for (before, half, rest, after) in [
            ("on(", "()", " => go()", ")"),
            ("on(", "async ({ a, b })", " => go()", ")"),
            ("let a: ", "Map<string, number", ">[]", ""),
            ("f(", "a ? b", " : c", ")"),
            ("f({", "a: b, c", ": d", "})"),
        ] {
            assert!(!is_whole(before, half, after), "{half}");
            assert!(is_whole(before, &[half, rest].concat(), after), "{half}{rest}");
        }
    }
}
