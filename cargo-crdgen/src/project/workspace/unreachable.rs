//! Finds the types that derive `SafeCrd` in the source, and that gave no CRD.

use anyhow::Result;
use crdgen_core::assemble::Export;
use crdgen_engine::finding::Finding;
use crdgen_engine::lint::project::unreachable_type;

use super::build::SearchedTarget;
use super::release::Release;
use super::source::{DeriveSite, Sources};

/// The types of one target that gave no export.
#[derive(Default)]
pub struct Missed {
    /// Those that the operator has, with these features or others.
    pub types: Vec<DeriveSite>,
    /// One for each that it has with these features.
    pub findings: Vec<Finding>,
}

/// Looks through `target`. `exports` are those of its whole package, whose targets may share modules.
pub fn in_target(
    target: &SearchedTarget,
    exports: &[&Export],
    sources: &Sources,
    release: &Release<'_>,
) -> Result<Missed> {
    let mut missed = Missed::default();
    let built = &target.in_crate;
    for site in sources.derive_sites(built.index) {
        if site.is_external || exports.iter().any(|export| site.gave(export)) {
            continue;
        }
        let configuration = release.configuration(built, &site.gate)?;
        if site.gate.may_hold(&configuration) {
            missed.findings.extend(why_unreachable(&site, target));
        }
        if site.gate.may_hold_with(&configuration, &site.gate.features()) {
            missed.types.push(site);
        }
    }
    Ok(missed)
}

/// There is no reason to give for a type that the platform or a procedural macro has left out.
fn why_unreachable(site: &DeriveSite, target: &SearchedTarget) -> Option<Finding> {
    if site.is_in_block {
        Some(finding(site, "it is inside a function or another block", "move it into a module"))
    } else if !target.has_harness {
        let reason = format!("`{}` has `harness = false`", target.in_crate.name);
        Some(finding(site, &reason, "move it into a library, or remove `harness = false`"))
    } else if !site.gate.may_hold(&target.in_crate.configuration) {
        let reason = format!("the build of the unit tests lacks what is behind `cfg({})`", site.gate);
        Some(finding(site, &reason, "remove the condition that keeps it out of tests"))
    } else {
        None
    }
}

fn finding(site: &DeriveSite, reason: &str, help: &str) -> Finding {
    let message = format!("`{}` derives `SafeCrd` and gets no CRD, because {reason}", site.type_name);
    site.finding(&unreachable_type::RULE, message, help)
}
