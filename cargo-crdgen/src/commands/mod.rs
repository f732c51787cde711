//! One file a command.

mod completions;
mod explain;
pub mod generate;
mod lint;

use anyhow::Result;
use clap::Subcommand;

use crate::args::Cli;
use crate::report::Verdict;
use crate::terminal::Terminal;

#[derive(Debug, Subcommand)]
pub enum Command {
    Lint(lint::Args),
    Explain(explain::Args),
    Completions(completions::Args),
}

pub fn run(cli: &Cli, terminal: &Terminal) -> Result<Verdict> {
    let common = &cli.common;
    match &cli.command {
        None => generate::run(&cli.generate, common, terminal),
        Some(_) if cli.generate != generate::Args::default() => {
            Cli::refuse("the flags before the command's name are for `cargo crdgen` without a command")
        }
        Some(Command::Lint(args)) => lint::run(args, common, terminal),
        Some(Command::Explain(args)) => explain::run(args, common),
        Some(Command::Completions(args)) => completions::run(args),
    }
}
