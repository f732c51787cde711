//! From CRDs to the changes that make a folder hold their package.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::finding::Finding;
use crate::package::{self, File, Kind, Release, archive};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use walkdir::WalkDir;

use crate::project::crd_files::CrdFiles;
use crate::project::files::{self, Change, shown};
use crate::project::generated::{Generated, OnDisk};
use crate::project::input::Input;
use crate::project::manifests::{Manifests, read_manifest};
use crate::project::workspace::{Package, Workspace};

/// The version of a package that has none from Cargo or the user. Cargo's own default is the same.
pub const NO_VERSION: &str = "0.0.0";

/// A package to make. In the settings, an entry of `packages`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Order {
    #[serde(rename = "as", deserialize_with = "kind")]
    pub kind: Kind,
    pub out_dir: PathBuf,
    pub name: Option<String>,
    pub version: Option<String>,
    #[serde(skip)]
    pub archive: bool,
}

fn kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Kind, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

/// What making a package comes to.
#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// What is wrong with the package as a whole.
    pub findings: Vec<Finding>,
}

impl Order {
    /// Fills in the name and version that the user left out from the Cargo packages that the CRDs come from.
    pub fn for_members(mut self, members: &[&Package]) -> Result<Self> {
        if let [only] = members {
            self.name.get_or_insert_with(|| {
                format!(
                    "{}-crds",
                    only.name.to_lowercase().replace('_', "-").trim_end_matches("-crds").trim_matches('-')
                )
            });
        }
        if self.version.is_none() && self.is_versioned() {
            let versions: BTreeSet<String> =
                members.iter().filter_map(|member| cargo_version(Some(&member.folder.join("Cargo.toml")))).collect();
            ensure!(
                versions.len() <= 1,
                "the CRDs come from packages with different versions: {}\n\
                 help: give `--package-version`, or `version` in the settings' entry, or choose a package with `-p`",
                Vec::from_iter(versions).join(", ")
            );
            self.version = versions.into_iter().next();
        }
        Ok(self)
    }

    /// Whether the version shows in the result.
    pub fn is_versioned(&self) -> bool {
        self.archive || self.kind == Kind::Helm
    }

    pub fn plan(&self, crds: &[Value]) -> Result<Plan> {
        let group = crds.iter().filter_map(|crd| crd["spec"]["group"].as_str()).min().unwrap_or("no");
        let name = self.name.clone().unwrap_or_else(|| format!("{}-crds", group.replace('.', "-")));
        let release = Release::new(&name, self.version.as_deref().unwrap_or(NO_VERSION))?;
        let mut files = package::build(self.kind, crds, &release)?;
        let in_folder = |finding| Finding { file: Some(shown(&self.out_dir)), ..finding };
        let findings = package::check(self.kind, &files).into_iter().map(in_folder).collect();
        if self.archive {
            archive::add(&mut files, self.kind, &release);
        }
        Ok(Plan { changes: self.changes(files)?, findings })
    }

    /// Replaces and removes only what an earlier package of this kind left in the folder.
    fn changes(&self, files: Vec<File>) -> Result<Vec<Change>> {
        let mut ours = self.written_earlier()?;
        let mut changes = Vec::new();
        for File { path, contents } in files {
            let place = path.split('/').try_fold(self.out_dir.clone(), |folder, name| files::child(&folder, name))?;
            let is_ours = ours.remove(&path);
            if let Some(change) = Change::write(place, contents)? {
                ensure!(
                    is_ours || change.old.as_deref().is_none_or(|old| self.kind.wrote(&path, old)),
                    "{} is not from a {} package that crdgen wrote, and writing this one would replace it\n\
                     help: move that file, or give the package a folder of its own",
                    shown(&change.path),
                    self.kind.name()
                );
                changes.push(change);
            }
        }
        for path in ours {
            changes.extend(Change::remove(self.out_dir.join(path))?);
        }
        Ok(changes)
    }

