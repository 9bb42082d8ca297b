use phog_ide::{HintOptions, HoverType, Tier, Verdict};

use crate::fixture::Fixture;

/// The open file with its hints written in, likely ones without their mark.
pub fn shown(source: &str) -> String {
    shown_up_to(source, Tier::Likely).replace(": ~", ": ")
}

fn shown_up_to(source: &str, tier: Tier) -> String {
    let fixture = Fixture::new(source);
    let hints = fixture
        .snapshot()
        .hints(fixture.whole(), HintOptions { tier, ..HintOptions::default() }, || true)
        .unwrap();
    let mut text = fixture.text.as_str().to_owned();
    hints.iter().rev().for_each(|hint| {
        text.insert_str(hint.offset as usize, &hint.verdict.label().unwrap_or_default())
    });
    text
}

#[track_caller]
fn shows(source: &str, expected: &str) {
    let text = shown(source);
    assert!(text.contains(expected), "{text}");
}

fn hover(source: &str) -> HoverType {
    let fixture = Fixture::new(source);
    fixture.snapshot().hover(fixture.cursor, Tier::Likely).unwrap().unwrap().ty
}

#[test]
fn parameters_returns_and_variables_get_hints() {
    shows(
        "function f(a) { const b = a.toUpperCase().trim(); return b.length > 3; }",
        "f(a: string): boolean { const b: string =",
    );
    shows("function f(a) { return a.split(','); } f('x');", "): string[]");
    shows("async function f() {}", "f(): Promise");
    shows("function f(done) { done(1); } f(() => {});", "done: Function");
}

#[test]
fn what_is_obvious_or_written_gets_none() {
    for source in [
        "const a = 1, b = 'x', c = new Map();",
        "/** @param {Foo} a\n@returns {Foo} */ function f(a) { return a * 2; }",
    ] {
        assert_eq!(shown(source), source);
    }
    assert_eq!(
        shown("//- a.ts\nfunction f(a: any): any { return a * 2; }"),
        "function f(a: any): any { return a * 2; }"
    );
}

#[test]
fn other_files_are_evidence_for_as_long_as_they_exist() {
    let source = "//- kiln.js\nexport class Kiln { preheat() {} }\n//- use.js\nimport { Kiln } from './kiln'; import { f } from './main'; f(new Kiln(), 2); f(new Kiln(), 3);\n//- main.js\nexport function f(a, b) { a.preheat(); log(b); }";
    shows(source, "f(a: Kiln, b: number)");
    let fixture = Fixture::new(source);
    let second = || {
        fixture.snapshot().hints(fixture.whole(), HintOptions::default(), || true).unwrap()[1]
            .verdict
            .label()
    };
    assert!(second().is_some());
    fixture.host.remove("/app/use.js");
    assert_eq!(second(), None);
}

#[test]
fn a_value_of_two_types_gets_their_union_or_no_hint() {
    let text = shown("function flag(on) {} flag(1); flag(true);");
    assert!(text.contains("flag(on)"), "{text}");
    let text = shown("function f(id) { log(id); } f(1); f('a');");
    assert!(text.contains("f(id)") || text.contains("id: number | string"), "{text}");
}

#[test]
fn a_hover_gives_evidence_or_candidates_and_repeats_what_is_written() {
    let HoverType::Predicted { verdict, evidence } =
        hover("function f($0a) {\n  return a.toUpperCase();\n}")
    else {
        panic!()
    };
    assert!(matches!(verdict, Verdict::Answer { ty, .. } if ty == "string"));
    assert_eq!((evidence[0].line, evidence[0].code.as_deref()), (2, Some("a.toUpperCase")));
    assert!(
        matches!(hover("export function f($0a) { use(a); }"), HoverType::Predicted { verdict: Verdict::Abstention { candidates }, .. } if !candidates.is_empty())
    );
    assert!(
        matches!(hover("/** @param {Foo} a */ function f(a) { return $0a * 2; }"), HoverType::Written(ty) if ty == "Foo")
    );
}

