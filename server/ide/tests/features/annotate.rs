use phog_ide::{AnnotateOptions, Tier, is_same_program};
use phog_syntax::Text;

use crate::fixture::Fixture;

/// Also checks that the program stays the same, and that a second run adds nothing.
#[track_caller]
fn annotated(source: &str) -> String {
    let mut fixture = Fixture::new(source);
    let run = |fixture: &Fixture| {
        let options = AnnotateOptions { tier: Tier::Likely, callbacks: true };
        fixture
            .snapshot()
            .annotations(fixture.whole(), options)
            .unwrap()
            .applied_to(fixture.text.as_str())
    };
    let (before, text) = (fixture.file.module(&fixture.text).unwrap(), run(&fixture));
    fixture.text = Text::new(text.clone()).into();
    assert!(
        is_same_program(before.tree(), fixture.file.module(&fixture.text).unwrap().tree()),
        "{text}"
    );
    assert_eq!(run(&fixture), text);
    text
}

#[track_caller]
fn has(source: &str, expected: &str) {
    let text = annotated(source);
    assert!(text.contains(expected), "{text}");
}

#[track_caller]
fn typescript(source: &str, expected: &str) {
    has(&format!("//- a.ts\n{source}"), expected);
}

#[test]
fn a_function_that_starts_its_line_gets_a_block() {
    assert_eq!(
        annotated("class A {\r\n\thalf(n) { return n / 2; }\r\n}\r\n"),
        "class A {\r\n\t/**\r\n\t * @param {number} n\r\n\t * @returns {number}\r\n\t */\r\n\thalf(n) { return n / 2; }\r\n}\r\n"
    );
    has("export const half = (n) => n / 2;", " */\nexport const half = (n)");
}

#[test]
fn any_other_gets_inline_comments_and_no_line_break() {
    has(
        "function make() { return function (n) { return n * 2; }; }",
        "function make() { return function (/** @type {number} */ n) { return n * 2; }; }",
    );
    assert_eq!(
        annotated("const wrap = id => ({ key: id.trim() });"),
        "const wrap = (/** @type {string} */ id) => ({ key: id.trim() });"
    );
    has(
        "// eslint-disable-next-line\nfunction half(n) { return n / 2; }",
        "-line\nfunction half(/** @type {number} */ n)",
    );
}

#[test]
fn a_lone_parameter_gains_no_return_type_with_its_parentheses() {
    assert_eq!(
        annotated("const half = n => { return n / 2; };"),
        "const half = (/** @type {number} */ n) => { return n / 2; };"
    );
    typescript("const half = n => n / 2;", "(n: number) => n / 2");
}

#[test]
fn a_function_with_a_pattern_gets_no_tags() {
    has("function f({ a }, n) { use(a, n / 2); }", "f({ a }, /** @type {number} */ n)");
}

#[test]
fn typescript_gets_annotations() {
    assert_eq!(
        annotated("//- a.ts\nconst half = async n => n / 2;"),
        "const half = async (n: number) => n / 2;"
    );
    typescript("function pad(gap?) { return gap * 2; }", "pad(gap?: number): number {");
    typescript("function show(v: any) { return v.trim(); }", "show(v: any)");
}

#[test]
fn existing_jsdoc_keeps_its_prose() {
    has(
        "/**\n * Shouts.\n * @param name the label\n * @return it, loudly\n */\nfunction f(name) { return `${name.toUpperCase()}!`; }",
        " * Shouts.\n * @param {string} name the label\n * @return {string} it, loudly\n */",
    );
    has(
        "/** Halves. */\nfunction f(n) { return n / 2; }",
        "/**\n * Halves.\n * @param {number} n\n * @returns {number}\n */\n",
    );
    has(
        "/**\n * @param {Foo} b\n */\nfunction f(n, b) { use(n / 2); }",
        " * @param {number} n\n * @param {Foo} b\n */",
    );
    has(
        "/** @typedef {1} One */\nfunction f(n) { use(n / 2); }",
        "/** @typedef {1} One */\n/**\n * @param {number} n",
    );
}

