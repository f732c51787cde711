//! Runs Cargo. Its progress and its compile errors go straight to the user.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Message, Metadata, MetadataCommand, Target};
use serde::Deserialize;

use super::{CargoArgs, Package, options};
use crate::project::manifests;

use crate::project::settings::CheckFlags;
use crate::terminal::Terminal;

/// The unit tests of one library or binary.
pub struct TestBinary {
    pub path: PathBuf,
    /// The package's index in the metadata.
    pub package: usize,
    pub folder: PathBuf,
    pub target: Target,
    /// The features that the package has outside its tests.
    pub features: BTreeSet<String>,
}

/// The workspace's members, without resolving their dependencies.
pub fn metadata(args: &CargoArgs, flags: &CheckFlags, terminal: &Terminal) -> Result<Metadata> {
    let output = output(command("metadata", args, flags, terminal).args(["--no-deps", "--format-version", "1"]))?;
    let help = "help: run this in a Cargo project, or check files with `cargo crdgen lint PATH`";
    Ok(MetadataCommand::parse(output.with_context(|| format!("Cargo cannot read the project\n{help}"))?)?)
}

fn command(subcommand: &str, args: &CargoArgs, flags: &CheckFlags, terminal: &Terminal) -> Command {
    let mut command = manifests::cargo();
    command.arg(subcommand).args(args.lock_flags()).arg(format!("--color={}", terminal.flags.color));
    command.args(terminal.flags.quiet.then_some("--quiet")).args((terminal.flags.verbose > 1).then_some("--verbose"));
    if let Some(manifest) = &flags.manifest_path {
        command.arg("--manifest-path").arg(manifest);
    }
    command
}

/// Standard output, or `None` if Cargo failed and has said why.
fn output(command: &mut Command) -> Result<Option<String>> {
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// Cargo, for the chosen packages and features.
pub struct Cargo<'a> {
    metadata: &'a Metadata,
    built: &'a BTreeSet<usize>,
    selection: Vec<String>,
    args: &'a CargoArgs,
    flags: &'a CheckFlags,
    terminal: &'a Terminal,
}

impl<'a> Cargo<'a> {
    pub fn new(
        metadata: &'a Metadata,
        built: &'a BTreeSet<usize>,
        packages: &[Package],
        args: &'a CargoArgs,
        flags: &'a CheckFlags,
        terminal: &'a Terminal,
    ) -> Self {
        let mut selection = args.feature_flags();
        for package in built.iter().map(|index| &packages[*index]) {
            selection.extend(options("--package", [&package.name]));
            if args.feature_flags().is_empty() {
                let features = package.settings.features.iter().map(|feature| format!("{}/{feature}", package.name));
                selection.extend(options("--features", &features.collect::<Vec<String>>()));
            }
        }
        Self { metadata, built, selection, args, flags, terminal }
    }

    /// Builds the unit tests of every library and binary, and runs none.
    pub fn build_tests(&self, terminal: &Terminal) -> Result<Vec<TestBinary>> {
        let targets: Vec<&Target> =
            self.built.iter().flat_map(|index| &self.metadata.packages[*index].targets).collect();
        let mut command = command("test", self.args, self.flags, self.terminal);
        command.args(["--no-run", "--message-format=json-render-diagnostics"]);
        command.args(&self.selection).args(self.args.build_flags());
        command.args(targets.iter().any(|target| is_library(target)).then_some("--lib"));
        command.args(targets.iter().any(|target| target.is_bin()).then_some("--bins"));
        let messages = output(&mut command)?.context("the build failed, so no CRD was generated")?;

        let mut binaries = Vec::new();
        for message in Message::parse_stream(messages.as_bytes()) {
            let Message::CompilerArtifact(artifact) = message? else { continue };
            let package = self.metadata.packages.iter().position(|package| package.id == artifact.package_id);
            let (Some(path), Some(package), target) = (artifact.executable, package, artifact.target) else { continue };
            if !artifact.profile.test || !(target.is_bin() || is_library(&target)) {
                continue;
            }
            let manifest = self.metadata.packages[package].manifest_path.as_std_path();
            if !manifests::read_manifest::<Targets>(manifest)?.has_harness(&target) {
                terminal.warn(&format!("`{}` has `harness = false`, so its types cannot be found", target.name));
                continue;
            }
            let features = self.without_test_features(package, artifact.features.into_iter().collect())?;
            binaries.push(TestBinary {
                path: path.into(),
                package,
                folder: manifest.with_file_name(""),
                target,
                features,
            });
        }
        ensure!(!binaries.is_empty(), "found no library or binary to look for types in");
        binaries.sort_by_key(|binary| (binary.package, binary.target.is_bin(), binary.target.name.clone()));
        Ok(binaries)
    }

    /// A dev-dependency on a member turns on features that the operator itself does not have.
    fn without_test_features(&self, package: usize, features: BTreeSet<String>) -> Result<BTreeSet<String>> {
        let name = self.metadata.packages[package].name.as_str();
        let mut dependencies = self.metadata.packages.iter().flat_map(|member| &member.dependencies);
        if features.is_empty() || !dependencies.any(|it| it.name == name && it.kind == DependencyKind::Development) {
            return Ok(features);
        }
        let mut command = command("tree", self.args, self.flags, self.terminal);
        command.args(["--edges=normal", "--depth=0", "--prefix=none", "--format={p}|{f}"]).args(&self.selection);
        let tree = output(&mut command)?.context("Cargo cannot list the features")?;
        let line = tree.lines().find(|line| line.split(' ').next() == Some(name));
        let listed = line.and_then(|line| line.rsplit('|').next()).unwrap_or_default();
        Ok(listed.split([',', ' ']).map(str::to_owned).filter(|feature| features.contains(feature)).collect())
    }
}

fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_dylib() || target.is_cdylib() || target.is_staticlib()
}

/// What `cargo metadata` leaves out. Without the test harness, a test binary is the user's own `main`, which must not run.
#[derive(Deserialize)]
struct Targets {
    lib: Option<Harness>,
    #[serde(default)]
    bin: Vec<Harness>,
}

#[derive(Deserialize)]
struct Harness {
    name: Option<String>,
    harness: Option<bool>,
}

impl Targets {
    fn has_harness(&self, target: &Target) -> bool {
        let bin = self.bin.iter().find(|bin| bin.name.as_ref() == Some(&target.name));
        (if target.is_bin() { bin } else { self.lib.as_ref() }).and_then(|it| it.harness).unwrap_or(true)
    }
}
