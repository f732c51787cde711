//! Builds the unit tests of the chosen libraries and binaries, and runs none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, BuildScript, Message, PackageId, Target};

use super::cargo::{self, Cargo};
use super::config::RunConfig;
use super::launch::TestBinary;
use super::package::is_library;
use super::tree::PackageVersion;
use super::{Configuration, Gate, Package, options};

/// What Cargo built.
pub struct Build {
    /// The libraries that the targets depend on, and then the targets' own unit tests.
    pub crates: Vec<Arc<BuiltCrate>>,
    /// By package, each library before its binaries.
    pub targets: Vec<SearchedTarget>,
}

/// One compilation of a library or binary.
#[derive(Debug, Default)]
pub struct BuiltCrate {
    /// Its index in [`Build::crates`].
    pub index: usize,
    /// As paths in Rust spell it.
    pub name: String,
    pub package: PackageVersion,
    /// The folder of its manifest.
    pub folder: PathBuf,
    pub root_file: PathBuf,
    /// Whether it is the user's own, as opposed to one from a registry or from git.
    pub is_local: bool,
    /// Whether other crates link to it, as opposed to its being a test.
    pub is_dependency: bool,
    pub configuration: Configuration,
    pub required_features: Vec<String>,
    /// The folder of each dependency that it has by path, under the name that it uses. Known for members only.
    pub path_dependencies: BTreeMap<String, PathBuf>,
    /// What `env!` can give it for a path: its folder, and what its build script set.
    pub variables: BTreeMap<String, String>,
}

/// A library or binary in which types are looked for.
pub struct SearchedTarget {
    /// Its package's index among the members.
    pub package: usize,
    pub in_crate: Arc<BuiltCrate>,
    pub has_harness: bool,
    /// Its unit tests, unless it has no harness or lacks a feature that it requires.
    pub binary: Option<Arc<TestBinary>>,
}

impl BuiltCrate {
    /// The conditions on the whole of it.
    pub fn gate(&self) -> Gate {
        self.required_features.iter().fold(Gate::default(), |gate, feature| gate.and(&Gate::of_feature(feature)))
    }
}

impl Build {
    /// Builds the members at the indices `built`. `profile_flags` go to Cargo.
    pub fn run(
        members: &[Package],
        built: &BTreeSet<usize>,
        profile_flags: &[String],
        cargo: Cargo<'_>,
    ) -> Result<Self> {
        let mut wanted: Vec<(usize, &Target, bool)> = Vec::new();
        for index in built {
            for target in members[*index].targets(cargo.args) {
                wanted.push((*index, target, members[*index].has_harness(target)?));
            }
        }
        wanted.sort_by_key(|(package, target, _)| (*package, target.is_bin(), &target.name));
        for name in &cargo.args.bin {
            ensure!(
                wanted.iter().any(|(_, target, _)| target.is_bin() && target.name == *name),
                "found no binary `{name}`"
            );
        }
        ensure!(!wanted.is_empty(), "found no library or binary to look for types in");

        let testable: Vec<&Target> = wanted.iter().filter(|(.., has_harness)| *has_harness).map(|it| it.1).collect();
        let packages = super::select::pick(members, built);
        let messages = compile(&packages, &testable, profile_flags, cargo)?;
        let config = RunConfig::read(cargo.args.target.as_deref())?;

        let mut build = Self { crates: Vec::new(), targets: Vec::new() };
        for (artifact, configuration) in messages.libraries() {
            build.add_crate(
                &artifact.package_id,
                &artifact.target,
                artifact.manifest_path.with_file_name("").into(),
                configuration,
                members,
                &messages.scripts,
            );
        }
        for (index, target, has_harness) in wanted {
            let package = &members[index];
            let id = &package.manifest.id;
            let tests = messages.tests_of(id, target);
            let nearest = tests.or_else(|| messages.artifacts.iter().find(|artifact| artifact.package_id == *id));
            let configuration = Configuration { is_test: true, ..nearest.map(configuration_of).unwrap_or_default() };
            let in_crate =
                build.add_crate(id, target, package.folder.clone(), configuration, members, &messages.scripts);
            let executable = tests.and_then(|tests| tests.executable.as_ref()).filter(|_| has_harness);
            let binary = executable.map(|path| config.test_binary(path.as_std_path(), package, &messages.scripts));
            build.targets.push(SearchedTarget { package: index, in_crate, has_harness, binary: binary.map(Arc::new) });
        }
        Ok(build)
    }