#[test]
fn what_a_call_leaves_out_is_optional() {
    has(
        "function f(a, b, c) { use(a / 2, b / 2, c); }\nf(1, 2); f(1);",
        " * @param {number} a\n * @param {number} [b]\n * @param [c]\n",
    );
    typescript(
        "function f(a, b) { use(a / 2, b / 2); }\nf(1, 2); f(1);",
        "f(a: number, b?: number)",
    );
}

#[test]
fn null_and_undefined_are_allowed_where_they_occur() {
    typescript("function f(a) { use(a.toUpperCase()); }\nf('x'); f(null);", "a: string | null");
    typescript(
        "function f(a) { if (a !== null) use(a.toUpperCase()); }\nf('x');",
        "a: string | null",
    );
    typescript("function f(a: string) { if (a) { return a.trim(); } }", "): string | undefined");
}

#[test]
fn a_class_is_written_so_that_it_resolves() {
    let files = "//- lib/kiln.js\nexport class Kiln { preheat() {} }\n//- use.js\nimport { Kiln } from './lib/kiln'; import { f } from './src/main'; f(new Kiln());\n//- src/main.js\n";
    has(
        &format!("{files}export function f(kiln) {{ kiln.preheat(); }}"),
        "@param {import(\"../lib/kiln.js\").Kiln} kiln",
    );
    has(
        &format!(
            "{files}import {{ Kiln }} from '../lib/kiln';\nexport function f(kiln) {{ kiln.preheat(); }}"
        ),
        "@param {Kiln} kiln",
    );
}

#[test]
fn functions_are_written_in_typescripts_syntax() {
    has("function f(done) { done(1); }\nf(() => {});", "@param {(...args: any[]) => any} done");
}

#[test]
fn what_needs_no_type_or_fits_none_is_left_alone() {
    for source in [
        "function flag(on) {} flag(1); flag(true);",
        "[3, 4].map(k => k + 1); try {} catch (err) {}",
        "function total(...parts) { use(parts[0] - parts[1]); }",
        "function f(size = 1) { use(size * 2); }",
        "function f(name) { if (typeof name === 'function') name(); else use(name.toUpperCase()); }",
    ] {
        assert_eq!(annotated(source), source);
    }
}

#[track_caller]
fn lacks(source: &str, unwanted: &str) {
    let text = annotated(source);
    assert!(!text.contains(unwanted), "{text}");
}

#[test]
fn a_return_that_typescript_infers_more_finely_is_left_to_it() {
    lacks("//- a.ts\nfunction isText(x: unknown) { return typeof x === 'string'; }", "): boolean");
    lacks("//- a.ts\nfunction side(b: boolean) { return b ? 'left' : 'right'; }", "): string");
    lacks("//- a.ts\nfunction isRound(s: Shape) { return s.kind === 'round'; }", "): boolean");
    lacks("//- a.ts\nfunction kind() { return 'a' as const; }", "): string");
    lacks("function nothing() { return null; }", "@returns");
    lacks("function sum(a, b) { return a.first + b * 2; }", "@returns");
}

#[test]
fn what_written_and_built_in_types_allow_is_allowed() {
    let trims = "function cut(q) { use(q ? q.trim() : ''); }\n";
    typescript(&format!("{trims}function f(s: string | null) {{ cut(s); }}"), "q: string | null");
    typescript(&format!("{trims}function f(s?: string) {{ cut(s); }}"), "q: string | undefined");
    has(
        &format!("{trims}/** @param {{?string}} s */\nfunction f(s) {{ cut(s); }}"),
        "{string | null} q",
    );
    has(
        &format!("{trims}/** @param {{string}} [s] */\nfunction f(s) {{ cut(s); }}"),
        "{string | undefined} q",
    );
    has(&format!("{trims}cut(localStorage.getItem('k'));"), "{string | null} q");
    has(&format!("{trims}cut(process.env.HOME);"), "{string | undefined} q");
    has("function load() { return localStorage.getItem('k'); }", "@returns {string | null}");
}

