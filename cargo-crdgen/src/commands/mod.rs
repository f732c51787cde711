//! One file a command.

mod completions;
pub mod diff;
mod explain;
mod fix;
pub mod generate;
mod lint;
mod package;

use anyhow::Result;
use clap::Subcommand;

use crate::args::{Cli, Format};
use crate::report::Verdict;
use crate::terminal::Terminal;

#[derive(Debug, Subcommand)]
pub enum Command {
    Lint(lint::Args),
    Diff(diff::Args),
    Package(package::Args),
    Fix(fix::Args),
    Explain(explain::Args),
    Completions(completions::Args),
}

pub fn run(cli: &Cli, terminal: &Terminal) -> Result<Verdict> {
    let common = &cli.common;
    let compares = matches!(cli.command, Some(Command::Diff(_))) || cli.generate.baseline.is_some();
    if common.format == Format::Markdown && !compares {
        Cli::refuse("`--format markdown` summarises changes, so it needs `diff` or `--baseline`")
    }
    match &cli.command {
        None => generate::run(&cli.generate, common, terminal),
        Some(_) if cli.generate != generate::Args::default() => {
            Cli::refuse("the flags before the command's name are for `cargo crdgen` without a command")
        }
        Some(Command::Lint(args)) => lint::run(args, common, terminal),
        Some(Command::Diff(args)) => diff::run(args, common),
        Some(Command::Package(args)) => package::run(args, common, terminal),
        Some(Command::Fix(args)) => fix::run(args, common, terminal),
        Some(Command::Explain(args)) => explain::run(args, common),
        Some(Command::Completions(args)) => completions::run(args),
    }
}
