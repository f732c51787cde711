//! Asks a Rust type what it reads and writes back, by running its export as a server.
//!
//! The reader is the user's code. If it ends the process or hangs, that is its answer, and a new process takes the rest.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use crdgen_core::assemble::{ANSWER_PREFIX, Answer, SERVE_VARIABLE};
use crdgen_core::crd::FieldPath;
use serde_json::Value;

use crate::examine::{Failure, Reading, RustType, Unreadable};
use crate::project::workspace::CrdType;

/// How long a test binary may take to start, and a type to read one resource.
const START_TIME: Duration = Duration::from_secs(120);
const ANSWER_TIME: Duration = Duration::from_secs(5);

/// One type's server. Its process starts with the first question, and ends when this is dropped.
pub struct TypeServer<'a> {
    served: &'a CrdType,
    process: Option<Process>,
}

impl<'a> TypeServer<'a> {
    pub fn new(served: &'a CrdType) -> Self {
        Self { served, process: None }
    }

    fn start(&self) -> Result<Process> {
        let export = &self.served.export;
        let mut command = self.served.export_command();
        command.env(SERVE_VARIABLE, format!("{}::{}", export.module, export.type_name));
        Process::start(command).with_context(|| format!("cannot run `{}` to see what it reads", export.type_name))
    }
}

impl RustType for TypeServer<'_> {
    fn read_until_hang(&mut self, resources: &[Value]) -> Result<Vec<Reading>> {
        let mut readings = Vec::new();
        'processes: while readings.len() < resources.len() {
            let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
            let rest = &resources[readings.len()..];
            process.ask(rest);
            for resource in rest {
                match process.events.recv_timeout(ANSWER_TIME) {
                    Ok(Event::Answer(answer)) => readings.push(reading(resource, answer)),
                    Err(RecvTimeoutError::Timeout) => {
                        readings.push(failed(Failure::Hang, format!("no answer in {} s", ANSWER_TIME.as_secs())));
                        break 'processes;
                    }
                    ended => {
                        readings.push(failed(Failure::Exit, process.last_words(ended.ok())));
                        continue 'processes;
                    }
                }
            }
            self.process = Some(process);
        }
        Ok(readings)
    }
}

fn reading(resource: &Value, answer: Answer) -> Reading {
    match answer {
        Answer::Written(text) => {
            serde_json::from_str(&text).map_or_else(|error| Reading::Unwritable(error.to_string()), Reading::Read)
        }
        Answer::Unwritable(message) => Reading::Unwritable(message),
        Answer::Error { message, offset } => {
            let field = field_at(resource, offset, FieldPath::root());
            Reading::Unreadable(Unreadable { field, failure: Failure::Error, message })
        }
        Answer::Panic(message) => failed(Failure::Panic, message),
        Answer::Ready => failed(Failure::Exit, "it started again".to_owned()),
    }
}

fn failed(failure: Failure, message: String) -> Reading {
    Reading::Unreadable(Unreadable { field: FieldPath::root(), failure, message })
}

/// The innermost field that a reader is in after `offset` bytes of `value`, which is at `field`, as compact JSON.
fn field_at(value: &Value, offset: usize, field: FieldPath) -> FieldPath {
    let children: Vec<(FieldPath, usize, &Value)> = match value {
        Value::Object(members) => {
            let key_bytes = |name: &str| Value::from(name).to_string().len() + ":".len();
            members.iter().map(|(name, member)| (field.field(name), key_bytes(name), member)).collect()
        }
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (field.index(index), 0, item)).collect(),
        _ => Vec::new(),
    };
    // Past the opening bracket, and then past each comma.
    let mut start = 1;
    for (child, key_bytes, value) in children {
        let end = start + key_bytes + value.to_string().len();
        if (start..=end).contains(&offset) {
            return field_at(value, offset.saturating_sub(start + key_bytes), child);
        }
        start = end + 1;
    }
    field
}

/// A running test binary. A thread at each end of it keeps a full pipe from blocking us.
struct Process {
    child: Child,
    requests: Sender<String>,
    events: Receiver<Event>,
}

enum Event {
    Answer(Answer),
    /// Its output has ended, with this as its last line since an answer.
    End(String),
}

impl Process {
    fn start(mut command: Command) -> Result<Self> {
        let (output, writer) = io::pipe()?;
        let mut child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        // The command holds the pipe open.
        drop(command);

        let mut input = child.stdin.take().context("it has no standard input")?;
        let (requests, to_write) = mpsc::channel::<String>();
        thread::spawn(move || to_write.iter().try_for_each(|lines| input.write_all(lines.as_bytes())));
        let (sender, events) = mpsc::channel();
        thread::spawn(move || listen(BufReader::new(output), &sender));

        let mut process = Self { child, requests, events };
        match process.events.recv_timeout(START_TIME) {
            Ok(Event::Answer(Answer::Ready)) => Ok(process),
            Err(RecvTimeoutError::Timeout) => bail!("it did not start in {} s", START_TIME.as_secs()),
            ended => bail!("{}", process.last_words(ended.ok())),
        }
    }

    fn ask(&self, resources: &[Value]) {
        // If the process has gone, its events say so.
        self.requests.send(resources.iter().map(|resource| format!("{resource}\n")).collect()).ok();
    }

    /// How the process ended.
    fn last_words(&mut self, event: Option<Event>) -> String {
        self.child.kill().ok();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        match event {
            Some(Event::End(line)) if !line.is_empty() => format!("{line} ({status})"),
            _ => status,
        }
    }
}

impl Drop for Process {
    /// Its input closes too, which ends a test binary that a runner started.
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Passes on the answers in `output`, and leaves out what the harness and the type print.
fn listen(output: impl BufRead, events: &Sender<Event>) -> Result<(), mpsc::SendError<Event>> {
    let mut last_line = String::new();
    for line in output.split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match line.strip_prefix(ANSWER_PREFIX).and_then(|json| serde_json::from_str(json).ok()) {
            Some(answer) => {
                last_line.clear();
                events.send(Event::Answer(answer))?;
            }
            None if line.trim().is_empty() => {}
            None => line.trim().clone_into(&mut last_line),
        }
    }
    events.send(Event::End(last_line))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_offset_leads_to_the_field_that_was_being_read() {
        let resource = json!({"a": {"b": [1, {"c": "é"}], "d\n": true}});
        let text = resource.to_string();
        let after =
            |read: &str| field_at(&resource, text.find(read).unwrap() + read.len(), FieldPath::root()).to_string();
        assert_eq!(after("[1"), "a.b[0]");
        assert_eq!(after(r#""é""#), "a.b[1].c");
        assert_eq!(after(r#""é"}"#), "a.b[1]");
        assert_eq!(after(r#""b":"#), "a.b");
        assert_eq!(after(r#""d\n""#), "a.d\n");
        assert_eq!(after("true}"), "a");
        assert_eq!(after("true}}"), "");
    }
}
