use std::sync::Arc;

use phog_ide::{HintOptions, LineOptions, Snapshot};
use phog_syntax::Text;

use crate::fixture::{Fixture, open};

const STATEMENTS: [&str; 6] = [
    "const extra = new Cart('a');\n",
    "log(formatPrice(3, 'usd').length);\n",
    "function twice(n) {\nreturn n * 2;\n}\n",
    "// a note\n",
    "if (ready) {\ncart.add('x', 1);\n}\n",
    "/** @type {string} */ let title;\n",
];

#[test]
fn answers_after_random_edits_equal_fresh_ones() {
    let (cart, checkout) = (
        include_str!("../../../../docs/example/cart.js"),
        include_str!("../../../../docs/example/checkout.js"),
    );
    let fixture = Fixture::new(&format!("//- cart.js\n{cart}//- main.js\n{checkout}"));
    let mut lines: Vec<&str> = checkout.split_inclusive('\n').collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..120 {
        let at = rng.usize(1..lines.len());
        if STATEMENTS.contains(&lines[at]) {
            lines.remove(at);
        } else {
            lines.insert(at, STATEMENTS[rng.usize(..STATEMENTS.len())]);
        }
        let text = Arc::new(Text::new(lines.concat()));
        let cursor =
            rng.choice(text.as_str().match_indices(['.', '(']).collect::<Vec<_>>()).unwrap().0
                as u32
                + 1;
        let answers = |file| {
            let snapshot = Snapshot { host: &fixture.host, file, text: &text };
            let items =
                snapshot.completions(cursor).unwrap().into_iter().flat_map(|list| list.items);
            (
                items.map(|item| (item.label, item.probability)).collect::<Vec<_>>(),
                snapshot.line(cursor, LineOptions::ALL).unwrap(),
                // A network's sums depend a little on which graphs share its batch.
                snapshot
                    .hints(0..text.as_str().len() as u32, HintOptions::default(), || true)
                    .unwrap()
                    .iter()
                    .map(|hint| (hint.offset, hint.verdict.label()))
                    .collect::<Vec<_>>(),
            )
        };
        let fresh = open("main.js");
        assert_eq!(answers(&fixture.file), answers(&fresh), "at {cursor} in {}", text.as_str());
    }
}
