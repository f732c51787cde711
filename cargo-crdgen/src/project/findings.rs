//! The findings of a run. This is the one place where allowances are applied and the verdict is reached.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use crdgen_core::crd::KubeVersion;
use crdgen_engine::finding::{Finding, Level, Rule};
use crdgen_engine::lint::project::unused_allowance;

use crate::project::files::shown;
use crate::project::settings::{Allowance, Settings};

/// How a command that ran came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
}

/// What a command found, and the user has not accepted.
#[derive(Debug, Default)]
pub struct Findings {
    kept: Vec<Finding>,
    failed: bool,
    /// The allowances that have matched a finding.
    used: HashSet<AllowanceId>,
    /// The allowances that have been reported as unused. Several packages can share one.
    reported: BTreeSet<AllowanceId>,
    /// How many notes there are beyond those that are kept.
    pub unlisted_notes: usize,
    /// The newest server that anything was checked against.
    pub kube_version: Option<KubeVersion>,
}

/// The manifest that has an allowance, and what it says.
type AllowanceId = (PathBuf, String);

/// A flag has no manifest, and is never reported as unused.
fn id_of(allowance: &Allowance) -> Option<AllowanceId> {
    Some((allowance.manifest.clone()?, allowance.describe()))
}

impl Findings {
    /// Adds those of `findings` that `settings` do not allow.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>, settings: &Settings) {
        self.kube_version = self.kube_version.max(Some(settings.options.kube_version));
        let mildest_failure = if settings.deny_warnings { Level::Warning } else { Level::Error };
        for finding in findings {
            let covering: Vec<&Allowance> = settings.allowances.iter().filter(|it| it.covers(&finding)).collect();
            if covering.is_empty() {
                self.failed |= finding.level <= mildest_failure;
                self.kept.push(finding);
            }
            self.used.extend(covering.into_iter().filter_map(id_of));
        }
    }

    /// Adds findings that cannot be allowed, because with them there is no right result.
    pub fn add_unconditionally(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.add(findings, &Settings::default());
    }

    /// Reports the allowances of `settings` that have matched nothing, and so could hide a later fault. Call it after
    /// adding everything that they could match.
    ///
    /// `ran` says which rules could have reported. `was_checked` says whether this run can speak for a CRD, or for all of
    /// them; an allowance for any other may still be needed, and is only a note.
    pub fn add_unused_allowances(
        &mut self,
        settings: &Settings,
        ran: impl Fn(&Rule) -> bool,
        was_checked: impl Fn(Option<&str>) -> bool,
    ) {
        for allowance in settings.allowances.iter().filter(|allowance| ran(allowance.rule)) {
            let Some(id) = id_of(allowance) else { continue };
            if self.used.contains(&id) || !self.reported.insert(id.clone()) {
                continue;
            }
            let (manifest, description) = id;
            let finding = Finding {
                level: if was_checked(allowance.crd.as_deref()) { Level::Warning } else { Level::Note },
                file: Some(shown(&manifest)),
                help: Some("remove it from `allow`, or correct its `crd` or `path`".to_owned()),
                ..Finding::new(&unused_allowance::RULE, format!("the allowance of {description} matches no finding"))
            };
            self.add([finding], settings);
        }
    }

    /// The findings, in the order in which they were added.
    pub fn all(&self) -> &[Finding] {
        &self.kept
    }

    pub fn verdict(&self) -> Verdict {
        if self.failed { Verdict::Failed } else { Verdict::Passed }
    }

    /// Whether nothing so far makes the command fail.
    pub fn passed(&self) -> bool {
        !self.failed
    }
}