    /// The paths in the folder that bear this kind's mark. No package is more than two levels deep.
    pub fn written_earlier(&self) -> Result<BTreeSet<String>> {
        let mut ours = BTreeSet::new();
        // What cannot be read cannot be shown to be ours, and so is left alone.
        for entry in
            WalkDir::new(&self.out_dir).max_depth(2).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            let path =
                entry.path().strip_prefix(&self.out_dir)?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            let mut head = Vec::new();
            let read = fs::File::open(entry.path())
                .and_then(|file| file.take(package::MARKED_BYTES as u64).read_to_end(&mut head));
            if read.is_ok() && self.kind.wrote(&path, &head) {
                ours.insert(path);
            }
        }
        // The sums have no mark. They are ours if they list what we wrote, archive included, and nothing else that exists.
        let sums = String::from_utf8(files::read_if_present(&self.out_dir.join(archive::SUMS))?.unwrap_or_default())
            .unwrap_or_default();
        let listed: Vec<&str> = archive::listed(&sums).collect();
        if listed.last().is_some_and(|last| archive::is_named_for(self.kind, last))
            && listed.iter().any(|path| ours.contains(*path) && Some(path) != listed.last())
            && listed.iter().all(|path| ours.contains(*path) || !self.out_dir.join(path).exists())
        {
            ours.insert(archive::SUMS.to_owned());
        }
        Ok(ours)
    }
}

/// The packages that the settings list. Each holds the CRDs of the members that list it, whether this run generated
/// them or left them as they are. `pending` is what generating will change.
pub fn listed(
    workspace: &Workspace,
    generated: &Generated<'_>,
    on_disk: &OnDisk<'_>,
    pending: &[Change],
) -> Result<Plan> {
    let mut orders: BTreeMap<(&Path, &str), (&Order, Vec<&Package>)> = BTreeMap::new();
    for member in &workspace.packages {
        for order in &member.settings.packages {
            orders.entry((&order.out_dir, order.kind.name())).or_insert((order, Vec::new())).1.push(member);
        }
    }
    let mut all = Plan::default();
    for (order, mut members) in
        orders.into_values().filter(|(_, members)| members.iter().any(|it| it.built_with.is_some()))
    {
        let mut crds = Vec::new();
        let mut with_crds = BTreeSet::new();
        for member in &members {
            let known = crds.len();
            crds.extend(
                generated.crds.iter().filter(|crd| crd.package.name == member.name).map(|crd| crd.value.clone()),
            );
            let is_left = |path: &&Path| {
                !pending.iter().any(|change| change.path == *path)
                    && !generated.crds.iter().any(|crd| path.ends_with(crd.file_name()))
            };
            let left: Vec<Input> =
                on_disk.files_of(&member.name).filter(is_left).map(|path| Input { path: path.to_owned() }).collect();
            let left = CrdFiles::read(&left)?;
            all.findings.extend(left.unreadable.iter().cloned());
            crds.extend(left.by_name()?.into_values().cloned());
            with_crds.extend((crds.len() > known).then_some(&member.name));
        }
        members.retain(|member| with_crds.contains(&member.name));
        let cannot = || format!("cannot make the {} package in {}", order.kind.name(), shown(&order.out_dir));
        let mut plan = order.clone().for_members(&members).and_then(|order| order.plan(&crds)).with_context(cannot)?;
        plan.findings.retain(|finding| !members.iter().any(|it| it.settings.allows(finding)));
        let is_taken = |change: &&Change| pending.iter().chain(&all.changes).any(|other| other.path == change.path);
        if let Some(change) = plan.changes.iter().find(is_taken) {
            anyhow::bail!(
                "{}: {} is written for something else too\nhelp: give the package a folder of its own",
                cannot(),
                shown(&change.path)
            );
        }
        all.changes.append(&mut plan.changes);
        all.findings.append(&mut plan.findings);
    }
    Ok(all)
}

/// The version of the Cargo package or workspace at `manifest`, or else of the one that the current folder is in.
pub fn cargo_version(manifest: Option<&Path>) -> Option<String> {
    let manifests = Manifests::locate(manifest).ok()??;
    let package = read_manifest::<Value>(&manifests.package).ok()?["package"].take();
    match &package["version"] {
        Value::String(version) => Some(version.clone()),
        Value::Null if package.is_object() => None,
        _ => {
            let workspace = read_manifest::<Value>(&manifests.workspace).ok()?;
            workspace["workspace"]["package"]["version"].as_str().map(str::to_owned)
        }
    }
}