    fn add_crate(
        &mut self,
        id: &PackageId,
        target: &Target,
        folder: PathBuf,
        configuration: Configuration,
        members: &[Package],
        scripts: &[BuildScript],
    ) -> Arc<BuiltCrate> {
        let dependencies = members.iter().filter(|member| member.manifest.id == *id).flat_map(Package::dependencies);
        let by_path = dependencies.filter_map(|dependency| {
            let name = dependency.rename.as_ref().unwrap_or(&dependency.name);
            Some((name.replace('-', "_"), dependency.path.clone()?.into()))
        });
        let built = Arc::new(BuiltCrate {
            index: self.crates.len(),
            name: target.name.replace('-', "_"),
            package: PackageVersion::of(id),
            variables: variables(id, &folder, scripts),
            folder,
            root_file: target.src_path.clone().into(),
            is_local: id.repr.starts_with("path+"),
            is_dependency: !configuration.is_test,
            configuration,
            required_features: if target.is_bin() { target.required_features.clone() } else { Vec::new() },
            path_dependencies: by_path.collect(),
        });
        self.crates.push(built.clone());
        built
    }
}

/// The variables that Cargo sets for the package `id` in `folder`, as far as they come from that folder or from `scripts`.
pub fn variables(id: &PackageId, folder: &Path, scripts: &[BuildScript]) -> BTreeMap<String, String> {
    let folder = folder.components().as_path().display().to_string();
    let mut variables = BTreeMap::from([("CARGO_MANIFEST_DIR".to_owned(), folder)]);
    for script in scripts.iter().filter(|script| script.package_id == *id) {
        variables.insert("OUT_DIR".to_owned(), script.out_dir.to_string());
        variables.extend(script.env.iter().cloned());
    }
    variables
}

/// What Cargo reports of a build.
#[derive(Default)]
struct Messages {
    artifacts: Vec<Artifact>,
    scripts: Vec<BuildScript>,
}

impl Messages {
    fn tests_of(&self, package: &PackageId, target: &Target) -> Option<&Artifact> {
        let is_of_target = |it: &&Artifact| it.target.name == target.name && it.target.kind == target.kind;
        self.artifacts.iter().filter(|it| it.package_id == *package && it.profile.test).find(is_of_target)
    }

    /// Each library once. One that a build script uses too is built twice, and has only the features of both for sure.
    fn libraries(&self) -> impl Iterator<Item = (&Artifact, Configuration)> {
        let mut libraries: BTreeMap<&PackageId, (&Artifact, Configuration)> = BTreeMap::new();
        for artifact in self.artifacts.iter().filter(|it| is_library(&it.target) && !it.profile.test) {
            let (_, known) = libraries.entry(&artifact.package_id).or_insert((artifact, configuration_of(artifact)));
            known.features.retain(|feature| artifact.features.contains(feature));
        }
        libraries.into_values()
    }
}

fn configuration_of(artifact: &Artifact) -> Configuration {
    Configuration {
        features: artifact.features.iter().cloned().collect(),
        is_test: artifact.profile.test,
        debug_assertions: artifact.profile.debug_assertions,
    }
}

fn compile(packages: &[&Package], targets: &[&Target], profile_flags: &[String], cargo: Cargo<'_>) -> Result<Messages> {
    let mut messages = Messages::default();
    if targets.is_empty() {
        return Ok(messages);
    }
    let mut command = cargo.command_for("test", packages);
    command.args(["--no-run", "--message-format=json-render-diagnostics"]);
    command.args(cargo.args.build_flags()).args(profile_flags).args(options("--bin", &cargo.args.bin));
    if targets.iter().any(|target| is_library(target)) {
        command.arg("--lib");
    }
    // Unlike `--bin`, this passes over a binary whose required features are off.
    if targets.iter().any(|target| target.is_bin() && !cargo.args.bin.contains(&target.name)) {
        command.arg("--bins");
    }
    let note = match profile_flags {
        [] => "",
        _ => {
            "\nnote: crates that mention `debug_assertions` were built as in a release; `--cargo-profile test` turns that off"
        }
    };
    let output =
        cargo::output(&mut command)?.with_context(|| format!("the build failed, so no CRD was generated{note}"))?;
    for message in Message::parse_stream(output.as_bytes()) {
        match message? {
            Message::CompilerArtifact(artifact) => messages.artifacts.push(artifact),
            Message::BuildScriptExecuted(script) => messages.scripts.push(script),
            _ => {}
        }
    }
    Ok(messages)
}
