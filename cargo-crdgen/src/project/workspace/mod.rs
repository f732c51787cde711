//! Finds the `SafeCrd` types of a Cargo workspace.
//!
//! The derive gives each type an ignored test that prints its CRD. Building the unit tests and running only those reaches
//! private types, in binaries too, and shares its build with `cargo test`.

mod args;
mod cargo;
mod exports;
mod gate;
mod select;
mod source;
mod test_only;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::finding::Finding;
use anyhow::{Result, ensure};
use crdgen_core::assemble::Export;

pub use args::{CargoArgs, options};
pub use gate::Gate;

use self::cargo::Cargo;
use self::source::Sources;
use crate::project::files::shown;
use crate::project::settings::{CheckFlags, Settings};
use crate::terminal::Terminal;

/// A workspace, after building the packages that this run is about.
pub struct Workspace {
    /// The folder of its root manifest.
    pub root: PathBuf,
    /// Every member, built or not.
    pub packages: Vec<Package>,
    /// The types that were found.
    pub types: Vec<Type>,
    /// Where the test build differs from what the operator is.
    pub findings: Vec<Finding>,
    /// Whether every package that could have types was built.
    pub is_complete: bool,
}

pub struct Package {
    pub name: String,
    pub folder: PathBuf,
    pub settings: Settings,
    /// Every feature that it has.
    pub features: BTreeSet<String>,
    /// The features that were on, if this run built it.
    pub built_with: Option<BTreeSet<String>>,
}

/// A type that derives `SafeCrd`.
pub struct Type {
    pub export: Export,
    /// Its index in [`Workspace::packages`].
    pub package: usize,
    /// The `cfg` that it is behind.
    pub gate: Gate,
}

impl Workspace {
    /// Builds the chosen packages and collects their types. Finding none is an error.
    pub fn load(args: &CargoArgs, flags: &CheckFlags, terminal: &Terminal) -> Result<Self> {
        let metadata = cargo::metadata(args, flags, terminal)?;
        let root = metadata.workspace_root.as_std_path();
        let mut packages = Vec::new();
        for member in &metadata.packages {
            let manifest = member.manifest_path.as_std_path();
            packages.push(Package {
                name: member.name.to_string(),
                folder: manifest.with_file_name(""),
                settings: Settings::of_package(manifest, &root.join("Cargo.toml"), flags)?,
                features: member.features.keys().cloned().collect(),
                built_with: None,
            });
        }

        let selection = select::packages(&metadata, args, flags)?;
        let cargo = Cargo::new(&metadata, &selection.built, &packages, args, flags, terminal);
        let (mut types, mut sources) = (Vec::<Type>::new(), Sources::new(root));
        let binaries = cargo.build_tests(terminal)?;
        for (binary, exports) in binaries.iter().zip(exports::of_all(&binaries)?) {
            packages[binary.package].built_with = Some(binary.features.clone());
            for mut export in exports {
                let gate = sources.gate(&binary.target, &export);
                export.file = shown(&root.join(&export.file));
                // A module that a library and its binary both include is compiled twice.
                let is_known = |known: &Type| {
                    let known = &known.export;
                    (&known.file, known.line, known.column, &known.crd)
                        == (&export.file, export.line, export.column, &export.crd)
                };
                if gate.holds(&binary.features) != Some(false) && !types.iter().any(is_known) {
                    types.push(Type { export, package: binary.package, gate });
                }
            }
        }
        ensure!(!types.is_empty(), "{}", no_types(&packages));

        let findings = test_only::findings(&mut sources, &types, &packages);
        Ok(Self { root: root.to_owned(), packages, types, findings, is_complete: selection.is_complete })
    }

    /// Whether this run would have found a type of `package` behind `gate`, if there still were one.
    pub fn covers(&self, package: &str, gate: &Gate) -> bool {
        let Some(package) = self.packages.iter().find(|member| member.name == package) else { return false };
        // A feature that has been deleted can no longer be turned on, so it was not merely left out.
        let deleted = gate.features().into_iter().filter(|feature| !package.features.contains(feature));
        package.built_with.clone().is_some_and(|mut features| {
            let held = gate.holds(&features);
            features.extend(deleted);
            held == Some(true) || gate.holds(&features) == Some(true)
        })
    }
}

fn no_types(packages: &[Package]) -> String {
    let built: Vec<&str> = packages.iter().filter(|it| it.built_with.is_some()).map(|it| it.name.as_str()).collect();
    format!(
        "found no type that derives `SafeCrd` in {}\n\
         help: replace `#[derive(CustomResource)]` with `#[derive(crdgen_core::SafeCrd)]`\n\
         help: for a type behind a feature or in another package, pass `--features` or `--workspace`\n\
         note: types that exist only under `cfg(test)` are left out",
        built.join(", ")
    )
}
