//! The crates and features of a build without tests, from `cargo tree`. It builds nothing.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use cargo_metadata::PackageId;

use super::Package;
use super::cargo::{self, Cargo};

/// One release of a package.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackageVersion {
    pub name: String,
    pub version: String,
}

impl PackageVersion {
    /// An id is `SOURCE#NAME@VERSION`, or `SOURCE#VERSION` if the source ends in the name.
    pub fn of(id: &PackageId) -> Self {
        let (source, fragment) = id.repr.rsplit_once('#').unwrap_or_default();
        let source_path = source.split('?').next().unwrap_or(source);
        let last_part = source_path.rsplit('/').next().unwrap_or_default();
        let (name, version) = fragment.split_once('@').unwrap_or((last_part, fragment));
        Self { name: name.to_owned(), version: version.to_owned() }
    }
}

/// What some packages depend on outside tests, build scripts and macros.
#[derive(Default)]
pub struct DependencyTree {
    features: BTreeMap<PackageVersion, BTreeSet<String>>,
    /// The names of the packages that depend on each name.
    dependents: BTreeMap<String, BTreeSet<String>>,
}

impl DependencyTree {
    pub fn of(packages: &[&Package], cargo: Cargo<'_>) -> Result<Self> {
        let mut command = cargo.command_for("tree", packages);
        command.args(["--edges=normal,no-proc-macro", "--prefix=depth", "--format= {p}|{f}|"]);
        Ok(Self::parse(&cargo::output(&mut command)?.context("Cargo cannot list the dependencies")?))
    }

    /// Each line is `DEPTH NAME vVERSION (SOURCE)|FEATURE,FEATURE|`.
    fn parse(listing: &str) -> Self {
        let mut tree = Self::default();
        let mut ancestors: Vec<&str> = Vec::new();
        for line in listing.lines() {
            let [_, features, package] = line.rsplitn(3, '|').collect::<Vec<&str>>()[..] else { continue };
            let [depth, name, version, ..] = package.split(' ').collect::<Vec<&str>>()[..] else { continue };
            ancestors.truncate(depth.parse().unwrap_or(0));
            tree.dependents.entry(name.to_owned()).or_default().extend(ancestors.last().map(|it| (*it).to_owned()));
            ancestors.push(name);
            let package = PackageVersion { name: name.to_owned(), version: version.trim_start_matches('v').to_owned() };
            tree.features.entry(package).or_default().extend(features.split_terminator(',').map(str::to_owned));
        }
        tree
    }

    /// The features of `package`, if it is in the tree.
    pub fn features(&self, package: &PackageVersion) -> Option<&BTreeSet<String>> {
        self.features.get(package)
    }

    /// `name`, and every package that depends on it, however indirectly.
    pub fn dependents_of(&self, name: &str) -> BTreeSet<String> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            if found.insert(name.to_owned()) {
                pending.extend(self.dependents.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_a_subtree_that_is_listed_only_once() {
        let tree = DependencyTree::parse(
            "0 a v1.0.0 (/x|y)|default,next|\n1 kit v2.0.0||\n2 core v0.2.0|derive|\n1 serde v1.0.0||\n\n\
             0 b v1.0.0 (/b)||\n1 kit v2.0.0|| (*)\n\n0 c v1.0.0 (/c)||\n1 serde v1.0.0||\n",
        );
        assert_eq!(Vec::from_iter(tree.dependents_of("core")), ["a", "b", "core", "kit"]);
        for id in ["path+file:///x#a@1.0.0", "path+file:///x/a#1.0.0", "git+file:///x/a?branch=b/c#1.0.0"] {
            let features = tree.features(&PackageVersion::of(&PackageId { repr: id.into() })).unwrap();
            assert_eq!(Vec::from_iter(features), ["default", "next"]);
        }
    }
}
