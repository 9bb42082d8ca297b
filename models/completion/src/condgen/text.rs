//! The text form of programs.
//!
//! ```text
//! program = simple ["=" simple] ";"
//!         | "switch" simple "{" ("case" constant+ ":" program)* "default" ":" program "}"
//! ```
//!
//! A simple program is a list of instructions, and the one after `=` is the equality program. A constant is a JSON
//! string, or `none` for a node without a value.

use std::{fmt, str::FromStr};

use phog_store::{ModelError, ModelFile};
use phog_syntax::Symbol;

use super::{Instruction, Leaf, MOST_WRITES, Program, Simple, Switch};

const DEEPEST: usize = 200;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the program: expected {expected}")]
pub struct SyntaxError {
    line: usize,
    expected: &'static str,
}

impl<I: Instruction> fmt::Display for Simple<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self.0.iter().map(|instruction| instruction.name()).collect::<Vec<_>>().join(" "),
        )
    }
}

impl<I: Instruction> fmt::Display for Leaf<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.context.0.is_empty(), self.equality.0.is_empty()) {
            (_, true) => write!(f, "{};", self.context),
            (true, false) => write!(f, "= {};", self.equality),
            (false, false) => write!(f, "{} = {};", self.context, self.equality),
        }
    }
}

impl<I: Instruction> fmt::Display for Program<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_program(self, 0, f)
    }
}

fn write_program<I: Instruction>(
    program: &Program<I>,
    indent: usize,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let switch = match program {
        Program::Leaf(leaf) => return writeln!(f, "{leaf}"),
        Program::Switch(switch) => switch,
    };
    writeln!(f, "switch {} {{", switch.guard)?;
    for (constants, program) in &switch.cases {
        write!(f, "{:indent$}  case", "")?;
        for constant in constants {
            if constant.is_some() {
                write!(f, " {}", serde_json::Value::from(constant.as_str()))
            } else {
                f.write_str(" none")
            }?;
        }
        f.write_str(": ")?;
        write_program(program, indent + 2, f)?;
    }
    write!(f, "{:indent$}  default: ", "")?;
    write_program(&switch.default, indent + 2, f)?;
    writeln!(f, "{:indent$}}}", "")
}

impl<I: Instruction> Program<I> {
    pub(crate) fn read(file: &ModelFile, section: &str) -> Result<Self, ModelError> {
        file.text(section)?
            .parse()
            .map_err(|error| ModelError::Damaged(format!("{section}: {error}")))
    }
}

impl<I: Instruction> FromStr for Program<I> {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let mut reader = Reader { text, rest: text.trim_start() };
        let program = reader.program(0)?;
        reader.require(reader.rest.is_empty(), "the end")?;
        Ok(program)
    }
}

struct Reader<'t> {
    text: &'t str,
    rest: &'t str,
}

impl Reader<'_> {
    fn program<I: Instruction>(&mut self, depth: usize) -> Result<Program<I>, SyntaxError> {
        self.require(depth < DEEPEST, "less nesting")?;
        if !self.take("switch") {
            let context = self.simple()?;
            let equality = if self.take("=") { self.simple()? } else { Simple::default() };
            self.expect(";", "an instruction or `;`")?;
            return Ok(Program::Leaf(Leaf { context, equality }));
        }
        let guard = self.simple()?;
        self.require(guard.writes() == 1, "a guard that writes one value")?;
        self.expect("{", "an instruction or `{`")?;
        let mut cases = Vec::new();
        while self.take("case") {
            let mut constants = vec![self.constant()?];
            while !self.take(":") {
                constants.push(self.constant()?);
            }
            cases.push((constants, self.program(depth + 1)?));
        }
        self.expect("default", "`case` or `default`")?;
        self.expect(":", "`:`")?;
        let default = self.program(depth + 1)?;
        self.expect("}", "`}`")?;
        Ok(Program::Switch(Box::new(Switch { guard, cases, default })))
    }

    fn simple<I: Instruction>(&mut self) -> Result<Simple<I>, SyntaxError> {
        let mut simple = Simple::default();
        loop {
            let word = self
                .rest
                .split(|char: char| !char.is_ascii_uppercase() && char != '_')
                .next()
                .unwrap_or_default();
            let Some(&instruction) = I::ALL.iter().find(|instruction| instruction.name() == word)
            else {
                break;
            };
            simple.0.push(instruction);
            self.take(word);
        }
        self.require(simple.writes() <= MOST_WRITES, "at most three writes")?;
        Ok(simple)
    }

    fn constant(&mut self) -> Result<Symbol, SyntaxError> {
        if self.take("none") {
            return Ok(Symbol::NONE);
        }
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let constant = strings.next().and_then(Result::ok);
        self.require(constant.is_some(), "a string, `none` or `:`")?;
        self.rest = self.rest[strings.byte_offset()..].trim_start();
        Ok(Symbol::new(&constant.unwrap_or_default()))
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str, expected: &'static str) -> Result<(), SyntaxError> {
        let found = self.take(token);
        self.require(found, expected)
    }

    fn require(&self, holds: bool, expected: &'static str) -> Result<(), SyntaxError> {
        let line = || self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        if holds { Ok(()) } else { Err(SyntaxError { line: line(), expected }) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::Op;

    const EXAMPLE: &str = r#"switch LEFT WRITE_VALUE {
  case "a" "b: \"é\"" none: LEFT WRITE_TYPE = PREV_LEAF WRITE_VALUE;
  case "c": switch UP WRITE_POS {
    default: = UP WRITE_NAME;
  }
  default: ;
}
"#;

    #[test]
    fn prints_what_it_reads() {
        assert_eq!(EXAMPLE.parse::<Program<Op>>().unwrap().to_string(), EXAMPLE);
    }

    #[test]
    fn an_error_has_its_line() {
        let error =
            EXAMPLE.replace("UP WRITE_NAME", "SIDEWAYS").parse::<Program<Op>>().unwrap_err();
        assert_eq!(error.to_string(), "line 4 of the program: expected an instruction or `;`");
        assert!("switch WRITE_POS { default: ".repeat(10_000).parse::<Program<Op>>().is_err());
    }

    #[test]
    fn mangled_text_is_refused_or_survives_printing() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut chars: Vec<char> = EXAMPLE.chars().collect();
            for _ in 0..rng.usize(1..4) {
                let (to, from) = (rng.usize(..chars.len()), rng.usize(..chars.len()));
                chars[to] = chars[from];
            }
            if let Ok(program) = String::from_iter(chars).parse::<Program<Op>>() {
                assert_eq!(program.to_string().parse(), Ok(program));
            }
        }
    }
}
