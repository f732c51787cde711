//! The command line, and one file a command. Each command's own arguments are in its file.

mod completions;
mod diff;
mod explain;
mod fix;
mod generate;
mod lint;
mod package;
mod validate;

use std::ffi::OsString;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::project::findings::Verdict;
use crate::project::settings::CheckFlags;
use crate::report::Format;
use crate::terminal::{OutputFlags, Terminal};

const EXIT_STATUS: &str = "\
Exit status:
  0  Nothing failed
  1  An error-level finding, or a stale file
  2  The command could not run: usage, a missing path, no input, a compile error

Settings live in [package.metadata.crdgen] and [workspace.metadata.crdgen]. Flags win.";

/// Generate, check and package Kubernetes CRDs.
///
/// With no command, finds every type that derives SafeCrd, checks the CRDs, and writes
/// crds/<plural>.<group>.yaml beside each package's manifest.
#[derive(Debug, Parser)]
#[command(name = "cargo-crdgen", bin_name = "cargo crdgen", version, after_help = EXIT_STATUS, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    generate: generate::Args,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Subcommand)]
enum Command {
    Lint(lint::Args),
    Validate(validate::Args),
    Diff(diff::Args),
    Package(package::Args),
    Fix(fix::Args),
    Explain(explain::Args),
    Completions(completions::Args),
}

/// The flags that every command takes.
#[derive(Debug, clap::Args)]
pub struct Common {
    #[command(flatten)]
    checks: CheckFlags,
    /// How to print findings
    #[arg(long, global = true, help_heading = "Output", value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    pub output: OutputFlags,
}

impl Cli {
    /// Parses the process's arguments, or exits with the usage. Cargo passes the subcommand's name first.
    pub fn from_command_line() -> Self {
        let mut arguments: Vec<OsString> = std::env::args_os().collect();
        if arguments.get(1).is_some_and(|first| first == "crdgen") {
            arguments.remove(1);
        }
        Self::parse_from(arguments)
    }

    /// Runs the command.
    pub fn run(&self, terminal: &Terminal) -> Result<Verdict> {
        let common = &self.common;
        let compares = matches!(self.command, Some(Command::Diff(_))) || self.generate.baseline.is_some();
        if common.format == Format::Markdown && !compares {
            Self::refuse("`--format markdown` summarises changes, so it needs `diff` or `--baseline`")
        }
        match &self.command {
            None => generate::run(&self.generate, common, terminal),
            Some(_) if self.generate != generate::Args::default() => {
                Self::refuse("the flags before the command's name are for `cargo crdgen` without a command")
            }
            Some(Command::Lint(args)) => lint::run(args, common, terminal),
            Some(Command::Validate(args)) => validate::run(args, common, terminal),
            Some(Command::Diff(args)) => diff::run(args, common, terminal),
            Some(Command::Package(args)) => package::run(args, common, terminal),
            Some(Command::Fix(args)) => fix::run(args, common, terminal),
            Some(Command::Explain(args)) => explain::run(args, common),
            Some(Command::Completions(args)) => completions::run(args, Self::command()),
        }
    }

    /// Exits with a usage error.
    fn refuse(message: &str) -> ! {
        Self::command().error(ErrorKind::ArgumentConflict, message).exit()
    }
}
