//! Unified diffs, as `git apply` and `patch -p1` take them.

use similar::TextDiff;

pub fn unified(path: &str, before: &str, after: &str, is_coloured: bool) -> String {
    let path = path.trim_start_matches("./").trim_start_matches('/');
    // The tab tells `patch` where a name with spaces ends.
    let [old, new] = ["a", "b"]
        .map(|side| format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" }));
    // To both tools, a lone carriage return ends no line.
    let [before, after] =
        [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines = TextDiff::from_slices(&before, &after);
    let mut diff = format!("--- {old}\n+++ {new}\n");
    for hunk in lines.unified_diff().iter_hunks() {
        diff += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let end = if change.value().ends_with('\n') {
                ""
            } else {
                "\n\\ No newline at end of file\n"
            };
            diff += &format!("{}{}{end}", change.tag(), change.value());
        }
    }
    if is_coloured { diff.lines().map(coloured).collect() } else { diff }
}

fn coloured(line: &str) -> String {
    let colour = match line.as_bytes() {
        [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] => 1,
        [b'+', ..] => 32,
        [b'-', ..] => 31,
        [b'@', ..] => 36,
        _ => 0,
    };
    // The file's own control characters must not reach the terminal.
    format!(
        "\x1b[{colour}m{}\x1b[0m\n",
        line.replace(|char: char| char.is_control() && char != '\t', "\u{fffd}")
    )
}
