use phog_ide::LineOptions;

use crate::fixture::{Fixture, models};

/// The cursor's line, or lines, once the suggestion is accepted.
fn accepted(source: &str, options: LineOptions) -> Option<String> {
    let fixture = Fixture::new(source);
    let (line, text) =
        (fixture.snapshot().line(fixture.cursor, options).unwrap()?, fixture.text.as_str());
    let (before, after) =
        (&text[..line.replaced.start as usize], &text[line.replaced.end as usize..]);
    Some(
        [before.rsplit('\n').next()?.trim_start(), &line.text, after.split(['\r', '\n']).next()?]
            .concat(),
    )
}

/// Several functions with these bodies, and then one that is being written.
fn repeated(body: &str, unfinished: &str) -> String {
    let function = |name, body| format!("function {name}(socket, payload) {{\n  {body}\n}}\n");
    ["a", "b", "c", "d", "e"].map(|name| function(name, body)).concat()
        + &function("last", unfinished)
}

#[track_caller]
fn continues(body: &str, unfinished: &str, expected: &str) {
    assert_eq!(accepted(&repeated(body, unfinished), LineOptions::ALL).as_deref(), Some(expected));
}

#[test]
fn a_line_goes_on_as_its_precedents_do() {
    continues(
        "socket.emit('ready', payload.id);",
        "socket.$0",
        "socket.emit('ready', payload.id);",
    );
}

#[test]
fn it_doubles_no_bracket() {
    continues("send(payload, socket);", "send(pa$0)", "send(payload, socket);");
    continues("send(payload, socket);", "send(pa$0);", "send(payload, socket);");
    continues("send(payload, socket);", "send(pa$0", "send(payload, socket);");
    continues("send(payload, socket);", "send(pa$0\n)", "send(payload, socket");
}

#[test]
fn it_follows_the_files_style() {
    let elsewhere = repeated("socket.emit('ready', payload);", "");
    let source = format!(
        "//- a.js\n{elsewhere}//- b.js\n{elsewhere}//- main.js\nuse( \"a\",b )\nuse( c,\"d\" )\nuse( \"e\",f )\nfunction f(socket,payload) {{\n  socket.emit( $0)\n}}\n"
    );
    let line = accepted(&source, LineOptions::ALL).unwrap();
    assert!(line.starts_with("socket.emit( \"ready\",payload") && !line.contains(';'), "{line}");
}

#[test]
fn it_uses_only_names_in_scope() {
    let source = repeated("const secret = 1;\n  socket.emit('ready', secret);", "socket.$0");
    assert!(!accepted(&source, LineOptions::ALL).unwrap_or_default().contains("secret"));
}

#[test]
fn nothing_is_shown_without_reason_or_before_other_code() {
    assert_eq!(accepted("function f(a) {\n  a.$0\n}", LineOptions::ALL), None);
    assert_eq!(
        accepted(&repeated("socket.emit('ready');", "socket.$0 + 1"), LineOptions::ALL),
        None
    );
}

#[test]
fn it_extends_the_selected_menu_item() {
    let fixture = Fixture::new(&repeated("socket.emit('ready', payload);", "socket.e$0"));
    let replaced = fixture.cursor - 2..fixture.cursor;
    let line = fixture
        .snapshot()
        .line_after(replaced.clone(), ".emit", LineOptions::ALL)
        .unwrap()
        .unwrap();
    assert_eq!((line.replaced, line.text.as_str()), (replaced, ".emit('ready', payload);"));
}

#[test]
fn an_empty_line_gets_the_call_that_its_objects_need() {
    let steps = |name: &str, hole: &str| {
        format!(
            "function {name}(pool, ticket) {{\n  const {name}Lease = pool.acquire();\n  {name}Lease.prepare(ticket);\n  {hole}\n  pool.report();\n}}\n"
        )
    };
    let whole = ["a", "b", "c", "d", "e"]
        .map(|name| steps(name, &format!("pool.release({name}Lease);")))
        .concat();
    let source = format!("//- a.js\n{whole}//- b.js\n{whole}//- main.js\n{}", steps("last", "$0"));
    let mut eager = models();
    eager.lines.thresholds.call = 0.1;
    let fixture = Fixture::with(eager, &source);
    let line = |calls| {
        fixture
            .snapshot()
            .line(fixture.cursor, LineOptions { lines: false, calls, text: false })
            .unwrap()
    };
    assert_eq!(
        fixture.snapshot().next_calls(fixture.cursor).unwrap()[0].text,
        "pool.release(lastLease);"
    );
    assert_eq!(line(true).unwrap().text, "pool.release(lastLease);");
    assert_eq!(line(false), None);
}

#[test]
fn a_run_of_calls_keeps_the_indentation_and_line_ends() {
    let source = repeated(
        "socket.open();\n  socket.send(payload);\n  socket.flush();",
        "socket.open();\n  $0",
    );
    let mut eager = models();
    eager.lines.thresholds.call = 0.05;
    let fixture = Fixture::with(eager, &source.replace('\n', "\r\n"));
    let line = fixture.snapshot().line(fixture.cursor, LineOptions::ALL).unwrap().unwrap();
    assert_eq!(line.text, "socket.send(payload);\r\n  socket.flush();");
}

#[test]
fn words_complete_in_comments_and_strings() {
    let notes =
        "// The kiln must cool down overnight.\nwarn('the kiln must cool down overnight');\n"
            .repeat(4);
    assert_eq!(
        accepted(&format!("{notes}// The kiln must co$0\n"), LineOptions::ALL).as_deref(),
        Some("// The kiln must cool down overnight")
    );
    let source = format!("{notes}warn('the kiln must co$0');\n");
    assert_eq!(
        accepted(&source, LineOptions::ALL).as_deref(),
        Some("warn('the kiln must cool down overnight');")
    );
    assert_eq!(accepted(&source, LineOptions { text: false, ..LineOptions::ALL }), None);
}

#[test]
fn a_brace_closes_as_it_opened() {
    continues(
        "socket.json({ error: payload });",
        "socket.json({ e$0});",
        "socket.json({ error: payload });",
    );
}

#[test]
fn type_arguments_are_written_whole_and_tight() {
    let line = "const a = new Map<string, number>();";
    let source = format!("//- a.ts\nif (1 < two) {{}}\n{}", repeated(line, "const a = new M$0"));
    assert_eq!(accepted(&source, LineOptions::ALL).as_deref(), Some(line));
}
