//! Random edits, opens, closes, renames and deletes, after which a server must answer as a fresh one does.

use std::{
    collections::BTreeMap,
    fs,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{client::Client, project::Project};

const PROBE: &str = "import { Kiln3 } from './file3.js';\nexport function probe(kiln, heat) {\n  kiln.fire(heat);\n  kiln.$0\n}\n";

struct Soak {
    project: Project,
    client: Client,
    /// The number of lines of each open document.
    open: BTreeMap<String, usize>,
    rng: fastrand::Rng,
}

impl Soak {
    fn new() -> Soak {
        let project = Project::new(&[]);
        Soak {
            client: Client::start(&project),
            project,
            open: BTreeMap::new(),
            rng: fastrand::Rng::with_seed(9),
        }
    }

    fn line(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.rng.u32(..40));
        match self.rng.u32(..4) {
            0 => format!(
                "export class Kiln{a} {{ fire(heat) {{ return heat * {b}; }} cool{b}() {{}} }}\n"
            ),
            1 => format!("import {{ probe }} from './probe.js'; probe(new Kiln{a}(), {b});\n"),
            _ => format!("function use{a}(kiln) {{ kiln.fire({b}); kiln.cool{a}(); }}\n"),
        }
    }

    fn step(&mut self) {
        let [name, other] = [(); 2].map(|()| format!("file{}.js", self.rng.u32(..30)));
        let text: String = (0..40).map(|_| self.line()).collect();
        match (self.open.get(&name).copied(), self.rng.u32(..10)) {
            (_, 0) => self.project.write(&name, text),
            (_, 1) => drop(fs::rename(self.project.path(&name), self.project.path(&other))),
            (_, 2) if self.rng.bool() => drop(fs::remove_file(self.project.path(&name))),
            (Some(_), 3) => self.close(&name),
            (Some(lines), _) => {
                let [start, end] = [0, 1].map({
                    let line = self.rng.usize(..lines);
                    move |more| json!({ "line": line + more, "character": 0 })
                });
                let change =
                    json!({ "range": { "start": start, "end": end }, "text": self.line() });
                self.client.tell("didChange", &name, json!({ "contentChanges": [change] }));
                self.client.items(&name, &start);
                self.client.hints(&name);
            }
            (None, _) => {
                self.client.open(&name, &text);
                self.open.insert(name, 40);
            }
        }
    }

    fn close(&mut self, name: &str) {
        self.open.remove(name);
        self.client.tell("didClose", name, json!({}));
    }

    fn ends_like_a_fresh_server(mut self) {
        self.project.write("probe.js", PROBE.replace("$0", ""));
        self.open.clone().keys().for_each(|name| self.close(name));
        let answers = |client: &mut Client| -> (Vec<Value>, Vec<Value>) {
            let position = client.open("probe.js", PROBE);
            (client.items("probe.js", &position), client.hints("probe.js"))
        };
        let fresh = answers(&mut Client::start(&self.project));
        assert!(fresh.0.len() > 10 && !fresh.1.is_empty());
        self.client.until(|client| answers(client) == fresh);
    }
}

#[test]
fn a_short_soak_ends_like_a_fresh_server() {
    let mut soak = Soak::new();
    (0..1500).for_each(|_| soak.step());
    soak.ends_like_a_fresh_server();
}

#[test]
#[ignore = "takes two minutes, and reads /proc"]
fn a_long_soak_keeps_memory_flat() {
    let mut soak = Soak::new();
    let megabytes = [(); 4].map(|()| {
        let (started, mut steps) = (Instant::now(), 0);
        while started.elapsed() < Duration::from_secs(30) {
            soak.step();
            steps += 1;
        }
        let pages = fs::read_to_string(format!("/proc/{}/statm", soak.client.server.id())).unwrap();
        let megabytes = pages.split(' ').nth(1).unwrap().parse::<f64>().unwrap() / 256.0;
        println!("{steps} steps, {megabytes:.1} MB");
        megabytes
    });
    assert!(megabytes[3] < 1.15 * megabytes[0], "{megabytes:?}");
    soak.ends_like_a_fresh_server();
}