#[test]
fn renaming_locals_never_changes_a_robust_hint() {
    let template = "import { Cart } from './cart.js';
        export function total(_0, _1, _2) {
          const _3 = _0.lines.map((_4) => _4.price * _1), { owner: _5 } = _0;
          let _6 = _2 || _5.trim();
          for (const _4 of _3) { _6 += `${_4}`; }
          const _7 = (_4) => _4 > 17;
          return _7(_3.length) ? { label: _6 } : _0.isEmpty();
        }
        class Till { open(_0, _1) { this.drawer = _0; return total(new Cart('a'), _1, _0); } }";
    let cart = include_str!("../../../../docs/example/cart.js");
    let hints_with = |names: &[&str]| {
        let text = names
            .iter()
            .enumerate()
            .fold(template.to_owned(), |text, (at, name)| text.replace(&format!("_{at}"), name));
        let fixture = Fixture::new(&format!("//- cart.js\n{cart}//- main.js\n{text}"));
        let hints = fixture
            .snapshot()
            .hints(
                fixture.whole(),
                HintOptions { tier: Tier::Robust, ..HintOptions::default() },
                || true,
            )
            .unwrap();
        hints.into_iter().map(|hint| hint.verdict).collect::<Vec<_>>()
    };
    let mut names = [
        "name", "count", "isOpen", "items", "callback", "cart", "till", "require", "exports",
        "Object", "module", "lines", "price", "url",
    ];
    let first = hints_with(&names[..8]);
    assert!(first.iter().filter(|verdict| verdict.label().is_some()).count() >= 3, "{first:?}");
    let mut rng = fastrand::Rng::with_seed(11);
    for _ in 0..60 {
        rng.shuffle(&mut names);
        assert_eq!(hints_with(&names[..8]), first, "{names:?}");
    }
}

#[test]
fn only_the_likely_tier_reads_names() {
    let source = "export function f(fileName) { use(fileName); }";
    assert!(shown_up_to(source, Tier::Likely).contains("fileName: ~string"));
    assert!(shown_up_to(source, Tier::Robust).contains("f(fileName)"));
}

#[track_caller]
fn never_shows(source: &str, unwanted: &str) {
    let text = shown(source);
    assert!(!text.contains(unwanted), "{text}");
}

#[test]
fn a_built_in_type_must_have_the_members_as_they_are_used() {
    never_shows("function f(path) { path.replace('/login'); }", "path: string");
    never_shows("function f(t) { t.test('a', () => {}); }", "t: RegExp");
    never_shows("function f(callback) { use(callback.addresses); }", "callback: Function");
}

#[test]
fn a_built_in_method_tells_its_result_only_where_it_is_called() {
    shows("function f(a) { return a.getFullYear(); }", "): number");
    assert!(
        !shown_up_to("function f(a) { return a.filter; }", Tier::Robust).contains("): Function")
    );
}

#[test]
fn one_side_of_a_union_is_no_hint() {
    never_shows("function f(n) { return n < 10 ? '0' + n : n * 1; }", "): string");
    never_shows("function f(s) { return s.trim() || false; }", "): boolean");
    never_shows("function f(port) { listen(port); } f(process.env.PORT || 3000);", "port: number)");
}

#[test]
fn big_integers_and_jsx_are_no_numbers_or_strings() {
    never_shows("function f(a, b) { return a * b; } f(2n, 3n);", "): number");
    never_shows("function Name() { return <b>name</b>; }", "Name():");
}

#[test]
fn a_listener_gets_its_event() {
    shows(
        "function f(e) { use(e.key); } document.addEventListener('keydown', f);",
        "e: KeyboardEvent",
    );
}

#[test]
fn null_is_not_void_and_a_type_parameter_is_not_its_argument() {
    never_shows("const Nothing = () => null;", "void");
    never_shows(
        "//- a.ts\nfunction same<T>(x: T) { const y = x; return y; } same('a'); same('b');",
        ": string",
    );
}

#[test]
fn a_hole_in_a_pattern_skips_an_element() {
    never_shows(
        "//- a.ts\nfunction f(pair: [string, number]) { const [, n] = pair; return n; }",
        "): string",
    );
}
