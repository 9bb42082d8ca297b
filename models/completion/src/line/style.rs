//! How the open file is written: its spacing, quotes, semicolons and line ends.

use phog_syntax::Token;

const SPACED_WORDS: [Token; 8] = [
    Token::value("if"),
    Token::value("for"),
    Token::value("while"),
    Token::value("switch"),
    Token::value("catch"),
    Token::value("return"),
    Token::value("async"),
    Token::value("function"),
];
/// In bytes.
const SAMPLE: usize = 20_000;

#[derive(Default)]
pub struct Style {
    /// Each token of the file by its role in spacing, and whether a space stands before it.
    spacing: Vec<(Token, bool)>,
    /// Single quotes less double ones: in code, and right after a `=`, as in a JSX attribute.
    single_quotes: [isize; 2],
}

impl Style {
    /// Notes the token that starts at `start`.
    pub fn note(&mut self, token: Token, text: &str, start: usize) {
        self.spacing.push((role(token), text[..start].ends_with(' ')));
        if token == Token::STRING {
            self.single_quotes[usize::from(text[..start].ends_with('='))] +=
                if text[start..].starts_with('\'') { 1 } else { -1 };
        }
    }

    /// For a string that follows `before`.
    pub fn quote(&self, before: &str) -> char {
        let [in_code, in_attributes] = self.single_quotes;
        let balance =
            if before.ends_with('=') && in_attributes != 0 { in_attributes } else { in_code };
        if balance > 0 { '\'' } else { '"' }
    }

    /// Whether a space goes before the last of three tokens: as where the file has them, or else as most people write.
    pub fn has_space(&self, tokens: [Token; 3]) -> bool {
        let roles = tokens.map(role);
        let like = |length: usize| {
            let mut windows = self.spacing.windows(length).rev();
            windows
                .find(|window| window.iter().map(|(role, _)| role).eq(&roles[3 - length..]))
                .map(|window| window[length - 1].1)
        };
        let is_among = |token: Token, marks: &[&str]| {
            !token.is_value() && marks.contains(&token.spelling().as_str())
        };
        let [before, last, next] = roles;
        let ends_operand = |token: Token| token == Token::WORD || token.is_closer();
        let is_sign = is_among(last, &["-", "+", "++", "--"]) && !ends_operand(before);
        let is_tight = is_sign
            || is_among(last, &["(", "[", ".", "?.", "!", "...", "~"])
            || is_among(next, &[")", "]", ".", "?.", ",", ";", ":"])
            || is_among(next, &["(", "[", "++", "--"]) && ends_operand(last)
            || is_among(last, &["{"]) && is_among(next, &["}"]);
        tokens[1].is_value() && next == Token::WORD
            || like(3).or_else(|| like(2).filter(|_| !is_sign)).unwrap_or(!is_tight)
    }
}

/// A semicolon, unless the file does without.
pub fn statement_end(text: &str) -> &'static str {
    let lines = text[..text.floor_char_boundary(SAMPLE)].lines().map(str::trim_end);
    let balance: i32 = lines
        .map(|line| {
            3 * i32::from(line.ends_with(';'))
                - i32::from(line.ends_with(')') && !line.trim_start().starts_with(['*', '/']))
        })
        .sum();
    if balance < 0 { "" } else { ";" }
}

/// If the cursor is on an empty line: the line end and the indentation that would start another like it.
pub fn next_line(before: &str, after: &str) -> Option<String> {
    let indentation = before.rsplit(['\n', '\r']).next()?;
    let is_empty =
        indentation.trim().is_empty() && after.split(['\n', '\r']).next()?.trim().is_empty();
    let end =
        if before[..before.len() - indentation.len()].ends_with("\r\n") { "\r\n" } else { "\n" };
    is_empty.then(|| [end, indentation].concat())
}

fn role(token: Token) -> Token {
    if SPACED_WORDS.contains(&token) { token } else { token.class() }
}
