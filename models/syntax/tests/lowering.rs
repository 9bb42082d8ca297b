use phog_syntax::{Dialect, MAX_DEPTH, MAX_FILE_BYTES, ParseError, Parser, Tag};

fn lowered(text: &str) -> String {
    let tree = Parser::new(Dialect::Tsx).parse(text).unwrap();
    tree.root().children().map(|statement| format!("{statement:?}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_are_told_apart_by_where_they_stand() {
    assert_eq!(
        lowered("let a = b.c({ d: 'e' }) + 1"),
        "Let(Declarator(Binding:a Binary:+(Call(Member(Identifier:b Property:c) \
         Arguments(Object(Pair(Key:d String:e)))) Number:1)))"
    );
    assert_eq!(
        lowered("for (const k of m) k = 1"),
        "ForOf(Binding:k Identifier:m ExpressionStatement(Assign:=(Identifier:k Number:1)))"
    );
}

#[test]
fn short_forms_lower_like_long_ones() {
    for (short, long) in [
        ("f({ a })", "f({ a: a })"),
        ("const { a, b = 1 } = c", "const { a: a, b: b = 1 } = c"),
        ("({ a, b = 1 } = c)", "({ a: a, b: b = 1 } = c)"),
        ("a => a", "(a) => a"),
        ("import { a } from 'm'", "import { a as a } from 'm'"),
        ("a!.b", "a.b"),
    ] {
        assert_eq!(lowered(short), lowered(long));
    }
}

#[test]
fn files_as_people_save_them_lower_alike() {
    let clean = "let a = 1 // one\nlet b = a\n";
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}"),
        format!("#!/bin/node\n{clean}"),
    ] {
        assert_eq!(lowered(&saved), lowered(clean), "{saved:?}");
    }
}

#[test]
fn jsdoc_types_are_kept_with_the_next_node() {
    let text = "/** See {@link g}.\n * @param {{ a: import('@x/y').Z }} [a=1] it\n * @param b {string}\n * @param c no {type}\n * @returns {number} */\nfunction f(a, b, c) {}";
    let tree = Parser::new(Dialect::JavaScript).parse(text).unwrap();
    let tags = tree.root().first_child().unwrap().doc_tags();
    let tags: Vec<_> = tags.iter().map(|tag| (tag.tag, tag.name.as_str(), &*tag.written)).collect();
    assert_eq!(
        tags,
        [
            (Tag::Param, "a", "{ a: import('@x/y').Z }"),
            (Tag::Param, "b", "string"),
            (Tag::Returns, "", "number")
        ]
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let parse = |text: String| Parser::new(Dialect::JavaScript).parse(&text).err();
    assert_eq!(parse(" ".repeat(MAX_FILE_BYTES + 1)), Some(ParseError::TooLarge));
    assert_eq!(parse("[".repeat(MAX_DEPTH) + &"]".repeat(MAX_DEPTH)), Some(ParseError::TooDeep));
}

#[test]
fn incremental_trees_equal_fresh_ones() {
    let pieces = [
        "let é = { a, m() { /* c */ } };\n",
        "/** @type {T} */ ",
        "if (a) { f(b); }\n",
        "x.y\n",
        "(",
        "'",
        "}",
        "a",
        "class K { n = 1; }",
        "",
    ];
    let start =
        "function f(a) {\n  for (const b of a) { g(b); }\n  return { k: 1 };\n}\n".repeat(12);
    let mut rng = fastrand::Rng::with_seed(7);
    let mut parser = Parser::new(Dialect::JavaScript);
    let mut checker = tree_sitter::Parser::new();
    checker.set_language(&tree_sitter_typescript::LANGUAGE_TSX.into()).unwrap();
    let (mut text, mut compared) = (start, 0);
    for _ in 0..2000 {
        let mut edited = text.clone();
        let from = text.floor_char_boundary(rng.usize(..=text.len()));
        edited.replace_range(
            from..text.ceil_char_boundary((from + rng.usize(..3)).min(text.len())),
            rng.choice(pieces).unwrap(),
        );
        if rng.bool() {
            edited.insert_str(
                edited.floor_char_boundary(rng.usize(..=edited.len())),
                rng.choice(pieces).unwrap(),
            );
        }
        let incremental = parser.parse(&edited).unwrap();
        let fresh = Parser::new(Dialect::JavaScript).parse(&edited).unwrap();
        // How tree-sitter recovers from an error depends on its earlier trees, so only sound text is compared and kept.
        if !checker.parse(&edited, None).unwrap().root_node().has_error() {
            assert_eq!(incremental, fresh, "{edited}");
            compared += 1;
            text = edited;
        }
    }
    assert!(compared > 100, "{compared}");
}
