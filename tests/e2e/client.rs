use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::project::{PHOG, Project};

/// Only so that a broken server fails a test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(60);

/// An editor. It fails a test that leaves a message to the user unread.
pub struct Client {
    pub server: Child,
    output: BufReader<ChildStdout>,
    root: String,
    last_id: u32,
    pub messages: Vec<String>,
    pub refreshes: usize,
    pub progress: Vec<String>,
}

impl Client {
    /// Returns once the project is indexed.
    pub fn start(project: &Project) -> Client {
        Client::with(project, json!({}), json!({ "inlineCompletion": {} }))
    }

    pub fn with(project: &Project, options: Value, text_document: Value) -> Client {
        let mut server = Command::new(PHOG)
            .args(["server", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (output, root) = (
            BufReader::new(server.stdout.take().unwrap()),
            format!("file://{}", project.path("").display()),
        );
        let mut client = Client {
            server,
            output,
            root,
            last_id: 0,
            messages: Vec::new(),
            refreshes: 0,
            progress: Vec::new(),
        };
        let capabilities = json!({ "textDocument": text_document, "window": { "workDoneProgress": true }, "workspace": { "inlayHint": { "refreshSupport": true } } });
        client.request("initialize", json!({ "rootUri": client.root, "capabilities": capabilities, "initializationOptions": options }));
        client.notify("initialized", json!({}));
        client.until(|client| client.refreshes > 0);
        client
    }

    pub fn uri(&self, name: &str) -> String {
        format!("{}{name}", self.root)
    }

    /// Gives the position of `$0`.
    pub fn open(&mut self, name: &str, marked: &str) -> Value {
        let document = json!({ "uri": self.uri(name), "languageId": "javascript", "version": 1, "text": marked.replace("$0", "") });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        let before = marked.split("$0").next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
    }

    pub fn tell(&mut self, method: &str, name: &str, params: Value) {
        self.notify(&format!("textDocument/{method}"), self.about(name, params));
    }

    pub fn ask(&mut self, method: &str, name: &str, params: Value) -> Value {
        self.request(&format!("textDocument/{method}"), self.about(name, params))
    }

    pub fn items(&mut self, name: &str, position: &Value) -> Vec<Value> {
        self.ask("completion", name, json!({ "position": position }))["items"]
            .as_array()
            .cloned()
            .unwrap_or_default()
    }

    pub fn offers(&mut self, name: &str, position: &Value, label: &str) -> bool {
        self.items(name, position).iter().any(|item| item["label"] == label)
    }

    pub fn hints(&mut self, name: &str) -> Vec<Value> {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } });
        self.ask("inlayHint", name, json!({ "range": range }))
            .as_array()
            .cloned()
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&mut Client) -> bool) {
        let started = Instant::now();
        while !holds(self) {
            assert!(started.elapsed() < PATIENCE, "it never came to hold");
            thread::sleep(Duration::from_millis(10));
            // Any answer brings along what the server has sent meanwhile.
            self.ask("hover", "none.js", json!({ "position": { "line": 0, "character": 0 } }));
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        loop {
            let mut message = self.receive();
            match message["method"].as_str() {
                None => {
                    assert!(
                        message["id"] == self.last_id && message["error"].is_null(),
                        "{message}"
                    );
                    return message["result"].take();
                }
                Some("window/showMessage") => {
                    self.messages.push(message["params"]["message"].as_str().unwrap().into())
                }
                Some("$/progress") => {
                    self.progress.push(message["params"]["value"]["kind"].as_str().unwrap().into())
                }
                Some(method) => {
                    self.refreshes += usize::from(method == "workspace/inlayHint/refresh");
                    self.send(json!({ "id": message["id"], "result": null }));
                }
            }
        }
    }

    fn about(&self, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name), "version": 2 });
        params
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.server
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .unwrap();
    }

    fn receive(&mut self) -> Value {
        let header: Vec<String> = self
            .output
            .by_ref()
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        let mut body =
            vec![0; header[0].strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
        assert!(thread::panicking() || self.messages.is_empty(), "unread: {:?}", self.messages);
    }
}
