use phog_ide::ItemKind;

use crate::fixture::Fixture;

/// The list starts with these, in any order.
#[track_caller]
fn leads(source: &str, expected: &[&str]) {
    let labels = Fixture::new(source).labels();
    let first = &labels[..expected.len().min(labels.len())];
    assert!(expected.iter().all(|label| first.contains(label)), "{source}\n{labels:?}");
}

#[track_caller]
fn offers(source: &str, present: &[&str], absent: &[&str]) {
    let labels = Fixture::new(source).labels();
    assert!(
        present.iter().all(|label| labels.contains(label))
            && !absent.iter().any(|label| labels.contains(label)),
        "{source}\n{labels:?}"
    );
}

#[test]
fn a_known_receiver_offers_its_members_before_any_other() {
    leads("const box = { lid: 1, hinge() {} }; other.push(1); box.$0", &["lid", "hinge"]);
    leads(
        "class A { wind() {} } class B extends A { tick = 1; run() { this.$0 } }",
        &["wind", "tick", "run"],
    );
    leads("class A { constructor() { this.gear = 1; } wind() {} } new A().$0", &["gear", "wind"]);
    leads(
        "function A() { this.gear = 1; } A.prototype.wind = function () {}; const a = new A(); a.$0",
        &["gear", "wind"],
    );
    leads(
        "//- lib.js\nexports.brew = 1; module.exports.pour = 2;\n//- main.js\nconst lib = require('./lib'); lib.$0",
        &["brew", "pour"],
    );
    leads(
        "//- lib/index.ts\nexport const brew = 1; export function pour() {}\n//- main.ts\nimport * as lib from './lib'; lib.$0",
        &["brew", "pour"],
    );
    leads("//- a.ts\ninterface Pot { brew: 1 } function g(pot: Pot) { pot.$0 }", &["brew"]);
}

#[test]
fn built_in_and_node_members_are_all_there() {
    offers("Math.$0", &["floor", "hypot", "SQRT1_2"], &[]);
    offers("'text'.trim().$0", &["padStart", "codePointAt"], &[]);
    offers("const path = require('node:path'); path.$0", &["join", "toNamespacedPath"], &[]);
    offers("process.$0", &["env", "hrtime"], &[]);
}

#[test]
fn a_robust_hint_gives_the_receiver_its_members() {
    offers(
        "function shout(a) { a.toUpperCase(); a.trim(); a.startsWith('x'); return a.$0 }",
        &["padEnd", "localeCompare"],
        &[],
    );
}

#[test]
fn names_respect_scope() {
    offers(
        "function a() { const zebraIn = 1; } function b(zebraOwn) { { let zebraBlock; } return zeb$0 }",
        &["zebraOwn"],
        &["zebraIn", "zebraBlock"],
    );
    offers(
        "//- other.js\nconst zebraFar = 1; use(zebraFar);\n//- main.js\nzeb$0",
        &[],
        &["zebraFar"],
    );
}

#[test]
fn kinds_are_right() {
    let fixture = Fixture::new("const zc = 1; let zv; function zf() {} class Zk {} z$0");
    let items = fixture.snapshot().completions(fixture.cursor).unwrap().unwrap().items;
    let kind = |label| items.iter().find(|item| item.label == label).unwrap().kind;
    assert_eq!(
        ["zc", "zv", "zf", "Zk"].map(kind),
        [ItemKind::Constant, ItemKind::Variable, ItemKind::Function, ItemKind::Class]
    );
}

#[test]
fn an_exact_case_match_comes_before_a_loose_one() {
    leads("const Zebra = 1, zed = 2; use(Zebra, Zebra, Zebra); use(ze$0)", &["zed"]);
    offers("const getTotalPrice = 1; gTP$0", &["getTotalPrice"], &[]);
}

#[test]
fn keys_specifiers_tags_and_strings_complete() {
    leads("function brew({ kettle, leaves }) {} brew({ ket$0 })", &["kettle"]);
    leads(
        "//- lib.js\nexport const brew = 1;\n//- main.js\nimport { br$0 } from './lib';",
        &["brew"],
    );
    leads("function Kettle({ litres }) {} const a = <Ket$0 />;", &["Kettle"]);
    leads("function Kettle({ litres }) {} const a = <Kettle lit$0 />;", &["litres"]);
    leads(
        "//- a.js\nbus.on('boiled', f); bus.on('boiled', g);\n//- main.js\nbus.on('bo$0')",
        &["boiled"],
    );
}

#[test]
fn the_next_line_is_not_taken_for_the_property() {
    leads("const user = { age: 1 };\nuser.$0\nsave(user);", &["age"]);
    leads("function f() { const user = { age: 1 };\nuser.$0\nreturn 1; }", &["age"]);
}

