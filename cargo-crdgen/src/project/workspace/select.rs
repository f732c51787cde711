//! Chooses the packages to build.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use cargo_metadata::{Metadata, PackageId};
use globset::Glob;

use super::Package;
use super::cargo::Cargo;
use super::tree::DependencyTree;
use crate::project::manifests::nearest_manifest;

/// The crate that has the derive.
pub const CORE: &str = "crdgen-core";

/// Some members of the workspace, by their indices.
pub struct Selection {
    /// Those that the command line asks for.
    pub asked: BTreeSet<usize>,
    /// Those of them that are to be built.
    pub built: BTreeSet<usize>,
    /// Whether no package that could have types is left out.
    pub is_complete: bool,
}

impl Selection {
    /// The packages that were asked for and can have `SafeCrd` types.
    pub fn new(metadata: &Metadata, packages: &[Package], cargo: Cargo<'_>) -> Result<Self> {
        let asked = &asked_for(metadata, packages, cargo)? - &named(packages, &cargo.args.exclude)?;
        let mut users = users_of([CORE.to_owned()].into(), packages);
        // A crate outside the workspace may re-export the derive, and only Cargo knows what that crate depends on.
        if !asked.is_subset(&users) {
            let tree = DependencyTree::of(&pick(packages, &asked), cargo)?;
            users = users_of(tree.dependents_of(CORE), packages);
        }
        ensure!(
            !asked.is_disjoint(&users),
            "found no package that depends on crdgen-core\n\
             help: add crdgen-core to [dependencies], and replace `#[derive(CustomResource)]` with `#[derive(crdgen_core::SafeCrd)]`\n\
             help: to check CRD files that you already have, run `cargo crdgen lint PATH`"
        );
        // Cargo refuses a feature that none of the packages it is given has.
        let built = if cargo.args.features.is_empty() { &asked & &users } else { asked.clone() };
        let is_complete = users.is_subset(&built) && cargo.args.target_flags().is_empty();
        Ok(Self { asked, built, is_complete })
    }
}

pub fn pick<'a>(packages: &'a [Package], indices: &BTreeSet<usize>) -> Vec<&'a Package> {
    indices.iter().map(|index| &packages[*index]).collect()
}

fn asked_for(metadata: &Metadata, packages: &[Package], cargo: Cargo<'_>) -> Result<BTreeSet<usize>> {
    if !cargo.args.workspace && !cargo.args.package.is_empty() {
        return named(packages, &cargo.args.package);
    }
    // Unlike Cargo, a workspace's root means all of it: a check that passed over members would pass stale files.
    let manifest = nearest_manifest(cargo.flags.manifest_path.as_deref())?.and_then(|path| path.canonicalize().ok());
    let is_at_root = manifest == metadata.workspace_root.join("Cargo.toml").canonicalize().ok();
    let is_asked_for =
        |id: &PackageId| cargo.args.workspace || is_at_root || metadata.workspace_default_members.contains(id);
    Ok((0..packages.len()).filter(|index| is_asked_for(&packages[*index].manifest.id)).collect())
}

/// The members that `specs` name: each is a name or a glob, which a version may follow, or else an id.
fn named(packages: &[Package], specs: &[String]) -> Result<BTreeSet<usize>> {
    let mut all = BTreeSet::new();
    for spec in specs {
        let name = Glob::new(spec.split('@').next().unwrap_or(spec))?.compile_matcher();
        let is_named = |package: &Package| name.is_match(&package.name) || package.manifest.id.repr == *spec;
        let found: Vec<usize> = (0..packages.len()).filter(|index| is_named(&packages[*index])).collect();
        let members: Vec<&str> = packages.iter().map(|package| package.name.as_str()).collect();
        ensure!(!found.is_empty(), "the workspace has no package `{spec}`; it has {}", members.join(", "));
        all.extend(found);
    }
    Ok(all)
}

/// The members that depend on one of `crates`, directly or through other members, whose features they may turn on.
fn users_of(crates: BTreeSet<String>, packages: &[Package]) -> BTreeSet<usize> {
    let (mut users, mut pending) = (BTreeSet::new(), Vec::from_iter(crates));
    while let Some(name) = pending.pop() {
        for (index, package) in packages.iter().enumerate() {
            if package.dependencies().any(|dependency| dependency.name == name) && users.insert(index) {
                pending.push(package.name.clone());
            }
        }
    }
    users
}
