//! The `cargo crdgen` command. This library exists for crdgen's own tests, and has no stable API.

mod commands;
mod project;
mod report;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use crdgen_engine::document::limits::STACK_BYTES;

use crate::commands::Cli;
use crate::project::findings::Verdict;
use crate::terminal::Terminal;

/// Runs the command line. The status is 0 if nothing failed, 1 after a failing finding, and 2 if it could not run.
pub fn main() -> ExitCode {
    let cli = Cli::from_command_line();
    let terminal = Terminal::new(cli.common.output);
    match run(&cli, &terminal) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) => {
            terminal.error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// All work runs on threads whose stacks hold the deepest input that the limits let in.
fn run(cli: &Cli, terminal: &Terminal) -> Result<Verdict> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    threads.install(|| cli.run(terminal))
}
