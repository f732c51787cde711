//! Chooses the packages to build.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Metadata};

use super::CargoArgs;
use crate::project::manifests::nearest_manifest;
use crate::project::settings::CheckFlags;

pub struct Selection {
    /// Indices of the metadata's packages.
    pub built: BTreeSet<usize>,
    /// Whether no package that could have types is left out.
    pub is_complete: bool,
}

/// The packages that were asked for and can have `SafeCrd` types.
pub fn packages(metadata: &Metadata, args: &CargoArgs, flags: &CheckFlags) -> Result<Selection> {
    let all = &metadata.packages;
    let named = |names: &[String]| -> Result<BTreeSet<usize>> {
        let find = |name: &String| {
            let members = || all.iter().map(|package| package.name.as_str()).collect::<Vec<&str>>().join(", ");
            let bare = name.split('@').next().unwrap_or(name);
            let index = all.iter().position(|package| package.name == bare);
            index.with_context(|| format!("the workspace has no package `{name}`; it has {}", members()))
        };
        names.iter().map(find).collect()
    };
    // Unlike Cargo, a workspace's root means all of it: a check that passed over members would pass stale files.
    let manifest = nearest_manifest(flags.manifest_path.as_deref())?.and_then(|path| path.canonicalize().ok());
    let is_at_root = manifest == metadata.workspace_root.join("Cargo.toml").canonicalize().ok();
    let asked: BTreeSet<usize> = if args.workspace || (args.package.is_empty() && is_at_root) {
        (0..all.len()).collect()
    } else if args.package.is_empty() {
        (0..all.len()).filter(|index| metadata.workspace_default_members.contains(&all[*index].id)).collect()
    } else {
        named(&args.package)?
    };
    let asked = &asked - &named(&args.exclude)?;

    let users = users_of_crdgen(metadata);
    ensure!(
        !asked.is_disjoint(&users),
        "found no package that depends on crdgen-core\n\
         help: add crdgen-core to [dependencies], and replace `#[derive(CustomResource)]` with `#[derive(crdgen_core::SafeCrd)]`\n\
         help: to check CRD files that you already have, run `cargo crdgen lint PATH`"
    );
    // Cargo refuses a feature that none of the packages it is given has.
    let built = if args.features.is_empty() { &asked & &users } else { asked };
    Ok(Selection { is_complete: users.is_subset(&built), built })
}

/// The members that depend on crdgen-core, directly or through other members, whose features they may turn on.
fn users_of_crdgen(metadata: &Metadata) -> BTreeSet<usize> {
    let (mut users, mut pending) = (BTreeSet::new(), vec!["crdgen-core"]);
    while let Some(name) = pending.pop() {
        for (index, package) in metadata.packages.iter().enumerate() {
            let uses = package.dependencies.iter().any(|it| it.name == name && it.kind == DependencyKind::Normal);
            if uses && users.insert(index) {
                pending.push(&package.name);
            }
        }
    }
    users
}
