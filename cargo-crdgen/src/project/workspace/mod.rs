//! Finds the `SafeCrd` types of a Cargo workspace.
//!
//! The derive gives each type an ignored test that prints its CRD. Building the unit tests and running only those reaches
//! private types, in binaries too, and shares its build with `cargo test`. What that build cannot show is read from the
//! `source`: the types that it misses (`unreachable`), and where it differs from a `release` (`test_only`).

mod args;
mod build;
mod cargo;
mod config;
mod exports;
mod gate;
mod launch;
mod package;
mod prerequisites;
mod release;
mod select;
mod source;
mod survey;
mod test_only;
mod tree;
mod unreachable;

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, bail};
use crdgen_core::assemble::Export;
use crdgen_core::crd::FieldPath;
use crdgen_engine::finding::Finding;

pub use self::args::{CargoArgs, options};
use self::build::Build;
use self::cargo::Cargo;
pub use self::gate::{Configuration, Gate};
use self::launch::TestBinary;
pub use self::package::Package;
use self::release::Release;
use self::select::Selection;
use self::source::{ItemInModule, RustField, Sources};
use self::survey::Survey;

use crate::project::settings::CheckFlags;
use crate::terminal::Terminal;

/// A workspace, after building the packages that this run is about.
pub struct Workspace {
    /// The folder of its root manifest.
    pub root: PathBuf,
    /// Every member, built or not.
    pub packages: Vec<Package>,
    /// The types that were found, with those of other projects' CRDs.
    pub types: Vec<CrdType>,
    /// Whether every library and binary that could have types was built.
    pub is_complete: bool,
}

/// A type that derives `SafeCrd`.
pub struct CrdType {
    pub export: Export,
    /// Its index in [`Workspace::packages`].
    pub package: usize,
    /// The `cfg` that it is behind.
    pub gate: Gate,
    /// Whether its test build reads the same values as the released operator.
    pub reads_as_released: bool,
    /// Its source, unless a procedural macro wrote it.
    item: Option<ItemInModule>,
    sources: Arc<Sources>,
    binary: Arc<TestBinary>,
}

impl CrdType {
    /// The command that runs the exports of its test binary. Its streams are not set.
    pub fn export_command(&self) -> Command {
        exports::command(&self.binary)
    }

    /// The Rust field behind `field` of its resources, or else the last one on the way to it.
    pub fn rust_field(&self, field: &FieldPath) -> Option<RustField> {
        self.sources.field(self.item.as_ref()?, field)
    }

    /// A module that a library and its binary both include is compiled twice.
    fn is_same_as(&self, other: &Self) -> bool {
        let (a, b) = (&self.export, &other.export);
        (&a.file, a.line, a.column, &a.crd) == (&b.file, b.line, b.column, &b.crd)
    }
}

impl Workspace {
    /// Builds the chosen packages and collects their types. Finding none is an error.
    pub fn load(args: &CargoArgs, flags: &CheckFlags, terminal: &Terminal) -> Result<Self> {
        let cargo = Cargo { args, flags, terminal };
        let metadata = cargo.metadata()?;
        let root = PathBuf::from(&metadata.workspace_root);
        let members = metadata.packages.iter().map(|member| Package::new(member.clone(), &root, flags));
        let mut packages = members.collect::<Result<Vec<Package>>>()?;
        let selection = Selection::new(&metadata, &packages, cargo)?;
        let built = select::pick(&packages, &selection.built);
        built.iter().try_for_each(|package| prerequisites::check(package))?;

        let release = Release::new(built, &root, cargo)?;
        let build = Build::run(&packages, &selection.built, &release.profile_flags(&packages), cargo)?;
        let sources = Arc::new(Sources::new(&build.crates));
        let exports = exports::of_all(&build.targets)?;
        let survey = Survey { root: &root, sources, release, targets: &build.targets, exports };
        let surveyed = survey.of_each_target()?;

        let mut types: Vec<CrdType> = Vec::new();
        for (target, found) in build.targets.iter().zip(surveyed) {
            let package = &mut packages[target.package];
            package.built_with.get_or_insert(found.configuration);
            package.missed_types.extend(found.missed_types);
            package.add_findings(found.findings);
            for found in found.types {
                if !types.iter().any(|known| known.is_same_as(&found)) {
                    types.push(found);
                }
            }
        }
        for index in selection.asked {
            packages[index].is_selected = args.target_flags().is_empty();
        }
        if types.is_empty() {
            bail!("{}", no_types(&packages));
        }
        Ok(Self { root, packages, types, is_complete: selection.is_complete })
    }

    /// The member of that name.
    pub fn package(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }
}

fn no_types(packages: &[Package]) -> String {
    let built: Vec<&str> = packages.iter().filter(|it| it.built_with.is_some()).map(|it| it.name.as_str()).collect();
    let mut text = format!("found no type that derives `SafeCrd` in {}", built.join(", "));
    let unreachable: Vec<&Finding> = packages.iter().flat_map(|package| &package.findings).collect();
    if unreachable.is_empty() {
        return text
            + "\nhelp: replace `#[derive(CustomResource)]` with `#[derive(crdgen_core::SafeCrd)]`\n\
               help: for a type behind a feature or in another package, pass `--features` or `--workspace`\n\
               note: types that exist only under `cfg(test)` are left out";
    }
    text += " that can be reached";
    for Finding { origin, message, help, .. } in unreachable {
        let place = origin.as_ref().map(|origin| format!("{}:{}: ", origin.file, origin.line));
        text += &format!("\n{}{message}\nhelp: {}", place.unwrap_or_default(), help.as_deref().unwrap_or_default());
    }
    text
}
