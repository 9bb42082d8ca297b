//! Writes documentation in Markdown or plain text, so that the user's code in it stays text.

use ls_types::{MarkupContent, MarkupKind};

pub struct Markup {
    is_markdown: bool,
    text: String,
}

impl Markup {
    pub fn new(is_markdown: bool) -> Markup {
        Markup { is_markdown, text: String::new() }
    }

    pub fn paragraph(&mut self, text: &str) {
        self.text.extend([if self.text.is_empty() { "" } else { "\n\n" }, text]);
    }

    /// Nothing is written for an empty list.
    pub fn list(&mut self, heading: &str, items: impl IntoIterator<Item = String>) {
        let lines: String = items.into_iter().map(|item| format!("\n- {item}")).collect();
        if !lines.is_empty() {
            self.paragraph(&format!("{heading}{lines}"));
        }
    }

    pub fn block(&mut self, language: &str, code: &str) {
        let fence = fence(code, 3);
        self.paragraph(&if self.is_markdown {
            format!("{fence}{language}\n{code}\n{fence}")
        } else {
            code.into()
        });
    }

    /// In a code span nothing is special but a run of backticks as long as the one around it.
    pub fn code(&self, text: &str) -> String {
        let text = text.replace(char::is_control, " ");
        let (fence, pad) = (fence(&text, 1), if text.contains('`') { " " } else { "" });
        if self.is_markdown { format!("{fence}{pad}{text}{pad}{fence}") } else { text }
    }

    pub fn link(&self, text: &str, target: Option<String>) -> String {
        target
            .filter(|_| self.is_markdown)
            .map_or_else(|| self.code(text), |target| format!("[{}]({target})", self.code(text)))
    }

    pub fn finish(self) -> MarkupContent {
        MarkupContent {
            kind: if self.is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
            value: self.text,
        }
    }
}

/// Rounded, but never to none or all.
pub fn percent(share: f32) -> String {
    if share < 0.01 { "under 1%".into() } else { format!("{:.0}%", (share * 100.0).min(99.0)) }
}

fn fence(text: &str, shortest: usize) -> String {
    "`".repeat(
        text.split(|char| char != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(shortest),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_cannot_break_out() {
        let mut markup = Markup::new(true);
        assert_eq!(markup.code("`` [x](command:run)\n# a"), "``` `` [x](command:run) # a ```");
        markup.block("ts", "```");
        assert_eq!(markup.finish().value, "````ts\n```\n````");
    }
}