#[test]
fn half_written_code_completes() {
    let before = "const box = { lid: 1 };\n";
    for code in [
        "box?.$0",
        "box.l$0id",
        "f(g([box.$0",
        "const a = b ? box.$0\n",
        "for (let i = 0; i < box.$0)\n",
        "if (box.$0) ",
        "`${box.$0}`",
    ] {
        leads(&format!("{before}{code}"), &["lid"]);
    }
    offers(
        "function go(count) { try { run(); } catch (e) { if (e) { report(e, c$0",
        &["count"],
        &[],
    );
    leads("class A { #lid = 1; f() { this.#$0 } }", &["#lid"]);
    offers(
        "class A { #lid = 1; f() { this.#lid; } } class B { #own; f() { this.$0 } }",
        &["#own"],
        &["#lid"],
    );
    offers("class A { #lid = 1; open = 1 } new A().$0", &["open"], &["#lid"]);
}

#[test]
fn comments_and_numbers_get_no_items() {
    for source in [
        "const user = { a: 1 }; // see user.$0",
        "/* us$0 */",
        "/**\n * Returns a$0",
        "const a = 12.$0",
    ] {
        assert_eq!(Fixture::new(source).labels(), [""; 0], "{source}");
    }
}

#[test]
fn a_finished_keyword_stays_first() {
    leads("function f(returnValue) { use(returnValue); return$0 }", &["return"]);
    leads("const constants = 1; use(constants);\nconst$0", &["const"]);
}

#[test]
fn code_around_what_the_grammar_rejects_is_served() {
    for (name, rejected) in [
        ("a.ts", "interface Sink<in T> { put(v: T): void }"),
        ("a.ts", "export type * from \"./shapes\";"),
        ("a.ts", "const type = 3; export { type };"),
        ("a.tsx", "const a = <p>salt & pepper</p>;"),
        ("a.ts", "await load<typeof import(\"./m\")>();"),
        ("a.js", "import defer * as big from \"./big\";"),
    ] {
        let around = |before, after| {
            format!(
                "//- {name}\nconst box = {{ lid: 1 }};\nfunction half(n) {{ return n / 2; }}\n{before}\n{rejected}\nfunction twice(m) {{ return m * 2; }}\n{after}\n"
            )
        };
        leads(&around("box.$0;", ""), &["lid"]);
        leads(&around("", "box.$0;"), &["lid"]);
        let hints = crate::hints::shown(&around("", ""));
        assert!(
            hints.contains("half(n: number): number") && hints.contains("twice(m: number): number"),
            "{hints}"
        );
    }
}

#[test]
fn the_workspace_ranks_what_it_uses_and_forgets_what_is_removed() {
    let fixture = Fixture::new(&format!(
        "//- a.js\n{}\n//- main.js\nfunction g(kiln) {{ kiln.$0 }}",
        "function f(kiln) { kiln.preheat(); }\n".repeat(3)
    ));
    assert_eq!(fixture.labels()[0], "preheat");
    fixture.host.remove("/app/a.js");
    assert!(!fixture.labels().contains(&"preheat"));
}

#[test]
fn an_open_file_is_not_counted_twice() {
    let fixture = Fixture::new(
        "function f(kiln) { kiln.preheat(); kiln.cool(); }\nfunction g(kiln) { kiln.$0 }",
    );
    let shares = || {
        let items = fixture.snapshot().completions(fixture.cursor).unwrap().unwrap().items;
        items.iter().map(|item| (item.label, item.probability)).collect::<Vec<_>>()
    };
    let indexed = shares();
    fixture.host.remove("/app/main.js");
    assert_eq!(indexed, shares());
}

#[test]
fn an_explanation_has_the_branch_and_the_code_that_was_read() {
    let fixture = Fixture::new("function f(rows) {\n  rows.push(1);\n  return rows.$0\n}");
    let explanation = fixture.snapshot().explanation(fixture.cursor).unwrap().unwrap();
    assert_eq!(explanation.branch[0], "WRITE_TYPE is \"Property\"");
    assert!(explanation.looked_at.iter().any(|sight| sight.text.contains("rows")));
}

#[test]
fn casts_tuples_and_entries_give_their_members() {
    let typed = |code: &str| format!("//- a.ts\ninterface Pot {{ brew: 1 }}\n{code}");
    leads(&typed("(thing as Pot).$0"), &["brew"]);
    leads(&typed("function f(pair: [number, Pot]) { const [n, last] = pair; last.$0 }"), &["brew"]);
    leads(
        &typed("function f(pots: Map<string, Pot>) { for (const [, pot] of pots) pot.$0 }"),
        &["brew"],
    );
}

