//! The packages that the settings list.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use crdgen_engine::finding::Finding;
use crdgen_engine::package::PackageKind;
use serde_json::Value;

use super::{Order, is_projects_chart};
use crate::project::files::{self, Changes, shown};
use crate::project::workspace::{Package, Workspace};

/// Gives every CRD that a member has once the run is done, whether the run generated it or left it as it is.
type CrdsOf<'a> = &'a dyn Fn(&Package) -> Result<Vec<Value>>;

/// Adds the listed packages to `changes`, and returns what is wrong with them and is not allowed. Each holds the CRDs of
/// all the members that list it.
pub fn plan_listed(workspace: &Workspace, crds_of: CrdsOf<'_>, changes: &mut Changes) -> Result<Vec<Finding>> {
    let mut orders: BTreeMap<(PackageKind, PathBuf), (&Order, Vec<&Package>)> = BTreeMap::new();
    for member in &workspace.packages {
        for order in &member.settings.packages {
            let key = (order.kind, files::identity(&order.out_dir));
            orders.entry(key).or_insert((order, Vec::new())).1.push(member);
        }
    }
    let mut findings = Vec::new();
    for (order, members) in orders.into_values() {
        if members.iter().any(|member| member.built_with.is_some()) {
            let cannot = || format!("cannot make the {} package in {}", order.kind, shown(&order.out_dir));
            findings.extend(plan(order, &members, crds_of, changes).with_context(cannot)?);
        }
    }
    Ok(findings)
}

fn plan(order: &Order, members: &[&Package], crds_of: CrdsOf<'_>, changes: &mut Changes) -> Result<Vec<Finding>> {
    let (mut crds, mut with_crds) = (Vec::new(), Vec::new());
    for member in members {
        let own = crds_of(member)?;
        if !own.is_empty() {
            with_crds.push(*member);
        }
        crds.extend(own);
    }
    let header = with_crds.first().map_or("", |member| &member.settings.header);
    let into_chart = order.kind == PackageKind::Helm && is_projects_chart(&order.out_dir)?;
    let order = Order { into_chart, ..order.clone() }.for_members(&with_crds)?;

    let mut findings = order.plan(&crds, header, changes)?;
    findings.retain(|finding| !with_crds.iter().any(|member| member.settings.allows(finding)));
    Ok(findings)
}