#[test]
fn a_type_that_typescript_would_not_take_is_held_back() {
    for source in [
        "//- a.ts\ntype Mode = 'r' | 'w'; function open(mode: Mode) {} function f(m) { open(m); } f('r');",
        "//- a.ts\nfunction f(m) { use(m.join(',')); } function g(a: readonly string[]) { f(a); }",
        "function f(m) { fetch('/', { mode: m }); } f('cors');",
        "function f(m) { console.log(m); } f('start'); try {} catch (error) { f(error); }",
        "//- a.ts\nfunction f(m) { use(m.join(',')); } const all = ['a'] as const; f(all);",
        "//- a.ts\nenum Hue { Red } function f(m) { use(m * 2); } f(Hue.Red);",
        "//- a.ts\ninterface I { f(m: string | number): void } class A implements I { f(m) { use(m * 2); } }",
        "class A { f(m) { use(m.trim()); } } class B extends A { f(m) { use(m.toFixed(2)); } }",
        "let f = function (m) { use(m * 2); }; f = other;",
        "function f(m) { document.body.style.opacity = m; } f(0.5);",
        "function f(m) { if (arguments.length) use(m.trim()); } f(); f('a');",
        "/** @satisfies {(s: string) => void} */ const f = (m) => { use(m * 2); };",
        "use(/** @type {(s: string) => void} */ ((m) => { use(m * 2); }));",
        "function f(m) { use(m * 2); } ['1'].map(f);",
        "function f(m) { use(m * 2); } f.call(null, '3');",
    ] {
        assert_eq!(annotated(source), source.trim_start_matches("//- a.ts\n"));
    }
}

#[test]
fn a_call_of_an_inherited_constructor_counts() {
    has(
        "class A {\n  constructor(n, k) { use(n * 2, k * 2); }\n}\nclass B extends A {}\nnew B(1); new A(1, 2);",
        "@param {number} [k]",
    );
}

#[test]
fn variables_that_share_a_statement_get_no_block() {
    has(
        "var p = function (n) { use(n / 2); },\n  q = 1;",
        "var p = function (/** @type {number} */ n)",
    );
}

#[test]
fn a_heading_gets_no_tags_and_prose_is_no_tag() {
    let half = "function half(n) { use(n / 2); }";
    for heading in
        ["/** Copyright Acme. */\n\n", "/***** Numbers *****/\n", "/** @module numbers */\n"]
    {
        has(&format!("{heading}{half}"), &format!("{heading}/**\n * @param {{number}} n"));
    }
    has(
        &format!("/**\n * Ask help@files.example.\n * @param n it\n */\n{half}"),
        "example.\n * @param {number} n it",
    );
    has(&format!("/** In **bold** */\n{half}"), " * In **bold**\n * @param");
}

#[test]
fn a_default_of_undefined_and_a_field_that_is_set_late_may_be_undefined() {
    has("function f(a = undefined) { use(a ? a.trim() : ''); }\nf('x');", "{string | undefined} a");
    let class = "class A {\n  open() { this.mode = 'r'; }\n  go() { f(this.mode); }\n}\n";
    has(&format!("{class}function f(a) {{ use(a ? a.trim() : ''); }}"), "{string | undefined} a");
}

#[test]
fn a_callbacks_tags_are_not_the_next_functions() {
    let callback = "/**\n * @callback Done\n * @param {string} n\n */\n";
    has(
        &format!("{callback}function half(n) {{ use(n / 2); }}"),
        " */\n/**\n * @param {number} n\n */",
    );
    lacks(
        &format!(
            "{callback}/** @param {{Done}} done */\nfunction on(done) {{}}\non((n) => use(n / 2));"
        ),
        "number",
    );
}

#[test]
fn a_block_whose_tags_name_no_parameter_is_left_as_it_is() {
    has(
        "/** @param int n */\nfunction half(n) { use(n / 2); }",
        "/** @param int n */\nfunction half(/** @type {number} */ n)",
    );
}