#[test]
fn the_names_of_tags_and_events_decide_the_members() {
    offers("document.createElement('input').$0", &["placeholder", "classList"], &[]);
    offers("document.querySelector('#a').$0", &["insertAdjacentHTML"], &[]);
    offers("document.querySelectorAll('a').forEach(link => link.$0)", &["hreflang"], &[]);
    offers("box.addEventListener('keydown', (event) => event.$0)", &["altKey", "isComposing"], &[]);
    offers("box.addEventListener('pointerc$0')", &["pointercancel"], &[]);
}

#[test]
fn private_and_protected_members_stay_inside() {
    let class = "//- a.ts\nclass A { private zinc = 1; protected zeal = 2; constructor(private zone: 1) {} go() {} }\n";
    offers(&format!("{class}class B {{ f(a: A) {{ a.$0 }} }}"), &["go"], &["zeal"]);
    offers(&format!("{class}new A().$0"), &["go"], &["zinc", "zeal", "zone"]);
    offers(
        &format!("{class}class B extends A {{ f() {{ this.$0 }} }}"),
        &["go", "zeal"],
        &["zinc"],
    );
}

#[test]
fn what_cannot_stand_there_is_not_offered() {
    offers("//- a.js\nexport { default as x } from './y';\n//- main.js\ng(d$0)", &[], &["default"]);
    offers("const total = to$0", &[], &["total"]);
    offers("const total = () => to$0", &["total"], &[]);
    let library = "//- lib.js\nexport const brew = 1, pour = 2; export default 3;\n//- main.js\n";
    assert_eq!(
        Fixture::new(&format!("{library}import {{ brew, $0 }} from './lib';")).labels(),
        ["pour"]
    );
    leads(&format!("{library}export {{ $0 }} from './lib';"), &["brew", "pour"]);
}

#[test]
fn a_finished_name_stays_first() {
    leads("const item = 1, items = 2; f(items); f(items); f(item$0)", &["item"]);
}

#[test]
fn a_path_completes_to_files_that_exist() {
    let files = "//- lib/kiln.js\nimport './clay';\n//- lib/deep/ash.js\n\n//- main.js\n";
    let labels = |code: &str| {
        let mut labels = Fixture::new(&format!("{files}{code}")).labels();
        labels.sort_unstable();
        labels
    };
    assert_eq!(labels("import a from './$0';"), ["./lib/"]);
    assert_eq!(labels("require('./lib/$0');"), ["./lib/deep/", "./lib/kiln"]);
    assert_eq!(labels("import a from './lib/kiln.$0';"), ["./lib/kiln.js"]);
    leads("//- kiln.mjs\n\n//- main.js\nimport './b.js'; import a from './k$0';", &["./kiln.mjs"]);
    leads("//- lib/index.js\n\n//- main.js\nimport a from './lib$0';", &["./lib"]);
    assert_eq!(labels("import './b.js'; import a from './lib/k$0';"), ["./lib/kiln.js"]);
}

#[test]
fn a_written_type_gives_its_strings() {
    let types = "//- heat.ts\nexport type Heat = 'low' | 'white';\n//- a.ts\nimport { Heat } from './heat';\n";
    leads(
        &format!("{types}function f(kiln: {{ heat?: Heat }}) {{ if (kiln.heat === '$0') {{}} }}"),
        &["low", "white"],
    );
    leads(&format!("{types}function fire(heat: Heat) {{}} fire('$0');"), &["low", "white"]);
    leads("const box = { lid: 1 }; box['$0']", &["lid"]);
}

#[test]
fn jsx_completes_standard_tags_dashed_attributes_and_closing_tags() {
    offers("const a = <texta$0 />;", &["textarea"], &[]);
    offers("const a = <input placeh$0 />;", &["placeholder"], &[]);
    let source = "const a = <b data-testid='x' />, c = <i data-t$0 />;";
    let fixture = Fixture::new(source);
    let completions = fixture.snapshot().completions(fixture.cursor).unwrap().unwrap();
    assert_eq!(
        (completions.items[0].label, completions.typed.len()),
        ("data-testid", "data-t".len())
    );
    leads("const a = <Card.Body><br /><b>x</b>y</$0", &["Card.Body"]);
    leads("const a = <div>{/* <Old> */}{i<n}</d$0>;", &["div"]);
    leads("const a = <input autoC$0 />;", &["autoComplete"]);
    assert_eq!(Fixture::new("const a = '<div></$0';").labels(), [""; 0]);
}

