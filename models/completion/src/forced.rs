//! The places where the grammar leaves a few words and no name: after a whole operand, and in a closing tag.

use phog_syntax::{Dialect, Kind, Node, Tree, is_word_char};

use crate::rank::ItemKind;

/// The words after which a name comes.
const LEADING: &str = "abstract accessor as asserts async await break case class const continue declare default delete do else enum export extends \
    function get implements import in infer instanceof interface is keyof let namespace new of override private protected \
    public readonly return satisfies set static throw type typeof using var void yield";
const TYPED_ONLY: [&str; 3] = ["as", "satisfies", "implements"];
/// In bytes: how far back the tag that is to be closed is looked for.
const LONGEST_ELEMENT: usize = 50_000;

pub struct Forced {
    /// Where the word at the cursor starts.
    pub start: u32,
    pub kind: ItemKind,
    pub words: Vec<String>,
}

impl Forced {
    /// Goes by the text before the cursor alone, so check [`Forced::is_in_code`] too.
    pub fn after(before: &str, dialect: Dialect) -> Option<Forced> {
        let head = before.trim_end_matches(|char| is_word_char(char) || ".-".contains(char));
        let (head, kind, words) = if let Some(inside) = head.strip_suffix("</") {
            (head, ItemKind::Property, Vec::from_iter(open_tag(inside)))
        } else {
            let head = Some(before.trim_end_matches(is_word_char))
                .filter(|head| head.len() < before.len())?;
            (
                head,
                ItemKind::Keyword,
                keywords_after(head.rsplit(['\n', '\r']).next()?.trim_start(), dialect),
            )
        };
        let fitting = words.into_iter().filter(|word| word.starts_with(&before[head.len()..]));
        let words: Vec<String> = fitting.map(String::from).collect();
        (!words.is_empty()).then_some(Forced { start: head.len() as u32, kind, words })
    }

    /// Whether it is in no comment, string or prose of the text's tree.
    pub fn is_in_code(&self, tree: &Tree) -> bool {
        use Kind::*;
        let at = self.start - 1;
        let kind = Node::new(tree, tree.node_at(at)).kind();
        let is_prose =
            matches!(kind, JsxText | JsxElement | JsxTag) && self.kind == ItemKind::Keyword;
        tree.comment_at(at).is_none() && !matches!(kind, String | Template | Regex) && !is_prose
    }
}

/// `line` ends where the word at the cursor starts.
fn keywords_after(line: &str, dialect: Dialect) -> Vec<&'static str> {
    let words: Vec<&str> =
        line.split(|char| !is_word_char(char)).filter(|word| !word.is_empty()).collect();
    let (Some(&first), Some(&last), true) = (words.first(), words.last(), line.ends_with(' '))
    else {
        return Vec::new();
    };
    let line = line.trim_end();
    let follows_name = line.ends_with(last)
        && !line.starts_with('@')
        && !LEADING.split_whitespace().any(|word| word == last);
    let is_import = first == "import"
        || ["export {", "export *", "export type {"].iter().any(|start| line.starts_with(start));
    let declared = words.iter().rev().nth(1).copied().unwrap_or_default();
    let choices: &[&str] = match () {
        () if is_import && line.ends_with('*') => return vec!["as", "from"],
        () if is_import && follows_name && line.contains('{') => return vec!["as"],
        () if is_import && (follows_name || line.ends_with('}')) => &["from"],
        () if !follows_name => &[],
        () if declared == "class" => &["extends", "implements"],
        () if declared == "interface" => &["extends"],
        () if declared == "extends" => &["implements"],
        () if first == "for" && ["const", "let", "var"].contains(&declared) => &["of", "in"],
        () => &["instanceof", "in", "as", "satisfies"],
    };
    choices
        .iter()
        .copied()
        .filter(|word| dialect != Dialect::JavaScript || !TYPED_ONLY.contains(word))
        .collect()
}

/// The name of the innermost tag that is open at the end of the text.
fn open_tag(text: &str) -> Option<&str> {
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_ELEMENT))..];
    let mut closed = 0_usize;
    for (at, mark) in text.rmatch_indices(['<', '/']) {
        let (earlier, rest) = (&text[..at], &text[at + 1..]);
        let name = &rest
            [..rest.find(|char| !is_word_char(char) && !".-".contains(char)).unwrap_or(rest.len())];
        let opens = mark == "<" && (name.starts_with(char::is_alphabetic) || rest.starts_with('>'));
        if mark == "/" {
            closed += usize::from(earlier.ends_with('<') || rest.starts_with('>'));
        } else if opens && closed == 0 {
            return Some(name).filter(|name| !name.is_empty());
        } else if opens {
            closed -= 1;
        }
    }
    None
}
