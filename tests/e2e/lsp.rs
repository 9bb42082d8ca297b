use serde_json::{Value, json};

use crate::{client::Client, project::Project};

const BOX: &str = "const box = { lid: 1 };\n";
const HALF: &str = "function half(n$0) {\n  return n / 2;\n}\nfunction shout(text) {\n  return `${text.toUpperCase()}!`;\n}\n";

fn columns(edit: &Value) -> [u64; 2] {
    ["start", "end"].map(|end| edit["range"][end]["character"].as_u64().unwrap())
}

#[test]
fn an_item_has_a_kind_an_edit_and_an_explanation() {
    let mut client = Client::start(&Project::new(&[]));
    let position = client.open("a.js", &format!("{BOX}'😀'; box.l$0"));
    let item = client.items("a.js", &position).remove(0);
    assert_eq!(
        (&item["label"], &item["kind"], columns(&item["textEdit"])),
        (&json!("lid"), &json!(5), [10, 11])
    );
    let resolved = client.request("completionItem/resolve", item);
    assert!(resolved["documentation"]["value"].as_str().unwrap().contains("It took this branch"));
}

#[test]
fn beside_typescript_a_few_starred_items_cover_the_dot_as_its_do() {
    for (include, typed, expected) in
        [("untilPrefix", "", ".lid"), ("untilPrefix", "l", "lid"), ("always", "l", ".lid")]
    {
        let options = json!({ "completion": { "mode": "beside", "includeDot": include } });
        let mut client =
            Client::with(&Project::new(&[]), options, json!({ "inlineCompletion": {} }));
        let position = client.open("a.js", &format!("{BOX}box.{typed}$0"));
        let items = client.items("a.js", &position);
        assert!(
            items.len() <= 4
                && items[0]["label"] == "★ lid"
                && items[0]["textEdit"]["newText"] == expected,
            "{items:?}"
        );
    }
}

#[test]
fn settings_apply_at_once_and_a_wrong_one_is_named() {
    let mut client = Client::start(&Project::new(&[]));
    client.open("a.js", HALF);
    assert_eq!(client.hints("a.js").len(), 4);
    client.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "phog": { "hints": { "returns": false, "tiers": 3 } } } }),
    );
    assert_eq!(client.hints("a.js").len(), 2);
    client.until(|client| !client.messages.is_empty());
    assert!(client.messages.remove(0).starts_with("phog.hints.tiers must be"));
}

#[test]
fn a_hover_links_to_its_evidence_and_keeps_code_as_text() {
    let mut client = Client::with(
        &Project::new(&[]),
        json!({}),
        json!({ "hover": { "contentFormat": ["markdown"] } }),
    );
    let position = client.open("a.js", "function f($0a) { log(a); }\nf('`[x](y)');");
    let hover = client.ask("hover", "a.js", json!({ "position": position }));
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(
        text.contains("a: string") && text.contains("`` '`[x](y)' ``") && text.contains("a.js#L2)"),
        "{text}"
    );
}

#[test]
fn a_hint_resolves_to_the_edit_of_its_code_action() {
    let mut client = Client::start(&Project::new(&[]));
    let position = client.open("a.js", HALF);
    let mut actions = |context: Value| {
        client.ask(
            "codeAction",
            "a.js",
            json!({ "range": { "start": position, "end": position }, "context": context }),
        )
    };
    let titles = |actions: &Value| {
        actions.as_array().unwrap().iter().map(|action| action["title"].clone()).collect::<Vec<_>>()
    };
    let all = actions(json!({ "diagnostics": [] }));
    assert_eq!(
        titles(&all),
        [
            "Annotate n as number",
            "Annotate this function (2 types)",
            "Annotate this file (4 types)"
        ]
    );
    assert_eq!(
        titles(&actions(json!({ "diagnostics": [], "only": ["source"] }))),
        ["Annotate this file (4 types)"]
    );
    assert_eq!(titles(&actions(json!({ "diagnostics": [], "triggerKind": 2 }))).len(), 2);

    let hint = client.hints("a.js").remove(0);
    let edits = client.request("inlayHint/resolve", hint)["textEdits"].take();
    assert_eq!(edits, all[0]["edit"]["changes"][client.uri("a.js")]);
    assert_eq!(edits[0]["newText"], "/**\n * @param {number} n\n */\n");
}

#[test]
fn a_line_is_ghost_text_or_else_an_item_that_is_not_preselected() {
    let source = "function f(socket) {\n  socket.emit('ready', 1);\n}\n".repeat(5)
        + "function g(socket) {\n  socket.$0\n}\n";
    let (project, line) = (Project::new(&[]), "emit('ready', 1);");
    let mut client = Client::start(&project);
    let position = client.open("a.js", &source);
    let ghost = client.ask(
        "inlineCompletion",
        "a.js",
        json!({ "position": position, "context": { "triggerKind": 2 } }),
    );
    assert!(ghost[0]["insertText"] == line && !client.offers("a.js", &position, line), "{ghost}");

    let mut client = Client::with(&project, json!({}), json!({}));
    client.open("a.js", &source);
    let item = &client.items("a.js", &position)[1];
    assert!(item["label"] == line && item["preselect"].is_null(), "{item}");

    let mut client = Client::with(&project, json!({ "inline": { "lines": false } }), json!({}));
    client.open("a.js", &source);
    assert!(!client.offers("a.js", &position, line));
}

#[test]
fn a_file_past_a_limit_is_refused_once_and_others_still_work() {
    let mut client = Client::start(&Project::new(&[]));
    let position = client.open("deep.js", &format!("$0{}{}", "[".repeat(5000), "]".repeat(5000)));
    assert!(
        client.items("deep.js", &position).is_empty()
            && client.items("deep.js", &position).is_empty()
    );
    client.open("a.js", HALF);
    client.until(|client| !client.messages.is_empty());
    assert!(!client.hints("a.js").is_empty() && !client.items("a.js", &position).is_empty());
    assert!(client.messages.remove(0).contains("nests more than 2000 levels"));
}
