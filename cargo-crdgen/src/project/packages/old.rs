use std::path::Path;

use anyhow::Result;

use crate::finding::Finding;
use crate::project::crd_files::CrdFiles;
use crate::project::files::{Change, Changes};
use crate::project::generated::{Generated, OnDisk};
use crate::project::input::Input;
use crate::project::workspace::{Package, Workspace};

/// What making the listed packages comes to.
#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
}

pub fn listed(
    workspace: &Workspace,
    generated: &Generated<'_>,
    on_disk: &OnDisk<'_>,
    pending: &[Change],
) -> Result<Plan> {
    let crds_of = |member: &Package| {
        let is_left = |path: &&Path| {
            !pending.iter().any(|change| change.path == *path)
                && !generated.crds.iter().any(|crd| path.ends_with(crd.file_name()))
        };
        let left: Vec<Input> =
            on_disk.files_of(&member.name).filter(is_left).map(|path| Input { path: path.to_owned() }).collect();
        let mut crds: Vec<_> = CrdFiles::read(&left)?.by_name()?.into_values().cloned().collect();
        crds.extend(generated.crds.iter().filter(|crd| crd.package.name == member.name).map(|crd| crd.value.clone()));
        Ok(crds)
    };
    let mut changes = Changes::default();
    let findings = super::plan_listed(workspace, &crds_of, &mut changes)?;
    changes.refuse_losses()?;
    let copy = |it: &Change| Change { path: it.path.clone(), old: it.old.clone(), new: it.new.clone() };
    Ok(Plan { changes: changes.iter().map(copy).collect(), findings })
}
