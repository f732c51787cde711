//! `cargo crdgen completions`.

use anyhow::Result;
use clap_complete::Shell;

use crate::project::findings::Verdict;
use crate::terminal::Stream;

/// Print a shell's completion script for cargo-crdgen
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "cargo-crdgen", &mut script);
    Stream::Stdout.write(&String::from_utf8(script)?)?;
    Ok(Verdict::Passed)
}
