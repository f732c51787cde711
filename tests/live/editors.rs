//! The JSON schemas in yaml-language-server, which is behind most editors' YAML support.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use crdgen_core::server::regex;
use crdgen_tests::{Folder, Program, crdgen, tool, widget_crd};
use serde_json::{Value, json};

const HEAD: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec:\n";

/// The language server, talking over its standard streams, with the schema of one CRD.
struct Editor {
    process: Child,
    output: BufReader<ChildStdout>,
    folder: Folder,
    documents: usize,
}

impl Editor {
    fn with_schema(properties: Value) -> Self {
        let folder = schema_folder(properties);
        let server = tool("editor/node_modules/yaml-language-server/bin/yaml-language-server");
        let mut command = Program::new("node").arg(server).arg("--stdio").dir(&folder).into_command();
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("Node is on the PATH");
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut editor = Self { process, output, folder, documents: 0 };
        let capabilities = json!({"workspace": {"configuration": true}});
        editor.request("initialize", json!({"processId": null, "rootUri": null, "capabilities": capabilities}));
        editor.send(json!({"method": "initialized", "params": {}}));
        editor
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        write!(self.process.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    /// Reads until a message `is_awaited`, and answers the server's own requests meanwhile.
    fn receive(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the language server has stopped");
            }
            let mut body = vec![0; header.split_whitespace().nth(1).unwrap().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if is_awaited(&message) {
                return message;
            }
            if message["method"].is_string() && !message["id"].is_null() {
                // With these settings it downloads no catalogue of schemas.
                let offline = json!({"schemaStore": {"enable": false}, "kubernetesCRDStore": {"enable": false}});
                let section = |item: &Value| if item["section"] == "yaml" { offline.clone() } else { json!({}) };
                let result =
                    message["params"]["items"].as_array().map(|items| Value::from_iter(items.iter().map(section)));
                self.send(json!({"id": message["id"], "result": result}));
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": method, "method": method, "params": params}));
        self.receive(|message| message["id"] == method)["result"].take()
    }

    /// Opens a manifest whose `spec` is the one line `field`. Returns its address and its number of lines.
    fn open(&mut self, field: &str) -> (String, usize) {
        self.documents += 1;
        let uri = format!("file://{}/{}.yaml", self.folder.path().display(), self.documents);
        let text = format!("# yaml-language-server: $schema=./example.com/widget_v1.json\n{HEAD}  {field}");
        let document = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": text});
        self.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}));
        (uri, text.lines().count())
    }

    fn problems(&mut self, field: &str) -> Vec<String> {
        let (uri, _) = self.open(field);
        let published =
            self.receive(|it| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == uri);
        let problems = published["params"]["diagnostics"].as_array().unwrap();
        problems.iter().map(|problem| problem["message"].as_str().unwrap().to_owned()).collect()
    }

    fn completions(&mut self, field: &str) -> Vec<String> {
        let (uri, lines) = self.open(field);
        let position = json!({"line": lines - 1, "character": field.len() + 2});
        let list = self.request("textDocument/completion", json!({"textDocument": {"uri": uri}, "position": position}));
        list["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn schema_folder(properties: Value) -> Folder {
    let (folder, crd) = (Folder::new(), widget_crd("example.com", properties));
    crdgen!("package", "--as", "json-schema", "--out-dir", ".", "-").dir(&folder).stdin(crd.to_string()).run().ok();
    folder
}

#[test]
fn an_editor_takes_what_the_server_takes_and_lists_an_enums_values() {
    let values = json!(["Always", "Never"]);
    let mut editor = Editor::with_schema(json!({
        "plain": {"type": "string", "enum": values},
        "any": {"type": "string", "nullable": true, "anyOf": [{"enum": values}]},
        "all": {"type": "string", "nullable": true, "allOf": [{"enum": values}]},
        "word": {"type": "string", "pattern": r"(?i)\A[[:alpha:]]+\z"},
        "store": {
            "type": "object",
            "properties": {"disk": {"type": "string"}, "memory": {"type": "string"}},
            "oneOf": [{"required": ["disk"]}, {"required": ["memory"]}],
        },
    }));
    for field in ["plain: null", "any:", "all: Never", "word: Abc", "store: null", "store: {disk: a, memory: null}"] {
        assert_eq!(editor.problems(field), [""; 0], "{field}");
    }
    for field in ["word: a1", "typo: 1", "store: {disk: null}", "store: {disk: a, memory: b}"] {
        assert!(!editor.problems(field).is_empty(), "{field}");
    }
    for name in ["plain", "any", "all"] {
        let problems = editor.problems(&format!("{name}: Sometimes"));
        assert!(problems.iter().any(|problem| problem.contains(r#""Always", "Never""#)), "{name}: {problems:?}");
        assert_eq!(editor.completions(&format!("{name}: "))[..2], ["Always", "Never"], "{name}");
    }
}

/// Each line of its input is a pattern and some texts. It prints which of them match, in the mode that validators use.
const MATCHER: &str = "for (const line of require('fs').readFileSync(0, 'utf8').split('\\n')) {
    const [pattern, texts] = JSON.parse(line);
    console.log(JSON.stringify(texts.map(text => new RegExp(pattern, 'u').test(text))));
}";

#[test]
fn a_respelled_pattern_matches_in_node_as_it_does_on_the_server() {
    let parts = r"a b K é 😀 . ^ $ | ( ) (?: (?i) (?s) (?P<n> [ [^ ] - * + ? {2} {1,} { } , & ~ / \d \W \s \S \w \b \B \A
        \z \- \. \/ \_ \] \[ \n \x41 \x{1F600} \Q \E [:alpha:] [a-c] [^a] \pN";
    let parts: Vec<&str> = parts.split_whitespace().collect();
    let letters: Vec<char> = "abcKkA1_-./[]{}&~, \n\r\u{b}\u{a0}é😀".chars().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let patterns = std::iter::repeat_with(|| (0..rng.usize(1..7)).map(|_| parts[rng.usize(..parts.len())]).collect());
    let is_valid = |pattern: &String| regex::check(pattern, Default::default()).is_ok();
    let patterns: Vec<String> = patterns.filter(is_valid).take(1500).collect();
    let texts: Vec<String> =
        (0..60).map(|_| (0..rng.usize(..4)).map(|_| letters[rng.usize(..letters.len())]).collect()).collect();

    let field = |(index, pattern)| (format!("f{index}"), json!({"type": "string", "pattern": pattern}));
    let folder = schema_folder(patterns.iter().enumerate().map(field).collect());
    let schema: Value = serde_json::from_str(&folder.read("example.com/widget_v1.json")).unwrap();
    let respelled = |index: usize| schema["properties"]["spec"]["properties"][format!("f{index}")]["pattern"].as_str();
    let kept: Vec<(&String, &str)> =
        patterns.iter().enumerate().filter_map(|(index, pattern)| Some((pattern, respelled(index)?))).collect();
    assert!(kept.len() > patterns.len() * 3 / 4, "only {} patterns were kept", kept.len());

    let input = Vec::from_iter(kept.iter().map(|(_, respelled)| json!([respelled, texts]).to_string())).join("\n");
    let answers = Program::new("node").args(["-e", MATCHER]).stdin(input).run().ok().stdout;
    assert_eq!(answers.lines().count(), kept.len());
    for ((pattern, respelled), line) in kept.iter().zip(answers.lines()) {
        for (text, in_node) in texts.iter().zip(serde_json::from_str::<Vec<bool>>(line).unwrap()) {
            assert_eq!(regex::is_match(pattern, text), Some(in_node), "{pattern} as {respelled} on {text:?}");
        }
    }
}
