//! Runs Cargo. Its progress and its compile errors go straight to the user.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand};

use super::{CargoArgs, Package, options};
use crate::project::manifests;
use crate::project::settings::CheckFlags;
use crate::terminal::Terminal;

/// Cargo, with the flags of this run.
#[derive(Clone, Copy)]
pub struct Cargo<'a> {
    pub args: &'a CargoArgs,
    pub flags: &'a CheckFlags,
    pub terminal: &'a Terminal,
}

impl Cargo<'_> {
    /// The workspace's members, without resolving their dependencies.
    pub fn metadata(self) -> Result<Metadata> {
        let output = output(self.command("metadata").args(["--no-deps", "--format-version", "1"]))?;
        let help = "help: run this in a Cargo project, or check files with `cargo crdgen lint PATH`";
        Ok(MetadataCommand::parse(output.with_context(|| format!("Cargo cannot read the project\n{help}"))?)?)
    }

    /// `cargo SUBCOMMAND` for `packages`, with their features and for the chosen platform.
    pub fn command_for(self, subcommand: &str, packages: &[&Package]) -> Command {
        let mut command = self.command(subcommand);
        let given_features = self.args.feature_flags();
        command.args(&given_features).args(self.args.platform_flags());
        for package in packages {
            // A name alone is ambiguous when the package depends on another release of itself.
            command.args(["--package", &package.manifest.id.repr]);
            if given_features.is_empty() {
                let features = package.settings.features.iter().map(|feature| format!("{}/{feature}", package.name));
                command.args(options("--features", &features.collect::<Vec<String>>()));
            }
        }
        command
    }

    fn command(self, subcommand: &str) -> Command {
        let output = &self.terminal.flags;
        let mut command = manifests::cargo();
        command.arg(subcommand).args(self.args.lock_flags()).arg(format!("--color={}", output.color));
        if output.quiet {
            command.arg("--quiet");
        } else if output.verbose > 1 {
            command.arg("--verbose");
        }
        if let Some(manifest) = &self.flags.manifest_path {
            command.arg("--manifest-path").arg(manifest);
        }
        command
    }
}

/// Standard output, or `None` if Cargo failed and has said why.
pub fn output(command: &mut Command) -> Result<Option<String>> {
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}
