//! Runs a program and looks at what it did.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

/// A program that has not run yet.
pub struct Program {
    command: Command,
    input: Vec<u8>,
}

impl Program {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let mut command = Command::new(program);
        command.env("NO_COLOR", "1").env_remove("CARGO_TERM_COLOR");
        Self { command, input: Vec::new() }
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// For a test that has to manage the process itself.
    pub fn into_command(self) -> Command {
        self.command
    }

    /// Runs it to its end.
    #[track_caller]
    pub fn run(mut self) -> Run {
        let command = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let mut stdin = child.stdin.take().expect("standard input is piped");
        // A program may stop without reading all of its input.
        std::thread::spawn(move || stdin.write_all(&self.input).is_ok());
        let output = child.wait_with_output().expect("the program was started");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// What a program did.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    /// Both streams.
    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Asserts that it succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts its exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "unexpected exit status:\n{}", self.output());
        self
    }

    /// Whether it printed `text`, however the lines were wrapped.
    pub fn printed(&self, text: &str) -> bool {
        let unwrap = |text: &str| text.split_whitespace().filter(|word| *word != "│").collect::<Vec<&str>>().join(" ");
        unwrap(&self.output()).contains(&unwrap(text))
    }

    /// Asserts that it printed `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.printed(text), "expected {text:?} in:\n{}", self.output());
        self
    }

    /// Asserts that it failed and printed `text`.
    #[track_caller]
    pub fn fails_with(self, text: &str) -> Self {
        assert!(!self.succeeded(), "expected a failure with {text:?}:\n{}", self.output());
        self.says(text)
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", self.output()))
    }

    /// The findings of a run with `--format json`.
    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().expect("a list of findings").clone()
    }

    /// The rule of each finding of a run with `--format json`.
    #[track_caller]
    pub fn rules(&self) -> Vec<String> {
        self.findings().iter().map(|finding| finding["rule"].as_str().expect("a rule's name").to_owned()).collect()
    }
}
