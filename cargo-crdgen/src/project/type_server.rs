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
use crdgen_engine::examine::{Failure, Reading, RustType};
use serde_json::Value;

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
                    Ok(Event::Answer(answer)) => readings.push(Reading::from_answer(resource, answer)),
                    Err(RecvTimeoutError::Timeout) => {
                        readings
                            .push(Reading::failed(Failure::Hang, format!("no answer in {} s", ANSWER_TIME.as_secs())));
                        break 'processes;
                    }
                    ended => {
                        readings.push(Reading::failed(Failure::Exit, process.last_words(ended.ok())));
                        continue 'processes;
                    }
                }
            }
            self.process = Some(process);
        }
        Ok(readings)
    }
}

/// A running test binary. A thread at each end of it keeps a full pipe from blocking us.
struct Process {
    child: Child,
    requests: Sender<String>,
    events: Receiver<Event>,
}

enum Event {
    Ready,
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
            Ok(Event::Ready) => Ok(process),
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
        match line.strip_prefix(ANSWER_PREFIX).and_then(|json| serde_json::from_str::<Option<Answer>>(json).ok()) {
            Some(answer) => {
                last_line.clear();
                events.send(answer.map_or(Event::Ready, Event::Answer))?;
            }
            None if line.trim().is_empty() => {}
            None => line.trim().clone_into(&mut last_line),
        }
    }
    events.send(Event::End(last_line))
}