#[test]
fn a_keyword_can_follow_an_operand() {
    for (source, keyword) in [
        ("for (const x o$0)", "of"),
        ("if (a inst$0)", "instanceof"),
        ("class A ex$0", "extends"),
        ("//- a.ts\nclass A extends B i$0", "implements"),
        ("export * fr$0", "from"),
        ("import {\n  a,\n} f$0", "from"),
        ("if (key in$0) {}", "in"),
        ("//- a.ts\ntype M = { [K in$0] }", "in"),
        ("if ('a' i$0 b) {}", "in"),
        ("//- a.ts\nclass A extends b.C<D> i$0 {}", "implements"),
        ("//- a.ts\nconst v = make() a$0", "as"),
        ("//- a.ts\nfunction f(x): x i$0 {}", "is"),
        ("//- a.ts\nconst v = [1] as con$0", "const"),
        ("import { a a$0 } from 'b';", "as"),
        ("class A { st$0 }", "static"),
        ("const A = cla$0", "class"),
    ] {
        leads(source, &[keyword]);
    }
    for source in [
        "// a word i$0",
        "const a = <p>a word i$0</p>;",
        "log(\"a word i$0);",
        "/* a word i$0",
        "/**\n * Returns i$0\nfunction f() {}",
        "const A = () => <input i$0",
        "if (a) i$0",
        "let i$0",
        "new i$0();",
        "export i$0",
    ] {
        offers(source, &[], &["instanceof"]);
    }
}

#[test]
fn everyday_globals_and_types_are_known() {
    offers("__dir$0", &["__dirname"], &[]);
    offers("J$0", &["JSON"], &[]);
    offers("//- a.ts\nlet a: Retu$0", &["ReturnType"], &[]);
}

#[test]
fn an_import_has_the_kind_of_what_it_names() {
    let fixture = Fixture::new(
        "//- a.js\nexport class Zk {} export function zf() {}\n//- main.js\nimport { Zk, zf } from './a'; z$0",
    );
    let items = fixture.snapshot().completions(fixture.cursor).unwrap().unwrap().items;
    let kind = |label| items.iter().find(|item| item.label == label).unwrap().kind;
    assert_eq!(["Zk", "zf"].map(kind), [ItemKind::Class, ItemKind::Function]);
}

#[test]
fn type_parameters_get_their_values() {
    let declared =
        "//- a.ts\ninterface Pot { brew: 1 } interface Reply<T> { data: T; page: { rows: T[] } }
        type Box<T> = { inside: T }; class Shelf<T> { take(): T { return load(); } }
        function first<T>(all: T[]): T { return all[0]; }\n";
    for code in [
        "function f(reply: Reply<Pot>) { reply.data.$0 }",
        "function f(reply: Reply<Reply<Pot>>) { reply.data.page.rows[0].$0 }",
        "function f(a: Box<string>, b: Box<Pot>) { use(a.inside); a.inside = b.inside.$0 }",
        "new Shelf<Pot>().take().$0",
        "class Rack extends Shelf<Pot> { f() { this.take().$0 } }",
        "function f(pots: Pot[]) { first(pots).$0 }",
        "first<Pot>(load()).$0",
    ] {
        leads(&format!("{declared}{code}"), &["brew"]);
    }
}

#[test]
fn an_object_type_of_jsdoc_gives_its_members() {
    leads(
        "/** @param {{ brew: number, lid?: { hinge: 1 } }} pot */ function f(pot) { pot.$0 }",
        &["brew", "lid"],
    );
    leads(
        "//- pot.js\n/**\n * @typedef {Object} Pot\n * @property {{hinge: 1}} [lid] on top\n */\n//- main.js\n/** @param {import('./pot').Pot} pot */ function f(pot) { pot.lid.$0 }",
        &["hinge"],
    );
}

#[test]
fn jsdoc_types_are_read_however_they_are_laid_out() {
    leads("/** @param {( 'a' | 'b' | Café )} m */ function f(m) {} f('$0')", &["a", "b"]);
    leads(
        "/**\n * @typedef {\n * | 'low'\n * | 'white'\n * } Heat\n */\n/** @param {Heat} m */ function f(m) {} f('$0')",
        &["low", "white"],
    );
    leads(
        "/** @param {{\n * readonly brew: 1\n * pour(): void\n * }} pot */ function f(pot) { pot.$0 }",
        &["brew", "pour"],
    );
    leads(
        "/** @satisfies {{ go: () => void }} */ const o = { go() {}, pot: { brew: 1 } }; o.pot.$0",
        &["brew"],
    );
}

#[test]
fn a_glob_opens_no_comment() {
    offers("const glob = 'src/*.js', factor = 2;\nuse(3\n  * fac$0);", &["factor"], &[]);
}
